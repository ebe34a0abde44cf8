"""Bounds past which a table is refused. docs/inputs.md states each of them."""

GROUP_VALUES = 10_000
COLUMNS = 20_000
CASES = 10**12
TITLE_ROWS = 100
LINE_BYTES = 1 << 20
UNPACKED_TEXT_BYTES = 4 << 30
UNPACKED_WORKBOOK_BYTES = 1 << 30
WORKBOOK_CELLS = 30_000_000
ROWS = 200_000_000
