"""Page one's line on whether the model got better or worse, and its key figures over time."""

import math
from collections.abc import Sequence

from report_gen.declarations import CHECKS, METRICS
from report_gen.declarations.history import DROP
from report_gen.report.blocks import Course, Trend
from report_gen.report.sections.history.periods import (
    calendar,
    change_checks,
    current,
    flagged_among,
    in_month,
    lowered,
    then,
    then_of,
)
from report_gen.report.sections.history.stories import since
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Estimate, Finding
from report_gen.results.findings import harm_of
from report_gen.results.questions.cutoffs import net_value
from report_gen.results.questions.history import POOLED, History

_SURE = 0.005
"""The p under which an improvement is told. It is no alarm, and has no share of their 5%."""
_CLEAR_MOVE = 1.3
"""In half-widths of the confidence interval of a difference: a p of about 0.01."""
_WHAT_OWNERS_FEEL = "precision", "accuracy"
"""No check tests these over periods, as they move with the share of positives."""


def direction(view: View, past: History) -> Trend:
    if not (past.earlier or past.reference):
        return Trend(
            "too-early", view.words.say("Too early to tell: the earlier audits are not comparable.")
        )
    return _with_outcomes(view, past) if view.audit.data.has_outcomes else _without(view, past)


def courses(view: View, past: History) -> dict[str, Course]:
    periods, found = calendar(view, past), {}
    for metric in view.figures.row({}, "reference") or view.figures.row({}):
        now = current(view, metric, {})
        if now is None or now.low is None:
            continue
        months = [in_month(view, period, metric, {}) for period in periods]
        values = [month.value if month else None for month in months] or [now.value]
        reference = view.figures.estimate(metric, {}, "reference")
        note, worse = _note(view, past, now, reference)
        if periods or reference:
            found[metric] = Course(values, reference.value if reference else None, note, worse)
    if periods and view.settings.value_per_positive is not None:
        found["net_value"] = Course([_net_value(view, period) for period in periods])
    return found


def _net_value(view: View, period: str) -> float | None:
    right, wrong = (in_month(view, period, m, {}) for m in ("true_positives", "false_positives"))
    if right is None or wrong is None:
        return None
    return net_value(float(right.value), float(right.value + wrong.value), view.settings)


def _with_outcomes(view: View, past: History) -> Trend:
    w = view.words
    if drops := [finding for finding in view.flagged if finding.code == DROP]:
        return _worse(view, past, drops)
    checks = [f for f in change_checks(view, {}) if f.code == DROP]
    if not any(finding.gap for finding in checks):
        if not checks:
            return Trend("first", w.say("First report with outcomes: nothing to compare with."))
        return Trend("too-early", w.say("Too early to tell: too few {cases} to compare."))
    if possible := next((finding for finding in checks if finding.cases_to_settle), None):
        text = w.say(
            "Too early to tell: possibly worse than {then}.", then=then_of(view, past, possible)
        )
        return Trend("too-early", text, may_be_worse=True)
    if fallen := _fallen(view, past):
        text = w.say("Too early to tell, but one figure fell: {figure}.", figure=lowered(fallen))
        return Trend("too-early", text, may_be_worse=True)
    return _without_a_drop(view, past, checks)


def _fallen(view: View, past: History) -> str:
    for metric in _WHAT_OWNERS_FEEL:
        now, before = view.estimate(metric), view.figures.estimate(metric, {}, "reference")
        if now and before and _moved(past, now, before):
            fall = before.value - now.value
            if fall >= view.settings.sizes.rate:
                return metric_name(view.words, metric).plain
    return ""


def _without_a_drop(view: View, past: History, checks: Sequence[Finding]) -> Trend:
    w = view.words
    # Against the reference first, which is the stricter test of a slow slide.
    own = [finding for finding in checks if POOLED not in finding.at]
    sides = [[f for f in own if ("against" in f.at) == reference] for reference in (True, False)]
    for side in filter(None, sides):
        before = then_of(view, past, side[0])
        if _improved(side) and not _has_a_new_fault(view, past):
            return Trend("better", w.say("Better than {then}.", then=before))
    if mended := _mended(view, past):
        return Trend("better", mended)
    for side in filter(None, sides):
        if all(finding.status == "clear" for finding in side):
            return Trend("same", _unchanged(view, then_of(view, past, side[0])))
    return Trend("too-early", w.say("Too early to tell: a drop cannot be ruled out."))


def _unchanged(view: View, before: str) -> str:
    """The words for no change. Beside a flagged shift, they speak only of the results."""
    w = view.words
    if any(cause.nature == "change" for cause in view.audit.causes):
        return w.say("No clear change in the results known so far.")
    return w.say("No clear change: overall, much as {then}.", then=before)


def _worse(view: View, past: History, drops: Sequence[Finding]) -> Trend:
    w = view.words
    groups = [cause.group for cause in view.audit.causes if cause.code == DROP]
    overall = [finding for finding in drops if not finding.group]
    own = overall or [finding for finding in drops if finding.group in groups] or drops
    before = then(view, past, reference=any("against" in finding.at for finding in own))
    if overall:
        return Trend("worse", w.say("Worse than {then}.", then=before))
    names = w.listed([view.name(group) for group in groups or [own[0].group]], 1)
    return Trend("worse", w.say("Worse than {then} for {names}.", then=before, names=names))


def _without(view: View, past: History) -> Trend:
    w, checks = view.words, change_checks(view, {})
    if flagged := flagged_among(checks):
        before = then_of(view, past, flagged[-1])
        text = w.say("Too early to tell. Its scores differ from those {then}.", then=before)
    elif checks and all(f.status == "clear" for f in checks) and not view.audit.causes:
        before = then(view, past, reference=True)
        text = w.say("Too early to tell. Its scores look like those {then}.", then=before)
    else:
        text = w.say("Too early to tell whether its results have changed.")
    return Trend("too-early", text)


def _improved(checks: Sequence[Finding]) -> bool:
    """Whether some figure is surely better by a size that matters, and none looks worse."""
    gains, losses = [], []
    for finding in checks:
        if finding.gap is None:
            return False
        gain, matters = -harm_of(finding.metric, finding.gap.size), finding.size_that_matters or 0
        if gain < 0 and (finding.gap.p < 0.05 or -gain > matters / 2):
            losses.append(-gain >= matters)
        elif finding.gap.p < _SURE and gain >= matters:
            gains.append(finding.metric)
    # A better ranking spreads the scores, which can cost a little at a threshold that stays put.
    return not any(losses) if "auc" in gains else bool(gains) and not losses


def _has_a_new_fault(view: View, past: History) -> bool:
    faults = (cause for cause in view.audit.causes if cause.nature == "fault")
    return any(since(past, fault) in (None, view.audit.data.period) for fault in faults)


def _mended(view: View, past: History) -> str:
    """A sentence that the last fault is gone, where no other is left."""
    w = view.words
    gone = [f for f in past.followed if f.change == "resolved" and CHECKS[f.code].nature == "fault"]
    if not gone or any(cause.nature == "fault" for cause in view.audit.causes):
        return ""
    return w.say("Better: the fault seen in {month} is gone.", month=w.month(gone[0].last_seen))


def fault_since(view: View, past: History) -> str | None:
    """The period since which the first fault has stood. None where only pooled periods show it."""
    fault = next((cause for cause in view.audit.causes if cause.nature == "fault"), None)
    return None if fault is None or POOLED in fault.explains[0].at else since(past, fault)


def standing(view: View, past: History) -> str:
    """Since when the first fault has stood, or that the last one is not shown to be mended."""
    w, period = view.words, view.audit.data.period
    if not any(cause.nature == "fault" for cause in view.audit.causes):
        faults = (f for f in past.followed if CHECKS[f.code].nature == "fault")
        last = {f.change for f in faults if f.last_seen == past.earlier[-1].period}
        is_open = last == {"no-longer-seen"} and not _mended(view, past)
        return w.say("Too early to call the last fault fixed.") if is_open else ""
    if (first := fault_since(view, past)) is None:
        return ""
    if first == period:
        return w.say("The fault is newly found.")
    if first == past.earlier[0].period:
        return w.say("The fault dates from {month} or earlier.", month=w.month(first))
    return w.say("The fault dates from {month}.", month=w.month(first))


def _note(view: View, past: History, now: Estimate, reference: Estimate | None) -> tuple[str, bool]:
    """A key figure's change in a few words, and whether it is for the worse.

    Where a check tests the figure, the words claim no more than the check does.
    """
    w, metric, better = view.words, now.metric, METRICS[now.metric].better
    checks = [f for f in change_checks(view, {}, metric) if f.code == DROP]
    drops = flagged_among(checks)
    if checks and not drops and any(finding.cases_to_settle for finding in checks):
        return w.say("possibly worse"), False
    level = None
    if shown := drops or [finding for finding in checks if _improved([finding])]:
        gap = max(shown, key=lambda finding: "against" in finding.at).gap
        level = reference.value if reference else None
        level = gap.reference if gap and better != "zero" else level
    elif reference and not checks and _moved(past, now, reference):
        level = reference.value
    before, after = (
        w.number(value, 1) if metric == "lift" else view.value(metric, value)
        for value in (now.value if level is None else level, now.value)
    )
    # Three months together can be flagged where this one alone lies the other way.
    is_worse = level is not None and harm_of(metric, now.value) > harm_of(metric, level)
    if drops and (before == after or not is_worse):
        return w.say("worse of late"), True
    if level is None or before == after:
        return w.say("no clear change") if reference else "", False
    note = w.say("up from {value}", value=before)
    if better == "zero":  # neither up nor down is the better way
        note = w.say("was {value}", value=before)
    elif now.value < level:
        note = w.say("down from {value}", value=before)
    if not is_worse or better is None:
        return note, False
    # Where the outcome is bad news, fewer of it among the yeses would pass for good news.
    return w.say("worse: {change}", change=note), any(f.code == DROP for f in view.flagged)


def _moved(past: History, now: Estimate, reference: Estimate) -> bool:
    """For a figure that no check tests."""
    own, then = (
        0 if f.low is None or f.high is None else (f.high - f.low) / 2 for f in (now, reference)
    )
    if past.reference and past.recurrence:
        then *= math.sqrt(1 + max(len(past.reference.periods) - 1, 0) * past.recurrence.correlation)
    return abs(now.value - reference.value) > _CLEAR_MOVE * math.hypot(own, then)
