"""Prediction intervals and their coverage: conformal ones that widen with the amount, or given."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.comparisons import Gaps, to_comparisons
from report_gen.analyses.core.coverage import (
    CHECK,
    checked_grouping,
    coverage_gaps,
    set_apart,
    untested_coverage,
)
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.measured import Measured, Values, rate_values, to_figures
from report_gen.analyses.core.paired import mean_values
from report_gen.analyses.core.split_half import halves
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.regression.errors import errors_of
from report_gen.analyses.tasks.regression.scale import Scale, glance
from report_gen.cases import Amounts
from report_gen.results import FEWEST_SHOWN, At
from report_gen.results.questions.abstention import Shortfall
from report_gen.results.tasks.regression import Intervals, Widths
from report_gen.stats import conformal, significance
from report_gen.stats.arrays import Flags, Floats, sum_by
from report_gen.stats.grouped.means import Mean
from report_gen.stats.quantiles import Ordered, fewest_for_coverage

AT: At = {"bar": "single"}
_ROUNDING = 1e-9
"""An amount on the very end of its interval is inside it."""
_WILD = 10
"""Times the 99th percentile of the errors."""


def bounds(widths: Widths, estimate: Floats) -> tuple[Floats, Floats]:
    """The ends of each estimate's conformal interval."""
    half = Scale(np.array(widths.knots), np.array(widths.half_widths)).at(estimate)
    half *= 1 + _ROUNDING
    low = np.where(_reaches_zero(widths, estimate), np.minimum(estimate - half, 0), estimate - half)
    least = -np.inf if widths.floor is None else widths.floor
    return np.maximum(low, least), np.maximum(estimate + half, least)


def _reaches_zero(widths: Widths, estimate: Floats) -> Flags:
    edges = -np.inf, *np.convolve(widths.knots, [0.5, 0.5])[1:-1], np.inf
    return np.asarray(estimate < edges[widths.from_zero])


def _knots_with_zeros(cases: Amounts, coverage: float) -> int:
    """An interval that ended near a heap of zeros would hold all of them or none, by luck."""
    if cases.actual.min() != 0:
        return 0
    bins = errors_of(cases).bins
    mass, zeros = (sum_by(bins, cases.mass * rows, 0) for rows in (True, cases.actual == 0))
    is_heaped = zeros[mass > 0] > (1 - coverage) * mass[mass > 0]
    return int(np.flatnonzero(is_heaped).max(initial=-1)) + 1


def widths_from(cases: Amounts, coverage: float) -> Widths | None:
    """The conformal intervals' widths. None where the cases are too few for the coverage."""
    fitted = _calibrated(cases, coverage)
    return fitted[0] if fitted else None


def _calibrated(cases: Amounts, coverage: float) -> tuple[Widths, Mean] | None:
    """Half of the cases give the errors' scale, and the other half the bar on it.

    Also gives the coverage of that second half.
    """
    if cases.count.sum() < 2 * FEWEST_SHOWN:
        return None
    shaping, setting = halves(cases.without_columns())
    if shaping.count.sum() < FEWEST_SHOWN or not len(setting):
        return None
    scale = _tame_scale(shaping)
    floor = 0.0 if cases.actual.min() >= 0 else None
    widths = Widths(tuple(scale.knots.tolist()), (), floor, _knots_with_zeros(shaping, coverage))
    error = setting.score - setting.actual
    error[(error > 0) & (setting.actual >= 0) & _reaches_zero(widths, setting.score)] = 0
    size = np.abs(error) / scale.at(setting.score)
    order, one = np.argsort(size), np.zeros(len(size), np.int8)
    weight = None if setting.weight is None else setting.weight.take(order)
    ordered = Ordered(size.take(order), setting.count.take(order), one, 1, weight)
    if np.isnan(bar := conformal.quantiles(ordered, coverage)[0]):
        return None
    widths = replace(widths, half_widths=tuple((bar * scale.heights).tolist()))
    return widths, Tallies(setting, whole(setting)).mean_of(size <= bar)


def _tame_scale(cases: Amounts) -> Scale:
    """The errors' scale, which one wild value cannot blow up for all estimates like its own."""
    errors = errors_of(cases)
    most = _WILD * np.quantile(glance(errors.absolute), 0.99, method="lower") or np.inf
    return Scale.fitted(cases.score, np.minimum(errors.absolute, most), cases.mass, errors.bins)


def conformal_intervals(
    cases: Amounts, calibration: Amounts | None, coverage: float
) -> tuple[Measured, Intervals]:
    setting, checked, apart = set_apart(cases, calibration, coverage)
    present = apart.calibration_cases
    facts = Intervals(
        calibration_cases=present, checked_cases=apart.checked_cases, halved=apart.halved
    )
    if not (fitted := _calibrated(setting, coverage)):
        needed = 2 * max(fewest_for_coverage(coverage), FEWEST_SHOWN)
        shortfall = Shortfall(max(needed, present + 1), present)
        return Measured([], untested_coverage(cases)), replace(facts, shortfall=shortfall)
    widths, own = fitted
    widths = widths if errors_of(cases).is_never_negative else replace(widths, floor=None)
    test = partial(coverage_gaps, own=own, promise=coverage, sizes=own.n.astype(int))
    measured = _measure(cases, checked, *bounds(widths, checked.score), test)
    return measured, replace(facts, widths=widths)


def own_intervals(cases: Amounts, coverage: float) -> tuple[Measured, Intervals]:
    """Those of `--lower` and `--upper`, in the rows that have both."""
    assert cases.lower is not None and cases.upper is not None
    given = ~(np.isnan(cases.lower) | np.isnan(cases.upper))
    checked = cases if given.all() else cases.take(given)
    facts = Intervals(
        own=True, checked_cases=int(checked.count.sum()), widths=widths_from(cases, coverage)
    )
    if not len(checked):
        return Measured([], untested_coverage(cases, "no-cases")), facts

    def test(covered: Mean) -> Gaps:
        promise, (low, high) = np.full(len(covered.n), coverage), covered.wilson()
        p = significance.binomial(*covered.independent, promise)
        evidence = covered.n, covered.n, covered.clusters
        return Gaps(covered.value, promise, low - promise, high - promise, p, *evidence)

    return _measure(cases, checked, cases.lower[given], cases.upper[given], test), facts


def _measure(
    audited: Amounts, checked: Amounts, lower: Floats, upper: Floats, test: Callable[[Mean], Gaps]
) -> Measured:
    below, above = checked.actual < lower, checked.actual > upper
    states, width = below + np.int8(2) * above, upper - lower
    measured = Measured()
    for grouping in (whole(checked), *(checked_grouping(c, checked) for c in audited.groups)):
        tallies = Tallies(checked, grouping)
        table = tallies.count(states, 3)
        covered, under, over = (tallies.share(table, [state], range(3)) for state in range(3))
        figures = {
            "cases": Values(tallies.mass, tallies.size),
            "coverage": rate_values(covered),
            "below_rate": rate_values(under),
            "above_rate": rate_values(over),
            "mean_width": mean_values(tallies.mean_of(width), "mean_width"),
        }
        for metric, values in figures.items():
            measured.figures += to_figures("abstention", tallies, metric, values, AT)
        measured.comparisons += to_comparisons(tallies, *CHECK, [test(covered)])
    return measured
