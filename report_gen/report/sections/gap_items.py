"""A flagged gap in words: what it is, what goes with it, and what to do."""

from report_gen.report.blocks import Item, Text
from report_gen.report.sections.stability import held_sentence
from report_gen.report.view import FEW_CASES, THIN_FIGURE, View
from report_gen.results import Finding, Group

BASE_RATE = "base-rate"


def gap_item(view: View, finding: Finding, link: str) -> Item:
    w, gap, group = view.words, finding.gap, finding.group
    assert gap is not None
    fault, brief, action = _fault(view, finding)
    evidence = _evidence(view, finding)
    if view.count("cases", group) < FEW_CASES or gap.n < THIN_FIGURE:
        evidence += " " + w.say("This rests on only {n} {cases}.", n=w.number(gap.n))
    cause = base_rate_cause(view, finding)
    return Item(
        group=group,
        name=view.name(group),
        brief=brief,
        title=f"{view.full_name(group)}: {fault}",
        evidence=evidence,
        action=action,
        cases_harmed=finding.cases_harmed or 0,
        link=link,
        findings=[finding],
        cause=cause,
        shared_cause=BASE_RATE if cause else "",
    )


def gap_paragraphs(view: View, findings: list[Finding], most: int) -> list[Text]:
    """One paragraph a group, for the `most` groups that are harmed the most."""
    by_group: dict[object, list[Finding]] = {}
    for finding in findings:
        by_group.setdefault(frozenset(finding.group.items()), []).append(finding)
    paragraphs = []
    for first, *more in list(by_group.values())[:most]:
        lead = f"{view.name(first.group)}: {_fault(view, first)[0]}"
        sentences = (say(view, f) for f in (first, *more) for say in (_evidence, held_sentence))
        text = " ".join(filter(None, sentences))
        paragraphs.append(Text(text, lead, style="flagged"))
    if rest := [view.name(first.group) for first, *_ in list(by_group.values())[most:]]:
        text = view.words.say("Also flagged: {names}.", names=view.words.listed(rest, 8))
        paragraphs.append(Text(text, style="aside"))
    return paragraphs


def base_rate_cause(view: View, finding: Finding) -> str:
    """Where the group's scores differ because its outcomes do, under one shared cut-off."""
    w, scoring = view.words, view.audit.scoring
    direction = {"recall-gap": -1, "false-positive-gap": 1}.get(finding.code)
    own, scores = (view.estimate(metric, finding.group) for metric in ("base_rate", "mean_score"))
    if not (direction and own and scores) or scoring.threshold is None or len(finding.group) > 1:
        return ""
    elsewhere = _elsewhere(view, "base_rate", finding.group)
    lift = direction * scoring.sign * (scores.value - _elsewhere(view, "mean_score", finding.group))
    more_common = direction * (own.value - elsewhere)
    established = not (own.low or 0) <= elsewhere <= (own.high or 0)
    explains = scoring.kind != "probability" or more_common >= lift / 2
    if not (established and explains and lift > 0 and more_common > 0):
        return ""
    if direction > 0:
        return w.say("{Positives} are more common here, and more scores pass the cut-off.")
    return w.say("{Positives} are rarer here, and fewer scores pass the cut-off.")


def _elsewhere(view: View, metric: str, group: Group) -> float:
    own, overall = view.estimate(metric, group), view.estimate(metric)
    assert own and overall
    return (overall.value * overall.n - own.value * own.n) / (overall.n - own.n)


def _fault(view: View, finding: Finding) -> tuple[str, str, str]:
    """The end of a title, the fault in a few words, and the advice."""
    w, gap = view.words, finding.gap
    assert gap is not None
    if finding.code == "recall-gap":
        most = gap.value < 0.45 and gap.reference >= 0.5
        return (
            w.say("it misses most {positives}.") if most else w.say("it finds fewer {positives}."),
            w.say("fewer {positives} found"),
            w.say("Double-check a no for this group."),
        )
    if finding.code == "false-positive-gap":
        yeses = view.estimate("selection_rate", finding.group)
        everyone = yeses is not None and yeses.value >= 0.9
        return (
            w.say("it almost always says yes.")
            if everyone
            else w.say("it gives more wrong yeses."),
            w.say("more wrong yeses"),
            w.say("Double-check a yes for this group."),
        )
    if finding.code == "ranking-gap":
        return (
            w.say("it ranks worse."),
            w.say("weaker ranking"),
            w.say("No cut-off mends this: ask what the model lacks for this group."),
        )
    high = gap.size > 0
    return (
        w.say("its scores run too high.") if high else w.say("its scores run too low."),
        w.say("scores too high") if high else w.say("scores too low"),
        w.say("Do not read them as probabilities until they are recalibrated."),
    )


def _evidence(view: View, finding: Finding) -> str:
    w, gap = view.words, finding.gap
    metric = "base_rate" if finding.code == "calibration-gap" else finding.metric
    estimate = view.estimate(metric, finding.group)
    assert gap is not None and estimate is not None
    values = {
        "scale": view.out_of(metric),
        "value": view.figure(estimate),
        "range": view.plausibly(estimate),
    }
    if finding.code == "calibration-gap":
        return w.say(
            "The scores promise {promised} {positives} in {scale}; there were {value} ({range}).",
            promised=view.value(metric, gap.value),
            **values,
        )
    reference = view.value(metric, gap.reference)
    if len(finding.group) == 1:
        values["others"] = w.say("{n} elsewhere", n=reference)
    else:
        values["others"] = w.say("{n} or better in the rest of either group", n=reference)
    if finding.code == "recall-gap":
        return w.say(
            "Of {scale} {positives} it finds about {value} ({range}), against {others}.", **values
        )
    if finding.code == "false-positive-gap":
        return w.say(
            "Of {scale} {negatives}, about {value} get a yes ({range}), against {others}.", **values
        )
    return w.say(
        "It puts about {value} pairs in {scale} in the right order ({range}), against {others}.",
        **values,
    )
