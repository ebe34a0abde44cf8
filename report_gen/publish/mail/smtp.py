"""Hand one message to an SMTP server."""

import smtplib
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from typing import NamedTuple

from report_gen.errors import MailError
from report_gen.publish.mail import credentials
from report_gen.settings import Mail

_PASSWORD_MECHANISMS = ("CRAM-MD5", "PLAIN", "LOGIN")
_PASSWORDS_OFF = ("5.7.139", "5.7.30")  # Microsoft 365's status codes
_LONGEST_INLINE = 370  # characters, which in base64 fit the 512 of an SMTP command
_PRIVATE_NAMES = (".local", ".localdomain", ".arpa")


class Session(NamedTuple):
    server: smtplib.SMTP
    sender: str
    secrets: list[str]

    def send(self, message: EmailMessage, recipients: Sequence[str]) -> dict[str, str]:
        """Returns the server's answer for each recipient whom it refused."""
        try:
            refused = self.server.send_message(message, self.sender, recipients)
        except smtplib.SMTPNotSupportedError:
            return dict.fromkeys(recipients, "it takes no accents before the @")
        except smtplib.SMTPRecipientsRefused as error:
            # A server that hangs up half way has taken the message for nobody.
            last = list(error.recipients.values())[-1]
            refused = {recipient: error.recipients.get(recipient, last) for recipient in recipients}
        return {recipient: _answer(*said, self.secrets) for recipient, said in refused.items()}


@contextmanager
def connected(mail: Mail, sender: str) -> Iterator[Session]:
    """A session that is encrypted and logged in as `mail` asks. Failures become `MailError`."""
    secret = credentials.secret_of(mail)
    secrets = credentials.as_sent(mail.username, secret) if mail.username else []
    context = None if mail.security == "none" else credentials.trusting(mail)
    place = mail.host, mail.server_port, _greeting_name(sender)
    server: smtplib.SMTP | None = None
    try:
        if mail.security == "tls":
            server = smtplib.SMTP_SSL(*place, timeout=mail.timeout, context=context)
        else:
            server = smtplib.SMTP(*place, timeout=mail.timeout)
        if mail.security == "starttls":
            server.starttls(context=context)
        if mail.username:
            _log_in(server, mail, mail.username, secret)
        yield Session(server, sender, secrets)
        with suppress(OSError):  # the message is accepted, whatever the server says to goodbye
            server.quit()
    except (OSError, ValueError) as error:  # smtplib's and ssl's errors are OSErrors
        raise MailError(f"{mail.carrier} {_explain(error, mail, secrets)}") from None
    finally:
        if server:
            server.close()


def _greeting_name(sender: str) -> str:
    """The name for EHLO. Relays refuse an address or a bare host name, but know the sender's."""
    name = socket.getfqdn()
    is_full = "." in name and name.isascii() and not name.endswith(_PRIVATE_NAMES)
    return name if is_full else sender.rpartition("@")[2]


def _log_in(server: smtplib.SMTP, mail: Mail, username: str, secret: str) -> None:
    server.ehlo_or_helo_if_needed()
    offered = server.esmtp_features.get("auth", "").upper().split()
    wanted = ("XOAUTH2",) if mail.auth == "oauth" else _PASSWORD_MECHANISMS
    if not (mechanisms := [mechanism for mechanism in wanted if mechanism in offered]):
        raise MailError(
            f"{mail.carrier} offers no {mail.auth} login, only: {', '.join(offered)}. Check auth."
            if offered
            else f"{mail.carrier} offers no login. Check port, or remove username."
        )
    if mail.auth == "oauth":
        # After a bad token the server sends a second challenge, and wants an empty answer.
        login = credentials.xoauth2(username, secret)
        answers, inline = iter([login]), len(login) <= _LONGEST_INLINE
        server.auth("XOAUTH2", lambda challenge=None: next(answers, ""), initial_response_ok=inline)
        return
    server.user, server.password = username, secret
    refusal = None
    for mechanism in mechanisms:
        try:
            server.auth(mechanism, getattr(server, f"auth_{mechanism.lower().replace('-', '_')}"))
            return
        except smtplib.SMTPAuthenticationError as error:
            refusal = error
        except smtplib.SMTPServerDisconnected as error:
            raise refusal or error from None  # `SMTP.login` would lose the reason for hanging up
    assert refusal
    raise refusal


def _explain(error: Exception, mail: Mail, secrets: list[str]) -> str:
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return f"did not answer in {mail.timeout:g} s. Check host, port, security and timeout."
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"has a certificate that cannot be trusted: {error.verify_message.rstrip('.')}. "
                + (
                    f"Check host, and that {mail.ca_file} holds the authorities that issued it."
                    if mail.ca_file
                    else "Check host, or name your organisation's authority in ca_file."
                )
            )
        case smtplib.SMTPAuthenticationError():
            answer = _answer(error.smtp_code, error.smtp_error, secrets)
            return f"refused the login: {answer}. {_login_advice(answer, mail)}"
        case smtplib.SMTPResponseException():
            return f"refused the message: {_answer(error.smtp_code, error.smtp_error, secrets)}."
        case smtplib.SMTPException() | ssl.SSLError():
            cause = credentials.without_secrets(str(error), secrets).rstrip(".")
            return f"could not take the message: {cause}. Check port and security."
        case _:
            cause = getattr(error, "strerror", None) or str(error)
            return f"cannot be reached: {cause}. Check host and port."


def _login_advice(answer: str, mail: Mail) -> str:
    if answer.startswith("4"):
        return "The fault is temporary, and on the server's side."
    if mail.auth == "oauth":
        source = credentials.secret_source(mail)
        return f"Check that {source} has not expired, and may send as {mail.username}."
    # 5.7.139 also comes with a wrong password, and then says so.
    if set(answer.split()) & set(_PASSWORDS_OFF) and "credentials were incorrect" not in answer:
        return 'Password logins seem to be turned off there. Use auth = "oauth", or sendmail.'
    return f"Check username and {mail.password_env}."


def _answer(code: int, text: bytes | str, secrets: list[str]) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"{code} {credentials.without_secrets(words, secrets)}".rstrip(". ")
