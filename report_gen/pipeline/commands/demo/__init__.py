"""The built-in examples, on invented data: one module for each kind of outcome."""

from importlib import import_module
from pathlib import Path
from typing import Any

from report_gen.declarations import Task
from report_gen.pipeline.sources import Sources

Example = tuple[Sources, dict[str, Any]]


def demo_sources(folder: Path, task: Task | None = None) -> Example:
    """Writes the tables into `folder`, and gives the settings as keywords."""
    example: Example = import_module(f"{__name__}.{task or 'binary'}").example(folder)
    return example
