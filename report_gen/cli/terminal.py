"""Progress and a short summary, on standard error, for a person who is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from report_gen.pipeline.sources import Progress, no_progress
from report_gen.settings import Settings


def is_watched(settings: Settings) -> bool:
    return not settings.quiet and sys.stderr.isatty()


@contextmanager
def progress_bar(settings: Settings) -> Iterator[Progress]:
    if not is_watched(settings):
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn()
    with rich.Progress(
        *columns, rich.TimeRemainingColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        line = bar.add_task("Auditing", total=None)

        def show(task: str, done: int, total: int) -> None:
            if task != bar.tasks[0].description:
                bar.reset(line, description=task, total=total)
            bar.update(line, completed=done, total=total)

        yield show


def tell(settings: Settings, *lines: object) -> None:
    for line in () if settings.quiet else lines:
        click.echo(line)
