"""How the "don't know" bar was set. Its figures are in the `abstention` analysis."""

from typing import Literal

import msgspec

Bar = Literal["single", "per_class"]

CLASSES = ("negative", "positive")
ENOUGH_PER_GROUP = 1000
"""A group's own bar is noisy with fewer calibration cases."""


class Shortfall(msgspec.Struct, frozen=True, omit_defaults=True):
    """The calibration cases that the coverage needs, and those there are: all, or of one class."""

    needed: int
    present: int
    of_class: str | None = None


class Abstention(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    bar: Bar | None
    """The bar that the report and `decide` use. With none, `shortfall` says why."""
    calibration_cases: int
    checked_cases: int
    halved: bool
    """There was no calibration file, so half of the cases set the bar and half checked it."""
    neglected: str | None = None
    """The class that the single bar covers at under half the promise."""
    shortfall: Shortfall | None = None
    enough_per_group: tuple[str, ...] = ()
    """The columns in which a bar per group is recommended."""
