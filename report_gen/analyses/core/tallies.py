"""Means and shares of whatever it is handed, for all groups of a grouping at once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.cases import Rows
from report_gen.stats.arrays import Flags, Floats, Ints, times
from report_gen.stats.grouped.clusters import ClusterPartition
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.partition import Partition, in_states
from report_gen.stats.grouped.sums import Sums

AnyRows = TypeVar("AnyRows", bound=Rows, covariant=True)


class Tallies(Generic[AnyRows]):
    """Knows no outcome. Every `Mean` that it gives allows for counts, clusters and weights."""

    def __init__(self, cases: AnyRows, grouping: Grouping) -> None:
        self.cases, self.grouping = cases, grouping
        self._cells = (
            Partition(grouping.codes, len(grouping))
            if cases.cluster is None
            else ClusterPartition(grouping.codes, len(grouping), cases.cluster.codes)
        )

    @cached_property
    def size(self) -> Floats:
        """The cases of each group, unweighted: its evidence."""
        return self.total(self.cases.count)

    @cached_property
    def mass(self) -> Floats:
        """The cases that each group stands for, weighted."""
        return self.size if self.cases.weight is None else self.total(self.cases.mass)

    def total(self, per_row: Floats | Ints) -> Floats:
        """Each group's plain sum. The caller multiplies by `mass` or `count`."""
        return self._cells.per_group(self._cells.sum(per_row))

    def sums(self, values: Floats | Flags, among: Flags | None = None) -> Sums:
        """What `mean_from` and `rest_from` need of a value, over the rows `among`."""
        if among is not None:
            values = np.where(among, values, values.dtype.type(0))
        is_share, total = values.dtype == bool, self._sum(values)
        squares = total if is_share else self._sum(values * values)
        return Sums(
            total, squares, self._sum_of_ones if among is None else self._sum(among), is_share
        )

    def mean_from(self, sums: Sums) -> Mean:
        return self._cells.mean(sums)

    def rest_from(self, sums: Sums, parents: Ints) -> Mean:
        """For each group, the mean over the other groups of its parent."""
        return self._cells.rest(sums, parents)

    def mean_of(self, values: Floats | Flags, among: Flags | None = None) -> Mean:
        """The mean of a value, or the share of rows where it is true, over the rows `among`."""
        return self.mean_from(self.sums(values, among))

    def count(self, state: Ints, states: int) -> Floats:
        """Tables of the cases in each of a few states, for `share`: many rates from one pass."""
        return _stacked([self._cells.table(state, states, each) for each in self._weightings()])

    def share(self, table: Floats, hits: Sequence[int], among: Sequence[int]) -> Mean:
        """Of the cases in the states `among`, those in one of the states `hits`."""
        return self.mean_from(self._state_sums(table, hits, among))

    def _state_sums(self, table: Floats, hits: Sequence[int], among: Sequence[int]) -> Sums:
        hit = in_states(table, [state for state in hits if state in among])
        return Sums(hit, hit, in_states(table, among), is_share=True)

    @cached_property
    def _sum_of_ones(self) -> Floats:
        return _stacked([self._cells.sum(each) for each in self._weightings()])

    def _sum(self, values: Floats | Flags) -> Floats:
        return _stacked([self._cells.sum(times(each, values)) for each in self._weightings()])

    def _weightings(self) -> Iterator[Floats | Ints]:
        """What a row counts for in each row of `Sums`."""
        yield (mass := self.cases.mass)
        if self.cases.weight is not None:
            yield times(mass, self.cases.weight)
            yield self.cases.count


def _stacked(arrays: list[Floats]) -> Floats:
    """Copies nothing where there are no weights."""
    return arrays[0][np.newaxis] if len(arrays) == 1 else np.stack(arrays)
