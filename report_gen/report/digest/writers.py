"""The digest as a PDF, a page, a workbook and a mail."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from report_gen.report import Letter
from report_gen.report.digest.corrections import changes
from report_gen.report.digest.rows import summary, told_together
from report_gen.report.document import Document
from report_gen.report.words.language import Words
from report_gen.report.writers import html
from report_gen.results.digest import Digest, ModelRow


def page_one(document: Document, templates: Path | None) -> str:
    """A model's first page as a fragment of HTML, with no links to the pages that it lacks."""
    page = html.fill("front.html", replace(document, sections=[]), templates, "screen")
    return page.replace(' id="front-end"', "")


def render(digest: Digest, pages: Sequence[str], format: str, templates: Path | None) -> bytes:
    """The digest in one format.

    `pages` holds each model's `page_one`, which is empty where it failed.
    """
    if format == "json":
        return digest.to_json()
    if format == "xlsx":
        return _workbook(digest)
    medium = "print" if format == "pdf" else "screen"
    values = _values(digest) | {"pages": pages, "format": format, "medium": medium}
    page = html.rendered("digest.html", templates, values)
    if format == "html":
        return page.encode()
    from report_gen.report.writers.pdf import print_page

    return print_page(lambda scale: page, None)


def letter(
    digest: Digest, attached: Collection[str], *, correction: bool, earlier: Digest | None = None
) -> Letter:
    """The digest's mail.

    `attached` names the files that it carries. `earlier` is the digest that it corrects.
    """
    w = Words(digest.settings)
    title, when, _, verdict, *_ = summary(w, digest)
    subject, opening = f"{title}, {when}: {verdict.headline}", ""
    if correction:
        subject = w.say("Correction: {subject}", subject=subject)
        opening = w.say("This report replaces the one that was sent earlier.")
    closing = w.say("The digest is attached, with the first page of each audited model's report.")
    full = [row for row in digest.models if row.reports]
    if absent := [row.title for row in full if row.reports["pdf"] not in attached]:
        closing += " " + w.say(
            "Ask the model team for the full reports that are not attached: {names}.",
            names=w.listed(absent, 5),
        )
    elif full:
        closing += " " + w.say("The full reports are attached too.")
    changed = changes(w, earlier, digest) if earlier else []
    paragraphs = ["\n- ".join([opening, *changed]), as_text(digest), closing]
    values = _values(digest) | {"opening": opening, "changes": changed, "closing": closing}
    page = html.rendered("digest-mail.html", None, values)
    return Letter(subject, "\n\n".join(filter(None, paragraphs)) + "\n", page)


def as_text(digest: Digest) -> str:
    w = Words(digest.settings)
    said = summary(w, digest)
    opening = [said.verdict.headline, *said.news], [said.rest, *said.others]
    paragraphs = ["\n".join(filter(None, lines)) for lines in opening]
    paragraphs += [_as_text(w, rows) for rows in told_together(digest.models)]
    return "\n\n".join(filter(None, paragraphs))


def _as_text(w: Words, rows: Sequence[ModelRow]) -> str:
    row = rows[0]
    if len(rows) == 1:
        head = " · ".join(filter(None, [row.title, row.label, row.short_trend, row.owner]))
        return f"{head}\n{_why(w, row)}\n{row.action}"
    members = (" · ".join(filter(None, [r.title, r.owner, _reason(w, r)])) for r in rows)
    return "\n- ".join(
        [f"{_each_of(w, rows)} · {row.label}\n{row.headline}\n{row.action}", *members]
    )


def _each_of(w: Words, rows: Sequence[ModelRow]) -> str:
    return w.say("Each of these {n} models", n=w.number(len(rows)))


def _why(w: Words, row: ModelRow) -> str:
    return " ".join(filter(None, [row.headline, row.rules, _reason(w, row)]))


def _reason(w: Words, row: ModelRow) -> str:
    """Which rule is not met, or the error, whose own message exists only in English."""
    adds_to_headline = row.failure not in (None, "stopped") and w.language == "en"
    return row.reason or "" if adds_to_headline else row.unmet


def _heads(w: Words) -> dict[str, str]:
    return {
        "model": w.say("Model"),
        "verdict": w.say("Verdict"),
        "trend": w.say("Trend"),
        "cause": w.say("Why"),
        "action": w.say("What to do"),
        "owner": w.say("Owner"),
        "period": w.say("Period"),
    }


def _values(digest: Digest) -> dict[str, Any]:
    w = Words(digest.settings)
    look = html.look_values(digest.settings, w)
    links = {"first_page": w.say("Summary"), "full": w.say("Full report")}
    return look | {
        "digest": digest,
        "audit": digest,  # for the style sheets, which read its settings
        "summary": summary(w, digest),
        "together": told_together(digest.models),
        "each_of": lambda rows: _each_of(w, rows),
        "reason": lambda row: _reason(w, row),
        "words": look["words"] | _heads(w) | links,
    }


def _workbook(digest: Digest) -> bytes:
    from report_gen.report.writers.sheet import Sheet, SheetColumn, Value
    from report_gen.report.writers.workbook import write_sheets

    w = Words(digest.settings)
    widths = (26, 20, 20, 60, 45, 20, 16)
    columns = [
        SheetColumn(*column, True) for column in zip(_heads(w).values(), widths, strict=True)
    ]
    rows: list[list[Value]] = []
    for row in digest.models:
        rows.append(
            [row.title, row.label, row.short_trend, _why(w, row), row.action, row.owner, row.when]
        )
    sheet = Sheet(w.say("All models"), columns, rows, frozen_columns=1)
    return write_sheets([sheet], summary(w, digest).title, digest.settings, digest.date)
