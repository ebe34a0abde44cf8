"""Prices a yes/no remedy's decisions against today's, on the same cases."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import msgspec
import numpy as np
from scipy.special import ndtri

from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import by_column, whole
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.remedies.choosing import Paired, Trial, paired
from report_gen.analyses.remedies.folds import Folds
from report_gen.analyses.remedies.members import protected_columns
from report_gen.cases import Cases
from report_gen.declarations.kinds import gap_in_rate
from report_gen.results import Audit, FigureIndex, Group
from report_gen.results.remedies import Effect, Remedy
from report_gen.stats.arrays import Flags, Floats, Ints, divide
from report_gen.stats.cutoffs import first_left_out, nearest_cutoff

NOTABLE_WIDENING = 0.2
"""Of the size of gap that matters."""
WIDENING_LEVEL = 0.05


class Bench:
    """`audited` are all the cases, and `folds` those of them that are dealt for cross-fitting."""

    def __init__(self, audited: Cases, folds: Folds[Cases], audit: Audit) -> None:
        self.audited, self.folds, self.cases, self.audit = audited, folds, folds.cases, audit
        self.settings, self.has_money = audit.settings, audit.settings.cost_per_yes is not None
        self.currency = "net_value" if self.has_money else "true_positives"
        self.mass = self.cases.mass
        self._tallies = {"": Tallies(self.cases, whole(self.cases))}

    def tallies(self, column: str = "") -> Tallies[Cases]:
        """By the groups that the audit shows, which thinning must not change."""
        if column not in self._tallies:
            grouping = by_column(self.audited.column(column))
            dealt = replace(grouping, codes=grouping.codes.take(self.folds.rows))
            self._tallies[column] = Tallies(self.cases, dealt)
        return self._tallies[column]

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
            today = float(mass.sum(where=self.cases.decision.take(rows.take(own))))
            if top:
                yes[own] = part > first_left_out(part, mass, today)
            else:
                yes[own] = part >= nearest_cutoff(part, mass, today)
        return yes

    def trial(self, remedy: Remedy, yes: Flags, columns: Iterable[str] = ()) -> Trial:
        """With its effects overall, on the protected groups and on those of these `columns`."""
        change = yes.astype(float) - self.cases.decision
        protected = [c.name for c in self.cases.groups if c.name in self.audit.protected]
        shown = dict.fromkeys(("", *columns, *protected))
        effects = tuple(effect for column in shown for effect in self._effects(column, change))
        widens = self._widened(change)
        remedy = msgspec.structs.replace(remedy, effects=effects + remedy.effects, widens=widens)
        return Trial(remedy, self.gain(yes))

    def gain(self, yes: Flags) -> Paired:
        """Without money, a yes costs what those that change find on average.

        So where ties or a target leave the number of yeses unequal, more yeses win nothing.
        """
        change = yes.astype(float) - self.cases.decision
        positive, moved = self.cases.positive, np.abs(change) * self.mass
        value, cost = self.settings.value_per_positive, self.settings.cost_per_yes
        if value is None or cost is None:
            value, cost = 1.0, float(divide(moved.sum(where=positive), moved.sum(), 0))
        return paired(self.cases, self.currency, change * (value * positive - cost), total=True)

    @cached_property
    def figures(self) -> FigureIndex:
        return FigureIndex(f for f in self.audit.estimates if f.analysis == "performance")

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
            hits, false, missed, clear = known
            after_hits = min(max(hits + more_found, 0), hits + missed)
            after_false = min(max(false + more_wrong, 0), false + clear)
            yield Effect(group, "yeses", hits + false, after_hits + after_false)
            yield Effect(group, "true_positives", hits, after_hits)
            yield Effect(group, "false_positives", false, after_false)
            if among := hits + missed:
                yield Effect(group, "recall", hits / among, after_hits / among)
            if among := false + clear:
                yield Effect(group, "false_positive_rate", false / among, after_false / among)

    @cached_property
    def _protected(self) -> list[Tallies[Cases]]:
        """A protected feature or searched column has no figures to show, but its gaps count."""
        audited = [column.name for column in self.cases.groups]
        return [
            self.tallies(column.name)
            if column.name in audited
            else Tallies(self.cases, by_column(column))
            for column in protected_columns(self.cases, self.audit.protected)
        ]

    def _widened(self, change: Floats) -> tuple[Group, ...]:
        """The groups whose recall or false positive gap grows beyond chance, and then matters."""
        cases, groups = self.cases, []
        tests = 2 * sum(len(tallies.grouping) for tallies in self._protected)
        for tallies in self._protected:
            (parents,) = tallies.grouping.parents
            is_widened = np.zeros(len(parents), bool)
            for among, harm in ((cases.positive, -1), (~cases.positive, 1)):
                today, moved = tallies.sums(cases.decision, among), tallies.sums(change, among)
                own, rest = tallies.mean_from(moved), tallies.rest_from(moved, parents)
                others = tallies.rest_from(today, parents).value
                before = harm * (tallies.mean_from(today).value - others)
                growth = harm * (own.value - rest.value)
                error = np.sqrt(sum(divide(m.variance * m.design_effect, m.n) for m in (own, rest)))
                # A gap that changes sides widens only by what it ends up larger.
                growth += 2 * np.minimum(before, 0)
                before = np.abs(before)
                sizes = self.settings.sizes
                size = np.array([gap_in_rate(sizes, 0, rate) for rate in others])
                is_widened |= (
                    (np.minimum(own.n, rest.n) >= FEWEST_TESTED)
                    & (before + growth >= size)
                    & (growth >= NOTABLE_WIDENING * size)
                    & (growth > -ndtri(WIDENING_LEVEL / tests) * error)
                )
            groups += [tallies.grouping.groups[place] for place in np.flatnonzero(is_widened)]
        return tuple(groups)
