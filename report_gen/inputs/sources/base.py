"""What every kind of source offers: a header at once, and columns on demand."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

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


class Source(ABC):
    name = ""
    """The file's name without its folder; empty for a frame."""
    header: Sequence[str]
    not_features: Collection[str] = ()
    """Columns that are no part of the user's own table, such as a saved index."""
    dialect: Dialect | None = None

    @property
    def title(self) -> str:
        return self.name or "The table"

    @abstractmethod
    def read(self, positions: Sequence[int], varied: Collection[int] = ()) -> list[pa.ChunkedArray]:
        """Columns other than the `varied` ones repeat few values, and may come as dictionaries."""

    def whole(self) -> pa.Table:
        every = range(len(self.header))
        return pa.table(self.read(every, every), list(self.header))

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        return [column.slice(0, rows) for column in self.read(range(len(self.header)))]

    def frame(self, positions: Sequence[int]) -> pd.DataFrame | None:
        """The columns untouched, from a source that knows their types."""
        return None

    def place(self, row: int) -> str:
        return f"row {row + 1:,}"


def from_objects(values: Sequence[Any]) -> pa.ChunkedArray:
    """A column of Python values: typed where they are of one kind, otherwise as text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({int}, {float}, {int, float}, {bool}, {str}):
        try:
            return pa.chunked_array([pa.array(values)])
        except (pa.ArrowInvalid, OverflowError):
            pass
    # Real numbers take the decimal mark of those that were typed as text beside them.
    comma = any(isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value) for value in values)
    texts = [_as_text(value, "," if comma else ".") for value in values]
    return pa.chunked_array([pa.array(texts, pa.string())])


def _as_text(value: Any, mark: str) -> str | None:
    if value is None or (isinstance(value, float) and value != value):
        return None
    return (
        str(value).removesuffix(".0").replace(".", mark) if isinstance(value, float) else str(value)
    )
