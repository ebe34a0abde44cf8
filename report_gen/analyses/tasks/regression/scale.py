"""How large an error usually is at each level of the estimate."""

from typing import NamedTuple, Self, cast

import numpy as np

from report_gen.cases import Amounts
from report_gen.stats.arrays import Array, Floats, Ints, bins_of, divide, sum_by, times
from report_gen.stats.grouped.ranks import equal_bins

MOST_BINS = 20
_CASES_PER_BIN, _FEWEST_PER_BIN = 50, 15
_ROUNDING = 1e-7
_GLANCE = 50_000
_LEAST_BEYOND = 0.25
"""Beyond the last knot the scale falls to no less than this share of its height there."""
_LEAST = 1e-3
"""Of the mean error. A bin without any error would otherwise be divided by zero."""


class Scale(NamedTuple):
    """The mean absolute error in equal bins of the estimate, and the line through them."""

    knots: Floats
    heights: Floats

    @classmethod
    def fitted(cls, estimate: Floats, absolute: Floats, weight: Floats | Ints, bins: Ints) -> Self:
        mass = sum_by(bins, weight, 0)
        used = mass > 0
        knots, heights = (
            sum_by(bins, times(weight, values), 0)[used] / mass[used]
            for values in (estimate, absolute)
        )
        mean = np.average(heights, weights=mass[used])
        return cls(knots, np.maximum(heights, _LEAST * mean or 1))

    def at(self, estimate: Floats) -> Floats:
        """The outer bins hold the long tails, so the line carries on beyond their middles."""
        knots, heights = self
        scale: Floats = np.interp(estimate, knots, heights)
        for end, middle, beyond in (
            (0, len(knots) // 2, estimate < knots[0]),
            (-1, (len(knots) - 1) // 2, estimate > knots[-1]),
        ):
            slope = divide(heights[end] - heights[middle], knots[end] - knots[middle], 0)
            further = heights[end] + slope * (estimate[beyond] - knots[end])
            scale[beyond] = np.maximum(further, _LEAST_BEYOND * heights[end])
        return scale

    def trend(self) -> tuple[float, float]:
        """The intercept and slope of a straight line through the bins."""
        knots, heights = self
        weights = 1 / np.maximum(heights, heights.mean())
        middle, mean = (np.average(values, weights=weights) for values in self)
        offset = knots - middle
        slope = float(divide((weights * offset) @ heights, (weights * offset) @ offset, 0))
        return float(mean - slope * middle), slope


def scale_bins(cases: Amounts) -> Ints:
    return equal_bins(cases.score, cases.mass, _bins_for(cases)).astype(np.intp)


def scaled_sizes(estimate: Floats, cases: Amounts) -> Floats:
    """The errors of other estimates for these cases, over their own scale, with a mean of 1."""
    bins, absolute = _bins_for(cases), np.abs(estimate - cases.actual)
    absolute[absolute < _ROUNDING * np.abs(cases.actual)] = 0
    codes = bins_of(estimate, np.quantile(glance(estimate), np.arange(1, bins) / bins))
    size: Floats = absolute / Scale.fitted(estimate, absolute, cases.mass, codes).at(estimate)
    return size / (float(np.average(size, weights=cases.mass)) or 1)


def glance(values: Array) -> Array:
    """An even part of a long array, which is enough for a quantile."""
    return cast(Array, values[:: max(len(values) // _GLANCE, 1)])


def _bins_for(cases: Amounts) -> int:
    """A small table gets a few thin bins: a flat scale would wrong its largest amounts."""
    size = int(cases.count.sum())
    return min(max(size // _CASES_PER_BIN, min(size // _FEWEST_PER_BIN, 3), 1), MOST_BINS)
