"""An engine's tallies, as the table that the cleaning takes."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.cells import Cells
from report_gen.inputs.sources import Source
from report_gen.inputs.table import Behind, Table

Columns = Mapping[str, tuple[str, str]]
"""By its name in the queries: the option that names a column, and the user's name for it."""


def to_table(tallies: pa.Table, columns: Columns, source: Source) -> Table:
    if not len(tallies):
        raise DataError(f"{source.title} has no rows.")
    behind = Behind(*(arrow.to_numpy(tallies[name], np.int64) for name in ("rows", "repeats")))
    if "cluster" in tallies.column_names:
        tallies, behind = _with_clusters(tallies, behind, source.title)
    cells: dict[str, list[Cells]] = {}
    for alias, (option, name) in columns.items():
        if alias in tallies.column_names:
            column = Cells(name, tallies[alias], source.title, source.place, behind.rows)
            cells.setdefault(option, []).append(column)
    return Table(source.name, source.title, len(tallies), cells, behind=behind)


def _with_clusters(tallies: pa.Table, behind: Behind, title: str) -> tuple[pa.Table, Behind]:
    """Rows without a cluster stand alone, so their tallies are taken apart again."""
    numbers = tallies["cluster"]
    copies = np.where(arrow.to_numpy(numbers.is_null(), bool), behind.rows, 1)
    if copies.sum() > limits.TALLIES:
        raise DataError(
            f"{title} has too many rows with a blank --cluster: each needs a tally of its own, "
            f"and the limit is {limits.TALLIES:,}. Audit a sample of whole clusters."
        )
    each = np.repeat(np.arange(len(tallies)), copies)
    is_first = np.diff(each, prepend=-1) > 0
    names = pc.utf8_lpad(numbers.cast(pa.string()), 10, "0")  # to sort as the numbers do
    tallies = tallies.drop_columns("cluster").append_column("cluster", names)
    behind = Behind((behind.rows // copies)[each], behind.repeats[each] * is_first)
    return tallies.take(arrow.from_numpy(each)), behind
