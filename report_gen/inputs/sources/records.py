"""JSON Lines, or one JSON array of objects."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.sources.base import NO_HINTS, Hints, Source, from_objects
from report_gen.inputs.sources.files import File


class Records(Source):
    def __init__(self, file: File, encoding: str, *, array: bool) -> None:
        self.name, self._file, self._encoding, self._array = file.name, file, encoding, array
        for _ in file.blocks():  # refuses a file that unpacks to too much
            pass
        # A key may first appear in any record, so all are read now.
        self._columns: dict[str, list[Any]] = {}
        records, rows = (record for _, record in self._records()), 0
        while batch := list(islice(records, 1 << 14)):
            keys = dict.fromkeys(key for record in batch for key in record)
            new = [key for key in keys if key not in self._columns]
            if (len(self._columns) + len(new)) * (rows + len(batch)) > limits.JSON_CELLS:
                raise DataError(
                    f"{self.name} has more than the limit of {limits.JSON_CELLS:,} cells "
                    "(records times keys). Save it as Parquet or CSV."
                )
            self._columns |= {key: [None] * rows for key in new}
            for key, values in self._columns.items():
                values.extend([record.get(key) for record in batch])
            rows += len(batch)
        self.header = list(self._columns)

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        return [from_objects(self._columns[self.header[place]]) for place in positions]

    def place(self, row: int) -> str:
        return self._place(next(islice(self._records(), row, None))[0])

    def _place(self, number: int) -> str:
        return f"{'record' if self._array else 'line'} {number:,}"

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        with self._file.text(self._encoding) as stream:
            if self._array:
                records = enumerate(self._decoded(stream.read(), 1), 1)
                yield from (self._checked(*record) for record in records)
                return
            for number, line in enumerate(stream, 1):
                if not line.isspace():
                    yield self._checked(number, self._decoded(line.rstrip(), number))

    def _decoded(self, text: str, line: int) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            line += getattr(error, "lineno", 1) - 1
            raise DataError(
                f"{self.name}, line {line:,}: not valid JSON, or cut off. "
                "Write one object on each line, or one array of objects."
            ) from None

    def _checked(self, number: int, record: Any) -> tuple[int, dict[str, Any]]:
        if not isinstance(record, dict):
            raise DataError(
                f"{self.name}, {self._place(number)}: each case must be a JSON object, "
                "with a key for each column."
            )
        return number, record
