"""Excel and OpenDocument workbooks. The sheet is the one that has the user's columns."""

import datetime
import zipfile
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from report_gen.errors import DataError, SettingsError
from report_gen.inputs import limits
from report_gen.inputs.parse.names import find_header, positions_of
from report_gen.inputs.parse.text import listed, quoted
from report_gen.inputs.sources.base import NO_HINTS, Hints, Source, from_objects
from report_gen.inputs.sources.files import File
from report_gen.inputs.sources.workbooks.markup import Markup, MergedRange
from report_gen.inputs.sources.workbooks.size import refuse_oversized

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ExpatError, ParseError)


@dataclass(frozen=True)
class _Sheet:
    name: str
    header_row: int
    held: int
    """How many of the wanted names the header holds."""
    visible: bool
    cells: int


class Workbook(Source):
    def __init__(self, file: File, sheet: str | None, wanted: Collection[str]) -> None:
        self.name = file.name
        try:
            refuse_oversized(file)
            with file.raw() as stream:
                book = CalamineWorkbook.from_filelike(stream)
            markup = Markup(file)
            self._sheet, rows = self._choose(book, markup, sheet, wanted)
            self._uncalculated = markup.uncalculated(self._sheet.name, self._sheet.header_row)
        except _DAMAGE as error:
            raise DataError(
                f"{self.name} cannot be opened as a workbook ({error}). If it is cut off or has a "
                "password, save it again; if it is a zip archive, unpack it."
            ) from None
        start = self._sheet.header_row
        self.header = _texts(rows[start])
        body = enumerate(rows[start + 1 :], start + 2)
        self._rows = [(number, row) for number, row in body if any(map(_is_filled, row))]

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        return [from_objects(self._cells(place)) for place in positions]

    def whole(self) -> pa.Table:
        columns = [_as_shown(self._cells(place)) for place in range(len(self.header))]
        return pa.table(columns, list(self.header))

    def place(self, row: int) -> str:
        return f"sheet {quoted(self._sheet.name)}, row {self._rows[row][0]:,}"

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        return [
            from_objects([] if place in self._uncalculated else self._cells(place)[:rows])
            for place in range(len(self.header))
        ]

    def _cells(self, place: int) -> list[Any]:
        if place in self._uncalculated:
            raise DataError(
                f"{self.name}, column {quoted(self.header[place])}, sheet "
                f"{quoted(self._sheet.name)}, row {self._uncalculated[place] + 1:,}: the formula "
                "was never calculated, so the file does not hold its result. Open the workbook in "
                "a spreadsheet program, recalculate all of it and save it, or write values."
            )
        return [None if row[place] == "" else row[place] for _, row in self._rows]

    def _choose(
        self, book: CalamineWorkbook, markup: Markup, name: str | None, wanted: Collection[str]
    ) -> tuple[_Sheet, list[list[Any]]]:
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if name is not None:
            names = [sheet.name for sheet in sheets]
            sheets = [sheets[place] for place in positions_of(name, names)]
            if not sheets:
                raise SettingsError(
                    f"{self.name} has no sheet {quoted(name)}. --sheet takes {listed(names, 30)}."
                )
        best: list[_Sheet] = []
        best_rows: list[list[Any]] = []
        for sheet in sheets:
            if not (rows := _rows(book, markup, sheet.name)):
                continue
            row, held = find_header([_texts(row) for row in rows[: limits.TITLE_ROWS + 1]], wanted)
            visible = sheet.visible == SheetVisibleEnum.Visible
            found = _Sheet(sheet.name, row, held, visible, len(rows) * len(rows[0]))
            if not best or _merit(found, wanted) > _merit(best[0], wanted):
                best, best_rows = [found], rows
            elif _merit(found, wanted) == _merit(best[0], wanted):
                best.append(found)
        if not best:
            raise DataError(f"{self.name} has no table: {name or 'every sheet'} is empty.")
        if len(best) > 1 and best[0].held:
            raise SettingsError(
                f"{self.name} has the columns on several sheets: "
                f"{listed([sheet.name for sheet in best], 30)}. Choose one with --sheet."
            )
        return best[0], best_rows


def _merit(sheet: _Sheet, wanted: Collection[str]) -> tuple[int, bool, int]:
    """Size only helps to find what the user may have meant: it never chooses what is audited."""
    has_all = 0 < sheet.held == len(wanted)
    return sheet.held, sheet.visible, 0 if has_all else sheet.cells


def _rows(book: CalamineWorkbook, markup: Markup, name: str) -> list[list[Any]]:
    merges: Sequence[MergedRange]
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), markup.merges[name]
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    # A label merged down over several rows is stored in the first alone.
    for (top, left), (bottom, _) in merges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(map(_is_filled, row)):
                row[left] = rows[top][left]
    return rows


def _as_shown(cells: list[Any]) -> pa.ChunkedArray:
    """A sheet stores id 172 as 172.0, and a day as its midnight."""
    column, filled = from_objects(cells), [cell for cell in cells if cell is not None]
    if all(isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 for cell in filled):
        return column.cast(pa.int64())
    return column.cast(pa.date32()) if set(map(type, filled)) == {datetime.date} else column


def _texts(row: list[Any]) -> list[str]:
    return [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]


def _is_filled(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())
