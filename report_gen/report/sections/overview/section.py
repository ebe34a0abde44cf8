"""What a yes/no model does, and its three key figures, with or without outcomes."""

from report_gen.report.blocks import Action, KeyFigure, Overview, Part, Text
from report_gen.report.sections.overview.charts import overall_ranges, rate_by_group
from report_gen.report.sections.overview.reference import glossary, method
from report_gen.report.tables import key_figure, to_dot
from report_gen.report.view import View
from report_gen.results.questions.cutoffs import Budget

_ROUGH_LIFT = 0.25
"""A range wider than this share of the lift is written."""


def with_outcomes(view: View) -> Part:
    part = _one_sided(view) if view.audit.data.outcomes_only_for else _two_sided(view)
    part.method, part.glossary = method(view), glossary(view)
    return part


def _rule(view: View) -> str:
    """How a case comes to get a yes."""
    w, scoring = view.words, view.audit.scoring
    if top := scoring.top:
        budget = Budget.parse(top)
        size = w.percent(budget.share) if budget.share else w.number(budget.cases or 0)
        return w.say("The top {size} by score are {acted}.", size=size)
    if scoring.kind == "decision" or scoring.threshold is None:
        return ""
    cut = w.score(scoring.threshold, 17)
    if scoring.lower_is_positive:
        return w.say("{Cases} scoring {cut} or less are {acted}.", cut=cut)
    return w.say("{Cases} scoring {cut} or more are {acted}.", cut=cut)


def _two_sided(view: View) -> Part:
    w = view.words
    positives = view.count("true_positives") + view.count("false_negatives")
    total = w.number(view.mass())
    if view.mass() < view.count() and (rate := view.estimate("base_rate")):
        share = {"n": view.figure(rate), "scale": view.out_of("base_rate")}
        counts = w.say("{n} in {scale} {cases} are {positives}.", **share)  # weights under 1
    elif w.nouns.happened:
        counts = w.say(
            "Of {total} {cases}, {n} {happened}.",
            total=total,
            n=w.number(positives),
            happened=w.happened,
        )
    elif w.outcome and not w.nouns.positives:
        counts = w.say(
            "The outcome, “{name}”, occurred in {n} of {total} {cases}.",
            name=w.outcome,
            n=w.number(positives),
            total=total,
        )
    else:
        counts = w.say_n(
            "{total} {cases} include {n} {positive}.",
            "{total} {cases} include {n} {positives}.",
            positives,
            total=total,
        )
    figures = [
        key_figure(view, view.estimate("recall"), w.say("{positives} are {acted}")),
        key_figure(view, view.estimate("precision"), _right_yeses(view)),
        _worth(view),
    ]
    caption = w.say("{Positives} {acted}, in 100")
    overview = Overview(
        f"{_rule(view)} {counts}".strip(),
        list(filter(None, figures)),
        _sound(view),
        rate_by_group(view, "recall", "performance", caption) or overall_ranges(view),
        _in_practice(view),
    )
    return Part(overview=overview, actions=_strictness(view))


def _strictness(view: View) -> list[Action]:
    """Where a sound model mostly misses, its owner should at least know that this is a choice."""
    w, audit, recall = view.words, view.audit, view.estimate("recall")
    is_free = audit.scoring.threshold is not None and not audit.scoring.top
    is_priced = view.settings.cost_per_yes is not None
    if audit.verdict != "sound" or not (recall and recall.value < 0.5 and is_free) or is_priced:
        return []
    why = w.say("A looser one would find more {positives}, with more {false_alarms}.")
    return [Action("you", w.say("check that the cut-off is as strict as you want."), why)]


def _right_yeses(view: View) -> str:
    """Precision as the model's being right: else "fewer of those marked left" is good news."""
    w = view.words
    if w.happened:
        return w.say("of those {acted} really {happened}", happened=w.happened)
    if w.nouns.positives:
        return w.say("of those {acted} really are {positives}")
    return w.say("of those {acted} are rightly {acted}")


def _worth(view: View) -> KeyFigure | None:
    w, settings = view.words, view.settings
    precision, rate = view.estimate("precision"), view.estimate("base_rate")
    if settings.value_per_positive is not None and settings.cost_per_yes is not None:
        found, wrong = view.count("true_positives"), view.count("false_positives")
        net = found * settings.value_per_positive - (found + wrong) * settings.cost_per_yes
        meaning = w.say("lost, after costs") if net < 0 else w.say("earned, after costs")
        return KeyFigure(w.number(abs(net)), settings.currency or "", meaning, metric="net_value")
    if not (precision and rate and rate.value):
        return None
    lift, span = precision.value / rate.value, ""  # a run of format 1 stores none
    decimals, dot = int(lift < 10), to_dot(view.estimate("lift"))
    if dot and dot.high - dot.low > _ROUGH_LIFT * lift:
        low, high = w.number(dot.low, decimals), w.number(dot.high, decimals)
        span = w.likely(low, high)
    meaning = w.say("as good as picking at random")
    return KeyFigure(w.number(lift, decimals), w.say("times"), meaning, span, "lift")


def _sound(view: View) -> str:
    """A model can be free of faults and still disappoint whoever acts on it."""
    w, recall, precision = view.words, view.estimate("recall"), view.estimate("precision")
    misses, errs = (e is not None and e.value < 0.5 for e in (recall, precision))
    misses = misses and not view.audit.scoring.top  # a budget is meant to leave some out
    if misses and errs:
        return w.say("It beats chance, but misses most {positives} and is often wrong.")
    if misses:
        return w.say("It beats chance, but misses most {positives}.")
    if errs:
        return w.say("It beats chance, but most {yeses} are {false_alarms}.")
    return ""


def _in_practice(view: View) -> Text | None:
    w = view.words
    found, wrong, missed = map(view.count, ("true_positives", "false_positives", "false_negatives"))
    if not 0 < found + wrong < view.mass() or view.mass() < view.count():
        return None
    text = w.say(
        "{Positives} found: {found}; missed: {missed}. {False_alarms}: {wrong}. Picking as many "
        "at random would find about {blind}.",
        found=w.number(found),
        wrong=w.number(wrong),
        missed=w.number(missed),
        blind=w.number((found + wrong) * (found + missed) / view.mass()),
    )
    return Text(text, w.say("In practice."))


def _selected(view: View) -> Overview:
    """All that is known of every decided case, whether or not it has an outcome."""
    w = view.words
    rate = view.figures.estimate("selection_rate", analysis="selection")
    counts = w.say_n(
        "{n} {case} in all.",
        "{n} {cases} in all.",
        round(max(view.mass({}, "selection"), rate.n if rate else 0)),
    )
    caption = w.say("{Cases} {acted}, in {scale}", scale=view.out_of("selection_rate"))
    return Overview(
        f"{_rule(view)} {counts}".strip(),
        list(filter(None, [key_figure(view, rate, w.say("{cases} are {acted}"))])),
        chart=rate_by_group(view, "selection_rate", "selection", caption),
    )


def without_outcomes(view: View) -> Part:
    w, selected = view.words, _selected(view)
    meanings = {
        "recall": w.say("{positives} would be {acted} (an estimate)"),
        "precision": w.say("of those {acted} would be {positives} (an estimate)"),
    }
    estimated = (
        key_figure(view, view.figures.estimate(metric, analysis="estimated"), meaning)
        for metric, meaning in meanings.items()
    )
    figures = [*selected.figures, *filter(None, estimated)]
    return Part(overview=Overview(selected.scope, figures, chart=selected.chart))


def _one_sided(view: View) -> Part:
    """Recall would be 100 or 0 by construction, so it is not shown."""
    w, selected, rate = view.words, _selected(view), view.estimate("base_rate")
    if view.audit.data.outcomes_only_for == "yes":
        meaning = _right_yeses(view)
        limit = w.say("Only those who got a yes have outcomes, so missed {positives} are unknown.")
    else:
        meaning = w.say("of the rest are {positives}")
        limit = w.say("Only those who got a no have outcomes, so {false_alarms} are unknown.")
    figures = [*selected.figures, *filter(None, [key_figure(view, rate, meaning)])]
    overview = Overview(selected.scope, figures, chart=selected.chart)
    return Part(overview=overview, key_limits=[limit])
