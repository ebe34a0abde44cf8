"""A whole run: lock, read earlier months, audit, draw, publish, mail."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from report_gen import report
from report_gen.errors import first_exit_code
from report_gen.pipeline.audit import audit_name, run_audit
from report_gen.pipeline.mailing import mail_run
from report_gen.pipeline.sources import Progress, Sources, no_progress
from report_gen.publish import archive, checksums, disk
from report_gen.publish.folders import AUDIT, file_in, next_folder, stem_of
from report_gen.publish.manifest import (
    MANIFEST,
    Input,
    Manifest,
    installed_versions,
    refuse_run_folder,
)
from report_gen.resources import ASSETS, TEMPLATES
from report_gen.results import Audit
from report_gen.settings import FORMATS, Settings, today
from report_gen.settings.options import BASELINE, SIDE_INPUTS


@dataclass(frozen=True)
class Published:
    files: list[Path]
    audit: Audit
    exit_code: int
    mail_error: str | None = None


def run(sources: Sources, settings: Settings, progress: Progress = no_progress) -> Published:
    name, day = audit_name(sources, settings), today()
    refuse_run_folder(Path(settings.out))
    with disk.locked(Path(settings.out), stem_of(name)):
        others = archive.stored_runs(Path(settings.out), name)
        audit = run_audit(sources, settings, earlier=others, day=day, progress=progress)
        manifest = _manifest(audit, settings, _side_inputs(sources), others)
        files, manifest = _publish(audit, settings, manifest, _period(audit), progress)
        audit = replace(audit, date=manifest.date)  # that of the folder, where one was reused
        unsent = None
        if settings.send:
            progress("Mailing the report", 0, 1)
            unsent = mail_run(files[0], audit, manifest, settings)
    exit_code = first_exit_code([audit.exit_code, unsent.exit_code if unsent else 0])
    return Published(files, audit, exit_code, str(unsent) if unsent else None)


def redraw(audit: Audit, settings: Settings) -> list[Path]:
    """The language ends the folder's name, so it is never taken for a revision of the run."""
    period = f"{_period(audit)}-{stem_of(audit.settings.language)}"
    refuse_run_folder(Path(settings.out))
    with disk.locked(Path(settings.out), stem_of(audit.name)):
        manifest = replace(_manifest(audit, settings, {}, []), redrawn=True)
        files, _ = _publish(audit, settings, manifest, period)
    return files


def earlier_runs(sources: Sources, settings: Settings) -> list[archive.StoredRun]:
    """The model's runs in `settings.out`, for an audit that publishes nothing."""
    return archive.stored_runs(Path(settings.out), audit_name(sources, settings))


def input_file(source: object) -> Path | None:
    """The file that holds an input: for a run folder, its audit.

    None for what is not a file: a database, a frame, the built-in model.
    """
    if not isinstance(source, str | os.PathLike) or source == BASELINE:
        return None
    path = Path(source).expanduser()
    path = path / AUDIT if (path / MANIFEST).is_file() else path
    return path if path.is_file() else None


def file_input(source: object) -> Input | None:
    return Input(path.name, checksums.of_file(path)) if (path := input_file(source)) else None


def look_of(settings: Settings) -> str:
    """A checksum of everything that draws a report."""
    look = [TEMPLATES, ASSETS, Path(report.__file__).parent]
    if settings.templates:
        look.append(Path(settings.templates))
    return checksums.of_trees(look)


def _period(audit: Audit) -> str:
    return audit.data.period or audit.date.isoformat()


def beside_data(sources: Sources) -> dict[str, object]:
    """The other inputs, by their role in the manifest."""
    joins = {f"join {number}": source for number, source in enumerate(sources.joins, 1)}
    return {role: getattr(sources, role) for role in SIDE_INPUTS} | joins


def _side_inputs(sources: Sources) -> dict[str, Input]:
    found = {role: file_input(source) for role, source in beside_data(sources).items()}
    return {role: file for role, file in found.items() if file}


def _manifest(
    audit: Audit,
    settings: Settings,
    side_inputs: dict[str, Input],
    others: Sequence[archive.StoredRun],
) -> Manifest:
    """All but the outputs, which are not drawn yet."""
    return Manifest(
        name=audit.name,
        period=audit.data.period,
        date=audit.date,
        inputs={"data": Input(audit.data.source, audit.data.fingerprint), **side_inputs},
        earlier={
            run.folder.name: run.manifest.outputs[AUDIT]
            for run in others
            if run.opened and run.manifest and run.period < _period(audit)
        },
        outputs={},
        report_digest=checksums.of_report(audit, look_of(settings)),
        figures_digest=checksums.of_figures(audit),
        settings=audit.settings,
        versions=installed_versions(),
    )


def _publish(
    audit: Audit,
    settings: Settings,
    manifest: Manifest,
    period: str,
    progress: Progress = no_progress,
) -> tuple[list[Path], Manifest]:
    out, stem, formats = Path(settings.out), stem_of(audit.name), _formats(audit, settings)
    if existing := archive.same_run(out, period, manifest, formats):
        folder, manifest = existing
    else:
        folder = next_folder(out, stem, period)
        templates = Path(settings.templates) if settings.templates else None
        contents = {}
        for done, format in enumerate(formats):
            progress("Drawing the report", done, len(formats))
            contents[file_in(folder, format).name] = report.render(
                audit, format, templates=templates
            )
        outputs = {name: checksums.of_bytes(content) for name, content in contents.items()}
        manifest = replace(manifest, outputs=outputs)
        disk.write_folder(folder, stem, {**contents, MANIFEST: manifest.to_json()})
    return [*(file_in(folder, format) for format in formats), folder / MANIFEST], manifest


def _formats(audit: Audit, settings: Settings) -> list[str]:
    wanted = {*settings.format, "json", *(["pdf"] if settings.send else [])}
    formats: list[str] = [format for format in FORMATS if format in wanted]
    return [*formats, "md"] if audit.settings.require else formats
