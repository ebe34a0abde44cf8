"""The formulas by which a yes/no model is compared over periods."""

from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np

from report_gen.analyses.core.comparisons import Gaps
from report_gen.analyses.history.formulas import PeriodFormula, growth_of_miss, of_mean
from report_gen.analyses.history.stack import Stack, sums_of_mean
from report_gen.analyses.tasks.binary.gaps import Aucs, aucs_of, calibration_test, ranking_gaps
from report_gen.stats.arrays import Floats, divide
from report_gen.stats.grouped.means import Mean

_CLASSES = "recall", "false_positive_rate"


def _aucs(stack: Stack) -> Aucs:
    """The weighted mean of the periods' own AUCs, which does not rank one against another."""
    m, k, auc, variance, design, inflation = (stack.read("auc", name) for name in Aucs._fields)
    weight = divide(m * k, m + k, 0)
    weight = divide(weight, weight.sum(axis=0), 0)

    def mean(values: Floats, otherwise: float) -> Floats:
        return np.where(weight.any(axis=0), (weight * values).sum(axis=0), otherwise)

    return Aucs(
        m.sum(axis=0),
        k.sum(axis=0),
        mean(auc, 0.5),
        mean(weight * variance, 0),
        mean(design, 1),
        mean(inflation, 1),
    )


def _auc_change(now: Stack, before: Stack) -> Gaps:
    both = Aucs(*map(np.append, _aucs(now), _aucs(before)))
    size = len(both.auc) // 2
    gaps = ranking_gaps(both, np.arange(2 * size) % size)
    clusters = np.min([side.mean(c).clusters for side in (now, before) for c in _CLASSES], axis=0)
    return Gaps._make(f if f is None else f[:size] for f in gaps)._replace(fewest_clusters=clusters)


def _auc_gap(pooled: Stack) -> Gaps:
    aucs = _aucs(pooled)
    return ranking_gaps(aucs, np.zeros(len(aucs.auc), int))


def _calibration(stack: Stack, other: Mean | None = None) -> Gaps:
    miss = stack.mean("calibration_gap")
    positives, negatives = (stack.mean(metric).mass for metric in _CLASSES)
    total = miss.n * divide(positives, positives + negatives, 0)
    happened = replace(miss, total=total, squares=total)
    expected = np.clip(np.nan_to_num(happened.value + miss.value), 0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):  # a group may have no cases
        return calibration_test(miss, happened, expected, other)


def _calibration_change(now: Stack, before: Stack) -> Gaps:
    misses = now.mean("calibration_gap"), before.mean("calibration_gap")
    return growth_of_miss(*misses, partial(_calibration, now))


def _rate(metric: str, code: str) -> PeriodFormula:
    return of_mean(metric, methodcaller("mean", metric), code=code)


FORMULAS = {
    "recall": _rate("recall", "recall-gap"),
    "false_positive_rate": _rate("false_positive_rate", "false-positive-gap"),
    "auc": PeriodFormula(lambda t: aucs_of(t)._asdict(), _auc_change, _auc_gap, "ranking-gap"),
    "calibration_gap": PeriodFormula(
        lambda t: sums_of_mean(t.mean("calibration_gap")),
        _calibration_change,
        lambda pooled: _calibration(pooled, pooled.rest("calibration_gap")),
        "calibration-gap",
        _calibration,
    ),
}
