"""How much less evidence there is when cases come in clusters."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, code_type, compact, divide
from report_gen.stats.cells import Partition
from report_gen.stats.means import Mean, Sums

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
        total, squares, n = map(self.per_group, sums)
        plain = super().mean((total, squares, n))
        clustering = self._clustering(plain, sums)
        return replace(
            plain, design_effect=clustering.design_effect(), clusters=clustering.clusters
        )

    def rest(self, own: Mean, sums: Sums, parents: Ints) -> Mean:
        plain, whole = super().rest(own, sums, parents), self._whole_clusters(parents)
        x, _, n = sums
        all_x, all_n = whole.sum(x), whole.sum(n)
        with_x, with_n = all_x.take(whole._codes), all_n.take(whole._codes)
        left_x, left_n = with_x - x, with_n - n

        def over_rest(of_whole: Floats | Flags, taken: Floats | Flags) -> Floats:
            """Sum over the parent's clusters, less what this group's cases add to each."""
            return whole.per_group(of_whole)[parents] - self.per_group(taken)

        xx = over_rest(all_x**2, x * (with_x + left_x))
        nn = over_rest(all_n**2, n * (with_n + left_n))
        xn = over_rest(all_x * all_n, x * with_n + n * left_x)
        mean = divide(plain.total, plain.n, 0)
        clustering = Clustering(
            divide(xx - 2 * mean * xn + mean**2 * nn, plain.spread),
            divide(nn, plain.n),
            over_rest(all_n > 0, (n > 0) & (left_n == 0)),
        )
        design = clustering.design_effect(self._clustering(own, sums).correlation())
        return replace(plain, design_effect=design, clusters=clustering.clusters)

    def ranking_design(
        self, sums: Floats, squares: Floats, positives: Floats, negatives: Floats
    ) -> Floats:
        """The design effect of an AUC. `squares` of residuals are per group, the rest per cell."""
        m, k = self.per_group(positives), self.per_group(negatives)
        shares = divide(self.per_group(positives**2), m**2)
        shares += divide(self.per_group(negatives**2), k**2)
        return Clustering(
            divide(self.per_group(sums**2), squares),
            shares / (divide(1, m) + divide(1, k)),
            self._lengths.astype(float),
        ).design_effect()

    def _clustering(self, mean: Mean, sums: Sums) -> Clustering:
        x, _, n = sums
        residual = np.repeat(divide(mean.total, mean.n, 0), self._lengths)
        residual *= n
        residual -= x
        return Clustering(
            divide(self.per_group(residual**2), mean.spread),
            divide(self.per_group(n**2), mean.n),
            self.per_group(n > 0),
        )

    def _whole_clusters(self, parents: Ints) -> "ClusterPartition":
        """Takes these cells as its rows, and joins a cluster's parts within each parent."""
        key = parents.tobytes()
        if key not in self._by_parent:
            codes = np.repeat(parents, self._lengths)
            self._by_parent[key] = ClusterPartition(codes, int(parents.max()) + 1, self._clusters)
        return self._by_parent[key]
