"""Read stored runs, each checked against its manifest."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from report_gen.errors import DataError
from report_gen.publish.folders import AUDIT, PERIOD, file_in, revisions, stem_of
from report_gen.publish.manifest import MANIFEST, Manifest, refuse_changes
from report_gen.results import Audit


def open_run(run: Path) -> Audit:
    """The audit in a run folder, or in a JSON file that stands alone.

    Every reader of a stored run comes through here. Files that were added to the folder, or
    reports deleted from it, say nothing false about the audit, so only `verify` minds them.
    """
    folder = folder_of(run)
    if folder is None:
        return Audit.load(run)
    manifest = Manifest.load(folder)
    kept = [name for name in manifest.outputs if name == AUDIT or (folder / name).exists()]
    refuse_changes(f"{folder} does not match its manifest:", manifest.damage_in(folder, kept))
    if AUDIT not in kept:
        raise DataError(f"{folder} is not one model's run: its manifest lists no {AUDIT}.")
    audit = Audit.load(folder)
    refuse_changes(f"{folder / MANIFEST} does not match {AUDIT}:", manifest.disagreements(audit))
    return audit


def folder_of(run: Path) -> Path | None:
    """The run folder that `run` names, itself or by its `audit.json`. None for a lone file."""
    if run.is_dir():
        return run
    return run.parent if run.name == AUDIT and (run.parent / MANIFEST).exists() else None


@dataclass
class StoredRun:
    """One revision of one period. Its audit, which can be large, is read only by `open`."""

    period: str
    folder: Path
    manifest: Manifest | None
    """None where it cannot be read, in which case `open` says why."""
    opened: bool = False
    """A run's manifest lists the stored runs that it opened, so that `verify` finds them again."""

    def open(self) -> Audit:
        """Raises `DataError` if the folder was changed. The audit is not cached."""
        audit = open_run(self.folder)
        if audit.data.period != self.period:
            raise DataError(f"{self.folder} holds the audit of another period.")
        self.opened = True
        return audit


def stored_runs(out: Path, name: str) -> list[StoredRun]:
    """Every revision of every period of one model, oldest first. Reads only the manifests."""
    found = revisions(out, stem_of(name), PERIOD) if out.is_dir() else []
    runs = (StoredRun(r.period, r.folder, _readable_manifest(r.folder)) for r in found)
    return [run for run in runs if run.manifest is None or run.manifest.name == name]


def same_run(
    out: Path, period: str, wanted: Manifest, formats: Iterable[str]
) -> tuple[Path, Manifest] | None:
    """An undamaged folder that already holds these outputs, but for their date."""
    for revision in reversed(revisions(out, stem_of(wanted.name), re.escape(period))):
        folder, found = revision.folder, _readable_manifest(revision.folder)
        if found and found.name != wanted.name:
            continue
        if found is None or found.figures_digest != wanted.figures_digest:
            if wanted.period:
                return None  # later months read the latest revision, so it must have these figures
            continue
        if (
            (found.report_digest, found.inputs) == (wanted.report_digest, wanted.inputs)
            and all(file_in(folder, format).name in found.outputs for format in formats)
            and not found.damage_in(folder)
        ):
            return folder, found
    return None


def _readable_manifest(folder: Path) -> Manifest | None:
    with suppress(DataError):
        return Manifest.load(folder)
    return None
