"""Means and shares of whatever it is handed, for all groups of a grouping at once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, cached_property, partial
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from report_gen.analyses.core.grouping import Atoms, Grouping, atoms_of
from report_gen.cases import Rows, once_per_table
from report_gen.stats.arrays import Array, Flags, Floats, Ints, pick, product, rows_summed_by
from report_gen.stats.grouped.clusters import ClusterPartition
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.partition import Partition, in_states, others
from report_gen.stats.grouped.sums import MASS, Sums, independent_mean

AnyRows = TypeVar("AnyRows", bound=Rows, covariant=True)


_ROWS_PER_ATOM = 32
"""With fewer, adding the atoms up saves too little over adding up the rows."""

Factors = Sequence[NDArray[Any]]
"""Each row's value is the product of these."""
PerRow = NDArray[Any] | Callable[[], Factors]
_Adding = Callable[[Partition, Factors, Factors], Floats]
"""Sums each row's value in each part, given what each row counts for."""


class Tallies(Generic[AnyRows]):
    """Knows no outcome. Every `Mean` that it gives allows for counts, clusters and weights.

    Its `Sums` and tables have a column for each group or, with clusters, for each cell. The cells
    of sampled clusters do not add up to the groups, so both are then kept: the groups first.

    A value that the table itself settles, such as its errors, may be given as a function with a
    `name`. The rows are then read once for all the group columns and their pairs.
    """

    def __init__(self, cases: AnyRows, grouping: Grouping) -> None:
        self.cases, self.grouping = cases, grouping
        self._groups = Partition(grouping.codes, len(grouping))
        self._sample = cases.cluster.sample if cases.cluster else None

    @cached_property
    def _cells(self) -> ClusterPartition | None:
        if (cluster := self.cases.cluster) is None:
            return None
        _, clusters, factor = self._sample or (None, cluster.codes, None)
        codes = self._sampled(self.grouping.codes)
        return ClusterPartition(codes, len(self.grouping), clusters, factor)

    @cached_property
    def size(self) -> Floats:
        """The cases of each group, unweighted: its evidence."""
        return np.asarray(self._sizes[-1])

    @cached_property
    def mass(self) -> Floats:
        """The cases that each group stands for, weighted."""
        return np.asarray(self._sizes[MASS])

    def total(self, per_row: Floats | Ints) -> Floats:
        """Each group's plain sum. The caller multiplies by `mass` or `count`."""
        return self._groups.sum(per_row)

    def sums(self, values: Floats | Flags, among: Flags | None = None) -> Sums:
        """What `mean_from` and `rest_from` need of a value, over the rows `among`."""
        is_share = values.dtype == bool
        if among is not None:
            values = np.logical_and(values, among) if is_share else np.where(among, values, 0.0)
        total = self._sum(values)
        squares = total if is_share else self._sum(lambda: (values, values))
        n = self._sum_of_ones if among is None else self._sum(among)
        return Sums(total, squares, n, is_share)

    def mean_from(self, sums: Sums) -> Mean:
        groups, cells, added = self._split(sums)
        mean = independent_mean(groups, groups)
        return self._cells.clustered(mean, added, cells) if self._cells else mean

    def rest_from(self, sums: Sums, parents: Ints) -> Mean:
        """For each group, the mean over the other groups of its parent."""
        groups, cells, added = self._split(sums)
        rest = independent_mean(groups.map(partial(others, parents=parents)), groups)
        return self._cells.clustered_rest(rest, added, cells, parents) if self._cells else rest

    def mean_of(self, values: Floats | Flags, among: Flags | None = None) -> Mean:
        """The mean of a value, or the share of rows where it is true, over the rows `among`."""
        return self.mean_from(self.sums(values, among))

    def named_mean(self, values: Floats, name: str) -> Mean:
        """The mean of a value that the table settles."""
        squares = self._sum(lambda: (values, values), (name, name))
        return self.mean_from(Sums(self._sum(values, name), squares, self._sum_of_ones))

    def count(
        self, state: PerRow, states: int, name: Hashable = None, *, clustered: bool = True
    ) -> Floats:
        """Tables of the cases in each of a few states, for `share`: many rates from one pass.

        Unless `clustered`, they have the groups' columns alone.
        """
        return self._add(
            lambda parts, own, each: parts.table(own[0], states, *each), state, name, clustered
        )

    def share(self, table: Floats, hits: Sequence[int], among: Sequence[int]) -> Mean:
        """Of the cases in the states `among`, those in one of the states `hits`."""
        return self.mean_from(self._state_sums(table, hits, among))

    def _state_sums(self, table: Floats, hits: Sequence[int], among: Sequence[int]) -> Sums:
        hit = in_states(table, [state for state in hits if state in among])
        return Sums(hit, hit, in_states(table, among), is_share=True)

    @property
    def _has_cells_only(self) -> bool:
        return self.cases.cluster is not None and self._sample is None

    def _of_groups(self, sums: Floats) -> Floats:
        if self._cells and self._has_cells_only:
            return np.apply_along_axis(self._cells.per_group, -1, sums)
        return sums[..., : len(self.grouping)]

    def _of_cells(self, sums: Sums) -> Sums:
        return sums.columns(slice(0 if self._has_cells_only else len(self.grouping), None))

    def _in_columns(self, per_group: Floats) -> Floats:
        """For each column of the sums, its group's value."""
        if self._cells is None:
            return per_group
        per_cell = self._cells.per_cell(per_group)
        return per_cell if self._has_cells_only else np.append(per_group, per_cell)

    def _split(self, sums: Sums) -> tuple[Sums, Sums, Sums]:
        """Those of the groups, those of the cells, and what the cells add up to in each group."""
        groups, cells = sums.columns(slice(len(self.grouping))), self._of_cells(sums)
        added = cells.map(self._cells.per_group) if self._cells else groups
        return added if self._has_cells_only else groups, cells, added

    def _sampled(self, per_row: Array) -> Array:
        """The values of the rows that the cells are made of."""
        return pick(per_row, self._sample.rows) if self._sample else per_row

    @cached_property
    def _sampled_evidence(self) -> tuple[Ints, Floats | None]:
        count, weight = self.cases.count, self.cases.weight
        return self._sampled(count), None if weight is None else self._sampled(weight)

    @cached_property
    def _sizes(self) -> Floats:
        return self._add(lambda parts, _, each: parts.sum(*each), self.cases.count, "ones", False)

    @cached_property
    def _sum_of_ones(self) -> Floats:
        return self._add(lambda parts, _, each: parts.sum(*each), self.cases.count, "ones")

    def _sum(self, values: PerRow, name: Hashable = None) -> Floats:
        return self._add(lambda parts, own, each: parts.sum(*each, *own), values, name)

    def _add(self, add: _Adding, values: PerRow, name: Hashable, clustered: bool = True) -> Floats:
        cases, kept = self.cases, {} if name is None else _kept(self.cases)
        per_row = cache(lambda: values() if callable(values) else [values])

        def added(parts: Partition, own: Factors, weightings: Iterable[Factors]) -> Floats:
            return _stacked([add(parts, own, each) for each in weightings])

        if clustered and self._has_cells_only and self._cells:
            return added(self._cells, per_row(), _weightings(cases.count, cases.weight))
        if name is None or (atoms := self._atoms) is None:
            sums = added(self._groups, per_row(), _weightings(cases.count, cases.weight))
        else:
            if (name, "atoms") not in kept:
                parts = Partition(atoms.codes, len(atoms.rows))
                kept[name, "atoms"] = added(
                    parts, per_row(), _weightings(cases.count, cases.weight)
                )
            codes, size = self.grouping.codes.take(atoms.rows), len(self.grouping)
            sums = rows_summed_by(codes, kept[name, "atoms"], size)
        if not clustered or self._cells is None:
            return sums
        if (name, "sample") not in kept:
            kept[name, "sample"] = product(list(map(self._sampled, per_row())))
        cells = added(self._cells, [kept[name, "sample"]], _weightings(*self._sampled_evidence))
        return np.concatenate([sums, cells], axis=-1)

    @cached_property
    def _atoms(self) -> Atoms | None:
        """Where the groups are made of atoms, and adding those up pays."""
        columns, audited = self.grouping.columns, list(map(id, self.cases.groups))
        if columns is None or not all(id(column) in audited for column in columns):
            return None
        atoms = atoms_of(self.cases)
        return atoms if 0 < len(atoms.rows) * _ROWS_PER_ATOM <= len(self.cases) else None


@once_per_table
def _kept(cases: Rows) -> dict[tuple[Hashable, str], NDArray[Any]]:
    """For each named value: its sums by atom, and its values in the sampled clusters."""
    return {}


def _weightings(count: Ints, weight: Floats | None) -> list[Factors]:
    """What a row counts for in each row of `Sums`."""
    return [[count]] if weight is None else [[count, weight], [count, weight, weight], [count]]


def _stacked(arrays: list[Floats]) -> Floats:
    """Copies nothing where there are no weights."""
    return arrays[0][np.newaxis] if len(arrays) == 1 else np.stack(arrays)
