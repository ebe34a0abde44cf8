"""The months as charts and as a table."""

from collections.abc import Sequence

from report_gen.declarations import METRICS
from report_gen.declarations.history import DRIFT, DROP
from report_gen.report.blocks import Block, Cell, Heading, Table
from report_gen.report.charts.canvas import round_ticks
from report_gen.report.charts.months import Series, month_chart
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
from report_gen.results import Estimate, Finding, Group
from report_gen.results.figures import group_key
from report_gen.results.history import History, months_ending

MOST_GROUP_PANELS = 6
_SMALLEST_SPAN = 10
"""In the units that are printed. On a finer scale, a steady model would look restless."""


def calendar(view: View, history: History) -> list[str]:
    """From the first month compared to this one, the missing ones too."""
    months = months_ending(view.audit.data.period or "")
    return months[months.index(history.earlier[0].period) :]


def in_month(view: View, period: str, metric: str, group: Group) -> Estimate | None:
    return view.figures.estimate(metric, group, "history", {"period": period})


def shown_as(metric: str) -> str:
    """A drift is drawn by what it does to decisions: the share of yeses."""
    return "selection_rate" if metric == "stability_index" else metric


def overall_chart(view: View, history: History) -> Block:
    w, months = view.words, calendar(view, history)
    panels = []
    for metric in _watched(view):
        check = _check(view, metric, {})
        level = check.gap.reference if check and check.gap else None
        series = _series(view, months, metric, {}, metric_name(w, metric).plain)
        panels.append(series._replace(level=0 if metric == "calibration_gap" else level))
    alt = w.say(
        "The main figures of all {cases} from {first} to {last}. The table below holds them too.",
        first=w.month(months[0]),
        last=w.month(months[-1]),
    )
    caption = w.say("Bars show the plausible range. Dashed: the earlier months together.")
    if "calibration_gap" in _watched(view):
        caption = w.say(
            "Bars show the plausible range. Dashed: the earlier months together or, in the last "
            "panel, no error."
        )
    return _chart(view, months, panels, alt, caption)


def group_charts(view: View, history: History, wanted: Sequence[tuple[Group, str]]) -> list[Block]:
    """`wanted` is groups and their metrics, the most pressing first."""
    w, months = view.words, calendar(view, history)
    distinct = {(group_key(group), metric): group for group, metric in wanted if group}
    panels = []
    for (_, metric), group in distinct.items():
        drawn = shown_as(metric)
        title = f"{view.name(group)}: {metric_name(w, drawn).plain}"
        everyone = [in_month(view, month, drawn, {}) for month in months]
        series = _series(view, months, metric, group, title, everyone)
        if any(series.dots):
            panels.append(series)
        if len(panels) == MOST_GROUP_PANELS:
            break
    if not panels:
        return []
    alt = w.say("Month by month: {names}.", names=w.listed([panel.title for panel in panels]))
    caption = w.say("Bars show the plausible range. Dashed: all {cases} in the same month.")
    if len(distinct) > MOST_GROUP_PANELS:
        caption += " " + w.say("The other flagged groups' months are in audit.json.")
    heading = Heading(w.say("Groups with a finding, month by month"))
    return [heading, _chart(view, months, panels, alt, caption)]


def months_table(view: View, history: History) -> Table:
    w, months = view.words, calendar(view, history)
    metrics = ["base_rate", *_watched(view)]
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
    note = w.say("Out of 100 unless the column says otherwise, with the plausible range.")
    return Table(head, rows, room_for_nouns(head, 11, 11), note=table_note(view, rows, note))


def _watched(view: View) -> list[str]:
    return [metric for metric in CHECK_OF if METRICS[metric].applies_to(view.audit.scoring.kind)]


def _check(view: View, metric: str, group: Group) -> Finding | None:
    checks = (f for f in view.findings(group) if f.code in (DROP, DRIFT) and f.metric == metric)
    return next(checks, None)


def _is_flagged(view: View, metric: str, group: Group) -> bool:
    check = _check(view, metric, group)
    return check is not None and check.status == "flagged"


def _series(
    view: View,
    months: Sequence[str],
    metric: str,
    group: Group,
    title: str,
    backdrop: Sequence[Estimate | None] = (),
) -> Series:
    drawn = shown_as(metric)
    has_gap = bool(group) and view.is_flagged(CHECK_OF.get(metric, ""), group)
    flagged = has_gap or _is_flagged(view, metric, group)
    dots = [to_dot(in_month(view, m, drawn, group), flagged and m == months[-1]) for m in months]
    sizes = [in_month(view, month, "cases", group) for month in months]
    few = [size is not None and size.value < FEW_CASES for size in sizes]
    behind = [estimate.value if estimate else None for estimate in backdrop]
    ends = [end for dot in dots if dot for end in (dot.low, dot.high)]
    ends += [value for value in behind if value is not None]
    hint = view.words.say("in {scale}", scale=view.out_of(drawn))
    return Series(title, hint, dots, few, _ticks(view, drawn, ends), backdrop=behind)


def _ticks(view: View, metric: str, ends: list[float]) -> dict[float, str]:
    scale, signed = view.scale(metric), metric == "calibration_gap"
    ends = [*ends, 0] if signed else ends or [0, 1]
    spare = max(_SMALLEST_SPAN / scale - (max(ends) - min(ends)), 0) / 2
    low, high = max(min(ends) - spare, -1 if signed else 0), min(max(ends) + spare, 1)
    ticks = round_ticks(low, high, 4)
    return {tick: view.words.number(tick * scale, signed=signed) for tick in ticks}


def _chart(view: View, months: Sequence[str], panels: list[Series], alt: str, note: str) -> Block:
    w = view.words
    if any(dot and few for p in panels for dot, few in zip(p.dots, p.few, strict=True)):
        note += " " + w.say("A ring marks a month with fewer than {n} {cases}.", n=FEW_CASES)
    return month_chart([w.month(month, short=True) for month in months], panels, alt, note)
