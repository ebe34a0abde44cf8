"""SHA-256 of files, and of the parts of an audit that decide whether it is new."""

import datetime
import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from report_gen.results import Audit
from report_gen.settings import Settings

_TEXT = (".json", ".md", ".html", ".csv", ".tsv", ".txt", ".jsonl", ".ndjson")


def of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matches(path: Path, sha256: str) -> bool:
    """Whether the file has this checksum, but for the line ends of a text file.

    Git rewrites those under `core.autocrlf`, and they carry no meaning.
    """
    if of_file(path) == sha256:
        return True
    if path.suffix.lower() not in _TEXT:
        return False
    unix, windows = hashlib.sha256(), hashlib.sha256()
    with path.open("rb") as file:
        while lines := file.read(1 << 20) + file.readline():
            lines = lines.replace(b"\r\n", b"\n")
            unix.update(lines)
            windows.update(lines.replace(b"\n", b"\r\n"))
    return sha256 in (unix.hexdigest(), windows.hexdigest())


def of_trees(folders: Iterable[Path]) -> str:
    """A checksum of everything under these folders, wherever they lie."""
    trees = [
        {
            str(path.relative_to(folder)): of_file(path)
            for path in sorted(folder.glob("**/[!.]*"))
            if path.is_file() and path.suffix != ".pyc"
        }
        for folder in folders
    ]
    return of_value(trees)


def of_report(audit: Audit, look: str) -> str:
    """A checksum of what a reader is told, without the run's day or other months' rows."""
    settings = replace(audit.settings, period=audit.data.period)  # however the month was named
    data = replace(audit.data, source="", fingerprint="", rows_read=0, rows_outside_period=0)
    return of_value([replace(audit, date=datetime.date.min, settings=settings, data=data), look])


def of_figures(audit: Audit) -> str:
    """A checksum of what was measured on which data, whatever its language and look."""
    return of_value(replace(audit, date=datetime.date.min, settings=Settings(), logo=None))


def of_value(value: object) -> str:
    return of_bytes(msgspec.json.encode(value))
