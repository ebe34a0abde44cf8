"""Page one's chart: the gap that harms the most cases, or else the broadest view there is."""

from report_gen.report.blocks import Block, Heading
from report_gen.report.charts.dots import dot_chart
from report_gen.report.sections.score_bins import bins_chart
from report_gen.report.status import skill
from report_gen.report.tables import describe_spread, figure_cell, performance_panel
from report_gen.report.view import View
from report_gen.report.vocabulary import metric_name

_CHARTED = {"recall-gap": "recall", "false-positive-gap": "false_positive_rate"}
_CHARTED |= {"ranking-gap": "auc"}


def front_chart(view: View, most_rows: int) -> list[Block]:
    w = view.words
    columns = [column for column in view.columns if len(view.groups(column)) > 1]
    flagged = [f for f in view.flagged if len(f.group) == 1 and f.code in _CHARTED]
    off = any(not f.group and f.code == "calibration-gap" for f in view.flagged)
    if flagged:
        (column,), metric = flagged[0].group, _CHARTED[flagged[0].code]
    elif columns and not off and skill(view) == "sound":
        column, metric = columns[0], "recall"
    elif chart := bins_chart(view, height=70 + 14 * most_rows):
        return [Heading(w.say("What happened at each level of the score")), chart]
    elif columns:
        column, metric = columns[0], "recall"
    else:
        return []
    every = view.groups(column)
    groups = view.shown(every, most_rows, first=[f.group for f in flagged if f.metric == metric])
    title = w.say(
        "{metric}, out of {scale}, by {column}",
        metric=metric_name(w, metric).plain,
        scale=view.out_of(metric),
        column=view.column(column),
    )
    caption = w.say("Bars show the plausible range. The dashed line is all {cases} together.")
    if len(groups) < len(every):
        caption += " " + w.say(
            "Shown: {shown} of {total} groups.", shown=len(groups), total=w.number(len(every))
        )
    cells = [figure_cell(view, view.figures.row(g).get(metric), inline=True) for g in groups]
    chart = dot_chart(
        [view.row_label(group) for group in groups],
        [performance_panel(view, groups, metric)],
        f"{title}. {describe_spread(view, groups, metric)}",
        caption + view.thin_note(cell.text for cell in cells),
        [(cell.text, f"({cell.after})") for cell in cells],
    )
    return [Heading(title), chart]
