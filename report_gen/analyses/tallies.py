"""The sums behind every figure, for all groups of a grouping at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from report_gen.analyses.grouping import Grouping
from report_gen.cases import Cases
from report_gen.stats import ranges
from report_gen.stats.arrays import Flags, Floats, Ints, compact, divide, sum_by
from report_gen.stats.clusters import Clustering
from report_gen.stats.ranks import Ranks, Ties

TRUE_NO, FALSE_YES, MISSED, FOUND = range(4)
_ALL = [TRUE_NO, FALSE_YES, MISSED, FOUND]
_RATES = {
    "base_rate": ([MISSED, FOUND], _ALL),
    "selection_rate": ([FALSE_YES, FOUND], _ALL),
    "accuracy": ([TRUE_NO, FOUND], _ALL),
    "recall": ([FOUND], [MISSED, FOUND]),
    "precision": ([FOUND], [FALSE_YES, FOUND]),
    "false_positive_rate": ([FALSE_YES], [TRUE_NO, FALSE_YES]),
}
_Sums = tuple[Floats, Floats, Floats]
"""Per cell: the sum of a value, the sum of its square, and the number of cases."""


@dataclass(frozen=True)
class Mean:
    """A rate or another mean, one entry per group."""

    total: Floats
    squares: Floats
    n: Floats
    design: Floats
    """Counts are divided by this in every range and test; 1 without clusters."""
    clusters: Floats

    @property
    def value(self) -> Floats:
        return divide(self.total, self.n)

    @property
    def variance(self) -> Floats:
        return divide(_spread(self.total, self.squares, self.n), self.n - 1, 0)

    @property
    def independent(self) -> tuple[Floats, Floats]:
        """The total and the count that independent cases would need for the same evidence."""
        return self.total / self.design, self.n / self.design

    def wilson(self) -> ranges.Range:
        return ranges.wilson(*self.independent)


class Tallies:
    """Sums are kept per cell: a group or, with clusters, one cluster's part of a group."""

    def __init__(self, cases: Cases, grouping: Grouping) -> None:
        self.cases, self.grouping = cases, grouping
        self._cell = grouping.codes
        self._group: Ints = np.arange(len(grouping))
        self._cluster: Ints | None = None
        if cases.cluster is not None:
            self._cell, self._group, self._cluster = _cross(grouping.codes, cases.cluster.codes)
        self._means: dict[str, Mean] = {}

    @cached_property
    def confusion(self) -> Floats:
        """One row per group: true no, false yes, missed, found."""
        return np.stack([self._per_group(part) for part in self._quadrants.T], axis=1)

    @cached_property
    def size(self) -> Floats:
        size: Floats = self.confusion.sum(axis=1)
        return size

    @cached_property
    def mean_score(self) -> Floats:
        return self._per_group(self._score_sum) / self.size

    def mean(self, metric: str) -> Mean:
        """A rate of `_RATES`, `brier` or `calibration_gap`."""
        if metric not in self._means:
            self._means[metric] = self._mean(self._sums(metric))
        return self._means[metric]

    def rate(self, hit: Flags, among: Flags | None = None) -> Mean:
        """Any other rate: of the rows `among`, those that are a `hit`."""
        count = self.cases.count if among is None else self.cases.count * among
        hits = self._per_cell(count * hit)
        return self._mean((hits, hits, self._per_cell(count)))

    def rest(self, metric: str, parents: Ints) -> Mean:
        """For each group, the same mean over the other groups of its parent."""
        own = self.mean(metric)
        total, squares, n = (others(x, parents) for x in (own.total, own.squares, own.n))
        if self._cluster is None:
            return Mean(total, squares, n, own.design, n)
        x, _, size = sums = self._sums(metric)
        whole_cluster, parent, _ = _cross(parents[self._group], self._cluster)
        all_x, all_n = (sum_by(whole_cluster, part, len(parent)) for part in (x, size))
        left_x, left_n = all_x[whole_cluster] - x, all_n[whole_cluster] - size

        def over_rest(whole: Floats | Flags, left: Floats | Flags) -> Floats:
            """Sum over the parent's clusters, with this group's cases taken out of each."""
            taken = self._per_group(whole[whole_cluster].astype(float) - left)
            return sum_by(parent, whole, int(parents.max()) + 1)[parents] - taken

        xx, nn = over_rest(all_x**2, left_x**2), over_rest(all_n**2, left_n**2)
        xn, mean = over_rest(all_x * all_n, left_x * left_n), divide(total, n, 0)
        clustering = Clustering(
            divide(xx - 2 * mean * xn + mean**2 * nn, _spread(total, squares, n)),
            divide(nn, n),
            over_rest(all_n > 0, left_n > 0),
        )
        design = clustering.design_effect(self._clustering(sums).correlation())
        return Mean(total, squares, n, design, clustering.clusters)

    @cached_property
    def ranks(self) -> Ranks:
        return self._ranked[0]

    @cached_property
    def auc_design(self) -> Floats:
        return self._ranked[1]

    @cached_property
    def auc_inflation(self) -> Floats:
        """How far DeLong's variance exceeds the textbook one, at least 1."""
        ranks = self.ranks
        textbook = ranges.auc_variance(ranks.auc, ranks.positives, ranks.negatives)
        inflation: Floats = np.fmax(1, divide(ranks.variance, textbook))
        return inflation

    def ties(self) -> Ties:
        cases, grouping = self.cases, self.grouping
        assert cases.score is not None
        return Ties(cases.score, cases.outcome, cases.count, grouping.codes, len(grouping))

    def placement_design(self, deviations: Floats) -> Floats:
        """The design effect of an AUC or a difference of two, from each row's placement less it."""
        if self._cluster is None:
            return np.ones(len(self.grouping))
        cases, codes = self.cases, self.grouping.codes
        in_cell = self._quadrants[:, MISSED:].sum(axis=1), self._quadrants[:, :MISSED].sum(axis=1)
        m, k = map(self._per_group, in_cell)
        residual = deviations / np.where(cases.outcome, m[codes], k[codes])
        weighted = cases.count * residual
        shares = divide(in_cell[0], m[self._group]) ** 2 + divide(in_cell[1], k[self._group]) ** 2
        return Clustering(
            divide(
                self._per_group(self._per_cell(weighted) ** 2),
                sum_by(codes, weighted * residual, len(m)),
            ),
            self._per_group(shares) / (divide(1, m) + divide(1, k)),
            self._per_group(np.ones(len(self._group))),
        ).design_effect()

    @cached_property
    def _ranked(self) -> tuple[Ranks, Floats]:
        ties = self.ties()
        ranks = ties.ranks()
        if self._cluster is None:
            return ranks, np.ones(len(self.grouping))
        return ranks, self.placement_design(ties.placements() - ranks.auc[self.grouping.codes])

    @cached_property
    def _quadrants(self) -> Floats:
        cases = self.cases
        quadrant = self._cell.astype(np.intp)
        quadrant *= 4
        quadrant += cases.outcome * np.int8(2) + cases.decision
        return sum_by(quadrant, cases.count, 4 * len(self._group)).reshape(-1, 4)

    @cached_property
    def _score_sum(self) -> Floats:
        assert self.cases.score is not None
        return self._per_cell(self.cases.count * self.cases.score)

    @cached_property
    def _squared_error(self) -> Floats:
        return self._error_sum(2)

    def _error_sum(self, power: int) -> Floats:
        assert self.cases.score is not None
        error = self.cases.score - self.cases.outcome
        error **= power
        error *= self.cases.count
        return self._per_cell(error)

    def _sums(self, metric: str) -> _Sums:
        if metric in _RATES:
            hits, n = (self._quadrants[:, part].sum(axis=1) for part in _RATES[metric])
            return hits, hits, n
        positives, _, n = self._sums("base_rate")
        if metric == "calibration_gap":
            return self._score_sum - positives, self._squared_error, n
        # Brier's range is Wilson's, so only clusters need its squares.
        squares = self._squared_error if self._cluster is None else self._error_sum(4)
        return self._squared_error, squares, n

    def _mean(self, sums: _Sums) -> Mean:
        total, squares, n = map(self._per_group, sums)
        if self._cluster is None:
            return Mean(total, squares, n, np.ones(len(n)), n)
        clustering = self._clustering(sums)
        return Mean(total, squares, n, clustering.design_effect(), clustering.clusters)

    def _clustering(self, sums: _Sums) -> Clustering:
        x, _, size = sums
        total, squares, n = map(self._per_group, sums)
        residual = x - divide(total, n, 0)[self._group] * size
        return Clustering(
            divide(self._per_group(residual**2), _spread(total, squares, n)),
            divide(self._per_group(size**2), n),
            self._per_group(size > 0),
        )

    def _per_cell(self, per_row: Floats | Ints) -> Floats:
        return sum_by(self._cell, per_row, len(self._group))

    def _per_group(self, per_cell: Floats | Flags) -> Floats:
        return sum_by(self._group, per_cell, len(self.grouping))


def others(values: Floats, parents: Ints) -> Floats:
    """For each group, the sum over the other groups of its parent."""
    return sum_by(parents, values, 0)[parents] - values


def _spread(total: Floats, squares: Floats, n: Floats) -> Floats:
    """The sum of squared residuals, with rounding noise taken as none."""
    spread = squares - divide(total**2, n, 0)
    return np.where(spread > 1e-12 * squares, spread, 0.0)


def _cross(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """Each entry's cell, then each cell's first and second code."""
    width = int(second.max()) + 1
    used, cell = compact(first.astype(np.int64) * width + second, (int(first.max()) + 1) * width)
    return cell, used // width, used % width
