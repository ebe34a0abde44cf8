"""The formulas by which a regression is compared over periods."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from report_gen.analyses.core.comparisons import Gaps
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.history.formulas import PeriodFormula, Watch, growth_of_miss, mean_gaps
from report_gen.analyses.history.stack import Stack, sums_of_mean
from report_gen.analyses.tasks.regression.causes.faults import find_faults
from report_gen.analyses.tasks.regression.gaps import bias_test, unlike_the_rest
from report_gen.analyses.tasks.regression.groups import by_estimate, by_group, figures_of
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.cases import Amounts
from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats, divide
from report_gen.stats.grouped.means import Mean


def _average(stack: Stack, metric: str, name: str) -> Floats:
    """Over the periods, of a figure that is stored beside a mean."""
    n, weights = stack.read(metric, "n"), stack.read(metric, "mass")
    mass = np.where(weights > 0, weights, n)
    return divide((mass * stack.read(metric, name)).sum(axis=0), mass.sum(axis=0), 0)


def _bias_sums(tallies: AmountTallies) -> dict[str, Floats]:
    return sums_of_mean(tallies.mean("error")) | {
        "variance": tallies.bias_variance,
        "outcome": tallies.mean("actual").value,
        "magnitude": tallies.magnitude,
    }


def _bias(stack: Stack, other: Mean | None = None) -> Gaps:
    own = stack.mean("bias")
    stored = (_average(stack, "bias", name) for name in ("variance", "outcome", "magnitude"))
    gaps = bias_test(own, *stored)
    return gaps if other is None else unlike_the_rest(gaps, own, other)


def _bias_change(now: Stack, before: Stack) -> Gaps:
    return growth_of_miss(now.mean("bias"), before.mean("bias"), partial(_bias, now))


def _bias_gap(pooled: Stack) -> Gaps:
    scaled = pooled.mean("relative_bias"), pooled.rest("relative_bias")
    return unlike_the_rest(_bias(pooled), *scaled)


def _error_sums(tallies: AmountTallies) -> dict[str, Floats]:
    errors = tallies.errors
    estimate, absolute = (tallies.mean(name) for name in ("estimate", "absolute"))
    totals = estimate.weighted_total.sum(), absolute.weighted_total.sum()
    growth = divide(errors.scale.trend()[1] * totals[0], totals[1], 0)
    return sums_of_mean(absolute) | {
        "estimate": tallies.mean("estimated_amount").value,
        "amount": tallies.mean("amount").value,
        "elasticity": np.full(len(tallies.size), np.clip(growth, 0, 1)),
    }


def _error_change(now: Stack, before: Stack) -> Gaps:
    """The earlier error is restated at today's amounts, or a dearer month would read as a drop.

    It may grow in step with them, and is expected to shrink only as it did with the estimate.
    """
    growths = [
        divide(_average(now, "mae", name), _average(before, "mae", name), 1)
        for name in ("estimate", "amount")
    ]
    growth = np.median([*growths, np.ones(len(growths[0]))], axis=0)
    factor = growth ** np.where(growth > 1, 1, _average(before, "mae", "elasticity"))
    then = before.mean("mae")
    then = replace(then, total=then.total * factor, squares=then.squares * factor**2)
    return mean_gaps(now.mean("mae"), then)


def _measure(cases: Amounts, sizes: Sizes, share: Callable[[AmountTallies], None]) -> Measured:
    measured, _ = by_group(cases, share=share)
    measured += by_estimate(cases)
    measured.comparisons += find_faults(cases, sizes).comparisons
    return measured


WATCH = Watch(
    AmountTallies,
    {
        "mae": PeriodFormula(_error_sums, _error_change),
        "bias": PeriodFormula(_bias_sums, _bias_change, _bias_gap, BIAS_GAP, _bias),
        "relative_bias": PeriodFormula(lambda tallies: sums_of_mean(tallies.mean("scaled"))),
        "scaled_error": PeriodFormula(
            lambda tallies: sums_of_mean(tallies.mean("scaled_absolute")),
            gap=lambda pooled: mean_gaps(pooled.mean("scaled_error"), pooled.rest("scaled_error")),
            code=ERROR_GAP,
        ),
    },
    figures_of,
    _measure,
)
