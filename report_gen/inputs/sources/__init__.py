"""Reading: a path or a frame becomes Arrow columns, unless an engine holds its rows."""

import codecs
import os
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa

from report_gen.errors import DataError, SettingsError
from report_gen.inputs import limits
from report_gen.inputs.sources.base import Dialect, Source
from report_gen.inputs.sources.database import Address, Database
from report_gen.inputs.sources.delimited import Delimited
from report_gen.inputs.sources.engine import Engine, Spark
from report_gen.inputs.sources.files import File, encoding_named
from report_gen.inputs.sources.frames import ArrowFrame, PandasFrame, Parquet
from report_gen.settings import Settings

__all__ = ["Address", "Dialect", "Engine", "File", "Source", "file_of", "open_source"]


def file_of(data: Any) -> Any:
    """A `File` for the path of one, an `Address` for a URL, and anything else as it is."""
    if not isinstance(data, str | os.PathLike):
        return data
    if address := Address.written_as(str(data)):
        return address
    path = Path(data).expanduser()
    return path if path.is_dir() else File.at(path)


def open_source(data: Any, settings: Settings, wanted: Collection[str] = ()) -> Source:
    """The reader for a path, a URL or a frame.

    `wanted` are the names by which the header, the separator and the sheet are found.
    """
    data = file_of(data)
    if isinstance(data, Source):
        return data
    if isinstance(data, File):
        source = _open_file(data, settings, wanted)
    elif isinstance(data, Address):
        source = Database(data, settings.table)
    elif isinstance(data, Path):
        from report_gen.inputs.sources.folders import open_folder

        source = open_folder(data)
    else:
        source = _open_frame(data)
    if len(source.header) > limits.COLUMNS:
        raise DataError(
            f"{source.title} has {len(source.header):,} columns, and the limit is "
            f"{limits.COLUMNS:,}. Export only those that the audit needs."
        )
    if not source.header:
        raise DataError(f"{source.title} is empty: it has no columns.")
    return source


def _open_file(file: File, settings: Settings, wanted: Collection[str]) -> Source:
    """The reader for a file's format. That is told by its start, as exports are often misnamed."""
    start = file.start()
    if not start:
        raise DataError(f"{file.name} is empty. Export it again.")
    if start.startswith(b"PAR1"):
        return Parquet(file)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from report_gen.inputs.sources.workbooks.reader import Workbook

        return Workbook(file, settings.sheet, wanted)
    encoding = encoding_named(settings.encoding)
    if start.startswith(codecs.BOM_UTF8):  # one --encoding serves all the files of a run
        encoding = "utf-8"
    opening = start.decode(encoding, errors="ignore").lstrip("\ufeff \t\r\n")
    has_stray_line = file.path.suffix.lower() in (".jsonl", ".ndjson") and '\n{"' in opening
    if has_stray_line or re.match(r'\{\s*["}]|\[\s*[{\]]', opening):
        from report_gen.inputs.sources.records import Records

        return Records(file, encoding, array=opening.startswith("["))
    return Delimited(file, encoding, wanted)


def _open_frame(frame: Any) -> Source:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame):
        return PandasFrame(frame)
    if type(frame).__module__.startswith("pyspark.sql") and hasattr(frame, "toDF"):
        return Spark(frame)
    if isinstance(frame, pa.Table):
        return ArrowFrame(frame)
    if hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
        frame = frame.collect()
    if hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype"):
        return ArrowFrame(pa.RecordBatchReader.from_stream(frame).read_all())
    raise SettingsError(
        "The table must be a path, a database URL or a pandas, Polars, Arrow or PySpark frame, "
        f"not {type(frame).__name__}."
    )
