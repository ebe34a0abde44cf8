"""Folders as their writers leave them. Each is read both in memory and by DuckDB."""

import decimal
import sys
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

import report_gen
from report_gen import DataError, SettingsError, inputs
from report_gen.inputs import limits
from report_gen.settings import Settings

ROWS = pd.DataFrame(
    {"seg": list("ABCD") * 10, "y": [1] * 4 + [0] * 4 + [1, 0] * 16, "n": range(40)}
).assign(p=lambda rows: np.where(rows.y, 0.7, 0.1))
FOUR = dict.fromkeys("ABCD", 10)


@pytest.fixture(params=["in memory", "DuckDB"], autouse=True)
def size(request, monkeypatch):
    if request.param == "DuckDB":
        monkeypatch.setattr(limits, "FOLDER_ROWS_IN_MEMORY", -1)


@pytest.fixture
def folder(tmp_path):
    def folder(*parts, ending=".parquet"):
        for number, part in enumerate(parts):
            pq.write_table(pa.table(part), tmp_path / f"part-{number}{ending}")
        return tmp_path

    return folder


def load(path, **options):
    return inputs.load(path, Settings(outcome="y", score="p", **options))


def sizes(path, group="seg", **options):
    rows = load(path, groups=(group,), **options).rows
    (column,) = rows.groups
    counts = np.bincount(column.codes, rows.count, len(column.labels))
    return dict(zip(column.labels, counts.tolist(), strict=True))


@pytest.mark.parametrize("name", ["Seg", "SEG", " seg"])
def test_a_column_spelt_otherwise_in_one_part(folder, name):
    later = ROWS[20:].rename(columns={"seg": name}).iloc[:, ::-1]
    assert sizes(folder(ROWS[:20], later)) == FOUR


def test_a_column_that_the_first_part_lacks(folder):
    assert sizes(folder(ROWS[:20].drop(columns="seg"), ROWS[20:])) == {"": 20} | dict.fromkeys(
        "ABCD", 5
    )


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", [pa.float32(), pa.float16(), pa.decimal128(5, 4), pa.string()])
def test_scores_of_different_widths(folder, kind, order):
    other = pa.table(ROWS[20:]).replace_schema_metadata()
    other = other.set_column(3, "p", other["p"].cast(kind))
    rows = load(folder(*[ROWS[:20], other][::order])).rows
    assert sorted(set(rows.score)) == [0.1, 0.7]
    assert rows.count[rows.score == 0.7].sum() == 20


@pytest.mark.parametrize("kind", ["int8", "float32", "bool", "str", "category"])
def test_outcomes_of_different_types(folder, kind):
    rows = load(folder(ROWS[:20].astype({"y": kind}), ROWS[20:])).rows
    assert (rows.count.sum(), rows.count[rows.score == 0.7].sum()) == (40, 20)


def test_labels_of_different_types(folder):
    parts = [ROWS[:10].assign(seg=value) for value in (7, 7.0, "7", "007")]
    parts += [ROWS[:10].assign(seg=pd.Categorical(["x"] * 10))]
    assert sizes(folder(*parts)) == {"7": 30, "007": 10, "x": 10}


@pytest.mark.parametrize("kind", [pa.null(), pa.float64(), pa.int32()])
def test_a_column_that_is_all_null_in_the_first_part(folder, kind):
    first = pa.table(ROWS[:8].drop(columns="seg")).append_column("seg", pa.nulls(8, kind))
    assert sizes(folder(first, ROWS)) == {**FOUR, "": 8}


def test_days_of_different_types_and_zones(folder):
    late = pd.Timestamp("2026-03-31 23:00")
    days = (late.date(), late.as_unit("ns"), late.tz_localize("America/Lima"))
    ledger = load(folder(*(ROWS.assign(d=day) for day in days)), date="d").ledger
    assert ledger.first_day == ledger.last_day == late.date()


def test_parts_without_an_ending(folder):
    path = folder(ROWS[:20], ROWS[20:], ROWS[:0], ending="")
    (path / "month_$folder$").touch()
    assert sizes(path) == FOUR
    (path / "more.csv").write_text("y,p\n1,0.5\n")
    with pytest.raises(DataError, match=r"more\.csv is not Parquet"):
        load(path)


@pytest.mark.parametrize(
    "labels", [["007", "7", "010", None], ["a/b", "50%", "é =", "it's"], [1, 2, 3, None]]
)
@pytest.mark.parametrize("writer", ["arrow", "polars"])
def test_values_in_folder_names(tmp_path, labels, writer):
    rows = pa.table(ROWS.drop(columns="seg")).append_column("seg", [labels * 10])
    if writer == "arrow":
        pq.write_to_dataset(rows, tmp_path, partition_cols=["seg"])
    else:
        pl.from_arrow(rows).write_parquet(tmp_path, partition_by="seg")
    assert sizes(tmp_path) == {str(label or ""): 10 for label in labels}


def test_an_id_returns_in_folders_named_for_days(tmp_path):
    days = pd.concat([ROWS.assign(d="2026-02-01"), ROWS.assign(d="2026-03-01")])
    days.to_parquet(tmp_path, partition_cols=["d"], index=False)
    assert sizes(tmp_path, date="d", period="2026-03", ids=("n",)) == FOUR


def test_a_link_to_a_partition_does_not_double_it(tmp_path):
    ROWS.assign(month=3).to_parquet(tmp_path, partition_cols=["month"])
    (tmp_path / "latest").symlink_to("month=3")
    assert sizes(tmp_path, "month") == {"3": 40}


def test_decimals_uuids_and_bytes(folder):
    ids = [uuid.UUID(int=7919**9 * (n % 20)).bytes for n in range(40)]
    rows = pa.table(
        {
            "p": [0.1, 0.7] * 20,
            "y": pa.array(map(decimal.Decimal, [0, 1] * 20), pa.decimal128(38, 9)),
            "seg": pa.array(map(decimal.Decimal, ["10", "1.5"] * 20), pa.decimal128(9, 2)),
            "uuid": pa.array(ids, pa.uuid()),
            "hash": pa.array(ids, pa.binary()),
        }
    )
    path = folder(rows)
    for data in (path, path / "part-0.parquet", rows):
        for key in ("uuid", "hash"):
            assert sizes(data, ids=(key,)) == {"1.5": 10, "10": 10}
    assert sizes(path, "uuid")[str(uuid.UUID(bytes=ids[1]))] == 2


def test_a_delta_table_gives_its_current_rows(tmp_path):
    for _ in range(2):
        write_deltalake(tmp_path, ROWS, mode="overwrite", partition_by=["seg"])
    DeltaTable(tmp_path).delete("n < 2")
    assert sizes(tmp_path) == FOUR | {"A": 9, "B": 9}
    assert len({load(tmp_path, groups=("seg",)).ledger.fingerprint for _ in range(4)}) == 1
    with pytest.raises(DataError, match="Name the table's own folder"):
        load(tmp_path / "seg=A")


def test_a_delta_table_names_its_extra_and_its_damage(tmp_path, monkeypatch):
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(DataError, match="cannot be read as a Delta table"):
        load(tmp_path)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(SettingsError, match=r"pip install '\.\[delta\]'"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("Iceberg", "metadata/00001-a.metadata.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
        ("DuckLake", "data/ducklake-1-delete.parquet"),
    ],
)
def test_other_table_formats_are_named(tmp_path, name, mark):
    for file in ("data/a.parquet", mark):
        (tmp_path / "t" / file).parent.mkdir(parents=True, exist_ok=True)
        ROWS.to_parquet(tmp_path / "t" / file)
    for path in (tmp_path, tmp_path / "t", tmp_path / "t" / "data"):
        with pytest.raises(DataError, match=f"{name} table.*Export the current rows"):
            report_gen.audit(path, outcome="y", score="p")
