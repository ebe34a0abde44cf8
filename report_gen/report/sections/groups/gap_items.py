"""A flagged gap in words: what it is, what goes with it, and what to do."""

from report_gen.report.blocks import Item, Text
from report_gen.report.sections.refits.stability import held_sentence
from report_gen.report.view import FEW_CASES, View
from report_gen.results import Finding, Group
from report_gen.results.figures import group_key


def gap_item(view: View, finding: Finding, link: str) -> Item:
    w, group = view.words, finding.group
    evidence, size = _evidence(view, finding), view.count("cases", group)
    if group and size < FEW_CASES:
        evidence += " " + w.say("The group has only {n} {cases}.", n=size)
    cause, figure = base_rate_cause(view, finding), ""
    if finding.gap and finding.code != "calibration-gap":
        value, scale = view.value(finding.metric, finding.gap.value), view.out_of(finding.metric)
        figure = w.say("{value} in {scale}", value=value, scale=scale)
    return Item(
        group=group,
        name=view.name(group),
        brief=fault_in_brief(view, finding),
        title=f"{view.full_name(group)}: {_fault(view, finding)}",
        evidence=evidence,
        action=_action(view, finding),
        cases_harmed=finding.cases_harmed or 0,
        link=link,
        findings=[finding],
        cause=cause,
        figure=figure,
    )


def gap_paragraphs(view: View, findings: list[Finding], most: int) -> list[Text]:
    """One paragraph a group, for the `most` groups that are harmed the most."""
    by_group: dict[object, list[Finding]] = {}
    for finding in findings:
        by_group.setdefault(group_key(finding.group), []).append(finding)
    paragraphs = []
    for first, *more in list(by_group.values())[:most]:
        lead = f"{view.name(first.group)}: {_fault(view, first)}"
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


def fault_in_brief(view: View, finding: Finding) -> str:
    w, high = view.words, finding.gap is not None and finding.gap.size > 0
    return {
        "recall-gap": w.say("fewer {positives} found"),
        "false-positive-gap": w.say("more wrong yeses"),
        "ranking-gap": w.say("weaker ranking"),
        "calibration-gap": w.say("scores too high") if high else w.say("scores too low"),
    }[finding.code]


def _fault(view: View, finding: Finding) -> str:
    """The end of a title that starts with the group's name."""
    w, gap = view.words, finding.gap
    assert gap is not None
    if finding.code == "recall-gap":
        if gap.value == 0:
            return w.say("it finds none of the {positives}.")
        most = gap.value < 0.45 and gap.reference >= 0.5
        return (
            w.say("it misses most {positives}.") if most else w.say("it finds fewer {positives}.")
        )
    if finding.code == "false-positive-gap":
        yeses = view.estimate("selection_rate", finding.group)
        if yeses and yeses.value >= 0.9:
            return w.say("it almost always says yes.")
        return w.say("it gives more wrong yeses.")
    if finding.code == "ranking-gap":
        return w.say("it ranks worse.")
    return w.say("its scores run too high.") if gap.size > 0 else w.say("its scores run too low.")


def _action(view: View, finding: Finding) -> str:
    w = view.words
    return {
        "recall-gap": w.say("Do not count on it to find them: review the cut-off, or add a check."),
        "false-positive-gap": w.say("Review the cut-off, or add a check before acting on a yes."),
        "ranking-gap": w.say("No cut-off mends this: ask what the model lacks for this group."),
        "calibration-gap": w.say("Ask why, and have the scores corrected."),
    }[finding.code]


def _evidence(view: View, finding: Finding) -> str:
    w, gap, group = view.words, finding.gap, finding.group
    metric = "base_rate" if finding.code == "calibration-gap" else finding.metric
    estimate = view.estimate(metric, group)
    assert gap is not None and estimate is not None
    values = {
        "scale": view.out_of(metric),
        "value": view.figure(estimate),
        "range": view.plausibly(estimate),
    }
    if finding.code == "calibration-gap":
        return w.say(
            "The scores predict {predicted} {positives} in {scale}; there were {value} ({range}).",
            predicted=view.value(metric, gap.value),
            **values,
        )
    reference = view.value(metric, gap.reference)
    if len(group) == 1:
        values["others"] = w.say("{n} elsewhere", n=reference)
    elif finding.code == "false-positive-gap":
        values["others"] = w.say("at most {n} in the rest of either group", n=reference)
    else:
        values["others"] = w.say("at least {n} in the rest of either group", n=reference)
    if finding.code == "ranking-gap":
        return w.say(
            "It puts {value} pairs in {scale} in the right order ({range}), against {others}.",
            **values,
        )
    values |= {"hits": w.number(estimate.value * estimate.n), "total": w.number(estimate.n)}
    if finding.code == "recall-gap":
        return w.say(
            "It found {hits} of {total} {positives}: {value} in {scale} ({range}), against "
            "{others}.",
            **values,
        )
    return w.say(
        "It said yes to {hits} of {total} {negatives}: {value} in {scale} ({range}), against "
        "{others}.",
        **values,
    )
