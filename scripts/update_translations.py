"""Brings every catalogue in line with the source: `update_translations.py [NEW_LANGUAGE ...]`."""

import ast
import io
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[1]
CATALOGUES = ROOT / "assets" / "translations"
_FORMS = {"say": 1, "say_n": 2}

Message = str | tuple[str, ...]


def messages(package: Path = ROOT / "report_gen") -> list[Message]:
    """In the order of the source, so that a translator meets each among its neighbours."""
    return list(dict.fromkeys(m for path in sorted(package.rglob("*.py")) for m in _said(path)))


def _said(path: Path) -> Iterator[Message]:
    """Babel's own extractor misses a call inside an f-string, and passes over a variable."""
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        is_declared = getattr(call.func, "id", "") == "Message"
        if count := _FORMS.get(getattr(call.func, "attr", ""), is_declared):
            forms = [str(arg.value) for arg in call.args[:count] if isinstance(arg, ast.Constant)]
            if len(forms) < count:
                raise ValueError(f"{path}, line {call.lineno}: the message must be a literal.")
            if forms[0]:
                yield forms[0] if count == 1 else tuple(forms)


def update(path: Path, source: list[Message]) -> int:
    """Returns how many messages are left to translate."""
    old = read_po(io.BytesIO(path.read_bytes())) if path.exists() else Catalog(path.stem)
    new = Catalog(path.stem)
    new.mime_headers = [("Plural-Forms", old.plural_forms)]
    for message in source:
        if (was := old.get(message)) and isinstance(was.id, str) == isinstance(message, str):
            # It is found by its singular, and the plural may have changed.
            fuzzy = was.fuzzy or was.id != message
            new.add(message, was.string, flags=["fuzzy"] * fuzzy, user_comments=was.user_comments)
        else:
            new.add(message)
    for entry in new:
        entry.flags &= {"fuzzy"}  # Babel takes "95% of" for a format
    body = io.BytesIO()
    write_po(body, new, width=100, omit_header=True)
    path.write_bytes(_header(old, path.stem).encode() + body.getvalue().rstrip() + b"\n")
    return sum(1 for entry in new if entry.id and (entry.fuzzy or not all(entry.string or [""])))


def _header(old: Catalog, language: str) -> str:
    """Babel's own holds dates and names, which would change at every run."""
    fields = {
        "Language": language,
        "Content-Type": "text/plain; charset=utf-8",
        "Plural-Forms": old.plural_forms,
    }
    notes = f"{old.header_comment}\n" if old.header_comment != Catalog().header_comment else ""
    lines = "".join(f'"{name}: {value}\\n"\n' for name, value in fields.items())
    return f'{notes}msgid ""\nmsgstr ""\n{lines}\n'


if __name__ == "__main__":
    paths = {*CATALOGUES.glob("*.po"), *(CATALOGUES / f"{code}.po" for code in sys.argv[1:])}
    source = messages()
    for path in sorted(paths):
        print(f"{path.name}: {update(path, source)} to translate")
