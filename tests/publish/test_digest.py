import html
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

import report_gen
from report_gen import SettingsError, cores
from report_gen.pipeline.digest import publishing
from report_gen.publish import disk
from tests.publish.monthly import snapshot
from tests.support import command, healthy, pdf_pages

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


class Team:
    """Models in folders of their own, each with its `audit.toml`."""

    def __init__(self, job):
        self.job, self.out, self.items = job, job.out, []

    def add(self, name, rows=None, more="", score='score = "score"'):
        folder = self.job.folder / f"model-{len(self.items)}"
        folder.mkdir()
        if rows is not None:
            rows.to_csv(folder / "scored.csv", index=False)
        self.items.append(folder / "audit.toml")
        self.items[-1].write_text(
            f'data = "scored.csv"\nname = {json.dumps(name)}\noutcome = "outcome"\n{score}\n'
            f'groups = ["region"]\n{more}\n'
        )
        return folder

    def arguments(self, *flags):
        return ["digest", *self.items, "--out", self.out, "--period", "2026-12", *flags]

    def digest(self, *flags):
        return command(*self.arguments("--format", "json", *flags))

    def send(self, to=None):
        config = self.job.folder / "digest.toml"
        mail = "[mail]" + self.job.config().read_text().partition("[mail]")[2]
        config.write_text(re.sub("(?m)^to = .*", f"to = {json.dumps(to)}", mail) if to else mail)
        return self.digest("--config", config, "--send")

    def rows(self, folder="digest-2026-12"):
        return json.loads((self.out / folder / "digest.json").read_text())["models"]


@pytest.fixture
def team(job, monkeypatch):
    """Its models are audited in this process, which is far quicker."""
    monkeypatch.setattr(cores, "process_pool", lambda size, fork: ThreadPoolExecutor(1))
    return Team(job)


@pytest.fixture
def undrawn(quick_pdf, monkeypatch):
    """Neither the digest's PDF nor the models' is drawn."""
    monkeypatch.setattr("report_gen.report.writers.pdf.print_page", lambda *_: b"%PDF")


def faulty():
    rows = healthy(3000)
    return rows.assign(score=rows.score.where(rows.region != "East", rows.score**3))


def dated(month, days=31):
    return healthy().assign(day=[f"{month}-{n % days + 1:02}" for n in range(2000)])


def test_every_model_is_a_row_worst_first_whatever_went_wrong(team):
    team.add("good", healthy())
    team.add("few", healthy(60))
    team.add("no file")
    team.add("typo", healthy(), "treshold = 0.4")
    team.add("last month", dated("2026-11", 30), 'date = "day"')
    team.add("locked", healthy())
    team.add("bad", faulty())
    with disk.locked(team.out, "locked"):
        done = team.digest()
    rows = team.rows()
    assert [(row["name"], row["verdict"], row.get("failure")) for row in rows] == [
        ("bad", "fault", None),
        ("typo", "failed", "settings"),
        ("locked", "failed", "locked"),
        ("last month", "failed", "late"),
        ("no file", "failed", "late"),
        ("few", "unsure", None),
        ("good", "sound", None),
    ]
    assert all(row["reason"] for row in rows[1:5]) and all(row["action"] for row in rows)
    assert "East" in rows[0]["headline"]
    assert (done.exit_code, "typo: There is no setting 'treshold'" in done.stderr) == (2, True)
    assert (
        command(
            "verify", team.out / rows[0]["run"], team.items[-1].with_name("scored.csv")
        ).exit_code
        == 0
    )


def test_what_broke_this_month_leads_and_is_named_and_no_caveat_is_dropped(team):
    def year(change):
        months = [healthy(3000, seed=m).assign(day=f"2026-{m:02}-01") for m in range(9, 13)]
        days = [m.assign(day=[f"{m.day[0][:8]}{n % 30 + 1:02}" for n in m.index]) for m in months]
        return pd.concat(change(rows, rows.day[0] >= "2026-12") for rows in days)

    def too_low(rows, is_so=True):
        return rows.assign(score=rows.score.mask(is_so & (rows.region == "East"), rows.score**3))

    def shuffled(rows, is_so):
        return rows.assign(score=rows.score.to_numpy()[::-1]) if is_so else rows

    team.add("a year old", year(lambda rows, _: too_low(rows)), 'date = "day"')
    team.add("b new", year(too_low), 'date = "day"')
    team.add("c broken", year(shuffled), 'date = "day"')
    team.add("d unmet", healthy(), '[[require]]\nmetric = "recall"\nat_least = 0.99')
    team.add("e typo", healthy(), 'treshold = 0.4\nowner = "Risk"')
    for number in range(4):
        team.add(f"rare {number}", healthy(6000, number, intercept=-2))
    team.digest("--format", "html")
    broken, new, old, typo, *_ = rows = team.rows()
    order = ["fault", "failed", "unsure", "uneven", "sound"]
    assert rows == sorted(rows, key=lambda row: order.index(row["verdict"]))
    assert [row["name"] for row in (broken, new, old)] == ["c broken", "b new", "a year old"]
    assert (new["short_trend"][:11], old["short_trend"]) == ("Newly found", "Seen since Sep 2026")
    assert ("'treshold'" in typo["reason"], typo["owner"]) == (True, "Risk")
    page = html.unescape((team.out / "digest-2026-12/digest-2026-12.html").read_text())
    table = page.partition("</table>")[0]
    assert "Not fit for use: c broken." in table and "misses an approval rule: d unmet." in table
    unmet = next(row["unmet"] for row in rows if row["name"] == "d unmet")
    assert "99" in unmet and unmet in table
    assert any(row["verdict"] == "sound" and "misses most" in row["headline"] for row in rows)
    assert all(row["headline"] in table for row in rows)


def test_the_exit_code_is_the_first_that_applies(team):
    rule = '[[require]]\nmetric = "recall"\nat_least = {}'
    team.add("met", healthy(), rule.format(0.1))
    assert team.digest().exit_code == 0
    team.add("unmet", healthy(), rule.format(0.99))
    assert team.digest().exit_code == 4
    with disk.locked(team.out, "met"):
        assert team.digest().exit_code == 75
        team.add("late", dated("2026-11", 30), 'date = "day"')
        assert team.digest().exit_code == 3


def test_a_reason_holds_no_folder_and_no_cell(team):
    rows = healthy(300)
    team.add("remarks", rows.assign(outcome=np.resize(["owes rent", "is ill", "left"], 300)))
    team.add("no file")
    done = team.digest("--format", "html")
    written = b"".join(path.read_bytes() for path in (team.out / "digest-2026-12").iterdir())
    assert "owes rent" in done.stderr
    assert b"owes rent" not in written and str(team.job.folder).encode() not in written


def test_it_is_written_once_verifies_and_runs_one_at_a_time(team, monkeypatch):
    team.add("good", healthy())
    team.digest("--format", "html")
    folder = team.out / "digest-2026-12"
    before = snapshot(folder)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1799366400")
    assert str(folder) in team.digest("--format", "html").stdout
    assert (snapshot(folder), team.job.folders()) == (before, [folder.name, "good-2026-12"])
    with disk.locked(team.out, "digest"):
        assert team.digest().exit_code == 75
    assert command("verify", folder).exit_code == 0
    assert command("digest", *team.items, "--out", folder / "inner").exit_code == 2
    for name in ("digest.json", "good-2026-12-full.html"):
        (folder / name).write_text("{}")
        assert f"{name} was changed" in command("verify", folder).stderr


def test_run_folders_are_items_and_are_checked(team):
    for name in ("kept", "edited", "old"):
        team.add(name, healthy())
    team.digest()
    command(
        "run",
        "--config",
        team.items[2],
        "--period",
        "2027-01",
        "--out",
        team.out / "x",
        "--format",
        "json",
    )
    team.items = [
        team.out / "kept-2026-12",
        team.out / "edited-2026-12",
        team.out / "x/old-2027-01",
    ]
    with (team.items[1] / "audit.json").open("a") as file:
        file.write(" ")
    assert team.digest("--name", "again").exit_code == 3
    found = [(row["name"], row.get("failure")) for row in team.rows("again-2026-12")]
    assert found == [("edited", "changed"), ("old", "late"), ("kept", None)]


def test_a_model_keeps_its_own_folder_and_two_never_share_a_name(team):
    own = team.add("churn", healthy(), 'out = "reports"')
    team.add("sales", healthy())
    team.add("Sales", healthy(seed=1))
    assert team.digest().exit_code == 2
    assert (own / "reports" / "churn-2026-12").is_dir()
    assert team.job.folders() == ["digest-2026-12", "sales-2026-12"]
    assert "another --name" in team.digest("--name", "sales").stderr


def test_one_mail_goes_out_and_a_late_model_brings_a_second(team, serve, undrawn, monkeypatch):
    inbox = serve()
    team.add("bad", faulty(), team.job.config().read_text().partition('date = "day"')[2])
    late = team.add("late")
    assert [team.send().exit_code for _ in range(2)] == [2, 2]
    (message,) = inbox.messages
    assert message["Subject"] == "All models, December 2026: 1 model has a fault: bad."
    assert [part.get_filename() for part in message.iter_attachments()] == [
        "digest-2026-12.pdf",
        "bad-2026-12-full.pdf",
    ]
    for kind in ("plain", "html"):
        assert "Its data has not arrived." in message.get_body([kind]).get_content()
    healthy().to_csv(late / "scored.csv")
    monkeypatch.setattr(publishing, "MOST_ATTACHED", 1)
    assert [team.send().exit_code for _ in range(2)] == [0, 0]
    _, second = inbox.messages
    assert second["Subject"].startswith("Correction")
    assert len(list(second.iter_attachments())) == 1
    assert "not attached: bad and late" in " ".join(
        second.get_body(["plain"]).get_content().split()
    )


def changes_in(message):
    """The lines under a correction's first sentence, which both its bodies must have."""
    first = message.get_body(["plain"]).get_content().replace("\r", "").partition("\n\n")[0]
    lines = first.split("\n- ")[1:]
    items = re.findall("<li>(.*?)</li>", message.get_body(["html"]).get_content())
    assert [html.unescape(item) for item in items] == lines and "<" not in "".join(items)
    return lines


def test_a_correction_names_the_models_that_changed_and_says_how(team, serve, undrawn):
    inbox = serve()
    team.add("same", healthy())
    late = [team.add(name) for name in ("<b>late</b>", "later")]
    worse, renewed, _ = (team.add(name, healthy()) for name in ("worse", "renewed", "dropped"))
    team.send()
    for folder, rows in [*((f, healthy()) for f in late), (worse, faulty())]:
        rows.to_csv(folder / "scored.csv")
    healthy(2500).to_csv(renewed / "scored.csv")
    team.add("new", healthy(), '[[require]]\nmetric = "recall"\nat_least = 0.99')
    del team.items[-2]
    team.send()
    first, second = inbox.messages
    assert changes_in(first) == []
    assert changes_in(second) == [
        "worse: was “No fault found”, and is now “Fault found”.",
        "new: added, with “Rule not met”.",
        "<b>late</b> and later: now audited, with “No fault found”.",
        "renewed: audited again, and still “No fault found”.",
        "dropped: no longer in the digest.",
    ]


@pytest.mark.parametrize("loss", ["deleted", "damaged"])
def test_a_correction_goes_out_without_the_earlier_digest(team, serve, undrawn, loss):
    inbox = serve()
    late = team.add("late")
    team.send()
    if loss == "deleted":
        shutil.rmtree(team.out / "digest-2026-12")
    else:
        (team.out / "digest-2026-12/digest.json").write_bytes(b"\xff{")
    healthy().to_csv(late / "scored.csv")
    assert team.send().exit_code == 0
    assert changes_in(inbox.messages[1]) == []
    assert "replaces the one" in inbox.messages[1].get_body(["plain"]).get_content()


def test_each_reader_is_told_what_changed_since_their_own_copy(team, serve, undrawn):
    inbox = serve()
    late = [team.add(name) for name in "ab"]
    team.send(to=["ana@example.com", "bo@example.com"])
    for folder, to in zip(late, [["ana"], ["ana", "bo"]], strict=True):
        healthy().to_csv(folder / "scored.csv")
        team.send(to=[f"{name}@example.com" for name in to])
    told = {m["To"]: changes_in(m)[0].partition(":")[0] for m in inbox.messages[2:]}
    assert told == {"ana@example.com": "b", "bo@example.com": "a and b"}


def test_an_incomplete_month_is_told_but_its_report_is_not_mailed(team, serve, undrawn):
    inbox = serve()
    team.add("short", dated("2026-12", 3), 'date = "day"')
    done = team.send()
    assert (done.exit_code, team.rows()[0]["verdict"]) == (3, "unsure")
    assert "short: 2026-12 is incomplete" in done.stderr
    assert len(list(inbox.messages[0].iter_attachments())) == 1


def test_each_page_one_follows_the_rows_and_a_name_stays_text(team):
    name = "=<i>good</i>"
    team.add(name, healthy(), 'owner = "Head of sales"')
    team.add("bad", faulty())
    team.add("late")
    team.digest("--format", "pdf,html,xlsx")
    folder, rows = team.out / "digest-2026-12", team.rows()
    first, *others = pdf_pages(folder / "digest-2026-12.pdf")
    assert first.index("Fault found") < first.index("Late") < first.index("Head of sales")
    assert [row["headline"] in page for row, page in zip(rows[::2], others, strict=True)] == [1, 1]
    assert "<i>good" not in (folder / "digest-2026-12.html").read_text()
    cell = openpyxl.load_workbook(folder / "digest-2026-12.xlsx").active["A4"]
    assert (cell.value, cell.data_type) == (name, "s")


def test_a_charts_labels_are_as_far_apart_as_on_the_models_own_page(team):
    team.add("bad", faulty())
    team.digest("--format", "pdf")

    def spacing(pdf, page):
        heights = {}

        def note(text, page_matrix, text_matrix, *_):
            if text.strip().startswith(("North", "South", "West")):
                heights[text.strip()[:4]] = page_matrix[3] * text_matrix[5] + page_matrix[5]

        PdfReader(team.out / "digest-2026-12" / pdf).pages[page].extract_text(visitor_text=note)
        assert len(heights) == 3
        return np.diff(sorted(heights.values()))

    own = spacing("bad-2026-12-full.pdf", 0)
    assert spacing("digest-2026-12.pdf", 1) == pytest.approx(own, abs=0.1)


def test_it_speaks_the_language_that_its_models_share_unless_told(team):
    team.add("uno", healthy(), 'language = "es"')
    team.digest()
    team.digest("--language", "en")
    assert team.rows()[0]["label"] != team.rows("digest-2026-12-r2")[0]["label"]


def test_a_setting_that_belongs_to_one_model_is_refused(team):
    team.add("good", healthy())
    with pytest.raises(SettingsError, match="does not take threshold"):
        report_gen.digest(team.items, threshold=0.3, out=team.out)


def test_python_takes_files_and_results_in_other_processes(job):
    team = Team(job)
    team.add("bad", faulty())
    audited = report_gen.audit(healthy(), outcome="outcome", score="score", name="frame")
    result = report_gen.digest([*team.items, audited], out=team.out, format="json")
    assert [(row.name, row.verdict) for row in result.models] == [
        ("bad", "fault"),
        ("frame", "sound"),
    ]
    assert (result.exit_code, result.files[0].name) == (0, "digest.json")


class Fatal:
    """Ends the process that loads it, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (9,)


def test_a_model_that_kills_its_process_costs_only_itself(job):
    team = Team(job)
    folder = team.add("fatal", healthy(), score='model = "model.pkl"')
    (folder / "model.pkl").write_bytes(pickle.dumps(Fatal()))
    for name in "abc":
        team.add(name, healthy())
    arguments = team.arguments("--trust-model", "--format", "json")
    done = subprocess.run([sys.executable, "-m", "report_gen", *arguments], capture_output=True)
    assert [row["verdict"] for row in team.rows()] == ["failed", "sound", "sound", "sound"]
    assert (done.returncode, b"fatal: Its process was killed" in done.stderr) == (1, True)


class Stuck:
    """Holds up the process that loads it."""

    def __reduce__(self):
        return time.sleep, (30,)


@pytest.mark.parametrize("door", ["command", "Python"])
def test_a_model_that_hangs_is_stopped_and_costs_only_itself(job, door):
    team = Team(job)
    os.mkfifo(team.add("stuck") / "scored.csv")  # opening it waits for a writer
    for name in "abc":
        team.add(name, healthy())
    if door == "command":
        arguments = team.arguments("--format", "json", "--time-limit", "0.15")
        done = subprocess.run([sys.executable, "-m", "report_gen", *arguments], capture_output=True)
        exit_code = done.returncode
    else:
        options = {"out": team.out, "period": "2026-12", "format": "json", "time_limit": 0.15}
        exit_code = report_gen.digest(team.items, **options).exit_code
    assert [row.get("failure") for row in team.rows()] == ["stopped", None, None, None]
    with disk.locked(team.out, "stuck"):
        assert (exit_code, "0.15 minutes" in team.rows()[0]["reason"]) == (1, True)


@pytest.mark.parametrize("minutes", ["0", "-1", "nan", "inf"])
def test_a_time_limit_is_a_number_of_minutes(team, minutes):
    team.add("good", healthy())
    done = team.digest("--time-limit", minutes)
    assert (done.exit_code, "--time-limit takes minutes" in done.stderr) == (2, True)


def test_a_killed_digest_leaves_no_folder_no_process_and_no_lock(job):
    team = Team(job)
    folder = team.add("stuck", healthy(), score='model = "model.pkl"')
    (folder / "model.pkl").write_bytes(pickle.dumps(Stuck()))
    arguments = team.arguments("--trust-model", "--format", "json")
    digest = subprocess.Popen(
        [sys.executable, "-m", "report_gen", *arguments], stdout=subprocess.PIPE
    )
    while digest.poll() is None and not (team.out / ".stuck.lock").exists():
        time.sleep(0.05)
    digest.kill()
    digest.communicate(timeout=10)  # the pipe closes with the last worker
    with disk.locked(team.out, "digest"), disk.locked(team.out, "stuck"):
        assert (digest.returncode, job.folders()) == (-9, [])
