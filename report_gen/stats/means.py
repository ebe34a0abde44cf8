"""A rate or another mean in every group, and how much evidence it rests on."""

from dataclasses import dataclass

import numpy as np

from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, divide

Sums = tuple[Floats, Floats, Floats]
"""The sum of a value, the sum of its square, and the number of cases."""


@dataclass(frozen=True)
class Mean:
    """One entry per group."""

    total: Floats
    squares: Floats
    n: Floats
    design_effect: Floats
    """Counts are divided by this in every range and test; 1 without clusters."""
    clusters: Floats

    @property
    def value(self) -> Floats:
        return divide(self.total, self.n)

    @property
    def variance(self) -> Floats:
        return divide(self.spread, self.n - 1, 0)

    @property
    def spread(self) -> Floats:
        """The sum of squared residuals, with rounding noise taken as none."""
        spread = self.squares - divide(self.total**2, self.n, 0)
        return np.where(spread > 1e-12 * self.squares, spread, 0.0)

    @property
    def independent(self) -> tuple[Floats, Floats]:
        """The total and the count that independent cases would need for the same evidence."""
        return self.total / self.design_effect, self.n / self.design_effect

    def wilson(self) -> ranges.Range:
        return ranges.wilson(*self.independent)
