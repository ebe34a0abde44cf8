"""Prints the page."""

import logging
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from report_gen.report.document import Document
from report_gen.report.writers import archival
from report_gen.report.writers.html import fill
from report_gen.report.writers.printer import complaints, typesetter
from report_gen.results import Audit

_LOG = logging.getLogger("report_gen")
_NO_GLYPH = re.compile(r"\.notdef glyph .*\(U\+([0-9A-F]+)\)$")
_ONLY_SLOWER = "Using fontTools instead of HarfBuzz-Subset"
_BOX = "□"
_SCALES = (1.0, 0.88, 0.7)
"""Page one fits by its length. Only very long names or a user's template need smaller type."""


def to_pdf(document: Document, templates: Path | None = None) -> bytes:
    def page_at(scale: float) -> str:
        scaled = replace(document, front=replace(document.front, scale=scale))
        return fill("report.html", scaled, templates, medium="print")

    return print_page(page_at, document.view.audit)


def print_page(page_at: Callable[[float], str], audit: Audit | None) -> bytes:
    """`page_at` gives the HTML with page one's type at a scale. `audit` may be attached."""
    pdf, messages = _print(page_at, audit, set())
    if missing := {chr(int(m[1], 16)) for m in map(_NO_GLYPH.match, messages) if m}:
        _warn_of(sorted(missing))
        # A font's own stand-in for a missing glyph is not allowed in an archival PDF.
        pdf, messages = _print(page_at, audit, missing)
    for message in messages:
        level = logging.INFO if message.startswith(_ONLY_SLOWER) else logging.WARNING
        _LOG.log(level, "While drawing the PDF: %s", message)
    return pdf


def _print(
    page_at: Callable[[float], str], audit: Audit | None, missing: set[str]
) -> tuple[bytes, list[str]]:
    with complaints() as records, typesetter(pdf_variant=archival.VARIANT) as lay_out:
        for scale in _SCALES:
            page = page_at(scale)
            printed = lay_out(_boxed(page, missing) if missing else page)
            if not _spills(printed):
                break
        pdf = archival.write(printed, audit)
    messages = (re.sub(r"data:\S{40,}", "data:…", record.getMessage()) for record in records)
    return pdf, list(dict.fromkeys(messages))


def _boxed(page: str, missing: set[str]) -> str:
    """A letter may be drawn as its capital, or in parts."""

    def forms(letter: str) -> str:
        return letter + letter.upper() + unicodedata.normalize("NFKD", letter)

    return page.translate({ord(c): _BOX for c in set(page) if missing.intersection(forms(c))})


def _spills(printed: Any) -> bool:
    return any("front-end" in sheet.anchors for sheet in printed.pages[1:])


def _warn_of(missing: list[str]) -> None:
    named = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing[:5])
    _LOG.warning(
        "No installed font has %s%s, so the PDF shows %s there. Install a font that does (on "
        "Debian: fonts-noto-core, fonts-noto-cjk, fonts-noto-color-emoji), and draw the report "
        "again into another folder.",
        named,
        f" or {len(missing) - 5} more" if len(missing) > 5 else "",
        _BOX,
    )
