"""A workbook's reader sets memory aside for the whole rectangle that a sheet's cells span."""

import re
import zipfile
from collections import defaultdict
from typing import IO

from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.sources.files import File
from report_gen.inputs.sources.workbooks.markup import column_number, open_document_cells


def refuse_oversized(file: File) -> None:
    if not file.start().startswith(b"PK"):
        return
    with file.raw() as stream, zipfile.ZipFile(stream) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_WORKBOOK_BYTES:
            raise DataError(
                f"{file.name} unpacks to more than the limit of "
                f"{limits.UNPACKED_WORKBOOK_BYTES >> 30} GB. Save the table as CSV or Parquet."
            )
        if any(
            _cells_spanned(archive, name) > limits.WORKBOOK_CELLS for name in archive.namelist()
        ):
            raise DataError(
                f"{file.name} has a sheet that spans more than the limit of "
                f"{limits.WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save "
                "the table as CSV."
            )


def _cells_spanned(archive: zipfile.ZipFile, name: str) -> int:
    if name != "content.xml" and not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
        return 0
    with archive.open(name) as part:
        return _open_document_span(part) if name == "content.xml" else _excel_span(part)


def _open_document_span(content: IO[bytes]) -> int:
    widths: dict[str, int] = defaultdict(int)
    most = 0
    for cell in open_document_cells(content):
        if "office:value-type" in cell.attributes:
            widths[cell.sheet] = max(widths[cell.sheet], cell.columns.stop)
            most = max(most, cell.rows.stop * widths[cell.sheet])
    return most


def _excel_span(sheet: IO[bytes]) -> int:
    height = width = 0
    rest = b""
    while block := sheet.read(1 << 22):
        text = rest + block
        rest = block[-200:]
        filled = re.findall(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,100}>', text)
        if filled:
            letters, digits = zip(*filled, strict=True)
            height = max(height, *map(int, set(digits)))
            width = max(width, *map(column_number, set(letters)))
    return height * width
