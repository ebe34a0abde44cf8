"""What own cut-offs would gain and cost, and the box on page one that asks for the decision."""

from collections.abc import Sequence
from typing import NamedTuple

from report_gen.report.blocks import Decision, Text
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.options import AUDITED, KEY, Option, change, names, price
from report_gen.report.view import View
from report_gen.results import Finding, Group
from report_gen.results.cutoffs import flagged_labels

_MANY_GROUPS, _FEW_OF_THEM = 8, 0.25
_FAR_FROM_THE_AIM = 0.05


class Effect(NamedTuple):
    """A change in one count of `Price`, for a group or in all."""

    kind: str
    group: Group
    size: int

    @property
    def is_gain(self) -> bool:
        return self.size > 0 if self.kind == "found" else self.size < 0


class Offer(NamedTuple):
    option: Option
    on_faults: list[Effect]
    """What it does to each flagged fault of its column, missed positives first."""


def offer_for(view: View, column: str, gaps: Sequence[Finding]) -> Offer:
    """Where a few of many groups are flagged, the others are left alone."""
    groups, labels = view.groups(column), flagged_labels(view.flagged, column)
    only = [group for group in groups if group[column] in labels]
    is_few = len(groups) >= _MANY_GROUPS and len(only) <= _FEW_OF_THEM * len(groups)
    option = Option("observed", column, only if is_few else ())
    own = [gap for gap in gaps if list(gap.group) == [column]]
    effects = [
        _effect(view, option, "found" if gap.code == "recall-gap" else "wrong", gap.group)
        for gap in own
    ]
    return Offer(option, sorted(effects, key=lambda effect: effect.kind))


def _effect(view: View, option: Option, kind: str, group: Group) -> Effect:
    return Effect(kind, group, getattr(change(view, option, group), kind))


def _main_effects(view: View, offer: Offer) -> list[Effect]:
    """The worst fault of each kind that it eases, and the group that loses most positives."""
    eased = [effect for effect in offer.on_faults if effect.is_gain]
    firsts = [next((e for e in eased if e.kind == kind), None) for kind in ("found", "wrong")]
    found = (_effect(view, offer.option, "found", g) for g in view.groups(offer.option.column))
    loser = min(found, key=lambda effect: effect.size)
    # Beside a price in wrong yeses, a loss of under a tenth of the gain would only distract.
    in_all = change(view, offer.option)
    least = max(in_all.found, 0) / 10 if in_all.wrong > 0 else 0
    return [*filter(None, firsts), *[loser] * (-loser.size > least)]


def phrase(view: View, effect: Effect) -> str:
    w, n = view.words, abs(effect.size)
    who = w.say("for {name}", name=view.name(effect.group)) if effect.group else w.say("in all")
    if effect.kind == "wrong" and effect.size > 0:
        return w.say_n("{n} more wrong yes {who}", "{n} more wrong yeses {who}", n, who=who)
    if effect.kind == "wrong":
        return w.say_n("{n} wrong yes fewer {who}", "{n} fewer wrong yeses {who}", n, who=who)
    if effect.size > 0:
        return w.say_n(
            "{n} more {positive} found {who}", "{n} more {positives} found {who}", n, who=who
        )
    return w.say_n(
        "{n} {positive} fewer found {who}", "{n} fewer {positives} found {who}", n, who=who
    )


def balance(view: View, offer: Offer, link: str = "") -> list[Text]:
    w, option, effects = view.words, offer.option, _main_effects(view, offer)
    found, wrong = (_effect(view, option, kind, {}) for kind in ("found", "wrong"))
    # A total is left out where the change named for a group already accounts for it.
    named = [0, *(effect.size for effect in effects if effect.kind == "found")]
    is_told = found.size in named or 0 < found.size < max(named)
    effects += [found] * (not is_told) + [wrong] * bool(wrong.size)
    gains = [phrase(view, effect) for effect in effects if effect.is_gain]
    costs = [phrase(view, effect) for effect in effects if not effect.is_gain]
    if (net := options.earned(view, change(view, option))) > 0:
        gains.append(w.say("{sum} more earned", sum=options.money(view, net)))
    elif net < 0:
        costs.append(w.say("{sum} less earned", sum=options.money(view, -net)))
    lead = w.say("Gain from one per {column}:", column=view.column(option.column))
    if option.only:
        lead = w.say("Gain from changing only {names}:", names=names(view, option.only))
    gain, cost = (w.listed(side or [w.say("none on these {cases}")]) for side in (gains, costs))
    text = f"{cost}. {_from_the_aim(view, option)}".strip()
    return [Text(f"{gain}.", lead), Text(text, w.say("Price:"), link)]


def _from_the_aim(view: View, option: Option) -> str:
    """Said where one shared cut-off with the same aim would cost over a third as much."""
    w, aim, recall = view.words, view.settings.recall_aim, view.estimate("recall")
    if option.only or not recall or abs(recall.value - aim) < _FAR_FROM_THE_AIM:
        return ""
    own, shared = (
        moved.wrong if aim > recall.value else -moved.found
        for moved in (change(view, option), change(view, Option("observed")))
    )
    if not 0 < own < 3 * shared:
        return ""
    values = {"aim": options.target(view), "n": view.figure(recall)}
    if view.settings.target_recall is None:
        return w.say(
            "Much of that comes from this report's default aim, to find {aim} in 100 instead of "
            "{n}.",
            **values,
        )
    return w.say("Much of that comes from aiming to find {aim} in 100 instead of {n}.", **values)


def drawbacks(view: View, offer: Offer, other: Option | None = None) -> list[str]:
    w, option, sentences = view.words, offer.option, []
    if worse := [effect for effect in offer.on_faults if effect.size and not effect.is_gain]:
        worst = max(worse, key=lambda effect: abs(effect.size))
        effect = phrase(view, worst)
        sentences.append(w.say("The change makes a flagged fault worse: {effect}.", effect=effect))
        if other and _effect(view, other, worst.kind, worst.group).size * worst.size > 0:
            sentences.append(w.say("So does the other one in the table."))
    if any(view.is_flagged("calibration-gap", group) for group in option.only):
        sentences.append(w.say("It is a stopgap, to drop once the scores are corrected."))
    if everyone := [
        group
        for group in option.only or view.groups(option.column)
        if sum(price(view, AUDITED, group))
        < sum(price(view, option, group))
        == view.count("cases", group)
    ]:
        sentences.append(
            w.say("For {names}, all {cases} would get a yes.", names=names(view, everyone))
        )
    return sentences


def caution(view: View, offer: Offer, other: Option | None = None) -> Text:
    w = view.words
    law = w.say("Cut-offs that differ by sex, race, age or the like can be unlawful: ask a lawyer.")
    return Text(" ".join([*drawbacks(view, offer, other), law]), w.say("Take care."))


def decision(view: View, offer: Offer) -> Decision:
    w, option = view.words, offer.option
    heading = w.say(
        "Your decision: one cut-off for everyone, or one per {column}?",
        column=view.column(option.column),
    )
    in_money = view.settings.cost_per_yes is not None
    other = options.BEST if in_money else Option("as_many_yeses", option.column)
    if option.only:
        heading = w.say(
            "Your decision: one cut-off for everyone, or a separate one for {names}?",
            names=names(view, option.only),
        )
        other = Option("observed", option.column)
    effects = [*offer.on_faults[:1], *reversed(_main_effects(view, offer))]
    effects[1:1] = [effect for effect in offer.on_faults if not effect.is_gain]
    parts = [(effect.kind, effect.group) for effect in effects]
    parts = [part for place, part in enumerate(parts) if part not in parts[:place]]
    table = options.totals_table(view, [AUDITED, option, other], parts=parts[:2])
    return Decision(heading, [*balance(view, offer, KEY), table, caution(view, offer, other)])
