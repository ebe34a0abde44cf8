"""Hand one message to the mail server."""

import os
import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from email.message import EmailMessage

from report_gen.errors import MailError
from report_gen.settings import Mail


@contextmanager
def connected(mail: Mail) -> Iterator[smtplib.SMTP]:
    """A session that is encrypted and logged in as `mail` asks. Failures become `MailError`."""
    password = _password(mail)
    context = _tls_context(mail)
    server: smtplib.SMTP | None = None
    try:
        if mail.security == "tls":
            server = smtplib.SMTP_SSL(
                mail.host, mail.server_port, timeout=mail.timeout, context=context
            )
        else:
            server = smtplib.SMTP(mail.host, mail.server_port, timeout=mail.timeout)
        if mail.security == "starttls":
            server.starttls(context=context)
        if mail.username:
            server.login(mail.username, password)
        yield server
        with suppress(OSError):  # the message is accepted, whatever the server says to goodbye
            server.quit()
    except (OSError, UnicodeError) as error:  # smtplib's and ssl's errors are OSErrors
        reason = _explain(error, mail)
        raise MailError(f"{mail.host}:{mail.server_port} {reason}") from None
    finally:
        if server:
            server.close()


def send(
    server: smtplib.SMTP, message: EmailMessage, sender: str, recipients: Sequence[str]
) -> dict[str, str]:
    """Returns the server's answer for each recipient whom it refused."""
    try:
        refused = server.send_message(message, sender, recipients)
    except smtplib.SMTPRecipientsRefused as error:
        # A server that hangs up half way has taken the message for nobody.
        last = list(error.recipients.values())[-1]
        refused = {recipient: error.recipients.get(recipient, last) for recipient in recipients}
    return {recipient: _answer(*answer) for recipient, answer in refused.items()}


def _password(mail: Mail) -> str:
    if not mail.username:
        return ""
    password = os.environ.get(mail.password_env, "")
    if not password:
        raise MailError(f"Put the mail password in the environment variable {mail.password_env}.")
    if not (mail.username + password).isascii():
        raise MailError(f"The username and {mail.password_env} can hold only ASCII characters.")
    return password


def _tls_context(mail: Mail) -> ssl.SSLContext | None:
    if mail.security == "none":
        return None
    try:
        return ssl.create_default_context(cafile=mail.ca_file)
    except OSError as error:
        raise MailError(f"Cannot use ca_file {mail.ca_file}: {error.strerror}.") from None


def _explain(error: Exception, mail: Mail) -> str:
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return f"did not answer in {mail.timeout:g} s. Check host, port, security and timeout."
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"has a certificate that cannot be trusted: {error.verify_message.rstrip('.')}. "
                "Check host, or name your organisation's authority in ca_file."
            )
        case smtplib.SMTPAuthenticationError():
            # The server's own words are left out, as they may repeat the password.
            return f"refused the login ({error.smtp_code}). Check username and {mail.password_env}."
        case smtplib.SMTPResponseException():
            return f"refused the message: {_answer(error.smtp_code, error.smtp_error)}."
        case smtplib.SMTPException() | ssl.SSLError():
            return f"could not take the message: {str(error).rstrip('.')}. Check port and security."
        case _:
            cause = getattr(error, "strerror", None) or error
            return f"cannot be reached: {cause}. Check host and port."


def _answer(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"{code} {' '.join(words.split())}".rstrip(". ")
