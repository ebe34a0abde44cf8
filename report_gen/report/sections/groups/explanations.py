"""Patterns in a column's figures that mislead unless they are explained."""

from collections.abc import Callable, Sequence

from report_gen.report.blocks import Block, Heading, Text
from report_gen.report.sections.causes.base_rates import base_rate_explains
from report_gen.report.sections.causes.sentences import in_brief
from report_gen.report.view import FEW_CASES, THIN_FIGURE, View
from report_gen.report.words.language import capitalised
from report_gen.results import Estimate, Finding

_ODD_BY_LUCK = 0.25


def one_cut_off(view: View, findings: Sequence[Finding], *, in_full: bool) -> list[Block]:
    """Explains one column's gaps by the cut-off that its groups share.

    A later column's is not `in_full`, since the mechanism has been told.
    """
    w = view.words
    caused = [finding for finding in findings if base_rate_explains(view, finding)]
    if not caused:
        return []
    names = view.names((finding.group for finding in caused), 4)
    every = filter(None, (view.estimate("base_rate", g) for g in view.groups(*caused[0].group)))
    rates = [e for e in every if e.n >= FEW_CASES or any(f.group == e.group for f in caused)]
    lowest, highest = min(rates, key=_value), max(rates, key=_value)
    text = w.say("That may explain part or all of the gap for {names}.", names=names)
    if in_full or lowest is highest:
        mechanism = w.say(
            "Where {positives} are rare, fewer scores pass the cut-off and more {positives} are "
            "missed. Where they are common, more {negatives} get through."
        )
        caveat = w.say("It does not make the errors any less real for the group.")
        text = f"{mechanism} {text} {caveat}"
    if lowest is not highest:
        spread = w.say(
            "{Positives} are {low} in {scale} for {first}, and {high} for {second}.",
            low=view.figure(lowest),
            high=view.figure(highest),
            scale=view.out_of("base_rate"),
            first=view.name(lowest.group),
            second=view.name(highest.group),
        )
        text = f"{spread} {text}"
    return [*[Heading(w.say("Why one cut-off treats groups differently"))] * in_full, Text(text)]


def accuracy_beside_ranking(view: View, column: str) -> list[Block]:
    w, rankings = view.words, _estimates(view, "auc", column)
    accuracies = _estimates(view, "accuracy", column)
    if len(rankings) < 2 or not accuracies:
        return []
    weakest, best = min(rankings, key=_value), max(accuracies, key=_value)
    rate, finding = view.estimate("base_rate", best.group), view.finding("ranking-gap", best.group)
    if best.group != weakest.group or not (rate and finding and finding.gap):
        return []
    blind = max(rate.value, 1 - rate.value)
    established = finding.status == "flagged"
    if blind < best.value - 0.05 or not (established or finding.cases_to_settle):
        return []
    values = {"name": view.name(best.group), "blind": w.share(blind), "auc": view.figure(weakest)}
    sentences = [
        w.say(
            "For {name} the model is right {n} times in 100, its best result.",
            n=view.figure(best),
            **values,
        ),
        w.say("But always saying yes there would be right {blind} times.", **values)
        if rate.value > 0.5
        else w.say("But always saying no there would be right {blind} times.", **values),
        w.say("Its ranking there, {auc}, is the lowest.", **values)
        if established
        else w.say("Its ranking there, {auc}, is the lowest, though that may be chance.", **values),
    ]
    heading = w.say("The most right answers and the weakest ranking are in the same group")
    return [Heading(heading), Text(" ".join(sentences))]


def ranking_between_groups(view: View, column: str) -> list[Block]:
    w, overall, rankings = view.words, view.estimate("auc"), _estimates(view, "auc", column)
    within = view.figures.estimate("auc_within", analysis="ranking", at={"column": column})
    if not (overall and within) or len(rankings) < 2 or overall.value - within.value < 0.02:
        return []
    rankable = filter(None, (view.estimate("auc", group) for group in view.groups(column)))
    if round(overall.value, 2) <= round(max(map(_value, rankable)), 2):
        return []
    rates = _estimates(view, "base_rate", column)
    text = w.say(
        "Part of the overall {overall} comes from placing whole groups, such as {high} above "
        "{low}. Someone who chooses inside one group gets no help from that: there the model puts "
        "{within} pairs in 100 in the right order.",
        overall=view.figure(overall),
        high=view.name(max(rates, key=_value).group),
        low=view.name(min(rates, key=_value).group),
        within=view.figure(within),
    )
    heading = w.say(
        "The model ranks better overall than within any one {column} group",
        column=view.spoken(column),
    )
    return [Heading(heading), Text(text)]


def accuracy_of_always_no(view: View) -> list[Block]:
    w, rate, accuracy = view.words, view.estimate("base_rate"), view.estimate("accuracy")
    if not (rate and accuracy) or rate.value >= 0.1:
        return []
    text = w.say(
        "{Positives} are rare, so always saying no would be right {n} times in 100.",
        n=w.share(1 - rate.value),
    )
    return [Text(text, w.say("Right answers say little here."))]


def is_possible(view: View, finding: Finding) -> bool:
    """Whether a gap is visible but not established. Among many groups, that takes more."""
    peers = len(view.groups(*finding.group)) if len(finding.group) < 2 else len(view.combinations)
    return bool(finding.cases_to_settle) and finding.p * peers < _ODD_BY_LUCK


def possible_gaps(
    view: View, findings: Sequence[Finding], brief: Callable[[View, Finding], str] = in_brief
) -> list[Block]:
    w = view.words
    possible = sorted((f for f in findings if is_possible(view, f)), key=lambda f: f.p)
    gaps = [
        w.say(
            "{fault} for {name} (look again at about {needed} {cases}; there are {size}).",
            fault=capitalised(brief(view, finding)),
            name=view.name(finding.group),
            needed=w.number(finding.cases_to_settle or 0),
            size=w.number(view.count("cases", finding.group)),
        )
        for finding in possible[:3]
    ]
    return [Text(" ".join(gaps), w.say("Possible, but not established."))] if gaps else []


def _estimates(view: View, metric: str, column: str) -> list[Estimate]:
    """Of the groups that are large enough to build an explanation on."""
    estimates = (view.estimate(metric, group) for group in view.groups(column))
    return [e for e in estimates if e and e.n >= THIN_FIGURE]


def _value(estimate: Estimate) -> float:
    return estimate.value
