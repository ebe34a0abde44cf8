import json
import pickle
import shutil
import subprocess

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import report_gen
from report_gen import DataError, SettingsError, __version__
from report_gen.pipeline.commands.verify import verify
from report_gen.pipeline.sources import Sources
from tests.publish.monthly import edit, forge, sha256, snapshot
from tests.support import command, healthy

SAME = "every finding come out the same again"


def said(folder, *sources, **options):
    return " ".join(verify(folder, Sources(*sources) if sources else None, **options))


def test_the_manifest_records_inputs_outputs_settings_and_versions(job, quick_pdf):
    *outputs, manifest = job.run(format="pdf").files
    recorded = json.loads(manifest.read_text())
    assert recorded["inputs"] == {"data": {"name": "scored.csv", "sha256": sha256(job.data)}}
    assert recorded["outputs"] == {path.name: sha256(path) for path in outputs}
    assert recorded["settings"]["groups"] == ["shop"]
    assert recorded["versions"]["report-gen"] == __version__
    assert recorded["versions"]["pandas"] == pd.__version__


def test_an_untouched_folder_passes_wherever_it_and_its_data_are_moved(job):
    folder = job.publish().rename(job.folder / "ticket")
    before = snapshot(folder)
    assert "not computed again" in said(folder)
    assert "not a signature" in said(folder / "audit.json")
    assert SAME in said(folder, job.data.rename(job.folder / "kept.csv"))
    assert snapshot(folder) == before


def test_each_change_is_named(job, quick_pdf):
    folder = job.publish(format="pdf")
    (folder / "churn-2026-12.pdf").write_bytes(b"%PDF better")
    (folder / "audit.json").unlink()
    (folder / "notes.txt").touch()
    with pytest.raises(DataError) as error:
        said(folder)
    assert str(error.value).splitlines()[1:] == [
        "  churn-2026-12.pdf was changed.",
        "  audit.json is missing.",
        "  notes.txt was added.",
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest["settings"].update(threshold=0.1),
        lambda manifest: manifest["inputs"]["data"].update(sha256="0" * 64),
        lambda manifest: manifest["outputs"].clear(),
        lambda manifest: manifest.clear(),
    ],
)
def test_an_edited_manifest_is_a_change(job, change):
    folder = job.publish()
    edit(folder / "manifest.json", change)
    with pytest.raises(DataError, match="manifest"):
        said(folder)


def test_no_folder_is_a_wrong_option(job):
    with pytest.raises(SettingsError, match="no run folder"):
        said(job.out)


def test_other_data_is_a_change(job):
    folder = job.publish()
    job.export("2026-12", seed=1)
    with pytest.raises(DataError, match=r"data: scored\.csv has SHA-256"):
        said(folder, job.data)


def test_the_data_exposes_a_figure_edited_together_with_the_manifest(job):
    folder = job.publish()

    def flatter(audit):
        next(e for e in audit["estimates"] if e["metric"] == "recall")["value"] = 0.99

    forge(folder, flatter)
    assert "Unchanged" in said(folder)
    with pytest.raises(DataError, match=r"recall \(all cases\) value: 0.99 in the run, 0\."):
        said(folder, job.data)


def test_last_month_and_waivers_are_taken_as_of_the_run(job, monkeypatch):
    job.tables = (
        '[[require]]\nmetric = "recall"\nat_least = 0.99\n'
        '[[waive]]\nrule = "recall"\nreason = "Retraining"\nby = "Risk"\nexpires = 2027-01-31\n'
    )
    published = job.run(period="last-month")
    assert published.exit_code == 0
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1830297600")  # a year on
    assert SAME in said(published.files[0].parent, job.data)


def test_history_is_checked_against_the_revisions_that_the_run_read(job):
    job.export("2026-11")
    november = job.publish(period="2026-11")
    job.export("2026-12")
    december = job.publish()
    job.export("2026-11", seed=1)
    job.run(period="2026-11")
    job.export("2026-12")
    assert SAME in said(december, job.data)
    shutil.rmtree(november)
    assert "rests on runs missing or changed (churn-2026-11)" in said(december, job.data)


def test_a_pickle_is_loaded_only_if_trusted_and_the_audited_one(job, monkeypatch):
    rows, model = pd.read_csv(job.data), job.folder / "model.pkl"
    model.write_bytes(pickle.dumps(LogisticRegression().fit(rows[["prob"]], rows["bought"])))
    job.score = ""
    folder = job.publish(model=model, trust_model=True)
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["inputs"]["model"] == {"name": "model.pkl", "sha256": sha256(model)}
    model = model.rename(job.folder / "kept.pkl")
    assert SAME in said(folder, job.data, None, None, model, trust_model=True)
    with pytest.raises(SettingsError, match="--model"):
        said(folder, job.data)
    with pytest.raises(SettingsError, match="--trust-model"):
        said(folder, job.data, None, None, model)
    model.write_bytes(b"not even a pickle")
    with pytest.raises(DataError, match=r"model: kept\.pkl has SHA-256"):
        said(folder, job.data, None, None, model, trust_model=True)


def test_bands_that_came_from_a_lost_run_are_kept(tmp_path):
    flags = ["--outcome", "outcome", "--score", "score", "--group", "age", "--format", "json"]
    for month, youngest in (("2020-01", 18), ("2020-02", 45)):
        data = tmp_path / f"{month}.csv"
        healthy(400, youngest).assign(age=[youngest + n % 40 for n in range(400)]).to_csv(data)
        done = command("run", data, *flags, "--name", "m", "--period", month, "--out", tmp_path)
        assert done.exit_code == 0
    shutil.rmtree(tmp_path / "m-2020-01")
    assert "runs missing or changed (m-2020-01)" in said(tmp_path / "m-2020-02", data)


def test_a_deleted_finding_is_a_change_but_a_kind_of_figure_added_since_is_not(job):
    folder = job.publish()

    def without(part, unwanted):
        return lambda audit: audit.update({part: [e for e in audit[part] if not unwanted(e)]})

    forge(folder, without("estimates", lambda figure: figure["metric"] == "gini"))
    assert SAME in said(folder, job.data)
    forge(folder, without("findings", lambda finding: finding["group"] == {"shop": "A"}))
    with pytest.raises(DataError, match=r"\(shop=A\): absent in the run"):
        said(folder, job.data)


@pytest.mark.parametrize("named_by", ["", "audit.json"])
def test_an_edited_run_is_refused_wherever_it_is_read(job, named_by):
    job.tables = '[[require]]\nmetric = "recall"\nat_least = 0.99\n'
    folder = job.publish()
    stored, run = folder / "audit.json", folder / named_by
    stored.write_text(stored.read_text().replace('"not_met"', '"met"'))
    for arguments in (
        ["render", run, "--format", "json", "--out", job.out],
        ["decide", run, job.data, "--to", job.folder / "new.csv"],
    ):
        done = command(*arguments)
        assert (done.exit_code, "audit.json was changed" in done.stderr) == (3, True)
    for read in (report_gen.load, lambda run: report_gen.decide(run, job.data)):
        with pytest.raises(DataError, match="was changed"):
            read(run)
    assert job.folders() == [folder.name]


def test_a_folder_needs_its_manifest_and_a_lone_file_does_not(job, caplog):
    job.export("2026-11")
    folder = job.publish(period="2026-11")
    (folder / "manifest.json").unlink()
    with pytest.raises(DataError, match=r"has no manifest\.json"):
        report_gen.load(folder)
    assert report_gen.load(shutil.copy(folder / "audit.json", job.folder)).audit.name == "churn"
    job.export("2026-12")
    assert not job.run().audit.history.earlier
    assert "has no manifest.json" in caplog.text


def test_a_deleted_report_or_an_added_note_does_not_stop_a_run_being_read(job, quick_pdf):
    folder = job.publish(format="pdf")
    (folder / "notes.txt").touch()
    (folder / "churn-2026-12.pdf").unlink()
    assert report_gen.load(folder).audit.name == "churn"


def test_a_clone_whose_line_ends_git_rewrote_verifies(job, tmp_path_factory):
    job.tables = '[[require]]\nmetric = "recall"\nat_least = 0.1\n'
    job.export("2026-11")
    job.run(period="2026-11")
    job.export("2026-12")
    folder, clone = job.publish(format="html"), tmp_path_factory.mktemp("clone")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for step in ("init", "add .", "commit -m Runs", f"-c core.autocrlf=true clone . {clone}"):
        subprocess.run([*git, *step.split()], cwd=job.folder, check=True, capture_output=True)
    cloned = clone / folder.relative_to(job.folder)
    assert (cloned / "audit.json").read_bytes().endswith(b"\r\n")
    assert SAME in said(cloned, clone / "scored.csv")


def test_joined_files_and_the_reference_are_inputs_like_any_other(tmp_path):
    rows = healthy(600).rename_axis("case")
    data, outcomes, sample = (tmp_path / f"{name}.csv" for name in ("data", "outcomes", "sample"))
    rows.drop(columns="outcome").to_csv(data)
    rows.outcome.to_csv(outcomes)
    healthy(600, seed=1).rename_axis("case").to_csv(sample)
    flags = "--outcome outcome --score score --id case --name m --period 2026-12 --format json"
    beside, folder = ["--join", outcomes, "--reference", sample], tmp_path / "m-2026-12"
    assert command("run", data, *flags.split(), *beside, "--out", tmp_path).exit_code == 0
    assert SAME in command("verify", folder, data, *beside).stdout
    assert "Give each with --join" in command("verify", folder, data, *beside[2:]).stderr
    for file in (outcomes, sample):
        file.write_text(file.read_text().replace(",1\n", ",0\n", 1))
        assert f"{file.name} has SHA-256" in command("verify", folder, data, *beside).stderr
