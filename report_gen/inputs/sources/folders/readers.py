"""The two ways to read a stored table. Both take its columns and their types from `Stored`."""

from __future__ import annotations

import glob
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.inputs import limits
from report_gen.inputs.sources.base import NO_HINTS, Hints, Source
from report_gen.inputs.sources.engine import Engine, require
from report_gen.inputs.sources.folders.parts import Parts
from report_gen.inputs.sources.folders.stored import Stored
from report_gen.inputs.sources.frames import ArrowFrame

if TYPE_CHECKING:
    import pandas as pd

_MEMORY = "800MB"
_MOST_THREADS = 4
"""Each thread needs its own share of that memory."""


class Folder(Source):
    def __init__(self, stored: Stored) -> None:
        self.name, self.header, self.not_features = stored.name, stored.header, stored.index
        self._stored = stored
        self._whole: pa.Table | None = None

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        return self._columns(positions).read(range(len(positions)))

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        blocks: list[pa.Table] = []
        for block in self._stored.blocks(range(len(self.header))):
            blocks.append(block)
            if sum(map(len, blocks)) >= rows:
                break
        return ArrowFrame(pa.concat_tables(blocks)).sample(rows) if blocks else []

    def frame(self, positions: Sequence[int]) -> pd.DataFrame:
        self.hold_order()  # features are matched by position with the columns read after them
        return self._columns(positions).frame(range(len(positions)))

    def hold_order(self) -> None:
        if not self._stored.keeps_order and self._whole is None:
            self._whole = self._stored.table(range(len(self.header)))

    def _columns(self, positions: Sequence[int]) -> ArrowFrame:
        if self._whole is None:
            return ArrowFrame(self._stored.table(positions))
        return ArrowFrame(self._whole.select(list(positions)))


class LargeFolder(Engine):
    engine = "DuckDB"

    def __init__(self, stored: Stored) -> None:
        what = f"A folder of over {limits.FOLDER_ROWS_IN_MEMORY:,} rows"
        require(what, "duckdb", "duckdb", "narwhals")
        self.name, self.header = stored.name, stored.header
        self._stored, self._open = stored, ExitStack()

    def select(self, places: Mapping[str, int]) -> Any:
        import duckdb

        scratch = Path(self._open.enter_context(tempfile.TemporaryDirectory(prefix="report-gen-")))
        config: dict[str, Any] = {
            "memory_limit": _MEMORY,
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
            "temp_directory": str(scratch / "spill"),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        connection = self._open.enter_context(duckdb.connect(config=config))
        connection.execute("SET enable_progress_bar = false")
        connection.execute("SET TimeZone = UTC")
        stored, positions = self._stored, sorted(set(places.values()))
        # A column of that name would hide the number that DuckDB gives each file.
        has_file_index = "file_index" in map(str.lower, self.header)
        if isinstance(stored, Parts) and stored.is_uniform and not has_file_index:
            rows, columns = _in_place(stored, positions, connection)
        else:
            rows, columns = _copied(stored, positions, scratch / "columns.parquet")
        chosen = {name: columns[place] for name, place in places.items()}
        if "date" in places:
            chosen["date"] = _as_day(chosen["date"], stored, places["date"])
        selected = ", ".join(f'{column} AS "{name}"' for name, column in chosen.items())
        return connection.sql(f"SELECT {selected} FROM {rows}")

    def close(self) -> None:
        self._open.close()


def _in_place(parts: Parts, positions: list[int], connection: Any) -> tuple[str, dict[int, str]]:
    """The SQL for the rows, and for each column. DuckDB's own reading of folder names is not used:
    it differs between versions, and takes in the folders above the table."""
    own = len(parts.parts[0].schema)
    rows = _scan([part.path for part in parts.parts])
    columns = {place: f"#{place + 1}" for place in positions if place < own}
    if named := {f"_{at}": parts.partition_values(at) for at in positions if at >= own}:
        numbers = arrow.from_numpy(np.arange(len(parts.parts), dtype=np.uint64))
        connection.from_arrow(pa.table({"number": numbers, **named})).to_table("folders")
        rows += " JOIN folders ON file_index = folders.number"
        columns |= {at: f"folders._{at}" for at in positions if at >= own}
    return rows, columns


def _copied(stored: Stored, positions: list[int], copy: Path) -> tuple[str, dict[int, str]]:
    """For parts that differ, or hold deleted rows: the columns as a small folder gives them."""
    import pyarrow.parquet

    names = [f"_{place}" for place in positions]
    schema = pa.schema(zip(names, stored.schema(positions).types, strict=True))
    with pyarrow.parquet.ParquetWriter(copy, schema) as writer:
        for block in stored.blocks(positions):
            writer.write_table(block.rename_columns(names), row_group_size=1 << 17)
    return _scan([copy]), dict(zip(positions, names, strict=True))


def _scan(files: Sequence[Path]) -> str:
    listed = ", ".join(_literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{listed}], hive_partitioning = false)"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _as_day(column: str, stored: Stored, place: int) -> str:
    """Typed where folders are named for days, so that the engine can pick the months."""
    if isinstance(stored, Parts) and all(part.partition for part in stored.parts):
        days = stored.partition_values(place)
        if pa.types.is_string(days.type) and arrow.matches(days, r"\d{4}-\d\d-\d\d").all():
            return f"CAST({column} AS DATE)"
    return _in_own_zone(column, stored.schema([place]).types[0])


def _in_own_zone(column: str, kind: pa.DataType) -> str:
    """Parquet stores moments in UTC, and DuckDB does not read the zone that Arrow adds."""
    if not (zone := getattr(kind, "tz", None)):
        return column
    if offset := re.fullmatch(r"([-+])(\d\d):?(\d\d)", zone):
        sign, hours, minutes = offset.groups()
        return f"timezone('UTC', {column}) {sign} INTERVAL '{hours}:{minutes}:00'"
    return f"timezone({_literal(zone)}, {column})"
