"""What users stored in format 1 must open, whole, for ever. These files are never regenerated."""

import gzip
import json

import jsonschema
import pytest

import report_gen
from report_gen.settings import load_settings
from scripts.schema import schema_text
from tests.support import ROOT, SALES, command, text_of

STORED = ROOT / "tests" / "data" / "format-1"
RUN = STORED / "sales-2026-12"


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
    assert "Bodega (segment): it misses most buyers." in text_of(result, page_one=True)
    assert result.save(tmp_path / "a.xlsx", language="es").stat().st_size > 0


def test_its_settings_and_findings_fit_the_schema(path):
    old = json.loads(path.read_text(encoding="utf-8"))
    jsonschema.validate(old | {"estimates": old["estimates"][::25]}, json.loads(schema_text()))


def test_its_run_folder_verifies_and_decides(tmp_path):
    assert command("verify", RUN).exit_code == 0
    assert command("decide", RUN, SALES, "--to", tmp_path / "new.csv").exit_code == 0


def test_its_settings_file_means_what_it_meant():
    settings = load_settings({}, STORED / "audit.toml")
    assert settings.for_record() == report_gen.load(RUN).audit.settings
    assert (settings.target_recall, settings.coverage, settings.splits) == (0.8, 0.8, 10)
