"""Many rates from one pass over the rows: each row is in one of a few states."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from report_gen.analyses.tallies import Mean, Tallies
from report_gen.stats.arrays import Floats, Ints, sum_by


class StateTallies(Tallies):
    """The same groups can be counted under one rule after another."""

    def count(self, state: Ints, states: int) -> Floats:
        """A table of the cases in each state, for `total` and `share`."""
        place = self._cell.astype(np.intp)
        place *= states
        place += state
        return sum_by(place, self._weight, states * len(self._group)).reshape(-1, states)

    def total(self, table: Floats, states: Sequence[int]) -> Floats:
        return self._per_group(table[:, states].sum(axis=1))

    def share(self, table: Floats, hits: Sequence[int], among: Sequence[int]) -> Mean:
        """Of the cases in the states `among`, those in one of the states `hits`."""
        hit = table[:, [state for state in hits if state in among]].sum(axis=1)
        return self._mean((hit, hit, table[:, among].sum(axis=1)))

    @cached_property
    def _weight(self) -> Floats:
        return self.cases.count.astype(float)
