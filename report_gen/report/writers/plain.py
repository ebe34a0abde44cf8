"""Page one as plain text, for a terminal, and as a mail."""

from collections.abc import Iterable

from report_gen.report.blocks import Block, Heading, Text
from report_gen.report.document import Document
from report_gen.report.front.page import ShownFigure

_LONGEST_SUBJECT = 160


def to_summary(document: Document) -> str:
    """The verdict, its causes and what to do."""
    return "\n\n".join(_paragraphs(document, in_full=False))


def to_letter(document: Document, correction: bool) -> tuple[str, str, str]:
    """The subject, the plain body and its HTML twin."""
    from report_gen.report.writers.html import fill

    w, front = document.view.words, document.front
    subject = f"{front.label} · {document.title}, {document.when}"
    opening = w.say("This report replaces the one that was sent earlier.") if correction else ""
    closing = w.say("The report is attached. Its first page is the summary.")
    if correction:
        subject = w.say("Correction: {subject}", subject=subject)
    if len(longer := f"{subject}: {front.verdicts[0].headline}") <= _LONGEST_SUBJECT:
        subject = longer
    paragraphs = [opening, *_paragraphs(document, in_full=True), front.scope, closing]
    page = fill("mail.html", document, None, "screen", opening=opening, closing=closing)
    return subject, "\n\n".join(filter(None, paragraphs)) + "\n", page


def _paragraphs(document: Document, *, in_full: bool) -> list[str]:
    front = document.front
    first, *rules = front.verdicts
    verdict = [f"{front.label}. {first.headline}", first.detail]
    verdict += [f"{rule.headline} {rule.detail}".strip() for rule in rules]
    paragraphs = [
        "\n".join([*verdict, *map(_line, front.warnings)]),
        "\n".join(map(_figure, front.figures if in_full else ())),
        _listed(front.attention),
        _listed([Heading(front.decision.heading), *front.decision.blocks]),
        "\n".join(map(_line, [*front.lines, *(front.limits if in_full else ())])),
    ]
    return list(filter(None, paragraphs))


def _figure(figure: ShownFigure) -> str:
    notes = "; ".join(filter(None, [figure.range, figure.note]))
    words = figure.value, figure.unit, figure.meaning, notes and f"({notes})"
    return " ".join(filter(None, words))


def _listed(blocks: Iterable[Block]) -> str:
    lines = []
    for block in blocks:
        if isinstance(block, Heading):
            lines += ["", f"{block.text}:"]
        elif isinstance(block, Text):
            lines.append(f"- {_line(block)}")
    return "\n".join(lines).strip()


def _line(text: Text) -> str:
    return f"{text.lead} {text.text}".strip()
