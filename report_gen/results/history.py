"""What changed since earlier months, and what later months will need of this one."""

from typing import Literal

import msgspec

from report_gen.results.figures import At, Group

MONTHS_SHOWN = 12

Change = Literal["new", "continuing", "no-longer-seen", "resolved"]
Difference = Literal["outcome", "threshold", "cluster", "scale", "features"]


class GroupSums(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """One group in one month. Under five cases it holds only its size."""

    group: Group
    cases: int
    sums: dict[str, tuple[float, ...]] = {}
    """By metric: the fields of `Mean`, or for AUC those of `Aucs`."""
    bins: tuple[int, ...] = ()
    """Cases below, between and above the month's `edges`."""
    bins_design: float = 1.0


class MonthSums(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that a comparison needs of a month, whether it comes from a table or a stored run."""

    groups: tuple[GroupSums, ...]
    edges: tuple[float, ...] = ()
    """The month's own tenths by score, where higher means yes. A small month has none."""
    cluster_size: float = 1.0


class EarlierMonth(msgspec.Struct, frozen=True):
    period: str
    source: Literal["table", "run"]


class UnlikeMonth(msgspec.Struct, frozen=True):
    """A month that is not compared: its run measured something else, or its rows have scores on
    another `scale`, or `features` that the model cannot score.
    """

    period: str
    differs_in: Difference


class Followed(msgspec.Struct, frozen=True):
    """A finding of this month or an earlier one. Both periods are months when it was flagged."""

    code: str
    group: Group
    at: At
    metric: str
    change: Change
    since: str
    last_seen: str


class MixShift(msgspec.Struct, frozen=True):
    """A column whose groups changed in size. The shares are those of the one that moved most."""

    column: str
    label: str
    share: float
    earlier_share: float
    explains: tuple[str, ...] = ()
    """The metrics whose change over all cases is mostly gone at the earlier mix."""


class History(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    earlier: tuple[EarlierMonth, ...] = ()
    """The months compared with, oldest first. Without any there is nothing to report yet."""
    unlike: tuple[UnlikeMonth, ...] = ()
    repeats: str | None = None
    """An earlier month with the very same figures, as a stale export saved again would give."""
    followed: tuple[Followed, ...] = ()
    mix: tuple[MixShift, ...] = ()
    sums: MonthSums


def months_ending(period: str) -> list[str]:
    """The calendar months that a history can hold, oldest first."""
    last = int(period[:4]) * 12 + int(period[5:]) - 1
    return [f"{n // 12:04}-{n % 12 + 1:02}" for n in range(last - MONTHS_SHOWN + 1, last + 1)]
