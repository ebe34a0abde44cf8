"""Comparisons go into the checks, and findings come out."""

from collections.abc import Hashable
from typing import Literal

import msgspec

from report_gen.declarations import CHECKS, METRICS
from report_gen.results.figures import At, Group, group_key
from report_gen.results.questions.causes import FindingKey
from report_gen.results.questions.history import POOLED, Followed
from report_gen.results.questions.refits import Repeat
from report_gen.results.record import Record

Status = Literal["flagged", "clear", "inconclusive", "not_applicable"]

ONE_SIDED = "needs-both-sides"
"""Why there is no recall where only those who got one answer have outcomes."""
FOLLOWS_SCORE = "needs-overlapping-scores"
"""Why the groups of a column that only cuts the score into bands are not compared."""

FALSE_ALARMS = 0.05
"""The share of reports on a faultless model that may raise any alarm."""
FAULT_LEVEL = 0.03
"""The part of that which the selection of faults spends."""


class Gap(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """`value` set against `reference`. `size`, `low` and `high` are value less reference."""

    value: float
    reference: float
    size: float
    low: float
    high: float
    p: float
    n: int
    magnitude: float | None = None
    """Of a bias: the amount that its size is judged against, in place of `reference`."""


class Comparison(msgspec.Struct, frozen=True, gc=False):
    """One question put to the data. A combination has a gap against each of its two parents.

    With no gaps, `reason` says why it could not be tested.
    """

    code: str
    group: Group
    at: At
    metric: str
    cases: int
    gaps: tuple[Gap, ...] = ()
    reason: str | None = None
    established: bool = False
    """A fault that the stepwise selection found. That has allowed for false alarms already."""
    cases_harmed: float | None = None
    """Where it is not the gap times its cases."""


class Finding(Record, frozen=True, gc=False, omit_defaults=True):
    """A check's answer. For a combination, `gap` is the less harmful of its two."""

    code: str
    group: Group
    at: At
    metric: str
    status: Status
    reason: str | None = None
    gap: Gap | None = None
    size_that_matters: float | None = None
    cases_harmed: float | None = None
    could_hide: float | None = None
    """Inconclusive: the largest harmful gap that the range allows."""
    cases_to_settle: int | None = None
    """Inconclusive, yet visible: about how many cases in this group would settle it."""

    @property
    def p(self) -> float:
        return self.gap.p if self.gap else 1.0


def check_key(check: Finding | FindingKey | Comparison | Followed | Repeat) -> Hashable:
    """The same for one question in every month and split."""
    return check.code, group_key(check.group), frozenset(check.at.items())


def harm_of(metric: str, size: float) -> float:
    """A value or a gap of a metric, signed so that more is worse."""
    better = METRICS[metric].better
    return abs(size) if better == "zero" else size if better == "lower" else -size


def is_over_months(check: Finding | FindingKey | Comparison) -> bool:
    """A change since earlier months, or a check of several months pooled."""
    return CHECKS[check.code].question == "history" or POOLED in check.at
