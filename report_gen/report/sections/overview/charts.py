"""Page one's chart where no cause brings its own."""

from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Row
from report_gen.report.row_charts import MOST_CHART_ROWS, row_chart
from report_gen.report.tables import to_dot
from report_gen.report.view import THIN_FIGURE, View
from report_gen.report.words.vocabulary import metric_name


def rate_by_group(view: View, metric: str, analysis: str, caption: str) -> Chart | None:
    """One rate in the groups of the first column that has several with enough cases for it."""
    w = view.words
    for column in view.columns:
        every = [{column: label} for label in view.labels(column)]
        rates = [e for g in every if (e := view.figures.estimate(metric, g, analysis))]
        solid = sorted((e for e in rates if e.n >= THIN_FIGURE), key=lambda e: -e.n)
        if len(solid) < 2:
            continue
        shown = sorted(solid[:MOST_CHART_ROWS], key=lambda e: -e.value)
        rows = [Row(view.row_label(e.group), to_dot(e), view.figure(e)) for e in shown]
        notes = [w.say("{what}, by {column}.", what=caption, column=view.column(column))]
        notes += [w.say("Only the largest groups.")] * (len(shown) < len(rates))
        return row_chart(view, rows, " ".join(notes), groups=(e.group for e in shown))
    return None


def overall_ranges(view: View) -> Chart | None:
    """With no groups to compare, how closely the figures are pinned down is the thing to see."""
    w, estimates = view.words, map(view.estimate, ("recall", "precision", "false_positive_rate"))
    named = [(metric_name(w, e.metric).plain, e) for e in estimates if e and to_dot(e)]
    rows = [Row(name, to_dot(e), w.share(e.value)) for name, e in named]
    return row_chart(view, rows, w.say("Out of 100."))
