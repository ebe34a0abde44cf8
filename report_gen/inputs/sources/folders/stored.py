"""What a folder of Parquet parts and a Delta table have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence

import pyarrow as pa


class Stored(ABC):
    name: str
    header: Sequence[str]
    rows: int
    index: Collection[str] = ()
    """The columns that hold a saved pandas index."""
    keeps_order = True
    """Whether every reading gives the rows in the same order."""

    @abstractmethod
    def schema(self, positions: Sequence[int]) -> pa.Schema: ...

    @abstractmethod
    def blocks(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """These columns, a bounded number of rows at a time, each block in their `schema`."""

    def table(self, positions: Sequence[int]) -> pa.Table:
        schema = self.schema(positions)
        batches = [batch for block in self.blocks(positions) for batch in block.to_batches()]
        return pa.Table.from_batches(batches, schema)
