"""Page one, which stands alone: is something wrong, is it getting worse, who should do what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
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
    Trend,
    printed,
)
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.months import sparkline
from report_gen.report.front import stories as telling
from report_gen.report.front.budget import PageRoom
from report_gen.report.front.content import Content, content
from report_gen.report.front.rule_chart import rule_chart
from report_gen.report.view import FOLDED, View
from report_gen.report.words.language import capitalised, plain
from report_gen.results.period import Period

_MOST_TOLD = 3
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
    blocks: list[Text]


@dataclass(frozen=True)
class Front:
    """Users' templates read these fields, so none may be renamed."""

    scope: str
    label: str
    """The verdict in a few words."""
    verdicts: list[Headline]
    """The verdict, with the trend as its detail; then the approval rules."""
    trend: Trend
    warnings: list[Text]
    figures: list[ShownFigure]
    legend: str
    """Of the lines under the figures."""
    doubted: bool
    in_practice: list[Text]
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
    room: tuple[int, int]
    """The words and the numbers that are left, which the contents may take."""
    scale: float = 1.0

    @property
    def direction(self) -> str:
        return self.trend.direction


class _Paragraphs(NamedTuple):
    """Page one's paragraphs in full, each list in order of weight."""

    rules: list[Text]
    warnings: list[Text]
    causes: list[Text]
    asides: list[Text]
    actions: list[Text]
    lines: list[Text]
    in_practice: list[Text]


def front_page(view: View, parts: Sequence[Part], masthead: str, most: int = _MOST_TOLD) -> Front:
    """Page one, cut to its length.

    `masthead` is the text above the scope, which counts towards the page's length. `most` is the
    number of causes to tell. The others are only named.
    """
    w, budget = view.words, PageRoom(names=view.names_with_digits)
    overview = next(part.overview for part in parts if part.overview)
    said = content(view, parts, overview.sound)
    told, asides = _divided(view, said, most)
    full = _paragraphs(view, parts, said, overview, told, asides)
    figures = [_shown(figure, parts) for figure in overview.figures]
    scope, to_do = f"{overview.scope} {_weighted(view)}".strip(), w.say("What to do")
    limit, better_limit = _limit(view, parts, said, told)
    footnote = Text(view.folded_note(), style="note")

    budget.spend(masthead, scope, said.label, said.headline, to_do, limit)
    budget.spend(Text(said.trend.text, link=said.trend.link), *[footnote] * view.marks_folds)
    budget.spend(*(f"{' '.join(figure[:4])} {figure.note}" for figure in figures))
    budget.spend(*{telling.heading(w, story) for story in told})
    budget.require(*full.rules, *full.warnings, *full.causes, *full.actions[:1])
    budget.require(*full.asides, in_full=True)
    steps = list(zip(said.actions, full.actions, strict=True))
    budget.require(*[text for action, text in steps if action.is_the_owners][:1])

    # From here on, each step takes what still fits, so their order is their priority.
    causes = [
        (paragraph, _evidence(view, story, story.figures or story.text))
        for story, paragraph in zip(told, full.causes, strict=True)
    ]
    budget.add_starts(causes[:1])
    budget.add_texts(*full.rules, *full.warnings[:1])
    budget.add_leads(*full.actions[1 : len(told)][:1])  # a second cause needs its own step
    own_chart = told[0].chart if told else None
    chart = own_chart or rule_chart(view) or overview.chart
    has_room = not chart or budget.take(chart)
    budget.add_texts(*full.actions[: said.actions[0].standing == "proven"])
    has_figures = budget.add_starts(causes[1:])
    held_back = [text for action, text in steps if action.standing == "held-back"]
    budget.add_whole(*held_back)
    budget.add_texts(*held_back)
    lacks_cause = len(told) == _MOST_TOLD and not (has_figures and (has_room or not own_chart))
    lacks_step = len(said.stories) >= most == _MOST_TOLD and budget.kept(held_back) != held_back
    if lacks_cause or lacks_step:
        return front_page(view, parts, masthead, most - 1)  # two in full say more than three bare
    if not has_room:
        chart = own_chart = None
    budget.add_texts(*full.causes[:1], *full.actions[:1])
    budget.add_leads(*(text for text in full.actions[1:2] if text not in held_back))
    if better_limit and budget.swap(limit.text, better_limit):
        limit = replace(limit, text=better_limit)
    budget.add_whole(*full.lines[:2])
    legend = text if budget.take(text := _legend(view, overview, parts)) else ""
    heading = (
        [Heading(name)]
        if chart and not own_chart and budget.take(name := w.say("A closer look"))
        else []
    )
    if budget.take(purpose := _purpose(view)):
        scope = f"{purpose} {scope}".strip()
    budget.add_texts(*full.causes[1:2], *full.actions[1:2], *full.warnings[1:])
    budget.add_leads(*(text for text in full.actions[2:] if text not in held_back))
    budget.add_whole(*full.lines[2:])
    budget.add_texts(*full.causes[2:], *full.actions[2:])
    budget.add_whole(*full.in_practice)

    kept = _Paragraphs(*map(budget.kept, full))
    shown = map(printed, filter(None, (*chain(*kept), limit, chart)))
    verdicts = [Headline(said.headline, said.trend.text, said.tone, said.trend.link)]
    verdicts += [replace(said.rules, detail=kept.rules[0].text)] if said.rules else []
    return Front(
        scope=scope,
        label=said.label,
        verdicts=verdicts,
        trend=said.trend,
        warnings=kept.warnings,
        figures=figures,
        legend=legend,
        doubted=said.doubted,
        in_practice=kept.in_practice,
        attention=_under_headings(view, told, kept.causes, own_chart),
        chart=[*heading, chart] if chart and not own_chart else [],
        decision=Box(to_do, kept.actions),
        lines=[*kept.asides, *kept.lines],
        limits=[limit, *[footnote] * any(FOLDED in text for text in (said.headline, *shown))],
        cause=told[0].lead if told else "",
        action=full.actions[0].lead,
        room=(budget.words, budget.numbers),
    )


def _paragraphs(
    view: View,
    parts: Sequence[Part],
    said: Content,
    overview: Overview,
    told: Sequence[Story],
    asides: list[Text],
) -> _Paragraphs:
    w, rules = view.words, said.rules
    lines = [] if said.moot else [line for part in parts for line in part.lines]
    return _Paragraphs(
        rules=[Text(rules.detail, rules.headline, rules.link)] if rules else [],
        warnings=said.warnings,
        causes=[_paragraph(view, story) for story in told],
        asides=asides,
        actions=[telling.action_text(w, action) for action in said.actions],
        lines=sorted(lines, key=lambda line: line.link != "challenger"),  # it was asked for
        in_practice=[overview.in_practice]
        if overview.in_practice and not (told or said.doubted)
        else [],
    )


def _limit(
    view: View, parts: Sequence[Part], said: Content, told: Sequence[Story]
) -> tuple[Text, str]:
    """The line on what the audit cannot tell, and a better text for it should there be room."""
    every, musts = all_limits(view, parts), [text for part in parts for text in part.key_limits]
    # The last is short and always true, and is the one that matters beside a protected gap.
    line = Text(" ".join(musts or every[-1:]), view.words.say("What this cannot tell."), "limits")
    is_final = musts or said.moot or any(story.protected for story in told)
    return line, "" if is_final else every[0]


def all_limits(view: View, parts: Sequence[Part]) -> list[str]:
    """All that the audit cannot tell."""
    w, audit = view.words, view.audit
    limits = [limit for part in parts for limit in part.key_limits]
    if not view.columns:
        limits.append(w.say("No groups were named, so it cannot say for whom it works worse."))
    limits += [limit for part in parts for limit in part.limits]
    if audit.folds and not view.marks_folds:
        limits.append(view.about_folds())
    if audit.data.has_outcomes and not view.knows_training:
        limits.append(w.say("Whether the model saw these {cases} in training."))
    if not audit.data.has_outcomes:
        return [*limits, w.say("Whether its answers are right.")]
    return [*limits, w.say("Whether outcomes were recorded alike for everyone.")]


def _divided(view: View, said: Content, most: int) -> tuple[list[Story], list[Text]]:
    """The stories that get a paragraph, and the closing lines for the others."""
    most = 0 if said.moot else most
    chosen, rest = said.stories[:most], said.stories[most:]
    asides = [story for story in chosen[1:] if telling.is_aside(story)]
    lines = [telling.as_aside(view.words, story) for story in asides]
    lines += [telling.the_rest(view, rest)] if rest and not (said.moot and said.doubted) else []
    return [story for story in chosen if story not in asides], lines


def _paragraph(view: View, story: Story) -> Text:
    lead = f"{story.lead} {telling.accepted_until(view, story)}".strip()
    text = _evidence(view, story, story.text)
    return Text(text, lead, story.link, "plain" if telling.is_aside(story) else "flagged")


def _evidence(view: View, story: Story, text: str) -> str:
    if text and view.audit.data.outcomes_only_for == "yes" and story.nature != "change":
        return f"{text} {view.words.say('This counts only those {acted}.')}"
    return text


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


def _legend(view: View, overview: Overview, parts: Sequence[Part]) -> str:
    w, period = view.words, view.audit.data.period
    metrics = [figure.metric for figure in overview.figures]
    courses = [part.courses[m] for part in parts for m in metrics if m in part.courses]
    if not period or (length := max((len(course.values) for course in courses), default=0)) < 2:
        return ""
    first = w.month(str(Period.parse(period) - (length - 1)), short=True)
    if any(course.reference is not None for course in courses):
        return w.say("Lines: since {first}. Dashed: the earlier level.", first=first)
    return w.say("Lines: since {first}.", first=first)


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
