"""The columns that the stages hand each other: one array entry per row, and no text per row."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from report_gen.results import Ledger, Scoring
from report_gen.results.period import Period, PeriodUnit
from report_gen.stats.arrays import Flags, Floats, Ints, pick, times

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from report_gen.stats.grouped.clusters import ClusterSample

AnyRows = TypeVar("AnyRows", bound="Rows")
AnyResult = TypeVar("AnyResult")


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
    sample: ClusterSample | None = None
    """Of a large table's clusters, those that its design effects are measured on."""

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes.take(rows), sample=None)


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
RowValues = Outcome | Column | Keys | Floats | Ints | Flags


def array_of(part: RowValues) -> NDArray[Any]:
    """The array that holds a column's rows, as codes where it has labels."""
    if isinstance(part, Column | Keys | Classes):
        return part.codes
    if isinstance(part, Binary):
        return part.positive
    return part.actual if isinstance(part, Numeric) else part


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
    predicted: Classes | None = None
    """The model's class. It has the labels of the outcome."""
    class_scores: Floats | None = None
    """A column of probabilities for each of those labels."""
    lower: Floats | None = None
    upper: Floats | None = None
    """A regression's own interval. NaN where a row has none."""
    challenger: Floats | None = None
    """NaN where blank. For several classes it is the code of a predicted class."""
    groups: tuple[Column, ...] = ()
    grade: Column | None = None
    """Once scored, its labels run from the least likely yes to the likeliest, then the blank."""
    cluster: Keys | None = None
    identity: Keys | None = None
    month: Column | None = None
    """The calendar month, whatever the length of the period: see `periods`."""
    search: Mapping[str, Column | Floats] = field(default_factory=dict)
    """Further columns. A blank number is NaN."""
    features: pd.DataFrame | None = None
    has_outcome: Flags | None = None
    """For rows that are kept without their outcomes: which of them have one."""
    folded: Flags | None = None
    """Which rows are counted with another group than their own, whose figures would expose them."""
    position: Ints | None = None
    """Each row's place in the user's table, or among an engine's tallies."""

    def __len__(self) -> int:
        return len(self.count)

    @property
    def mass(self) -> Floats | Ints:
        """What each row stands for in an estimate: its count, times its weight."""
        return self.count if self.weight is None else times(self.count, self.weight)

    def scaled_mass(self, count: Ints | None = None) -> Floats | Ints:
        """`mass` with the weights scaled to a mean of 1. `count` replaces the rows' own counts."""
        count = self.count if count is None else count
        if self.weight is None:
            return count
        return count * self.weight * float(self.count.sum() / self.mass.sum())

    def column(self, name: str) -> Column:
        return next(column for column in self.groups if column.name == name)

    def periods(self, unit: PeriodUnit) -> Column | None:
        """The month, quarter or year of each row, in the calendar's order."""
        if self.month is None:
            return None
        names = [label and str(Period.parse(label).within(unit)) for label in self.month.labels]
        labels = tuple(dict.fromkeys(names))
        codes = np.array([labels.index(name) for name in names], self.month.codes.dtype)
        return Column(self.month.name, codes[self.month.codes], labels)

    def parts(self) -> Iterator[tuple[str, RowValues]]:
        """Each column that says something of a case, with the name of its field. No features."""
        for name in (f.name for f in fields(Rows) if f.name not in ("features", "position")):
            found = getattr(self, name)
            if isinstance(found, Mapping):
                found = tuple(found.values())
            for part in found if isinstance(found, tuple) else [found]:
                if part is not None:
                    yield name, part

    def without_columns(self) -> Self:
        """Quicker to take rows from. Only what weighs the evidence is kept."""
        return replace(self, groups=(), search={}, identity=None, month=None, features=None)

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


@dataclass(frozen=True, kw_only=True)
class Estimated(Scored):
    """Rows with a regression's estimate, outcome or not."""

    score: Floats


@dataclass(frozen=True, kw_only=True)
class Amounts(Estimated):
    """Estimated rows with a known amount."""

    outcome: Numeric

    @property
    def actual(self) -> Floats:
        return self.outcome.actual


@dataclass(frozen=True, kw_only=True)
class Classified(Scored):
    """Rows with a predicted class, outcome or not. `score` is that class's probability."""

    predicted: Classes


@dataclass(frozen=True, kw_only=True)
class ClassCases(Classified):
    """Classified rows with a known class."""

    outcome: Classes

    @property
    def correct(self) -> Flags:
        return np.asarray(self.outcome.codes == self.predicted.codes)


@dataclass(frozen=True)
class Loaded:
    """A table as read: the rows to audit, those of the months before them, and the account."""

    rows: Rows
    ledger: Ledger
    earlier: Rows | None = None
    everyone: Rows | None = None
    """Every row that the model scored, outcome or not, in earlier and later periods too. They have
    `has_outcome` in place of an outcome. None where `rows` and `earlier` hold them all."""
    incomplete: frozenset[str] = frozenset()
    """The earlier and later periods that the table covers only in part."""


def once_per_table(work: Callable[[AnyRows], AnyResult]) -> Callable[[AnyRows], AnyResult]:
    """Keeps a function's result with the rows that it was asked about, for every later caller.

    The result must not refer to the rows, or only the garbage collector could free either.
    """
    name, lock = f"{work.__module__}.{work.__qualname__}", threading.Lock()

    @wraps(work)
    def remembered(rows: AnyRows) -> AnyResult:
        if name not in (kept := vars(rows)):
            with lock:
                if name not in kept:
                    kept[name] = work(rows)
        return cast(AnyResult, kept[name])

    return remembered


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
