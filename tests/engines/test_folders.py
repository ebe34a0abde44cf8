"""A Parquet folder through the command, and what small inputs must not load."""

import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import report_gen
from report_gen.errors import DataError, SettingsError
from report_gen.inputs import limits
from report_gen.inputs.arrays import with_arrays
from tests.support import HEALTHY_OPTIONS, command, healthy

FLAGS = ["--outcome=outcome", "--score=score", "--group=region", "--format=json"]


def test_verify_and_a_second_run_agree_until_the_rows_change(in_duckdb, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TALLIES", 1000)
    folder, out = in_duckdb(pa.table(healthy(3000)))["data"], tmp_path / "out"
    first, second = (command("run", folder, *FLAGS, "--out", out) for _ in range(2))
    assert (first.exit_code, first.stdout) == (0, second.stdout)
    (run,) = out.glob("[!.]*")
    assert "come out the same again" in command("verify", run, folder).stdout
    (folder / "part-1.parquet").unlink()
    assert command("verify", run, folder).exit_code == 3


def test_columns_in_folder_names_and_days_in_their_own_zone(tmp_path, monkeypatch):
    late = pd.Timestamp("2026-03-31 23:00")
    for zone in ("America/Lima", "-05:00", "+05:30"):
        rows = healthy(400).assign(day=late.tz_localize(zone), Region="other")
        rows.loc[:20, "region"] = None
        folder = tmp_path / zone[-2:] / "channel=ignored" / "scored"
        pq.write_to_dataset(pa.table(rows), folder, partition_cols=["region", "channel"])
        tables = []
        for most in (1000, 0):
            monkeypatch.setattr(limits, "FOLDER_ROWS_IN_MEMORY", most)
            result = report_gen.audit(folder, **HEALTHY_OPTIONS, date="day")
            assert result.audit.data.last_day == late.date()
            tables.append(result.table("region", "channel").cases)
        assert tables[0].equals(tables[1]) and len(tables[0]) == 10


def test_a_damaged_part_is_named(in_duckdb):
    folder = in_duckdb(pa.table(healthy(300)))["data"]
    (folder / "part-2.parquet").write_text("cut off")
    with pytest.raises(DataError, match=r"cannot be read as one Parquet table.*part-2"):
        report_gen.audit(folder, **HEALTHY_OPTIONS)


def test_a_missing_extra_is_named(in_duckdb, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(SettingsError, match=r"pip install '\.\[duckdb\]'"):
        report_gen.audit(**in_duckdb(pa.table(healthy(300))), **HEALTHY_OPTIONS)


def test_a_frame_that_answers_to_any_attribute_is_no_sparse_matrix():
    class Lazy:  # as Spark Connect's, which checks a column's name only when the query runs
        def __getattr__(self, name):
            return object()

    frame = Lazy()
    assert with_arrays(frame, {"outcome": "y"})[0] is frame


def test_a_small_folder_loads_no_engine(tmp_path):
    healthy(300).to_parquet(tmp_path / "part.parquet")
    code = (
        "import sys, report_gen;"
        "report_gen.audit(sys.argv[1], outcome='outcome', score='score');"
        "print(*{'duckdb', 'narwhals', 'ibis', 'pyspark'} & sys.modules.keys())"
    )
    ran = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.strip()) == (0, "")
