"""The sums behind a yes/no model's figures: the confusion matrix, errors and ranks."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Factors, Tallies
from report_gen.cases import Cases, once_per_table
from report_gen.results.figures import BINS
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, Ints, divide, times
from report_gen.stats.grouped.clusters import ClusterSample
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.partition import Partition, in_states
from report_gen.stats.grouped.ranks import Ranks, Ties, equal_bins
from report_gen.stats.grouped.sums import COUNT, MASS, Sums

TRUE_NO, FALSE_YES, MISSED, FOUND = range(4)
_MOST_ALLOWANCE = 2
_USUAL_WEIGHTS = 2
"""Up to this many times its typical weight, a class is taken to have shown what it holds."""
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
        return np.asarray(self._of_groups(self._quadrants[MASS]).T)

    @cached_property
    def mean_score(self) -> Floats:
        return self._of_groups(self._score_sum[MASS]) / self.mass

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
        design = np.ones(len(self.grouping))
        if self.cases.weight is not None:
            design = self._weighting_design(*self._squares_by_class(deviations))
        return design * self._cluster_design(self._sampled(deviations)) if self._cells else design

    @cached_property
    def _classes(self) -> Floats:
        """By weighting and group, the sums of the negatives and then of the positives."""
        quadrants = self._of_groups(self._quadrants)
        return np.stack([quadrants[:, :2].sum(axis=1), quadrants[:, 2:].sum(axis=1)], axis=1)

    def _squares_by_class(self, deviations: Floats) -> tuple[Floats, Floats]:
        """By class and group, the sums of squared deviations: plain, and by squared weights."""
        cases = self.cases
        assert cases.weight is not None
        table = partial(self._groups.table, cases.positive.view(np.int8), 2, cases.count)
        squares = deviations**2
        return table(squares), table(squares, cases.weight, cases.weight)

    def _weighting_design(self, plain: Floats, weighted: Floats) -> Floats:
        mass, squared_weights, rows = self._classes
        observed = divide(
            divide(weighted, mass**2, 0).sum(axis=0), divide(plain, rows**2).sum(axis=0)
        )
        # A small group may have drawn none of its heavy cases, so all groups set a floor.
        evidence = divide(rows.prod(axis=0), rows.sum(axis=0), 0) * np.isfinite(observed)
        pooled = divide(evidence @ np.nan_to_num(observed), evidence.sum(), 1)
        kish = divide(squared_weights, mass**2).sum(axis=0) / divide(1, rows).sum(axis=0)
        design: Floats = np.fmax(np.fmax(1, pooled), np.fmax(observed, kish))
        return design

    def _allowance_for_unseen(self, auc: Floats, variance: Floats) -> Floats:
        """The factor on a variance for one more case of each class, placed like the other class.

        Where cases were sampled by their score, the few positives with low scores weigh most. A
        sample that drew none of them looks both better and surer than it is.
        """
        mass, unseen = self._classes[MASS], _unseen_weights(self.cases)[:, np.newaxis]
        squared_deviation = (auc - 0.5) ** 2 + 1 / 12
        added = (divide(unseen, mass + unseen, 0) ** 2).sum(axis=0) * squared_deviation
        return np.asarray(np.fmin(1 + divide(added, variance, 0), _MOST_ALLOWANCE))

    def _cluster_design(self, deviations: Floats) -> Floats:
        """`deviations` are of the rows that the cells are made of."""
        assert self._cells is not None
        cases = self.cases
        codes, positive = self._sampled(self.grouping.codes), self._sampled(cases.positive)
        residual = deviations / self._classes[MASS].take(positive * len(self.grouping) + codes)
        if cases.weight is not None:
            residual *= self._sampled(cases.weight)
        classes = [self._of_cells(self._sums(rate)) for rate in ("false_positive_rate", "recall")]
        return self._cells.ranking_design(residual, self._sampled(cases.count), classes)

    @cached_property
    def _ranked(self) -> tuple[Ranks, Floats]:
        ties = self.ties()
        ranks, design = ties.ranks(), np.ones(len(self.grouping))
        if self.cases.weight is None and not self._cells:
            return ranks, design
        if self.cases.weight is None and self._sample:
            return ranks, self._cluster_design(self._deviations_in(self._sample))
        deviations = ties.placements(less=ranks.auc)
        del ties
        if self.cases.weight is not None:
            plain, weighted = self._squares_by_class(deviations)
            ranks = self._counted_in_rows(ranks, plain)
            design = self._weighting_design(plain, weighted)
            design *= self._allowance_for_unseen(ranks.auc, ranks.variance * design)
        if self._cells:
            design *= self._cluster_design(self._sampled(deviations))
        return ranks, design

    def _deviations_in(self, sample: ClusterSample) -> Floats:
        """Each sampled row's placement among the sampled rows, less their AUC."""
        cases, codes = self.cases, self._sampled(self.grouping.codes)
        assert cases.score is not None
        mass = times(self._sampled(cases.mass), sample.factor.take(sample.clusters))
        score, positive = self._sampled(cases.score), self._sampled(cases.positive)
        ties = Ties(score, positive, mass, codes, len(self.grouping))
        return ties.placements(less=ties.ranks().auc)

    def _counted_in_rows(self, ranks: Ranks, squares: Floats) -> Ranks:
        """Weights set the AUC and the KS, but the rows are the evidence."""
        k, m = rows = self._classes[COUNT]
        return Ranks(
            m,
            k,
            ranks.auc,
            divide(squares, rows * (rows - 1)).sum(axis=0),
            divide(ranks.positives_above_ks * m, ranks.positives, 0),
            divide(ranks.negatives_above_ks * k, ranks.negatives, 0),
        )

    @cached_property
    def _quadrants(self) -> Floats:
        cases = self.cases
        return self.count(lambda: [cases.positive * np.int8(2) + cases.decision], 4, "quadrants")

    @cached_property
    def _sum_of_ones(self) -> Floats:
        return in_states(self._quadrants, _ALL)

    @cached_property
    def _score_sum(self) -> Floats:
        assert self.cases.score is not None
        return self._sum(self.cases.score, "score")

    @cached_property
    def _squared_error(self) -> Floats:
        return self._error_sum(2)

    def _error_sum(self, exponent: int) -> Floats:
        def power() -> Factors:
            assert self.cases.score is not None
            return [self.cases.score - self.cases.positive] * exponent

        return self._sum(power, ("error", exponent))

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
        squares = self._squared_error if is_plain else self._error_sum(4)
        return Sums(self._squared_error, squares, n)


@once_per_table
def _unseen_weights(cases: Cases) -> Floats:
    """For negatives and positives: the weight of one with the other class's scores, beyond its own.

    The classes' weights are compared at like scores, so sampling by the outcome alone gives 0.
    """
    assert cases.score is not None and cases.weight is not None
    bins = Partition(equal_bins(cases.score, cases.count, BINS), BINS)
    rows, mass, squares = (
        bins.table(cases.positive.view(np.int8), 2, cases.count, *[cases.weight] * power)
        for power in range(3)
    )
    mean, evidence = divide(mass, rows, 1), divide(rows.prod(axis=0), rows.sum(axis=0), 0)
    ratio = np.exp(divide(evidence @ np.log(mean[1] / mean[0]), evidence.sum(), 0))
    typical = divide(squares.sum(axis=1), mass.sum(axis=1), 0)
    beyond = (typical[::-1] * [1 / ratio, ratio]) ** 2 - (_USUAL_WEIGHTS * typical) ** 2
    return np.asarray(np.sqrt(np.maximum(beyond, 0)))
