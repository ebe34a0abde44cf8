import errno
import socket

import pytest

from report_gen import SettingsError, report
from report_gen.publish import disk
from tests.publish.monthly import PASSWORD, failure
from tests.support import command

pytestmark = [
    pytest.mark.usefixtures("quick_pdf"),
    pytest.mark.filterwarnings("ignore:Session.login_data"),  # aiosmtpd's use of its own attribute
]
EVERYONE = ["owner@example.com", "board@example.com"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_the_letter_and_the_pdf_arrive_encrypted_and_logged_in(job, serve, security):
    inbox = serve(security)
    published = job.run(send=True)
    (message,) = inbox.messages
    (attachment,) = message.iter_attachments()
    letter = report.letter(published.audit, correction=False)
    assert (published.exit_code, inbox.logins, inbox.recipients) == (0, [b"reports"], [EVERYONE])
    assert message["Subject"] == letter.subject
    assert message["From"].addresses[0].display_name == "Risk, Models"
    assert message["To"].addresses[1].display_name == "Dirección"
    assert message.get_body(["plain"]).get_content().split() == letter.body.split()
    assert message.get_body(["html"]).get_content().split() == letter.html.split()
    assert attachment.get_filename() == "churn-2026-12.pdf"
    assert attachment.get_content() == published.files[0].read_bytes()


def test_a_relay_without_a_login(job, serve):
    inbox = serve("none")
    del job.mail["username"]
    assert (job.run(send=True).exit_code, len(inbox.messages), inbox.logins) == (0, 1, [])


def test_only_send_mails_and_only_once(job, serve):
    inbox = serve()
    job.run(format="pdf")
    assert inbox.messages == []
    assert [job.run(send=True).exit_code for _ in range(2)] == [0, 0]
    assert (len(inbox.messages), job.folders()) == (1, ["churn-2026-12"])


def test_each_change_to_a_delivered_month_is_a_correction(job, serve):
    inbox = serve()
    job.run(threshold=0.3)  # a draft, so that the first delivery is itself a revision
    audits = [job.run(send=True, threshold=threshold).audit for threshold in (0.5, 0.4, 0.5)]
    assert [message["Subject"] for message in inbox.messages] == [
        report.letter(audit, correction=correction).subject
        for audit, correction in zip(audits, (False, True, True), strict=True)
    ]
    assert "correct" in inbox.messages[1]["Subject"].lower()
    assert len({message["Message-ID"] for message in inbox.messages}) == 3


def test_the_next_month_is_no_correction(job, serve):
    inbox = serve()
    for month in ("2026-11", "2026-12"):
        job.export(month)
        job.run(send=True, period=month)
    assert ["correct" in message["Subject"].lower() for message in inbox.messages] == [False, False]


def test_a_table_that_only_gained_later_rows_is_not_mailed_again(job, serve):
    inbox = serve()
    job.export("2026-11")
    job.run(send=True, period="2026-11")
    job.export("2026-11", "2026-12")
    assert job.run(send=True, period="2026-11").exit_code == 0
    assert len(inbox.messages) == 1


def test_a_rolling_export_that_loses_a_day_of_august_corrects_nothing(job, serve):
    inbox = serve()
    job.export(*(f"2026-{month:02}" for month in range(8, 13)))
    before = job.run(send=True).audit
    lines = job.data.read_text().splitlines(keepends=True)
    job.data.write_text("".join(line for line in lines if not line.startswith("2026-08-01")))
    after = job.run(send=True)
    assert after.audit.estimates != before.estimates
    assert (after.exit_code, len(inbox.messages)) == (0, 1)


def keep_days(job, wanted):
    job.export("2026-11", "2026-12")
    header, *rows = job.data.read_text().splitlines(keepends=True)
    job.data.write_text("".join([header, *(row for row in rows if wanted(row[:10]))]))


@pytest.mark.parametrize(
    "wanted",
    [
        lambda day: day < "2026-12-03",
        lambda day: day < "2026-12-21",
        lambda day: not "2026-12-01" <= day < "2026-12-16",
    ],
)
def test_a_plainly_incomplete_month_is_mailed_only_when_asked(job, serve, wanted):
    inbox = serve()
    keep_days(job, wanted)
    arguments = "run", "--config", job.config(), "--period", "2026-12", "--send", "--quiet"
    done = command(*arguments)
    assert (done.exit_code, inbox.messages, job.folders()) == (3, [], ["churn-2026-12"])
    assert "2026-12 is incomplete: it has no cases from 2026-12-" in done.stderr
    assert (command(*arguments, "--send-incomplete").exit_code, len(inbox.messages)) == (0, 1)


def test_a_month_that_has_not_ended_is_not_mailed(job, serve, monkeypatch):
    inbox = serve()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1798502400")  # 2026-12-29
    assert (job.run(send=True).exit_code, inbox.messages) == (3, [])


def test_a_holiday_does_not_hold_the_mail(job, serve):
    inbox = serve()
    keep_days(job, lambda day: day < "2026-12-25")
    assert (job.run(send=True).exit_code, len(inbox.messages)) == (0, 1)


def test_stale_data_is_not_mailed_under_a_new_date(job, serve, monkeypatch, caplog):
    inbox = serve()
    job.run(send=True, period=None)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1799366400")
    job.run(send=True, period=None)
    assert len(inbox.messages) == 1
    assert "nothing has changed since churn-2027-01-01" in caplog.text


def test_a_refused_message_is_sent_by_the_next_run(job, serve):
    inbox = serve()
    inbox.answer_to_data = "451 Try later"
    assert "451 Try later" in failure(job)
    inbox.answer_to_data = "250 OK"
    assert job.run(send=True).exit_code == 0
    assert (inbox.recipients, job.folders()) == ([EVERYONE], ["churn-2026-12"])
    assert "correct" not in inbox.messages[0]["Subject"].lower()


@pytest.mark.parametrize("refused", [EVERYONE[1:], EVERYONE])
def test_a_retry_goes_only_to_those_who_were_refused(job, serve, refused):
    inbox = serve()
    inbox.unknown_users = set(refused)
    assert "board@example.com (550 No such user)" in failure(job)
    inbox.unknown_users = set()
    assert job.run(send=True).exit_code == 0
    assert inbox.recipients[-1] == refused
    assert [address for sent in inbox.recipients for address in sent] == EVERYONE


def test_a_rude_goodbye_does_not_undo_a_delivery(job, serve):
    inbox = serve()
    inbox.answer_to_quit = "421 Closing"
    assert [job.run(send=True).exit_code for _ in range(2)] == [0, 0]
    assert len(inbox.messages) == 1


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_silent_server_times_out(job, security):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        job.mail |= {"port": silent.getsockname()[1], "timeout": 0.1, "security": security}
        assert "did not answer in 0.1 s" in failure(job)


def test_a_server_that_is_down(job):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        job.mail |= {"port": not_listening.getsockname()[1], "timeout": 2}
        assert "Check host" in failure(job)


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("fault", ["unknown authority", "another host"])
def test_an_untrusted_certificate_gets_nothing(job, serve, security, fault):
    inbox = serve(security, "mail.example.com" if fault == "another host" else "127.0.0.1")
    if fault == "unknown authority":
        del job.mail["ca_file"]
    assert "cannot be trusted" in failure(job)
    assert (inbox.logins, inbox.messages) == ([], [])


def test_a_server_without_encryption_gets_nothing_by_default(job, serve):
    inbox = serve("none")
    del job.mail["security"]
    assert "STARTTLS" in failure(job)
    assert (inbox.logins, inbox.messages) == ([], [])


@pytest.mark.parametrize("password", ["", "hunter2", "contraseña"])
def test_a_bad_password_names_its_variable_and_is_never_shown(job, serve, monkeypatch, password):
    inbox = serve()
    monkeypatch.setenv("REPORT_GEN_SMTP_PASSWORD", password)
    message = failure(job)
    assert "REPORT_GEN_SMTP_PASSWORD" in message
    assert not password or password not in message
    assert inbox.messages == []


def test_the_folder_holds_no_password_address_or_path(job, serve):
    serve()
    stored = b"".join(path.read_bytes() for path in job.run(send=True).files)
    for secret in (PASSWORD, "example.com", "127.0.0.1", str(job.folder)):
        assert secret.encode() not in stored


def test_a_name_cannot_add_a_header(job, serve):
    inbox = serve()
    job.run(send=True, name="año\r\nBcc: spy@example.com")
    assert (inbox.recipients, inbox.messages[0]["Bcc"]) == ([EVERYONE], None)


def test_nothing_is_sent_that_could_not_be_recorded(job, serve, monkeypatch):
    inbox = serve()
    job.run(format="pdf")

    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(disk, "write_file", full)
    assert "No space left" in failure(job)
    assert inbox.messages == []


def test_unreadable_receipts_stop_the_mail(job, serve):
    inbox = serve()
    job.run(send=True)
    (job.out / ".churn.receipts.json").write_text("[{")
    assert "delete it to mail everyone" in failure(job)
    assert len(inbox.messages) == 1


@pytest.mark.parametrize(("at_least", "exit_code"), [(0.1, 6), (0.99, 4), (0.75, 5)])
def test_a_rule_outranks_a_failed_mail_but_does_not_hide_it(job, serve, at_least, exit_code):
    serve().answer_to_data = "554 No"
    job.tables = f'[[require]]\nmetric = "recall"\nat_least = {at_least}\n'
    published = job.run(send=True)
    assert published.exit_code == exit_code
    assert "554 No" in published.mail_error
    assert (published.files[0].parent / "summary.md").is_file()


@pytest.mark.parametrize(
    "wrong",
    [
        {"to": []},
        {"to": ["management"]},
        {"to": ["a@example.com, b@example.com"]},
        {"sender": "Risk\nBcc: spy <a@example.com>"},
        {"security": "none"},
        {"password": PASSWORD},
        {"password_env": PASSWORD},
        {"host": ""},
        {"to": ["a@exam☃ple..com"]},
        {"sendmail": True},
        {"sendmail": "/bin/true"},
        {"client_id": "app", "token_url": "https://127.0.0.1/token"},
        {"auth": "oauth", "client_id": "app"},
        {"auth": "oauth", "client_id": "app", "token_url": "http://127.0.0.1/token"},
        {"auth": "oauth", "token_env": PASSWORD},
    ],
)
def test_wrong_mail_settings_are_refused_before_any_work(job, wrong):
    job.mail |= wrong
    with pytest.raises(SettingsError, match="mail") as error:
        job.settings(send=True)
    assert PASSWORD not in str(error.value)
