"""Writes that survive a kill, a full disk or a power cut: whole, or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from report_gen.errors import AlreadyRunningError, ReportGenError


@contextmanager
def locked(out: Path, stem: str) -> Iterator[None]:
    """Hold `stem` in `out`. The lock is the kernel's, so it ends with the process."""
    lock = FileLock(_hidden(out, stem, "lock"))
    with _writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise AlreadyRunningError(
                f"The audit {stem} is already running in {out}. "
                "Wait for it to finish, or give this one another --name or --out."
            ) from None
    try:
        shutil.rmtree(_hidden(out, stem, "partial"), ignore_errors=True)  # left by a killed run
        yield
    finally:
        lock.release()


def write_folder(folder: Path, stem: str, files: Mapping[str, bytes]) -> None:
    """Fill a hidden folder, then give it its name in one step. The caller holds `stem`."""
    partial = _hidden(folder.parent, stem, "partial")
    try:
        with _writing_to(folder.parent):
            partial.mkdir()
            for name, content in files.items():
                write_file(partial / name, content)
            rename(partial, folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def replace_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Write a file atomically: a reader finds the old one or the new, never part of either."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(partial, content)
        rename(partial, path)
    except OSError as error:
        raise ReportGenError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        os.fsync(file.fileno())


def rename(source: Path, target: Path) -> None:
    if source.is_dir():
        _sync_folder(source)
    source.replace(target)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _hidden(out: Path, stem: str, kind: str) -> Path:
    # Folded, as some file systems cannot tell Churn from churn.
    return out / f".{stem.casefold()}.{kind}"


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReportGenError(
            f"Cannot write to {out}: {error.strerror or error}. "
            "Make it a writable folder with free space, or choose another with --out."
        ) from None
    except UnicodeEncodeError:
        raise ReportGenError(
            f"Cannot write to {out}: this locale's file names cannot hold the audit's name. "
            "Set PYTHONUTF8=1, or choose another --name."
        ) from None
