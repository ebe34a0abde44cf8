"""What a kind of outcome must supply for its periods to be compared, and the common tests."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from report_gen.analyses.core.comparisons import Gaps, rate_gaps
from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.history.stack import Stack, sums_of_mean
from report_gen.declarations import METRICS, ScoreKind
from report_gen.results import Figure
from report_gen.settings import Sizes
from report_gen.stats import significance
from report_gen.stats.arrays import Floats, divide
from report_gen.stats.grouped.means import Mean
from report_gen.stats.ranges import Z


class PeriodFormula(NamedTuple):
    """How one metric is stored and tested over periods. Its key is the metric."""

    sums: Callable[[Any], dict[str, Floats]]
    """From the tallies of one period, the sums to store for each group, by name."""
    change: Callable[[Stack, Stack], Gaps] | None = None
    """Tests the later periods against the earlier. None: only other formulas read its sums."""
    gap: Callable[[Stack], Gaps] | None = None
    """Tests each group against the rest over several periods, as the check `code` does in one."""
    code: str = ""
    overall: Callable[[Stack], Gaps] | None = None
    """That check for all cases together, where it has one."""


class Watch(NamedTuple):
    """How one kind of outcome is followed over periods."""

    tallies: Callable[[Any, Grouping], Tallies[Any]]
    formulas: Mapping[str, PeriodFormula]
    figures: Callable[[Any], list[Figure]] | None
    """The `performance` figures of some tallies, where that is quicker than `measure`."""
    measure: Callable[[Any, Sizes, Callable[[Any], None]], Measured]
    """From the cases of an earlier period: those figures, its combinations' too, and the checks to
    follow. It hands the tallies of all cases and of each column to its last argument."""

    def usable(self, kind: ScoreKind) -> dict[str, PeriodFormula]:
        return {key: f for key, f in self.formulas.items() if METRICS[key].applies_to(kind)}


def of_mean(
    metric: str,
    mean: Callable[[Any], Mean],
    test: Callable[[Mean, Mean], Gaps] = rate_gaps,
    code: str = "",
) -> PeriodFormula:
    """The formula of a metric that is a mean: one `test` serves a period and a group alike."""
    return PeriodFormula(
        lambda tallies: sums_of_mean(mean(tallies)),
        lambda now, before: test(now.mean(metric), before.mean(metric)),
        (lambda pooled: test(pooled.mean(metric), pooled.rest(metric))) if code else None,
        code,
    )


def mean_gaps(own: Mean, other: Mean) -> Gaps:
    """A z test of two means. The first takes the larger variance, as long tails hide in a few."""
    variance = divide(np.maximum(own.variance, other.variance), own.independent[1])
    variance += divide(other.variance, other.independent[1])
    gap, margin = own.value - other.value, Z * np.sqrt(variance)
    return Gaps(
        own.value,
        other.value,
        gap - margin,
        gap + margin,
        significance.z_test(gap, variance),
        own.n,
        np.minimum(own.n, other.n),
        np.minimum(own.clusters, other.clusters),
    )


def growth_of_miss(own: Mean, before: Mean, test: Callable[[Mean], Gaps]) -> Gaps:
    """Tests whether a signed error has grown. One that shrinks or changes sides is no drop.

    `test` sets what was predicted against what happened, and requires the error to differ from the
    mean that it is given. The result's reference adds the part of the error that is not new.
    """
    miss, usual = own.value, np.abs(before.value)
    gaps = test(replace(before, total=np.copysign(before.total, miss)))
    margin = Z * np.sqrt(divide(before.variance, before.independent[1]))

    def growth(gap: Floats) -> Floats:
        grown: Floats = gap - np.clip(gap, -usual, usual)
        return grown

    return gaps._replace(
        reference=gaps.value - growth(miss),
        low=growth(miss - np.hypot(miss - gaps.low, margin)),
        high=growth(miss + np.hypot(gaps.high - miss, margin)),
        p=np.where(np.abs(miss) > usual, gaps.p, 1),
    )
