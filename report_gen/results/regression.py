"""What a regression's audit stores besides its figures."""

from typing import NamedTuple, Self

import msgspec

from report_gen.results.abstention import Shortfall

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


class Intervals(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How the prediction intervals came about. Their figures are in the `abstention` analysis.

    A conformal interval is the estimate ± a half-width, which runs straight from knot to knot and
    carries on beyond them.
    """

    own: bool = False
    """They came with the data, in `--lower` and `--upper`."""
    calibration_cases: int = 0
    checked_cases: int
    halved: bool = False
    """There was no calibration file, so half of the cases set the width and half checked it."""
    knots: tuple[float, ...] = ()
    half_widths: tuple[float, ...] = ()
    floor: float | None = None
    """No interval reaches below it: 0 where no amount is negative."""
    shortfall: Shortfall | None = None
    """Why there are no intervals."""
