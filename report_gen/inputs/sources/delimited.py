"""CSV and its kin. The header is the first line that holds the user's columns."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from report_gen import arrow
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.parse.names import find_header
from report_gen.inputs.parse.numbers import proven_mark
from report_gen.inputs.sources.base import NO_HINTS, Dialect, Hints, Source
from report_gen.inputs.sources.files import File
from report_gen.stats.arrays import Flags

_SEPARATORS = ",;\t|"
_TEXT, _REPETITIVE = pa.string(), pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    header_end: int
    """The number of the header's last line."""
    merit: tuple[int, bool, float, int]
    columns: list[tuple[str, ...]]
    """The cells of the first rows."""


class Delimited(Source):
    def __init__(self, file: File, encoding: str, wanted: Collection[str]) -> None:
        self.name, self._file, self._encoding = file.name, file, encoding
        with file.text(encoding) as stream:
            head = stream.read(limits.LINE_BYTES)
        if head.count("\0", 0, 40) > 4:  # UTF-16 without its byte-order mark
            raise file.undecodable(encoding)
        lines = list(islice(io.StringIO(head, newline=""), 2 * limits.TITLE_ROWS))
        # Every separator that does not occur gives the same layout, of one column.
        idle = [mark for mark in _SEPARATORS if not any(mark in line for line in lines)]
        marks = [mark for mark in _SEPARATORS if mark not in idle[1:]]
        layouts = [found for mark in marks if (found := _layout(lines, mark, wanted))]
        if not layouts:
            raise DataError(f"{self.name} has no table in its first lines. Export it again.")
        self._layout = max(layouts, key=lambda layout: layout.merit)
        self.header, self._by_arrow = self._layout.header, False
        separator = self._layout.separator
        # In `a, "b, c"` Arrow would take the quotes for text.
        self._spaced_quotes = separator != "\t" and any(
            f'{separator} "' in line and _splits_differently(line, separator) for line in lines
        )
        self.dialect = Dialect(
            separator,
            "utf-8-sig" if file.start().startswith(codecs.BOM_UTF8) else encoding,
            "\r\n" if lines[0].endswith("\r\n") else "\n",
        )

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        columns = self._parsed(positions, hints)
        empty = _empty_rows(columns)
        if empty.any() and len(positions) < len(self.header):
            empty = np.concatenate([_empty_rows(part) for part in self._parsed_in_parts()])
        if empty.any():
            columns = [column.filter(arrow.from_numpy(~empty)) for column in columns]
        return columns

    def parts(self) -> Iterator[pa.Table]:
        """To be called after `read`, which checks the file."""
        for columns in self._parsed_in_parts():
            part, empty = pa.table(columns, self.header), _empty_rows(columns)
            yield part.filter(arrow.from_numpy(~empty)) if empty.any() else part

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        return self._columns_of(islice(self._records(), rows), range(len(self.header)))

    def place(self, row: int) -> str:
        return f"line {next(islice(self._records(), row, None))[0]:,}"

    def written(self, position: int, row: int) -> str:
        return next(islice(self._records(), row, None))[1][position]

    def _parsed(self, positions: Sequence[int], hints: Hints) -> list[pa.ChunkedArray]:
        quotes, lines = self._quotes_and_lines
        columns = None if self._spaced_quotes else self._read_with_arrow(positions, hints)
        self._by_arrow = columns is not None
        line_for_row = columns and len(columns[0]) + self._layout.header_end == lines
        if quotes % 2 or (quotes and not line_for_row):
            self._refuse_open_quote()
        return columns or self._columns_of(self._records(), positions)

    def _parsed_in_parts(self) -> Iterator[list[pa.ChunkedArray]]:
        """Every column, by the reader that `_parsed` chose."""
        every = range(len(self.header))
        if not self._by_arrow:
            records = self._records()
            while len((columns := self._columns_of(islice(records, 1 << 14), every))[0]):
                yield columns
            return
        try:
            with self._file.unpacked() as stream:
                for batch in pyarrow.csv.open_csv(
                    stream, *self._options(dict.fromkeys(every, _TEXT))
                ):
                    yield [pa.chunked_array([column]) for column in batch.columns]
        except pa.ArrowInvalid:  # all else was checked as the first columns were read
            raise self._file.undecodable(self._encoding) from None

    @cached_property
    def _quotes_and_lines(self) -> tuple[int, int]:
        quotes, lines, block = 0, 0, b""
        for block in self._file.blocks():
            codes = np.frombuffer(block, np.uint8)
            quotes += int(np.count_nonzero(codes == ord('"')))
            lines += int(np.count_nonzero(codes == ord("\n")))
            self.refuse_too_long(lines - self._layout.header_end)
        return quotes, lines + (not block.endswith(b"\n"))

    def _read_with_arrow(
        self, positions: Sequence[int], hints: Hints
    ) -> list[pa.ChunkedArray] | None:
        """None where it fails: Arrow takes no spare empty cells, and cannot name a fault's line."""
        first = dict(enumerate(self._layout.columns))
        varied = {*hints.varied, *(place for place in first if _nearly_all_differ(first[place]))}
        types = {place: _TEXT if place in varied else _REPETITIVE for place in positions}
        marks = {at: proven_mark(arrow.from_texts(first.get(at, ()))) for at in hints.numbers}
        attempts = [self._options(types)]
        if mark := next(filter(None, marks.values()), None):
            floats = {place: pa.float64() for place in marks if marks[place] == mark}
            attempts.insert(0, self._options(types | floats, mark))
        for options in attempts:
            with suppress(pa.ArrowInvalid, UnicodeError), self._file.unpacked() as stream:
                return list(pyarrow.csv.read_csv(stream, *options).columns)
        return None

    def _options(self, types: dict[int, pa.DataType], decimal: str = ".") -> tuple[Any, ...]:
        return (
            pyarrow.csv.ReadOptions(
                column_names=[str(place) for place in range(len(self.header))],
                skip_rows=self._layout.header_end,
                encoding=self._encoding,
                block_size=limits.LINE_BYTES,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._layout.separator, newlines_in_values=self._quotes_and_lines[0] > 0
            ),
            pyarrow.csv.ConvertOptions(
                column_types={str(place): kind for place, kind in types.items()},
                include_columns=list(map(str, types)),
                decimal_point=decimal,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    @contextmanager
    def _reader(self, *, strict: bool) -> Iterator[Any]:
        with self._file.text(self._encoding) as stream:
            lines = iter(lambda: stream.readline(limits.LINE_BYTES), "")
            yield csv.reader(
                islice(lines, self._layout.header_end, None),
                delimiter=self._layout.separator,
                skipinitialspace=self._spaced_quotes,
                strict=strict,
            )

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """The slow way: each row that is not empty, with the line on which it starts."""
        width, first = len(self.header), self._layout.header_end + 1
        line = first
        with self._reader(strict=False) as reader:
            try:
                for cells in reader:
                    if "".join(cells).strip():
                        yield line, cells if len(cells) == width else self._fitted(cells, line)
                    line = first + reader.line_num
            except csv.Error:
                raise DataError(
                    f"{self.name}, line {line:,}: a cell is longer than the limit of "
                    f"{csv.field_size_limit():,} characters. Export the table without its column."
                ) from None

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        width = len(self.header)
        if len(cells) > width and not "".join(cells[width:]).strip():
            return cells[:width]
        if not "".join(self.header[len(cells) :]).strip() and len(cells) < width:
            return cells + [""] * (width - len(cells))
        remedy = (
            f"Put quotes around a value that holds {self._layout.separator!r}."
            if len(cells) > width
            else "Complete or remove the line; if the file is cut off, export it again."
        )
        raise DataError(
            f"{self.name}, line {line:,}: the row has {len(cells)} "
            f"{'cell' if len(cells) == 1 else 'cells'}, and the header {width}. {remedy}"
        )

    def _refuse_open_quote(self) -> None:
        """A reader goes on to the next quote, and would swallow the rows in between."""
        with self._reader(strict=True) as reader:
            while True:
                before = reader.line_num
                try:
                    if next(reader, None) is None:
                        return
                except csv.Error as error:
                    # Within one line, as in `"Big" shop`, no row is lost.
                    if reader.line_num > before + 1 or "end of data" in str(error):
                        raise DataError(
                            f"{self.name}, line {self._layout.header_end + before + 1:,}: a "
                            "quotation mark is left open. Correct the line; if the file is cut "
                            "off, export it again."
                        ) from None

    @staticmethod
    def _columns_of(
        records: Iterable[tuple[int, list[str]]], positions: Sequence[int]
    ) -> list[pa.ChunkedArray]:
        chunks: list[list[pa.Array]] = [[] for _ in positions]
        while batch := [cells for _, cells in islice(records, 1 << 14)]:
            for column, place in zip(chunks, positions, strict=True):
                column.append(arrow.from_texts([cells[place] for cells in batch]))
        return [pa.chunked_array(column, pa.string()) for column in chunks]


def _layout(lines: list[str], separator: str, wanted: Collection[str]) -> _Layout | None:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    rows, ends = [], []
    with suppress(csv.Error):
        for cells in reader:
            if "".join(cells).strip():
                rows.append(cells)
                ends.append(reader.line_num)
    if not rows:
        return None
    place, held = find_header(rows[: limits.TITLE_ROWS + 1], wanted)
    header, body = rows[place], rows[place + 1 :]
    width, alike = Counter(map(len, body or [header])).most_common(1)[0]
    # A separator at the end of the header alone, or of every line but the header.
    if not any(cell.strip() for row in (header, *body) for cell in row[min(width, len(header)) :]):
        header = (header + [""] * width)[:width]
    regular = alike / max(len(body), 1) if width == len(header) else 0
    merit = held, len(header) > 1, regular, len(header)
    return _Layout(separator, header, ends[place], merit, list(zip(*body, strict=False)))


def _nearly_all_differ(cells: Sequence[str]) -> bool:
    """A dictionary would not pay for such a column."""
    return len(set(cells)) > 0.9 * max(len(cells), 100)


def _splits_differently(line: str, separator: str) -> bool:
    plain, spaced = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=skip))
        for skip in (False, True)
    )
    return [cell.strip() for cell in plain] != [cell.strip() for cell in spaced]


def _empty_rows(columns: Sequence[pa.ChunkedArray]) -> Flags:
    empty = np.ones(len(columns[0]), bool)
    for column in sorted(columns, key=lambda column: column.type != pa.float64()):  # the quickest
        if column.type == pa.float64():
            empty &= arrow.to_numpy(column.is_null(), bool)
        elif empty.any():
            empty &= np.concatenate([_is_blank(chunk) for chunk in column.chunks])
    return empty


def _is_blank(texts: pa.Array) -> Flags:
    if not pa.types.is_dictionary(texts.type):
        return ~arrow.to_numpy(pc.binary_length(pc.utf8_trim_whitespace(texts)), bool)
    blank = np.append(_is_blank(texts.dictionary), True)
    return blank.take(arrow.to_numpy(texts.indices, np.int32, -1))
