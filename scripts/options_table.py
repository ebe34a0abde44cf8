"""Writes the table of options in docs/reference.md from their declarations."""

import re
from itertools import groupby
from pathlib import Path

from report_gen.settings.options import OPTIONS, Option

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
TABLE = re.compile(r"^\| Key \| Flag .*\n(\|.*\n)*", re.MULTILINE)


def row(option: Option) -> str:
    flag = f"`{option.flag} {option.value}`".replace(" `", "`") if option.flag else ""
    default = ",".join(option.default) if isinstance(option.default, tuple) else option.default
    shown = f"`{default}`" if default and isinstance(default, str | int | float) else ""
    note = " Never in `audit.toml`." if option.never_in_file else ""
    return f"| `{option.key}` | {flag} | {option.help}{note} | {shown} |\n"


def current_page() -> str:
    head = "| Key | Flag | Meaning | Default |\n| --- | --- | --- | --- |\n"
    table = head + "".join(
        f"| **{heading}** | | | |\n" + "".join(map(row, options))
        for heading, options in groupby(OPTIONS.values(), lambda option: option.heading)
    )
    return TABLE.sub(lambda _: table, PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
