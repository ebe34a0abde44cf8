"""A regression's figures and tests: for all cases, by group, and by level of the amount."""

from collections.abc import Callable

import numpy as np

from report_gen.analyses.calibration import by_bin, by_score_bin
from report_gen.analyses.core.every_group import Skipped, over_groups
from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.regression.gaps import compare
from report_gen.analyses.tasks.regression.performance import performance
from report_gen.analyses.tasks.regression.scale import glance
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.cases import Amounts
from report_gen.declarations.regression import BY_ESTIMATE, BY_OUTCOME, OVERALL, PERFORMANCE
from report_gen.results.figures import BINS, Figure
from report_gen.results.tasks.regression import Tolerance
from report_gen.stats.arrays import bins_of

_OF_A_BIN = "cases", "mean_prediction", "mean_outcome", "bias", "relative_bias", "mae", "wape"


def by_group(
    cases: Amounts,
    tolerance: Tolerance | None = None,
    share: Callable[[AmountTallies], None] = lambda tallies: None,
) -> tuple[Measured, Skipped]:
    """`share` is handed the tallies of all cases and of each column, before they are let go."""

    def measure(grouping: Grouping) -> Measured:
        tallies = AmountTallies(cases, grouping)
        if len(grouping.parents) < 2:
            share(tallies)
        return Measured(figures_of(tallies, tolerance), compare(tallies))

    return over_groups(cases, measure)


def figures_of(tallies: AmountTallies, tolerance: Tolerance | None = None) -> list[Figure]:
    metrics = "cases", *PERFORMANCE, *(() if tallies.grouping.parents else OVERALL)
    return performance(tallies, metrics, tolerance=tolerance)


def by_estimate(cases: Amounts) -> Measured:
    tallies = AmountTallies(cases, by_score_bin(cases))
    return Measured(performance(tallies, _OF_A_BIN, BY_ESTIMATE), compare(tallies))


def by_outcome(cases: Amounts) -> Measured:
    """The figures in bins of the actual amount.

    Never tested: even right estimates fall short of the amounts that turn out largest.
    """
    edges = np.quantile(
        glance(cases.actual),
        np.arange(1, BINS) / BINS,
        weights=glance(np.asarray(cases.mass, float)),
        method="inverted_cdf",
    )
    tallies = AmountTallies(cases, by_bin(cases, bins_of(cases.actual, edges)))
    return Measured(performance(tallies, _OF_A_BIN[:5], BY_OUTCOME))
