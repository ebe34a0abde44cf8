"""A worksheet as plain data."""

from typing import NamedTuple


class Number(NamedTuple):
    value: float | None
    format: str


Value = str | int | Number | None


class SheetColumn(NamedTuple):
    head: str
    width: int = 12
    wraps: bool = False


class Sheet(NamedTuple):
    name: str
    columns: list[SheetColumn]
    rows: list[list[Value]]
    frozen_columns: int = 0
    note: str = ""
