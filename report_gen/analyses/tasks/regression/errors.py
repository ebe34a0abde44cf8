"""A regression's errors, row by row."""

from functools import cached_property

import numpy as np

from report_gen.analyses.tasks.regression.scale import MOST_BINS, Scale, scale_bins
from report_gen.cases import Amounts, once_per_table
from report_gen.results.tasks.regression import MOSTLY
from report_gen.stats.arrays import Flags, Floats, divide, sum_by, times

_RANK_STEPS = 256
_SHARING, _LEAST_FREEDOM = 3, 10
"""A group's usual variance rests on about three times its own cases: all those in its bins."""
_LEAST_SCALE = 0.25
"""Of the mean error: no row is taken to be more precise than that."""
_NEAR_ZERO = 0.01
"""A mean under this share of the mean absolute amount is nothing to take a percentage of."""
_DEVIATIONS = 2
"""Stand in for such a mean: 5% of it is then a tenth of the outcome's standard deviation."""
_MOST_DEVIATIONS = 10
"""Amounts far from zero, such as air pressures: half a standard deviation always matters."""


class Errors:
    """Each row's error, and the same over the usual size of an error at its estimate."""

    def __init__(self, cases: Amounts) -> None:
        self.estimate, self.actual, self._mass = cases.score, cases.actual, cases.mass
        self.error = cases.score - cases.actual
        self.absolute = np.abs(self.error)
        self.bins = scale_bins(cases)
        self.scale = Scale.fitted(cases.score, self.absolute, cases.mass, self.bins)
        self._cases = int(cases.count.sum())

    def average(self, values: Floats | Flags) -> float:
        return float(times(self._mass, values).sum() / self._total)

    @cached_property
    def _total(self) -> float:
        return float(self._mass.sum())

    @cached_property
    def usual(self) -> Floats:
        """The mean absolute error at each row's estimate."""
        return self.scale.at(self.estimate)

    @cached_property
    def scaled(self) -> Floats:
        return self.error / self.usual

    @cached_property
    def scaled_absolute(self) -> Floats:
        """Each row's absolute error over the usual one at its estimate, with a mean of 1."""
        size: Floats = np.abs(self.scaled)
        return size / (self.average(size) or 1)

    @cached_property
    def variance(self) -> Floats:
        """The variance of each row's error, were the scaled errors alike everywhere."""
        scaled = self.scaled
        spread = max(self.average(scaled * scaled) - self.average(scaled) ** 2, 0)
        return self.usual**2 * spread

    def freedom(self, cases: Floats) -> Floats:
        """The degrees of freedom of that variance, for groups of so many cases (Satterthwaite's).

        With a long tail it is noisy, and lowest just when no large amount happened to come up.
        """
        evidence = np.minimum(_SHARING * cases, self._cases)
        return np.maximum(divide(2 * evidence, max(self._kurtosis - 1, 1)), _LEAST_FREEDOM)

    @cached_property
    def _kurtosis(self) -> float:
        squared = self.scaled * self.scaled
        return float(divide(self.average(squared * squared), self.average(squared) ** 2, 0))

    @cached_property
    def rank(self) -> Floats:
        """The share of its bin that has a smaller scaled error. Counted on a grid, not sorted."""
        size = self.scaled_absolute
        cell = self.bins * _RANK_STEPS + (size / (1 + size) * (_RANK_STEPS - 1)).astype(np.intp)
        table = sum_by(cell, self._mass, MOST_BINS * _RANK_STEPS).reshape(MOST_BINS, -1)
        below = np.cumsum(table, axis=1) - table / 2
        return divide(below, table.sum(axis=1, keepdims=True), 0).take(cell)

    @cached_property
    def level(self) -> Floats:
        """A straight line through the scale: flat where errors are alike at all amounts, and in
        proportion to the estimate where they grow in step."""
        intercept, slope = self.scale.trend()
        return intercept + slope * self.estimate

    @cached_property
    def precision(self) -> Floats:
        """Each row's weight in a fit. With the scale itself, a bin's luck would set it."""
        line: Floats = np.maximum(self.level, _LEAST_SCALE * self.scale.heights.mean())
        return 1 / (line * line)

    @cached_property
    def weighted_error(self) -> Floats:
        return self.precision * self.error

    @cached_property
    def weighted_variance(self) -> Floats:
        return self.precision * self.precision * self.variance

    @cached_property
    def centred(self) -> Floats:
        """The estimate less its mean."""
        return self.estimate - self.average(self.estimate)

    @cached_property
    def is_over(self) -> Flags:
        return self.error > 0

    @cached_property
    def squared(self) -> Floats:
        return self.error * self.error

    @cached_property
    def amount(self) -> Floats:
        """The actual amount without its sign."""
        return self.actual if self.is_never_negative else np.abs(self.actual)

    @cached_property
    def estimated_amount(self) -> Floats:
        return self.estimate if self.estimate[0] >= 0 else np.abs(self.estimate)

    @cached_property
    def is_never_negative(self) -> bool:
        return bool(self.actual.min() >= 0)

    @cached_property
    def mean_amount(self) -> float:
        return self.average(self.amount)

    @cached_property
    def deviation(self) -> float:
        return float(np.sqrt(self.average((self.actual - self.average(self.actual)) ** 2)))

    def magnitude(self, mean: Floats, mean_amount: Floats) -> Floats:
        """What a group's bias is judged against: its mean outcome, unless that is near zero."""
        size = np.abs(mean)
        is_telling = (size >= MOSTLY * mean_amount) & (size > _NEAR_ZERO * self.mean_amount)
        fallback = _DEVIATIONS * self.deviation or self.average(self.absolute) or 1
        most = _MOST_DEVIATIONS * self.deviation or np.inf
        return np.minimum(np.where(is_telling, size, np.fmax(size, fallback)), most)


@once_per_table
def errors_of(cases: Amounts) -> Errors:
    return Errors(cases)
