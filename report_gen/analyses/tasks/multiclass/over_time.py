"""The formulas by which a model of several classes is compared over periods."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np

from report_gen.analyses.core.comparisons import Gaps, rate_gaps
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.history.formulas import PeriodFormula, Watch, growth_of_miss, of_mean
from report_gen.analyses.history.stack import Stack, sums_of_mean
from report_gen.analyses.tasks.binary.gaps import calibration_test
from report_gen.analyses.tasks.multiclass.causes.faults import find_faults
from report_gen.analyses.tasks.multiclass.performance import (
    by_confidence,
    by_group,
    expected_accuracy,
    macro_recall,
    of_tallies,
)
from report_gen.analyses.tasks.multiclass.tallies import ClassTallies
from report_gen.cases import ClassCases
from report_gen.declarations.causes import CALIBRATION
from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats, divide
from report_gen.stats.grouped.means import Mean


def _expected(tallies: ClassTallies) -> dict[str, Floats]:
    """The sums of expected accuracy, scaled so that periods pool by the group's own size."""
    own, (rest, _) = tallies.accuracy, expected_accuracy(tallies, np.zeros(len(tallies.size), int))
    total, design = np.nan_to_num(rest.value) * own.n, divide(own.n, rest.independent[1], 1)
    return sums_of_mean(replace(own, total=total, squares=total, design_effect=design))


def _accuracy_gap(pooled: Stack) -> Gaps:
    gaps = rate_gaps(pooled.mean("accuracy"), pooled.mean("expected_accuracy"))
    return gaps._replace(fewest_cases=np.minimum(gaps.fewest_cases, pooled.rest("accuracy").n))


def _confidence(stack: Stack, other: Mean | None = None) -> Gaps:
    miss, right = stack.mean("calibration_gap"), stack.mean("accuracy")
    confidence = np.clip(np.nan_to_num(right.value + miss.value), 0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):  # a group may have no cases
        return calibration_test(miss, right, confidence, other)


def _confidence_change(now: Stack, before: Stack) -> Gaps:
    misses = now.mean("calibration_gap"), before.mean("calibration_gap")
    return growth_of_miss(*misses, partial(_confidence, now))


_ACCURACY = of_mean("accuracy", attrgetter("accuracy"))

FORMULAS = {
    "accuracy": _ACCURACY._replace(gap=_accuracy_gap, code=ACCURACY_GAP),
    "expected_accuracy": PeriodFormula(_expected),
    "macro_recall": of_mean("macro_recall", macro_recall),
    "calibration_gap": PeriodFormula(
        lambda tallies: sums_of_mean(tallies.top.mean("calibration_gap")),
        _confidence_change,
        lambda pooled: _confidence(pooled, pooled.rest("calibration_gap")),
        CALIBRATION,
        _confidence,
    ),
}


def _measure(cases: ClassCases, sizes: Sizes, share: Callable[[ClassTallies], None]) -> Measured:
    """An earlier period's figures, and the checks that are followed from it."""
    measured, _ = by_group(cases, share)
    measured += by_confidence(cases)
    if cases.score is not None:
        measured.comparisons += find_faults(cases, sizes).comparisons
    return measured


WATCH = Watch(ClassTallies, FORMULAS, lambda tallies: of_tallies(tallies).figures, _measure)
