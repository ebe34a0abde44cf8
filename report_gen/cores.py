"""The machine's other cores: threads for array work, and forked processes for pure Python."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

AnyItem = TypeVar("AnyItem")
AnyResult = TypeVar("AnyResult")

_FEWEST_ROWS = 200_000
"""With fewer, most of the time goes to Python itself, which runs in one thread at a time."""
_MOST_THREADS, _MOST_ROWS_AT_ONCE = 4, 20_000_000
"""Over all threads, as each has working arrays of its own."""
_SPARE: ContextVar[Executor | None] = ContextVar("spare", default=None)


def count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    work: Callable[[AnyItem], AnyResult], items: Iterable[AnyItem], *, rows: int
) -> Iterator[AnyResult]:
    """`map`, in as many threads as pay for work on this many rows."""
    threads = min(count(), _MOST_THREADS, _MOST_ROWS_AT_ONCE // rows) if rows >= _FEWEST_ROWS else 1
    if threads < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)


def can_fork() -> bool:
    """Libraries' threads do not survive a fork. Before NumPy is loaded, none has been started."""
    return sys.platform == "linux" and "numpy" not in sys.modules


def process_pool(size: int, *, fork: bool) -> Executor:
    if fork:
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        context = multiprocessing.get_context("fork")
        return ProcessPoolExecutor(size, context, _start_worker, (os.getpid(),))
    # Unlike the standard library's, these processes do not run the caller's script again.
    from joblib.externals import loky

    pool: Executor = loky.ProcessPoolExecutor(
        size, initializer=_start_worker, initargs=[os.getpid()]
    )
    return pool


def kill(pool: Executor) -> None:
    """Ends the processes of a `process_pool`, whatever they are doing."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if isinstance(pool, ProcessPoolExecutor):  # only the command forks, for one pool at a time
        for child in multiprocessing.active_children():
            child.kill()
    else:
        pool.shutdown(kill_workers=True)  # type: ignore[call-arg]


@contextmanager
def spare_process(prepare: Callable[[], object]) -> Iterator[None]:
    """Forks a process for `in_spare_process`, which prepares itself while this one works on."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # some containers have no semaphores
            if can_fork() and count() > 1:
                pool = stack.enter_context(process_pool(1, fork=True))
                pool.submit(signal.signal, signal.SIGINT, signal.SIG_IGN)  # the parent answers it
                preparing = pool.submit(prepare)
                # A run that ends early does not wait for it.
                stack.callback(lambda: None if preparing.done() else kill(pool))
                stack.callback(_SPARE.reset, _SPARE.set(pool))
        yield


def in_spare_process(work: Callable[[], AnyResult]) -> AnyResult:
    """Runs `work` in the spare process or, where there is none or it has died, here."""
    if pool := _SPARE.get():
        with suppress(BrokenExecutor):
            return pool.submit(work).result()
    return work()


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        """Makes this worker process end when its parent does.

        A pool outlives a parent that is killed, and would hold its locks for ever.
        """
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()
    # The progress bar takes over these streams, and its thread is not in a forked process.
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
