"""XGBoost, LightGBM and CatBoost: category columns from a CSV file, and their own model files."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.metrics import accuracy_score, mean_absolute_error, recall_score
from sklearn.pipeline import make_pipeline

from report_gen import DataError
from tests.models.data import audit, raw, value
from tests.support import command, stored

FEATURES = ["my x", "region", "size", "code", "branch"]
LIBRARIES = ["xgboost", "lightgbm", "catboost"]


def typed(rows):
    """Categories of text in no sorted order, ordered ones, digits as text, and numbers."""
    return rows.rename(columns={"x": "my x"}).assign(
        region=pd.Categorical(rows.region, ["South", "East", "North"]),
        size=pd.Categorical(np.where(rows.z > 0, "big", "small"), ["small", "big"], ordered=True),
        code=pd.Categorical(np.where(rows.z > 1, "007", "7")),
        branch=pd.Categorical(np.where(rows.x > 1, 30, 4)),
    )


TRAIN = typed(raw(600, 1))
TEST = typed(raw(400, 2)).query("region != 'East'")


def fitted(library, kind="Classifier", target=TRAIN.y):
    module = pytest.importorskip(library)
    if library == "xgboost":
        model = getattr(module, f"XGB{kind}")(n_estimators=5, enable_categorical=True, n_jobs=1)
    elif library == "lightgbm":
        model = getattr(module, f"LGBM{kind}")(n_estimators=9, verbose=-1, n_jobs=1)
    else:
        options = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
        model = getattr(module, f"CatBoost{kind}")(5, cat_features=FEATURES[1:], **options)
    model.fit(TRAIN[FEATURES], target)
    if library == "catboost" and kind == "Classifier" and len(model.classes_) == 2:
        model.set_probability_threshold(0.4)
    return model


def save(model, path):
    getattr(model, "booster_", model).save_model(str(path))
    return path


@pytest.fixture
def files(tmp_path):
    TRAIN.to_csv(tmp_path / "train.csv", index=False)
    TEST.to_csv(tmp_path / "test.csv", index=False)
    return tmp_path


@pytest.mark.parametrize("library", LIBRARIES)
def test_category_columns_come_back_from_a_csv_file(files, library, capfd):
    model = fitted(library)
    result = audit(files / "test.csv", model, train=files / "train.csv", splits=1)
    assert value(result, "mean_score") == pytest.approx(
        model.predict_proba(TEST[FEATURES])[:, 1].mean()
    )
    assert value(result, "recall") == pytest.approx(
        recall_score(TEST.y, model.predict(TEST[FEATURES]))
    )
    assert result.audit.scoring.threshold == (0.4 if library == "catboost" else 0.5)
    facts = result.audit.model
    assert (facts.splits, facts.failures, facts.reproduced) == (1, (), True)
    assert facts.removals[0].effect
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("library", "name"),
    [("xgboost", "m.json"), ("xgboost", "m.ubj"), ("lightgbm", "m.txt"), ("catboost", "m.cbm")],
)
def test_a_native_file_needs_no_trust(files, library, name):
    model = fitted(library)
    path = save(model, files / name)
    options = "--model", path, "--outcome", "y", "--format", "json", "--out", files
    assert (
        command("run", files / "test.csv", *options, "--train", files / "train.csv").exit_code == 0
    )
    run = stored(files)
    found = {f["metric"]: f["value"] for f in run["estimates"] if f["analysis"] == "performance"}
    assert found["recall"] == pytest.approx(recall_score(TEST.y, model.predict(TEST[FEATURES])))
    assert found["mean_score"] == pytest.approx(model.predict_proba(TEST[FEATURES])[:, 1].mean())
    assert run["model"]["skipped"]["stability"] == "native-model"
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    cut = command("run", files / "test.csv", *options)
    assert (cut.exit_code, "could not be loaded" in cut.stderr) == (3, True)


@pytest.mark.parametrize("library", LIBRARIES[:2])
def test_categories_are_found_behind_other_steps(files, library):
    select = make_column_transformer(("passthrough", FEATURES)).set_output(transform="pandas")
    for model in (
        make_pipeline(select, fitted(library)),
        CalibratedClassifierCV(fitted(library), cv=2),
    ):
        expected = model.fit(TRAIN[FEATURES], TRAIN.y).predict_proba(TEST[FEATURES])[:, 1].mean()
        assert value(audit(files / "test.csv", model), "mean_score") == pytest.approx(expected)


def test_a_refit_stops_where_early_stopping_did():
    model = fitted("xgboost").set_params(n_estimators=50, early_stopping_rounds=1, learning_rate=1)
    model.fit(TRAIN[FEATURES], TRAIN.y, eval_set=[(TEST[FEATURES], TEST.y)], verbose=False)
    facts = audit(TEST, model, train=TRAIN, splits=1).audit.model
    assert (facts.splits, facts.failures, facts.reproduced) == (1, (), True)


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    ("kind", "metric", "measure"),
    [("Regressor", "mae", mean_absolute_error), ("Classifier", "accuracy", accuracy_score)],
)
def test_native_files_of_amounts_and_classes(tmp_path, library, kind, metric, measure):
    train, test = (np.digitize(rows["my x"] + rows.z, [-1, 1]) for rows in (TRAIN, TEST))
    model = fitted(library, kind, train)
    result = audit(TEST.assign(y=test), save(model, tmp_path / "model.json"))
    expected = measure(test, np.ravel(model.predict(TEST[FEATURES])))
    assert value(result, metric) == pytest.approx(expected)


def test_categories_that_were_not_stored_come_from_the_training_rows(files):
    xgboost = pytest.importorskip("xgboost")

    def coded(rows):
        codes = rows.region.astype(str).map(["East", "North", "South"].index)
        matrix = np.column_stack([rows["my x"], codes])
        names = {"feature_names": FEATURES[:2], "feature_types": ["float", "c"]}
        return xgboost.DMatrix(matrix, rows.y, enable_categorical=True, **names)

    booster = xgboost.train({"objective": "binary:logistic", "nthread": 1}, coded(TRAIN), 5)
    with pytest.raises(DataError, match="does not store which categories"):
        audit(files / "test.csv", booster)
    result = audit(files / "test.csv", booster, train=files / "train.csv")
    assert value(result, "mean_score") == pytest.approx(booster.predict(coded(TEST)).mean())
