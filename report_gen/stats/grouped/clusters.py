"""How much less evidence there is when cases come in clusters."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from report_gen.stats.arrays import (
    Flags,
    Floats,
    Ints,
    code_type,
    compact,
    divide,
    is_all_ones,
    times,
)
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.partition import Partition, others
from report_gen.stats.grouped.sums import MASS, Sums
from report_gen.stats.segments import Block, Segments

FEWEST_CLUSTERS = 10


class Clustering(NamedTuple):
    """One entry per group."""

    observed: Floats
    """The variance with clusters over that without; NaN where there is no variance."""
    size: Floats
    """The size of the cluster that a typical case is in."""
    clusters: Floats

    def correlation(self) -> float:
        """Pooled over the groups, since one group's own few clusters are a noisy guide."""
        known = np.isfinite(self.observed) & np.isfinite(self.size)
        room = float(np.sum(self.size[known] - 1))
        if room < 1e-9:
            return 1.0
        return float(np.clip(np.sum(self.observed[known] - 1) / room, 0, 1))

    def design_effect(self, correlation: float | None = None) -> Floats:
        """What to divide the counts by."""
        pooled = self.correlation() if correlation is None else correlation
        assumed = np.where(self.clusters < FEWEST_CLUSTERS, 1.0, pooled)
        effect: Floats = np.fmax(1, np.fmax(self.observed, 1 + assumed * (self.size - 1)))
        return effect


class ClusterSample(NamedTuple):
    """Whole clusters, drawn with known chances."""

    rows: Ints
    clusters: Ints
    """Of those rows, numbered without holes."""
    factor: Floats
    """How many clusters each stands for: one over its chance."""


class ClusterPartition(Partition):
    """A cell is one cluster's part of a group. The cells of a group lie side by side.

    Where the clusters are a sample, each counts `factor` times.
    """

    def __init__(
        self, codes: Ints, groups: int, clusters: Ints, factor: Floats | None = None
    ) -> None:
        width = int(clusters.max(initial=0)) + 1
        pairs = codes.astype(code_type(groups * width))
        pairs *= width
        pairs += clusters
        used, cells = compact(pairs, groups * width)
        super().__init__(cells, len(used))
        firsts = np.arange(groups + 1, dtype=pairs.dtype) * width
        self._groups = Segments(np.searchsorted(used, firsts.astype(used.dtype)))
        self._clusters = np.empty(len(used), code_type(width))
        for block in self._groups.blocks:
            self._clusters[block.items] = used[block.items] - block.repeat(firsts)
        self._factor = factor
        self._cell_factor = None if factor is None else factor.take(self._clusters)
        self._by_parent: dict[bytes, ClusterPartition] = {}

    def table(
        self, state: Ints, states: int, count: Floats | Ints, *factors: NDArray[Any]
    ) -> Floats:
        """Most clusters are small, and the counts of their cells then fit in a byte."""
        if is_all_ones(count) and not factors:
            table = np.zeros((states, self._size), np.uint8)
            np.add.at(table.ravel(), self._places(state, states), np.uint8(1))
            if table.sum(axis=0, dtype=np.uint8).sum(dtype=np.int64) == len(count):
                return cast(Floats, table)
        return super().table(state, states, count, *factors)

    def per_group(self, per_cell: Floats | Flags) -> Floats:
        return self._sums(lambda block: [block.of(per_cell)])[0]

    def per_cell(self, per_group: Floats) -> Floats:
        return np.repeat(per_group, self._groups.lengths)

    def clustered(self, mean: Mean, groups: Sums, sums: Sums) -> Mean:
        """The groups' means with their clusters allowed for.

        `sums` are per cell, and `groups` the same added up by `per_group`.
        """
        return _clustered(mean, self._clustering(groups, sums))

    def clustered_rest(self, rest: Mean, groups: Sums, sums: Sums, parents: Ints) -> Mean:
        """The same for the means over the other groups of each group's parent."""
        whole = self._whole_clusters(parents)
        rests = groups.map(partial(others, parents=parents))
        own_x, own_n = sums.total[MASS], sums.n[MASS]
        all_x, all_n = whole.sum(own_x), whole.sum(own_n)

        def of_parent(block: Block) -> list[Floats | Flags]:
            x, n = block.of(all_x), block.of(all_n)
            return [x**2, n**2, x * n, n > 0]

        def of_group(block: Block) -> list[Floats | Flags]:
            """What this group's cases add to each term of its parent."""
            x, n, clusters = block.of(own_x), block.of(own_n), whole._codes[block.items]
            with_x, with_n = all_x.take(clusters), all_n.take(clusters)
            left_x, left_n = with_x - x, with_n - n
            is_alone = (n > 0) & (left_n == 0)
            return [x * (with_x + left_x), n * (with_n + left_n), x * with_n + n * left_x, is_alone]

        both = zip(whole._sums(of_parent), self._sums(of_group), strict=True)
        xx, nn, xn, clusters = (parent[parents] - own for parent, own in both)
        mean = rests.value
        clustering = Clustering(
            divide(xx - 2 * mean * xn + mean**2 * nn, rests.squared_residuals),
            divide(nn, rests.squared_weights),
            clusters,
        )
        correlation = self._clustering(groups, sums).correlation()
        return _clustered(rest, clustering, correlation)

    def ranking_design(self, residual: Floats, count: Ints, classes: Sequence[Sums]) -> Floats:
        """The clusters' design effect on an AUC.

        Each row has a weighted `residual` for each of its `count` cases. The sums of both
        `classes` are per cell.
        """
        squares = self.per_group(self.sum(times(count, residual**2)))
        observed = divide(self._squares(self.sum(times(count, residual))), squares)
        together, apart = np.zeros((2, len(squares)))
        for sums in classes:
            scale = self.per_group(sums.n[MASS]) ** 2
            together += divide(self._squares(sums.n[MASS]), scale)
            apart += divide(self.per_group(sums.squared_weights), scale)
        clusters = self.per_group(np.ones(self._size, bool))
        return Clustering(observed, divide(together, apart), clusters).design_effect()

    def _sums(self, terms: Callable[[Block], Sequence[Floats | Flags]]) -> list[Floats]:
        if (factor := self._cell_factor) is None:
            return self._groups.sums(terms)
        return self._groups.sums(lambda block: [block.of(factor) * t for t in terms(block)])

    def _squares(self, per_cell: Floats) -> Floats:
        return self._sums(lambda block: [block.of(per_cell) ** 2])[0]

    def _clustering(self, groups: Sums, cells: Sums) -> Clustering:
        value = groups.value

        def terms(block: Block) -> list[Floats | Flags]:
            n = block.of(cells.n[MASS])
            residual = block.repeat(value) * n - block.of(cells.total[MASS])
            return [residual**2, n**2, n > 0]

        residuals, sizes, clusters = self._sums(terms)
        return Clustering(
            divide(residuals, groups.squared_residuals),
            divide(sizes, groups.squared_weights),
            clusters,
        )

    def _whole_clusters(self, parents: Ints) -> "ClusterPartition":
        """Takes these cells as its rows, and joins a cluster's parts within each parent."""
        key = parents.tobytes()
        if key not in self._by_parent:
            codes = np.repeat(parents.astype(code_type(int(parents.max()))), self._groups.lengths)
            self._by_parent[key] = ClusterPartition(
                codes, int(parents.max()) + 1, self._clusters, self._factor
            )
        return self._by_parent[key]


def _clustered(mean: Mean, clustering: Clustering, correlation: float | None = None) -> Mean:
    design_effect = mean.design_effect * clustering.design_effect(correlation)
    clusters = np.minimum(np.rint(clustering.clusters), np.rint(mean.n))  # a sample only estimates
    return replace(mean, design_effect=design_effect, clusters=clusters)
