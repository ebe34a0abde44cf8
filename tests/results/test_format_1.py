"""What users stored in format 1 must open, whole, for ever. These files are never regenerated."""

import gzip
import json
import shutil
import tarfile

import jsonschema
import pytest

import report_gen
from report_gen.settings import load_settings
from scripts.schema import schema_text
from tests.publish.monthly import forge
from tests.support import ROOT, SALES, command, text_of

STORED = ROOT / "tests" / "data" / "format-1"
RUN = STORED / "sales-2026-12"
DATA_OF = {
    "sales-2027-01-02": "sales_scored.csv",
    "monthly-2026-10": "2026-10.csv",
    "monthly-2026-12": "2026-12.csv",
    "dated-2026-12": "dated.csv",
    **{f"{n}-2027-01-02": f"{n}.csv" for n in ("baseline", "small", "codes", "points", "counted")},
}


@pytest.fixture(params=["run", "demo"])
def path(request, tmp_path):
    if request.param == "run":
        return RUN / "audit.json"
    unpacked = tmp_path / "audit.json"
    unpacked.write_bytes(gzip.decompress((STORED / "demo-audit.json.gz").read_bytes()))
    return unpacked


def holds(new, old):
    """A later version may add keys, but may lose or change none."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_it_opens_whole_and_draws(path, tmp_path):
    old, result = json.loads(path.read_text(encoding="utf-8")), report_gen.load(path)
    assert holds(json.loads(result.audit.to_json()), old)
    assert "Bodega" in text_of(result, page_one=True)
    assert result.save(tmp_path / "a.xlsx", language="es").stat().st_size > 0


def test_its_settings_and_findings_fit_the_schema(path):
    old = json.loads(path.read_text(encoding="utf-8"))
    jsonschema.validate(old | {"estimates": old["estimates"][::25]}, json.loads(schema_text()))


def test_its_run_folder_verifies_and_decides(tmp_path):
    assert command("verify", RUN, SALES).exit_code == 0
    assert command("decide", RUN, SALES, "--to", tmp_path / "new.csv").exit_code == 0


def test_its_settings_file_means_what_it_meant():
    settings = load_settings({}, STORED / "audit.toml")
    assert settings.for_record() == report_gen.load(RUN).audit.settings
    assert (settings.recall_aim, settings.coverage, settings.splits) == (0.8, 0.8, 10)


@pytest.fixture
def output(tmp_path):
    """The folder of runs that `make.py` stored. Their data lies beside it."""
    with tarfile.open(STORED / "runs.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "output"


def verified(output, run):
    return command("verify", output / run, output.parent / DATA_OF[run])


@pytest.mark.parametrize("run", DATA_OF)
def test_a_released_run_verifies_against_its_data_and_draws(output, run):
    done = verified(output, run)
    assert (done.exit_code, done.stderr) == (0, "")
    assert "come out the same again" in done.stdout
    assert command("render", output / run, "--format", "html", "--out", output).exit_code == 0


@pytest.mark.parametrize(
    ("run", "analysis", "group"),
    [
        ("sales-2027-01-02", "performance", {}),
        ("sales-2027-01-02", "thresholds", {"segmento": "Bodega"}),
        ("monthly-2026-12", "performance", {"plan": "Fibre"}),
        ("monthly-2026-12", "history", {}),
        ("small-2027-01-02", "performance", {"shop": "Mall"}),
        ("codes-2027-01-02", "performance", {}),
    ],
)
def test_a_figure_edited_in_a_released_run_still_fails(output, run, analysis, group):
    def flatter(audit):
        wanted = analysis, "recall", group
        figures = audit["estimates"]
        next(f for f in figures if (f["analysis"], f["metric"], f["group"]) == wanted)["value"] = 1

    forge(output / run, flatter)
    done = verified(output, run)
    assert (done.exit_code, f"{analysis} recall" in done.stderr) == (3, True)


def test_a_rule_edited_in_a_released_run_still_fails(output):
    run = shutil.copytree(RUN, output / RUN.name)
    forge(run, lambda audit: audit["approval"].update(status="met"))
    assert "approval status: met in the run" in command("verify", run, SALES).stderr


def test_a_released_run_fails_with_other_data(output):
    assert (
        command("verify", output / "monthly-2026-12", output.parent / "2026-11.csv").exit_code == 3
    )


def test_what_a_changed_method_covers_is_listed_as_not_compared(output):
    def as_judged_then(audit):
        audit["findings"][0]["status"] = "not_applicable"

    forge(output / "sales-2027-01-02", as_judged_then)
    done = verified(output, "sales-2027-01-02")
    assert done.exit_code == 0
    assert "not compared" in done.stdout and "how findings are judged" in done.stdout


def test_a_released_run_whose_earlier_month_has_a_tiny_group_verifies(tmp_path):
    with tarfile.open(STORED / "tiny-group-in-november.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    done = command("verify", tmp_path / "output" / "m-2026-12", tmp_path / "rows.csv")
    assert (done.exit_code, done.stderr) == (0, "")
    assert "counted with a tiny one" in done.stdout


def test_released_runs_serve_as_history(output):
    flags = "--outcome y --score p --group plan --group age --name monthly --period 2026-12"
    data = output.parent / "2026-12.csv"
    assert command("run", data, *flags.split(), "--format", "json", "--out", output).exit_code == 0
    result = report_gen.load(output / "monthly-2026-12-r2")
    assert [month.period for month in result.audit.history.earlier] == ["2026-10", "2026-11"]
    assert ("performance-drop", {}) in [(f.code, f.group) for f in result.flagged]
