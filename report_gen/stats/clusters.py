"""How much less evidence there is when cases come in clusters."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, code_type, compact, divide
from report_gen.stats.cells import Partition, others
from report_gen.stats.means import Mean
from report_gen.stats.sums import MASS, Sums, independent_mean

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


class ClusterPartition(Partition):
    """A cell is one cluster's part of a group. The cells of a group lie side by side."""

    def __init__(self, codes: Ints, groups: int, clusters: Ints) -> None:
        width = int(clusters.max(initial=0)) + 1
        used, cells = compact(codes * np.int64(width) + clusters, groups * width)
        super().__init__(cells, len(used))
        firsts = np.arange(groups) * width
        starts = np.searchsorted(used, firsts)
        self._lengths = np.diff(starts, append=len(used))
        self._starts = starts[self._lengths > 0]
        self._clusters = (used - np.repeat(firsts, self._lengths)).astype(code_type(width))
        self._by_parent: dict[bytes, ClusterPartition] = {}

    def per_group(self, per_cell: Floats | Flags) -> Floats:
        sums = np.zeros(len(self._lengths))
        kind = np.int32 if per_cell.dtype == bool else float
        sums[self._lengths > 0] = np.add.reduceat(per_cell, self._starts, dtype=kind)
        return sums

    def mean(self, sums: Sums) -> Mean:
        groups = sums.map(self.per_group)
        clustering = self._clustering(groups, sums)
        return _clustered(independent_mean(groups, groups), clustering)

    def rest(self, sums: Sums, parents: Ints) -> Mean:
        groups, whole = sums.map(self.per_group), self._whole_clusters(parents)
        rests = groups.map(partial(others, parents=parents))
        x, n = sums.total[MASS], sums.n[MASS]
        all_x, all_n = whole.sum(x), whole.sum(n)
        with_x, with_n = all_x.take(whole._codes), all_n.take(whole._codes)
        left_x, left_n = with_x - x, with_n - n

        def over_rest(of_whole: Floats | Flags, taken: Floats | Flags) -> Floats:
            """Sum over the parent's clusters, less what this group's cases add to each."""
            return whole.per_group(of_whole)[parents] - self.per_group(taken)

        xx = over_rest(all_x**2, x * (with_x + left_x))
        nn = over_rest(all_n**2, n * (with_n + left_n))
        xn = over_rest(all_x * all_n, x * with_n + n * left_x)
        mean = rests.value
        clustering = Clustering(
            divide(xx - 2 * mean * xn + mean**2 * nn, rests.squared_residuals),
            divide(nn, rests.squared_weights),
            over_rest(all_n > 0, (n > 0) & (left_n == 0)),
        )
        correlation = self._clustering(groups, sums).correlation()
        return _clustered(independent_mean(rests, groups), clustering, correlation)

    def ranking_design(
        self, sums: Floats, squares: Floats, classes: Sequence[Floats], unclustered: Floats
    ) -> Floats:
        """The clusters' design effect on an AUC.

        `sums` of residuals and the mass of both `classes` are per cell. `squares` of residuals are
        per group, as is `unclustered`: Σw² / (Σw)², added over the classes.
        """
        shares = sum(divide(self.per_group(c**2), self.per_group(c) ** 2) for c in classes)
        observed = divide(self.per_group(sums**2), squares)
        size = divide(shares, unclustered)
        return Clustering(observed, size, self._lengths.astype(float)).design_effect()

    def _clustering(self, groups: Sums, cells: Sums) -> Clustering:
        n = cells.n[MASS]
        residual = np.repeat(groups.value, self._lengths)
        residual *= n
        residual -= cells.total[MASS]
        return Clustering(
            divide(self.per_group(residual**2), groups.squared_residuals),
            divide(self.per_group(n**2), groups.squared_weights),
            self.per_group(n > 0),
        )

    def _whole_clusters(self, parents: Ints) -> "ClusterPartition":
        """Takes these cells as its rows, and joins a cluster's parts within each parent."""
        key = parents.tobytes()
        if key not in self._by_parent:
            codes = np.repeat(parents, self._lengths)
            self._by_parent[key] = ClusterPartition(codes, int(parents.max()) + 1, self._clusters)
        return self._by_parent[key]


def _clustered(mean: Mean, clustering: Clustering, correlation: float | None = None) -> Mean:
    design_effect = mean.design_effect * clustering.design_effect(correlation)
    return replace(mean, design_effect=design_effect, clusters=clustering.clusters)
