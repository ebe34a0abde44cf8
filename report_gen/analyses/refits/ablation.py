"""What does a group column do for the ranking? `Cases.challenger` is the model without it."""

import numpy as np

from report_gen.analyses.core.grouping import by_column, whole
from report_gen.analyses.core.measured import Values, to_figures
from report_gen.analyses.tasks.binary.paired import Paired, paired_auc
from report_gen.analyses.tasks.binary.performance import can_rank, performance, values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.results import At, Figure
from report_gen.results.refits import Effect, Removal
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats, divide
from report_gen.stats.ranges import Z

_NOTICEABLE = 0.01


def ablation(cases: Cases, column: str, sizes: Sizes) -> tuple[list[Figure], Removal]:
    """Differences are without less with, so a column that helps has negative ones."""
    at: At = {"without": column}
    overall = BinaryTallies(cases, whole(cases))
    groups = BinaryTallies(cases, by_column(cases.column(column)))
    figures: list[Figure] = []
    pairs = [paired_auc(overall), paired_auc(groups)]
    changes = []
    for tallies, paired in zip((overall, groups), pairs, strict=True):
        changes.append(auc_change(tallies, paired))
        figures += to_figures("ablation", tallies, "auc_with", values_of(tallies, "auc"), at)
        figures += performance(paired.second, ["auc"], "ablation", at)
        figures += to_figures("ablation", tallies, "auc_difference", changes[-1], at)
    within = _within(overall, groups, pairs[1])
    figures += to_figures("ablation", overall, "auc_within_difference", within, at)
    if not can_rank(overall)[0]:
        return figures, Removal(column, reason="too-few-cases")
    return figures, Removal(column, _effect(changes[0], within, sizes))


def ranks_alike(cases: Cases) -> bool:
    """No difference of a point or more between the score and the challenger is established."""
    overall = BinaryTallies(cases, whole(cases))
    return not _is_established(auc_change(overall, paired_auc(overall)))


def auc_change(tallies: BinaryTallies, paired: Paired) -> Values:
    difference = np.where(can_rank(tallies), paired.difference, np.nan)
    return _with_range(difference, paired.variance, tallies.size)


def _within(overall: BinaryTallies, groups: BinaryTallies, paired: Paired) -> Values:
    """The change over all the pairs that lie inside one group."""
    usable = can_rank(groups)
    pairs = (groups.ranks.positives * groups.ranks.negatives)[usable]
    change = divide([pairs @ paired.difference[usable]], pairs.sum())
    variance = divide([pairs**2 @ paired.variance[usable]], pairs.sum() ** 2)
    return _with_range(change, variance, overall.size)


def _with_range(change: Floats, variance: Floats, n: Floats) -> Values:
    margin = Z * np.sqrt(variance)
    ends = np.maximum(change - margin, -1), np.minimum(change + margin, 1)
    return Values(change, n, ends, "too-few-of-a-class")


def _effect(overall: Values, within: Values, sizes: Sizes) -> Effect:
    assert overall.range is not None and within.range is not None
    change, low, high = overall.value[0], overall.range[0][0], overall.range[1][0]
    if not _is_established(overall):
        return "little" if max(-low, high) < sizes.auc else "unclear"
    if change < 0:
        # Even the unkind end of the range inside groups must fall short of the overall loss.
        little_inside = within.value[0] > change / 3 and within.range[0][0] > change
        return "between" if little_inside else "helps"
    return "hurts"


def _is_established(change: Values) -> bool:
    assert change.range is not None
    low, high = change.range
    return bool(abs(change.value[0]) >= _NOTICEABLE and low[0] * high[0] > 0)
