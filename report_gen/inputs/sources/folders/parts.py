"""Parquet files as one table. They may differ in their columns' order, spelling and types."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.errors import DataError, first_line
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.sources.files import File
from report_gen.inputs.sources.folders.stored import Stored
from report_gen.inputs.sources.folders.widening import common_type, widened
from report_gen.inputs.sources.frames import saved_index

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_BLOCK_ROWS = 1 << 20


@dataclass(frozen=True)
class PartFile:
    path: Path
    schema: pa.Schema
    rows: int
    partition: dict[str, str]
    """The columns that folder names such as `region=North` give, and the file itself lacks."""


class Parts(Stored):
    def __init__(self, root: Path, paths: Sequence[Path]) -> None:
        self.name, self._root = root.name, root
        parts = [self._part(path) for path in paths]
        self.parts = [part for part in parts if part.rows] or parts[:1]
        self.rows = sum(part.rows for part in parts)
        self.header: list[str] = []
        layouts = [(*part.schema.names, *part.partition) for part in self.parts]
        placed = {names: self._placed(names) for names in dict.fromkeys(layouts)}
        self._names = [placed[names] for names in layouts]
        first = self.parts[0].schema
        self.is_uniform = len(placed) == 1 and all(p.schema.equals(first) for p in self.parts)
        self.index = {name for part in self.parts for name in saved_index(part.schema)}

    def schema(self, positions: Sequence[int]) -> pa.Schema:
        metadata = self.parts[0].schema.metadata if self.is_uniform else None
        return pa.schema([(self.header[at], self._type(at)) for at in positions], metadata)

    def blocks(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        schema = self.schema(positions)
        constants = [self.partition_values(place) for place in positions]
        for number, (part, names) in enumerate(zip(self.parts, self._names, strict=True)):
            stored = set(part.schema.names)
            own = {at: names[at] for at in positions if names.get(at) in stored}
            with self._opened(part.path) as file:
                for batch in file.iter_batches(_BLOCK_ROWS, columns=list(own.values())):
                    columns = [
                        batch[own[at]] if at in own else pa.repeat(values[number], len(batch))
                        for at, values in zip(positions, constants, strict=True)
                    ]
                    pairs = zip(columns, schema.types, strict=True)
                    columns = [widened(pa.chunked_array([column]), kind) for column, kind in pairs]
                    yield pa.table(columns, schema=schema)

    def partition_values(self, place: int) -> pa.Array:
        """One for each part. They are numbers only if that loses nothing: `007` is not `7`."""
        texts = arrow.from_texts(
            [
                part.partition.get(names[place], "") if place in names else ""
                for part, names in zip(self.parts, self._names, strict=True)
            ]
        )
        blank = arrow.is_among(texts, ["", _NULL_PARTITION])
        texts = pc.if_else(arrow.from_numpy(blank), pa.nulls(len(texts), pa.string()), texts)
        if blank.all():
            return pa.nulls(len(texts))
        is_whole = arrow.matches(texts, r"0|-?[1-9]\d{0,17}")
        return texts.cast(pa.int64()) if (is_whole | blank).all() else texts

    def _part(self, path: Path) -> PartFile:
        with self._opened(path) as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
        folders = (_decoded(name) for name in path.relative_to(self._root).parts[:-1])
        partition = {key: value for key, value in folders if key and key not in schema.names}
        return PartFile(path, schema, rows, partition)

    def _placed(self, names: Sequence[str]) -> dict[int, str]:
        """A part's own name for each place in the header, which grows by those that are new."""
        places: dict[int, str] = {}
        known = {name: place for place, name in enumerate(self.header)}
        lacking = [name for name in known if name not in names]
        for name in names:
            place = known.pop(name, None)
            if place is None and (alike := positions_of(name, lacking)):
                place = known.pop(lacking.pop(alike[0]))
            if place is None:
                place = len(self.header)
                self.header.append(name)
            places[place] = name
        return places

    def _type(self, place: int) -> pa.DataType:
        holders = [
            (part, names[place], part.schema.field(index).type)
            for part, names in zip(self.parts, self._names, strict=True)
            if place in names
            for index in part.schema.get_all_field_indices(names[place])
        ]
        kinds = {kind for _, _, kind in holders}
        if len(kinds) > 1:  # the type of a column without values is its writer's guess
            kinds = {kind for part, name, kind in holders if self._has_values(part, name)}
        return common_type((kinds | {self.partition_values(place).type}) - {pa.null()})

    def _has_values(self, part: PartFile, name: str) -> bool:
        with self._opened(part.path) as file:
            batches = file.iter_batches(columns=[name])
            return any(batch[name].null_count < len(batch) for batch in batches)

    @contextmanager
    def _opened(self, path: Path) -> Iterator[Any]:
        import pyarrow.parquet

        try:
            with File(path, None).native() as stream:
                yield pyarrow.parquet.ParquetFile(stream)
        except (OSError, KeyError, pa.ArrowException) as error:
            raise DataError(
                f"{self.name} cannot be read as one Parquet table: "
                f"{path.relative_to(self._root)}: {first_line(str(error))}"
            ) from None


def _decoded(folder: str) -> tuple[str, str]:
    """The column and the value that a folder's name gives. Both are empty for any other folder."""
    key, equals, value = os.fsencode(folder).decode(errors="replace").partition("=")
    return (unquote(key), unquote(value)) if equals else ("", "")
