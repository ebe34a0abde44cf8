"""A remedy's name, its gain, and why it is or is not recommended."""

from report_gen.report.sections.cutoffs.options import ALL_DIGITS, money
from report_gen.report.view import View
from report_gen.results.period import Period
from report_gen.results.questions.remedies import Gain, Remedy, corrects_all, keeps_ranking

KEY = "remedies"
IN_COUNTS = ("net_value", "true_positives", "right_answers")
"""The currencies that an owner can read as they are. Any other is the fall in a mean loss."""
_NOTABLE_FALL = 0.01


def remedy_name(view: View, remedy: Remedy) -> str:
    """Can start a sentence."""
    w, groups = view.words, view.names(remedy.groups) if remedy.groups else ""
    if remedy.key == "recalibrate" and groups and not is_overall(view, remedy):
        return w.say("Correcting the scores for {names}", names=groups)
    return {
        "recalibrate": w.say("Correcting the scores"),
        "cut-off": w.say("Moving the cut-off"),
        "per-group": w.say("A cut-off per {column}", column=view.column(remedy.column or "")),
        "challenger": w.say("Switching to the second model"),
        "own-model": w.say("A model of its own for {names}", names=groups),
    }[remedy.key]


def is_overall(view: View, remedy: Remedy) -> bool:
    """Whether it corrects a fault in all the scores."""
    has_fault = any(not fault.group for fault in view.faults)
    return has_fault and (
        corrects_all(remedy.correction) if remedy.correction else not remedy.groups
    )


def threshold(view: View, remedy: Remedy) -> str:
    return "" if remedy.threshold is None else view.words.score(remedy.threshold, ALL_DIGITS)


def amount(view: View, gain: Gain, value: float, *, with_currency: bool = False) -> str:
    """One of a gain's three numbers. Large ones keep three digits, as the range is far wider."""
    if gain.metric == "mae":
        text = view.value("mae", float(f"{value:.2g}"))
        return view.money(text) if with_currency else text
    if gain.metric == "squared_error_cut":
        return view.value(gain.metric, value)
    if gain.metric not in IN_COUNTS:
        return view.words.score(value, 2)
    value = float(f"{value:.3g}") if abs(value) >= 1000 else value
    if gain.metric == "net_value":
        is_large = max(abs(gain.low), abs(gain.high)) >= 20 and abs(value) >= 1
        return money(view, round(value) if is_large else value, with_currency=with_currency)
    return view.words.score(value, 1) if 0 < abs(value) < 1 else view.words.number(value)


def likely(view: View, gain: Gain) -> str:
    low, high = (amount(view, gain, end) for end in (gain.low, gain.high))
    return view.words.likely(low, high)


def would(view: View, gain: Gain) -> str:
    """Follows "would", for a gain above zero."""
    w, size = view.words, amount(view, gain, gain.value, with_currency=True)
    if gain.metric == "net_value":
        return w.say("earn about {sum} more", sum=size)
    if gain.metric == "true_positives":
        return w.say("find about {n} more {positives}", n=size)
    if gain.metric == "right_answers":
        return w.say("get about {n} more {cases} right", n=size)
    if gain.metric == "mae":
        return w.say("cut the error by about {size} per {case}", size=size)
    if gain.metric == "squared_error_cut":
        return w.say("cut the squared error by about {size}", size=size)
    if w.task == "multiclass":
        return w.say("make its confidence match its results")
    return w.say("bring them closer to what happened")


def worth(view: View, remedy: Remedy) -> str:
    """What a remedy that is shown to help would gain, in one or two short sentences."""
    w, gain = view.words, remedy.gain
    assert gain is not None
    values = {"gain": would(view, gain), "range": likely(view, gain)}
    period = view.audit.data.period
    if gain.metric in IN_COUNTS and period and Period.parse(period).unit == "month":
        values["gain"] = w.say("{gain} a month", **values)
    return " ".join(_WORTH[w.task](view, remedy, gain, values))


def _of_decisions(view: View, remedy: Remedy, gain: Gain, values: dict[str, str]) -> list[str]:
    w = view.words
    if gain.metric == "true_positives":
        text = w.say(
            "With as many {yeses} as today, it would {gain} ({range}), tested on other {cases}.",
            **values,
        )
        return [text]
    if gain.metric != "net_value":
        is_kept = bool(remedy.correction and keeps_ranking(remedy.correction))
        return [_tested(view, gain, values), *[w.say("Their order stays the same.")] * is_kept]
    if remedy.key != "recalibrate" or view.audit.scoring.top:
        return [_tested(view, gain, values)]
    text = w.say(
        "With the cut-off retuned, it would {gain} ({range}), tested on other {cases}.", **values
    )
    alone = next((r.gain for r in view.audit.remedies if r.key == "cut-off"), None)
    if alone and alone.value >= gain.value / 2:
        size = amount(view, alone, alone.value)
        return [text, w.say("Moving the cut-off alone gives {size} of that.", size=size)]
    return [text]


def _of_amounts(view: View, remedy: Remedy, gain: Gain, values: dict[str, str]) -> list[str]:
    w, text = view.words, _tested(view, gain, values)
    error, bias = remedy.effect("mae"), remedy.effect("bias")
    if gain.metric != "mae" and bias and abs(bias.after) < abs(bias.before) / 2:
        text = w.say("That would remove most of the lean, tested on other {cases}.")
    if error is None or error.after < error.before:
        return [text]
    before, after = (view.value("mae", each) for each in (error.before, error.after))
    if before == after:
        return [text, w.say("The average error would not fall.")]
    return [text, w.say("But the average error would rise to {after}.", after=view.money(after))]


def _of_classes(view: View, remedy: Remedy, gain: Gain, values: dict[str, str]) -> list[str]:
    """More right answers may come at the cost of the rare classes."""
    w, macro, said = view.words, remedy.effect("macro_recall"), [_tested(view, gain, values)]
    correction = None if gain.metric in IN_COUNTS else remedy.correction
    if correction and not any(term.levels for term in correction.terms):
        said.append(w.say("Its answers stay the same."))
    if macro and macro.after < macro.before - _NOTABLE_FALL:
        said.append(w.say("But it would recognise fewer of the rarer classes."))
    return said


_WORTH = {"binary": _of_decisions, "regression": _of_amounts, "multiclass": _of_classes}


def _tested(view: View, gain: Gain, values: dict[str, str]) -> str:
    """A gain in the Brier score is told without its size, and so without its range."""
    if gain.metric in (*IN_COUNTS, "mae", "squared_error_cut"):
        return view.words.say("It would {gain} ({range}), tested on other {cases}.", **values)
    return view.words.say("That would {gain}, tested on other {cases}.", **values)


def why_not(view: View, remedy: Remedy) -> str:
    """Why it is not recommended, as a sentence about "it"."""
    w = view.words
    if remedy.reason == "widens-gap":
        return w.say(
            "It would help, but widen the gap for {names}.", names=view.names(remedy.widens)
        )
    if remedy.reason == "not-shown" and remedy.gain and remedy.gain.high < 0:
        return w.say("It did worse than today's rule.")
    return {
        "not-shown": w.say("It was tried, and is not shown to help."),
        "protected": w.say("It would go by a stand-in for a protected group."),
        "one-sided": w.say("It cannot be tried: only one side of the cut-off has outcomes."),
        "action": w.say("It cannot be tried: acting on {yeses} may have changed the outcomes."),
    }.get(remedy.reason or "") or w.say("It would help, but another step comes first.")


def advice(view: View, remedy: Remedy) -> str:
    """For a table."""
    w = view.words
    if remedy.recommended:
        return w.say("recommended")
    if remedy.reason == "not-shown":
        is_worse = remedy.gain and remedy.gain.high < 0
        return w.say("worse than today") if is_worse else w.say("not shown to help")
    return w.say("widens a gap") if remedy.reason == "widens-gap" else w.say("helps, but not first")
