"""Writes the sheets as an Excel workbook. Text is only ever text: no formula and no link."""

import datetime
import io
import math
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import xlsxwriter

from report_gen.report.colours import legible
from report_gen.report.document import Document
from report_gen.report.words.language import plain
from report_gen.report.writers.sheet import Number, Sheet
from report_gen.report.writers.sheets import sheets
from report_gen.settings import Settings

_LINE_HEIGHT = 15
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\]")


def to_workbook(document: Document) -> bytes:
    audit = document.view.audit
    return write_sheets(sheets(document), document.title, audit.settings, audit.date)


def write_sheets(
    tables: Iterable[Sheet], title: str, settings: Settings, day: datetime.date
) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties(
            {
                "title": title,
                "company": plain(settings.organisation or ""),
                "created": datetime.datetime.combine(day, datetime.time()),
            }
        )
        style = cache(lambda **look: book.add_format({"valign": "top", **look}))
        head = style(bold=True, text_wrap=True, color="white", bg_color=legible(settings.accent))
        for sheet in tables:
            page = book.add_worksheet(_NOT_IN_A_NAME.sub("", sheet.name)[:31])
            _write_head(page, sheet, head)
            _write_rows(page, sheet, style)
    return file.getvalue()


def _write_head(page: Any, sheet: Sheet, style: Any) -> None:
    for index, column in enumerate(sheet.columns):
        page.set_column(index, index, column.width)
        page.write_string(0, index, column.head, style)
    page.set_row(0, _LINE_HEIGHT * max(_lines(c.head, c.width - 2) for c in sheet.columns))
    page.freeze_panes(1, sheet.frozen_columns)
    page.repeat_rows(0)
    page.ignore_errors({"number_stored_as_text": "A1:B1048576"})  # a group may be called 1
    if sheet.frozen_columns:
        page.autofilter(0, 0, len(sheet.rows), len(sheet.columns) - 1)


def _write_rows(page: Any, sheet: Sheet, style: Callable[..., Any]) -> None:
    for number, row in enumerate(sheet.rows, 1):
        for index, value in enumerate(row):
            if isinstance(value, str) and value:
                page.write_string(number, index, value, style(text_wrap=sheet.columns[index].wraps))
            elif isinstance(value, int):
                page.write_number(number, index, value, style(num_format="#,##0"))
            elif isinstance(value, Number) and value.value is not None:
                page.write_number(number, index, value.value, style(num_format=value.format))


def _lines(text: str, width: int) -> int:
    return sum(math.ceil(len(line) / width) for line in text.split("\n"))
