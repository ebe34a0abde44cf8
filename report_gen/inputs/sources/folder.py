"""A Parquet data set, as Spark writes it: read into memory or, past a size, left to DuckDB."""

from __future__ import annotations

import glob
import os
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from report_gen.errors import DataError, SettingsError, first_line
from report_gen.inputs import limits
from report_gen.inputs.sources.base import Source
from report_gen.inputs.sources.engine import Engine, require
from report_gen.inputs.sources.frames import ArrowFrame, saved_index

if TYPE_CHECKING:
    import pandas as pd
    from pyarrow.dataset import Dataset

_MEMORY = "800MB"
_MOST_THREADS = 4
"""Each thread needs its own share of that memory."""


def open_folder(path: Path) -> Source:
    import pyarrow.dataset

    if not any(path.glob("**/*.parquet")) and not any(path.glob("*=*")):
        raise SettingsError(f"{path} is a folder with no Parquet files. Name the table's file.")
    path = path.resolve()
    with _as_one_table(path.name):
        parts = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
        is_large = parts.count_rows() > limits.FOLDER_ROWS_IN_MEMORY
    return LargeFolder(parts, path) if is_large else Folder(parts, path)


@contextmanager
def _as_one_table(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        cause = first_line(str(error))
        raise DataError(f"{name} cannot be read as one Parquet table: {cause}") from None


class Folder(Source):
    def __init__(self, parts: Dataset, path: Path) -> None:
        self.name, self.header, self._parts = path.name, parts.schema.names, parts
        self.not_features = saved_index(parts.schema)

    def read(self, positions: Sequence[int], varied: Collection[int] = ()) -> list[pa.ChunkedArray]:
        return self._columns(positions).read(range(len(positions)))

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        with _as_one_table(self.name):
            return ArrowFrame(self._parts.head(rows)).sample(rows)

    def frame(self, positions: Sequence[int]) -> pd.DataFrame:
        return self._columns(positions).frame(range(len(positions)))

    def _columns(self, positions: Sequence[int]) -> ArrowFrame:
        with _as_one_table(self.name):
            return ArrowFrame(self._parts.to_table([self.header[place] for place in positions]))


class LargeFolder(Engine):
    engine = "DuckDB"

    def __init__(self, parts: Dataset, path: Path) -> None:
        what = f"A folder of over {limits.FOLDER_ROWS_IN_MEMORY:,} rows"
        require(what, "duckdb", "duckdb", "narwhals")
        self.name, self.header = path.name, parts.schema.names
        self._parts, self._path, self._open = parts, path, ExitStack()

    def select(self, places: Mapping[str, int]) -> Any:
        import duckdb

        scratch = self._open.enter_context(tempfile.TemporaryDirectory(prefix="report-gen-"))
        config: dict[str, Any] = {
            "memory_limit": _MEMORY,
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
            "temp_directory": str(Path(scratch, "spill")),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        connection = self._open.enter_context(duckdb.connect(config=config))
        connection.execute("SET enable_progress_bar = false")
        connection.execute("SET TimeZone = UTC")
        files = self._files(Path(scratch))
        rows = connection.read_parquet(files, hive_partitioning=True, union_by_name=True)
        # DuckDB keeps the first file's order, but sorts the columns that folder names give.
        own = len(next(self._parts.get_fragments()).physical_schema)
        columns = [*rows.columns[:own], *self.header[own:]]
        chosen = {name: '"' + columns[at].replace('"', '""') + '"' for name, at in places.items()}
        if "date" in places:
            chosen["date"] = _in_own_zone(chosen["date"], self._parts.schema[places["date"]].type)
        return rows.select(", ".join(f"{column} AS {name}" for name, column in chosen.items()))

    def close(self) -> None:
        self._open.close()

    def _files(self, scratch: Path) -> list[str]:
        root = self._path
        if "=" in str(root):  # DuckDB would take a column's value from a folder above this one
            root = scratch / "parts"
            root.symlink_to(self._path, target_is_directory=True)
        files = (root / Path(file).relative_to(self._path) for file in self._parts.files)
        return [glob.escape(str(file)) for file in files]


def _in_own_zone(column: str, kind: pa.DataType) -> str:
    """Parquet stores moments in UTC, and DuckDB does not read the zone that Arrow adds."""
    if not (zone := getattr(kind, "tz", None)):
        return column
    if offset := re.fullmatch(r"([-+])(\d\d):?(\d\d)", zone):
        sign, hours, minutes = offset.groups()
        return f"timezone('UTC', {column}) {sign} INTERVAL '{hours}:{minutes}:00'"
    literal = zone.replace("'", "''")
    return f"timezone('{literal}', {column})"
