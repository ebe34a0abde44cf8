import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import report_gen
from report_gen import DataError, SettingsError
from tests.models.data import FEATURES, audit, fitted, raw, value
from tests.support import command, stored

TRAIN, TEST = raw(600, 1), raw(300, 2)
MODEL = fitted(TRAIN)
SCORES = MODEL.predict_proba(TEST[FEATURES])[:, 1]
AUC = pytest.approx(roc_auc_score(TEST.y, SCORES))


def run(folder, model, *flags):
    TEST.to_csv(folder / "test.csv", index=False)
    options = "--outcome", "y", "--format", "json", "--out", folder
    return command("run", folder / "test.csv", "--model", model, *options, *flags)


def test_a_model_gives_the_audit_of_its_own_scores():
    scored = report_gen.audit(TEST, outcome="y", score=SCORES, groups=["region"])
    assert audit(TEST, MODEL).audit.estimates == scored.audit.estimates


@pytest.mark.parametrize(
    ("trained", "written", "options"),
    [
        (("stay", "leave"), ("stay", "leave"), {"positive": "leave"}),
        ((1, 0), (1, 0), {"positive": 0}),
        ((0, 1), ("No", "Sí"), {}),
        ((False, True), (0.0, 1.0), {}),
        (("no", "yes"), (0, 1), {}),
        ((1, 0), ("good", "bad"), {"positive": "bad", "model_positive": 0}),
    ],
)
@pytest.mark.parametrize("last", [LogisticRegression, LinearSVC])
def test_the_right_class_is_scored_and_refitted(trained, written, options, last):
    model = fitted(TRAIN, last(), np.array(trained)[TRAIN.y])
    train, test = (rows.assign(y=np.array(written)[rows.y]) for rows in (TRAIN, TEST))
    result = audit(test, model, train=train, splits=1, groups=[], **options)
    says_yes = model.predict(TEST[FEATURES]) == trained[1]
    assert value(result, "recall") == pytest.approx(recall_score(TEST.y, says_yes))
    assert value(result, "auc") > 0.75
    assert value(result, "auc_mean", analysis="stability") > 0.75
    assert result.audit.scoring.kind == ("score" if last is LinearSVC else "probability")


@pytest.mark.parametrize(("written", "positive"), [(("good", "bad"), "bad"), ((2, 1), 1)])
def test_the_class_is_never_guessed(written, positive):
    with pytest.raises(SettingsError, match="--model-positive"):
        audit(TEST.assign(y=np.array(written)[TEST.y]), MODEL, positive=positive)


@pytest.mark.parametrize(
    "last",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.3),
        TunedThresholdClassifierCV(LogisticRegression(), scoring="f1", cv=2, thresholds=9),
        VotingClassifier([("a", LogisticRegression())]),
    ],
)
def test_the_decision_is_the_models_own(last):
    model = fitted(TRAIN, last)
    expected = model.predict(TEST[FEATURES]).mean()
    assert value(audit(TEST, model), "selection_rate") == pytest.approx(expected)


def test_a_model_fitted_on_arrays():
    x, new = TRAIN[["x", "z"]].to_numpy(), TEST[["x", "z"]].to_numpy()
    swap = FunctionTransformer(lambda matrix: matrix[:, ::-1])
    model = make_pipeline(StandardScaler(), swap, LogisticRegression()).fit(x, TRAIN.y)
    auc = pytest.approx(roc_auc_score(TEST.y, model.predict_proba(new)[:, 1]))
    assert value(audit(TEST, model), "auc") == auc
    assert value(audit(TEST[["y", "z", "x", "region"]], model, features=["x", "z"]), "auc") == auc
    arrays = {"outcome": TEST.y.to_numpy(), "groups": [TEST.region], "train": (x, TRAIN.y)}
    result = audit(new, model, splits=2, **arrays)
    assert value(result, "auc") == auc
    assert result.audit.model.splits == 2
    assert result.audit.model.columns_not_in_training == ("region",)
    with pytest.raises(SettingsError, match="--feature"):
        audit(TEST.assign(more=1.0), model)


def test_a_model_of_free_text():
    rows = TEST.assign(note=np.where(TEST.x > 0, "very keen", "not today"))
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(rows.note, rows.y)
    result = audit(rows, model, features=["note"])
    assert value(result, "auc") == pytest.approx(roc_auc_score(rows.y, rows.x > 0))


def test_features_reach_the_model_as_it_learnt_them(tmp_path):
    rows = TEST.assign(zip=np.where(TEST.x > 0, "007", "070"))
    rows.loc[rows.z > 0, "region"] = rows.region.str.upper()
    prepare = make_column_transformer((OneHotEncoder(), ["zip", "region"]))
    model = make_pipeline(prepare, LogisticRegression()).fit(rows[["zip", "region"]], rows.y)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    result = audit(tmp_path / "rows.csv", model)
    assert value(result, "mean_score") == pytest.approx(model.predict_proba(rows)[:, 1].mean())
    assert len(result.table("region")) == 3


def test_neither_the_model_nor_the_frames_nor_the_global_seed_change():
    model = fitted(TRAIN, RandomForestClassifier(3, max_depth=3))
    frames = TRAIN.copy(), TEST.copy()

    def state():
        return joblib.hash(model), joblib.hash(np.random.mtrand._rand.get_state())

    before = state()
    first, second = (audit(frames[1], model, train=frames[0], splits=2) for _ in range(2))
    assert state() == before
    assert first.audit == second.audit
    pd.testing.assert_frame_equal(frames[0], TRAIN)
    pd.testing.assert_frame_equal(frames[1], TEST)


@pytest.mark.parametrize(
    ("model", "error", "words"),
    [
        (LogisticRegression(), SettingsError, "not fitted"),
        (StandardScaler().fit(TRAIN[["x"]]), SettingsError, "not a classifier or a regressor"),
        (LogisticRegression().fit(TRAIN[["x", "y"]], TRAIN.y), DataError, "takes the outcome"),
        (fitted(TRAIN[TRAIN.region != "East"]), DataError, "could not score"),
    ],
)
def test_an_unusable_model_gets_a_message(model, error, words):
    with pytest.raises(error, match=words):
        audit(TEST, model)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["model.pkl", "model.joblib", "model.skops"])
def test_a_pickle_is_not_run_without_leave(tmp_path, name):
    (tmp_path / name).write_bytes(pickle.dumps(Touches(tmp_path / "ran")))
    assert run(tmp_path, tmp_path / name).exit_code == (3 if name.endswith("skops") else 2)
    (tmp_path / "audit.toml").write_text("trust_model = true")
    assert run(tmp_path, tmp_path / name, "--config", tmp_path / "audit.toml").exit_code == 2
    assert not (tmp_path / "ran").exists()


def test_saved_models_load(tmp_path):
    joblib.dump(MODEL, tmp_path / "model.joblib")
    skops.io.dump(MODEL, tmp_path / "model.skops")
    for name, *flags in (["model.joblib", "--trust-model"], ["model.skops"]):
        assert run(tmp_path, tmp_path / name, *flags).exit_code == 0
        figures = stored(tmp_path)["estimates"]
        assert next(f["value"] for f in figures if f["metric"] == "auc") == AUC
        assert str(tmp_path) not in str(stored(tmp_path))


def test_a_skops_file_with_other_types_is_refused(tmp_path):
    skops.io.dump(make_pipeline(FunctionTransformer(print), MODEL), tmp_path / "model.skops")
    refused = run(tmp_path, tmp_path / "model.skops")
    assert refused.exit_code == 2
    assert "builtins.print" in refused.stderr


def test_decide_scores_new_rows_with_the_model():
    decided = audit(TEST, MODEL).decide(TEST.drop(columns="y"))
    answered = decided.recommendation.isin(["yes", "no"]).to_numpy()
    assert answered.mean() > 0.5
    assert ((decided.recommendation == "yes") == (SCORES >= 0.5))[answered].all()


def test_calibration_rows_need_scores_but_no_decisions():
    rows = TEST.assign(taken=TEST.x > 0)
    result = audit(rows, MODEL, prediction="taken", calibration=raw(300, 5))
    assert value(result, "selection_rate") == pytest.approx(rows.taken.mean())
    assert any(figure.analysis == "abstention" for figure in result.audit.estimates)
    with pytest.raises(SettingsError, match="needs --score or --model"):
        audit(rows, None, prediction="taken", calibration=raw(300, 5))
