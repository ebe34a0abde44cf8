import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit, logit

import report_gen
from report_gen import SettingsError
from tests.support import HEALTHY_OPTIONS, command, healthy

FLAGS = "--outcome", "outcome", "--score", "score", "--group", "region", "--format", "json"


@pytest.fixture(scope="module")
def frame():
    rows = healthy(4000, seed=1).assign(code=lambda f: [f"{place:05}" for place in f.index])
    return rows.assign(score=expit(logit(rows.score) - 1.2 * (rows.region == "East")))


def behind(frame):
    return frame[(frame.region == "East") & (frame.outcome == 1)].sort_values("score")


def test_the_rows_of_the_fault_come_worst_first_as_they_were_written(frame, tmp_path):
    data, to = tmp_path / "data.csv", tmp_path / "errors.csv"
    frame.assign(outcome=frame.outcome.mask(frame.index % 50 == 0)).to_csv(data, index=False)
    command("run", data, *FLAGS, "--out", tmp_path / "runs")
    run = next(tmp_path.glob("runs/*/audit.json")).parent
    assert command("errors", run, data, "--to", to).exit_code == 0
    found, expected = pd.read_csv(to, dtype={"code": str}), behind(frame[frame.index % 50 > 0])
    assert found.code.tolist() == expected.code.tolist()
    assert set(found.cause) == {"calibration-gap (too_low): region = East"}
    np.testing.assert_allclose(found.model_error, 1 - expected.score)
    for target in (run / "errors.csv", data):
        assert command("errors", run, data, "--to", target).exit_code == 2
    assert not (run / "errors.csv").exists()
    assert len(report_gen.load(run).errors(data)) == len(found)
    with pytest.raises(SettingsError, match="keeps no rows"):
        report_gen.load(run).errors()


def test_a_frame_keeps_its_kind_and_its_index(frame):
    indexed = frame.set_index("code")
    result = report_gen.audit(indexed, **HEALTHY_OPTIONS)
    assert result.errors().index.tolist() == behind(frame).code.tolist()
    assert result.errors(pl.from_pandas(frame))["code"].to_list() == behind(frame).code.tolist()


def test_only_the_audited_month_is_listed(frame, tmp_path):
    months = pd.concat([frame.assign(day="2026-01-15"), frame.assign(day="2026-02-15")])
    options = {"date": "day", "period": "2026-02", "name": "m", "out": str(tmp_path)}
    found = report_gen.audit(months, **HEALTHY_OPTIONS, **options).errors()
    assert (set(found.day), len(found)) == ({"2026-02-15"}, len(behind(frame)))


def test_a_weak_spot_gives_the_rows_of_its_slice():
    frame = healthy(12_000).assign(tenure=lambda f: f.index % 60)
    frame["score"] = expit(logit(frame.score) + 1.5 * (frame.tenure < 10))
    found = report_gen.audit(frame, search=["tenure"], **HEALTHY_OPTIONS).errors()
    spot = found[found.cause.str.startswith("weak-spot (too_high): tenure")]
    assert len(spot) > 500 and spot.tenure.max() < 12 and not spot.outcome.any()


def test_a_models_rows_come_with_its_score(frame):
    from sklearn.linear_model import LogisticRegression

    rows = frame.assign(x=logit(frame.score)).drop(columns="score")
    model = LogisticRegression().fit(rows[["x"]], rows.outcome)
    result = report_gen.audit(rows, outcome="outcome", model=model, groups=["region"], splits=0)
    found = result.errors()
    np.testing.assert_allclose(found.model_score, model.predict_proba(found[["x"]])[:, 1])
    assert "East" in set(found.region)


def test_no_fault_gives_no_rows_and_says_so():
    with pytest.warns(UserWarning, match="found no fault"):
        found = report_gen.audit(healthy(500), **HEALTHY_OPTIONS).errors()
    assert (len(found), "cause" in found) == (0, True)


def test_a_fitted_challenger_is_not_needed_again(frame):
    from sklearn.linear_model import LogisticRegression

    second = LogisticRegression().fit(frame[["score"]], frame.outcome)
    result = report_gen.audit(frame, challenger=second, **HEALTHY_OPTIONS)
    assert result.errors().code.tolist() == behind(frame).code.tolist()


def test_the_rows_come_from_the_sheet_that_was_audited(frame, tmp_path):
    path, rows = tmp_path / "book.xlsx", frame[:1500]
    with pd.ExcelWriter(path) as book:
        frame[["code", "score"]][::-1].to_excel(book, sheet_name="All scores", index=False)
        rows.to_excel(book, sheet_name="Audited", index=False)
    found = report_gen.audit(path, **HEALTHY_OPTIONS).errors()
    assert found.code.tolist() == behind(rows).code.tolist()
