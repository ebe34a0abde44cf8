"""Audit models side by side, each in a process whose death costs only that model."""

import gc
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import suppress
from importlib import import_module

from report_gen import cores
from report_gen.errors import ReportGenError
from report_gen.pipeline.digest.entries import Entry, drawn_formats, entry_of, failed
from report_gen.pipeline.digest.items import Item
from report_gen.settings import Settings

_KILLED = "Its process was killed, as happens when memory runs out."


def entries(items: Sequence[Item], digest: Settings, *, fork: bool) -> Iterator[tuple[int, Entry]]:
    """Each item's position and entry, as they finish."""
    if fork:
        _load_libraries(items, digest)
    waiting = dict(enumerate(items))
    size = min(len(items), cores.count())
    with suppress(BrokenExecutor), cores.process_pool(size, fork=fork) as pool:
        futures = {pool.submit(_entry, item, digest): index for index, item in waiting.items()}
        try:
            for future in as_completed(futures):
                yield futures[future], future.result()
                del waiting[futures[future]]
        finally:
            for future in futures:
                future.cancel()
    # A death breaks the whole pool. Run alone, each model shows whether it was the cause.
    for index, item in waiting.items():
        try:
            with cores.process_pool(1, fork=fork) as pool:
                yield index, pool.submit(_entry, item, digest).result()
        except BrokenExecutor:
            yield index, failed(item, digest, ReportGenError(_KILLED), [])


def _entry(item: Item, digest: Settings) -> Entry:
    try:
        return entry_of(item, digest)
    finally:
        gc.collect()  # the command runs with the collector off


def _load_libraries(items: Sequence[Item], digest: Settings) -> None:
    """Once, for every forked process to inherit."""
    formats = {
        *drawn_formats(digest),
        *(f for i in items if not i.stored for f in i.settings.format),
    }
    wanted = {
        "report.charts.svg": formats & {"pdf", "html"},
        "report.writers.archival": "pdf" in formats,
        "pipeline.model.scoring": any(item.settings.model for item in items if not item.stored),
    }
    for module in filter(wanted.get, wanted):
        with suppress(ReportGenError):  # a missing Pango is reported where it is needed
            import_module(f"report_gen.{module}")
    gc.freeze()
