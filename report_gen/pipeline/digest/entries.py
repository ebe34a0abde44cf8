"""One model's share of a digest: its audit, its row, its first page and its full report."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from report_gen import report
from report_gen.errors import (
    AlreadyRunningError,
    DataError,
    LateDataError,
    ReportGenError,
    SettingsError,
    without_passwords,
)
from report_gen.inputs.clean.period import chosen_period
from report_gen.pipeline import mailing
from report_gen.pipeline.digest.items import Item
from report_gen.pipeline.restyle import restyled
from report_gen.pipeline.run import run
from report_gen.pipeline.sources import Sources
from report_gen.publish import archive, checksums
from report_gen.publish.folders import AUDIT
from report_gen.publish.manifest import Input, Manifest
from report_gen.report.digest import rows, writers
from report_gen.report.document import compose
from report_gen.results import Audit
from report_gen.results.digest import Failure, ModelRow
from report_gen.settings import Settings, today

_LONGEST_REASON = 240


class TimeLimitError(ReportGenError):
    """A model's audit was stopped, so that the others could be reported."""


@dataclass(frozen=True)
class Entry:
    row: ModelRow
    news: str
    """A checksum of what a reader would have to be told again, were it to change."""
    page: str = ""
    reports: dict[str, bytes] = field(default_factory=dict)
    source: Input | None = None
    error: str | None = None
    """The whole message, for whoever runs the digest. The row has what may travel of it."""
    warnings: list[str] = field(default_factory=list)


def entry_of(item: Item, digest: Settings) -> Entry:
    """One model's entry in the digest. Never raises for a fault of the model's own."""
    with _kept_warnings() as warnings:
        try:
            return _audited(item, digest, warnings)
        except (Exception, SystemExit) as error:  # a pickled model can raise anything
            return failed(item, digest, error, warnings)


def drawn_formats(digest: Settings) -> list[str]:
    wanted = {*digest.format, *(["pdf"] if digest.send else [])}
    return [format for format in ("pdf", "html") if format in wanted]


def _audited(item: Item, digest: Settings, warnings: list[str]) -> Entry:
    audit, folder = _audit_of(item)
    wanted = _period(item, digest)
    if item.stored and wanted and audit.data.period not in (None, wanted):
        raise LateDataError(f"The stored audit is of {audit.data.period}, not of {wanted}.")
    own_templates = Path(item.settings.templates) if item.settings.templates else None
    same_language = audit.settings.language == digest.language
    translated = audit if same_language else restyled(audit, {"language": digest.language})[0]
    outputs = Manifest.load(folder).outputs if folder else {}
    reports = {}
    for format in drawn_formats(digest):
        drawn = [folder / Path(n).name for n in outputs if folder and n.endswith(f".{format}")]
        if same_language and drawn and drawn[0].is_file():
            reports[format] = drawn[0].read_bytes()
        else:
            reports[format] = report.render(translated, format, templates=own_templates)

    document = compose(restyled(translated, {"accent": digest.accent})[0])
    templates = Path(digest.templates) if digest.templates else None
    reason = mailing.gap_in(audit) if mailing.plainly_incomplete(audit) else None
    run_name = folder.resolve().name if folder else None
    return Entry(
        row=replace(rows.audited_row(document), run=run_name, reason=reason),
        news=mailing.news_of(audit),
        page=writers.page_one(document, templates) if reports else "",
        reports=reports,
        source=Input(run_name or "", outputs.get(AUDIT) or checksums.of_bytes(audit.to_json())),
        warnings=warnings,
    )


def _audit_of(item: Item) -> tuple[Audit, Path | None]:
    if item.error:
        raise item.error
    if isinstance(item.stored, Audit):
        return item.stored, None
    if item.stored:
        return archive.open_run(item.stored), archive.folder_of(item.stored)
    published = run(Sources.named_in(item.settings), item.settings)
    return published.audit, published.files[0].parent


def failed(item: Item, digest: Settings, error: BaseException, warnings: list[str]) -> Entry:
    failure = _failure(item, error)
    if isinstance(error, ReportGenError):
        exit_code, message = error.exit_code, without_passwords(str(error))
        reason = _fit_to_travel(message, item)
    else:  # its words may quote anything
        exit_code, reason = 1, f"{type(error).__name__}."
        message = without_passwords(f"{type(error).__name__}: {error}")
    row = rows.failed_row(item.name, item.settings, digest.language, failure)
    row = replace(row, period=_period(item, digest), exit_code=exit_code, reason=reason)
    return Entry(row, f"{item.name} {row.period} {failure}", error=message, warnings=warnings)


def _failure(item: Item, error: BaseException) -> Failure:
    data = item.settings.data
    no_file = data and "://" not in data and not os.path.lexists(data) and not item.error
    match error:
        case LateDataError():
            return "late"
        case TimeLimitError():
            return "stopped"
        case AlreadyRunningError():
            return "locked"
        case DataError() | SettingsError() if item.stored:
            return "changed"
        case DataError() | SettingsError() if data and no_file and Path(data).name in str(error):
            return "late"
        case DataError():
            return "data"
        case SettingsError():
            return "settings"
    return "program"


def _period(item: Item, digest: Settings) -> str | None:
    """The period that this model is due for."""
    asked = digest.period or (None if item.stored else item.settings.period)
    with suppress(ReportGenError):
        period = chosen_period(replace(item.settings, period=asked), today())
        return None if period is None else str(period)
    return None


def _fit_to_travel(message: str, item: Item) -> str:
    """Its first sentence, with no folder or address, and nothing quoted that may be a cell."""
    known = msgspec.json.encode([item.settings, item.keys]).decode()
    message = re.sub(
        r"\w+://\S+|(?<![\w%])(?:[A-Z]:|[\w.~-]*)(?:[/\\][^/\\\s]+)*[/\\]", "", message
    )
    message = re.sub(
        r"""(?<!\w)(['"])(.*?)\1(?!\w)""",
        lambda quoted: quoted[0] if f'"{quoted[2]}"' in known else "…",
        " ".join(message.split()),
    )
    sentence = re.split(r"(?<=\.) (?=[A-Z-])", message)[0]
    return sentence if len(sentence) <= _LONGEST_REASON else f"{sentence[:_LONGEST_REASON]}…"


@contextmanager
def _kept_warnings() -> Iterator[list[str]]:
    """Holds warnings back, so that the digest can say whose each one is."""
    warnings: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return False

    logger = logging.getLogger("report_gen")
    logger.addFilter(keep)
    try:
        yield warnings
    finally:
        logger.removeFilter(keep)
