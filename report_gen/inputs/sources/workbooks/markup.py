"""What only a workbook's XML shows: formulas without results, and OpenDocument's merged cells."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from report_gen.inputs.sources.files import File

MergedRange = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell, and of the last."""

_ANY_FORMULA = re.compile(rb"[</:]f>")
_FORMULA_WITHOUT_RESULT = re.compile(rb"(?:[/:]f>|<f [^>]*/>)(?!<v>[^<])")


class CellElement(NamedTuple):
    """In OpenDocument, one element can stand for any number of equal rows and columns."""

    sheet: str
    rows: range
    columns: range
    attributes: dict[str, str]


class _Formula(NamedTuple):
    row: int
    column: int
    result: str | None


class Markup:
    def __init__(self, file: File) -> None:
        self._file = file

    @cached_property
    def merges(self) -> dict[str, list[MergedRange]]:
        found = defaultdict(list)
        for cell in self._open_document(b"table:number-rows-spanned"):
            if (height := _count(cell.attributes, "table:number-rows-spanned")) > 1:
                top, left = cell.rows[0], cell.columns[0]
                found[cell.sheet].append(((top, left), (top + height - 1, left)))
        return found

    def uncalculated(self, sheet: str, header_row: int) -> dict[int, int]:
        """For each column with a formula that was never calculated, the first such row.

        Libraries store no result, or store 0 and ask for a calculation when the file is opened.
        """
        book = self._part("xl/workbook.xml")
        is_pending = bool(re.search(rb"""fullCalcOnLoad=["'](1|true)""", book))
        if book:
            formulas = self._excel_formulas(book, sheet, is_pending=is_pending)
        else:
            formulas = self._open_document_formulas(sheet)
        lacking: dict[int, int] = {}
        zeros: dict[int, int] = {}
        calculated = set()
        for row, column, result in formulas:
            if row <= header_row:
                continue
            if result is None:
                lacking.setdefault(column, row)
            elif result == "0" and is_pending:
                zeros.setdefault(column, row)
            else:
                calculated.add(column)
        return {column: row for column, row in zeros.items() if column not in calculated} | lacking

    def _part(self, name: str) -> bytes:
        """Empty where the workbook has no such part."""
        if not self._file.start().startswith(b"PK"):
            return b""
        with self._file.raw() as stream, zipfile.ZipFile(stream) as archive:
            return archive.read(name) if name in archive.namelist() else b""

    def _open_document(self, attribute: bytes) -> Iterable[CellElement]:
        content = self._part("content.xml")
        return open_document_cells(io.BytesIO(content)) if attribute in content else ()

    def _open_document_formulas(self, sheet: str) -> Iterator[_Formula]:
        for name, rows, columns, attributes in self._open_document(b"table:formula"):
            has_result = {"office:value-type", "text:p"} & attributes.keys()
            if name == sheet and "table:formula" in attributes and not has_result:
                yield from (_Formula(rows[0], column, None) for column in columns[:1000])

    def _excel_formulas(self, book: bytes, sheet: str, *, is_pending: bool) -> Iterator[_Formula]:
        content = self._part(self._sheet_path(book, sheet))
        if not (_ANY_FORMULA if is_pending else _FORMULA_WITHOUT_RESULT).search(content):
            return
        row = -1
        for _, element in ElementTree.iterparse(io.BytesIO(content)):
            if not element.tag.endswith("}row"):
                continue
            number, namespace = element.get("r", ""), element.tag.removesuffix("row")
            row, column = int(number) - 1 if number.isdecimal() else row + 1, -1
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_number(letters.encode()) - 1 if letters else column + 1
                if cell.find(f"{namespace}f") is not None:
                    is_text = cell.get("t") in ("str", "inlineStr")  # which may well be empty
                    result = cell.findtext(f"{namespace}v") or ("" if is_text else None)
                    yield _Formula(row, column, result)
            element.clear()

    def _sheet_path(self, book: bytes, sheet: str) -> str:
        keys = [
            value
            for element in ElementTree.fromstring(book).iterfind(".//{*}sheet")
            for attribute, value in element.items()
            if element.get("name") == sheet and attribute.endswith("}id")
        ]
        links = ElementTree.fromstring(self._part("xl/_rels/workbook.xml.rels"))
        target = next((link.get("Target", "") for link in links if link.get("Id") in keys), "")
        return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def open_document_cells(content: IO[bytes]) -> Iterator[CellElement]:
    """The cell elements of an OpenDocument workbook.

    A cell that has a paragraph, even an empty one, gains the attribute `text:p`.
    """
    sheet, rows, columns = "", range(0), range(0)
    cells: list[CellElement] = []

    def element(name: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, rows, columns
        if name.endswith("table-cell") and rows:
            repeats = _count(attributes, "table:number-columns-repeated")
            columns = range(columns.stop, columns.stop + repeats)
            cells.append(CellElement(sheet, rows, columns, attributes))
        elif name == "text:p" and cells:
            cells[-1].attributes[name] = ""
        elif name == "table:table-row":
            repeats = _count(attributes, "table:number-rows-repeated")
            rows, columns = range(rows.stop, rows.stop + repeats), range(0)
        elif name == "table:table":
            sheet, rows = attributes.get("table:name", ""), range(0)

    parser = expat.ParserCreate()
    parser.StartElementHandler = element
    while block := content.read(1 << 20):
        parser.Parse(block)
        yield from cells[:-1]  # the last one's paragraph may be in the next block
        del cells[:-1]
    parser.Parse(b"", True)
    yield from cells


def column_number(letters: bytes) -> int:
    """A column's number from its letters: 1 for `A`."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _count(attributes: dict[str, str], name: str) -> int:
    text = attributes.get(name, "")
    return max(int(text[:18]), 1) if text.isdecimal() else 1
