"""The user's own rows, handed back with further columns: as a new file, or as a frame."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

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
        if taken := [name for name in self.columns if name in self.rows.table.column_names]:
            raise DataError(f"The rows already have a column {taken[0]!r}. Rename or remove it.")

    def table(self, *, typed: bool) -> pa.Table:
        table = with_numbers(self.rows, self.settings) if typed else self.rows.table
        if self.places is not None:
            table = table.take(arrow.from_numpy(self.places))
        for name, values in self.columns.items():
            table = table.append_column(name, values)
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
    dialect = (d.separator, d.encoding, d.line_end) if (d := annotated.rows.dialect) else ()
    content = tables.encode(annotated.table(typed=suffix in tables.TYPED), suffix, *dialect)
    if not os.path.lexists(to):
        disk.replace_file(to, content)
    elif not (to.is_file() and to.read_bytes() == b"".join(content)):
        raise SettingsError(f"{to} already exists. Remove it, or give --to another name.")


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
