"""Two scores on the same cases: `Cases.challenger` against `Cases.score`, by DeLong's method."""

from dataclasses import replace

import numpy as np

from report_gen.analyses.core.cluster_sample import with_cluster_sample
from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.paired import Paired
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.binary.ranking import weighted_pairs
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases, once_per_table
from report_gen.stats import ranges, significance
from report_gen.stats.arrays import Floats, Ints, divide, times
from report_gen.stats.grouped.partition import Partition

_FEWEST_MISPLACED = 2


def paired_auc(first: BinaryTallies) -> Paired:
    second, variance = _delong(first)
    old, new = values_of(first, "auc"), values_of(second, "auc")
    assert old.range is not None and new.range is not None
    fewest_cases, fewest_clusters = first.fewest_of_a_class()
    # DeLong's variance is too small on a handful of cases, or where hardly any are out of order.
    disorder = 0.5 - np.minimum(np.abs(old.value - 0.5), np.abs(new.value - 0.5))
    trusted = (fewest_clusters >= FEWEST_TESTED) & (fewest_cases * disorder >= _FEWEST_MISPLACED)
    gain, margin = new.value - old.value, ranges.Z * np.sqrt(variance)
    unpaired = ranges.difference(new.value, new.range, old.value, old.range)
    low, high = np.where(trusted, (gain - margin, gain + margin), unpaired)
    towards_zero = np.where(gain > 0, gain - low, high - gain)
    p = significance.z_test(gain, (towards_zero / ranges.Z) ** 2)
    change = new._replace(value=gain, range=(np.maximum(low, -1), np.minimum(high, 1)))
    pairs = weighted_pairs(first)
    return Paired("auc", old, new, change, variance, p, pairs, fewest_cases, fewest_clusters)


def _delong(first: BinaryTallies) -> tuple[BinaryTallies, Floats]:
    """The same groups under the second score, and the variance of the difference in AUC."""
    cases, grouping = first.cases, first.grouping
    order, by_challenger = _by_challenger(cases)
    codes = grouping.codes.take(order)
    second = BinaryTallies(by_challenger, replace(grouping, codes=codes, columns=None))
    deviations = np.empty(len(cases))
    deviations[order] = second.ties().placements(less=second.ranks.auc)
    deviations -= first.ties().placements(less=first.ranks.auc)
    squares = times(cases.count, deviations**2)
    squares = Partition(grouping.codes, len(grouping)).table(
        cases.positive.view(np.int8), 2, squares
    )
    sizes = np.array([first.ranks.negatives, first.ranks.positives])
    variance = divide(squares, sizes * (sizes - 1)).sum(axis=0)
    return second, variance * first.placement_design(deviations)


@once_per_table
def _by_challenger(cases: Cases) -> tuple[Ints, Cases]:
    """The order of the second score, and the cases with it as their score."""
    assert cases.challenger is not None
    order = np.argsort(cases.challenger)
    ranked = replace(cases, score=cases.challenger, challenger=None, search={}, features=None)
    return order, with_cluster_sample(ranked.take(order))
