"""Page one's chart for a yes/no model, where no cause brings its own."""

from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Row, front_chart
from report_gen.report.tables import describe, to_dot
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.vocabulary import metric_name

_MOST_ROWS = 6


def rate_by_group(view: View, metric: str, analysis: str, caption: str) -> Chart | None:
    """One rate in the groups of the first column that has several."""
    w = view.words
    for column in view.columns:
        every = [{column: label} for label in view.labels(column)]
        rates = [e for g in every if (e := view.figures.estimate(metric, g, analysis))]
        if len(rates) < 2:
            continue
        shown = sorted(sorted(rates, key=lambda e: -e.n)[:_MOST_ROWS], key=lambda e: -e.value)
        rows = [Row(view.row_label(e.group), to_dot(e), view.figure(e)) for e in shown]
        notes = [w.say("{what}, by {column}.", what=caption, column=view.column(column))]
        notes += [w.say("Only the largest groups.")] * (len(shown) < len(rates))
        notes.append(w.say("Bars show the likely range."))
        if any(view.count("cases", e.group) < FEW_CASES for e in shown):
            notes.append(w.say("Few: under {n} {cases}.", n=FEW_CASES))
        return front_chart(rows, describe(view, shown), " ".join(notes))
    return None


def overall_ranges(view: View) -> Chart | None:
    """With no groups to compare, how closely the figures are pinned down is the thing to see."""
    w, estimates = view.words, map(view.estimate, ("recall", "precision", "false_positive_rate"))
    named = [(metric_name(w, e.metric).plain, e) for e in estimates if e and to_dot(e)]
    rows = [Row(name, to_dot(e), w.share(e.value)) for name, e in named]
    alt = " ".join(f"{name}: {view.plausibly(e)}." for name, e in named)
    caption = f"{w.say('Out of 100.')} {w.say('Bars show the likely range.')}"
    return front_chart(rows, alt, caption) if rows else None
