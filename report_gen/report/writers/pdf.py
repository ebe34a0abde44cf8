"""Prints the page."""

import logging
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from report_gen.cores import in_spare_process
from report_gen.report.document import Document
from report_gen.report.writers.html import fill
from report_gen.report.writers.printing import print_html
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
    """Prints a page to PDF.

    `page_at` gives the HTML with page one's type at a scale. `audit` may be attached.
    """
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
    # What is up for approval carries its figures along.
    figures = (audit.to_json(), audit.date) if audit and audit.settings.require else None
    for scale in _SCALES:
        page = _boxed(page_at(scale), missing) if missing else page_at(scale)
        pdf, messages = in_spare_process(
            partial(print_html, page, figures, must_fit=scale != _SCALES[-1])
        )
        if pdf:
            break
    return pdf, messages


def _boxed(page: str, missing: set[str]) -> str:
    """A letter may be drawn as its capital, or in parts."""

    def forms(letter: str) -> str:
        return letter + letter.upper() + unicodedata.normalize("NFKD", letter)

    return page.translate({ord(c): _BOX for c in set(page) if missing.intersection(forms(c))})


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
