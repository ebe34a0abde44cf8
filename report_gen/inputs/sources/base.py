"""What every kind of source offers: a header at once, and columns on demand."""

from __future__ import annotations

import datetime
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from report_gen.errors import DataError
from report_gen.inputs import limits

if TYPE_CHECKING:
    import pandas as pd

_DECIMAL_COMMA = re.compile(r"-?(0,\d+|[\d.]+,(\d\d?|\d{4,}))")


@dataclass(frozen=True)
class Dialect:
    """How a delimited file is written."""

    separator: str = ","
    encoding: str = "utf-8"
    """`utf-8-sig` where the file starts with a byte-order mark."""
    line_end: str = "\n"


class Hints(NamedTuple):
    """What is known of the columns at these positions, for a source that can be quicker by it."""

    varied: Collection[int] = ()
    """The others repeat few values, and may come as dictionaries."""
    numbers: Collection[int] = ()
    """Only their values matter, not how they are written, so they may come as floats."""


NO_HINTS = Hints()


class Source(ABC):
    name = ""
    """The file's name without its folder; empty for a frame."""
    unnamed = "The table"
    """What messages call a frame."""
    header: Sequence[str]
    not_features: Collection[str] = ()
    """Columns that are no part of the user's own table, such as a saved index."""
    dialect: Dialect | None = None

    @property
    def title(self) -> str:
        return self.name or self.unnamed

    def refuse_too_long(self, rows: int) -> None:
        if rows > limits.ROWS:
            raise DataError(
                f"{self.title} has more than the limit of {limits.ROWS:,} rows. "
                "Group equal rows first, and use --count."
            )

    @abstractmethod
    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        """The columns at these positions."""

    def hold_order(self) -> None:
        """From now on every reading gives the rows in the same order, as most sources always do."""
        return

    def whole(self) -> pa.Table:
        every = range(len(self.header))
        return pa.table(self.read(every, Hints(varied=every)), list(self.header))

    def parts(self) -> Iterator[pa.Table]:
        """The whole table in order, a few rows at a time where the source can be read so."""
        yield self.whole()

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        return [column.slice(0, rows) for column in self.read(range(len(self.header)))]

    def frame(self, positions: Sequence[int]) -> pd.DataFrame | None:
        """The columns untouched, from a source that knows their types."""
        return None

    def place(self, row: int) -> str:
        return f"row {row + 1:,}"

    def written(self, position: int, row: int) -> str | None:
        """For a message: the text of a cell that `read` may have made a float."""
        return None


def from_objects(values: Sequence[Any]) -> pa.ChunkedArray:
    """A column of Python values: typed where they are of one kind, otherwise as text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({int}, {float}, {int, float}, {bool}, {str}):
        try:
            return pa.chunked_array([pa.array(values)])
        except (pa.ArrowInvalid, OverflowError, UnicodeError):
            pass
    if kinds and kinds <= {datetime.date, datetime.datetime} and not any(map(_has_zone, values)):
        return pa.chunked_array([pa.array(np.array(values, "datetime64[us]"))])
    # Real numbers take the decimal mark of those that were typed as text beside them.
    comma = any(isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value) for value in values)
    texts = [_as_text(value, "," if comma else ".") for value in values]
    return pa.chunked_array([pa.array(texts, pa.string())])


def _has_zone(value: Any) -> bool:
    return getattr(value, "tzinfo", None) is not None


def _as_text(value: Any, mark: str) -> str | None:
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0").replace(".", mark)
    return None if value is None else str(value).encode(errors="replace").decode()
