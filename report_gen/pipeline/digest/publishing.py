"""A whole digest: lock, audit every model, draw, publish, mail."""

import datetime
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from pathlib import Path

from msgspec.structs import replace

from report_gen.errors import DataError, ReportGenError, SettingsError, first_exit_code
from report_gen.pipeline import mailing
from report_gen.pipeline.digest import LONGEST_TIME_LIMIT, workers
from report_gen.pipeline.digest.entries import Entry, drawn_formats
from report_gen.pipeline.digest.items import USUAL_NAME, Item
from report_gen.pipeline.restyle import read_logo
from report_gen.pipeline.run import look_of
from report_gen.pipeline.sources import Progress, no_progress
from report_gen.publish import archive, checksums, disk
from report_gen.publish.folders import DIGEST, file_in, next_folder, stem_of
from report_gen.publish.mail.receipts import Parcel
from report_gen.publish.manifest import MANIFEST, Manifest, installed_versions, refuse_run_folder
from report_gen.report import Letter
from report_gen.report.digest import writers
from report_gen.results.digest import Digest, ModelRow
from report_gen.results.period import Period
from report_gen.settings import Settings, today
from report_gen.version import __version__

MOST_ATTACHED = 7_000_000
"""Bytes. Encoded for mail, they stay under the 10 MB that Postfix takes by default."""

log = logging.getLogger("report_gen")


@dataclass(frozen=True, repr=False)
class DigestResult:
    """A digest that was written."""

    digest: Digest
    files: list[Path]
    """The digest's own, the PDF first. Each model's full report lies beside them."""
    exit_code: int
    errors: list[str]
    """The whole message of each model that failed, and of a mail that did."""

    @property
    def models(self) -> list[ModelRow]:
        """Worst first."""
        return self.digest.models

    def __repr__(self) -> str:
        return writers.as_text(self.digest)


def publish(
    items: Sequence[Item],
    settings: Settings,
    progress: Progress = no_progress,
    *,
    time_limit: float,
    fork: bool,
) -> DigestResult:
    """Audits the items, then writes and mails the digest.

    `fork` is safe only in a process that has started no threads, as the command's own.
    """
    if not 0 < time_limit <= LONGEST_TIME_LIMIT:
        raise SettingsError(f"--time-limit takes minutes: over 0, and up to {LONGEST_TIME_LIMIT}.")
    out, name, logo = Path(settings.out), settings.name or USUAL_NAME, read_logo(settings)
    refuse_run_folder(out)
    with disk.locked(out, stem_of(name)):
        finishing = workers.entries(items, settings, time_limit, fork=fork)
        entries = _worst_first(finishing, len(items), progress)
        period = _period([entry.row for entry in entries], settings)
        digest = Digest(
            version=__version__,
            name=name,
            period=period,
            date=today(),
            settings=replace(settings.for_record(), period=period),
            logo=logo,
            models=_with_report_names(entries),
        )
        progress("Drawing the digest", 0, 1)
        files, digest = _write(digest, entries, settings)
        progress("Mailing the digest", 0, 1)
        unsent = _mail(digest, entries, files[0], settings) if settings.send else []
    errors = [f"{entry.row.name}: {entry.error}" for entry in entries if entry.error]
    codes = [*(row.exit_code for row in digest.models), *(error.exit_code for error in unsent)]
    return DigestResult(digest, files, first_exit_code(codes), [*errors, *map(str, unsent)])


def _worst_first(
    finishing: Iterable[tuple[int, Entry]], total: int, progress: Progress
) -> list[Entry]:
    entries: dict[int, Entry] = {}
    for index, entry in finishing:
        entries[index] = entry
        progress("Auditing the models", len(entries), total)
        for warning in dict.fromkeys(entry.warnings):
            log.warning("%s: %s", entry.row.name, warning)
    # By name, not as typed, so that the same models give the same digest.
    order = sorted(entries, key=lambda i: (entries[i].row.rank, entries[i].row.name.casefold(), i))
    return [entries[index] for index in order]


def _period(rows: Sequence[ModelRow], settings: Settings) -> str | None:
    """The latest of the models' periods, which differ where some outcomes take longer to know."""
    if not settings.period and any(not (row.period or row.failure) for row in rows):
        return None  # such a model's next audit must not pass for a correction of this one
    periods = [Period.parse(row.period) for row in rows if row.period]
    return str(max(periods, key=lambda p: (p.last_day, p.start))) if periods else None


def _with_report_names(entries: Sequence[Entry]) -> list[ModelRow]:
    rows, taken = [], set[str]()
    for entry in entries:
        stem = "-".join(filter(None, [stem_of(entry.row.name), entry.row.period]))
        names = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        reports = {format: f"{name}-full.{format}" for format in entry.reports}
        rows.append(replace(entry.row, reports=reports))
    return rows


def _write(
    digest: Digest, entries: Sequence[Entry], settings: Settings
) -> tuple[list[Path], Digest]:
    """Reuses a folder that holds the same digest. The digest then takes that folder's date."""
    out, stem = Path(settings.out), stem_of(digest.name)
    period = digest.period or digest.date.isoformat()
    formats = [*drawn_formats(settings), *(["xlsx"] if "xlsx" in settings.format else [])]
    content = checksums.of_value(replace(digest, date=datetime.date.min))
    manifest = Manifest(
        name=digest.name,
        period=digest.period,
        date=digest.date,
        inputs={f"{n} {e.row.name}": e.source for n, e in enumerate(entries, 1) if e.source},
        earlier={},
        outputs={},
        report_digest=checksums.of_value([content, look_of(settings)]),
        figures_digest=content,
        settings=digest.settings,
        versions=installed_versions(),
    )
    if existing := archive.same_run(out, period, manifest, formats):
        folder, digest = existing[0], replace(digest, date=existing[1].date)
    else:
        folder, pages = next_folder(out, stem, period), [entry.page for entry in entries]
        templates = Path(settings.templates) if settings.templates else None
        contents = {
            file_in(folder, format).name: writers.render(digest, pages, format, templates)
            for format in formats
        }
        contents[DIGEST] = digest.to_json()
        for row, entry in zip(digest.models, entries, strict=True):
            contents |= {row.reports[format]: report for format, report in entry.reports.items()}
        outputs = {name: checksums.of_bytes(content) for name, content in contents.items()}
        contents[MANIFEST] = replace(manifest, outputs=outputs).to_json()
        disk.write_folder(folder, stem, contents)
    return [*(file_in(folder, f) for f in formats), folder / DIGEST, folder / MANIFEST], digest


def _mail(
    digest: Digest, entries: Sequence[Entry], pdf: Path, settings: Settings
) -> list[ReportGenError]:
    """Returns what was not sent. The digest goes out even so, as one model hides no other."""
    assert settings.mail
    audited = [row for row in digest.models if row.reports]
    held = [row for row in audited if row.reason and not settings.send_incomplete]
    pdfs = [pdf, *(pdf.with_name(row.reports["pdf"]) for row in audited if row not in held)]
    totals = accumulate(path.stat().st_size for path in pdfs)
    pdfs = [p for p, total in zip(pdfs, totals, strict=True) if total <= MOST_ATTACHED or p == pdf]
    news = [digest.settings, digest.logo, mailing.templates_of(settings)]
    parcel = Parcel(
        digest.name,
        digest.period or digest.date.isoformat(),
        checksums.of_value([*news, sorted(entry.news for entry in entries)]),
        pdf.parent,
        pdfs,
    )
    attached = {path.name for path in pdfs}

    def write(sent: Path | None) -> Letter:
        earlier = mailing.earlier_digest(sent, pdf.parent)
        return writers.letter(digest, attached, correction=bool(sent), earlier=earlier)

    failure = mailing.send(parcel, settings.mail, write)
    kept_back = (DataError(f"{r.name}: {r.reason} Its full report was not mailed.") for r in held)
    return [*kept_back, *filter(None, [failure])]
