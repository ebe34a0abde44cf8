"""What the command may do to its own process, and a library may not do to its caller's."""

import ctypes
import gc
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib.util import LazyLoader, find_spec, module_from_spec
from pathlib import Path

from report_gen.cores import spare_process
from report_gen.settings import Settings

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
_NUMPY_TOOLS = ("f2py", "testing", "polynomial")


@contextmanager
def own_process() -> Iterator[None]:
    _restart_in_utf8()
    gc.disable()  # a run is short, and collecting only slows it
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin; fits run in parallel
    _reuse_freed_memory()
    _show_only_our_warnings()
    with ExitStack() as stack:
        if not (
            _can_write("XDG_CACHE_HOME", ".cache") and _can_write("XDG_CONFIG_HOME", ".config")
        ):
            # Under cron, matplotlib and fontconfig would complain on standard error.
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="report-gen-"))
            os.environ["XDG_CACHE_HOME"] = scratch
            os.environ.setdefault("MPLCONFIGDIR", scratch)
        try:
            yield
        finally:
            gc.freeze()


@contextmanager
def libraries_for(settings: Settings) -> Iterator[None]:
    """Around a run. What draws a PDF loads on another core, while this one reads and audits."""
    has_pdf = "pdf" in settings.format or settings.send
    with spare_process(_warm_up_printing) if has_pdf else nullcontext():
        defer_numpy_tools()
        yield


def defer_numpy_tools() -> None:
    """SciPy touches every part of NumPy, which would load a Fortran compiler's front end too."""
    if "numpy" in sys.modules:
        return
    import numpy

    for name in _NUMPY_TOOLS:
        if (spec := find_spec(f"numpy.{name}")) and spec.loader and spec.name not in sys.modules:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


def _warm_up_printing() -> None:
    from report_gen.report.writers.printing import warm_up

    warm_up()


def _restart_in_utf8() -> None:
    """In an ASCII locale no accent could be typed, printed or put in a file's name."""
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys.orig_argv[:3]:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _reuse_freed_memory() -> None:
    """glibc hands each large array back to the system, and fresh pages are slow to get."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_ARENA_MAX, 1)  # or no thread could reuse what another has freed
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def _show_only_our_warnings() -> None:
    logging.getLogger().addHandler(logging.NullHandler())
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("Warning: %(message)s"))
    logging.getLogger("report_gen").addHandler(handler)


def _can_write(variable: str, in_home: str) -> bool:
    try:
        folder = Path(os.environ.get(variable) or Path.home() / in_home)
        folder.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return False
    return True
