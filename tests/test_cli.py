import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from report_gen import cores
from report_gen.errors import MailError
from tests.support import SALES, SALES_FLAGS, command, pdf_pages, published, stored

HEAVY = ("pandas", "sklearn", "scipy.stats", "matplotlib", "weasyprint", "jinja2", "babel", "rich")


def modules_after(*arguments):
    script = (
        "import sys\nfrom report_gen.cli import main\n"
        "try:\n    main()\nexcept SystemExit:\n    print(*sys.modules)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True
    )
    assert "click" in ran.stdout, ran.stderr
    return set(ran.stdout.split())


def test_a_run_lists_its_files_with_the_pdf_first(tmp_path):
    ran = command("run", SALES, *SALES_FLAGS, "--name", "Purchases", "--out", tmp_path)
    assert (ran.exit_code, ran.stderr) == (0, "")
    (folder,) = tmp_path.glob("[!.]*")
    files = [f"{folder.name}.pdf", "audit.json", "manifest.json"]
    assert ran.stdout.splitlines() == [str(folder / name) for name in files]
    assert "41 in 100 (likely 29 to 53), against 87" in pdf_pages(folder / files[0])[0]


def test_propublicas_finding_is_on_page_one(tmp_path):
    flags = ["--outcome", "two_year_recid", "--score", "decile_score", "--threshold", 5]
    groups = ["--group", "race", "--group", "sex", "--group", "age_cat"]
    ran = command("run", published("compas.csv"), *flags, *groups, "--out", tmp_path)
    first = pdf_pages(ran.stdout.splitlines()[0])[0]
    assert re.search("Its false alarms fall heavily on (the )?African-American", first)
    assert "45 in 100 (likely 43 to 47), against 22 elsewhere" in first
    assert "36 in 100 (likely 33 to 38), against 45" in first
    assert "What this cannot tell" in first


def test_a_scored_table_loads_nothing_heavy(tmp_path):
    loaded = modules_after("run", SALES, *SALES_FLAGS, "--format", "json", "--out", tmp_path)
    assert stored(tmp_path)["format"] == 2
    assert not loaded & set(HEAVY)


@pytest.mark.parametrize(
    "arguments", [["--help"], ["run", "--help"], ["run", SALES, *SALES_FLAGS, "--coverage", "80"]]
)
def test_help_and_mistakes_do_not_wait_for_numpy(arguments):
    assert "numpy" not in modules_after(*arguments)


def test_help_lists_the_first_steps_first_and_cuts_no_line():
    lines = command("--help").stdout.partition("Commands:\n")[2].splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["run", "demo", "init"]
    assert not any(line.endswith("...") for line in lines)


def test_a_missing_column_does_not_wait_for_scipy(tmp_path):
    loaded = modules_after("run", SALES, *SALES_FLAGS, "--group", "absent", "--out", tmp_path)
    assert "pyarrow" in loaded and "scipy" not in loaded


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--outcome", "compro"], "--score"),
        ([*SALES_FLAGS, "--threshold", "high"], "--threshold"),
        ([*SALES_FLAGS, "--threshold", "nan"], "finite"),
        ([*SALES_FLAGS, "--threshold", "50"], "between 0 and 1"),
        ([*SALES_FLAGS, "--format", "docx"], "--format takes some of"),
        ([*SALES_FLAGS, "--language", "tlh"], "no translation"),
        ([*SALES_FLAGS, "--language", "en_QQ"], "no locale"),
        ([*SALES_FLAGS, "--period", "2026-13"], "--period takes a period"),
        ([*SALES_FLAGS, "--lower-is-positive"], "--threshold 0."),
        ([*SALES_FLAGS, "--group", "compro"], "cannot be a group"),
        ([*SALES_FLAGS, "--group", "ciudadd"], "'ciudad'"),
        ([*SALES_FLAGS, "--send"], "[mail]"),
        ([*SALES_FLAGS, "--config", "absent.toml"], "Cannot read absent.toml"),
    ],
)
def test_wrong_options_exit_2_and_leave_no_run(tmp_path, flags, message):
    ran = command("run", SALES, *flags, "--out", tmp_path)
    assert (ran.exit_code, ran.stdout) == (2, "")
    assert message in ran.stderr
    assert not list(tmp_path.glob("[!.]*"))


def test_paths_in_the_file_are_relative_to_it_and_flags_win(tmp_path):
    (tmp_path / "sales.csv").write_bytes(SALES.read_bytes())
    config = tmp_path / "audit.toml"
    config.write_text(
        'data = "sales.csv"\noutcome = "compro"\npositive = 1\nscore = "prob"\nthreshold = 0.4\n'
        'groups = ["canal"]\nformat = "json"\nout = "runs"\nquiet = true\n',
        encoding="utf-8-sig",
    )
    ran = command("run", "--config", config, "--threshold", "0.6")
    assert (ran.exit_code, ran.stdout, ran.stderr) == (0, "", "")
    audit = stored(tmp_path / "runs")
    assert audit["scoring"]["threshold"] == 0.6
    assert str(tmp_path) not in json.dumps(audit)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('group = ["canal"]', "Did you mean 'groups'?"),
        ("trust_model = true", "Pass --trust-model"),
        ("send = true", "Pass --send"),
        ('[nouns]\npositive = "buyers"', "there is no key `positive`"),
        ("threshold = ", "not valid TOML"),
    ],
)
def test_a_wrong_settings_file_is_named(tmp_path, text, message):
    (config := tmp_path / "audit.toml").write_text(text)
    ran = command("run", SALES, *SALES_FLAGS, "--config", config, "--out", tmp_path)
    assert ran.exit_code == 2
    assert message in ran.stderr


@pytest.mark.parametrize(
    "url", ["postgresql://me:s3cret@host/db", "postgresql://host?password=s3cret"]
)
@pytest.mark.parametrize(
    "before",
    [["verify"], ["render"], ["run", SALES], ["run", SALES, "--outcome", "compro", "--model"]],
)
def test_a_url_in_the_wrong_place_does_not_give_its_password_away(
    tmp_path, monkeypatch, before, url
):
    monkeypatch.chdir(tmp_path)
    ran = command(*before, url)
    assert ran.exit_code in (2, 3)
    assert "s3cret" not in ran.output


def test_a_failed_rule_is_explained_when_the_mail_fails_too(tmp_path, monkeypatch):
    def refuse(*_):
        raise MailError("The server is down.")

    monkeypatch.setattr("report_gen.publish.mail.delivery.deliver", refuse)
    monkeypatch.setattr("report_gen.report.writers.pdf.to_pdf", lambda *_: b"%PDF")
    (config := tmp_path / "audit.toml").write_text(
        'require = [{ metric = "auc", at_least = 0.99 }]\n'
        'mail = { host = "localhost", sender = "a@example.com", to = ["b@example.com"] }'
    )
    ran = command("run", SALES, *SALES_FLAGS, "--config", config, "--send", "--out", tmp_path)
    assert ran.exit_code == 4
    assert "The server is down." in ran.stderr and "An approval rule is not met." in ran.stderr


@pytest.mark.parametrize("flag", ["--config", "--score", "--challenger", "--threshold", "--out"])
def test_an_option_given_twice_is_refused(flag):
    result = command("run", SALES, flag, "1", f"{flag}=2")
    assert (result.exit_code, f"{flag} was given twice" in result.stderr) == (2, True)


def test_the_first_screen_of_help_is_what_a_newcomer_needs():
    first, later = command("run", "--help").stdout.split("What the model gives:")
    assert len(first.splitlines()) <= 26
    assert all(f"--{flag} " in first for flag in ("outcome", "score", "group", "config"))
    assert "--weight" in later


def test_a_pdf_is_the_same_from_the_spare_process_as_from_this_one(tmp_path):
    arguments = ["run", str(SALES), *SALES_FLAGS, "--out"]
    here = command(*arguments, tmp_path / "here")
    loaded = modules_after(*arguments, tmp_path / "there")
    (there,) = tmp_path.glob("there/*/*.pdf")
    assert there.read_bytes() == Path(here.stdout.splitlines()[0]).read_bytes()
    if sys.platform == "linux" and cores.count() > 1:
        assert not loaded & {"weasyprint", "matplotlib"}
