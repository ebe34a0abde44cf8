"""What a run of format 1 did not store, rebuilt from its figures."""

import numpy as np
from msgspec.structs import replace

from report_gen.results import Audit, FigureIndex, Group
from report_gen.results.figures import BINS
from report_gen.results.questions.history_sums import (
    CalibrationCurve,
    GroupSums,
    NamedSums,
    PeriodSums,
)
from report_gen.stats.ranges import auc_variance


def sums_of(run: Audit) -> PeriodSums | None:
    """The sums of a run of format 1, or None where they cannot be rebuilt.

    Without a period it stored no sums. Its design effects cannot be rebuilt, nor its deciles.
    """
    index = FigureIndex(run.estimates)
    if run.history:
        return replace(run.history.sums, curve=_curve(run, index))
    if run.clusters:
        return None
    sizes = (f for f in run.estimates if (f.analysis, f.metric) == ("performance", "cases"))
    groups = (
        _group(index, size.group, int(size.value or 0)) for size in sizes if len(size.group) < 2
    )
    return PeriodSums(tuple(groups), curve=_curve(run, index))


def _group(index: FigureIndex, group: Group, cases: int) -> GroupSums:
    def mean(value: float, square: float, n: int) -> NamedSums:
        return {
            "total": value * n,
            "squares": square * n,
            "n": n,
            "design_effect": 1,
            "clusters": n,
        }

    found, wrong, auc, miss, brier = (
        index.estimate(metric, group)
        for metric in ("recall", "false_positive_rate", "auc", "calibration_gap", "brier")
    )
    sums = {rate.metric: mean(rate.value, rate.value, rate.n) for rate in (found, wrong) if rate}
    if miss and brier:
        sums["calibration_gap"] = mean(miss.value, brier.value, cases)
    if auc and found and wrong:
        variance = auc_variance(*(np.array(x, float) for x in (auc.value, found.n, wrong.n)))
        sums["auc"] = {"positives": found.n, "negatives": wrong.n, "auc": auc.value}
        sums["auc"] |= {"variance": float(variance), "design_effect": 1, "inflation": 1}
    return GroupSums(group, cases, {**sums})


def _curve(run: Audit, index: FigureIndex) -> CalibrationCurve | None:
    """The calibration curve, from the ten bins of the run's calibration analysis."""
    points = []
    for number in range(1, BINS + 1):
        score, rate = (
            index.estimate(metric, {}, "calibration", {"bin": number})
            for metric in ("mean_score", "base_rate")
        )
        if score and rate:
            points.append((run.scoring.sign * score.value, rate.value, rate.n))
    return CalibrationCurve(*zip(*sorted(points), strict=True)) if points else None
