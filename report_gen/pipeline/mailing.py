"""Whether a run's report may be mailed, and whether it is news to those who had an earlier one."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from report_gen import report
from report_gen.errors import DataError, MailError, ReportGenError
from report_gen.publish import checksums
from report_gen.publish.folders import DIGEST
from report_gen.publish.mail.receipts import Parcel
from report_gen.publish.manifest import Manifest
from report_gen.results import Audit
from report_gen.results.digest import Digest
from report_gen.settings import Mail, Settings

_LONGEST_HOLIDAY = 7  # days
_OWN_ANALYSES = ("performance", "selection", "challenger", "grades")
"""Those whose figures rest on the audited period's rows alone."""


def mail_run(
    pdf: Path, audit: Audit, manifest: Manifest, settings: Settings
) -> ReportGenError | None:
    """Mails the report. Returns why somebody did not get it, if anybody did not."""
    assert settings.mail
    if plainly_incomplete(audit) and not settings.send_incomplete:
        return DataError(
            f"The report was written, but not mailed. {gap_in(audit)}\n"
            "Renew the table and run the same command again, or add --send-incomplete."
        )
    period = audit.data.period or audit.date.isoformat()
    inputs = [found.sha256 for role, found in manifest.inputs.items() if role != "data"]
    news = checksums.of_value([news_of(audit), inputs, templates_of(settings)])
    parcel = Parcel(audit.name, period, news, pdf.parent, [pdf])
    return send(parcel, settings.mail, lambda sent: report.letter(audit, correction=bool(sent)))


def send(
    parcel: Parcel, mail: Mail, write: Callable[[Path | None], report.Letter]
) -> MailError | None:
    from report_gen.publish.mail.delivery import deliver  # smtplib and ssl are slow to load

    try:
        deliver(parcel, mail, write)
    except MailError as error:
        return MailError(
            f"The report was written, but the mail failed. {error}\n"
            "Run the same command again to send it to those who do not have it."
        )
    return None


def earlier_digest(sent: Path | None, current: Path) -> Digest | None:
    """The digest in the folder that was mailed before, if it can still be read."""
    if sent is None or sent == current:  # a deleted folder's name is given out again
        return None
    try:
        return msgspec.json.decode((sent / DIGEST).read_bytes(), type=Digest)
    except (OSError, ValueError, msgspec.MsgspecError, ReportGenError):
        return None


def plainly_incomplete(audit: Audit) -> bool:
    """Whether the period has not ended, or lacks more days in a row than a holiday explains."""
    if audit.data.missing_days is None:
        return False
    first, last = audit.data.missing_days
    return last >= audit.date or (last - first).days + 1 > _LONGEST_HOLIDAY


def news_of(audit: Audit) -> str:
    """A checksum of the period's own figures, the conclusions and the settings.

    It leaves out the figures of other periods, which move each time a rolling export loses a day.
    """
    rules = audit.approval.rules if audit.approval else ()
    return checksums.of_value(
        [
            audit.name,
            replace(audit.settings, period=audit.data.period),  # however the period was named
            audit.logo,
            [figure for figure in audit.estimates if figure.analysis in _OWN_ANALYSES],
            [(f.code, f.group, f.at) for f in audit.findings if f.status == "flagged"],
            [
                audit.verdict,
                audit.exit_code,
                [rule.standing for rule in rules],
                audit.data.missing_days,
            ],
        ]
    )


def templates_of(settings: Settings) -> str:
    return checksums.of_trees([Path(settings.templates)] if settings.templates else [])


def gap_in(audit: Audit) -> str:
    first, last = audit.data.missing_days or (None, None)
    return f"{audit.data.period} is incomplete: it has no cases from {first} to {last}."
