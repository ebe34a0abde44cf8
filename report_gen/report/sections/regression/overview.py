"""What a regression does, and its three key figures, with or without outcomes."""

from report_gen.report.blocks import KeyFigure, Overview, Part, Text
from report_gen.report.sections.overview.charts import rate_by_group
from report_gen.report.sections.regression.amounts import (
    amount,
    bias_metric,
    error_metric,
    outcome_name,
)
from report_gen.report.sections.regression.charts import levels_chart
from report_gen.report.tables import key_figure
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Estimate
from report_gen.results.tasks.regression import Tolerance

_ROUGH = 0.15
"""An error's range is written where it reaches this far from it, in proportion."""
_WILD, _WILD_AMONG = 0.25, 50
"""Five cases are wild where they have this share of the error, and that of so many others."""
_SURE = 0.001
_ALIKE = 1.3
_FAR_OFF_WAPE, _FAR_OFF_R2 = 0.5, 0.3


def with_outcomes(view: View) -> Part:
    w, metric = view.words, error_metric(view)
    scope = _scope(view)
    # The error is in the outcome's units, so that a percentage here means too high or too low.
    if mean := view.estimate("mean_outcome"):
        scope += " " + w.say("The actual average is {mean}.", mean=amount(view, mean.value))
    figures = _error(view), _bias(view), _close_enough(view) or _worth(view)
    sizes = [e.value for group in view.single_groups if (e := view.estimate(metric, group))]
    caption = metric_name(w, metric).plain
    if sizes and max(sizes) > _ALIKE * min(sizes):  # the larger amounts would look at fault
        metric, caption = "scaled_error", w.say("Size of errors, where 1 is usual for like amounts")
    chart = rate_by_group(view, metric, "performance", caption)
    overview = Overview(
        scope,
        list(filter(None, figures)),
        _sound(view),
        chart or levels_chart(view, 150),
        _in_practice(view),
    )
    return Part(overview=overview, warnings=_wild_values(view))


def without_outcomes(view: View) -> Part:
    w, mean = view.words, view.estimate("mean_prediction")
    figures = [_in_units(view, mean, w.say("is the average estimate"))] if mean else []
    chart = rate_by_group(view, "mean_prediction", "performance", w.say("Average estimate"))
    return Part(overview=Overview(_scope(view), figures, chart=chart))


def _wild_values(view: View) -> list[Text]:
    """Warnings of extreme values, as a few slips in the data can decide every average."""
    w, worst = view.words, view.estimate("worst_five_share")
    if not worst or worst.n < FEW_CASES or worst.value < max(_WILD, _WILD_AMONG / worst.n):
        return []
    text = w.say("They carry {share} of all the error.", share=view.figure(worst))
    return [Text(text, w.say("Five {cases} sway these figures."), "figures", "warning")]


def _scope(view: View) -> str:
    w, n = view.words, round(view.mass())
    if not view.settings.outcome:
        return w.say_n("{n} {case} in all.", "{n} {cases} in all.", n)
    return w.say_n(
        "The model estimates “{outcome}” for {n} {case}.",
        "The model estimates “{outcome}” for {n} {cases}.",
        n,
        outcome=outcome_name(view),
    )


def _in_units(view: View, estimate: Estimate, meaning: str) -> KeyFigure:
    is_rough = (estimate.high or 0) - estimate.value > _ROUGH * abs(estimate.value)
    span = view.plausibly(estimate) if is_rough else ""
    unit = view.settings.currency or ""
    return KeyFigure(view.figure(estimate), unit, meaning, span, estimate.metric)


def _error(view: View) -> KeyFigure | None:
    mae = view.estimate("mae")
    return _in_units(view, mae, view.words.say("is the average error")) if mae else None


def _bias(view: View) -> KeyFigure | None:
    w, metric = view.words, bias_metric(view)
    bias, finding = view.estimate(metric), view.finding("bias-gap", {})
    if bias is None or bias.low is None or bias.high is None:
        return None
    unit = "" if metric == "relative_bias" else view.settings.currency or ""
    if bias.low * bias.high <= 0:
        is_settled = finding is not None and finding.status == "clear"
        span = "" if is_settled else view.plausibly(bias)
        meaning = w.say("overall: no clear lean, high or low")
        return KeyFigure(view.figure(bias), unit, meaning, span, metric)
    if finding is None or (finding.status == "inconclusive" and finding.p > _SURE):
        meaning = (
            w.say("overall: it may run high")
            if bias.value > 0
            else w.say("overall: it may run low")
        )
        return KeyFigure(view.figure(bias), unit, meaning, view.plausibly(bias), metric)
    meaning = w.say("overall: it runs high") if bias.value > 0 else w.say("overall: it runs low")
    return KeyFigure(view.figure(bias), unit, meaning, "", metric)


def _close_enough(view: View) -> KeyFigure | None:
    if not view.settings.tolerance:
        return None
    meaning = view.words.say("estimates are within {tolerance}", tolerance=tolerance(view))
    return key_figure(view, view.estimate("within_tolerance"), meaning)


def tolerance(view: View) -> str:
    w, allowed = view.words, Tolerance.parse(view.settings.tolerance or "0")
    return w.percent(allowed.size) if allowed.is_relative else view.money(w.score(allowed.size, 15))


def _worth(view: View) -> KeyFigure | None:
    """The naive guess's root mean squared error, over the model's."""
    w, r2 = view.words, view.estimate("r2")
    if r2 is None or r2.value >= 1:
        return None
    times = (1 - r2.value) ** -0.5
    value = w.number(times, 0 if times >= 10 else 1 + (abs(times - 1) < 0.05 or times < 0.1))
    return KeyFigure(value, w.say("times"), w.say("as close as always guessing the average"))


def _sound(view: View) -> str:
    """A model can be free of faults and still disappoint whoever acts on it."""
    w, wape, r2 = view.words, view.estimate("wape"), view.estimate("r2")
    is_far = bias_metric(view) != "bias" and wape is not None and wape.value >= _FAR_OFF_WAPE
    if is_far or (r2 and r2.value < _FAR_OFF_R2):
        return w.say("It beats a blind guess, but single estimates are far off.")
    within = view.estimate("within_tolerance")
    if within and within.value < 0.5:
        return w.say("It beats a blind guess, but most estimates are not close enough.")
    return ""


def _in_practice(view: View) -> Text | None:
    w = view.words
    estimate, actual, over = map(
        view.estimate, ("mean_prediction", "mean_outcome", "overestimated")
    )
    if not (estimate and actual and over):
        return None
    text = w.say(
        "It estimated {estimate} on average, against an actual {actual}. {over} in 100 estimates "
        "were too high.",
        estimate=amount(view, estimate.value),
        actual=amount(view, actual.value),
        over=view.figure(over),
    )
    return Text(text, w.say("In practice."))
