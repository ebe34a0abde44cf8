"""A regression's charts: groups side by side, and actual amounts against estimates."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.charts.canvas import FULL_WIDTH, Chart, Plot, round_ticks
from report_gen.report.charts.dots import Dot, Panel, Row, dot_chart
from report_gen.report.row_charts import peers_chart, row_chart
from report_gen.report.sections.causes.charts import band_names
from report_gen.report.sections.groups.pages import chart_caption, shown_of
from report_gen.report.sections.regression.amounts import (
    bias_metric,
    bins_of,
    gap_of,
    in_percent,
    is_relative,
)
from report_gen.report.tables import describe, to_dot
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Estimate, Finding
from report_gen.results.questions.causes import Cause


def cause_chart(view: View, cause: Cause, lead: Finding) -> Chart | None:
    if lead.code == WEAK_SPOT:
        return _spot_chart(view, lead)
    if lead.code == BIAS_GAP and not cause.group:
        return _some_levels(view, lead)
    if lead.code == BIAS_GAP and lead.at:
        return bands_chart(view, cause)
    return groups_chart(view, lead) if lead.group else None


def groups_chart(view: View, lead: Finding) -> Chart | None:
    w = view.words
    if lead.code == BIAS_GAP:
        metric = bias_metric(view) if view.estimate(bias_metric(view), lead.group) else lead.metric
        what, zero = w.say("Estimates against actual amounts"), w.say("on target")
        return peers_chart(
            view, lead, what, partial(view.estimate, metric), zero=zero, is_fault=True
        )
    if lead.code == ERROR_GAP:
        rest = (lead.gap and lead.gap.reference) or 1  # as the headline has it
        what = w.say("Size of errors at like amounts, where the rest are 1")
        return peers_chart(view, lead, what, lambda g: _over(view.estimate(lead.metric, g), rest))
    return peers_chart(
        view,
        lead,
        w.say("Actual amounts inside the interval, in 100"),
        lambda group: view.figures.estimate("coverage", group, "abstention", {"bar": "single"}),
        ring=lambda group: view.settings.coverage,
        keys=(w.say("promised"), w.say("inside")),
    )


def _over(estimate: Estimate | None, unit: float) -> Estimate | None:
    if estimate is None:
        return None
    value, low, high = (x / unit for x in (estimate.value, estimate.low or 0, estimate.high or 0))
    return replace(estimate, value=value, low=low, high=high)


def bands_chart(view: View, cause: Cause) -> Chart | None:
    """The bias of the cause's cases, from their highest estimates to their lowest."""
    w, bands = view.words, cause.bands[::-1]
    if not bands:
        return None
    relative = is_relative(view) and all(band.low > 0 for band in bands)
    metric, rows = "relative_bias" if relative else "bias", []
    for name, band in zip(band_names(view, len(bands))[::-1], bands, strict=True):
        ends = band.observed, band.high, band.low
        value, low, high = ((band.expected - end) / (end if relative else 1) for end in ends)
        rows.append(Row(name, Dot(value, low, high, low * high > 0), view.value(metric, value)))
    what = w.say("Estimates against actual amounts")
    about = w.say("{what}, among {who}.", what=what, who=view.who(cause.group))
    return row_chart(view, rows, about, zero=w.say("on target"))


def _some_levels(view: View, lead: Finding) -> Chart | None:
    """The bias in a few bins of the estimates, that of the leading finding among them."""
    w, metric, means = view.words, bias_metric(view), bins_of(view, "mean_prediction")
    if len(bins_of(view, metric)) < len(means):
        metric = "bias"
    if len(means) < 2:
        return None
    places = sorted({round(step * (len(means) - 1) / 3) for step in range(4)})
    if "bin" in lead.at and (own := int(lead.at["bin"]) - 1) not in places:
        places[1 + (own > len(means) / 2) if len(places) > 3 else 0] = own
    flagged, rows = [f.at for f in view.flagged if f.code == BIAS_GAP], []
    for mean in (means[place] for place in sorted(places, reverse=True)):
        if bias := view.figures.estimate(metric, {}, mean.analysis, mean.at):
            name = w.say("Around {estimate}", estimate=view.figure(mean))
            rows.append(Row(name, to_dot(bias, mean.at in flagged), view.figure(bias)))
    what = w.say("Estimates against actual amounts")
    about = w.say("{what}, at some levels of the estimate.", what=what)
    return row_chart(view, rows, about, zero=w.say("on target"))


def _spot_chart(view: View, lead: Finding) -> Chart | None:
    w, gap, overall = view.words, lead.gap, gap_of(view, {})
    if gap is None or overall is None or lead.metric != "bias":
        return None
    relative = in_percent(view, gap)
    rows = []
    for name, each in ((w.say("Weak spot"), gap), (view.label({}), overall)):
        ends = each.size, each.low, each.high
        value, low, high = (end / (each.reference if relative else 1) for end in ends)
        text = view.value("relative_bias" if relative else "bias", value)
        rows.append(Row(name, Dot(value, low, high, each is gap), text))
    what = w.say("Estimates against actual amounts")
    return row_chart(view, rows, f"{what}.", zero=w.say("on target"))


def column_chart(view: View, column: str) -> Chart:
    """Each group's bias beside the size of its errors."""
    w, shown = view.words, shown_of(view, column)
    hints = {
        (bias_metric(view), BIAS_GAP): w.say("0 is right"),
        ("scaled_error", ERROR_GAP): w.say("1 is usual; lower is better"),
    }
    panels, alts = [], []
    for (metric, code), hint in hints.items():
        estimates, overall = [view.estimate(metric, g) for g in shown], view.estimate(metric)
        dots = [to_dot(e, view.is_flagged(code, g)) for e, g in zip(estimates, shown, strict=True)]
        values = [0, *(x for dot in dots if dot for x in _within_reach(dot, dots))]
        ticks = {x: _tick(view, metric, x) for x in round_ticks(min(values), max(values))}
        title = metric_name(w, metric).plain
        panels.append(Panel(dots, ticks, overall.value if overall else None, title, hint))
        alts.append(describe(view, filter(None, estimates)))
    names = [view.row_label(group, named=True) for group in shown]
    return dot_chart(
        names, panels, " ".join(alts), chart_caption(view, shown, (BIAS_GAP, ERROR_GAP))
    )


def _within_reach(dot: Dot, dots: Sequence[Dot | None]) -> list[float]:
    """One small group's long range must not squeeze all the others."""
    reach = 3 * max(abs(each.value) for each in dots if each)
    return [max(dot.low, -reach), min(dot.high, reach)]


def _tick(view: View, metric: str, value: float) -> str:
    return view.words.percent(value) if metric == "relative_bias" else view.words.score(value, 6)


def levels_chart(view: View, height: float) -> Chart | None:
    """The mean actual amount in each bin of the estimates."""
    w, flagged = view.words, [f.at for f in view.flagged if f.code == BIAS_GAP]
    bins = [(e.at, gap) for e in bins_of(view, "bias") if (gap := gap_of(view, {}, e.at))]
    if len(bins) < 2:
        return None
    points = [(g.value, g.reference, g.value - g.high, g.value - g.low) for _, g in bins]
    xs = round_ticks(points[0][0], points[-1][0], 6)
    ys = round_ticks(min(map(min, points)), max(map(max, points)), 5)
    first, low, last, high = (
        view.value("mean_outcome", x) for x in (*points[0][:2], *points[-1][:2])
    )
    alt = w.say(
        "Actual amounts average {low} where it estimated {first}, and {high} where it estimated "
        "{last}.",
        first=first,
        low=low,
        last=last,
        high=high,
    )
    caption = w.say(
        "Each dot is the average of {cases} with like estimates, with its likely range."
    )
    chart = Chart(height, alt, f"{caption} {w.say('On the dashed line, estimates are right.')}")
    labels = {y: w.score(y, 9) for y in ys}
    left = 12 + 4.6 * max(map(len, labels.values()))
    plot = Plot(
        chart, left, 20, FULL_WIDTH - left - 26, height - 46, (xs[0], xs[-1]), (ys[0], ys[-1])
    )
    for y, text in labels.items():
        plot.mark("line", "grid", *((x, y) for x in plot.x))
        chart.label((left - 6, plot.at(xs[0], y)[1]), text, "small", "right", left - 6)
    plot.x_ticks({x: w.score(x, 9) for x in xs}, 52)
    chart.label((0, 6), w.say("Actual"), "small", room=300)
    chart.label((FULL_WIDTH - 8, height - 6), w.say("Estimate"), "small", "right", 300)
    plot.mark("dashes", "muted", *((x, x) for x in (max(xs[0], ys[0]), min(xs[-1], ys[-1]))))
    for (at, _), (x, y, bottom, top) in zip(bins, points, strict=True):
        plot.estimate((x, y), (x, bottom), (x, top), flagged=at in flagged)
    return chart
