"""What does a group column do for the model? `challenger` holds the model without it."""

import numpy as np

from report_gen.analyses.core.grouping import by_column, whole
from report_gen.analyses.core.measured import Values, to_figures
from report_gen.analyses.core.paired import Paired
from report_gen.analyses.main_metric import compare_models, sizes_that_matter
from report_gen.cases import Scored
from report_gen.declarations import METRICS
from report_gen.results import At, Figure
from report_gen.results.questions.refits import AblationEffect, Removal
from report_gen.settings import Sizes
from report_gen.stats.arrays import divide
from report_gen.stats.ranges import Z

_NOTICEABLE = 0.01
"""A point of a share, or a hundredth of an error."""


def ablation(cases: Scored, column: str, sizes: Sizes) -> tuple[list[Figure], Removal]:
    """Differences are the model without the column, less the model with it."""
    at: At = {"without": column}
    compared = [compare_models(cases, g) for g in (whole(cases), by_column(cases.column(column)))]
    figures: list[Figure] = []
    for tallies, paired in compared:
        figures += to_figures("ablation", tallies, f"{paired.metric}_with", paired.first, at)
        figures += to_figures("ablation", tallies, paired.metric, paired.second, at)
        figures += to_figures("ablation", tallies, paired.difference, paired.change, at)
    (everyone, overall), (_, by_group) = compared
    within = None
    if overall.metric == "auc":  # the only one that is more than the mean of its groups
        within = _within(overall, by_group)
        figures += to_figures("ablation", everyone, "auc_within_difference", within, at)
    if not overall.testable[0]:
        return figures, Removal(column, reason="too-few-cases")
    return figures, Removal(column, _effect(overall, within, sizes))


def perform_alike(cases: Scored) -> bool:
    """Whether no noticeable difference between the model and the challenger is established."""
    return not _is_established(compare_models(cases, whole(cases))[1])


def _within(overall: Paired, by_group: Paired) -> Values:
    """The change over all the pairs that lie inside one group."""
    usable = np.isfinite(by_group.change.value)
    pairs = by_group.mass[usable]
    change = divide([pairs @ by_group.change.value[usable]], pairs.sum())
    margin = Z * np.sqrt(divide([pairs**2 @ by_group.variance[usable]], pairs.sum() ** 2))
    ends = np.maximum(change - margin, -1), np.minimum(change + margin, 1)
    return Values(change, overall.change.n, ends, "too-few-of-a-class")


def _effect(overall: Paired, within: Values | None, sizes: Sizes) -> AblationEffect:
    gain, low, high = (each[0] for each in overall.gain())
    if not _is_established(overall):
        return "little" if max(-low, high) < sizes_that_matter(overall, sizes)[0] else "unclear"
    if gain > 0:
        return "hurts"
    if within is None or within.range is None:
        return "helps"
    # Even the unkind end of the interval inside groups must fall short of the overall loss.
    return "between" if within.value[0] > gain / 3 and within.range[0][0] > gain else "helps"


def _is_established(overall: Paired) -> bool:
    gain, low, high = (each[0] for each in overall.gain())
    unit = overall.first.value[0] if METRICS[overall.metric].unit == "amount" else 1
    return bool(abs(gain) >= _NOTICEABLE * unit and low * high > 0)
