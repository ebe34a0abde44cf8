"""`report-gen init`: a short, commented settings file to start from."""

import json
import os
import textwrap
from pathlib import Path
from typing import Any

from report_gen.errors import SettingsError
from report_gen.inputs.suggest.starter import propose
from report_gen.settings import Settings
from report_gen.settings.options import READING

_HOW_TO_READ = (*READING, "date_format")


def write_starter(data: Path, target: Path, settings: Settings) -> list[str]:
    """Gives the lines that say what was guessed. `settings` says how to read the table."""
    guesses = propose(data, settings)
    lines = [
        "# Guessed from the table's names and values. Check each line, then:",
        f"#   report-gen run --config {_one_line(target.name)}",
        "",
        _entry("data", _relative(data, target.parent)),
        *(_entry(key, value) for key in _HOW_TO_READ if (value := getattr(settings, key))),
    ]
    said = []
    for guess in guesses:
        entry = _entry(guess.key, guess.value)
        lines += ["", *(f"# {line}" for line in textwrap.wrap(guess.why, 96))]
        lines.append(entry if guess.is_set else "# " + entry.replace("\n", "\n# "))
        said.append(
            f"{entry}  ({guess.why})" if guess.is_set else f"Not set: {guess.key}. {guess.why}"
        )
    _write_new(target, "\n".join(lines) + "\n")
    return said


def _entry(key: str, value: Any) -> str:
    if isinstance(value, dict):  # dotted, as a [table] would swallow the keys added below it
        return "\n".join(_entry(f"{key}.{name}", item) for name, item in value.items())
    # JSON's strings, numbers and lists are TOML's too, but for one control character.
    return f"{key} = {json.dumps(value, ensure_ascii=False)}".replace("\x7f", "\\u007f")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _relative(data: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(data.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return data.resolve().as_posix()


def _write_new(target: Path, text: str) -> None:
    try:
        with target.open("x", encoding="utf-8", errors="surrogateescape") as file:
            file.write(text)
    except FileExistsError:
        raise SettingsError(f"{target} already exists. Edit it, or move it away first.") from None
    except OSError as error:
        raise SettingsError(f"Cannot write {target}: {error.strerror}.") from None
