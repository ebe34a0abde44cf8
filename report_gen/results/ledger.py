"""The account of the user's table: what was read, cleaned and left out."""

import datetime
from typing import Literal

import msgspec

from report_gen.declarations import Task
from report_gen.results.figures import Group

BLANK = ""
"""The label of the group whose cell is empty. The report gives it a name."""
RARE = "(rare values)"
"""The label under which a column's rare values are pooled, where they could be private text."""

REASONS = (
    "blank-date",  # only where the date chooses the rows
    "too-recent",  # younger than --outcome-lag, where no --period is given
    "zero-count",
    "zero-weight",
    "blank-outcome",
    "unknown-outcome",  # named by --unknown
    "blank-score",
    "blank-prediction",
)
"""Why a row is left out. It is counted under the first that applies."""


class GroupIdentity(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a column's values became groups, so that other files and later months get the same."""

    column: str
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    """The folded spelling of each label."""
    edges: tuple[float, ...] | None = None
    """Where a numeric column was cut into bands."""


class Merge(msgspec.Struct, frozen=True):
    column: str
    label: str
    spellings: tuple[str, ...]


class LeftOut(msgspec.Struct, frozen=True):
    """`group` is empty for the whole table."""

    reason: str
    group: Group
    rows: int
    cases: int = 0
    """What those rows stand for, which differs from `rows` under --count."""


class Spike(msgspec.Struct, frozen=True):
    """A value far from the rest of its column, which may be a code for "not known"."""

    column: str
    value: float
    cases: int


class Unmatched(msgspec.Struct, frozen=True):
    """The period's cases that a joined file lacks. `group` is empty for the whole table."""

    group: Group
    rows: int
    cases: int


class Join(msgspec.Struct, frozen=True, kw_only=True):
    """A file whose columns were brought in by their identifier."""

    source: str
    columns: tuple[str, ...]
    rows_read: int
    rows_repeated: int
    rows_unused: int
    """Its rows whose identifier the audited table lacks."""
    unmatched: tuple[Unmatched, ...] = ()
    absent: str | None = None
    """The outcome that the cases it lacks were given."""


class Steps(msgspec.Struct, frozen=True, omit_defaults=True):
    """The grid to which an engine rounded a score. Each score became the middle of its step."""

    width: float
    """On a scale like the log-odds or, given a `scale`, the log of the distance from `centre`."""
    cuts: tuple[float, ...]
    """Scores that none is moved across or away from, such as the threshold."""
    centre: float = 0
    scale: float | None = None


class Rounding(msgspec.Struct, frozen=True):
    """What rounding a score can have done, at the very most."""

    steps: Steps
    auc: float
    """To the AUC of all cases."""
    group_auc: float
    """To that of any one group of a column."""
    score: float
    """To any one score, and so to any mean of scores."""
    step_share: float
    """The share of the cases in the fullest step."""


class Ledger(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """rows_read = rows_repeated + rows_outside_period + rows left out + rows_trained_on
    + rows_audited.
    """

    source: str
    """The file's name without its folder, or the database table's; empty for a frame."""
    fingerprint: str
    """SHA-256 of the file, or else of the audited columns or of an engine's tallies of them."""
    rows_read: int
    rows_audited: int
    rows_repeated: int = 0
    rows_outside_period: int = 0
    rows_trained_on: int = 0
    """Held back for the built-in model to learn from."""
    left_out: tuple[LeftOut, ...] = ()
    merges: tuple[Merge, ...] = ()
    groups: tuple[GroupIdentity, ...] = ()
    grades: GroupIdentity | None = None
    spikes: tuple[Spike, ...] = ()
    joins: tuple[Join, ...] = ()
    task: Task = "binary"
    has_outcomes: bool = True
    outcomes_only_for: Literal["yes", "no"] | None = None
    """The one side of the decision whose outcomes are known, as where only loans granted can
    default. Figures that need the other side, such as recall, cannot be measured."""
    positive: str
    """The outcome that counted as yes, as the table spells it. Empty for the other tasks."""
    negative: str | None = None
    """None where there are several, as one class was audited against the rest."""
    classes: tuple[str, ...] = ()
    """The labels of an outcome of several classes."""
    period: str | None = None
    """The period audited, as `2026-12`, `2026-Q4` or `2026`."""
    first_day: datetime.date | None = None
    last_day: datetime.date | None = None
    missing_days: tuple[datetime.date, datetime.date] | None = None
    """The first and last of the days without cases that make the period incomplete."""
    engine: str | None = None
    """What grouped the rows into tallies. The rows counted here are still the table's own."""
    rounding: Rounding | None = None
    challenger_rounding: Rounding | None = None
    averaged: tuple[str, ...] = ()
    """The columns whose values an engine replaced by their mean within narrow steps."""
