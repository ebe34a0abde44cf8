"""When does the model not know? The band of close calls, and whether to hold those cases back."""

from collections.abc import Sequence

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.report.blocks import Block, Part, Text
from report_gen.report.sections.abstention.groups import (
    band,
    by_outcome_and_group,
    class_name,
    figures,
    known,
    measure_name,
    overall,
    promise,
    sure_but_weak,
)
from report_gen.report.sections.abstention.phrases import (
    abstention_line,
    abstention_section,
    accuracy_when_unsure,
    conformal_split,
    too_few_line,
    too_many_to_review,
)
from report_gen.report.skill import is_useless, skill
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.abstention import Abstention, Shortfall
from report_gen.results.questions.remedies import best_remedy
from report_gen.results.tasks.binary import FEWEST_CHECKED, CloseCalls, close_calls

_MOST_TOLD = 3


def abstention_part(view: View) -> Part:
    w, facts = view.words, view.audit.abstention
    if facts is None:
        text = w.say("Telling when the model does not know takes scores that are probabilities.")
        return Part(method=[Text(text, w.say("Close calls."))])
    method, calls = [_method(view, facts)], close_calls(view.audit)
    if facts.shortfall or calls is None:
        lines = (
            [abstention_line(view, _refusal(view, facts.shortfall), "")] if facts.shortfall else []
        )
        return Part(lines=lines, method=method)
    gaps = [finding for finding in view.flagged if finding.code == COVERAGE_GAP]
    if not gaps and is_useless(view):
        return Part()
    if not gaps and (facts.checked_cases < FEWEST_CHECKED or skill(view) == "unproven"):
        return Part(lines=[too_few_line(view)])
    surest = sure_but_weak(view, facts)
    blocks: list[Block] = [
        Text(f"{_how_often(view, calls)} {_how_right(view, calls)}".strip()),
        *_gaps_told(view, facts, calls, gaps),
        *surest,
        *by_outcome_and_group(view, facts, measure_name(view, calls)),
    ]
    heading, has_advice = _heading(view, calls, gaps), calls.weaker or bool(surest)
    section = abstention_section(view, heading, blocks, gaps, has_advice=has_advice)
    line = abstention_line(view, _line(view, calls))
    # Beside a fault, advice against checking by hand would read as advice to trust the model.
    is_told = calls.weaker or view.audit.verdict != "fault"
    return Part([section], lines=[line] * is_told, method=method)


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


def _heading(view: View, calls: CloseCalls, gaps: Sequence[Finding]) -> str:
    w = view.words
    if calls.weaker:
        return w.say("Scores from {low} to {high} are too close to call", **band(view, calls))
    if groups := [gap.group for gap in gaps if gap.group]:
        return w.say(
            "The band of close calls holds less well for {names}", names=view.names(groups)
        )
    if gaps:
        return w.say("The band of close calls does not keep its promise")
    if not calls.holds_cutoff or view.audit.scoring.top:
        return w.say("Checking its least sure {cases} by hand is not advised")
    return w.say("Checking borderline {cases} by hand is not shown to help")


def _how_often(view: View, calls: CloseCalls) -> str:
    w = view.words
    values = {
        "n": view.figure(calls.share),
        "range": view.plausibly(calls.share),
        **band(view, calls),
    }
    if calls.holds_cutoff:
        return w.say(
            "About {n} of 100 {cases} ({range}) score from {low} to {high}: too close to call.",
            **values,
        )
    return w.say(
        "About {n} of 100 {cases} ({range}) score from {low} to {high}, which this method treats "
        "as close calls. Your decisions turn elsewhere, so these are no close calls for you.",
        **values,
    )


def _how_right(view: View, calls: CloseCalls) -> str:
    w, there, elsewhere = view.words, calls.accuracy, calls.accuracy_elsewhere
    if not (there and elsewhere):
        return ""
    sentences = [accuracy_when_unsure(view, there, elsewhere)]
    if calls.advised and best_remedy(view.audit.remedies):
        sentences.append(w.say("While today's rule stays, you could leave them to a person."))
    elif calls.advised:
        sentences.append(w.say("You could let a person decide those, without the model's answer."))
    elif calls.weaker:
        sentences.append(too_many_to_review(view))
    elif view.audit.scoring.top:
        sentences.append(w.say("With a budget, the top scores get the {yeses} all the same."))
    return " ".join(sentences)


def _line(view: View, calls: CloseCalls) -> str:
    w, n = view.words, view.figure(calls.share)
    if not calls.share.value:
        return w.say("None of the {cases} checked was too close to call.")
    if calls.advised and not best_remedy(view.audit.remedies):
        return w.say("{n} in 100 {cases} are borderline; a person could review them.", n=n)
    if calls.weaker:
        return w.say("{n} in 100 {cases} are borderline.", n=n)
    if not calls.holds_cutoff or view.audit.scoring.top:
        return w.say("Checking its least sure {cases} by hand is not advised.")
    return w.say("Checking borderline {cases} by hand is not shown to help.")


def _evidence(view: View, facts: Abstention, calls: CloseCalls, finding: Finding) -> str:
    kept = known(figures(view, facts.bar, finding.group), "coverage")
    if kept is None:
        return ""
    return view.words.say(
        "Only {value} in 100 ({range}) are “{measure}”, where {promised} were promised.",
        value=view.figure(kept),
        range=view.plausibly(kept),
        measure=measure_name(view, calls),
        promised=promise(view),
    )


def _gaps_told(
    view: View, facts: Abstention, calls: CloseCalls, gaps: Sequence[Finding]
) -> list[Block]:
    w, told = view.words, []
    of_faults = view.explained_by(view.faults)
    for gap in gaps[:_MOST_TOLD]:
        text = _evidence(view, facts, calls, gap)
        if gap in of_faults:
            text += " " + w.say("That comes from the fault in the scores.")
        lead = f"{view.full_name(gap.group)}."
        told.append(Text(text, lead, style="flagged"))
    notes = []
    in_all = view.finding(COVERAGE_GAP, {})
    if gaps and in_all and in_all.status == "clear":
        notes.append(w.say("The promise holds overall, which hides this."))
    if any(gap.group and gap not in of_faults for gap in gaps):
        notes.append(
            w.say(
                "It is a trade-off: one band serves all {cases}, so even right scores fall short "
                "in a group that is harder to call."
            )
        )
    return [*told, *[Text(" ".join(notes))] * bool(notes)]


def _method(view: View, facts: Abstention) -> Text:
    w = view.words
    text = w.say(
        "Split conformal prediction: a close call's set holds both outcomes or neither. "
        "report-gen decide leaves it empty where that is advised, or with --hold-close-calls. The "
        "promise is --coverage, tested against its beta-binomial law."
    )
    text = f"{text} {conformal_split(view, facts)} {_answers(view, facts)}"
    return Text(text.strip(), w.say("Close calls."))


def _answers(view: View, facts: Abstention) -> str:
    if facts.shortfall or facts.checked_cases < FEWEST_CHECKED or view.settings.weight:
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
