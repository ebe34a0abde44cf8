"""Cut-offs that even out recall: who would gain and who would lose. The choice is the owner's."""

from collections.abc import Sequence

from report_gen.report.blocks import Action, Block, Text
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.charts import trade_off_chart
from report_gen.report.sections.cutoffs.options import (
    AUDITED,
    KEY,
    CutOffOption,
    change,
    price,
)
from report_gen.report.sections.remedies import phrases
from report_gen.report.view import View
from report_gen.results import Finding, Group
from report_gen.results.questions.cutoffs import own_rule
from report_gen.results.questions.remedies import Remedy, best_remedy

MOST_GROUPS = 8
_NEARLY_ALL = 0.95


class Offer:
    """The `per-group` remedy, as fitted to all the cases, so that its cut-offs give its counts."""

    def __init__(self, view: View, remedy: Remedy, gaps: Sequence[Finding]) -> None:
        assert remedy.column is not None
        self.view, self.remedy, self.column = view, remedy, view.column(remedy.column)
        self.option = CutOffOption(own_rule(view.settings), remedy.column)
        self.groups = options.with_cutoff(view, self.option)
        self._gaps = [gap for gap in gaps if gap.group in self.groups]
        self.in_all = change(view, self.option)

    def heading(self) -> str:
        w, winner = self.view.words, self._winner()
        if winner is None:
            return w.say("A cut-off per {column} would not ease the gaps", column=self.column)
        return w.say(
            "A cut-off per {column} would {effect}, {total}",
            column=self.column,
            effect=self._eases(winner),
            total=self._total(),
        )

    def blocks(self) -> list[Block]:
        view, w = self.view, self.view.words
        aim = w.say(
            "Each {column} could have its own cut-off, set to find the same share of its "
            "{positives} with about as many {yeses} in all as today.",
            column=self.column,
        )
        if view.settings.target_recall:
            aim = w.say(
                "Each {column} could have its own cut-off, set to find {n} of every 100 "
                "{positives}.",
                column=self.column,
                n=options.target(view),
            )
        shown = view.shown(self.groups, MOST_GROUPS)
        note = w.say("report-gen decide --remedy per-group applies these.")
        if len(shown) < len(self.groups):
            note += " " + w.say("Only the flagged and the largest groups are shown.")
        text = [
            aim,
            options.against_today(view, self.option),
            *self._held_back(),
            *self._drawbacks(),
        ]
        return [
            Text(" ".join(text), w.say("Your choice.")),
            trade_off_chart(view, self.option, shown),
            options.groups_table(view, self.option, shown, note),
        ]

    def action(self, findings: Sequence[Finding]) -> Action | None:
        """None where page one should not offer it."""
        view, w, winner = self.view, self.view.words, self._winner()
        has_more_to_do = best_remedy(view.audit.remedies) or view.audit.verdict == "fault"
        is_asked_for = view.settings.target_recall is not None
        if winner is None or self._nearly_all_yes() or self.remedy.widens:
            return None
        if has_more_to_do and not is_asked_for:
            return None
        what = w.say("choose one cut-off, or one per {column}.", column=self.column)
        is_refused = view.audit.approval and view.audit.approval.status == "not_met"
        if not (is_asked_for or is_refused) and self._is_costly():
            what = w.say("keep one cut-off, unless evenness matters more.")
        why = w.say(
            "A cut-off for each {column} would {effect}, {total}.",
            column=self.column,
            effect=self._eases(winner),
            total=self._total(),
        )
        return Action("you", what, why, KEY, findings)

    def _winner(self) -> Finding | None:
        """The flagged gap that it eases most, among those of missed positives if there is one."""
        eased = [gap for gap in self._gaps if round(self._easing(gap)) > 0]
        return max(eased, key=lambda g: (g.code == "recall-gap", self._easing(g)), default=None)

    def _easing(self, gap: Finding) -> float:
        moved = change(self.view, self.option, gap.group)
        return moved.found if gap.code == "recall-gap" else -moved.wrong

    def _eases(self, gap: Finding) -> str:
        w, n, name = self.view.words, round(self._easing(gap)), self.view.name(gap.group)
        if gap.code == "recall-gap":
            return w.say_n(
                "find {n} more {positive} for {name}",
                "find {n} more {positives} for {name}",
                n,
                name=name,
            )
        return w.say_n(
            "spare {n} {false_alarm} for {name}",
            "spare {n} {false_alarms} for {name}",
            n,
            name=name,
        )

    def _is_costly(self) -> bool:
        if self.view.settings.cost_per_yes is not None:
            return options.earned(self.view, self.in_all) < 0
        return round(self.in_all.found) < 0

    def _total(self) -> str:
        """Its price in all. No gain in money is credited to it: a shared move may earn more."""
        view, w = self.view, self.view.words
        found, wrong = map(round, self.in_all)
        if view.settings.cost_per_yes is not None and self._is_costly():
            return w.say(
                "but earn {sum} less", sum=options.money(view, -options.earned(view, self.in_all))
            )
        if found < 0 and (winner := self._winner()) and winner.code == "recall-gap":
            return w.say("but {n} fewer elsewhere", n=w.number(round(self._easing(winner)) - found))
        if found < 0:
            return w.say("but miss {n} more in all", n=w.number(-found))
        if wrong > 0:
            return w.say_n(
                "but add {n} {false_alarm} in all", "but add {n} {false_alarms} in all", wrong
            )
        loser = min(self.groups, key=lambda group: change(view, self.option, group).found)
        if (lost := -round(change(view, self.option, loser).found)) > 0:
            name, winner = view.name(loser), self._winner()
            if winner and winner.group == loser:
                return w.say("but miss {n} more there", n=w.number(lost))
            return w.say("but miss {n} more for {name}", n=w.number(lost), name=name)
        return w.say("at no cost on these {cases}")

    def _held_back(self) -> list[str]:
        """Only the range, since the heading has the figure that the table's counts add up to."""
        view, w, gain = self.view, self.view.words, self.remedy.gain
        if gain is None or (gain.metric == "true_positives" and view.settings.target_recall):
            return []
        low, high = ("+" * (x > 0) + phrases.amount(view, gain, x) for x in (gain.low, gain.high))
        span = w.say("{low} to {high}", low=low, high=high)
        if gain.metric == "net_value":
            return [w.say("Tested on other {cases}, earnings likely change by {span}.", span=span)]
        return [
            w.say("Tested on other {cases}, the number found likely changes by {span}.", span=span)
        ]

    def _nearly_all_yes(self) -> list[Group]:
        view = self.view
        return [
            group
            for group in self.groups
            if (yeses := sum(price(view, self.option, group))) > sum(price(view, AUDITED, group))
            and yeses >= _NEARLY_ALL * view.mass(group)
        ]

    def _drawbacks(self) -> list[str]:
        view, w, sentences = self.view, self.view.words, []
        if worse := [gap.group for gap in self._gaps if round(self._easing(gap)) < 0]:
            sentences.append(
                w.say("It makes a flagged gap worse for {names}.", names=view.names(worse))
            )
        if everyone := self._nearly_all_yes():
            sentences.append(
                w.say(
                    "For {names}, nearly all {cases} would be {acted}.", names=view.names(everyone)
                )
            )
        if widens := self.remedy.widens:
            sentences.append(
                w.say(
                    "It widens the gap for {names}: ask a lawyer first.", names=view.names(widens)
                )
            )
        return sentences
