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


@dataclass(frozen=True, kw_only=True)
class Rows:
    """A cleaned table, with a known outcome in every row."""

    outcome: Flags
    count: Ints
    score: Floats | None = None
    prediction: Flags | None = None
    challenger: Floats | None = None
    groups: tuple[Column, ...] = ()
    cluster: Keys | None = None
    identity: Keys | None = None
    month: Column | None = None
    search: Mapping[str, Column | Floats] = field(default_factory=dict)
    """Further columns. A blank number is NaN."""
    features: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.outcome)

    def column(self, name: str) -> Column:
        return next(column for column in self.groups if column.name == name)

    def take(self, rows: Ints | Flags) -> Self:
        """A mask keeps the order, so sorted cases stay sorted."""
        places = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        return replace(self, **{f.name: _take(getattr(self, f.name), places) for f in fields(self)})


@dataclass(frozen=True, kw_only=True)
class Cases(Rows):
    """Rows with a decision, sorted by `score`, in which higher always means yes."""

    decision: Flags
    scoring: Scoring


@dataclass(frozen=True)
class Loaded:
    """A table as read: the rows to audit, those of the months before them, and the account."""

    rows: Rows
    ledger: Ledger
    earlier: Rows | None = None


def _take(column: Any, rows: Ints) -> Any:
    if column is None or isinstance(column, Scoring):
        return column
    if isinstance(column, tuple):
        return tuple(_take(part, rows) for part in column)
    if isinstance(column, Mapping):
        return {name: _take(part, rows) for name, part in column.items()}
    if isinstance(column, Column | Keys):
        return column[rows]
    if isinstance(column, np.ndarray):
        return pick(column, rows)
    return column.iloc[rows]
