"""A drop, a drift or a gap over several periods, in sentences."""

from collections.abc import Sequence

from report_gen.declarations import CHECKS, METRICS
from report_gen.declarations.history import ANSWERS, DRIFT, DROP, INPUT_DRIFT, LEVELS, STABILITY
from report_gen.report.blocks import Text
from report_gen.report.sections.causes.sentences import on_the_auc_scale
from report_gen.report.sections.history.periods import (
    change_checks,
    current,
    in_month,
    lowered,
    one_of_each,
    over_periods,
    then_of,
    units,
)
from report_gen.report.sections.history.reasons import shifted, source_of, why_in_full
from report_gen.report.view import FEW_CASES, THIN_FIGURE, View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Estimate, Finding
from report_gen.results.figures import distinct_groups
from report_gen.results.questions.history import POOLED, History


def what_changed(view: View, past: History, finding: Finding) -> str:
    """One sentence that names the group or the later period, where it is about one."""
    w = view.words
    if CHECKS[finding.code].question != "history":
        return _over_several(view, finding)
    values = {"then": then_of(view, past, finding)}
    sentence = {
        "recall": w.say("It finds fewer {positives} than {then}.", **values),
        "false_positive_rate": w.say("It raises more {false_alarms} than {then}.", **values),
        "auc": w.say("It tells {positives} from the rest less well than {then}.", **values),
        "calibration_gap": w.say("Its scores are further off than {then}.", **values),
        STABILITY: w.say("Its scores differ from those {then}.", **values),
    }.get(finding.metric, w.say("It errs more than {then}.", **values))
    if finding.code == INPUT_DRIFT:
        sentence = w.say("Its inputs differ from those {then}.", **values)
    if finding.at.get("column") == ANSWERS:
        sentence = w.say("Its answers differ from those {then}.", **values)
    if "period" in finding.at:
        month = w.month(str(finding.at["period"]))
        return w.say("In {month}, {sentence}", month=month, sentence=lowered(sentence))
    if finding.group:
        return w.say(
            "For {who}, {sentence}", who=view.who(finding.group), sentence=lowered(sentence)
        )
    return sentence


def _over_several(view: View, finding: Finding) -> str:
    w, high = view.words, bool(finding.gap and finding.gap.size > 0)
    values = {"n": finding.at[POOLED], "who": view.who(finding.group), **units(view)}
    if finding.metric == "calibration_gap" and w.task == "multiclass":
        return (
            w.say("Over {n} {periods}, it was too sure of its answers for {who}.", **values)
            if high
            else w.say(
                "Over {n} {periods}, it was not sure enough of its answers for {who}.", **values
            )
        )
    if finding.metric == "calibration_gap" and not finding.group:
        return (
            w.say("Over {n} {periods}, {positives} were rarer than the scores said.", **values)
            if high
            else w.say(
                "Over {n} {periods}, {positives} were more common than the scores said.", **values
            )
        )
    if METRICS[finding.metric].better == "zero":
        return (
            w.say("Over {n} {periods}, it overestimated for {who}.", **values)
            if high
            else w.say("Over {n} {periods}, it underestimated for {who}.", **values)
        )
    return {
        "recall": w.say("Over {n} {periods}, it missed more {positives} among {who}.", **values),
        "false_positive_rate": w.say(
            "Over {n} {periods}, it raised more {false_alarms} among {who}.", **values
        ),
        "auc": w.say("Over {n} {periods}, it ranked worse among {who}.", **values),
    }.get(finding.metric, w.say("Over {n} {periods}, it did worse for {who}.", **values))


def evidence(view: View, past: History, finding: Finding) -> str:
    w, gap = view.words, finding.gap
    assert gap is not None
    if finding.code == INPUT_DRIFT:
        place = finding.at["column"], finding.at.get("period")
        return next((shifted(view, s) for s in past.shifts if (s.column, s.period) == place), "")
    if finding.code == DRIFT:
        text = _drift(view, past, finding)
    elif METRICS[finding.metric].better == "zero":
        text = _miss(view, finding)
    else:
        text = _worse(view, finding)
    if finding.code == DROP:
        text = over_periods(view, finding, text)
    is_few = POOLED not in finding.at and 0 < view.count("cases", finding.group) < FEW_CASES
    if is_few or gap.n < THIN_FIGURE:
        text += " " + w.say("This rests on only {n} {cases}.", n=w.number(gap.n))
    return text


def paragraph(view: View, past: History, findings: Sequence[Finding]) -> Text:
    """One cause in full."""
    w, lead = view.words, findings[0]
    own = [f for f in findings if f.group == lead.group and f.code != INPUT_DRIFT]
    own = [f for f in own if "period" not in f.at] or [lead]
    first, *more = one_of_each(own)
    sentences = [evidence(view, past, first), *_traded(view, own)]
    if source := source_of(past, own):
        sentences.append(why_in_full(view, source))
    sentences += [
        w.say("The scores have shifted too.") if f.code == DRIFT else evidence(view, past, f)
        for f in more
    ]
    others = distinct_groups(f.group for f in findings if f.group != lead.group)
    if {} in others:
        sentences.append(w.say("It shows in the overall figures too."))
    if named := [group for group in others if group]:
        sentences.append(w.say("It also shows in {names}.", names=view.names(named, 8)))
    if CHECKS[lead.code].question != "history":
        too_few = w.say("One {period} has too few {cases} to show it alone.", **units(view))
        sentences.append(too_few)
    return Text(" ".join(sentences), what_changed(view, past, lead), style="flagged")


def unsettled(view: View) -> list[Text]:
    """What the checks over all cases could not rule out."""
    w, sentences = view.words, []
    checks = [f for f in change_checks(view, {}) if f.code == DROP and POOLED not in f.at]
    told = {
        finding.metric for finding in view.flagged if finding.code == DROP and not finding.group
    }
    for finding in one_of_each([f for f in checks if f.could_hide and f.metric not in told]):
        size = view.value(finding.metric, finding.could_hide or 0).lstrip("+")
        figure = metric_name(w, finding.metric).plain
        sentences.append(w.say("“{figure}” could be up to {size} worse.", figure=figure, size=size))
        if finding.cases_to_settle:
            n = w.number(finding.cases_to_settle)
            sentences.append(
                w.say("It seems to have dropped, and it would take about {n} {cases} to tell.", n=n)
            )
    return [Text(" ".join(sentences), w.say("Not ruled out."))] if sentences else []


def _tested_figure(view: View, finding: Finding) -> Estimate:
    """This period's own figure or, over several, the tested value with the gap's interval."""
    gap = finding.gap
    assert gap is not None
    if POOLED not in finding.at and (own := view.estimate(finding.metric, finding.group)):
        return own
    low, high = METRICS[finding.metric].bounds
    ends = max(gap.reference + gap.low, low), min(gap.reference + gap.high, high)
    return Estimate("history", finding.group, finding.at, finding.metric, gap.value, *ends, gap.n)


def happened(finding: Finding) -> Estimate:
    """The share of positives behind a pooled calibration gap."""
    gap = finding.gap
    assert gap is not None
    ends = gap.value - gap.high, gap.value - gap.low
    return Estimate("history", finding.group, finding.at, "base_rate", gap.reference, *ends, gap.n)


def _traded(view: View, alarms: Sequence[Finding]) -> list[str]:
    """A sentence for each error rate that improved as the other got worse."""
    w, sentences = view.words, []
    for alarm in one_of_each(alarms):
        other = {"recall": "false_positive_rate", "false_positive_rate": "recall"}.get(alarm.metric)
        for check in change_checks(view, alarm.group, other) if other else ():
            if check.gap is None or check.at | {"metric": alarm.metric} != alarm.at:
                continue
            if other == "recall" and check.gap.low > 0:
                sentences.append(w.say("In return, it finds more {positives}."))
            elif other != "recall" and check.gap.high < 0:
                sentences.append(w.say("In return, it raises fewer {false_alarms}."))
    return sentences


def _miss(view: View, finding: Finding) -> str:
    w, gap = view.words, finding.gap
    assert gap is not None
    if finding.metric == "calibration_gap" and finding.code != DROP:
        actual = happened(finding)
        said = {"expected": view.value("base_rate", gap.value), "range": view.plausibly(actual)}
        said |= {
            "scale": view.out_of("base_rate"),
            **dict.fromkeys(("value", "observed"), view.figure(actual)),
        }
        if w.task == "multiclass":
            return w.say(
                "It claims {expected} right in {scale}, and gets {observed} ({range}).", **said
            )
        return w.say(
            "The scores predicted {expected} {positives} in {scale}; there were {value} ({range}).",
            **said,
        )
    size, *ends = (
        view.value(finding.metric, abs(x)).lstrip("+") for x in (gap.size, gap.low, gap.high)
    )
    low, high = ends if gap.size > 0 else ends[::-1]
    values = {"size": size, "range": w.likely(low, high)}
    if METRICS[finding.metric].unit == "points":
        values["size"] = w.say("{n} in {scale}", n=size, scale=view.out_of(finding.metric))
    elif METRICS[finding.metric].unit == "amount":
        values["size"] = view.money(size)
    if finding.code != DROP:
        return (
            w.say("It is too high by about {size} ({range}).", **values)
            if gap.size > 0
            else w.say("It is too low by about {size} ({range}).", **values)
        )
    if w.task == "multiclass":
        return w.say("Its confidence is further off by about {size} ({range}).", **values)
    if gap.size > 0:
        return w.say("It overestimates by about {size} more than it did ({range}).", **values)
    return w.say("It underestimates by about {size} more than it did ({range}).", **values)


def _worse(view: View, finding: Finding) -> str:
    w, metric, now = view.words, finding.metric, _tested_figure(view, finding)
    assert finding.gap is not None
    values = {
        "before": view.value(metric, finding.gap.reference),
        "value": view.figure(now),
        "range": view.plausibly(now),
        "scale": view.out_of(metric),
        "figure": metric_name(w, metric).plain,
    }
    if metric == "auc":
        against = w.say("against {before} for the rest", **values)
        return on_the_auc_scale(
            view, now, w.say("down from {before}", **values) if finding.code == DROP else against
        )
    if finding.code != DROP:
        return w.say("{figure}: {value} ({range}), against {before} for the rest.", **values)
    return {
        "recall": w.say(
            "It finds {value} in {scale} {positives} ({range}), down from {before}.", **values
        ),
        "false_positive_rate": w.say(
            "{value} in {scale} {negatives} get a yes ({range}), up from {before}.", **values
        ),
    }.get(metric, w.say("{figure}: {value} ({range}), against {before}.", **values))


def _drift(view: View, past: History, finding: Finding) -> str:
    """A drift in words: by what it does to decisions, or else by its index."""
    w, group, metric = view.words, finding.group, LEVELS[view.audit.scoring.task]
    assert finding.gap is not None
    now, before = current(view, metric, group), view.figures.estimate(metric, group, "reference")
    then = [before] if before else []
    if "period" in finding.at:
        then, now = (
            then or list(filter(None, [now])),
            view.figures.estimate(metric, {}, "later", finding.at),
        )
    elif "against" not in finding.at:
        then = list(filter(None, (in_month(view, m.period, metric, group) for m in past.earlier)))
    index = w.say(
        "The stability index is {index}; from {size} it counts as a shift.",
        index=view.value(STABILITY, finding.gap.value),
        size=w.score(view.settings.sizes.stability_index),
    )
    if now is None or not then:
        return index
    level = sum(each.value * each.n for each in then) / sum(each.n for each in then)
    if now.low is None or now.high is None or now.low <= level <= now.high:
        return index
    if w.task != "binary":
        return w.say(
            "{figure}: {value} ({range}), against {before}.",
            figure=metric_name(w, metric).plain,
            value=view.figure(now),
            range=view.plausibly(now),
            before=view.value(metric, level),
        )
    return w.say(
        "{value} in {scale} {cases} get a yes ({range}), against {before}.",
        value=view.figure(now),
        scale=view.out_of(metric),
        range=view.plausibly(now),
        before=view.value(metric, level),
    )
