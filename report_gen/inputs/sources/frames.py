"""Sources whose columns have types: Parquet, and pandas, Polars and Arrow frames."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from report_gen.inputs.sources.base import NO_HINTS, Hints, Source, from_objects
from report_gen.inputs.sources.files import File

if TYPE_CHECKING:
    import pandas as pd

ADDED = "report_gen.added"
"""The key of `DataFrame.attrs` that lists the columns which came as arrays, or copy the outcome."""


class ArrowFrame(Source):
    def __init__(self, table: pa.Table) -> None:
        self._table, self.header = table, table.column_names
        self.not_features = saved_index(table.schema)

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        return [without_views(self._table.column(place)) for place in positions]

    def whole(self) -> pa.Table:
        return self._table

    def frame(self, positions: Sequence[int]) -> pd.DataFrame:
        table = self._table.select(list(positions))
        return _to_pandas(
            pa.table(self.read(positions), table.column_names, metadata=table.schema.metadata)
        )


class Parquet(Source):
    def __init__(self, file: File) -> None:
        self.name, self._file = file.name, file
        with self._opened() as opened:
            self.header = opened.schema_arrow.names
            self.not_features = saved_index(opened.schema_arrow)
            self._leaves = {column.path for column in opened.schema}
            self.refuse_too_long(opened.metadata.num_rows)

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        repetitive = [self.header[place] for place in positions if place not in hints.varied]
        table = self._read(positions, repetitive)
        return [without_views(table.column(self.header[place])) for place in positions]

    def whole(self) -> pa.Table:
        return self._read(range(len(self.header)), [])

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        with self._opened() as opened:
            first = list(islice(opened.iter_batches(rows), 1))
            table = pa.Table.from_batches(first, opened.schema_arrow)
        return [without_views(column) for column in table.columns]

    def frame(self, positions: Sequence[int]) -> pd.DataFrame:
        return ArrowFrame(self._read(positions, [])).frame(range(len(positions)))

    def _read(self, positions: Sequence[int], repetitive: list[str]) -> pa.Table:
        with self._opened([name for name in repetitive if name in self._leaves]) as opened:
            return opened.read([self.header[place] for place in positions])

    @contextmanager
    def _opened(self, repetitive: list[str] | None = None) -> Iterator[Any]:
        import pyarrow.parquet

        try:
            with self._file.native() as stream:
                yield pyarrow.parquet.ParquetFile(stream, read_dictionary=repetitive)
        except (OSError, pa.ArrowInvalid) as error:
            raise self._file.damaged(error) from None


class PandasFrame(Source):
    def __init__(self, frame: pd.DataFrame) -> None:
        levels = [name for name in frame.index.names if name and name not in frame.columns]
        self._frame = frame.reset_index(levels) if levels else frame
        self.header = [str(name) for name in self._frame.columns]
        self.not_features = [*map(str, levels), *frame.attrs.get(ADDED, ())]

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        return [from_series(self._frame.iloc[:, place]) for place in positions]

    def frame(self, positions: Sequence[int]) -> pd.DataFrame:
        return self._frame.iloc[:, list(positions)].reset_index(drop=True)


def from_series(series: pd.Series[Any]) -> pa.ChunkedArray:
    import pandas as pd

    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = series.cat.categories
        if isinstance(categories, pd.IntervalIndex | pd.PeriodIndex):
            series = series.cat.rename_categories(list(map(str, categories)))
    try:
        values = pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError, UnicodeError):
        values = None
    if values is None or isinstance(values.type, pa.BaseExtensionType) or _has_moments(series):
        return from_objects(series.astype(object).where(series.notna(), None).tolist())
    return without_views(
        values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    )


def _has_moments(series: pd.Series[Any]) -> bool:
    """Arrow would move Python datetimes of several zones into the first one's."""
    import pandas as pd

    return series.dtype == object and pd.api.types.infer_dtype(series) == "datetime"


def without_views(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Polars hands over string views, which few of Arrow's functions take."""
    kind = values.type
    if pa.types.is_string_view(kind):
        return values.cast(pa.large_string())
    if pa.types.is_binary_view(kind):
        return values.cast(pa.large_binary())
    if pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        return values.cast(pa.dictionary(pa.int32(), pa.string(), kind.ordered))
    return values


def saved_index(schema: pa.Schema) -> list[str]:
    saved = (schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in saved if isinstance(name, str)]


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas()
    if levels := [name for name in saved_index(table.schema) if name in table.column_names]:
        frame = frame.rename_axis(levels).reset_index()[table.column_names]
    return frame.reset_index(drop=True)
