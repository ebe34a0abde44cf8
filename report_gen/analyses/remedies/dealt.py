"""What pricing a remedy takes for any kind of outcome: the dealt cases, by group."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Generic

import numpy as np
from scipy.special import ndtri

from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import by_column, whole
from report_gen.analyses.core.split_half import AnyCases
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.remedies.folds import Folds
from report_gen.analyses.remedies.stand_ins import protected_columns, stand_in
from report_gen.results import Audit, FigureIndex, Group
from report_gen.results.ledger import RARE
from report_gen.stats.arrays import Flags, Floats, Ints, divide
from report_gen.stats.grouped.sums import Sums

NOTABLE_WIDENING = 0.2
"""Of the size of gap that matters."""
WIDENING_LEVEL = 0.05


class Dealt(Generic[AnyCases]):
    """`audited` are all the cases, and `folds` those of them that are dealt for cross-fitting."""

    def __init__(self, audited: AnyCases, folds: Folds[AnyCases], audit: Audit) -> None:
        self.audited, self.folds, self.cases, self.audit = audited, folds, folds.cases, audit
        self.settings, self.mass = audit.settings, self.cases.mass
        self.protected = [c.name for c in self.cases.groups if c.name in audit.protected]
        self._tallies = {"": Tallies(self.cases, whole(self.cases))}

    def tallies(self, column: str = "") -> Tallies[AnyCases]:
        """The dealt cases by the groups that the audit shows, which thinning must not change."""
        if column not in self._tallies:
            grouping = by_column(self.audited.column(column))
            dealt = replace(grouping, codes=grouping.codes.take(self.folds.rows))
            self._tallies[column] = Tallies(self.cases, dealt)
        return self._tallies[column]

    @cached_property
    def of_protected(self) -> list[Tallies[AnyCases]]:
        """The dealt cases by each protected column.

        A protected feature or searched column has no figures to show, but its gaps count.
        """
        audited = [column.name for column in self.cases.groups]
        return [
            self.tallies(column.name)
            if column.name in audited
            else Tallies(self.cases, by_column(column))
            for column in protected_columns(self.cases, self.audit.protected)
        ]

    @cached_property
    def figures(self) -> FigureIndex:
        """Of all cases and of single groups."""
        every = self.audit.estimates
        return FigureIndex(f for f in every if f.analysis == "performance" and len(f.group) < 2)

    def with_own_models(self, values: Mapping[str, Floats]) -> Iterator[tuple[Group, Ints, Floats]]:
        """Each group that may get its own model, with its dealt rows and their values.

        `values` are by column, for the audited rows, and NaN where a group has no model.
        """
        protected = self.audit.protected
        for column in (name for name in values if name not in protected):
            grouping, dealt = self.tallies(column).grouping, values[column].take(self.folds.rows)
            for code in np.unique(grouping.codes[~np.isnan(dealt)]).tolist():
                group = grouping.groups[code]
                if group[column] != RARE and not stand_in(self.cases, group, protected):
                    rows = np.flatnonzero((grouping.codes == code) & ~np.isnan(dealt))
                    yield group, rows, dealt.take(rows)


def widens(
    tallies: Tallies[AnyCases],
    today: Sums,
    moved: Sums,
    harm: int,
    size_at: Callable[[float], float],
    tests: int,
) -> Flags:
    """The groups whose gap to the rest grows beyond chance, and then matters.

    `harm` is 1 where more is worse, and -1 where less is. `size_at` takes the rest's mean.
    """
    (parents,) = tallies.grouping.parents
    own, rest = tallies.mean_from(moved), tallies.rest_from(moved, parents)
    others = tallies.rest_from(today, parents).value
    before = harm * (tallies.mean_from(today).value - others)
    growth = harm * (own.value - rest.value)
    error = np.sqrt(sum(divide(m.variance * m.design_effect, m.n) for m in (own, rest)))
    # A gap that changes sides widens only by what it ends up larger.
    growth += 2 * np.minimum(before, 0)
    size = np.array(list(map(size_at, others.tolist())))
    return np.asarray(
        (np.minimum(own.n, rest.n) >= FEWEST_TESTED)
        & (np.abs(before) + growth >= size)
        & (growth >= NOTABLE_WIDENING * size)
        & (growth > -ndtri(WIDENING_LEVEL / tests) * error)
    )
