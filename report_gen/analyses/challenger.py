"""Does a second model rank the same cases better, overall and in each group?"""

from dataclasses import replace

import numpy as np

from report_gen.analyses.core.comparisons import FEWEST_TESTED, Gaps, to_comparisons
from report_gen.analyses.core.grouping import whole_and_columns
from report_gen.analyses.core.measured import Measured, Values, to_figures
from report_gen.analyses.tasks.binary.paired import paired_auc
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.results import Comparison
from report_gen.results.challenger import SHARED, Challenge, ChallengerResult, Standing
from report_gen.stats import ranges, significance

CODE = "challenger-gap"
LEVEL = 0.05
_FEWEST_MISPLACED = 2


def challenge(cases: Cases) -> tuple[Measured, Challenge]:
    assert cases.challenger is not None
    measured, blank = Measured(), np.isnan(cases.challenger)
    unscored = int(cases.count[blank].sum())
    if blank.all():
        return measured, Challenge(ChallengerResult({}, "untested"), (), unscored)
    cases = cases.take(~blank) if unscored else cases
    for grouping in whole_and_columns(cases):
        # Each group is set against itself under the other model, so it needs no other group.
        current = BinaryTallies(cases, replace(grouping, parents=()))
        measured += _measure(current)
        for metric in ("cases", "auc") if unscored else ():
            values = values_of(current, metric)
            measured.figures += to_figures("challenger", current, metric, values, SHARED)
    overall, *groups = measured.comparisons
    return measured, Challenge(_duels([overall])[0], _duels(groups), unscored)


def _measure(current: BinaryTallies) -> Measured:
    auc = difference = values_of(current, "auc")
    if current.cases.score is None:
        gaps, reason = [], "needs-score"
    else:
        auc, gap = _paired(current, auc)
        difference = auc._replace(value=gap.value - gap.reference, range=(gap.low, gap.high))
        gaps, reason = [gap], ""
    figures = to_figures("challenger", current, "auc", auc)
    figures += to_figures("challenger", current, "auc_difference", difference)
    return Measured(figures, to_comparisons(current, CODE, "auc_difference", gaps, None, reason))


def _paired(current: BinaryTallies, old: Values) -> tuple[Values, Gaps]:
    paired = paired_auc(current)
    new = values_of(paired.second, "auc")
    assert old.range is not None and new.range is not None
    fewest_cases, fewest_clusters = current.fewest_of_a_class()
    # DeLong's variance is too small on a handful of cases, or where hardly any are out of order.
    disorder = 0.5 - np.minimum(np.abs(old.value - 0.5), np.abs(new.value - 0.5))
    trusted = (fewest_clusters >= FEWEST_TESTED) & (fewest_cases * disorder >= _FEWEST_MISPLACED)
    gain, margin = paired.difference, ranges.Z * np.sqrt(paired.variance)
    unpaired = ranges.difference(new.value, new.range, old.value, old.range)
    low, high = np.where(trusted, (gain - margin, gain + margin), unpaired)
    towards_zero = np.where(gain > 0, gain - low, high - gain)
    p = significance.z_test(gain, (towards_zero / ranges.Z) ** 2)
    low, high = np.maximum(low, -1), np.minimum(high, 1)
    return new, Gaps(new.value, old.value, low, high, p, old.n, fewest_cases, fewest_clusters)


def _duels(comparisons: list[Comparison]) -> tuple[ChallengerResult, ...]:
    p = np.array([c.gaps[0].p for c in comparisons if c.gaps])
    stands = iter(significance.holm(p, LEVEL).tolist())
    return tuple(
        ChallengerResult(c.group, _standing(c, next(stands)), c.gaps[0].p)
        if c.gaps
        else ChallengerResult(c.group, "untested")
        for c in comparisons
    )


def _standing(comparison: Comparison, stands: bool) -> Standing:
    (gap,) = comparison.gaps
    if gap.low > 0:
        return "better" if stands else "possibly_better"
    if gap.high < 0:
        return "worse" if stands else "possibly_worse"
    return "not_distinguishable"
