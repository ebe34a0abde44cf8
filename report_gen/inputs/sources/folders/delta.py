"""A Delta table's current rows, by way of `deltalake`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from report_gen.errors import DataError, first_line
from report_gen.inputs.sources.engine import require
from report_gen.inputs.sources.folders.stored import Stored

_IN_SEQUENCE = {"datafusion.execution.target_partitions": "1"}
"""So that an unchanged table keeps its fingerprint, which depends on the order of the rows."""


class Delta(Stored):
    keeps_order = False

    def __init__(self, path: Path) -> None:
        require(f"{path.name} is a Delta table, which", "delta", "deltalake")
        from deltalake import DeltaTable

        self.name = path.name
        with self._reading():
            self._table = DeltaTable(path)
            self._schema = pa.schema(self._table.schema().to_arrow())
            self.rows = self._table.count()
        self.header = self._schema.names

    def schema(self, positions: Sequence[int]) -> pa.Schema:
        return pa.schema([self._schema.field(place).with_nullable(True) for place in positions])

    def blocks(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        schema = self.schema(positions)
        with self._reading():
            # Unlike its Arrow data set, `scan` applies deletion vectors and renamed columns.
            scan = self._table.scan(schema.names, session_config=_IN_SEQUENCE)
            for batch in pa.RecordBatchReader.from_stream(scan):
                yield pa.table(batch).select(schema.names).cast(schema)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # some of its errors are of the bare class
            cause = first_line(str(error))
            raise DataError(f"{self.name} cannot be read as a Delta table: {cause}") from None
