"""The audit is of the model's own decisions, on features as it learnt them."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC

from tests.models.data import audit, raw, value

TRAIN, TEST = raw(400, 1), raw(300, 2)
X = ["x", "z"]


def low_bar(**options):
    return FixedThresholdClassifier(LogisticRegression(), threshold=0.25, **options)


class Overruled(LogisticRegression):
    """A business rule on top of the scores, which no threshold can give."""

    def predict(self, table):
        return super().predict(table) * (table.z < 1).to_numpy()


MODELS = {
    "neighbours": (lambda: KNeighborsClassifier(4), 0.51),
    "forest": (lambda: RandomForestClassifier(4, random_state=0), 0.51),
    "search": (lambda: GridSearchCV(low_bar(), {}, cv=2), 0.25),
    "frozen": (lambda: FrozenEstimator(low_bar().fit(TRAIN[X], TRAIN.y)), 0.25),
    "other-class": (lambda: low_bar(pos_label=0), 0.75),
    "margins": (lambda: low_bar(response_method="decision_function"), ...),
    "tuned": (lambda: TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=7), ...),
    "svc": (lambda: SVC(probability=True, class_weight={1: 3}, random_state=0), ...),
    "svc-margins": (lambda: SVC(), 0),
    "calibrated": (lambda: CalibratedClassifierCV(SVC(), cv=2), 0.5),
    "overruled": (Overruled, None),
}


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", MODELS)
def test_the_decisions_are_those_of_predict(name):
    make, threshold = MODELS[name]
    model = make().fit(TRAIN[X], TRAIN.y)
    own = model.predict(TEST[X])
    for positive in (0, 1):
        result = audit(TEST, model, positive=positive)
        assert value(result, "recall") == pytest.approx(
            recall_score(TEST.y, own, pos_label=positive)
        )
        assert value(result, "selection_rate") == pytest.approx(np.mean(own == positive))
    assert threshold is ... or result.audit.scoring.threshold == threshold
    new = raw(200, 3)
    answers = result.decide(new.drop(columns="y")).recommendation
    answered = answers.isin(["yes", "no"]).to_numpy()
    assert answered.mean() > 0.25
    assert ((answers == "yes") == model.predict(new[X]))[answered].all()


def test_a_threshold_overrides_predict():
    model = KNeighborsClassifier(4).fit(TRAIN[X], TRAIN.y)
    expected = np.mean(model.predict_proba(TEST[X])[:, 1] >= 0.5)
    assert value(audit(TEST, model, threshold=0.5), "selection_rate") == pytest.approx(expected)
    assert expected > model.predict(TEST[X]).mean() + 0.1


def test_earlier_months_and_refits_decide_as_the_model_does(tmp_path):
    model = KNeighborsClassifier(4).fit(TRAIN[X], TRAIN.y)
    earlier = raw(300, 4).assign(day="2026-10-15")
    rows = pd.concat([earlier, TEST.assign(day="2026-11-15")])
    options = {"date": "day", "period": "2026-11", "name": "m", "out": tmp_path}
    result = audit(rows, model, train=TRAIN, splits=1, **options)
    then = value(result, "recall", None, "history", {"period": "2026-10"})
    assert then == pytest.approx(recall_score(earlier.y, model.predict(earlier[X])))
    pool = pd.concat([TRAIN, TEST]).sort_values([*X, "y"])
    train, test = train_test_split(pool, test_size=300, stratify=pool.y, random_state=1)
    again = KNeighborsClassifier(4).fit(train[X], train.y).predict(test[X])
    assert value(result, "recall_mean", None, "stability") == pytest.approx(
        recall_score(test.y, again)
    )


def plans(rows):
    """`None` is a plan that goes with a yes, and some plans are blank."""
    plan = np.where(rows.x > 0.3, "None", np.where(rows.region == "South", "Plus", "Basic"))
    text = rows.assign(plan=np.where(rows.z < -1, "", plan), k=np.where(rows.x < 0, "NULL", "2"))
    return text.to_csv(index=False)


def encoded(*steps):
    return make_pipeline(
        make_column_transformer((make_pipeline(*steps), ["plan"])), LogisticRegression()
    )


def by_hand(table):
    return np.column_stack([table.plan == "None", table.plan.isna(), table.plan == "Plus"])


@pytest.mark.parametrize("keep_default_na", [True, False])
@pytest.mark.parametrize(
    "make",
    [
        lambda: encoded(OneHotEncoder(handle_unknown="ignore")),
        lambda: encoded(OneHotEncoder()),
        lambda: encoded(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="first")),
        lambda: encoded(SimpleImputer(strategy="constant", fill_value="?"), OneHotEncoder()),
        lambda: make_pipeline(FunctionTransformer(by_hand), LogisticRegression()),
        lambda: HistGradientBoostingClassifier(max_iter=20, categorical_features=["plan"]),
    ],
)
def test_none_reaches_the_model_as_it_learnt_it(tmp_path, make, keep_default_na):
    train, test = (
        pd.read_csv(io.StringIO(plans(rows)), keep_default_na=keep_default_na)
        for rows in (TRAIN, TEST)
    )
    model = make().fit(train[["plan"]], train.y)
    (tmp_path / "test.csv").write_text(plans(TEST))
    result = audit(tmp_path / "test.csv", model)
    assert value(result, "mean_score") == pytest.approx(
        model.predict_proba(test[["plan"]])[:, 1].mean()
    )
    assert value(result, "recall") == pytest.approx(
        recall_score(test.y, model.predict(test[["plan"]]))
    )
    answers = result.decide(tmp_path / "test.csv").recommendation
    answered = answers.isin(["yes", "no"]).to_numpy()
    assert ((answers == "yes") == model.predict(test[["plan"]]))[answered].all()


def test_a_mark_for_missing_among_numbers_is_missing(tmp_path):
    rows = pd.read_csv(io.StringIO(plans(TEST)))
    model = HistGradientBoostingClassifier(max_iter=5).fit(rows[["k"]], rows.y)
    (tmp_path / "test.csv").write_text(plans(TEST).replace("NULL", "<NA>"))
    expected = model.predict_proba(rows[["k"]])[:, 1].mean()
    assert value(audit(tmp_path / "test.csv", model), "mean_score") == pytest.approx(expected)
