"""XGBoost, LightGBM and CatBoost: category columns from a CSV file, and their own model files."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score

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
