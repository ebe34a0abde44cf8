"""What changed since earlier periods and the reference, and what later periods will need."""

from typing import Literal

import msgspec

from report_gen.results.figures import At, Group
from report_gen.results.questions.history_sums import PeriodSums

MONTHS_SHOWN = 12
"""The periods that a history holds, the audited one included."""
SLIVER = 0.1
"""A period with a smaller part of the usual cases is a few stray rows, and no reference."""

AGAINST_REFERENCE: At = {"against": "reference"}
"""In the `at` of a finding that compares with the reference, not with the earlier periods."""
POOLED = "months"
"""The key of `at` that says how many periods a finding takes together."""

Change = Literal["new", "continuing", "no-longer-seen", "resolved"]
Mismatch = Literal["outcome", "threshold", "cluster", "weight", "scale", "features"]


class EarlierMonth(msgspec.Struct, frozen=True):
    period: str
    source: Literal["table", "run"]


class UnlikeMonth(msgspec.Struct, frozen=True):
    """A period that is not compared: its run measured something else, or its rows have scores on
    another `scale`, or `features` that the model cannot score.
    """

    period: str
    differs_in: Mismatch


class LaterMonth(msgspec.Struct, frozen=True):
    """A period after the audited one, whose outcomes are not known yet."""

    period: str
    complete: bool
    """One with days missing has figures, but is not tested."""


class Reference(msgspec.Struct, frozen=True, omit_defaults=True):
    """The fixed point of comparison: the earliest periods, a development sample, or a run."""

    source: Literal["periods", "file", "run"]
    name: str = ""
    """Of the file or the run folder."""
    periods: tuple[str, ...] = ()
    sums: tuple[PeriodSums, ...] = ()
    """One for each of the earliest periods, carried from run to run."""
    has_outcomes: bool = True


class Followed(msgspec.Struct, frozen=True):
    """A finding of this period or an earlier one. It was flagged in `since` and in `last_seen`."""

    code: str
    group: Group
    at: At
    metric: str
    change: Change
    since: str
    last_seen: str


class DroppedCheck(msgspec.Struct, frozen=True):
    """A check that ran in the last period and could not in this one."""

    code: str
    """Of its findings, or `approval` for the approval rules."""
    column: str | None
    """None for all cases."""
    reason: str
    """That of this period's finding, or `not-audited` where there is none."""


class MixShift(msgspec.Struct, frozen=True):
    """A column whose groups changed in size. The shares are those of the one that moved most."""

    column: str
    label: str
    share: float
    earlier_share: float
    explains: tuple[str, ...] = ()
    """The metrics whose change over all cases is mostly gone at the earlier mix."""


class InputShift(msgspec.Struct, frozen=True):
    """The plainest way in which a column differs from the reference, as two shares of the cases.

    They are those that are `blank`, `above` the reference's median, or of the group `label`. For
    another text column, `share` is the part of the cases that would have to change `values`.
    """

    column: str
    kind: Literal["blank", "above", "label", "values"]
    share: float
    reference_share: float
    label: str | None = None
    period: str | None = None
    """Of a later period."""


class DropSource(msgspec.Struct, frozen=True):
    """Why a figure dropped: the `population` that is scored, or the `meaning` of a score."""

    group: Group
    metric: str
    expected: float
    """The figure for today's scores, had each kept its meaning."""
    source: Literal["population", "meaning", "both"]


class Recurrence(msgspec.Struct, frozen=True):
    """How far one period repeats the last, so that several together are less evidence."""

    returning: float | None
    """The share of the clusters or identifiers that come back. None where there are none."""
    correlation: float
    """That of two periods' chance errors, as the tests take it."""

    @property
    def of_scores(self) -> float:
        """A case that returns may keep its score and its inputs, whatever its outcomes."""
        return max(self.correlation, self.returning or 0.0)


class History(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    earlier: tuple[EarlierMonth, ...] = ()
    """The periods compared with, oldest first."""
    unlike: tuple[UnlikeMonth, ...] = ()
    later: tuple[LaterMonth, ...] = ()
    reference: Reference | None = None
    version_since: str | None = None
    """The first period of this `model_version`, where earlier runs had another."""
    repeats: str | None = None
    """An earlier period with the very same figures, as a stale export saved again would give."""
    recurrence: Recurrence | None = None
    followed: tuple[Followed, ...] = ()
    dropped: tuple[DroppedCheck, ...] = ()
    mix: tuple[MixShift, ...] = ()
    shifts: tuple[InputShift, ...] = ()
    """One for each flagged `input-drift`."""
    drop_sources: tuple[DropSource, ...] = ()
    """At most one for each cause that is a drop."""
    sums: PeriodSums
