"""A user's table, written back in the format that the file's name asks for."""

import codecs
import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.errors import DataError, SettingsError

SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".xlsx", ".parquet", ".jsonl")
TYPED = (".xlsx", ".parquet", ".jsonl")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
_EXACT_IN_A_SHEET = 10**15
_ROWS_AT_ONCE = 1 << 14
_PARTS_IN_A_ROW_GROUP = 8


def suffix_of(name: str) -> str:
    for suffix in SUFFIXES:
        if name.lower().endswith(suffix):
            return suffix
    raise SettingsError(f"--to must end in one of {', '.join(SUFFIXES)}, and {name} does not.")


def encode(
    parts: Iterable[pa.Table],
    suffix: str,
    separator: str = ",",
    encoding: str = "utf-8",
    line_end: str = "\n",
) -> Iterable[bytes]:
    """The file's content, in pieces where the format allows, so that it is never all in memory.

    `parts` are the table's rows in order. There is at least one, which may be empty.
    """
    if suffix == ".jsonl":
        return (piece for part in parts for piece in _json_lines(part))
    if suffix == ".parquet":
        return [_parquet(parts)]
    if suffix == ".xlsx":
        return [_workbook(pa.concat_tables(parts))]
    if suffix == ".tsv":
        separator = "\t"
    elif separator == "\t" and suffix != ".txt":
        separator = ","
    pieces = codecs.iterencode(_delimited(parts, separator, line_end), encoding)
    return _gzipped(pieces) if suffix.endswith(".gz") else pieces


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(wbits=31)  # gzip, without a time in its header
    yield from map(compressor.compress, pieces)
    yield compressor.flush()


def _delimited(parts: Iterable[pa.Table], separator: str, line_end: str) -> Iterator[str]:
    """The table as delimited text, in pieces.

    Arrow's own writer would put every text in quotes, and so change every line.
    """
    for number, table in enumerate(parts):
        if not number:
            header = _quoted(arrow.from_texts(table.column_names), separator)
            yield _joined(header, separator) + line_end
        shortest = [_without_idle_zeros(column) for column in table.columns]
        for start in range(0, table.num_rows, _ROWS_AT_ONCE):
            columns = [column.slice(start, _ROWS_AT_ONCE) for column in shortest]
            cells = [_quoted(_as_text(column), separator) for column in columns]
            lines = pc.binary_join_element_wise(*cells, arrow.scalar(separator))
            yield _joined(lines, line_end) + line_end


def _without_idle_zeros(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Times become days, or whole seconds, where no row loses anything by it."""
    if pa.types.is_timestamp(column.type):
        zone = column.type.tz
        for kind in (*([] if zone else [pa.date32()]), pa.timestamp("s", zone)):
            coarser = column.cast(kind, safe=False)
            if coarser.cast(column.type, safe=False).equals(column):
                return coarser
    return column


def _quoted(texts: pa.Array, separator: str) -> pa.Array:
    special, everything = f'"\r\n{separator}', _joined(texts, "")
    if not any(character in everything for character in special):
        return texts
    mark, doubled = arrow.scalar('"'), pc.replace_substring(texts, '"', '""')
    quoted = pc.binary_join_element_wise(mark, doubled, mark, arrow.scalar(""))
    return pc.if_else(pc.match_substring_regex(texts, f"[{special}]"), quoted, texts)


def _joined(texts: pa.Array, between: str) -> str:
    as_one = pa.ListArray.from_arrays(arrow.from_numpy(np.array([0, len(texts)], np.int32)), texts)
    return str(pc.binary_join(as_one, arrow.scalar(between))[0].as_py())


def _as_text(column: pa.ChunkedArray) -> pa.Array:
    try:
        texts = column.cast(pa.string()).combine_chunks()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records, bytes
        texts = pa.array([v if v is None else str(v) for v in column.to_pylist()], pa.string())
    return texts.fill_null(arrow.scalar(""))


def _parquet(parts: Iterable[pa.Table]) -> bytes:
    import pyarrow.parquet

    first, file = next(parts := iter(parts)), io.BytesIO()
    _refuse_repeated_names(first)
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        parts = chain([first], parts)
        while row_group := list(islice(parts, _PARTS_IN_A_ROW_GROUP)):
            writer.write_table(pa.concat_tables(row_group))
    return file.getvalue()


def _json_lines(table: pa.Table) -> Iterator[bytes]:
    _refuse_repeated_names(table)
    encoder = msgspec.json.Encoder(enc_hook=str)
    return (encoder.encode_lines(part.to_pylist()) for part in table.to_batches(_ROWS_AT_ONCE))


def _refuse_repeated_names(table: pa.Table) -> None:
    if len(set(table.column_names)) < table.num_columns:
        raise DataError("Two columns have the same name. Rename one, or write a .csv or .xlsx.")


def _workbook(table: pa.Table) -> bytes:
    import xlsxwriter

    if table.num_rows >= _SHEET_ROWS or table.num_columns > _SHEET_COLUMNS:
        raise DataError(f"A sheet holds {_SHEET_ROWS - 1:,} rows. Write a .csv or .parquet.")
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            sheet.write_string(0, place, name)
            shown = _date_format(column.type)
            style = book.add_format({"num_format": shown}) if shown else None
            sheet.set_column(place, place, max(len(name), len(shown or ""), 10) + 2)
            for row, value in enumerate(column.to_pylist(), 1):
                if value is not None and value != "":
                    _write_cell(sheet, row, place, value, style)
    return file.getvalue()


def _date_format(kind: pa.DataType) -> str | None:
    """A sheet has no time zones, so a time that has one is written as text."""
    if pa.types.is_timestamp(kind) and kind.tz is None:
        return "yyyy-mm-dd hh:mm:ss"
    return "yyyy-mm-dd" if pa.types.is_date(kind) else None


def _write_cell(sheet: Any, row: int, place: int, value: Any, date_style: Any) -> None:
    """Writes a value by its type's own method: `sheet.write` would take =1+1 for a formula."""
    if date_style:
        sheet.write_datetime(row, place, value, date_style)
    elif isinstance(value, bool):
        sheet.write_boolean(row, place, value)
    elif (isinstance(value, float) and np.isfinite(value)) or (
        isinstance(value, int) and abs(value) < _EXACT_IN_A_SHEET
    ):
        sheet.write_number(row, place, value)
    elif len(text := str(value)) <= _CELL_LENGTH:
        sheet.write_string(row, place, text)
    else:
        raise DataError(f"Row {row:,} has a text too long for a sheet. Write a .csv or .parquet.")
