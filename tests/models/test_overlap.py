import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from report_gen import DataError
from report_gen.cases import Binary, Rows
from report_gen.models.overlap import overlap
from tests.models.data import audit, fitted, raw
from tests.support import command, published

TRAIN, TEST = raw(600, 1), raw(300, 2)
MODEL = fitted(TRAIN)
FOREST = fitted(TRAIN, RandomForestClassifier(20, random_state=0))


def established(train, test):
    sides = (
        Rows(
            outcome=Binary(t.y.to_numpy(bool)),
            count=np.ones(len(t), int),
            features=t.drop(columns="y"),
        )
        for t in (train, test)
    )
    return overlap(*sides).established


@pytest.mark.parametrize("with_train", [True, False])
def test_a_forest_on_its_own_training_rows_is_refused(tmp_path, with_train):
    joblib.dump(FOREST, tmp_path / "forest.joblib")
    TRAIN.sample(frac=1, random_state=0).to_csv(rows := tmp_path / "rows.csv", index=False)
    flags = ["--model", tmp_path / "forest.joblib", "--trust-model", "--out", tmp_path / "out"]
    refused = command("run", rows, "--outcome", "y", *flags, *["--train", rows] * with_train)
    assert refused.exit_code == 3
    assert "training rows" in refused.stderr
    assert not list(tmp_path.glob("out/*/audit.json"))


def test_a_forest_on_new_rows_is_not():
    assert audit(raw(600, 3), FOREST).audit.data.rows_audited == 600


def test_a_few_training_rows_among_the_audited_are_refused():
    with pytest.raises(DataError, match="10 of the 310 audited cases"):
        audit(pd.concat([TEST, TRAIN.head(10)]), MODEL, train=TRAIN)


def test_one_row_is_enough_where_features_are_fine():
    train, test = (t.assign(w=np.random.default_rng(len(t)).random(len(t))) for t in (TRAIN, TEST))
    saved_and_read = train.head(1).astype({"x": "float32"})
    assert established(train, pd.concat([test, saved_and_read]))


def test_calibration_rows_are_checked_too():
    with pytest.raises(DataError, match="calibration cases"):
        audit(TEST, MODEL, train=TRAIN, calibration=TRAIN.head(100))
    with pytest.raises(DataError, match="calibration cases"):
        audit(TRAIN, calibration=TRAIN.head(200))


def test_identifiers_settle_it():
    train, test = TRAIN.assign(key=np.arange(600)), TEST.assign(key=np.arange(300) + 599)
    with pytest.raises(DataError, match=r"1 of the 300 .* --id"):
        audit(test, MODEL, train=train, ids=["key"])


def test_coincidences_are_never_refused():
    rng = np.random.default_rng(0)
    for seed in range(80):
        rows = raw(int(rng.choice([60, 400, 3000])), seed)
        step = rng.choice([0.01, 0.05, 0.3, 1, 5])
        rows[["x", "z"]] = (rows[["x", "z"]] / step).round()
        cut = int(len(rows) * rng.choice([0.2, 0.5, 0.75, 0.9]))
        train, test = rows[:cut], rows[cut:]
        assert not established(train, test)
        assert not established(train.drop_duplicates(), test)
        assert established(train, train)


def test_real_customers_who_look_alike_are_not_refused():
    rows = pd.read_csv(published("telco_churn.csv")).drop(columns="customerID")
    rows["y"] = rows.pop("Churn") == "Yes"
    for seed, cut in enumerate([300, 1000, 3500, 5282, 6500]):
        rows = rows.sample(frac=1, random_state=seed)
        assert not established(rows[:cut], rows[cut:])
    assert established(rows[:5282], rows[5200:])


def test_months_that_were_trained_on_stay_out_of_the_history():
    months = {"2026-01-10": TRAIN, "2026-02-10": raw(300, 3), "2026-03-10": TEST}
    rows = pd.concat([month.assign(day=day) for day, month in months.items()])
    result = audit(rows, MODEL, train=TRAIN, date="day", period="2026-03", name="m").audit
    assert result.model.months_in_training == ("2026-01",)
    periods = {figure.at["period"] for figure in result.estimates if figure.analysis == "history"}
    assert "2026-02" in periods
    assert "2026-01" not in periods
