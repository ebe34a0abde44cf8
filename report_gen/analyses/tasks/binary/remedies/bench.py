"""Prices a yes/no remedy's decisions against today's, on the same cases."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial

import msgspec
import numpy as np

from report_gen.analyses.remedies.choosing import PairedGain, Trial, paired
from report_gen.analyses.remedies.dealt import Dealt, widens
from report_gen.analyses.remedies.folds import Folds
from report_gen.cases import Cases
from report_gen.declarations.kinds import gap_in_rate
from report_gen.results import Audit, Group
from report_gen.results.questions.remedies import Effect, Remedy
from report_gen.stats.arrays import Flags, Floats, Ints, divide, sum_where
from report_gen.stats.cutoffs import first_left_out, nearest_cutoff


class Bench(Dealt[Cases]):
    def __init__(self, audited: Cases, folds: Folds[Cases], audit: Audit) -> None:
        super().__init__(audited, folds, audit)
        self.has_money = audit.settings.cost_per_yes is not None

    def without_money(self) -> "Bench":
        """The same cases, to be priced in true positives."""
        bench = copy(self)
        bench.has_money = False
        return bench

    def decided(self, fit_and_decide: Callable[[Flags, Ints], Flags]) -> Flags:
        return self.folds.cross_fit(fit_and_decide, self.cases.decision)

    def as_many(self, score: Floats, rows: Ints) -> Flags:
        """Decides these rows by another score, with as many yeses as they get today.

        That takes no outcomes. Under a budget it holds in each month, and is never exceeded.
        """
        top, month = self.cases.scoring.top, self.cases.month
        months = month.codes.take(rows) if top and month else np.zeros(len(rows), np.int8)
        yes = np.zeros(len(rows), bool)
        for code in np.flatnonzero(np.bincount(months)):
            own = np.flatnonzero(months == code)
            part, mass = score.take(own), self.mass[rows.take(own)]
            today = sum_where(mass, self.cases.decision.take(rows.take(own)))
            if top:
                yes[own] = part > first_left_out(part, mass, today)
            else:
                yes[own] = part >= nearest_cutoff(part, mass, today)
        return yes

    def trial(self, remedy: Remedy, yes: Flags, columns: Iterable[str] = ()) -> Trial:
        """Prices a remedy's decisions.

        With its effects overall, on the protected groups and on those of these `columns`.
        """
        change = yes.astype(float) - self.cases.decision
        shown = dict.fromkeys(("", *columns, *self.protected))
        effects = tuple(effect for column in shown for effect in self._effects(column, change))
        wider = self._widened(change)
        remedy = msgspec.structs.replace(remedy, effects=effects + remedy.effects, widens=wider)
        return Trial(remedy, self.gain(yes))

    def gain(self, yes: Flags) -> PairedGain:
        """The paired gain of these decisions over today's.

        Without money, a yes costs what those that change find on average. So where ties or a target
        leave the number of yeses unequal, more yeses win nothing.
        """
        change = yes.astype(float) - self.cases.decision
        positive, moved = self.cases.positive, np.abs(change) * self.mass
        value, cost = self.settings.value_per_positive, self.settings.cost_per_yes
        if value is None or cost is None or not self.has_money:
            value, cost = 1.0, float(divide(sum_where(moved, positive), moved.sum(), 0))
        currency = "net_value" if self.has_money else "true_positives"
        return paired(self.cases, currency, change * (value * positive - cost), total=True)

    def _effects(self, column: str, change: Floats) -> Iterator[Effect]:
        """`before` is the audit's own figure, so a group that has none gets no effect."""
        tallies, moved = self.tallies(column), change * self.mass
        found = tallies.total(moved * self.cases.positive)
        wrong = tallies.total(moved) - found
        counts = "true_positives", "false_positives", "false_negatives", "true_negatives"
        for group, more_found, more_wrong in zip(
            tallies.grouping.groups, found.tolist(), wrong.tolist(), strict=True
        ):
            known = [f.value for name in counts if (f := self.figures.estimate(name, group))]
            if len(known) < len(counts):
                continue
            hits, false, missed, clear = map(float, known)
            after_hits = min(max(hits + more_found, 0.0), hits + missed)
            after_false = min(max(false + more_wrong, 0.0), false + clear)
            yield Effect(group, "yeses", hits + false, after_hits + after_false)
            yield Effect(group, "true_positives", hits, after_hits)
            yield Effect(group, "false_positives", false, after_false)
            if among := hits + missed:
                yield Effect(group, "recall", hits / among, after_hits / among)
            if among := false + clear:
                yield Effect(group, "false_positive_rate", false / among, after_false / among)

    def _widened(self, change: Floats) -> tuple[Group, ...]:
        """The groups whose recall or false positive gap grows beyond chance, and then matters."""
        cases, groups = self.cases, []
        tests = 2 * sum(len(tallies.grouping) for tallies in self.of_protected)
        size_at = partial(gap_in_rate, self.settings.sizes, 0)
        for tallies in self.of_protected:
            is_widened = np.zeros(len(tallies.grouping), bool)
            for among, harm in ((cases.positive, -1), (~cases.positive, 1)):
                today, moved = tallies.sums(cases.decision, among), tallies.sums(change, among)
                is_widened |= widens(tallies, today, moved, harm, size_at, tests)
            groups += [tallies.grouping.groups[place] for place in np.flatnonzero(is_widened)]
        return tuple(groups)
