"""Audit models side by side, each in a process whose death costs only that model."""

import gc
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import suppress
from importlib import import_module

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
    with suppress(BrokenExecutor), _pool(min(len(items), _cores()), fork) as pool:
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
            with _pool(1, fork) as pool:
                yield index, pool.submit(_entry, item, digest).result()
        except BrokenExecutor:
            yield index, failed(item, digest, ReportGenError(_KILLED), [])


def _entry(item: Item, digest: Settings) -> Entry:
    try:
        return entry_of(item, digest)
    finally:
        gc.collect()  # the command runs with the collector off


def _pool(size: int, fork: bool) -> Executor:
    if fork:
        context = multiprocessing.get_context("fork")
        return ProcessPoolExecutor(size, context, _start_worker, (os.getpid(),))
    # Unlike the standard library's, these processes do not run the caller's script again.
    from joblib.externals import loky

    pool: Executor = loky.ProcessPoolExecutor(
        size, initializer=_start_worker, initargs=[os.getpid()]
    )
    return pool


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        """A pool outlives a parent that is killed, and would hold its locks for ever."""
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()
    # The progress bar takes over these streams, and its thread is not in a forked process.
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def _load_libraries(items: Sequence[Item], digest: Settings) -> None:
    """Once, for every forked process to inherit."""
    formats = {
        *drawn_formats(digest),
        *(f for i in items if not i.stored for f in i.settings.format),
    }
    wanted = {
        "report.charts.svg": formats & {"pdf", "html"},
        "report.writers.pdf": "pdf" in formats,
        "pipeline.model.scoring": any(item.settings.model for item in items if not item.stored),
    }
    for module in filter(wanted.get, wanted):
        with suppress(ReportGenError):  # a missing Pango is reported where it is needed
            import_module(f"report_gen.{module}")
    gc.freeze()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
