"""What a report is made of. Every string is finished, plain text; templates only lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from report_gen.report.charts.canvas import Chart
from report_gen.results import Finding, Group


@dataclass(frozen=True)
class Text:
    text: str
    lead: str = ""
    """Runs into the paragraph, in bold."""
    link: str = ""
    """The key of a section, shown as its page number."""
    style: Literal["plain", "note", "aside", "warning", "flagged"] = "plain"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Cell:
    text: str
    under: str = ""
    """Small print on a second line: a range, a technical name or a reason."""
    after: str = ""
    """Small print on the same line."""
    badge: str = ""
    style: Literal["plain", "strong", "muted", "flagged"] = "plain"


@dataclass(frozen=True)
class Table:
    """The first cell of a row names it. `widths` are percentages of the first columns."""

    head: list[Cell]
    rows: list[list[Cell]]
    widths: tuple[int, ...] = (24,)
    words: bool = False
    """The cells are words, aligned left, rather than figures."""
    note: str = ""


Block = Text | Heading | Table | Chart


@dataclass(frozen=True)
class Section:
    key: str
    """Its anchor. `templates/sections/<key>.html` lays it out, where there is one."""
    question: str
    heading: str
    """States the result."""
    blocks: list[Block]
    has_findings: bool = False
    """Kept in the short form."""
    new_page: bool = False
    signature: Sequence[str] = ()
    """Names the lines to sign on."""


@dataclass(frozen=True)
class Item:
    """A flagged finding as page one tells it. Items of one group are told as one."""

    group: Group
    name: str
    """Who or what it is about, as a sentence would start."""
    brief: str
    """A few words that name the fault: "more wrong yeses"."""
    title: str
    evidence: str
    action: str
    cases_harmed: float
    link: str
    findings: Sequence[Finding]
    """Those that it tells. Where a waiver accepts them all, it no longer counts."""
    cause: str = ""
    """Only the first item that has one gives it, as the rest share it."""
    figure: str = ""
    """Follows the name, where there is room for no more."""


@dataclass(frozen=True)
class Headline:
    headline: str
    detail: str = ""
    tone: Literal["calm", "unsure", "alarm"] = "calm"
    link: str = ""


@dataclass(frozen=True)
class Decision:
    heading: str
    blocks: list[Block]


@dataclass
class Part:
    """What one question adds to the report."""

    sections: list[Section] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    verdict: Headline | None = None
    """Leads page one, ahead of the status sentence."""
    warnings: list[Text] = field(default_factory=list)
    """For page one: what could change the conclusion."""
    decision: Decision | None = None
    lines: list[Text] = field(default_factory=list)
    """For page one: a sentence or two, with a `lead` and a `link`."""
    limits: list[str] = field(default_factory=list)
    """For "what this audit cannot tell"."""
    method: list[Text] = field(default_factory=list)
    glossary: list[Text] = field(default_factory=list)
