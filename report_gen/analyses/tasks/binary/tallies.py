"""The sums behind a yes/no model's figures: the confusion matrix, errors and ranks."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Cases
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, Ints, divide, sum_by
from report_gen.stats.clusters import ClusterPartition
from report_gen.stats.means import Mean, Sums
from report_gen.stats.ranks import Ranks, Ties

TRUE_NO, FALSE_YES, MISSED, FOUND = range(4)
_ALL = [TRUE_NO, FALSE_YES, MISSED, FOUND]


class Rate(NamedTuple):
    """Of the cases in the quadrants `among`, the share in the quadrants `hits`."""

    hits: Sequence[int]
    among: Sequence[int] = _ALL
    reason: str = "no-cases"
    """Why it is unavailable where there are none `among`."""


RATES = {
    "base_rate": Rate([MISSED, FOUND]),
    "selection_rate": Rate([FALSE_YES, FOUND]),
    "accuracy": Rate([TRUE_NO, FOUND]),
    "recall": Rate([FOUND], [MISSED, FOUND], "no-positives"),
    "precision": Rate([FOUND], [FALSE_YES, FOUND], "no-yeses"),
    "false_positive_rate": Rate([FALSE_YES], [TRUE_NO, FALSE_YES], "no-negatives"),
}


class BinaryTallies(Tallies[Cases]):
    def __init__(self, cases: Cases, grouping: Grouping) -> None:
        super().__init__(cases, grouping)
        self._means: dict[str, Mean] = {}
        self._rests: dict[tuple[str, bytes], Mean] = {}

    @cached_property
    def confusion(self) -> Floats:
        """One row per group: true no, false yes, missed, found."""
        return np.stack([self._cells.per_group(part) for part in self._quadrants], axis=1)

    @cached_property
    def size(self) -> Floats:
        size: Floats = self.confusion.sum(axis=1)
        return size

    @cached_property
    def mean_score(self) -> Floats:
        return self._cells.per_group(self._score_sum) / self.size

    def mean(self, metric: str) -> Mean:
        """A rate of `RATES`, `brier` or `calibration_gap`."""
        if metric not in self._means:
            self._means[metric] = self.mean_from(self._sums(metric))
        return self._means[metric]

    def fewest_of_a_class(self) -> tuple[Floats, Floats]:
        """Of positives and negatives, the fewer cases and the fewer clusters."""
        yes, no = self.mean("recall"), self.mean("false_positive_rate")
        return np.minimum(yes.n, no.n), np.minimum(yes.clusters, no.clusters)

    def rest(self, metric: str, parents: Ints) -> Mean:
        """For each group, the same mean over the other groups of its parent."""
        key = metric, parents.tobytes()
        if key not in self._rests:
            self._rests[key] = self.rest_from(self._sums(metric), parents, self.mean(metric))
        return self._rests[key]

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

    @cached_property
    def auc_range(self) -> ranges.Range:
        ranks, design = self.ranks, self.auc_design
        classes = ranks.positives / design, ranks.negatives / design
        return ranges.auc_range(ranks.auc, *classes, self.auc_inflation)

    def ties(self) -> Ties:
        cases, grouping = self.cases, self.grouping
        assert cases.score is not None
        return Ties(cases.score, cases.positive, cases.count, grouping.codes, len(grouping))

    def placement_design(self, deviations: Floats) -> Floats:
        """The design effect of an AUC or a difference of two, from each row's placement less it."""
        cases, codes, cells = self.cases, self.grouping.codes, self._cells
        if not isinstance(cells, ClusterPartition):
            return np.ones(len(self.grouping))
        positives, _, n = self._sums("base_rate")
        negatives = n - positives
        of_class = np.stack([cells.per_group(negatives), cells.per_group(positives)], axis=1)
        residual = deviations / of_class.take(codes * np.intp(2) + cases.positive)
        weighted = cases.count * residual
        squares = sum_by(codes, weighted * residual, len(self.grouping))
        return cells.ranking_design(cells.sum(weighted), squares, positives, negatives)

    @cached_property
    def _ranked(self) -> tuple[Ranks, Floats]:
        ties = self.ties()
        ranks = ties.ranks()
        if self.cases.cluster is None:
            return ranks, np.ones(len(self.grouping))
        deviations = ties.placements()
        del ties
        deviations -= ranks.auc.take(self.grouping.codes)
        return ranks, self.placement_design(deviations)

    @cached_property
    def _quadrants(self) -> Floats:
        cases = self.cases
        return self.count(cases.positive * np.int8(2) + cases.decision, 4)

    @cached_property
    def _score_sum(self) -> Floats:
        assert self.cases.score is not None
        return self._cells.sum(self.cases.count * self.cases.score)

    @cached_property
    def _squared_error(self) -> Floats:
        return self._error_sum(squarings=1)

    def _error_sum(self, squarings: int) -> Floats:
        assert self.cases.score is not None
        error = self.cases.score - self.cases.positive
        for _ in range(squarings):
            error *= error
        error *= self.cases.count
        return self._cells.sum(error)

    def _sums(self, metric: str) -> Sums:
        if metric in RATES:
            return self._state_sums(self._quadrants, *RATES[metric][:2])
        positives, _, n = self._sums("base_rate")
        if metric == "calibration_gap":
            return self._score_sum - positives, self._squared_error, n
        if metric != "brier":
            raise LookupError(f"{metric!r} has no formula as a mean.")
        # Brier's range is Wilson's, so only clusters need its squares.
        is_clustered = self.cases.cluster is not None
        squares = self._error_sum(squarings=2) if is_clustered else self._squared_error
        return self._squared_error, squares, n
