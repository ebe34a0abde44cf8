import base64
import socket
import ssl
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import MISSING, AuthResult

from tests.publish.monthly import PASSWORD, Job


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1798761600")  # 2027-01-01
    monkeypatch.setenv("REPORT_GEN_SMTP_PASSWORD", PASSWORD)
    return Job(tmp_path)


@pytest.fixture
def quick_pdf(monkeypatch):
    """Stands in for the slow drawing of a PDF, where only its handling is under test."""
    from report_gen import report

    render = report.render

    def without_drawing(audit, format, **options):
        return b"%PDF " + audit.to_json() if format == "pdf" else render(audit, format, **options)

    monkeypatch.setattr(report, "render", without_drawing)


class Inbox:
    """What a server on loopback received, and how it should misbehave."""

    def __init__(self):
        self.messages = []
        self.recipients = []
        self.logins = []
        self.greetings = []
        self.token = None
        self.answer_to_login = None
        self.hangs_up = False
        self.unknown_users = set()
        self.answer_to_data = "250 OK"
        self.answer_to_quit = "221 Bye"

    def authenticate(self, server, session, envelope, mechanism, credentials):
        self.logins.append(credentials.login)
        if credentials.password == PASSWORD.encode():
            return AuthResult(success=True)
        complaint = f"535 {credentials.password.decode()} is wrong"
        return AuthResult(success=False, handled=False, message=complaint)

    async def auth_XOAUTH2(self, server, arguments):
        """As Google describes it: a bad token gets a second challenge, then the refusal."""
        inline = arguments[1:]
        login = base64.b64decode(inline[0]) if inline else await server.challenge_auth("")
        if login == f"user=reports\x01auth=Bearer {self.token}\x01\x01".encode():
            self.logins.append(b"token")
            return AuthResult(success=True)
        assert await server.challenge_auth('{"status":"401"}') == b""
        complaint = f"535 5.7.8 {base64.b64encode(login)[:60].decode()} is not accepted"
        return AuthResult(success=False, handled=False, message=complaint)

    async def handle_AUTH(self, server, session, envelope, arguments):
        self.greetings.append(session.host_name)
        if self.answer_to_login and self.hangs_up:
            await server.push(self.answer_to_login)
            server.transport.close()
        return self.answer_to_login or MISSING

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown_users:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer_to_data.startswith("250"):
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
            self.recipients.append(envelope.rcpt_tos)
        return self.answer_to_data

    async def handle_QUIT(self, server, session, envelope):
        return self.answer_to_quit


@pytest.fixture
def serve(job):
    """Starts an SMTP server on loopback, points the job at it, and returns its inbox."""
    controllers = []

    def start(security="starttls", certified_for="127.0.0.1", authority=None, **extra):
        authority, inbox = authority or trustme.CA(), Inbox()
        authority.cert_pem.write_to_path(job.folder / "ca.pem")
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified_for).configure_cert(context)
        options = {
            "starttls": {"tls_context": context, "require_starttls": True, "auth_required": True},
            "tls": {"ssl_context": context, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }[security]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        controller = Controller(
            inbox, "127.0.0.1", port, authenticator=inbox.authenticate, **options, **extra
        )
        inbox.context = context
        controller.start()
        controllers.append(controller)
        job.mail |= {"port": port, "security": security, "ca_file": "ca.pem"}
        return inbox

    yield start
    for controller in controllers:
        controller.stop()
