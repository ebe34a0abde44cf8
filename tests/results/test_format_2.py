"""What users stored in format 2 must open, whole, for ever. These files are never regenerated."""

import json
import tarfile

import pytest

import report_gen
from tests.results.test_format_1 import holds
from tests.support import ROOT, command, text_of


@pytest.fixture(params=["binary", "regression", "multiclass"])
def run(request, tmp_path):
    with tarfile.open(ROOT / "tests" / "data" / "format-2" / "runs.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "output" / f"{request.param}-2026-12"


def test_it_opens_whole_and_draws(run):
    old, result = json.loads((run / "audit.json").read_bytes()), report_gen.load(run)
    assert old["format"] == 2
    assert holds(json.loads(result.audit.to_json()), old)
    assert result.verdict == "fault"
    assert "Fibre" in text_of(result, page_one=True)


def test_it_verifies_and_applies_its_correction(run, tmp_path):
    rows, decided = tmp_path / "rows.csv", tmp_path / "decided.csv"
    verified = command("verify", run, rows)
    assert (verified.exit_code, verified.stderr) == (0, "")
    assert command("decide", run, rows, "--to", decided, "--remedy", "recalibrate").exit_code == 0
    assert "corrected_score" in decided.read_text().partition("\n")[0]
