"""Asks each question in turn, and gathers the answers into one report."""

from dataclasses import dataclass

from report_gen.report.blocks import Part, Section
from report_gen.report.front.page import Front, Room, front_page
from report_gen.report.sections import QUESTIONS, appendix_sections
from report_gen.report.view import View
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
    parts = [question(view) for question in QUESTIONS]
    sections = [section for part in parts for section in part.sections]
    if audit.settings.short:
        sections = [section for section in sections if section.has_findings]
    else:
        sections += appendix_sections(view, parts)
    w, period = view.words, audit.data.period
    when = w.month(period) if period else w.day(audit.date)
    from_file = capitalised(audit.name.replace("_", " "))
    title = plain(w.own.name or audit.settings.name or from_file)
    return Document(view, title, when, parts, front_page(view, parts, Room()), sections)
