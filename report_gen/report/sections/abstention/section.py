"""When does the model not know? The band of close calls, and whether to hold those cases back."""

from report_gen.report.blocks import Block, Item, Part, Section, Text
from report_gen.report.sections.abstention.groups import (
    CODE,
    band,
    by_outcome_and_group,
    class_name,
    figures,
    known,
    limits,
    measure_name,
    overall,
    promise,
)
from report_gen.report.skill import is_useless, skill
from report_gen.report.view import FEW_CASES, View
from report_gen.results import Estimate, Finding
from report_gen.results.abstention import Abstention, Shortfall

KEY = "abstention"


def abstention_part(view: View) -> Part:
    w, facts = view.words, view.audit.abstention
    if facts is None:
        limit = w.say("Telling when the model does not know takes scores that are probabilities.")
        return Part(limits=[limit])
    lead, method = w.say("When it does not know."), [_method(view, facts)]
    if facts.shortfall:
        return Part(lines=[Text(_refusal(view, facts.shortfall), lead)], method=method)
    items = [_item(view, facts, finding) for finding in view.flagged if finding.code == CODE]
    if not items and is_useless(view):
        return Part()
    if not items and (facts.checked_cases < FEW_CASES or skill(view) == "unproven"):
        return Part(lines=[Text(w.say("There are too few {cases} to tell."), lead)])
    blocks: list[Block] = [
        Text(f"{_how_often(view, facts)} {_how_right(view, facts)}".strip()),
        *(Text(item.evidence, item.title, style="flagged") for item in items[:3]),
        *by_outcome_and_group(view, facts, in_full=bool(items) or _helps(view, facts)),
    ]
    heading = w.say("Scores from {low} to {high} are too close to call", **band(view, facts))
    if not _helps(view, facts):
        heading = w.say("Holding back close calls is not shown to help")
    section = Section(KEY, w.say("When does the model not know?"), heading, blocks, bool(items))
    return Part([section], items, lines=[Text(_line(view, facts), lead, KEY)], method=method)


def _refusal(view: View, shortfall: Shortfall) -> str:
    w = view.words
    return w.say(
        "This cannot be told: a promise of {coverage} needs {needed} {what} set aside for it, and "
        "there were {present}. Give more, or ask for a lower promise.",
        coverage=w.percent(view.settings.coverage),
        needed=w.number(shortfall.needed),
        what=class_name(view, shortfall.of_class) if shortfall.of_class else w.say("{cases}"),
        present=w.number(shortfall.present),
    )


def _accuracies(view: View, facts: Abstention) -> tuple[Estimate, Estimate] | None:
    """Of the decisions, on close calls and elsewhere.

    `accuracy_sure` judges the side of the band, so it serves only where the decisions follow that.
    """
    row = figures(view, facts.bar)
    there, rest = known(row, "accuracy_no_answer"), known(row, "accuracy_sure")
    if overall(view, facts, "overruled_rate").value:
        rest = view.estimate("accuracy")
    return (there, rest) if there and rest else None


def _helps(view: View, facts: Abstention) -> bool:
    pair = _accuracies(view, facts)
    return bool(pair and (pair[0].high or 1) < pair[1].value) and skill(view) in ("sound", "weak")


def _how_often(view: View, facts: Abstention) -> str:
    close, cut = overall(view, facts, "no_answer_rate"), view.audit.scoring.threshold
    low, high = sorted(limits(view, facts))
    if cut is not None and not low <= cut <= high:
        return view.words.say(
            "About {n} of 100 {cases} ({range}) score from {low} to {high}, which this method "
            "treats as close calls. Your cut-off is outside that band, so they all get one answer.",
            n=view.figure(close),
            range=view.plausibly(close),
            **band(view, facts),
        )
    return view.words.say(
        "About {n} of 100 {cases} ({range}) score from {low} to {high}: too close to call.",
        n=view.figure(close),
        range=view.plausibly(close),
        **band(view, facts),
    )


def _how_right(view: View, facts: Abstention) -> str:
    if not (pair := _accuracies(view, facts)):
        return ""
    text = view.words.say(
        "On those close calls it is right {there} times in 100 ({range}), against {rest}.",
        there=view.figure(pair[0]),
        range=view.plausibly(pair[0]),
        rest=f"{_elsewhere(view, pair[1])} ({view.plausibly(pair[1])})",
    )
    return f"{text} {_advice(view)}" if _helps(view, facts) else text


def _elsewhere(view: View, accuracy: Estimate) -> str:
    w, n = view.words, view.figure(accuracy)
    is_overall = accuracy.metric == "accuracy"
    return w.say("{n} overall", n=n) if is_overall else w.say("{n} on the rest", n=n)


def _advice(view: View) -> str:
    return view.words.say("You could leave them to a person, with no recommendation.")


def _line(view: View, facts: Abstention) -> str:
    pair = _accuracies(view, facts)
    if not overall(view, facts, "no_answer_rate").value:
        return view.words.say("None of the {cases} checked was too close to call.")
    if not (pair and _helps(view, facts)):
        return view.words.say(
            "That is so in about {n} {cases} in 100, but holding those back is not shown to help.",
            n=view.figure(overall(view, facts, "no_answer_rate")),
        )
    text = view.words.say(
        "Scores from {low} to {high}, about {n} {cases} in 100, are too close to call: it is right "
        "on {there} in 100 of them, against {rest}.",
        n=view.figure(overall(view, facts, "no_answer_rate")),
        there=view.figure(pair[0]),
        rest=_elsewhere(view, pair[1]),
        **band(view, facts),
    )
    return f"{text} {_advice(view)}"


def _item(view: View, facts: Abstention, finding: Finding) -> Item:
    w, group = view.words, finding.group
    kept = known(figures(view, facts.bar, group), "coverage")
    assert kept is not None
    evidence = w.say(
        "Only {value} in 100 ({range}) are “{measure}”, where {promised} were promised.",
        value=view.figure(kept),
        range=view.plausibly(kept),
        measure=measure_name(view, facts),
        promised=promise(view),
    )
    in_all = view.finding(CODE, {})
    if group and in_all and in_all.status == "clear":
        evidence += " " + w.say("The overall figure hides this.")
    title = w.say("{name}: it is surer than it should be.", name=view.full_name(group))
    action = w.say("Double-check even its sure answers for this group.")
    if not group:
        action = w.say("Have the band of close calls set again, on {cases} like these.")
    brief, harmed = w.say("overconfidence"), finding.cases_harmed or 0
    return Item(group, view.name(group), brief, title, evidence, action, harmed, KEY, [finding])


def _method(view: View, facts: Abstention) -> Text:
    w = view.words
    text = w.say(
        "Split conformal prediction: a close call's set holds both outcomes or neither, and "
        "report-gen decide leaves it empty. The promise is --coverage, tested against its "
        "beta-binomial law."
    )
    sizes = {"set": w.number(facts.calibration_cases), "checked": w.number(facts.checked_cases)}
    rows = (
        w.say("A random {set} of the {cases} set the band; the other {checked} check it.", **sizes)
        if facts.halved
        else w.say("{set} separate {cases} set the band; the {checked} audited check it.", **sizes)
    )
    return Text(f"{text} {rows} {_answers(view, facts)}".strip(), w.say("Close calls."))


def _answers(view: View, facts: Abstention) -> str:
    if facts.shortfall or facts.checked_cases < FEW_CASES:
        return ""
    w, checked = view.words, facts.checked_cases
    both, neither = (
        round(overall(view, facts, metric).value * checked)
        for metric in ("unsure_rate", "empty_rate")
    )
    return w.say(
        "Sets with one answer: {one}; with both: {both}; with neither: {neither}.",
        one=w.number(checked - both - neither),
        both=w.number(both),
        neither=w.number(neither),
    )
