"""A finding of a model of several classes in words: a headline, a lead, and its evidence."""

from report_gen.declarations.causes import CALIBRATION
from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.sections.causes.told import Told
from report_gen.report.sections.multiclass.names import of_class, quoted
from report_gen.report.sections.weak_spots import spot_of, spot_who
from report_gen.report.view import View
from report_gen.results import Estimate, Finding
from report_gen.results.findings import Gap
from report_gen.results.questions.causes import Cause
from report_gen.results.tasks.multiclass import SINGLE

_SAME = 0.005
"""Shares that differ by less are printed alike."""


def told(view: View, finding: Finding) -> Told:
    if finding.code == CALIBRATION:
        return _of_class(view, finding) if "class" in finding.at else _of_confidence(view, finding)
    tell = {ACCURACY_GAP: _accuracy, WEAK_SPOT: _weak_spot}.get(finding.code, _coverage)
    return tell(view, finding)


def told_of(view: View, cause: Cause, lead: Finding) -> Told:
    """The cause itself, whose group and direction may be wider than its leading finding's."""
    w, own = view.words, told(view, lead)
    if lead.code != CALIBRATION or "class" in lead.at:
        return own
    if cause.direction == "uneven":
        headline = w.say("Its confidence is off for some of its answers.")
        return Told(
            headline,
            w.say("How sure it is does not always match how often it is right."),
            own.evidence,
        )
    if cause.group == lead.group:
        return own
    headline = _confidence_headline(view, "", is_over=cause.direction == "too_sure")
    return Told(headline, own.lead, own.evidence)


def in_brief(view: View, finding: Finding) -> str:
    """A few words that name the gap, to follow or precede a group's name."""
    w, is_over = view.words, _gap(finding).size > 0
    if "class" in finding.at:
        name = quoted(view, finding.at["class"])
        if is_over:
            return w.say("{name} rated too likely", name=name)
        return w.say("{name} rated too unlikely", name=name)
    if "bin" in finding.at:
        return w.say("confidence off at some levels")
    if finding.metric == "calibration_gap":
        return w.say("too sure") if is_over else w.say("not sure enough")
    return {
        ACCURACY_GAP: w.say("fewer right answers"),
        WEAK_SPOT: w.say("confidence says little"),
    }.get(finding.code) or w.say("shortlists miss more often")


def happened(gap: Gap) -> tuple[float, float, float]:
    """Of a calibration gap, the share that was observed, and its interval."""
    return gap.reference, max(gap.value - gap.high, 0), min(gap.value - gap.low, 1)


def _gap(finding: Finding) -> Gap:
    assert finding.gap is not None
    return finding.gap


def _promised_and_observed(view: View, finding: Finding) -> dict[str, str]:
    """A calibration gap's figures in words: out of 100, or of more for a rare class."""
    w, gap = view.words, _gap(finding)
    observed, low, high = happened(gap)
    largest = max(gap.value, observed)
    scale = 100 if largest >= 0.05 else 1000 if largest >= 0.005 else 10_000
    span = w.likely(w.share(low, scale), w.share(high, scale))
    shares = {"expected": w.share(gap.value, scale), "observed": w.share(observed, scale)}
    return shares | {"range": span, "scale": w.number(scale)}


def _confidence_headline(view: View, who: str, *, is_over: bool) -> str:
    w = view.words
    if is_over and who:
        return w.say("The model is too sure of its answers for {who}.", who=who)
    if is_over:
        return w.say("The model is too sure of its answers.")
    if who:
        return w.say("The model is not sure enough of its answers for {who}.", who=who)
    return w.say("The model is not sure enough of its answers.")


def _of_confidence(view: View, finding: Finding) -> Told:
    w, is_over = view.words, _gap(finding).size > 0
    who, values = view.who(finding.group), _promised_and_observed(view, finding)
    lead = (
        w.say("For {who}, it is right less often than it claims.", who=who)
        if is_over
        else w.say("For {who}, it is right more often than it claims.", who=who)
    )
    if not finding.group:
        lead = (
            w.say("It is right less often than it claims.")
            if is_over
            else w.say("It is right more often than it claims.")
        )
    evidence = (
        w.say(
            "Where it claims {expected} right in {scale}, it gets {observed} ({range}).", **values
        )
        if "bin" in finding.at
        else w.say(
            "It claims {expected} right in {scale}, and gets {observed} ({range}).", **values
        )
    )
    headline = _confidence_headline(view, who if finding.group else "", is_over=is_over)
    raw = None if finding.at else view.estimate("mean_confidence", finding.group)
    return Told(headline, lead, _qualified(view, finding, raw, evidence))


def _qualified(view: View, finding: Finding, raw: Estimate | None, evidence: str) -> str:
    """A fault is measured with the others corrected, so it may expect other than `raw`."""
    leads = [view.findings_of(fault)[0] for fault in view.faults]
    is_same = raw is not None and abs(raw.value - _gap(finding).value) < _SAME
    if is_same or len(leads) < 2 or finding not in leads or "bin" in finding.at:
        return evidence
    return f"{evidence} {view.words.say('That is with other faults corrected.')}"


def _of_class(view: View, finding: Finding) -> Told:
    w, is_over = view.words, _gap(finding).size > 0
    names = {"name": quoted(view, finding.at["class"]), "who": view.who(finding.group)}
    if finding.group and is_over:
        headline = w.say("The model leans too far towards {name} for {who}.", **names)
        lead = w.say("Among {who}, {name} is rarer than it expects.", **names)
    elif finding.group:
        headline = w.say("The model gives {name} too little chance for {who}.", **names)
        lead = w.say("Among {who}, {name} is more common than it expects.", **names)
    elif is_over:
        headline = w.say("The model leans too far towards {name}.", **names)
        lead = w.say("{name} is rarer than it expects.", **names)
    else:
        headline = w.say("The model gives {name} too little chance.", **names)
        lead = w.say("{name} is more common than it expects.", **names)
    evidence = w.say(
        "It expects {expected} in {scale} to be {name}; the true figure is {observed} ({range}).",
        **_promised_and_observed(view, finding),
        **names,
    )
    raw = of_class(view, "mean_score", finding.at["class"], finding.group)
    return Told(headline, lead, _qualified(view, finding, raw, evidence))


def _accuracy(view: View, finding: Finding) -> Told:
    w, who, own = view.words, view.who(finding.group), view.estimate("accuracy", finding.group)
    evidence = w.say(
        "It is right {value} times in 100 ({range}), against {expected} for the same classes "
        "elsewhere.",
        value=view.value("accuracy", _gap(finding).value),
        range=view.plausibly(own) if own else "",
        expected=view.value("accuracy", _gap(finding).reference),
    )
    lead = w.say("It confuses the classes more often among {who}.", who=who)
    return Told(w.say("The model is wrong more often for {who}.", who=who), lead, evidence)


def _coverage(view: View, finding: Finding) -> Told:
    w, who = view.words, view.who(finding.group)
    kept = view.figures.estimate("coverage", finding.group, "abstention", SINGLE)
    evidence = w.say(
        "They hold the true class {value} times in 100 ({range}), where {promised} were promised.",
        value=view.value("coverage", _gap(finding).value),
        range=view.plausibly(kept) if kept else "",
        promised=w.share(view.settings.coverage),
    )
    headline = w.say("Its shortlists of classes are less reliable for {who}.", who=who)
    return Told(headline, w.say("Its shortlists fall short for {who}.", who=who), evidence)


def _weak_spot(view: View, finding: Finding) -> Told:
    w, spot = view.words, spot_of(view, finding)
    who = spot_who(view, spot)
    values = {
        "expected": w.share(spot.promised),
        "observed": view.figure(spot.observed),
        "range": view.plausibly(spot.observed),
    }
    if spot.fault == "ranking":
        evidence = w.say(
            "It is surer of a right answer than of a wrong one {observed} times in 100 ({range}), "
            "where {expected} were expected.",
            **values,
        )
        headline = w.say("Its confidence says little for {who}.", who=who)
        return Told(headline, w.say("A hidden weak spot: {who}.", who=who), evidence)
    evidence = w.say(
        "It claims {expected} right in {scale}, and gets {observed} ({range}).", scale=100, **values
    )
    headline = _confidence_headline(view, who, is_over=spot.fault == "too_high")
    return Told(headline, w.say("A hidden weak spot: {who}.", who=who), evidence)
