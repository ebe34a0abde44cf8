"""A regression's errors, row by row and summed by group."""

import weakref
from dataclasses import replace
from functools import cached_property

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.regression.scale import MOST_BINS, Scale, scale_bins
from report_gen.cases import Amounts
from report_gen.results.regression import MOSTLY
from report_gen.stats.arrays import Flags, Floats, Ints, divide, sum_by, times
from report_gen.stats.means import Mean
from report_gen.stats.sums import Sums

_RANK_STEPS = 256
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
        """With a mean of 1."""
        size: Floats = np.abs(self.scaled)
        return size / (self.average(size) or 1)

    @cached_property
    def variance(self) -> Floats:
        """Of each row's error, were the scaled errors alike everywhere."""
        scaled = self.scaled
        spread = max(self.average(scaled * scaled) - self.average(scaled) ** 2, 0)
        return self.usual**2 * spread

    @cached_property
    def rank(self) -> Floats:
        """The share of its bin that has a smaller scaled error. Counted on a grid, not sorted."""
        size = self.scaled_absolute
        cell = self.bins * _RANK_STEPS + (size / (1 + size) * (_RANK_STEPS - 1)).astype(np.intp)
        table = sum_by(cell, self._mass, MOST_BINS * _RANK_STEPS).reshape(MOST_BINS, -1)
        below = np.cumsum(table, axis=1) - table / 2
        return divide(below, table.sum(axis=1, keepdims=True), 0).take(cell)

    @cached_property
    def squared(self) -> Floats:
        return self.error * self.error

    @cached_property
    def amount(self) -> Floats:
        """The actual amount without its sign."""
        return self.actual if self.is_never_negative else np.abs(self.actual)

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


_errors: dict[int, Errors] = {}


def errors_of(cases: Amounts) -> Errors:
    """Worked out once for all the questions, and kept for as long as the cases are."""
    if (key := id(cases)) not in _errors:
        _errors[key] = Errors(cases)
        weakref.finalize(cases, _errors.pop, key)
    return _errors[key]


class AmountTallies(Tallies[Amounts]):
    """Means are asked for by the name of an array of `Errors`."""

    def __init__(self, cases: Amounts, grouping: Grouping) -> None:
        # NumPy widens narrow codes for every sum, and there are many.
        super().__init__(cases, replace(grouping, codes=grouping.codes.astype(np.intp)))
        self.errors = errors_of(cases)
        self._sums: dict[str, Sums] = {}

    def mean(self, name: str) -> Mean:
        return self.mean_from(self._sums_of(name))

    def rest(self, name: str, parents: Ints) -> Mean:
        return self.rest_from(self._sums_of(name), parents)

    def average(self, values: Floats) -> Floats:
        """Each group's weighted mean, without the evidence for it."""
        return divide(self.total(times(self.cases.mass, values)), self.mass)

    def per_row(self, per_group: Floats) -> Floats:
        """A single group's value is left to broadcast."""
        return per_group if len(per_group) == 1 else per_group.take(self.grouping.codes)

    def _sums_of(self, name: str) -> Sums:
        name = "actual" if name == "amount" and self.errors.is_never_negative else name
        if name not in self._sums:
            self._sums[name] = self.sums(getattr(self.errors, name))
        return self._sums[name]

    @cached_property
    def magnitude(self) -> Floats:
        return self.errors.magnitude(self.mean("actual").value, self.mean("amount").value)

    @cached_property
    def bias_variance(self) -> Floats:
        """Of one case's error. A small group seldom shows its own long tail, so it is given at
        least the variance that is usual at its estimates."""
        return np.fmax(self.mean("error").variance, self.average(self.errors.variance))
