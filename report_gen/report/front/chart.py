"""Page one's chart: the column whose gaps harm the most cases, or else the broadest view."""

from collections.abc import Sequence

from report_gen.report.blocks import Block, Heading
from report_gen.report.charts.dots import Panel, dot_chart
from report_gen.report.sections.calibration.score_bins import bins_chart
from report_gen.report.sections.groups.section import CODES, were_compared
from report_gen.report.skill import skill
from report_gen.report.tables import describe_spread, figure_cell, performance_panel, to_dot
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Group

_ERRORS = ("recall", "false_positive_rate")


def front_chart(view: View, most_rows: int) -> list[Block]:
    w = view.words
    flagged = [f for f in view.flagged if len(f.group) == 1 and f.code in CODES]
    columns = [column for column in view.columns if were_compared(view, column)]
    off = any(not f.group and f.code == "calibration-gap" for f in view.flagged)
    if flagged:
        (column,) = flagged[0].group
        inside = [f for f in flagged if column in f.group]
        metrics = list(dict.fromkeys([*(f.metric for f in inside), *_ERRORS]))[:2]
        metrics.sort(key=[*_ERRORS, "auc"].index)
        return _groups(view, [column], metrics, most_rows, [f.group for f in inside])
    if columns and not off and skill(view) == "sound":
        while len(columns) > 1 and sum(len(view.groups(c)) for c in columns) > most_rows:
            columns.pop()
        return _groups(view, columns, _ERRORS, most_rows)
    if chart := bins_chart(view, height=70 + 12 * most_rows):
        return [Heading(w.say("What happened at each level of the score")), chart]
    return _ranges(view)


def _ranges(view: View) -> list[Block]:
    """With nothing to compare, how little the figures are pinned down is the thing to see."""
    w = view.words
    estimates = list(filter(None, map(view.estimate, (*_ERRORS, "precision", "auc"))))
    names = [metric_name(w, estimate.metric).plain for estimate in estimates]
    ticks = {tick: w.share(tick) for tick in (0, 0.25, 0.5, 0.75, 1)}
    title = w.say("Where the true figures plausibly lie, out of 100")
    ranges = (f"{name}: {view.plausibly(e)}." for name, e in zip(names, estimates, strict=True))
    chart = dot_chart(names, [Panel(list(map(to_dot, estimates)), ticks)], " ".join(ranges))
    return [Heading(title), chart]


def _groups(
    view: View,
    columns: Sequence[str],
    metrics: Sequence[str],
    most_rows: int,
    first: Sequence[Group] = (),
) -> list[Block]:
    w = view.words
    every = [group for column in columns for group in view.groups(column)]
    groups, panels = view.shown(every, most_rows, first), []
    for metric in metrics:
        cells = [figure_cell(view, view.figures.row(g).get(metric), inline=True) for g in groups]
        values = [(cell.text, f"({cell.after})") for cell in cells]
        panels.append(performance_panel(view, groups, metric)._replace(values=values))
    caption = w.say("Bars show the plausible range. The dashed line is all {cases} together.")
    if len(groups) < len(every):
        caption += " " + w.say(
            "Shown: {shown} of {total} groups.", shown=len(groups), total=w.number(len(every))
        )
    caption += view.thin_note(value for panel in panels for value, _ in panel.values)
    alt = " ".join(describe_spread(view, groups, metric) for metric in metrics)
    names = [view.row_label(group, named=len(columns) > 1) for group in groups]
    title = w.say("By {columns}", columns=w.listed([view.column(column) for column in columns]))
    return [Heading(title), dot_chart(names, panels, alt, caption)]
