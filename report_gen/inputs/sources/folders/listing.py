"""Which of a folder's files hold the table's rows."""

import os
from collections.abc import Iterator
from pathlib import Path

from report_gen.errors import DataError, SettingsError
from report_gen.inputs.sources.files import File

_ENDINGS = (".parquet", ".parq", ".pq")
_EXPORT = (
    "Its files also hold rows that were deleted or replaced, and only its own engine can tell "
    "which. Export the current rows to Parquet, or pass the table as a Spark or Arrow frame."
)


def is_delta(folder: Path) -> bool:
    return (folder / "_delta_log").is_dir()


def list_parts(root: Path) -> list[Path]:
    """Parquet files are known by their content, as Hive and Athena give them no ending."""
    for folder in root.parents:
        _refuse_versioned(folder, root)
    parts, others = [], []
    for path in sorted(_files(root), key=str):
        if path.name.startswith("ducklake-"):
            raise DataError(f"{root.name} holds the files of a DuckLake table. {_EXPORT}")
        with File.at(path).raw() as stream:
            start = stream.read(4)
        if start == b"PAR1" or path.suffix.lower() in _ENDINGS:
            parts.append(path)
        elif start:
            others.append(path)
    if not parts:
        raise SettingsError(f"{root} is a folder with no Parquet files. Name the table's file.")
    if others:
        raise DataError(
            f"{root.name} cannot be read as one Parquet table: {others[0].relative_to(root)} is "
            "not Parquet. If it holds no cases, move it, or start its name with _."
        )
    return parts


def _files(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise SettingsError(f"Cannot read {error.filename}: {error.strerror}.")

    seen = set()
    for name, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        folder = Path(name)
        if (real := folder.resolve()) in seen:  # a link such as `latest` must not double its rows
            folders.clear()
            continue
        seen.add(real)
        _refuse_versioned(folder, root)
        listed = [name for name in sorted(folders) if not _is_hidden(name)]
        folders[:] = sorted(listed, key=lambda name: (folder / name).is_symlink())
        yield from (folder / file for file in files if not _is_hidden(file))


def _is_hidden(name: str) -> bool:
    """As in Spark, where `_month=3` is a partition like any other."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _refuse_versioned(folder: Path, root: Path) -> None:
    """Table formats keep their old files, and a log that says which are live."""
    where = "is" if folder == root else "is part of" if folder in root.parents else "holds"
    if is_delta(folder):
        raise DataError(
            f"{root.name} {where} a Delta table, whose files also hold deleted rows. "
            f"Name the table's own folder: {folder}"
        )
    if (folder / ".hoodie").is_dir():
        raise DataError(f"{root.name} {where} a Hudi table. {_EXPORT}")
    if any((folder / "metadata").glob("*.metadata.json*")):
        raise DataError(f"{root.name} {where} an Iceberg table. {_EXPORT}")
