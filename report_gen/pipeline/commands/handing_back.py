"""The user's own rows, handed back with further columns: as a new file, or as a frame."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.unlabelled import Unlabelled, with_numbers
from report_gen.publish import disk, tables
from report_gen.publish.manifest import refuse_run_folder
from report_gen.settings import Settings
from report_gen.stats.arrays import Ints

COLUMN, CORRECTED = "recommendation", "corrected_score"


@dataclass(frozen=True)
class Annotated:
    rows: Unlabelled
    settings: Settings
    """Those that the rows were read with."""
    columns: Mapping[str, pa.Array]
    notices: list[str] = field(default_factory=list)
    """What the user should be told about rows that were not treated as asked."""
    places: Ints | None = None
    """The rows to keep, in their new order. `columns` have an entry for each of these."""

    def __post_init__(self) -> None:
        if taken := [name for name in self.columns if name in self.rows.source.header]:
            raise DataError(f"The rows already have a column {taken[0]!r}. Rename or remove it.")

    def parts(self, *, typed: bool) -> Iterator[pa.Table]:
        """The rows with their new columns, in order. A text file is never held whole."""
        parts, start = _counted(self.rows), 0
        if typed:
            parts = with_numbers(parts, self.rows, self.settings)
        for part in parts if self.places is None else [_taken(parts, self.places)]:
            for name, values in self.columns.items():
                part = part.append_column(name, values.slice(start, len(part)))
            start += len(part)
            yield part

    def table(self, *, typed: bool) -> pa.Table:
        return pa.concat_tables(self.parts(typed=typed))


def _counted(rows: Unlabelled) -> Iterator[pa.Table]:
    """The source is read a second time, and its rows must still be those that were answered."""
    left = rows.rows
    for part in rows.source.parts():
        if (left := left - len(part)) < 0:
            break
        yield part
    if left:
        raise DataError(f"{rows.source.title} changed while it was being read. Try again.")


def _taken(parts: Iterable[pa.Table], places: Ints) -> pa.Table:
    """The rows at these places of the whole table. Only they are held in memory."""
    ordered, ranks = np.unique(places, return_inverse=True)
    kept, start = [], 0
    for part in parts:
        first, last = np.searchsorted(ordered, [start, start + len(part)])
        kept.append(part.take(arrow.from_numpy(ordered[first:last] - start)))
        start += len(part)
    table = pa.concat_tables(kept)
    del kept
    for place, kind in enumerate(table.schema):  # one column is held twice, not all
        pa.default_memory_pool().release_unused()
        table = table.set_column(place, kind, table.column(place).take(arrow.from_numpy(ranks)))
    return table


def check_target(data: Path, to: Path) -> None:
    """Refuses a `--to` that cannot or must not be written, before any work is done."""
    tables.suffix_of(to.name)
    data = data.expanduser()
    is_input = to.exists() and data.exists() and to.samefile(data)
    if is_input or to.resolve().is_relative_to(data.resolve()):
        raise SettingsError(f"--to {to} would change the input. Give it another name.")
    refuse_run_folder(to)


def write_file(annotated: Annotated, to: Path) -> None:
    suffix = tables.suffix_of(to.name)
    dialect = (d.separator, d.encoding, d.line_end) if (d := annotated.rows.source.dialect) else ()
    content = tables.encode(annotated.parts(typed=suffix in tables.TYPED), suffix, *dialect)
    if not os.path.lexists(to):
        disk.replace_file(to, content)
    elif not (to.is_file() and _holds(to, content)):
        raise SettingsError(f"{to} already exists. Remove it, or give --to another name.")


def _holds(path: Path, content: Iterable[bytes]) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(piece)) == piece for piece in content) and not file.read(1)


def collected(data: Any) -> Any:
    """The frame, collected once if it is lazy, as it may order its rows anew each time."""
    return data.lazy().collect() if hasattr(type(data), "collect_schema") else data


def as_frame(annotated: Annotated, data: Any) -> Any:
    """A frame of the kind that `data` is; a pandas one for a path."""
    places, columns = annotated.places, annotated.columns.items()
    if isinstance(data, str | os.PathLike):
        return annotated.table(typed=True).to_pandas()
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        added = {name: values.to_numpy(zero_copy_only=False) for name, values in columns}
        return (data if places is None else data.iloc[places]).assign(**added)
    if (polars := sys.modules.get("polars")) and isinstance(data, polars.DataFrame):
        series = [polars.Series(name, values) for name, values in columns]
        return (data if places is None else data[places]).with_columns(series)
    return annotated.table(typed=False)
