"""An engine's tallies, as the table that the cleaning takes."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.sources import Source
from report_gen.inputs.table import RawTable, RowCounts
from report_gen.stats.arrays import Floats

NamedColumns = Mapping[str, tuple[str, str]]
"""By its name in the queries: the option that names a column, and the user's name for it."""


def to_table(tallies: pa.Table, columns: NamedColumns, source: Source) -> RawTable:
    if not len(tallies):
        raise DataError(f"{source.title} has no rows.")
    row_counts = RowCounts(
        *(arrow.to_numpy(tallies[name], np.int64) for name in ("rows", "repeats"))
    )
    if "cluster" in tallies.column_names:
        tallies, row_counts = _with_clusters(tallies, row_counts, source.title)
    cells: dict[str, list[Cells]] = {}
    for alias, (option, name) in columns.items():
        if alias in tallies.column_names:
            column = Cells(name, tallies[alias], source.title, source.place, row_counts.rows)
            cells.setdefault(option, []).append(column)
    return RawTable(source.name, source.title, len(tallies), cells, row_counts=row_counts)


def with_values(tallies: pa.Table, name: str, values: Floats) -> pa.Table:
    """The tallies, with these values in place of one column's."""
    return tallies.drop_columns(name).append_column(name, arrow.from_numpy(values))


def _with_clusters(
    tallies: pa.Table, row_counts: RowCounts, title: str
) -> tuple[pa.Table, RowCounts]:
    """Rows without a cluster stand alone, so their tallies are taken apart again."""
    numbers = tallies["cluster"]
    copies = np.where(arrow.to_numpy(numbers.is_null(), bool), row_counts.rows, 1)
    if copies.sum() > limits.TALLIES:
        raise DataError(
            f"{title} has too many rows with a blank --cluster: each needs a tally of its own, "
            f"and the limit is {limits.TALLIES:,}. Audit a sample of whole clusters."
        )
    each = np.repeat(np.arange(len(tallies)), copies)
    is_first = np.diff(each, prepend=-1) > 0
    names = pc.utf8_lpad(numbers.cast(pa.string()), 10, "0")  # to sort as the numbers do
    tallies = tallies.drop_columns("cluster").append_column("cluster", names)
    row_counts = RowCounts((row_counts.rows // copies)[each], row_counts.repeats[each] * is_first)
    return tallies.take(arrow.from_numpy(each)), row_counts
