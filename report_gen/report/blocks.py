"""What a report is made of. Every string is finished, plain text; templates only lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from report_gen.declarations.kinds import Nature
from report_gen.report.charts.canvas import Chart
from report_gen.results import Finding

Tone = Literal["calm", "unsure", "alarm"]


@dataclass(frozen=True)
class Text:
    text: str
    lead: str = ""
    """Runs into the paragraph, in bold."""
    link: str = ""
    """The key of a section, shown as its page number."""
    style: Literal["plain", "note", "aside", "warning", "flagged", "item", "code"] = "plain"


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


def printed(block: Block) -> str:
    """All the words that it shows."""
    if isinstance(block, Text):
        return f"{block.lead} {block.text}"
    if isinstance(block, Chart):
        return " ".join([block.caption, *(f"{each.text} {each.after}" for each in block.labels)])
    if isinstance(block, Table):
        cells = (cell for row in (block.head, *block.rows) for cell in row)
        return " ".join([block.note, *(f"{c.badge} {c.text} {c.after} {c.under}" for c in cells)])
    return block.text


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
    quiet: bool = False
    """Nothing to report: the heading is a line of the body, and any blocks go to the appendix."""


@dataclass(frozen=True)
class Headline:
    headline: str
    detail: str = ""
    tone: Tone = "calm"
    link: str = ""


@dataclass(frozen=True)
class Action:
    """One step under "What to do"."""

    who: Literal["you", "you-with-a-lawyer", "model-team", "data-team"]
    what: str
    """Follows "Model team:", in up to 9 words: "correct the scores for Fibre."."""
    why: str = ""
    """What it would gain and cost, in up to 22 words and 4 numbers."""
    link: str = ""
    findings: Sequence[Finding] = ()
    """The flagged findings that it answers, whose stories then leave out their own action."""
    ready: str = ""
    """Follows the headline where it answers the first story: "A correction is ready."."""
    standing: Literal["proven", "held-back", "usual", "minor"] = "usual"
    """The recommended remedy is `proven`, and comes early. One that changes nothing comes last.
    One that is shown to help and yet `held-back` says nothing without its `why`."""

    @property
    def is_the_owners(self) -> bool:
        return self.who in ("you", "you-with-a-lawyer")


@dataclass(frozen=True)
class Story:
    """One cause, as page one, the mail and the workbook tell it."""

    nature: Nature
    findings: Sequence[Finding]
    """Every flagged finding that it explains."""
    headline: str
    """The report's verdict, should this cause come first. A whole sentence of up to 14 words."""
    lead: str
    """In bold. A whole sentence of up to 11 words, which says more than the headline."""
    text: str = ""
    """The evidence, with its range, in up to 25 words and 5 numbers."""
    link: str = ""
    chart: Chart | None = None
    """Drawn for the first story only: one panel, up to 6 rows, a value on each and no ticks."""
    action: Action | None = None
    """What to do, unless a part's own `actions` answer these findings."""
    protected: bool = False
    """It is about a protected column, so it is never told as an aside."""
    figures: str = ""
    """The start of `text`, for a page that has no room for the rest."""


@dataclass(frozen=True)
class Trend:
    """The line under the verdict."""

    direction: Literal["better", "worse", "same", "too-early", "first"]
    text: str
    """Up to 16 words: "Worse than when it was approved in January."."""
    link: str = ""
    findings: Sequence[Finding] = ()
    """Drops that need no story, as they are only a fault's first appearance."""
    may_be_worse: bool = False
    """It is too early to tell, but there are signs of a drop."""
    fault_since: str | None = None
    """The first period of the first fault's unbroken run, where that is known."""


@dataclass(frozen=True)
class Course:
    """A key figure month by month, drawn as a line under it."""

    values: Sequence[float | None]
    """Oldest first, ending with the period audited. With one value, only the note is shown."""
    reference: float | None = None
    note: str = ""
    """Up to 3 words: "down from 47", "no clear change"."""
    worse: bool = False


@dataclass(frozen=True)
class KeyFigure:
    """Reads as one phrase: "41", "in 100", "leavers are called"."""

    value: str
    unit: str
    meaning: str
    range: str = ""
    """Given where the figure is uncertain by more than 5 points."""
    metric: str = ""
    """Finds its `Course`."""


@dataclass(frozen=True)
class Overview:
    """What page one says of the model as a whole. Each kind of outcome has its own."""

    scope: str
    """What the model does, and on how many cases, in up to 20 words and 3 numbers."""
    figures: Sequence[KeyFigure] = ()
    """Three at most."""
    sound: str = ""
    """The headline of a model that has no fault and still disappoints, in up to 14 words."""
    chart: Chart | None = None
    """Drawn where the first story has none."""
    in_practice: Text | None = None
    """The figures as counts. It is on a page one that has room, and otherwise in the appendix."""


@dataclass
class Part:
    """What one question adds to the report. Page one takes as much as its 250 words allow."""

    sections: list[Section] = field(default_factory=list)
    stories: list[Story] = field(default_factory=list)
    """A flagged finding that is in no story is told by its check's declared name."""
    actions: list[Action] = field(default_factory=list)
    """The most useful first."""
    overview: Overview | None = None
    """The first part that has one gives it."""
    trend: Trend | None = None
    courses: dict[str, Course] = field(default_factory=dict)
    """By metric."""
    verdict: Headline | None = None
    """Whether the approval rules are met: a headline of up to 8 words, and a detail of up to 18."""
    warnings: list[Text] = field(default_factory=list)
    """What could change the conclusion: a lead of up to 6 words, and a text of up to 16."""
    lines: list[Text] = field(default_factory=list)
    """Closing lines, such as when it does not know: a lead, up to 14 words and a link."""
    key_limits: list[str] = field(default_factory=list)
    """What the audit cannot tell, and page one must say. Up to 16 words each."""
    limits: list[str] = field(default_factory=list)
    """What else it cannot tell. The report lists them all, and page one the first if it fits."""
    appendix: list[Section] = field(default_factory=list)
    """Further tables, which need no line in the body."""
    method: list[Text] = field(default_factory=list)
    glossary: list[Text] = field(default_factory=list)
