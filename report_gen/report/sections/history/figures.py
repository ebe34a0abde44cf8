"""The periods as charts and as a table."""

from collections.abc import Sequence

from report_gen.declarations import METRICS
from report_gen.declarations.history import DROP, LEVELS, STABILITY
from report_gen.report.blocks import Block, Cell, Heading, Table
from report_gen.report.charts.canvas import round_ticks
from report_gen.report.charts.months import Series, month_chart
from report_gen.report.sections.history.periods import (
    calendar,
    change_checks,
    flagged_among,
    in_month,
    note_on_shares,
    units,
)
from report_gen.report.tables import (
    CHECK_OF,
    count_cell,
    figure_cell,
    head_cell,
    room_for_nouns,
    table_note,
    to_dot,
)
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import At, Estimate, Group
from report_gen.results.figures import group_key
from report_gen.results.questions.history import History

_MOST_GROUP_PANELS = 6
_SMALLEST_SPAN = 10
"""In the units that are printed. On a finer scale, a steady model would look restless."""


def _shown_as(view: View, metric: str) -> str:
    """A drift is drawn by what it does to the answers, such as the share of yeses."""
    return LEVELS[view.audit.scoring.task] if metric == STABILITY else metric


def overall_chart(view: View, history: History) -> list[Block]:
    w, months, panels = view.words, calendar(view, history), []
    for metric in _watched(view):
        reference = view.figures.estimate(metric, {}, "reference")
        level = 0 if METRICS[metric].better == "zero" else reference.value if reference else None
        panels.append(_series(view, months, metric, {}, metric_name(w, metric).plain, level=level))
    alt = w.say(
        "The main figures of all {cases} from {first} to {last}. A table holds them too.",
        first=w.month(months[0]),
        last=w.month(months[-1]),
    )
    caption = w.say("Bars show the likely range. Dashed: the reference.")
    if any(METRICS[metric].better == "zero" for metric in _watched(view)):
        caption = w.say("Bars show the likely range. Dashed: the reference or, for an error, zero.")
    panels = [panel for panel in panels if any(panel.dots)]
    return [_chart(view, months, panels, alt, caption)] if panels else []


def group_charts(view: View, history: History, wanted: Sequence[tuple[Group, str]]) -> list[Block]:
    """A panel over the periods for each of a few groups.

    `wanted` is groups and their metrics, the most pressing first.
    """
    w, months = view.words, calendar(view, history)
    distinct = {(group_key(group), metric): group for group, metric in wanted if group}
    panels = []
    for (_, metric), group in distinct.items():
        drawn = _shown_as(view, metric)
        title = f"{view.name(group)}: {metric_name(w, drawn).plain}"
        everyone = [in_month(view, month, drawn, {}) for month in months]
        series = _series(view, months, metric, group, title, everyone)
        if any(series.dots):
            panels.append(series)
        if len(panels) == _MOST_GROUP_PANELS:
            break
    if not panels:
        return []
    alt = w.say("Over time: {names}.", names=w.listed([panel.title for panel in panels]))
    caption = w.say("Bars show the likely range. Dashed: all {cases} at the same time.")
    if len(distinct) > _MOST_GROUP_PANELS:
        caption += " " + w.say("The other flagged groups are in audit.json.")
    heading = Heading(w.say("Groups with a finding, over time"))
    return [heading, _chart(view, months, panels, alt, caption)]


def months_table(view: View, history: History) -> Table:
    w, months = view.words, calendar(view, history)
    at: At = {"period": months[-1]}
    level = [m for m in ("base_rate", "mean_outcome") if view.estimate(m)]
    metrics = [*level, *(m for m in _watched(view) if view.figures.row({}, "history", at).get(m))]
    unlike = {month.period for month in history.unlike}
    rows = []
    for month in months:
        figures = view.figures.row({}, "history", {"period": month})
        name, size = Cell(w.month(month, short=True)), in_month(view, month, "cases", {})
        if size is None:
            why = w.say("not alike") if month in unlike else w.say("no data")
            rows.append([name, Cell(why, style="muted"), *[Cell("")] * len(metrics)])
            continue
        flagged = {m for m in metrics if month == months[-1] and _is_flagged(view, m, {})}
        cells = (
            figure_cell(view, figures.get(m), flagged=m in flagged, inline=True) for m in metrics
        )
        rows.append([name, count_cell(view, size.value), *cells])
    head = [Cell(""), *(head_cell(view, metric) for metric in ("cases", *metrics))]
    note = note_on_shares(view, metrics)
    return Table(
        head,
        rows,
        room_for_nouns(head, 11, 11) if metrics else (11,),
        note=table_note(view, rows, note),
    )


def _watched(view: View) -> list[str]:
    """The metrics that are tested for a drop or, with none, the level of the answers."""
    tested = (finding.metric for finding in change_checks(view, {}) if finding.code == DROP)
    return list(dict.fromkeys(tested)) or [LEVELS[view.audit.scoring.task]]


def _is_flagged(view: View, metric: str, group: Group) -> bool:
    return bool(flagged_among(change_checks(view, group, metric)))


def _series(
    view: View,
    months: Sequence[str],
    metric: str,
    group: Group,
    title: str,
    backdrop: Sequence[Estimate | None] = (),
    level: float | None = None,
) -> Series:
    drawn = _shown_as(view, metric)
    has_gap = bool(group) and view.is_flagged(CHECK_OF.get(metric, ""), group)
    flagged = has_gap or _is_flagged(view, metric, group)
    dots = [to_dot(in_month(view, m, drawn, group), flagged and m == months[-1]) for m in months]
    sizes = [in_month(view, month, "cases", group) for month in months]
    few = [size is not None and size.n < FEW_CASES for size in sizes]
    behind = [estimate.value if estimate else None for estimate in backdrop]
    ends = [end for dot in dots if dot for end in (dot.low, dot.high)]
    ends += [value for value in behind if value is not None]
    ends += [] if level is None else [level]
    hint = view.words.say("in {scale}", scale=view.out_of(drawn)) if _is_share(drawn) else ""
    return Series(title, hint, dots, few, _ticks(view, drawn, ends), level, behind)


def _is_share(metric: str) -> bool:
    return METRICS[metric].unit in ("share", "points")


def _ticks(view: View, metric: str, ends: list[float]) -> dict[float, str]:
    if not _is_share(metric):
        low, high = min([0, *ends]), max([0, *ends])
        return {tick: view.words.score(tick) for tick in round_ticks(low, max(high, low + 1e-9), 4)}
    scale, signed = view.scale(metric), METRICS[metric].unit == "points"
    ends = [*ends, 0] if signed else ends or [0, 1]
    spare = max(_SMALLEST_SPAN / scale - (max(ends) - min(ends)), 0) / 2
    low, high = max(min(ends) - spare, -1 if signed else 0), min(max(ends) + spare, 1)
    ticks = round_ticks(low, high, 4)
    return {tick: view.words.number(tick * scale, signed=signed) for tick in ticks}


def _chart(view: View, months: Sequence[str], panels: list[Series], alt: str, note: str) -> Block:
    w = view.words
    if any(dot and few for p in panels for dot, few in zip(p.dots, p.few, strict=True)):
        note += " " + w.say(
            "A ring marks a {period} with under {n} {cases}.", n=FEW_CASES, **units(view)
        )
    return month_chart([w.month(month, short=True) for month in months], panels, alt, note)
