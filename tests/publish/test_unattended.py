import os
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from report_gen import ReportGenError
from report_gen.errors import AlreadyRunningError
from report_gen.publish import disk
from tests.publish.monthly import PASSWORD, snapshot

COMMAND = Path(sys.executable).with_name("report-gen")
ROOT = Path(__file__).parents[2]


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_a_cron_job_mails_the_pdf_and_prints_nothing(job, serve):
    inbox = serve()
    home = job.folder / "home"
    home.touch()  # nothing can be made inside a file, even by root
    finished = subprocess.run(
        [COMMAND, "run", "--config", job.config(), "--period", "2026-12", "--send", "--quiet"],
        env={
            "HOME": str(home),
            "REPORT_GEN_SMTP_PASSWORD": PASSWORD,
            "SOURCE_DATE_EPOCH": os.environ["SOURCE_DATE_EPOCH"],
        },
        cwd="/",
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
    )
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, b"", b"")
    (attachment,) = inbox.messages[0].iter_attachments()
    assert attachment.get_content().startswith(b"%PDF-")
    assert attachment.get_content() == (job.out / "churn-2026-12/churn-2026-12.pdf").read_bytes()


def test_a_second_copy_exits_75_and_another_audit_goes_ahead(job):
    with disk.locked(job.out, "churn"):
        second = subprocess.run(
            [COMMAND, "run", "--config", job.config(), "--quiet"], capture_output=True, text=True
        )
        with pytest.raises(AlreadyRunningError):
            job.run()
        job.run(name="fraud")
    assert (second.returncode, second.stdout) == (75, "")
    assert "already running" in second.stderr
    job.run()
    assert job.folders() == ["churn-2026-12", "fraud-2026-12"]


def test_a_run_killed_at_any_step_leaves_a_whole_folder_or_none(job):
    finished = subprocess.run(
        [sys.executable, "-m", "tests.publish.killer", job.folder],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr
    left = Counter(finished.stdout.split())
    assert left["absent"] > 30
    assert left["whole"] > 5


@pytest.mark.parametrize("room", [0, 4096])
def test_a_full_disk_leaves_earlier_runs_and_nothing_else(job, room):
    earlier = job.publish()
    before, settings = snapshot(earlier), job.settings(threshold=0.4)
    job.settings = lambda: settings
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(ReportGenError, match="free space") as error:
            job.run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert error.value.exit_code == 1
    assert [path for path in job.out.iterdir() if path.is_dir()] == [earlier]
    assert snapshot(earlier) == before
    assert job.publish().name == "churn-2026-12-r2"


def test_an_output_folder_that_cannot_be_made_names_the_option(job):
    job.out.touch()
    with pytest.raises(ReportGenError, match="--out"):
        job.run()


def test_a_saved_file_is_replaced_whole_or_left_alone(tmp_path):
    path = tmp_path / "new" / "audit.pdf"
    disk.replace_file(path, b"first")
    disk.replace_file(path, b"second")
    with pytest.raises(ReportGenError, match="Cannot write"):
        disk.replace_file(path.parent, b"a folder is in the way")
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]
    assert path.read_bytes() == b"second"


@pytest.mark.parametrize("typed", [True, False])
def test_an_accented_name_in_an_ascii_locale(job, typed):
    config = job.config()
    if not typed:
        config.write_text(config.read_text().replace('"churn"', '"Año"'), encoding="utf-8")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["run", "--config", config, "--format", "json", *["--name", "Año"] * typed]
    done = subprocess.run(
        [sys.executable, "-m", "report_gen", *arguments],
        env=os.environ | ascii_locale,
        capture_output=True,
    )
    assert (done.returncode, done.stderr, job.folders()) == (0, b"", ["Año-2027-01-01"])
