"""Two scores on the same cases: `Cases.challenger` against `Cases.score`, by DeLong's method."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.stats.arrays import Floats, divide, sum_by


class Paired(NamedTuple):
    second: BinaryTallies
    """The same groups, with the challenger as the score. The decisions are still the first's."""
    difference: Floats
    variance: Floats
    """Of the difference in AUC, clusters allowed for."""


def paired_auc(first: BinaryTallies) -> Paired:
    cases, grouping = first.cases, first.grouping
    assert cases.challenger is not None
    order = np.argsort(cases.challenger)
    second = BinaryTallies(
        replace(cases, score=cases.challenger).take(order),
        replace(grouping, codes=grouping.codes[order]),
    )
    difference = second.ranks.auc - first.ranks.auc
    deviations = np.empty(len(cases))
    deviations[order] = second.ties().placements()
    deviations -= first.ties().placements() + difference[grouping.codes]
    squares = cases.count * deviations**2
    m, k = first.ranks.positives, first.ranks.negatives
    variance = divide(sum_by(grouping.codes, squares * cases.positive, len(m)), m * (m - 1))
    variance += divide(sum_by(grouping.codes, squares * ~cases.positive, len(m)), k * (k - 1))
    return Paired(second, difference, variance * first.placement_design(deviations))
