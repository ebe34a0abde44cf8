"""A table stored as a folder: read into memory or, past a size, left to DuckDB."""

from pathlib import Path

from report_gen.inputs import limits
from report_gen.inputs.sources.base import Source
from report_gen.inputs.sources.folders.delta import Delta
from report_gen.inputs.sources.folders.listing import is_delta, list_parts
from report_gen.inputs.sources.folders.parts import Parts
from report_gen.inputs.sources.folders.readers import Folder, LargeFolder


def open_folder(path: Path) -> Source:
    path = path.resolve()
    stored = Delta(path) if is_delta(path) else Parts(path, list_parts(path))
    return LargeFolder(stored) if stored.rows > limits.FOLDER_ROWS_IN_MEMORY else Folder(stored)
