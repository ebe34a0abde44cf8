"""A regression's remedies, and the rows that `decide` and `errors` hand back."""

import sqlite3

import numpy as np
import pandas as pd
import pytest

import report_gen
from benchmarks.simulate_regression import OPTIONS, PLANTED, plant, world
from report_gen.errors import SettingsError
from tests.support import command


def run(table, **options):
    return report_gen.audit(table, **OPTIONS | options)


@pytest.fixture(scope="module")
def low():
    return plant(world("log-normal", 4000, 0), "30% low")


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        ("log-normal", "30% low"),
        ("normal", "shift"),
        ("normal", "too extreme"),
        ("log-normal", "capped"),
    ],
)
def test_the_recommended_correction_helps_on_new_cases_and_is_the_printed_formula(kind, fault):
    result, new = run(plant(world(kind, 4000, 0), fault)), plant(world(kind, 20_000, 1), fault)
    (remedy,) = result.remedies
    assert (remedy.key, remedy.recommended) == ("recalibrate", True)
    rows = result.decide(new, remedy="best")
    before, after = ((rows[name] - rows.y) for name in ("p", "corrected_score"))
    assert (after**2).mean() < 0.98 * (before**2).mean()
    if remedy.gain.metric == "mae":
        assert remedy.gain.low < before.abs().mean() - after.abs().mean() < remedy.gain.high
    assert rows.y.between(rows.interval_low, rows.interval_high).mean() == pytest.approx(
        0.8, abs=0.03
    )
    with sqlite3.connect(":memory:") as database:
        new.to_sql("t", database)
        by_sql = pd.read_sql(f"SELECT {remedy.formula.sql} AS x FROM t", database).x
    database.close()
    assert np.allclose(by_sql, rows.corrected_score)


def test_a_corrected_amount_is_never_negative_where_none_was():
    table = world("count", 3000, 0)
    result = run(table.assign(p=table.p + 2))
    with pytest.warns(UserWarning, match="without an estimate"):
        rows = result.decide(pd.DataFrame({"p": [0.5, 10, None]}), remedy="recalibrate")
    assert rows.corrected_score[0] == 0
    assert rows.corrected_score[1] == pytest.approx(8, abs=0.4)
    assert rows.iloc[2].isna().all()


def test_a_protected_group_gets_no_correction(low):
    result = run(low, protected=["a"])
    assert [cause.group for cause in result.causes] == [PLANTED]
    assert not result.remedies
    with pytest.raises(SettingsError, match="no remedy recalibrate"):
        result.decide(low, remedy="recalibrate")


def test_a_better_challenger_is_recommended_and_decides():
    table = world("normal", 3000, 0)
    table = table.assign(q=(table.p + table.y) / 2)
    result = run(table, challenger="q")
    assert [(r.key, r.recommended) for r in result.remedies] == [("challenger", True)]
    rows = result.decide(table, remedy="best")
    assert rows.recommendation.tolist() == table.q.tolist()
    assert rows.y.between(rows.interval_low, rows.interval_high).mean() == pytest.approx(
        0.8, abs=0.03
    )


def test_close_calls_are_the_intervals_wider_than_the_tolerance(low):
    rows = run(low, tolerance=50).decide(low, hold_close_calls=True)
    assert (rows.recommendation.isna() == (rows.interval_high - rows.p > 50)).all()
    assert 0 < rows.recommendation.isna().mean() < 1
    with pytest.raises(SettingsError, match="--tolerance"):
        run(low).decide(low, hold_close_calls=True)
    with pytest.raises(SettingsError, match="has none"):
        run(low).decide(low, per_group="a")


def test_the_commands_take_a_regression_s_run(low, tmp_path):
    low.to_csv(data := tmp_path / "rows.csv", index=False)
    flags = "--outcome", "y", "--prediction", "p", "--group", "a", "--tolerance", "20%"
    assert (
        command("run", data, *flags, "--out", tmp_path / "out", "--format", "json").exit_code == 0
    )
    (folder,) = (path.parent for path in (tmp_path / "out").glob("*/audit.json"))
    assert command("verify", folder, data).exit_code == 0
    assert (
        command("decide", folder, data, "--to", tmp_path / "d.csv", "--remedy", "best").exit_code
        == 0
    )
    decided = pd.read_csv(tmp_path / "d.csv")
    assert ((decided.corrected_score > decided.p * 1.3) == (decided.a == "a2")).all()
    assert command("errors", folder, data, "--to", tmp_path / "e.csv").exit_code == 0
    wrong = pd.read_csv(tmp_path / "e.csv")
    assert len(wrong) == ((low.a == "a2") & (low.y > low.p)).sum()
    assert wrong.model_error.is_monotonic_decreasing


@pytest.mark.parametrize("audited", ["score", "prediction"])
@pytest.mark.parametrize("named", ["score", "prediction"])
def test_either_option_names_the_new_estimates(low, audited, named):
    result = run(low, **{"score": None, "prediction": None, audited: "p"}, unknown="p=-1")
    new = low[:2].assign(fresh=[7.5, -1])
    with pytest.warns(UserWarning, match="without an estimate got no recommendation: 1"):
        decided = result.decide(new, **{named: "fresh"})
    np.testing.assert_array_equal(decided.recommendation, [7.5, np.nan])


def test_calibration_rows_may_be_arrays(low):
    other = world("log-normal", 1000, 5)
    arrays = other.drop(columns=["y", "p"]), other.y.to_numpy(), other.p.to_numpy()
    options = {"score": None, "prediction": "p"}
    as_arrays, as_frame = (run(low, calibration=rows, **options) for rows in (arrays, other))
    assert as_arrays.audit.intervals == as_frame.audit.intervals
