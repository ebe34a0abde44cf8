"""The columns that the stages hand each other: one array entry per row, and no text per row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from report_gen.results import Ledger, Scoring
from report_gen.stats.arrays import Flags, Floats, Ints, pick

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


@dataclass(frozen=True)
class Column:
    """Row i belongs to `labels[codes[i]]`. Labels are in reading order, and may be unused."""

    name: str
    codes: Ints
    labels: tuple[str, ...]

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes.take(rows))


@dataclass(frozen=True)
class Keys:
    """Identifiers. `values` is distinct, sorted text, so codes do not depend on the row order."""

    codes: Ints
    values: pa.Array

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes.take(rows))


@dataclass(frozen=True)
class Binary:
    """A yes/no outcome."""

    positive: Flags

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, positive=self.positive.take(rows))


@dataclass(frozen=True)
class Numeric:
    """An outcome that is an amount."""

    actual: Floats

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, actual=self.actual.take(rows))


@dataclass(frozen=True)
class Classes:
    """An outcome of several classes: row i is of the class `labels[codes[i]]`."""

    codes: Ints
    labels: tuple[str, ...]

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes.take(rows))


Outcome = Binary | Numeric | Classes


@dataclass(frozen=True, kw_only=True)
class Rows:
    """A cleaned table. The outcome is known in every row, or in none."""

    outcome: Outcome | None
    count: Ints
    """How many cases each row repeats. They add evidence."""
    weight: Floats | None = None
    """Each case's sampling weight. It changes estimates, and never adds evidence."""
    score: Floats | None = None
    """The model's number: a probability or a ranking, an estimate of an amount, or the probability
    of the predicted class."""
    prediction: Flags | None = None
    """A yes/no decision that was given with the data."""
    challenger: Floats | None = None
    groups: tuple[Column, ...] = ()
    cluster: Keys | None = None
    identity: Keys | None = None
    month: Column | None = None
    search: Mapping[str, Column | Floats] = field(default_factory=dict)
    """Further columns. A blank number is NaN."""
    features: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.count)

    @property
    def mass(self) -> Floats | Ints:
        """What each row stands for in an estimate: its count, times its weight."""
        return self.count if self.weight is None else self.count * self.weight

    def column(self, name: str) -> Column:
        return next(column for column in self.groups if column.name == name)

    def take(self, rows: Ints | Flags) -> Self:
        """A mask keeps the order, so sorted cases stay sorted."""
        places = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        return replace(self, **{f.name: _take(getattr(self, f.name), places) for f in fields(self)})


@dataclass(frozen=True, kw_only=True)
class Scored(Rows):
    """Rows whose kind of score is settled, sorted by `score` where they have one."""

    scoring: Scoring


@dataclass(frozen=True, kw_only=True)
class Decided(Scored):
    """Rows with a yes/no decision, outcome or not. A higher `score` always means yes."""

    decision: Flags


@dataclass(frozen=True, kw_only=True)
class Cases(Decided):
    """Decided rows with a known yes/no outcome."""

    outcome: Binary

    @property
    def positive(self) -> Flags:
        return self.outcome.positive


@dataclass(frozen=True)
class Loaded:
    """A table as read: the rows to audit, those of the months before them, and the account."""

    rows: Rows
    ledger: Ledger
    earlier: Rows | None = None


def positives_in(rows: Rows) -> Flags:
    """Which rows are positives, for a step that is only reached with a yes/no outcome."""
    assert isinstance(rows.outcome, Binary)
    return rows.outcome.positive


def _take(column: Any, rows: Ints) -> Any:
    if column is None or isinstance(column, Scoring):
        return column
    if isinstance(column, tuple):
        return tuple(_take(part, rows) for part in column)
    if isinstance(column, Mapping):
        return {name: _take(part, rows) for name, part in column.items()}
    if isinstance(column, Column | Keys | Outcome):
        return column[rows]
    if isinstance(column, np.ndarray):
        return pick(column, rows)
    return column.iloc[rows]
