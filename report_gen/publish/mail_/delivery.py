"""Mail a run's PDF to those who do not have it yet."""

import logging
from collections.abc import Callable
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from pathlib import Path

from report_gen.publish.receipts import Receipt, Receipts

from report_gen.errors import MailError
from report_gen.publish import checksums, smtp
from report_gen.publish.manifest import Manifest
from report_gen.settings import Mail

log = logging.getLogger("report_gen")

Letter = tuple[str, str]
"""Subject and body."""


def deliver(pdf: Path, manifest: Manifest, mail: Mail, write: Callable[[bool], Letter]) -> None:
    """`write` gives the words, and is told whether they correct an earlier mail."""
    receipts = Receipts(pdf.parent.parent, manifest.name)
    refused: dict[str, str] = {}
    try:
        for correction, due in _due(pdf.parent, manifest, mail, receipts).items():
            message = _message(write(correction), pdf, mail, due)
            refused |= _send(message, mail, due, receipts)
    except OSError as error:
        raise MailError(
            f"Cannot keep the mail's receipt in {pdf.parent.parent}: {error.strerror}."
        ) from None
    finally:
        receipts.discard_draft()
    if refused:
        answers = ", ".join(f"{address} ({answer})" for address, answer in refused.items())
        raise MailError(f"{mail.host}:{mail.server_port} refused {answers}.")


def _due(
    folder: Path, manifest: Manifest, mail: Mail, receipts: Receipts
) -> dict[bool, list[Receipt]]:
    """The deliveries still to make: first reports under False, corrections under True."""
    period = manifest.period or manifest.date.isoformat()
    due: dict[bool, list[Receipt]] = {}
    addresses = [_mailbox(written).addr_spec for written in mail.to]
    for address in {address.casefold(): address for address in addresses}.values():
        held = receipts.held_by(address)
        of_period = [receipt for receipt in held if receipt.period == period]
        last = (of_period or held)[-1] if held else None
        if last is None or last.report_digest != manifest.report_digest:
            receipt = Receipt(manifest.name, period, folder.name, manifest.report_digest, address)
            due.setdefault(bool(of_period), []).append(receipt)
        elif not of_period:
            log.warning(
                "%s was not mailed: nothing has changed since %s. Is the data up to date?",
                address,
                last.folder,
            )
    return due


def _send(
    message: EmailMessage, mail: Mail, due: list[Receipt], receipts: Receipts
) -> dict[str, str]:
    receipts.draft(due)
    with smtp.connected(mail) as server:
        sender = _mailbox(mail.sender).addr_spec
        refused = smtp.send(server, message, sender, [receipt.recipient for receipt in due])
        if refused:
            receipts.draft(receipt for receipt in due if receipt.recipient not in refused)
        receipts.confirm()
    return refused


def _message(letter: Letter, pdf: Path, mail: Mail, due: list[Receipt]) -> EmailMessage:
    sender, attachment = _mailbox(mail.sender), pdf.read_bytes()
    recipients = {receipt.recipient for receipt in due}
    subject, body = letter
    message = EmailMessage()
    message["From"] = sender
    message["To"] = [box for box in map(_mailbox, mail.to) if box.addr_spec in recipients]
    message["Subject"] = subject = " ".join(subject.split())
    message["Date"] = formatdate(localtime=True)
    # The same on a retry, so that a mailbox can drop the copy if the first did arrive after all.
    identity = checksums.of_bytes(f"{pdf.name}{subject}".encode() + attachment)[:32]
    message["Message-ID"] = f"<{identity}@{sender.domain.encode('idna').decode()}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(body, cte="quoted-printable")
    message.add_attachment(attachment, maintype="application", subtype="pdf", filename=pdf.name)
    return message


def _mailbox(written: str) -> Address:
    display_name, _, address = written.removesuffix(">").rpartition("<")
    username, _, domain = address.partition("@")
    return Address(display_name.strip().strip('"'), username, domain)
