"""All that page one has to say, in order of weight, before any of it is cut to length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from report_gen.declarations.history import DROP
from report_gen.report.blocks import Action, Headline, Part, Story, Text, Tone, Trend
from report_gen.report.front.grounds import Wording, wording
from report_gen.report.front.stories import (
    action_for,
    all_stories,
    answers,
    is_aside,
    is_of_challenger,
)
from report_gen.report.view import View
from report_gen.results.questions.cutoffs import GAPS
from report_gen.results.verdict import DOUBTS, UNUSABLE, VERDICTS, grounds, has_collapsed

_SAID_ELSEWHERE = ("few-decide", "too-few", "one-sided", "not-compared", "rows-left-out")
"""Beside a weightier ground, the warnings and limits of the sections cover these."""
MOST_ACTIONS, _MOST_TO_CHECK = 3, 2
_CAN_WAIT = ("check-dropped", "no-outcomes")
"""Their actions come last."""


@dataclass(frozen=True)
class Content:
    label: str
    headline: str
    tone: Tone
    trend: Trend
    rules: Headline | None
    warnings: list[Text]
    stories: list[Story]
    """Every one, whether or not it is worth telling."""
    moot: bool
    """The model cannot be used at all, so the stories are only counted."""
    doubted: bool
    """The data is in doubt, and with it every figure."""
    actions: list[Action]


def content(view: View, parts: Sequence[Part], sound: str) -> Content:
    """All that page one has to say, before it is cut to length.

    `sound` is the headline where nothing speaks against the model, if not the usual one.
    """
    w, held = view.words, grounds(view.audit, view.figures)
    first = held[0] if held else ""
    if first == "no-outcomes":  # which is no news to whoever asked, where anything else is
        first = next((ground for ground in held if VERDICTS[ground] == "uneven"), first)
    stories = _deciding_one_early(held, all_stories(view, parts))
    rules = next((part.verdict for part in parts if part.verdict), None)
    worded = {ground: words for ground in held if (words := wording(view, ground))}
    moot = any(ground in UNUSABLE and ground != "weak" for ground in held) or first == "too-good"
    collapsed = first not in DOUBTS and has_collapsed(view.audit, view.figures)
    advising = [] if moot or collapsed else parts

    if first in worded:
        label, headline = worded[first][:2]
    elif stories:
        label, headline = _label(view, first, stories), _headline(view, first, stories, advising)
    elif rules and first:
        is_met = first == "rule-undecided"
        label = w.say("Cannot tell yet") if is_met else w.say("Rule not met")
        headline, rules = rules.headline, replace(rules, headline="")
    else:
        label, headline = w.say("No fault found"), sound or _works(view)

    others = [words for g, words in worded.items() if g != first and g not in _SAID_ELSEWHERE]
    warnings = [Text("", words.headline, words.action.link, "warning") for words in others]
    trend = next((part.trend for part in parts if part.trend), None)
    return Content(
        label=label,
        headline=headline,
        tone=_tone(held, stories),
        trend=trend or Trend("first", w.say("First report: nothing to compare with.")),
        rules=rules,
        warnings=[*warnings, *(warning for part in parts for warning in part.warnings)],
        stories=stories,
        moot=moot,
        doubted=first in DOUBTS,
        actions=_after_a_collapse(view, worded)
        if collapsed
        else _actions(view, held, worded, [] if moot else stories, advising),
    )


def _works(view: View) -> str:
    if view.columns:
        return view.words.say("The model works, and no group is shown to do worse.")
    return view.words.say("The model works overall.")


def _deciding(ground: str, stories: Sequence[Story]) -> Story | None:
    """The story of the fault or the drop that decided the verdict."""
    if ground == "drop":
        return next((s for s in stories if any(f.code == DROP for f in s.findings)), None)
    return next((s for s in stories if ground == s.nature == "fault"), None)


def _deciding_one_early(held: Sequence[str], stories: list[Story]) -> list[Story]:
    """However many protected gaps come before it, it is told second at the latest."""
    deciding = next(filter(None, (_deciding(ground, stories) for ground in held)), None)
    if deciding is None or deciding is stories[0]:
        return stories
    return [stories[0], deciding, *(story for story in stories[1:] if story is not deciding)]


def _tone(held: Sequence[str], stories: Sequence[Story]) -> Tone:
    if not held:
        return "calm"
    is_grave = "rule-not-met" in held or any(story.protected for story in stories)
    return "alarm" if VERDICTS[held[0]] == "fault" or is_grave else "unsure"


def _label(view: View, ground: str, stories: Sequence[Story]) -> str:
    w = view.words
    if ground == "fault":
        return w.say("Fault found")
    if ground == "drop":
        return w.say("Fault found: it has got worse")
    if view.audit.approval and view.audit.approval.status == "not_met":
        return w.say("Rule not met")
    if all(map(is_of_challenger, stories)):
        return w.say("Only the second model is flagged")
    if all(map(is_aside, stories)) and view.audit.data.has_outcomes:
        return w.say("No fault found, but uneven")
    return (
        w.say("Something has changed") if stories[0].nature == "change" else w.say("Uneven burden")
    )


def _headline(view: View, ground: str, stories: Sequence[Story], parts: Sequence[Part]) -> str:
    """The first story's, and that of the verdict's own ground if a protected gap came before it."""
    first, deciding = stories[0], _deciding(ground, stories) or stories[0]
    if deciding is not first:
        return f"{first.headline} {deciding.headline}"
    if is_aside(first) and first.findings and first.findings[0].code in GAPS:
        return f"{first.headline} {view.words.say('That comes from one cut-off for all.')}"
    action = action_for(first, parts)
    return f"{first.headline} {action.ready if action else ''}".strip()


def _after_a_collapse(view: View, worded: dict[str, Wording]) -> list[Action]:
    """Nothing is worth mending in the model until the data is known to be right."""
    w = view.words
    what = w.say("first check that its answers and the outcomes were matched and exported rightly.")
    why = w.say("It worked before, and so sudden a fall often comes from the data.")
    check = Action("data-team", what, why, "history")
    direction = [worded["reversed"].action] if "reversed" in worded else []
    rebuild = w.say("Rebuild it only if the data proves right.")
    return [check, *direction, Action("you", w.say("do not rely on it until then."), rebuild)]


def _actions(
    view: View,
    held: Sequence[str],
    worded: dict[str, Wording],
    stories: Sequence[Story],
    parts: Sequence[Part],
) -> list[Action]:
    w, first = view.words, next((ground for ground in held if ground != "no-outcomes"), "")
    if first in DOUBTS:  # nothing else is worth doing on such data
        doubts = [words for ground, words in worded.items() if ground in DOUBTS]
        checks = [each.action for each in doubts] + [each.second for each in doubts if each.second]
        return [*checks[:2], Action("you", w.say("do not rely on these figures yet."))]
    urgent = [words.action for g, words in worded.items() if g in UNUSABLE or g == first]
    standing = [story for story in stories if not view.waived_until(story.findings)]
    offered = [action for part in parts for action in part.actions]
    actions = [*urgent, *filter(None, (action_for(story, parts) for story in standing))]
    approval = view.audit.approval
    if approval and approval.status == "not_met":
        what = w.say("do not sign the model off as it is.")
        actions.insert(len(urgent), Action("you", what))
    elif approval and approval.status == "undecided":
        actions.append(Action("you", w.say("wait for more {cases} before approving it.")))
    if first == "fault" and _may_lack_outcomes(view, parts):
        what = w.say("first check that all the outcomes are in.")
        actions.insert(0, Action("data-team", what, link="history", standing="proven"))
    if first != "too-few":
        waived = [story for story in stories if story not in standing]
        actions += [a for a in offered if not any(answers(a, story) for story in waived)]
    ahead = len(urgent) + bool(approval and approval.status == "not_met")
    ahead += any(story.protected for story in standing[:1])
    places = {"proven": 0, "held-back": 1, "usual": 1, "minor": 2}
    actions[ahead:] = sorted(actions[ahead:], key=lambda action: places[action.standing])
    actions += [worded[ground].action for ground in _CAN_WAIT if ground in worded]
    actions = [action for action in actions if action.standing != "minor"] or actions
    actions = list({(action.who, action.what): action for action in actions}.values())
    if any(action.is_the_owners for action in actions[:MOST_ACTIONS]) or (actions and not held):
        return actions[:MOST_ACTIONS]
    return [*actions[: MOST_ACTIONS - 1], Action("you", _meanwhile(view, held, standing))]


def _may_lack_outcomes(view: View, parts: Sequence[Part]) -> bool:
    """Outcomes have only now fallen short in all cases, as they do when they are recorded late."""
    is_new = any(part.trend and part.trend.fault_since == view.audit.data.period for part in parts)
    is_short = any(not fault.group and fault.direction == "too_high" for fault in view.faults[:1])
    return is_new and is_short and view.audit.data.period is not None


def _meanwhile(view: View, held: Sequence[str], stories: Sequence[Story]) -> str:
    """What the owner does, where every step is someone else's."""
    w = view.words
    if not held:
        return w.say("nothing needs changing now.")
    if any(ground in UNUSABLE for ground in held):
        return w.say("do not rely on it until then.")
    if view.audit.model and view.audit.model.baseline and VERDICTS[held[0]] == "fault":
        return w.say("do not put it to use uncorrected.")
    if VERDICTS[held[0]] == "uneven":
        return w.say("keep using it, and watch the next report.")
    faults = view.faults
    # Picking cases for review by a protected column would itself treat people differently.
    is_plain = faults and not any(s.nature == "change" or s.protected for s in stories)
    if is_plain and not all(fault.group for fault in faults):
        return w.say("meanwhile, do not take its scores at face value.")
    if is_plain and len(faults) <= _MOST_TO_CHECK:
        names = view.names(fault.group for fault in faults)
        return w.say("meanwhile, have someone check its answers for {names}.", names=names)
    return w.say("meanwhile, have someone spot-check its answers.")
