"""Writes the keywords of `report_gen.audit` out as a type, so that editors can offer them."""

import json
from pathlib import Path

from report_gen.settings.options import OPTIONS, Option

PATH = Path(__file__).parents[1] / "report_gen" / "api" / "keywords.py"
HEAD = '''"""The keywords of `audit`, for editors. Written by scripts/keywords.py."""

from typing import Any, TypedDict


class Keywords(TypedDict, total=False):
'''


def field(option: Option) -> str:
    """Most take several forms, such as a name or an array, so only switches have a type."""
    kind = "bool" if isinstance(option.default, bool) else "Any"
    return f'    {option.key}: {kind}\n    ""{json.dumps(option.help.replace(chr(34), "`"))}""\n'


def source() -> str:
    return HEAD + "".join(field(o) for key, o in OPTIONS.items() if key != "data")


if __name__ == "__main__":
    PATH.write_text(source(), encoding="utf-8")
