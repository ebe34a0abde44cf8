"""What a regression's audit stores besides its figures."""

from typing import NamedTuple, Self

import msgspec
import numpy as np

from report_gen.results.questions.abstention import Shortfall
from report_gen.stats.arrays import Floats

MOSTLY = 0.9
"""Amounts are of one sign where their sum is this share of their absolute sum."""


class Tolerance(NamedTuple):
    """`--tolerance`: an error that is good enough, as an amount or a share of the actual one."""

    size: float
    is_relative: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        number = text.removesuffix("%")
        return cls(float(number) / 100, True) if number != text else cls(float(number), False)

    def around(self, amount: Floats) -> Floats:
        """The error that is tolerated at each amount.

        An error of exactly the tolerance is within it, whatever the floats make of it.
        """
        return self.size * (1 + 1e-9) * (np.abs(amount) if self.is_relative else np.ones(1))


class Widths(msgspec.Struct, frozen=True, omit_defaults=True):
    """A conformal interval is the estimate ± a half-width, which runs straight from knot to knot
    and carries on beyond them."""

    knots: tuple[float, ...]
    half_widths: tuple[float, ...]
    floor: float | None = None
    """No interval reaches below it: 0 where no amount is negative."""
    from_zero: int = 0
    """Around so many of the lowest knots, zeros are common and every interval reaches down to 0."""


class Intervals(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How the prediction intervals came about. Their figures are in the `abstention` analysis."""

    own: bool = False
    """Those that were checked came with the data, in `--lower` and `--upper`."""
    calibration_cases: int = 0
    checked_cases: int
    halved: bool = False
    """There was no calibration file, so half of the cases set the widths and half checked them."""
    widths: Widths | None = None
    """For `decide`. With none, `shortfall` says why."""
    shortfall: Shortfall | None = None
