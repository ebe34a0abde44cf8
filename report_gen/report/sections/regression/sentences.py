"""A regression's finding in words: a headline, a lead, and its evidence."""

from report_gen.declarations.causes import SLOPE
from report_gen.declarations.regression import BIAS_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.sections.causes.told import Told, reversed_by_others
from report_gen.report.sections.regression.amounts import (
    amount,
    bins_of,
    gap_of,
    likely,
    size,
    size_of_gap,
)
from report_gen.report.sections.weak_spots import spot_of, spot_who
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.findings import Gap
from report_gen.results.questions.causes import Band, Cause

_FEW_BINS = 3


def told(view: View, finding: Finding, bands: tuple[Band, ...] = ()) -> Told:
    """A finding's headline, lead and evidence.

    `bands` are those of the finding's own group, where it is a fitted fault.
    """
    who, gap = _who(view, finding), finding.gap
    assert gap is not None
    if finding.metric == "coverage":
        return _coverage(view, who, gap)
    if finding.metric == "scaled_error":
        return _larger_errors(view, finding, who, gap)
    if finding.at == SLOPE:
        return _slope(view, who, gap, bands)
    if "bin" in finding.at:
        return _at_a_level(view, int(finding.at["bin"]), gap)
    plain = gap_of(view, finding.group) if finding.code == BIAS_GAP else None
    is_masked = plain is not None and amount(view, plain.value) != amount(view, gap.value)
    said = _bias(view, who, gap, is_masked=is_masked)
    if who and plain and plain.size * gap.size < 0:
        return reversed_by_others(view, who, said.evidence)
    return said


def told_of(view: View, cause: Cause, lead: Finding) -> Told:
    """The cause itself, which may be wider than its leading finding."""
    w, overall = view.words, gap_of(view, {})
    if cause.code != BIAS_GAP or cause.group or lead.at == SLOPE:
        return told(view, lead, cause.bands)
    bins = [f for f in view.findings({}) if f.code == BIAS_GAP and "bin" in f.at]
    off = sorted((f for f in bins if f.status == "flagged"), key=lambda f: -(f.cases_harmed or 0))
    if cause.direction == "uneven":
        headline = w.say("Its estimates are too high for some {cases}, and too low for others.")
        return Told(headline, *told(view, off[0] if off else lead)[1:])
    # It is a fault of some levels where most of the others show well under half of it.
    sizes = [f.gap.size / (f.gap.magnitude or 1) for f in bins if f.gap]
    if off and off[0].gap and len(off) <= _FEW_BINS:
        worst = off[0].gap.size / (off[0].gap.magnitude or 1)
        if 2 * sum(size / worst < 0.4 for size in sizes) >= len(sizes):
            return told(view, off[0])
    if (lead.group or lead.at) and overall and overall.low * overall.high > 0:
        return _bias(view, "", overall)
    return told(view, lead)


def in_brief(view: View, finding: Finding) -> str:
    w = view.words
    if finding.metric == "coverage":
        return w.say("intervals too narrow")
    if finding.metric == "scaled_error":
        return w.say("larger errors")
    if finding.at == SLOPE or finding.gap is None:
        return w.say("estimates off at some levels")
    return w.say("estimates too high") if finding.gap.size > 0 else w.say("estimates too low")


def why(view: View, cause: Cause, lead: Finding) -> str:
    w = view.words
    if lead.metric == "coverage":
        return w.say("Allow more room there.")
    return w.say("No fault in the estimates explains this.")


def _who(view: View, finding: Finding) -> str:
    """Empty for all cases."""
    if finding.code == WEAK_SPOT:
        return spot_who(view, spot_of(view, finding))
    return view.who(finding.group) if finding.group else ""


def _values(view: View, gap: Gap) -> dict[str, str]:
    """Amounts alone, as the headline and the chart have the percentage."""
    low, high = (gap.low, gap.high) if gap.size > 0 else (-gap.high, -gap.low)
    first, last = (view.value("bias", end).lstrip("+") for end in (low, high))
    return {
        "estimate": amount(view, gap.value),
        "actual": amount(view, gap.reference),
        "gap": size(view, "bias", gap.size),
        "range": view.words.likely(first, last),
    }


def _estimated_and_actual(view: View, gap: Gap, *, is_masked: bool = False) -> str:
    w, values = view.words, _values(view, gap)
    if is_masked:
        return w.say(
            "With other faults corrected, it would estimate {estimate} on average, against an "
            "actual {actual}: a gap of {gap} ({range}).",
            **values,
        )
    return w.say(
        "It estimated {estimate} on average, against an actual {actual}: a gap of {gap} ({range}).",
        **values,
    )


def _bias(view: View, who: str, gap: Gap, *, is_masked: bool = False) -> Told:
    w, by = view.words, size_of_gap(view, gap)
    if who and gap.size > 0:
        headline = w.say("Its estimates run {by} high for {who}.", by=by, who=who)
        lead = w.say("Among {who}, actual amounts are lower than estimated.", who=who)
    elif who:
        headline = w.say("Its estimates run {by} low for {who}.", by=by, who=who)
        lead = w.say("Among {who}, actual amounts are higher than estimated.", who=who)
    elif gap.size > 0:
        headline = w.say("Its estimates run {by} high overall.", by=by)
        lead = w.say("Overall, actual amounts are lower than estimated.")
    else:
        headline = w.say("Its estimates run {by} low overall.", by=by)
        lead = w.say("Overall, actual amounts are higher than estimated.")
    return Told(headline, lead, _estimated_and_actual(view, gap, is_masked=is_masked))


def _at_a_level(view: View, number: int, gap: Gap) -> Told:
    w, by, bins = view.words, size_of_gap(view, gap), len(bins_of(view, "cases"))
    which = {1: w.say("Its lowest estimates"), bins: w.say("Its highest estimates")}.get(number)
    if bins == 1:
        return _bias(view, "", gap)
    which = which or w.say("Some of its estimates")
    if gap.size > 0:
        headline = w.say("{which} run {by} high.", which=which, by=by)
        lead = w.say("At some levels, actual amounts are lower than estimated.")
    else:
        headline = w.say("{which} run {by} low.", which=which, by=by)
        lead = w.say("At some levels, actual amounts are higher than estimated.")
    return Told(headline, lead, _where_it_estimated(view, gap))


def _where_it_estimated(view: View, gap: Gap) -> str:
    return view.words.say(
        "Where it estimated about {estimate}, the actual average was {actual}: a gap of {gap} "
        "({range}).",
        **_values(view, gap),
    )


def _slope(view: View, who: str, gap: Gap, bands: tuple[Band, ...]) -> Told:
    w = view.words
    if who and gap.size < 0:
        headline = w.say("Its estimates are too extreme for {who}.", who=who)
        lead = w.say("Among {who}, high estimates overshoot and low ones fall short.", who=who)
    elif who:
        headline = w.say("Its estimates are too cautious for {who}.", who=who)
        lead = w.say("Among {who}, high estimates fall short and low ones overshoot.", who=who)
    elif gap.size < 0:
        headline = w.say("Its estimates are too extreme.")
        lead = w.say("High estimates overshoot, and low ones fall short.")
    else:
        headline = w.say("Its estimates are too cautious.")
        lead = w.say("High estimates fall short, and low ones overshoot.")
    if not bands:
        slope = view.value("calibration_slope", gap.value)
        span = likely(view, "calibration_slope", 1 + gap.low, 1 + gap.high)
        text = w.say(
            "The calibration slope is {value} ({range}), where 1 is right.", value=slope, range=span
        )
        return Told(headline, lead, text)
    band = max(bands, key=lambda b: abs(b.expected - b.observed) / (b.high - b.low or 1))
    ends = band.expected - band.high, band.expected - band.low
    worst = Gap(band.expected, band.observed, band.expected - band.observed, *ends, 1, band.cases)
    return Told(headline, lead, _where_it_estimated(view, worst))


def _larger_errors(view: View, finding: Finding, who: str, gap: Gap) -> Told:
    w = view.words
    lead = w.say("Among {who}, it errs more than on similar amounts elsewhere.", who=who)
    if gap.reference < gap.value / 100:
        return Told(w.say("It errs far more for {who}.", who=who), lead, "")
    times, low, high = (
        w.number(1 + each / gap.reference, 1) for each in (gap.size, gap.low, gap.high)
    )
    span = w.likely(low, high) if low != high else ""
    evidence = w.say("Its errors are {times} times the size", times=times)
    evidence += f" ({span})." if span else "."
    if finding.code != WEAK_SPOT and (mae := view.estimate("mae", finding.group)):
        evidence += " " + w.say("It is off by {by} on average.", by=amount(view, mae.value, "mae"))
    headline = w.say("Its errors are {times} times as large for {who}.", times=times, who=who)
    return Told(headline, lead, evidence)


def _coverage(view: View, who: str, gap: Gap) -> Told:
    w = view.words
    evidence = w.say(
        "They hold it {value} times in 100 ({range}), against a promise of {promise}.",
        value=w.share(gap.value),
        range=likely(view, "coverage", gap.reference + gap.low, gap.reference + gap.high),
        promise=w.share(gap.reference),
    )
    if who:
        return Told(
            w.say("Its intervals are too narrow for {who}.", who=who),
            w.say("Among {who}, the intervals miss the actual amount too often.", who=who),
            evidence,
        )
    lead = w.say("The intervals miss the actual amount too often.")
    return Told(w.say("Its intervals are too narrow."), lead, evidence)
