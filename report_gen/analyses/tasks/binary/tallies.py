"""The sums behind a yes/no model's figures: the confusion matrix, errors and ranks."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Cases
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, Ints, code_type, divide, sum_by, times
from report_gen.stats.grouped.clusters import ClusterPartition
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.partition import in_states
from report_gen.stats.grouped.ranks import Ranks, Ties
from report_gen.stats.grouped.sums import MASS, Sums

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
        """The weighted cases of each group: true no, false yes, missed, found."""
        return np.stack([self._cells.per_group(part) for part in self._quadrants[MASS]], axis=1)

    @cached_property
    def size(self) -> Floats:
        return self._cells.per_group(self._sum_of_ones[-1])

    @cached_property
    def mean_score(self) -> Floats:
        return self._cells.per_group(self._score_sum[MASS]) / self.mass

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
            self._rests[key] = self.rest_from(self._sums(metric), parents)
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
        return Ties(cases.score, cases.positive, cases.mass, grouping.codes, len(grouping))

    def placement_design(self, deviations: Floats) -> Floats:
        """The design effect of an AUC or a difference of two, from each row's placement less it.

        It multiplies the variance that the same deviations give without weights or clusters.
        """
        cases, cells = self.cases, self._cells
        design = np.ones(len(self.grouping))
        if cases.weight is None and cases.cluster is None:
            return design
        classes = [self._sums(rate) for rate in ("false_positive_rate", "recall")]
        totals = [sums.map(cells.per_group) for sums in classes]
        residual = np.stack([t.n[MASS] for t in totals], axis=1).take(self._group_and_class())
        np.divide(deviations, residual, out=residual)
        if cases.weight is not None:
            residual *= cases.weight
        squares = sum_by(self.grouping.codes, times(cases.count, residual**2), len(design))
        kish = np.sum([divide(t.squared_weights, t.n[MASS] ** 2) for t in totals], axis=0)
        if cases.weight is not None:
            m, k = (total.n[-1] for total in totals)
            observed = divide(squares, self._delong(deviations, m**2, k**2))
            # A small group may have drawn none of its heavy cases, so all groups set a floor.
            evidence = divide(m * k, m + k, 0) * np.isfinite(observed)
            pooled = divide(evidence @ np.nan_to_num(observed), evidence.sum(), 1)
            by_weights_alone = kish / (divide(1, m) + divide(1, k))
            design = np.fmax(np.fmax(1, pooled), np.fmax(observed, by_weights_alone))
        if isinstance(cells, ClusterPartition):
            residual = times(cases.count, residual)
            masses = [sums.n[MASS] for sums in classes]
            design *= cells.ranking_design(cells.sum(residual), squares, masses, kish)
        return design

    def _delong(self, deviations: Floats, per_negative: Floats, per_positive: Floats) -> Floats:
        """Each class's unweighted sum of squared deviations over its divisor, added up."""
        per_row = times(self.cases.count, deviations**2)
        squares = sum_by(self._group_and_class(), per_row, 2 * len(self.grouping))
        return divide(squares[::2], per_negative) + divide(squares[1::2], per_positive)

    def _group_and_class(self) -> Ints:
        codes = self.grouping.codes.astype(code_type(2 * len(self.grouping)))
        return codes * np.int8(2) + self.cases.positive

    @cached_property
    def _ranked(self) -> tuple[Ranks, Floats]:
        ties = self.ties()
        ranks = ties.ranks()
        if self.cases.cluster is None and self.cases.weight is None:
            return ranks, np.ones(len(self.grouping))
        deviations = ties.placements()
        del ties
        deviations -= ranks.auc.take(self.grouping.codes)
        if self.cases.weight is not None:
            ranks = self._counted_in_rows(ranks, deviations)
        return ranks, self.placement_design(deviations)

    def _counted_in_rows(self, ranks: Ranks, deviations: Floats) -> Ranks:
        """Weights set the AUC and the KS, but the rows are the evidence."""
        m, k = self.mean("recall").n, self.mean("false_positive_rate").n
        return Ranks(
            m,
            k,
            ranks.auc,
            self._delong(deviations, k * (k - 1), m * (m - 1)),
            divide(ranks.positives_above_ks * m, ranks.positives, 0),
            divide(ranks.negatives_above_ks * k, ranks.negatives, 0),
        )

    @cached_property
    def _quadrants(self) -> Floats:
        cases = self.cases
        return self.count(cases.positive * np.int8(2) + cases.decision, 4)

    @cached_property
    def _sum_of_ones(self) -> Floats:
        return in_states(self._quadrants, _ALL)

    @cached_property
    def _score_sum(self) -> Floats:
        assert self.cases.score is not None
        return self._sum(self.cases.score)

    @cached_property
    def _squared_error(self) -> Floats:
        return self._error_sum(squarings=1)

    def _error_sum(self, squarings: int) -> Floats:
        assert self.cases.score is not None
        error = self.cases.score - self.cases.positive
        for _ in range(squarings):
            error *= error
        return self._sum(error)

    def _sums(self, metric: str) -> Sums:
        if metric in RATES:
            return self._state_sums(self._quadrants, *RATES[metric][:2])
        positives, _, n, _ = self._sums("base_rate")
        if metric == "calibration_gap":
            return Sums(self._score_sum - positives, self._squared_error, n)
        if metric != "brier":
            raise LookupError(f"{metric!r} has no formula as a mean.")
        # Brier's interval is Wilson's, so only a design effect needs its squares.
        is_plain = self.cases.cluster is None and self.cases.weight is None
        squares = self._squared_error if is_plain else self._error_sum(squarings=2)
        return Sums(self._squared_error, squares, n)
