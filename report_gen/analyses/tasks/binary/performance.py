"""How well does the model do, in each group of a grouping?"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.tasks.binary.tallies import (
    FALSE_YES,
    FOUND,
    MISSED,
    RATES,
    TRUE_NO,
    BinaryTallies,
)
from report_gen.declarations.groups import PERFORMANCE
from report_gen.results import At, Figure
from report_gen.stats import ranges
from report_gen.stats.arrays import Flags, Floats, divide
from report_gen.stats.grouped.means import Mean

FEWEST_OF_EACH_CLASS = 3


def performance(
    tallies: BinaryTallies,
    metrics: Iterable[str] = PERFORMANCE,
    analysis: str = "performance",
    at: At | None = None,
) -> list[Figure]:
    return [
        figure
        for metric in metrics
        for figure in to_figures(analysis, tallies, metric, values_of(tallies, metric), at)
    ]


def values_of(tallies: BinaryTallies, metric: str) -> Values:
    declared = PERFORMANCE[metric]
    if declared.applies_to(tallies.cases.scoring.kind):
        return FORMULAS[metric](tallies)
    return Values(np.full(len(tallies.size), np.nan), tallies.size, None, f"needs-{declared.needs}")


def can_rank(tallies: BinaryTallies) -> Flags:
    fewest = np.minimum(tallies.ranks.positives, tallies.ranks.negatives)
    return fewest >= FEWEST_OF_EACH_CLASS


def _rate(metric: str, reason: str, tallies: BinaryTallies) -> Values:
    return rate_values(tallies.mean(metric), reason)


def _count(quadrant: int, tallies: BinaryTallies) -> Values:
    return Values(tallies.confusion[:, quadrant], tallies.size)


def lift(precision: Mean, recall: Mean, base_rate: Mean) -> Values:
    """Precision over the base rate, with the delta method's interval for its logarithm."""
    (found, yeses), (positives, cases) = precision.independent, base_rate.independent
    value = divide(precision.value, base_rate.value)
    overlap = np.minimum(divide(1, positives), divide(recall.design_effect, recall.n))
    variance = divide(1, found) - divide(1, yeses) + divide(1, positives) - 1 / cases
    variance -= 2 * (1 - precision.value) * overlap
    factor = np.exp(np.minimum(ranges.Z * np.sqrt(np.maximum(variance, 0)), 50))
    high = np.where(found > 0, value * factor, divide(precision.wilson()[1], base_rate.value))
    reason = np.where(yeses > 0, "no-positives", "no-yeses").tolist()
    return Values(value, precision.n, (value / factor, high), reason)


def _auc(tallies: BinaryTallies) -> Values:
    ranks = tallies.ranks
    return Values(
        np.where(can_rank(tallies), ranks.auc, np.nan),
        tallies.size,
        tallies.auc_range,
        np.where(
            ranks.positives * ranks.negatives == 0, "one-class", "too-few-of-a-class"
        ).tolist(),
    )


def _gini(tallies: BinaryTallies) -> Values:
    auc = _auc(tallies)
    assert auc.range is not None
    low, high = auc.range
    return auc._replace(value=2 * auc.value - 1, range=(2 * low - 1, 2 * high - 1))


def _ks(tallies: BinaryTallies) -> Values:
    ranks, design = tallies.ranks, tallies.auc_design
    found = ranks.positives_above_ks / design, ranks.positives / design
    wrong = ranks.negatives_above_ks / design, ranks.negatives / design
    recall, false_positives = divide(*found), divide(*wrong)
    low, high = ranges.difference(
        recall, ranges.wilson(*found), false_positives, ranges.wilson(*wrong)
    )
    reversed_ = recall < false_positives
    return _auc(tallies)._replace(
        value=np.where(can_rank(tallies), np.abs(recall - false_positives), np.nan),
        range=(np.maximum(np.where(reversed_, -high, low), 0), np.where(reversed_, -low, high)),
    )


def _calibration_gap(tallies: BinaryTallies) -> Values:
    gap, happened = tallies.mean("calibration_gap"), tallies.mean("base_rate")
    return Values(gap.value, gap.n, calibration_range(gap, happened, tallies.mean_score))


def calibration_range(gap: Mean, happened: Mean, expected: Floats) -> ranges.Range:
    _, n = gap.independent
    fewest, most = ranges.wilson(happened.total / gap.design_effect, n)
    low, high = ranges.t_range(gap.value, gap.variance, n, np.minimum(n, gap.clusters) - 1)
    low, high = np.minimum(low, expected - most), np.maximum(high, expected - fewest)
    return np.maximum(low, expected - 1), np.minimum(high, expected)


FORMULAS: dict[str, Callable[[BinaryTallies], Values]] = {
    "cases": lambda t: Values(t.mass, t.size),
    **{metric: partial(_rate, metric, rate.reason) for metric, rate in RATES.items()},
    "lift": lambda t: lift(*map(t.mean, ("precision", "recall", "base_rate"))),
    "auc": _auc,
    "ks": _ks,
    "gini": _gini,
    "brier": partial(_rate, "brier", "no-cases"),
    "mean_score": lambda t: Values(t.cases.scoring.sign * t.mean_score, t.size),
    "calibration_gap": _calibration_gap,
    "true_positives": partial(_count, FOUND),
    "false_positives": partial(_count, FALSE_YES),
    "false_negatives": partial(_count, MISSED),
    "true_negatives": partial(_count, TRUE_NO),
}
