"""Logins, addresses and `sendmail`, against servers on loopback and a stand-in program."""

import json
import socket
import ssl
import sys
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from report_gen.publish.mail import sendmail
from tests.publish.monthly import failure

pytestmark = [
    pytest.mark.usefixtures("quick_pdf"),
    pytest.mark.filterwarnings("ignore:Session.login_data"),  # aiosmtpd's use of its own attribute
]
TOKEN, CLIENT_SECRET = "eyJ0." + "k3Yz9" * 100, "s3cr3t~of+the/client"


@pytest.mark.parametrize("hangs_up", [False, True])
@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("535 5.7.139 Authentication unsuccessful, basic authentication is disabled", "oauth"),
        ("550 5.7.30 Basic authentication is not supported for Client Submission", "oauth"),
        ("535 5.7.139 Authentication unsuccessful, the user credentials were incorrect", "_PASS"),
        ("454 4.7.0 Too many login attempts", "temporary"),
    ],
)
def test_a_refused_login_gives_the_servers_words(job, serve, answer, advice, hangs_up):
    inbox = serve()
    inbox.answer_to_login, inbox.hangs_up = answer, hangs_up
    message = failure(job)
    assert answer in message
    assert [word for word in ("oauth", "_PASS", "temporary") if word in message] == [advice]


@pytest.mark.parametrize(
    ("host_name", "greeting"),
    [
        ("runner", "example.com"),
        ("localhost.localdomain", "example.com"),
        ("jobs.example.org", "jobs.example.org"),
    ],
)
def test_the_greeting_is_a_domain_name(job, serve, monkeypatch, host_name, greeting):
    inbox = serve()
    monkeypatch.setattr(socket, "getfqdn", lambda: host_name)
    job.run(send=True)
    assert set(inbox.greetings) == {greeting}


def test_accents_in_an_address_block_nobody_else(job, serve):
    inbox = serve(enable_SMTPUTF8=False)
    job.mail["to"] = ["josé@example.com", "a@compañía.example", "b@straße.example"]
    assert "josé@example.com (it takes no accents before the @)" in failure(job)
    assert inbox.recipients == [["a@xn--compaa-7va5a.example", "b@xn--strae-oqa.example"]]


def test_an_old_private_authority_is_trusted_where_python_is_strict(job, serve, monkeypatch):
    modern = trustme.CA()
    key = serialization.load_pem_private_key(modern.private_key_pem.bytes(), None)
    full = x509.load_pem_x509_certificate(modern.cert_pem.bytes())
    dates = full.not_valid_before_utc, full.not_valid_after_utc
    old = x509.CertificateBuilder(full.issuer, full.subject, key.public_key(), 1, *dates)
    for extension in full.extensions:
        if not isinstance(extension.value, x509.KeyUsage):
            old = old.add_extension(extension.value, critical=False)
    inbox = serve(authority=modern)
    pem = old.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    (job.folder / "ca.pem").write_bytes(pem)
    lenient = ssl.create_default_context

    def as_in_python_3_13(**options):
        context = lenient(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    assert (job.run(send=True).exit_code, len(inbox.messages)) == (0, 1)


def test_the_wrong_authority_is_not_answered_by_asking_for_one(job, serve):
    inbox = serve()
    trustme.CA().cert_pem.write_to_path(job.folder / "ca.pem")
    assert "ca.pem holds the authorities that issued it" in failure(job)
    assert inbox.logins == []


@pytest.mark.parametrize("token", ["ya29.short-token", TOKEN], ids=["inline", "long"])
def test_a_token_from_the_environment_logs_in_and_is_never_shown(job, serve, monkeypatch, token):
    inbox = serve()
    job.mail["auth"] = "oauth"
    monkeypatch.delenv("REPORT_GEN_SMTP_TOKEN", raising=False)
    assert "environment variable REPORT_GEN_SMTP_TOKEN" in failure(job)
    monkeypatch.setenv("REPORT_GEN_SMTP_TOKEN", f"{token}\n")
    assert "535 5.7.8 *** is not accepted. Check that REPORT_GEN_SMTP_TOKEN" in failure(job)
    inbox.token = token
    assert (job.run(send=True).exit_code, inbox.logins, len(inbox.messages)) == (0, [b"token"], 1)


def test_a_server_without_oauth_gets_no_token(job, serve, monkeypatch):
    serve(auth_exclude_mechanism=["XOAUTH2"])
    job.mail["auth"] = "oauth"
    monkeypatch.setenv("REPORT_GEN_SMTP_TOKEN", TOKEN)
    assert "offers no oauth login, only: LOGIN, PLAIN" in failure(job)


@pytest.fixture
def issuer(job, serve, monkeypatch):
    """A token endpoint on loopback, beside a mail server that takes its token."""
    inbox = serve()
    inbox.token = TOKEN
    state = SimpleNamespace(inbox=inbox, forms=[], status=200, body={"access_token": TOKEN})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            state.forms.append(dict(parse_qsl(form)))
            self.send_response(state.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(state.body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = inbox.context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/token"
        job.mail |= {"auth": "oauth", "token_url": url, "client_id": "app"}
        monkeypatch.setenv("REPORT_GEN_SMTP_CLIENT_SECRET", CLIENT_SECRET)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()


def test_client_credentials_buy_a_token_only_when_there_is_mail_to_send(job, issuer):
    assert [job.run(send=True).exit_code for _ in range(2)] == [0, 0]
    assert issuer.inbox.logins == [b"token"]
    assert issuer.forms == [
        {
            "grant_type": "client_credentials",
            "client_id": "app",
            "client_secret": CLIENT_SECRET,
            "scope": "https://outlook.office365.com/.default",
        }
    ]
    written = b"".join(path.read_bytes() for path in job.out.rglob("*") if path.is_file())
    assert TOKEN.encode() not in written and CLIENT_SECRET.encode() not in written


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (401, {"error": "invalid_client", "error_description": f"Bad {CLIENT_SECRET}"}, "Bad ***"),
        (302, {"access_token": TOKEN}, "gave no token: 302."),
        (200, "a login page", "gave no token: 200."),
    ],
)
def test_no_token_means_no_mail_and_no_secret_shown(job, issuer, status, body, said):
    issuer.status, issuer.body = status, body
    assert said in failure(job)
    assert (len(issuer.forms), issuer.inbox.messages) == (1, [])


def test_an_untrusted_token_endpoint_gets_no_secret(job, issuer):
    del job.mail["ca_file"]
    assert "certificate verify failed" in failure(job)
    assert issuer.forms == []


@pytest.fixture
def install(job, monkeypatch):
    """Puts a stand-in where the machine's own `sendmail` would be, which is never reached."""
    job.mail = {"sendmail": True, "sender": job.mail["sender"], "to": ["-oQ@example.com"]}
    monkeypatch.setenv("PATH", str(job.folder))
    monkeypatch.setattr(sendmail, "USUAL_FOLDERS", ())

    def write(code):
        program = job.folder / "sendmail"
        program.write_text(f"#!{sys.executable}\nimport sys, time\n{code}\n")
        program.chmod(0o755)

    return write


def test_sendmail_gets_the_message_once_after_each_kind_of_failure(job, install):
    assert "This machine has no sendmail" in failure(job)
    install("print('queue is full', file=sys.stderr); sys.exit(75)")
    assert "exited with 75: queue is full." in failure(job)
    install("time.sleep(30)")
    job.mail["timeout"] = 0.1
    assert "did not finish in 0.1 s" in failure(job)
    del job.mail["timeout"]
    taken = job.folder / "taken"
    install(
        f"with open({str(taken)!r}, 'x') as file:\n"
        "    print(' '.join(sys.argv[1:]), sys.stdin.read(), sep='\\n', file=file)"
    )
    published = [job.run(send=True) for _ in range(2)]
    assert [run.exit_code for run in published] == [0, 0]
    arguments, _, content = taken.read_bytes().partition(b"\n")
    (attachment,) = message_from_bytes(content, policy=policy.default).iter_attachments()
    assert arguments == b"-i -f reports@example.com -- -oQ@example.com"
    assert attachment.get_content() == published[0].files[0].read_bytes()
