"""A rate or another mean in every group, and how much evidence it rests on."""

from dataclasses import dataclass

import numpy as np

from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, divide


def spread_of(total: Floats, squares: Floats, n: Floats) -> Floats:
    """The sum of squared residuals, with rounding noise taken as none."""
    spread = squares - divide(total**2, n, 0)
    return np.where(spread > 1e-12 * squares, spread, 0.0)


@dataclass(frozen=True)
class Mean:
    """One entry per group. Under weights, `n` counts rows and the sums are rescaled to it."""

    total: Floats
    squares: Floats
    n: Floats
    design_effect: Floats
    """Counts are divided by this in every range and test; 1 without clusters or weights."""
    clusters: Floats
    sum_of_weights: Floats | None = None

    @property
    def mass(self) -> Floats:
        """The cases that the rows stand for."""
        return self.n if self.sum_of_weights is None else self.sum_of_weights

    @property
    def weighted_total(self) -> Floats:
        """The sum of the value over the cases that the rows stand for."""
        if self.sum_of_weights is None:
            return self.total
        return divide(self.total * self.sum_of_weights, self.n, 0)

    @property
    def value(self) -> Floats:
        return divide(self.total, self.n)

    @property
    def variance(self) -> Floats:
        return divide(self.spread, self.n - 1, 0)

    @property
    def spread(self) -> Floats:
        return spread_of(self.total, self.squares, self.n)

    @property
    def independent(self) -> tuple[Floats, Floats]:
        """The total and the count that independent cases would need for the same evidence."""
        return self.total / self.design_effect, self.n / self.design_effect

    def wilson(self) -> ranges.Range:
        return ranges.wilson(*self.independent)
