"""A model with weights, a reference, rows without outcomes, and a fitted challenger."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

import report_gen
from report_gen import DataError, SettingsError
from tests.models.data import FEATURES, audit, fitted, raw, value
from tests.support import text_of


def weighted(rows):
    return rows.assign(w=np.where(rows.y == 0, 6.0, 1.0) * np.where(rows.z > 0, 3, 1))


TRAIN, TEST = weighted(raw(900, 1)), weighted(raw(450, 2))
MODEL = fitted(TRAIN)
SECOND = LogisticRegression().fit(TRAIN[["z", "x"]], TRAIN.y)


@pytest.mark.parametrize(
    "last", [LogisticRegression(), GridSearchCV(LogisticRegression(), {}, cv=2)]
)
def test_refits_learn_and_are_measured_with_the_weights(last):
    result = audit(TEST, fitted(TRAIN, last), train=TRAIN, weight="w", splits=1)
    train, test = (rows[rows.region == "South"] for rows in (TRAIN, TEST))
    own = clone(MODEL).fit(
        train[FEATURES], train.y, logisticregression__sample_weight=train.w / train.w.mean()
    )
    auc = roc_auc_score(test.y, own.predict_proba(test[FEATURES])[:, 1], sample_weight=test.w)
    assert value(result, "auc", "South", "specialists", {"model": "own"}) == pytest.approx(auc)
    assert (result.audit.model.fitted_with_weights, result.audit.model.failures) == (True, ())


def test_the_baseline_learns_the_weighted_risk_at_any_scale():
    first, second = (
        audit(TRAIN.assign(w=TRAIN.w * k), weight="w", splits=2, threshold=0.2) for k in (1, 1000)
    )
    assert value(first, "calibration_gap") == pytest.approx(0, abs=0.04)
    assert "w" not in first.audit.model.features
    for metric, analysis in (("mean_score", "performance"), ("auc_mean", "stability")):
        assert value(first, metric, None, analysis) == pytest.approx(
            value(second, metric, None, analysis)
        )


def test_it_is_said_where_a_fit_cannot_take_the_weights():
    result = audit(TEST, fitted(TRAIN, KNeighborsClassifier(15)), train=TRAIN, weight="w", splits=1)
    assert (result.audit.model.fitted_with_weights, result.audit.model.splits) == (False, 1)
    assert "learnt without the weights" in text_of(result)
    facts = audit(TEST, MODEL, train=TRAIN.drop(columns="w"), weight="w", splits=1).audit.model
    assert facts.skipped == {"stability": "no-training-weights"}


@pytest.mark.parametrize("current", ["column", "points", "model", "baseline"])
def test_a_fitted_challenger_gives_the_figures_of_its_scores(tmp_path, current):
    scores = MODEL.predict_proba(TEST[FEATURES])[:, 1]
    rows = TEST.assign(y=TEST.y.mask(TEST.index % 9 == 0), old=scores)
    options = {
        "column": {"score": "old", "model": None},
        "points": {"score": "old", "model": None, "lower_is_positive": True, "threshold": 400},
        "model": {"model": MODEL},
        "baseline": {"features": FEATURES},
    }[current]
    direction = "opposite" if current == "points" else None
    rows = rows.assign(old=500 - 200 * scores) if direction else rows
    rows.to_csv(tmp_path / "rows.csv", index=False)
    result = audit(tmp_path / "rows.csv", challenger=SECOND, **options)
    column = rows.assign(new=SECOND.predict_proba(rows[["z", "x"]])[:, 1])
    expected = audit(column, challenger="new", challenger_direction=direction, **options)
    pd.testing.assert_frame_equal(*(r.table(analysis="challenger") for r in (result, expected)))
    assert result.audit.settings.challenger == "LogisticRegression"


def test_a_fitted_challenger_is_checked_like_the_model():
    seen = RandomForestClassifier(9, random_state=0).fit(TEST[["x", "z"]], TEST.y)
    with pytest.raises(DataError, match=r"The challenger: .*training rows"):
        audit(TEST, MODEL, challenger=seen)
    with pytest.raises(SettingsError, match="direction is known"):
        audit(TEST, MODEL, challenger=SECOND, challenger_direction="same")


def test_rows_without_outcomes_are_scored_and_challenged():
    model = fitted(TRAIN, KNeighborsClassifier(4))
    result = report_gen.audit(
        TEST.drop(columns="y"), model=model, challenger=SECOND, groups=["region"]
    )
    own = model.predict(TEST[FEATURES]) == 1
    other = SECOND.predict_proba(TEST[["z", "x"]])[:, 1] >= result.audit.challenger.threshold
    assert value(result, "selection_rate", None, "challenger") == pytest.approx(own.mean())
    assert value(result, "to_yes", None, "challenger") == (other & ~own).sum()
    assert "differently" in text_of(result)


def test_a_reference_that_the_model_learnt_from_is_said_to_flatter_it():
    result = audit(TEST, MODEL, train=TRAIN, reference=TRAIN)
    assert "flatters it there" in text_of(result, page_one=True)
    assert not audit(
        TEST, MODEL, train=TRAIN, reference=raw(300, 7)
    ).audit.model.reference_in_training
    forest = fitted(TRAIN, RandomForestClassifier(9, random_state=0))
    with pytest.raises(DataError, match="reference rows include the model's training rows"):
        audit(TEST, forest, reference=TRAIN)


@pytest.mark.filterwarnings("ignore:The run does not recommend")
def test_decide_switches_to_a_fitted_challenger():
    result, new = audit(TEST, SECOND, challenger=MODEL), raw(200, 9).drop(columns="y")
    cut = next(remedy.threshold for remedy in result.audit.remedies if remedy.key == "challenger")
    says_yes = result.decide(new, remedy="challenger").recommendation == "yes"
    assert (says_yes == (MODEL.predict_proba(new[FEATURES])[:, 1] >= cut)).all()


def test_a_quarter_that_was_trained_on_or_cannot_be_scored_is_left_out_whole(tmp_path):
    days = {"2026-01": 3, "2026-02": 4, "2026-04": 5, "2026-05": 6, "2026-08": 7, "2026-11": 8}
    months = {month: raw(200, seed).assign(day=f"{month}-15") for month, seed in days.items()}
    months["2026-04"].loc[0, "x"] = np.nan
    rows, train = pd.concat(months.values()), pd.concat([raw(400, 1), months["2026-01"]])
    options = {"date": "day", "period": "2026-Q4", "name": "m", "out": tmp_path}
    found = audit(rows, fitted(train), train=train, **options).audit
    assert found.model.months_in_training == ("2026-Q1",)
    assert [(each.period, each.differs_in) for each in found.history.unlike] == [
        ("2026-Q2", "features")
    ]
    assert {figure.at["period"] for figure in found.estimates if figure.analysis == "history"} == {
        "2026-Q3",
        "2026-Q4",
    }
