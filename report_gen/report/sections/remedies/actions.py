"""Page one's "What to do": the recommended remedy, and what is left to the model's team."""

from collections.abc import Sequence
from dataclasses import replace

from report_gen.report.blocks import Action
from report_gen.report.sections.remedies.phrases import KEY, is_overall, threshold, worth, would
from report_gen.report.view import View
from report_gen.results import Finding, Group
from report_gen.results.questions.remedies import Remedy, best_remedy


def actions(view: View) -> list[Action]:
    w, remedies = view.words, view.audit.remedies
    best = best_remedy(remedies)
    correction = next((remedy for remedy in remedies if remedy.key == "recalibrate"), None)
    is_replaced = bool(
        best and best.key == "challenger" and correction and correction.reason == "beaten"
    )
    found = [_recommended(view, best, correction if is_replaced else None)] if best else []
    found = [replace(action, standing="proven") for action in found]
    if correction:
        found += _for_stand_ins(view, correction)
        if correction.reason not in (None, "protected") and not is_replaced:
            found.append(_uncorrected(view, correction, best))
    others = [remedy for remedy in remedies if remedy.key in ("cut-off", "challenger")]
    found += [_at_a_price(view, remedy) for remedy in others if remedy.reason == "widens-gap"]
    if not found and any(remedy.key == "cut-off" and remedy.gain for remedy in others):
        why = w.say("No other was shown to earn more.")
        found.append(Action("you", w.say("keep the cut-off as it is."), why, KEY, standing="minor"))
    return found


def _faults(view: View, groups: Sequence[Group]) -> list[Finding]:
    """The findings of the faults in these groups that a correction is fitted for."""
    causes = (c for c in view.faults if c.direction != "ranking")
    return view.explained_by([cause for cause in causes if cause.group in groups])


def _corrected(view: View, correction: Remedy) -> list[Finding]:
    return _faults(view, [*[{}] * is_overall(view, correction), *correction.groups])


def _recommended(view: View, remedy: Remedy, beaten: Remedy | None) -> Action:
    w, why = view.words, worth(view, remedy)
    groups = view.names(remedy.groups, 1) if remedy.groups else ""
    if remedy.key == "recalibrate":
        what = w.say("correct the scores for {names}.", names=groups)
        if not groups or is_overall(view, remedy):
            what = w.say("correct all the scores.")
        ready = w.say("A correction is ready.")
        return Action("model-team", what, why, KEY, _corrected(view, remedy), ready)
    if remedy.key == "cut-off":
        what = w.say("move the cut-off to {cutoff}.", cutoff=threshold(view, remedy))
        if remedy.threshold is None:
            what = w.say("stop the {yeses}: they cost more than they bring.")
        return Action("you", what, why, KEY)
    if remedy.key == "own-model":
        what = w.say("give {names} a model of its own.", names=groups)
        causes = [
            c
            for c in view.audit.causes
            if c.group in remedy.groups and c.code in ("ranking-gap", "accuracy-gap")
        ]
        return Action("model-team", what, why, KEY, view.explained_by(causes))
    findings = _corrected(view, beaten) if beaten else []
    return Action("model-team", w.say("switch to the second model."), why, KEY, findings)


def _find_out(view: View, groups: Sequence[Group]) -> str:
    w = view.words
    if not groups:
        return w.say("find out why the scores are wrong.")
    return w.say("find out why the scores are wrong for {names}.", names=view.names(groups, 1))


def _uncorrected(view: View, correction: Remedy, best: Remedy | None) -> Action:
    w, findings = view.words, _corrected(view, correction)
    if correction.reason == "action":
        what = w.say("leave a random few alone, and compare.")
        why = w.say("Do not correct the scores before that: it could undo what works.")
        return Action("model-team", what, why, KEY, findings)
    if correction.reason == "widens-gap":
        why = f"{w.say('A correction was tried.')} {_gain_and_harm(view, correction)}"
        what = _find_out(view, correction.groups)
        return Action("model-team", what, why, KEY, findings, standing="held-back")
    if correction.reason == "one-sided":
        why = w.say("No correction can be tested, as many outcomes are never known.")
    elif correction.reason == "beaten" and best and best.key == "cut-off":
        why = w.say("A correction would help too, but needs a cut-off of its own.")
    elif correction.reason == "beaten":
        why = w.say("A correction would help too.")
    elif correction.gain and correction.gain.metric == "true_positives":
        why = w.say("A correction was tried, and is not shown to find more {positives}.")
    else:
        why = w.say("A correction was tried, and is not shown to help.")
    return Action("model-team", _find_out(view, correction.groups), why, KEY, findings)


def _for_stand_ins(view: View, correction: Remedy) -> list[Action]:
    return [
        Action(
            "model-team",
            _find_out(view, [each.group]),
            view.words.say(
                "No correction is offered, as that group nearly tells their {column}.",
                column=view.spoken(*each.protected),
            ),
            KEY,
            _faults(view, [each.group]),
        )
        for each in correction.stand_ins
    ]


def _at_a_price(view: View, remedy: Remedy) -> Action:
    w = view.words
    what = w.say("weigh a switch to the second model.")
    if remedy.key == "cut-off":
        what = w.say("weigh a move of the cut-off.")
    why = _gain_and_harm(view, remedy)
    return Action("you-with-a-lawyer", what, why, KEY, standing="held-back")


def _gain_and_harm(view: View, remedy: Remedy) -> str:
    assert remedy.gain is not None
    return view.words.say(
        "It would {gain}, but widen the gap for {names}.",
        gain=would(view, remedy.gain),
        names=view.name(remedy.widens[0]),  # its section names them all
    )
