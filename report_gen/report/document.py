"""Asks each question in turn, and gathers the answers into one report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from report_gen.report.blocks import Block, Part, Section, Text, printed
from report_gen.report.charts.canvas import Chart
from report_gen.report.front.page import Front, all_limits, front_page
from report_gen.report.sections import parts_of
from report_gen.report.sections.appendix.section import appended, appendix_sections
from report_gen.report.view import FOLDED, View
from report_gen.report.words.language import capitalised, plain
from report_gen.results import Audit


@dataclass(frozen=True)
class Document:
    view: View
    title: str
    when: str
    parts: list[Part]
    front: Front
    sections: list[Section]


def compose(audit: Audit) -> Document:
    view = View(audit)
    parts = parts_of(view)
    w, period = view.words, audit.data.period
    when = w.month(period) if period else w.day(audit.date)
    from_file = capitalised(audit.name.replace("_", " "))
    title = plain(w.own.name or audit.settings.name or from_file)
    kicker = [audit.settings.organisation or "", w.say("Model audit"), when]
    front = front_page(view, parts, f"{' · '.join(filter(None, kicker))} {title}")
    sections = [_explained(view, section) for section in _sections(view, parts, front)]
    return Document(view, title, when, parts, front, sections)


def _sections(view: View, parts: Sequence[Part], front: Front) -> list[Section]:
    w, every = view.words, [section for part in parts for section in part.sections]
    body = _as_on_page_one([section for section in every if not section.quiet], front)
    body = list(_each_chart_once(body, front))
    if view.settings.short:
        further = (section for part in parts for section in appended(part))
        return [section for section in (*body, *further) if section.has_findings]
    question, quiet = w.say("What else was checked?"), [s for s in every if s.quiet]
    if quiet:
        body.append(Section("other-checks", question, w.say("In brief"), _one_line_each(quiet)))
    limits: list[Block] = [Text(limit, style="item") for limit in all_limits(view, parts)]
    body.append(Section("limits", question, w.say("What this audit cannot tell"), limits))
    return [*body, *appendix_sections(view, parts, front)]


def _each_chart_once(sections: Sequence[Section], front: Front) -> Iterator[Section]:
    drawn = [block for block in front.attention if isinstance(block, Chart)]
    for section in sections:
        yield replace(section, blocks=[block for block in section.blocks if block not in drawn])
        drawn += [block for block in section.blocks if isinstance(block, Chart)]


def _explained(view: View, section: Section) -> Section:
    """With the meaning of the dagger, where a group's name in it has one."""
    texts = map(printed, section.blocks if view.audit.folds else ())
    if not any(FOLDED in text for text in (section.heading, *texts)):
        return section
    return replace(section, blocks=[*section.blocks, Text(view.folded_note(), style="note")])


def _as_on_page_one(sections: Sequence[Section], front: Front) -> list[Section]:
    """Questions in the order in which page one refers to them, after the page that is signed."""
    blocks = (*front.attention, *front.decision.blocks, *front.verdicts, *front.lines)
    questions = {section.key: section.question for section in sections}
    order = [section.question for section in sections if section.new_page]
    order += [questions[link] for b in blocks if (link := getattr(b, "link", "")) in questions]
    order += questions.values()
    return sorted(sections, key=lambda section: order.index(section.question))


def _one_line_each(sections: Sequence[Section]) -> list[Block]:
    return [
        Text(
            section.heading.removesuffix(".") + ".",
            section.question
            if not place or sections[place - 1].question != section.question
            else "",
            section.key if section.blocks else "",
        )
        for place, section in enumerate(sections)
    ]
