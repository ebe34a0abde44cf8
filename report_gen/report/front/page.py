"""Page one, which stands alone: is something wrong, is it getting worse, who should do what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from report_gen.report.blocks import (
    Block,
    Heading,
    Headline,
    KeyFigure,
    Overview,
    Part,
    Story,
    Text,
    printed,
)
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.months import sparkline
from report_gen.report.front import stories as telling
from report_gen.report.front.budget import Budget
from report_gen.report.front.content import Content, content
from report_gen.report.front.rule_chart import rule_chart
from report_gen.report.view import FOLDED, View
from report_gen.report.words.language import capitalised, plain

_MOST_TOLD = _MOST_ACTIONS = 3
_LONGEST_PURPOSE = 200


class ShownFigure(NamedTuple):
    value: str
    unit: str
    meaning: str
    range: str
    line: Chart | None = None
    note: str = ""
    worse: bool = False


class Box(NamedTuple):
    heading: str
    blocks: list[Block]


@dataclass(frozen=True)
class Front:
    """Users' templates read these fields, so none may be renamed."""

    scope: str
    label: str
    """The verdict in a few words."""
    verdicts: list[Headline]
    """The verdict, with the trend as its detail; then the approval rules."""
    direction: str
    warnings: list[Text]
    figures: list[ShownFigure]
    in_practice: list[Block]
    attention: list[Block]
    """The causes under their headings, with the chart of the first."""
    chart: list[Block]
    """The broadest view, where no cause has a chart."""
    decision: Box
    lines: list[Text]
    limits: list[Text]
    cause: str
    """The first cause, in one sentence."""
    action: str
    """The first thing to do, and who does it."""
    has_room: bool
    """For the contents."""
    scale: float = 1.0


class _Draft:
    """Each paragraph starts as its lead, or unseen, and is filled in if the budget allows."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self._shown = budget, dict[Text, Text]()

    def must(self, *texts: Text) -> None:
        for text in texts:
            self._shown[text] = replace(text, text="") if text.lead else text
            self.budget.spend(self._shown[text])

    def must_in_full(self, *texts: Text) -> None:
        self.budget.spend(*texts)
        self._shown |= {text: text for text in texts}

    def lead(self, *texts: Text) -> None:
        for text in texts:
            if text not in self._shown and self.budget.take(short := replace(text, text="")):
                self._shown[text] = short

    def fill(self, *texts: Text) -> None:
        for text in texts:
            if self._shown.get(text, text) != text and self.budget.take(text.text):
                self._shown[text] = text

    def whole(self, *texts: Text) -> None:
        self._shown |= {text: text for text in texts if self.budget.take(text)}

    def kept(self, texts: Sequence[Text]) -> list[Text]:
        return [self._shown[text] for text in texts if text in self._shown]


def front_page(view: View, parts: Sequence[Part], masthead: str, most: int = _MOST_TOLD) -> Front:
    """`masthead` is the text above the scope, which counts towards the page's length.

    `most` is the number of causes to tell. The others are only named.
    """
    w, budget = view.words, Budget()
    overview = next((part.overview for part in parts if part.overview), None) or _bare(view)
    said, draft = content(view, parts, overview.sound), _Draft(budget)
    told, asides, rest = _divided(said, most)
    causes = [_paragraph(view, story) for story in told]
    notes = [telling.as_aside(w, story) for story in asides]
    notes += [telling.the_rest(view, rest)] if rest else []
    actions = [telling.action_text(w, action) for action in said.actions[:_MOST_ACTIONS]]
    lines = [] if said.moot else [line for part in parts for line in part.lines]
    lines.sort(key=lambda line: (line.style != "flagged", line.link != "challenger"))  # asked for
    rules = [Text(said.rules.detail, said.rules.headline, said.rules.link)] if said.rules else []
    figures = [_shown(figure, parts) for figure in overview.figures]
    scope, to_do = f"{overview.scope} {_weighted(view)}".strip(), w.say("What to do")
    cannot_tell = w.say("What this cannot tell.")
    limits = [limit for part in parts for limit in part.key_limits]
    every = all_limits(view, parts)
    # The last is short and always true. It stays where a protected gap makes it matter most.
    spare = [] if limits or said.moot or any(story.protected for story in told) else every[:1]
    limits = limits or every[-1:]

    budget.spend(masthead, scope, said.label, said.headline, to_do, *limits)
    budget.spend(Text(said.trend.text, link=said.trend.link), *(" ".join(f[:4]) for f in figures))
    budget.spend(*(figure.note for figure in figures), *{telling.heading(w, s) for s in told})
    budget.spend(Text("", cannot_tell, "limits"))
    footnote = Text(view.folded_note(), style="note")
    budget.spend(*[footnote] * bool(view.audit.folds))
    draft.must(*rules, *said.warnings, *causes, *actions[:1])
    draft.must_in_full(*notes)

    draft.fill(*causes[:1], *rules, *said.warnings[:1])
    draft.lead(*actions[1:2] if len(told) > 1 else ())  # a second cause needs its own step
    chart = next((story.chart for story in told[:1] if story.chart), None)
    if chart is None and not said.moot and not told:
        chart = rule_chart(view) or overview.chart
    if chart and not budget.take(chart):
        if len(told) == _MOST_TOLD:  # a chart says more than a third cause
            return front_page(view, parts, masthead, most - 1)
        chart = None
    draft.fill(*actions[:1])
    draft.lead(*actions[1:2])
    limits = spare if spare and budget.swap(limits[0], spare[0]) else limits
    draft.whole(*lines[:2])
    purpose = _purpose(view)
    scope = f"{purpose} {scope}".strip() if budget.take(purpose) else scope
    draft.fill(*causes[1:2], *actions[1:2], *said.warnings[1:])
    draft.lead(*actions[2:])
    draft.whole(*lines[2:])
    draft.fill(*causes[2:], *actions[2:])
    practice = [overview.in_practice] if overview.in_practice and not told else []
    draft.whole(*practice)

    shown = [*draft.kept([*rules, *said.warnings, *causes, *actions, *notes, *lines]), chart]
    has_dagger = FOLDED in " ".join([said.headline, *limits, *map(printed, filter(None, shown))])
    verdict = Headline(said.headline, said.trend.text, said.tone, said.trend.link)
    return Front(
        scope=scope,
        label=said.label,
        verdicts=[verdict]
        + [replace(said.rules, detail=text.text) for text in draft.kept(rules) if said.rules],
        direction=said.trend.direction,
        warnings=draft.kept(said.warnings),
        figures=figures,
        in_practice=[*draft.kept(practice)],
        attention=_under_headings(view, told, draft.kept(causes), chart),
        chart=[chart] if chart and not told else [],
        decision=Box(to_do, [*draft.kept(actions)]),
        lines=draft.kept([*notes, *lines]),
        limits=[Text(" ".join(limits), cannot_tell, "limits"), *[footnote] * has_dagger],
        cause=told[0].lead if told else "",
        action=actions[0].lead,
        has_room=budget.words >= 70 and budget.numbers >= 10,
    )


def all_limits(view: View, parts: Sequence[Part]) -> list[str]:
    """All that the audit cannot tell."""
    w, audit = view.words, view.audit
    limits = [limit for part in parts for limit in part.key_limits]
    if not view.columns:
        limits.append(w.say("No groups were named, so it cannot say for whom it works worse."))
    limits += [limit for part in parts for limit in part.limits]
    if audit.data.has_outcomes and not (
        view.settings.train or (audit.model and audit.model.baseline)
    ):
        limits.append(w.say("Whether the model saw these {cases} in training."))
    if not audit.data.has_outcomes:
        return [*limits, w.say("Whether its answers are right.")]
    return [*limits, w.say("Whether outcomes were recorded alike for everyone.")]


def _divided(said: Content, most: int) -> tuple[list[Story], list[Story], list[Story]]:
    """The stories that get a paragraph, those that get a line, and those that are only counted."""
    if said.moot:
        return [], [], said.stories
    chosen, rest = said.stories[:most], said.stories[most:]
    asides = [story for story in chosen[1:] if telling.is_aside(story)]
    return [story for story in chosen if story not in asides], asides, rest


def _paragraph(view: View, story: Story) -> Text:
    lead = f"{story.lead} {telling.accepted_until(view, story)}".strip()
    return Text(story.text, lead, story.link, "plain" if telling.is_aside(story) else "flagged")


def _under_headings(
    view: View, stories: Sequence[Story], paragraphs: Sequence[Text], chart: Chart | None
) -> list[Block]:
    by_heading: dict[str, list[Block]] = {}
    for story, paragraph in zip(stories, paragraphs, strict=True):
        blocks = by_heading.setdefault(telling.heading(view.words, story), [])
        blocks += [paragraph, chart] if chart and story is stories[0] else [paragraph]
    return [block for name, blocks in by_heading.items() for block in (Heading(name), *blocks)]


def _shown(figure: KeyFigure, parts: Sequence[Part]) -> ShownFigure:
    shown = ShownFigure(figure.value, figure.unit, figure.meaning, figure.range)
    course = next((p.courses[figure.metric] for p in parts if figure.metric in p.courses), None)
    if course is None:
        return shown
    alt = ": ".join(filter(None, [capitalised(figure.meaning), course.note]))
    line = sparkline(course.values, course.reference, alt, flagged=course.worse)
    return shown._replace(line=line, note=course.note, worse=course.worse)


def _bare(view: View) -> Overview:
    w, cases = view.words, view.count()
    scope = w.say_n("{n} {case} in all.", "{n} {cases} in all.", cases)
    return Overview(scope, sound=w.say("The model works overall."))


def _weighted(view: View) -> str:
    if not view.settings.weight:
        return ""
    rows = view.audit.data.rows_audited
    return view.words.say_n("Weighted, from {n} row.", "Weighted, from {n} rows.", rows)


def _purpose(view: View) -> str:
    purpose = plain(view.words.own.purpose or view.settings.purpose or "")
    if len(purpose) > _LONGEST_PURPOSE:
        purpose = f"{purpose[: _LONGEST_PURPOSE - 1]}…"
    return purpose and capitalised(purpose) + ("" if purpose[-1] in ".!?…" else ".")
