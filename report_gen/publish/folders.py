"""How run folders are named, and how to find them again."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

_LONGEST_STEM = 120  # bytes; leaves room for the period and a suffix under the usual 255
PERIOD = r"\d{4}(?:-\d{2}|-Q[1-4])?"
AUDIT, DIGEST = "audit.json", "digest.json"


@dataclass(frozen=True, order=True)
class RevisionFolder:
    period: str
    number: int
    folder: Path


def stem_of(name: str) -> str:
    """The model's name as every file system takes it. Two names may share a stem."""
    kept = "".join(
        char if char in "_." or unicodedata.category(char)[0] in "LMN" else " "
        for char in unicodedata.normalize("NFC", name)
    )
    stem = "-".join(kept.split()).encode()[:_LONGEST_STEM].decode(errors="ignore")
    return stem.strip(".-") or "audit"


def revisions(out: Path, stem: str, period_pattern: str) -> list[RevisionFolder]:
    """What `out` holds under `stem` for the periods that match, oldest first."""
    pattern = re.compile(
        rf"{re.escape(stem)}-(?P<period>{period_pattern})(-r(?P<number>\d+))?", re.IGNORECASE
    )
    return sorted(
        RevisionFolder(match["period"], int(match["number"] or 1), path)
        for path in out.iterdir()
        if (match := pattern.fullmatch(unicodedata.normalize("NFC", path.name)))
    )


def next_folder(out: Path, stem: str, period: str) -> Path:
    taken = revisions(out, stem, re.escape(period))
    number = max((revision.number for revision in taken), default=0) + 1
    return out / (f"{stem}-{period}" if number == 1 else f"{stem}-{period}-r{number}")


def file_in(folder: Path, format: str) -> Path:
    fixed = {"json": AUDIT, "md": "summary.md"}
    return folder / fixed.get(format, f"{folder.name}.{format}")
