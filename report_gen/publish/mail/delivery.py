"""Mail a report to those who do not have it yet."""

import logging
from collections.abc import Callable
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from functools import cache
from pathlib import Path

from report_gen.errors import MailError
from report_gen.publish import checksums
from report_gen.publish.mail import sendmail, smtp
from report_gen.publish.mail.receipts import Parcel, Receipt, Receipts
from report_gen.settings import Mail
from report_gen.settings.mail import ascii_domain

log = logging.getLogger("report_gen")

LetterParts = tuple[str, str, str]
"""The subject, the plain text and its HTML twin."""


def deliver(parcel: Parcel, mail: Mail, write: Callable[[Path | None], LetterParts]) -> None:
    """Mail the parcel to each recipient who lacks it, and keep the receipts.

    `write` gives the words, and is handed the folder whose mail they correct, if there is one.
    """
    receipts = Receipts(parcel.folder.parent, parcel.name)
    refused: dict[str, str] = {}
    try:
        for (letter, _), due in _due(parcel, mail, receipts, cache(write)).items():
            refused |= _send(_message(letter, parcel, mail, due), mail, due, receipts)
    except OSError as error:
        raise MailError(
            f"Cannot keep the mail's receipt in {parcel.folder.parent}: {error.strerror}."
        ) from None
    finally:
        receipts.discard_draft()
    if refused:
        answers = ", ".join(f"{address} ({answer})" for address, answer in refused.items())
        raise MailError(f"{mail.carrier} refused {answers}.")


def _due(
    parcel: Parcel, mail: Mail, receipts: Receipts, write: Callable[[Path | None], LetterParts]
) -> dict[tuple[LetterParts, bool], list[Receipt]]:
    """The messages still to send, by their words and whether they have only ASCII addresses.

    Not every server takes an accent before the @, and such an address must not block the others.
    """
    due: dict[tuple[LetterParts, bool], list[Receipt]] = {}
    addresses = [_mailbox(written).addr_spec for written in mail.to]
    for address in {address.casefold(): address for address in addresses}.values():
        held = receipts.held_by(address)
        of_period = [receipt for receipt in held if receipt.period == parcel.period]
        last = (of_period or held)[-1] if held else None
        if last is None or last.report_digest != parcel.news:
            receipt = Receipt(parcel.name, parcel.period, parcel.folder.name, parcel.news, address)
            letter = write(parcel.folder.parent / of_period[-1].folder if of_period else None)
            due.setdefault((letter, address.isascii()), []).append(receipt)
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
    connected = sendmail.connected if mail.sendmail else smtp.connected
    with connected(mail, _mailbox(mail.sender).addr_spec) as session:
        refused = session.send(message, [receipt.recipient for receipt in due])
        if refused:
            receipts.draft(receipt for receipt in due if receipt.recipient not in refused)
        receipts.confirm()
    return refused


def _message(letter: LetterParts, parcel: Parcel, mail: Mail, due: list[Receipt]) -> EmailMessage:
    sender, recipients = _mailbox(mail.sender), {receipt.recipient for receipt in due}
    subject, body, html = letter
    attachments = {pdf.name: pdf.read_bytes() for pdf in parcel.pdfs}
    message = EmailMessage()
    message["From"] = sender
    message["To"] = [box for box in map(_mailbox, mail.to) if box.addr_spec in recipients]
    message["Subject"] = subject = " ".join(subject.split())
    message["Date"] = formatdate(localtime=True)
    # The same on a retry, so that a mailbox can drop the copy if the first did arrive after all.
    content = b"".join([f"{parcel.folder.name}{subject}{body}".encode(), *attachments.values()])
    message["Message-ID"] = f"<{checksums.of_bytes(content)[:32]}@{sender.domain}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(body, cte="quoted-printable")
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    for name, pdf in attachments.items():
        message.add_attachment(pdf, maintype="application", subtype="pdf", filename=name)
    return message


def _mailbox(written: str) -> Address:
    display_name, _, address = written.removesuffix(">").rpartition("<")
    username, _, domain = address.partition("@")
    return Address(display_name.strip().strip('"'), username, ascii_domain(domain))
