"""Audit models side by side, each in a process whose death or hanging costs only that model."""

import gc
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import suppress
from importlib import import_module
from itertools import islice

from report_gen import cores
from report_gen.errors import ReportGenError
from report_gen.pipeline.digest.entries import (
    Entry,
    TimeLimitError,
    drawn_formats,
    entry_of,
    failed,
)
from report_gen.pipeline.digest.items import Item
from report_gen.settings import Settings

_KILLED = "Its process was killed, as happens when memory runs out."


def entries(
    items: Sequence[Item], digest: Settings, minutes: float, *, fork: bool
) -> Iterator[tuple[int, Entry]]:
    """Each item's position and entry, as they finish. One that hangs for `minutes` has failed."""
    if fork:
        _load_libraries(items, digest)
    waiting, size = dict(enumerate(items)), cores.count()
    while waiting:
        try:
            for index, entry in _in_one_pool(dict(waiting), digest, minutes, size, fork=fork):
                del waiting[index]
                yield index, entry
        except BrokenExecutor:
            # A death breaks the whole pool. Run alone, each model shows whether it was the cause.
            if waiting and 1 in (size, len(waiting)):
                index = next(iter(waiting))
                yield index, failed(waiting.pop(index), digest, ReportGenError(_KILLED), [])
            size = 1


def _in_one_pool(
    items: dict[int, Item], digest: Settings, minutes: float, size: int, *, fork: bool
) -> Iterator[tuple[int, Entry]]:
    """Goes on until all are done or, for `minutes`, none. Those at work have then failed."""
    with cores.process_pool(min(size, len(items)), fork=fork) as pool:
        running = {pool.submit(_entry, item, digest): index for index, item in items.items()}
        try:
            while running and (done := wait(running, 60 * minutes, FIRST_COMPLETED).done):
                for future in sorted(done, key=running.__getitem__):
                    yield running[future], future.result()
                    del running[future]
        finally:
            if running:
                cores.kill(pool)
    too_slow = TimeLimitError(f"It was stopped after {minutes:g} minutes (--time-limit).")
    for index in islice(running.values(), size):  # a pool takes its work in order
        yield index, failed(items[index], digest, too_slow, [])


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
        "pipeline.measuring": not all(item.stored for item in items),
        "report.charts.svg": formats & {"pdf", "html"},
        "report.writers.archival": "pdf" in formats,
        "pipeline.model.scoring": any(item.settings.model for item in items if not item.stored),
    }
    for module in filter(wanted.get, wanted):
        with suppress(ReportGenError):  # a missing Pango is reported where it is needed
            import_module(f"report_gen.{module}")
    gc.freeze()
