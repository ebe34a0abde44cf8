"""Page one as plain text, for a terminal or a mail."""

from report_gen.report.blocks import Heading, Text
from report_gen.report.document import Document


def to_summary(document: Document) -> str:
    front = document.front
    lines = [f"{verdict.headline} {verdict.detail}".strip() for verdict in front.verdicts]
    lines += [_line(warning) for warning in front.warnings]
    for block in front.attention:
        if isinstance(block, Heading):
            lines += ["", f"{block.text}:"]
        elif isinstance(block, Text):
            lines.append(_line(block))
    lines += [_line(line) for line in front.lines if line.style == "flagged"]
    return "\n".join(lines)


def to_letter(document: Document, correction: bool) -> tuple[str, str]:
    w, front = document.view.words, document.front
    subject = w.say("Model audit: {name}, {when}", name=document.title, when=document.when)
    paragraphs = [to_summary(document), *(_line(t) for t in front.lines if t.style != "flagged")]
    if front.decision:
        paragraphs.append(front.decision.heading)
    if correction:
        subject = w.say("Correction: {subject}", subject=subject)
        paragraphs.insert(0, w.say("This report replaces the one that was sent earlier."))
    paragraphs += [front.scope, w.say("The report is attached. Its first page is the summary.")]
    return subject, "\n\n".join(paragraphs) + "\n"


def _line(text: Text) -> str:
    return " ".join(filter(None, ("-" * (text.style == "flagged"), text.lead, text.text)))
