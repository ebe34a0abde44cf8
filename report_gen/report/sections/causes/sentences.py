"""A finding of a yes/no model in words: a headline, a lead, and its evidence."""

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.declarations.causes import CALIBRATION, SAME_SCORE, SLOPE
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.sections.causes.base_rates import base_rate_explains
from report_gen.report.sections.causes.told import Told, reversed_by_others
from report_gen.report.sections.weak_spots import spot_of, spot_who
from report_gen.report.view import FEW_CASES, View
from report_gen.results import Estimate, Finding, Group
from report_gen.results.questions.causes import Band, Cause, Direction
from report_gen.results.sorting_causes import direction_of


def told(view: View, finding: Finding, bands: tuple[Band, ...] = ()) -> Told:
    """A finding's headline, lead and evidence.

    `bands` are those of the finding's own group, where it is a fitted fault.
    """
    if finding.code == CALIBRATION:
        return _of_scores(view, finding.group, direction_of(finding), finding, bands)
    return _SENTENCES[finding.code](view, finding)


def told_of(view: View, cause: Cause, lead: Finding) -> Told:
    """The cause itself, whose group and direction may be wider than its leading finding's."""
    if cause.code == CALIBRATION:
        return _of_scores(view, cause.group, cause.direction, lead, cause.bands)
    return told(view, lead)


def why(view: View, cause: Cause, lead: Finding) -> str:
    """What is known of the reason for a gap that is no fault, in one sentence."""
    w = view.words
    if cause.nature == "unexplained":
        if view.audit.scoring.kind == "decision":
            return w.say("Without scores, the reason cannot be told.")
        return w.say("The scores alone would not give this gap.")
    if cause.nature == "limit":
        return w.say("No cut-off mends this.")
    level = view.finding(CALIBRATION, lead.group), view.finding(SAME_SCORE, lead.group)
    is_right = any(finding and finding.status == "clear" for finding in level)
    if cause.protected and is_right:
        return w.say("Correcting the scores would not close this gap.")
    if not base_rate_explains(view, lead):
        return ""
    if lead.code == "recall-gap":
        return w.say("{Positives} are rarer there, so fewer scores pass the cut-off.")
    return w.say("{Positives} are more common there, so more scores pass the cut-off.")


def in_brief(view: View, finding: Finding) -> str:
    """A few words that name the gap, to follow or precede a group's name."""
    w, direction = view.words, direction_of(finding)
    if finding.code in (CALIBRATION, SAME_SCORE, WEAK_SPOT) and direction != "ranking":
        if direction in ("too_high", "too_low"):
            is_high = _runs_high(view, direction)
            return w.say("scores too high") if is_high else w.say("scores too low")
        return w.say("scores off at some levels")
    return {
        "recall-gap": w.say("fewer {positives} found"),
        "false-positive-gap": w.say("more {false_alarms}"),
        COVERAGE_GAP: w.say("sure and wrong more often"),
    }.get(finding.code) or w.say("weaker ranking")


def _of_scores(
    view: View, group: Group, direction: Direction | None, lead: Finding, bands: tuple[Band, ...]
) -> Told:
    """Probabilities that miss what happens, in a group or over all cases."""
    w, who = view.words, view.who(group)
    if direction in ("too_high", "too_low"):
        own = lead if lead.group == group and not lead.at else None
        evidence, raw = expected_and_observed(view, group, own), _raw_gap(view, group)
        if own and own.gap and own.gap.size * raw < 0:
            return reversed_by_others(view, who, evidence)
        return Told(
            _level_headline(view, who if group else "", direction),
            _level_lead(view, who if group else "", direction),
            evidence,
        )
    evidence = _worst_band(view, lead, bands)
    if direction == "too_sure" and group:
        headline = w.say("Its scores are too extreme for {who}.", who=who)
        text = w.say("Among {who}, outcomes vary less than the scores say.", who=who)
    elif direction == "too_sure":
        headline = w.say("Its scores are too extreme.")
        text = w.say("Outcomes vary less than the scores say.")
    elif direction == "too_timid" and group:
        headline = w.say("Its scores are too cautious for {who}.", who=who)
        text = w.say("Among {who}, outcomes vary more than the scores say.", who=who)
    elif direction == "too_timid":
        headline = w.say("Its scores are too cautious.")
        text = w.say("Outcomes vary more than the scores say.")
    else:
        headline = w.say("Some of its scores do not mean what they say.")
        text = w.say("At some levels, the scores do not match what happens.")
    return Told(headline, text, evidence)


def _raw_gap(view: View, group: Group) -> float:
    gap = view.estimate("calibration_gap", group)
    return gap.value if gap else 0


def _level_headline(view: View, who: str, direction: Direction | None) -> str:
    """The headline of scores that run too high or low. No `who` means all cases."""
    w = view.words
    if view.settings.yes_is == "bad" and who:
        if direction == "too_high":
            return w.say("It overstates the risk for {who}.", who=who)
        return w.say("It understates the risk for {who}.", who=who)
    if _runs_high(view, direction):
        if who:
            return w.say("Its scores are too high for {who}.", who=who)
        return w.say("Its scores are too high overall.")
    if who:
        return w.say("Its scores are too low for {who}.", who=who)
    return w.say("Its scores are too low overall.")


def expected_and_observed(view: View, group: Group, finding: Finding | None = None) -> str:
    """A fault's finding holds another expectation than the mean score if a second one masks it."""
    w, rate, mean = (
        view.words,
        view.estimate("base_rate", group),
        view.estimate("mean_score", group),
    )
    assert rate and mean
    expected = finding.gap.value if finding and finding.gap else mean.value
    values = _of(view, rate) | {"expected": view.value("base_rate", expected)}
    if values["expected"] == view.value("base_rate", mean.value):
        return w.say(
            "They predicted {expected} in {scale}; there were {value} ({range}).", **values
        )
    return w.say(
        "With other faults corrected, they would predict {expected} in {scale}; there were "
        "{value} ({range}).",
        **values,
    )


def _runs_high(view: View, direction: Direction | None) -> bool:
    """On the user's own scale, where a lower score may mean yes."""
    return (direction == "too_high") != view.audit.scoring.lower_is_positive


def _of(view: View, estimate: Estimate) -> dict[str, str]:
    scale = view.out_of(estimate.metric)
    return {"value": view.figure(estimate), "scale": scale, "range": view.plausibly(estimate)}


def _level_lead(view: View, who: str, direction: Direction | None) -> str:
    w = view.words
    if direction == "too_high":
        if who:
            return w.say("Among {who}, {positives} are rarer than the scores say.", who=who)
        return w.say("{Positives} are rarer than the scores say.")
    if who:
        return w.say("Among {who}, {positives} are more common than the scores say.", who=who)
    return w.say("{Positives} are more common than the scores say.")


def _worst_band(view: View, lead: Finding, bands: tuple[Band, ...]) -> str:
    w, gap = view.words, lead.gap
    assert gap is not None
    rate, expected = view.figures.estimate("base_rate", None, "calibration", lead.at), gap.value
    if rate is None and bands:
        worst = max(bands, key=lambda band: abs(band.expected - band.observed))
        ends = worst.observed, worst.low, worst.high
        rate, expected = Estimate("causes", {}, {}, "base_rate", *ends, worst.cases), worst.expected
    if rate:
        return w.say(
            "Where they predicted {expected} in {scale}, there were {value} ({range}).",
            expected=view.value("base_rate", expected),
            **_of(view, rate),
        )
    if lead.at != SLOPE:
        return expected_and_observed(view, lead.group, lead)
    slope = Estimate("causes", {}, {}, lead.metric, gap.value, 1 + gap.low, 1 + gap.high, gap.n)
    return w.say(
        "The calibration slope is {value} ({range}), where 1 is right.", **_of(view, slope)
    )


def _against_the_rest(view: View, finding: Finding, metric: str = "") -> str:
    estimate = view.estimate(metric or finding.metric, finding.group)
    assert estimate is not None
    against = _the_rest(view, finding, estimate.metric)
    return view.words.say(
        "{value} in {scale} ({range}), {against}.", against=against, **_of(view, estimate)
    )


def _the_rest(view: View, finding: Finding, metric: str) -> str:
    """A combination is held against the rest of the parent that it differs from least."""
    w, gap = view.words, finding.gap
    assert gap is not None
    others = view.value(metric, gap.reference)
    if len(finding.group) == 1 or finding.code == SAME_SCORE:
        return w.say("against {others} elsewhere", others=others)
    if gap.size > 0:
        return w.say("against at most {others} in the rest of either group", others=others)
    return w.say("against at least {others} in the rest of either group", others=others)


def _same_score(view: View, finding: Finding) -> Told:
    w, who, direction = view.words, view.who(finding.group), direction_of(finding)
    lead = (
        w.say("At the same score, {positives} are rarer among {who}.", who=who)
        if direction == "too_high"
        else w.say("At the same score, {positives} are more common among {who}.", who=who)
    )
    evidence = _against_the_rest(view, finding, "base_rate")
    return Told(_level_headline(view, who, direction), lead, evidence)


def _recall(view: View, finding: Finding) -> Told:
    w, who, gap = view.words, view.who(finding.group), finding.gap
    assert gap is not None
    if gap.value == 0:
        headline = w.say("It finds none of the {positives} among {who}.", who=who)
    elif gap.reference + gap.high < 0.5 <= gap.reference:
        headline = w.say("It misses most {positives} among {who}.", who=who)
    else:
        headline = w.say("It misses more {positives} among {who}.", who=who)
    lead = w.say("Among {who}, {positives} are {acted} less often.", who=who)
    return Told(headline, lead, _against_the_rest(view, finding))


def _false_positives(view: View, finding: Finding) -> Told:
    w, who, gap = view.words, view.who(finding.group), finding.gap
    assert gap is not None
    peers = view.groups(*finding.group) if len(finding.group) == 1 else []
    rates = [view.estimate(finding.metric, g) for g in peers if view.count("cases", g) >= FEW_CASES]
    is_highest = bool(peers) and all(rate.value <= gap.value for rate in rates if rate)
    others = (f.gap for f in view.flagged if f.code == finding.code and len(f.group) == 1)
    if (
        is_highest
        and view.settings.yes_is != "good"
        and any(g and g.value > gap.value for g in others)
    ):
        headline = w.say("Its {false_alarms} fall heavily on {who}.", who=who)
    elif is_highest and view.settings.yes_is != "good":
        headline = w.say("Its {false_alarms} fall hardest on {who}.", who=who)
    else:
        headline = w.say("It makes more {false_alarms} among {who}.", who=who)
    is_double = 1.9 * gap.reference <= gap.value < 2.2 * gap.reference
    if not w.nouns.negatives and is_double:
        lead = w.say("Among {who}, {false_alarms} are twice as common.", who=who)
    elif not w.nouns.negatives:
        lead = w.say("Among {who}, {false_alarms} are more common.", who=who)
    elif is_double:
        lead = w.say("Among {who}, {negatives} are {acted} twice as often.", who=who)
    else:
        lead = w.say("Among {who}, {negatives} are {acted} more often.", who=who)
    return Told(headline, lead, _against_the_rest(view, finding))


def _ranking(view: View, finding: Finding) -> Told:
    w, who, own = view.words, view.who(finding.group), view.estimate("auc", finding.group)
    assert own is not None
    return Told(
        w.say("It is a weaker guide for {who}.", who=who),
        w.say("Among {who}, it tells {positives} from the rest less well.", who=who),
        on_the_auc_scale(view, own, _the_rest(view, finding, "auc")),
    )


def on_the_auc_scale(view: View, auc: Estimate, against: str) -> str:
    """An AUC is no share of the cases, so it comes with its scale and without "in 100"."""
    return view.words.say(
        "At ranking, a coin toss gets 50 and perfection 100; it gets {value} ({range}), {against}.",
        against=against,
        **_of(view, auc),
    )


def _coverage(view: View, finding: Finding) -> Told:
    w, who, gap = view.words, view.who(finding.group), finding.gap
    assert gap is not None
    low, high = gap.reference + gap.low, gap.reference + gap.high
    kept = Estimate("abstention", {}, {}, finding.metric, gap.value, low, high, gap.n)
    return Told(
        w.say("It is sure and wrong more often for {who}.", who=who)
        if finding.group
        else w.say("It is sure and wrong more often than promised."),
        w.say("Among {who}, it is sure and wrong more often than promised.", who=who),
        w.say(
            "It is right, or says that it does not know, for {value} in {scale} ({range}), "
            "against a promise of {promise}.",
            promise=view.value(finding.metric, gap.reference),
            **_of(view, kept),
        ),
    )


def _weak_spot(view: View, finding: Finding) -> Told:
    w, spot = view.words, spot_of(view, finding)
    who, observed = spot_who(view, spot), spot.observed
    values = _of(view, observed) | {"expected": view.value(observed.metric, spot.promised)}
    if spot.fault == "ranking":
        return Told(
            w.say("It is a weaker guide for {who}.", who=who),
            w.say("Among {who}, it ranks worse than its scores imply.", who=who),
            on_the_auc_scale(view, observed, w.say("where {expected} was due", **values)),
        )
    evidence = w.say(
        "They predicted {expected} in {scale}; there were {value} ({range}).", **values
    )
    return Told(
        _level_headline(view, who, spot.fault), _level_lead(view, who, spot.fault), evidence
    )


_SENTENCES = {
    SAME_SCORE: _same_score,
    WEAK_SPOT: _weak_spot,
    "recall-gap": _recall,
    "false-positive-gap": _false_positives,
    "ranking-gap": _ranking,
    COVERAGE_GAP: _coverage,
}
CODES = (CALIBRATION, *_SENTENCES)
