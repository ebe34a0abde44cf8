"""The sums behind a mean, and what sampling weights do to its variance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from report_gen.stats.arrays import Floats, divide
from report_gen.stats.grouped.means import Mean, spread_of

MASS, SQUARED_WEIGHT, COUNT = range(3)
"""The rows of each array of `Sums`. Without weights all three are one, and only that is kept."""


class Sums(NamedTuple):
    """The sum of a value, of its square and of 1, with a column for each cell or group."""

    total: Floats
    squares: Floats
    n: Floats
    is_share: bool = False
    """The value is 0 or 1."""

    @property
    def is_weighted(self) -> bool:
        return len(self.n) > 1

    def map(self, add_up: Callable[[Floats], Floats]) -> "Sums":
        """Adds the columns up in another way, such as cells into groups."""
        total, n = (np.stack([add_up(row) for row in part]) for part in (self.total, self.n))
        squares = total if self.is_share else np.stack([add_up(row) for row in self.squares])
        return Sums(total, squares, n, self.is_share)

    def columns(self, part: slice) -> "Sums":
        return Sums(self.total[:, part], self.squares[:, part], self.n[:, part], self.is_share)

    @property
    def value(self) -> Floats:
        return divide(self.total[MASS], self.n[MASS], 0)

    @property
    def squared_weights(self) -> Floats:
        squared: Floats = self.n[SQUARED_WEIGHT if self.is_weighted else MASS]
        return squared

    @property
    def squared_residuals(self) -> Floats:
        """Σ(weight × residual)²: the variance of the total, were the cases independent."""
        if not self.is_weighted:
            return spread_of(self.total[MASS], self.squares[MASS], self.n[MASS])
        total, squares, n = (part[SQUARED_WEIGHT] for part in self[:3])
        off_centre: Floats = n * (divide(total, n, 0) - self.value) ** 2
        return spread_of(total, squares, n) + off_centre


def independent_mean(sums: Sums, all_groups: Sums) -> Mean:
    """Each group's mean, were its cases independent. Weighted sums are rescaled to its rows."""
    total, squares, mass = (part[MASS] for part in sums[:3])
    if not sums.is_weighted:
        return Mean(total, squares, mass, np.ones(len(mass)), mass)
    rows = sums.n[COUNT]
    weight = (_weight_in_share if sums.is_share else _weight_in_mean)(sums, all_groups)
    to_rows = divide(rows, mass, 0)
    design_effect = np.where(rows > 0, weight * to_rows, 1)
    return Mean(total * to_rows, squares * to_rows, rows, design_effect, rows, mass)


def _weight_in_share(sums: Sums, all_groups: Sums) -> Floats:
    """The one weight that would give a share its linearised variance.

    A group with few hits or misses may have drawn none of the heavy ones, so each side is given
    two more cases, of the weight that is typical of that side over all groups.
    """
    sides = sums.total, sums.n - sums.total
    every = all_groups.n.sum(axis=1)
    pooled = [all_groups.total.sum(axis=1), every - all_groups.total.sum(axis=1)]
    pooled = [side if side[COUNT] else every for side in pooled]
    usual_mass = sum(
        s[COUNT] * divide(p[MASS], p[COUNT], 0) for s, p in zip(sides, pooled, strict=True)
    )
    level = divide(sums.n[MASS], usual_mass, 1)
    hit, miss = (
        _padded(s[SQUARED_WEIGHT], s[MASS], level * divide(p[SQUARED_WEIGHT], p[MASS], 1))
        for s, p in zip(sides, pooled, strict=True)
    )
    return (1 - sums.value) * hit + sums.value * miss


def _weight_in_mean(sums: Sums, all_groups: Sums) -> Floats:
    """The same for any other mean: two more cases of typical weight and typical residual."""
    every = all_groups.n.sum(axis=1)
    all_spread = spread_of(*(part[MASS] for part in all_groups[:3])).sum()
    kish = divide(every[SQUARED_WEIGHT], every[MASS], 1)
    typical = all_groups.squared_residuals.sum() / all_spread if all_spread else kish
    level = divide(sums.n[MASS] * every[COUNT], sums.n[COUNT] * every[MASS], 1)
    variance = divide(spread_of(*(part[MASS] for part in sums[:3])), sums.n[MASS], 0)
    squared = np.where(
        variance > 0, divide(sums.squared_residuals, variance, 0), sums.squared_weights
    )
    return _padded(squared, sums.n[MASS], level * typical)


def _padded(squared_weights: Floats, weights: Floats, typical: Floats) -> Floats:
    """Σw² / Σw, with two more cases of a typical weight."""
    return divide(squared_weights + 2 * typical**2, weights + 2 * typical, 1)
