"""Read the runs that an output folder already holds."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from report_gen.errors import DataError, ReportGenError
from report_gen.publish import checksums
from report_gen.publish.folders import MONTH, Revision, file_in, revisions, stem_of
from report_gen.publish.manifest import MANIFEST, Manifest
from report_gen.results import Audit

log = logging.getLogger("report_gen")


@dataclass(frozen=True)
class StoredRun:
    period: str
    folder: Path
    audit: Audit
    sha256: str


def latest_of_each_month(out: Path, name: str, *, besides: str) -> list[StoredRun]:
    """Oldest first. A month whose latest revision is unreadable is left out, not taken stale."""
    others = [found for found in revisions(out, stem_of(name), MONTH) if found.period != besides]
    runs = []
    for period, month in groupby(others, key=lambda revision: revision.period):
        try:
            if run := _latest_named(name, list(month)):
                runs.append(run)
        except ReportGenError as error:
            log.warning("%s is left out of the history. %s", period, error)
    return runs


def _latest_named(name: str, month: list[Revision]) -> StoredRun | None:
    for revision in reversed(month):
        folder, stored = revision.folder, file_in(revision.folder, "json")
        manifest = Manifest.load(folder) if (folder / MANIFEST).exists() else None
        if manifest and manifest.name != name:
            continue
        audit = Audit.load(stored)
        sha256 = checksums.of_file(stored)
        if manifest and manifest.outputs.get(stored.name) != sha256:
            raise DataError(f"{stored} was changed after its run.")
        if audit.name != name:
            continue
        if audit.data.period != revision.period:
            raise DataError(f"{folder} holds the audit of another period.")
        return StoredRun(revision.period, folder, audit, sha256)
    return None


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
