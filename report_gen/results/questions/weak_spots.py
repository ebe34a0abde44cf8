"""Where weak spots were looked for, and which were confirmed."""

from typing import Literal

import msgspec

from report_gen.results.figures import Estimate, Group

Fault = Literal["ranking", "too_high", "too_low", "imprecise"]
"""`imprecise`: a regression's errors are larger there."""


class Condition(msgspec.Struct, frozen=True, omit_defaults=True):
    """A label (empty for a blank cell), or numbers from `at_least` up to but not `under`."""

    column: str
    equals: str | None = None
    at_least: float | None = None
    under: float | None = None

    @property
    def label(self) -> str:
        if self.equals is not None:
            return self.equals
        ends = (">=", self.at_least), ("<", self.under)
        return " and ".join(f"{sign} {end:.15g}" for sign, end in ends if end is not None)


class Spot(msgspec.Struct, frozen=True, kw_only=True):
    """`cases` counts both halves; the figures come from the half that confirmed it.

    `observed` is its AUC or its base rate, and `promised` what its scores imply for that. Of a
    regression, it is the mean outcome or the scaled error.
    """

    conditions: tuple[Condition, ...]
    fault: Fault
    cases: int
    observed: Estimate
    promised: float

    @property
    def group(self) -> Group:
        """As its finding names it."""
        return self.observed.group


class Search(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`reason` says why there was no search."""

    columns: tuple[str, ...]
    reason: str | None = None
    slices: int = 0
    candidates: int = 0
    """How many slices were taken to the other half."""
    could_hide: float | None = None
    """About how large a loss of AUC could go unseen in a slice with a tenth of the cases.
    Of a regression: how large a bias, as a share of the mean amount."""
    spots: tuple[Spot, ...] = ()
