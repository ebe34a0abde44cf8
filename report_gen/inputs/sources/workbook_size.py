"""A workbook's reader sets memory aside for the whole rectangle that a sheet's cells span."""

import re
import zipfile
from typing import IO
from xml.parsers import expat

from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.sources.files import File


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
        return _OpenDocumentSpan(part).cells if name == "content.xml" else _excel_span(part)


class _OpenDocumentSpan:
    """One element can stand for any number of equal rows or cells."""

    def __init__(self, content: IO[bytes]) -> None:
        self.cells = self._row = self._column = self._width = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._element
        parser.ParseFile(content)

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        if name == "table:table":
            self._row = self._width = 0
        elif name == "table:table-row":
            self._row += _repeats(attributes.get("table:number-rows-repeated", ""))
            self._column = 0
        elif name.endswith("table-cell"):
            self._column += _repeats(attributes.get("table:number-columns-repeated", ""))
            if "office:value-type" in attributes:
                self._width = max(self._width, self._column)
                self.cells = max(self.cells, self._row * self._width)


def _repeats(text: str) -> int:
    return int(text[:20]) if text.isdecimal() else 1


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
            width = max(width, *map(_column_number, set(letters)))
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
