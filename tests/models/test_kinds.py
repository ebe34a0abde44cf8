"""Regressors and models of several classes: the user's own, the baseline, and a challenger."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, mean_absolute_error
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from statsmodels.stats.contingency_tables import mcnemar

from report_gen import DataError, SettingsError, report
from report_gen.pipeline.model.new_rows import score_new_rows
from report_gen.results import FigureIndex
from report_gen.settings import Settings
from tests.models.data import FEATURES, audit, raw, value
from tests.support import text_of

NAMES = np.array(["mid", "low", "high"])


def rows_of(task, n, seed):
    """x works the other way in South, which one linear model cannot learn."""
    rows = raw(n, seed)
    pull = rows.x * np.where(rows.region == "South", -2, 2) + 2 * (rows.region == "North")
    pull += np.random.default_rng(seed + 100).normal(size=n)
    if task == "regression":
        return rows.assign(y=100 + 10 * pull)
    return rows.assign(y=NAMES[np.where(pull < -0.5, 1, np.where(pull > 1.5, 2, 0))])


def pipeline(last):
    encode = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(
        make_column_transformer((encode, ["region"]), remainder="passthrough"), last
    )


class Kind:
    def __init__(self, task, last, metric, measure):
        self.task, self.metric, self.measure = task, metric, measure
        self.train, self.test = rows_of(task, 900, 1), rows_of(task, 450, 2)
        self.model = pipeline(last).fit(self.train[FEATURES], self.train.y)

    def refitted(self, train, test):
        model = clone(self.model).fit(train[FEATURES], train.y)
        return self.measure(test.y, model.predict(test[FEATURES]))


AMOUNTS = Kind("regression", LinearRegression(), "mae", mean_absolute_error)
CLASSES = Kind("multiclass", LogisticRegression(), "accuracy", accuracy_score)
each_kind = pytest.mark.parametrize("kind", [AMOUNTS, CLASSES], ids=lambda kind: kind.task)


@each_kind
def test_the_model_and_its_refits_match_a_plain_script(kind):
    train, test, metric = kind.train, kind.test, kind.metric
    result = audit(test, kind.model, train=train, splits=2)
    assert result.audit.scoring.task == kind.task
    without = {"without": "region"}
    own = kind.measure(test.y, kind.model.predict(test[FEATURES]))
    assert value(result, f"{metric}_with", None, "ablation", without) == pytest.approx(own)
    blind = kind.refitted(*(rows.assign(region="East") for rows in (train, test)))
    assert value(result, metric, None, "ablation", without) == pytest.approx(blind)
    south = kind.refitted(*(rows[rows.region == "South"] for rows in (train, test)))
    assert value(result, metric, "South", "specialists", {"model": "own"}) == pytest.approx(south)
    assert {s.group["region"]: s.verdict for s in result.audit.model.specialists}["South"] == "own"
    pool = pd.concat([train, test]).sort_values(FEATURES)
    codes = pool.y.map(result.audit.data.classes.index) if kind is CLASSES else None
    splits = [
        kind.refitted(*train_test_split(pool, test_size=450, stratify=codes, random_state=seed))
        for seed in (1, 2)
    ]
    assert value(result, f"{metric}_mean", None, "stability") == pytest.approx(np.mean(splits))


@each_kind
def test_the_baseline_learns_that_kind_of_outcome(kind):
    result = audit(kind.test, train=kind.train, splits=1, task=kind.task)
    found = value(result, f"{kind.metric}_with", None, "ablation", {"without": "region"})
    assert found == pytest.approx(kind.refitted(kind.train, kind.test), rel=0.02)
    assert audit(kind.train, task=kind.task).audit.data.rows_audited == 225


@each_kind
def test_a_groups_gap_is_seen_again_in_every_split(kind):
    facts = audit(rows_of(kind.task, 3000, 3), task=kind.task, splits=2).audit.model
    code = "error-gap" if kind is AMOUNTS else "accuracy-gap"
    repeats = {(r.code, *r.group.values()): (r.held, r.splits) for r in facts.repeats}
    assert repeats[code, "South"] == (2, 2)


@each_kind
def test_training_rows_and_leaks_are_found(kind):
    with pytest.raises(DataError, match="match the model's training rows"):
        audit(pd.concat([kind.test, kind.train[:99]]), kind.model, train=kind.train)
    after = kind.test.y * 1.18 if kind is AMOUNTS else kind.test.y + " desk"
    result = audit(kind.test.assign(after=after), task=kind.task)
    assert [leak.feature for leak in result.audit.model.leaks] == ["after"]
    assert not audit(kind.test, task=kind.task).audit.model.leaks


def test_a_forest_of_amounts_betrays_its_training_rows():
    rows = AMOUNTS.train
    model = RandomForestRegressor(3, random_state=0).fit(rows[["x", "z"]], rows.y)
    with pytest.raises(DataError, match="include the model's training rows"):
        audit(rows, model)


@each_kind
@pytest.mark.parametrize("fitted", [False, True])
def test_the_challenger_is_compared_case_by_case(kind, fitted):
    test = kind.test
    other = clone(kind.model[-1]).fit(kind.train[["z"]], kind.train.y)
    old, new = kind.model.predict(test[FEATURES]), other.predict(test[["z"]])
    result = audit(test.assign(new=new), kind.model, challenger=other if fitted else "new")
    change = FigureIndex(result.audit.estimates).estimate(
        f"{kind.metric}_difference", {}, "challenger"
    )
    assert change.value == pytest.approx(kind.measure(test.y, new) - kind.measure(test.y, old))
    if kind is AMOUNTS:
        expected = ttest_rel(abs(new - test.y), abs(old - test.y)).confidence_interval()
        assert (change.low, change.high) == pytest.approx(expected)
    else:
        expected = mcnemar(pd.crosstab(old == test.y, new == test.y)).pvalue
        assert result.audit.challenger.overall.p == pytest.approx(expected)
    standings = {each.group["region"]: each.standing for each in result.audit.challenger.groups}
    assert (standings["East"], standings["South"]) == ("worse", "better")


@each_kind
@pytest.mark.parametrize("language", ["en", "es"])
def test_the_sections_have_no_words_of_yes_or_no(kind, language):
    other = clone(kind.model[-1]).fit(kind.train[["z"]], kind.train.y)
    options = {"train": kind.train, "splits": 2, "challenger": other, "language": language}
    result = audit(kind.test, kind.model, **options)
    page = report.render(result.audit, "html").decode()
    for key in ("challenger", "refits", "ablation", "specialists"):
        section = page.partition(f'id="{key}"')[2].partition("</section>")[0]
        words = re.sub(r"<[^>]*>", " ", section.partition(">")[2])
        assert len(words.split()) > 40
        assert not re.search(r"\b(yes\w*|pairs|rank\w*|AUC|cut-off|síes|pares|umbral)\b", words)
    assert "AUC" not in text_of(result, page_one=True)


def test_classes_are_matched_by_name_and_never_by_a_guess():
    train, test = CLASSES.train, CLASSES.test

    def accuracy(rows, model):
        result = audit(rows, model, challenger=model)
        return value(result, "accuracy", None, "challenger")

    own = pytest.approx(CLASSES.refitted(train, test))
    assert accuracy(test.assign(y=test.y.str.upper()), CLASSES.model) == own
    encoded = clone(CLASSES.model).fit(train[FEATURES], train.y.map(sorted(NAMES).index))
    assert accuracy(test, encoded) == own
    shuffled = clone(CLASSES.model).fit(train[FEATURES], train.y.map(list(NAMES).index))
    with pytest.raises(SettingsError, match="do not bear out"):
        audit(test, shuffled)
    with pytest.raises(SettingsError, match="Write the outcome as the model does"):
        audit(test.replace({"y": {"low": "bajo"}}), CLASSES.model)
    for rows in (test[test.y != "mid"], test.assign(y=test.y.mask(test.z > 1, "new"))):
        expected = accuracy_score(rows.y, CLASSES.model.predict(rows[FEATURES]))
        assert accuracy(rows, CLASSES.model) == pytest.approx(expected)


def test_margins_of_several_classes_give_only_the_class():
    model = pipeline(LinearSVC()).fit(CLASSES.train[FEATURES], CLASSES.train.y)
    result = audit(CLASSES.test, model, train=CLASSES.train, splits=1)
    assert (result.audit.scoring.kind, result.audit.model.splits) == ("class", 1)


def test_one_class_is_audited_against_the_rest():
    test = CLASSES.test
    result = audit(
        test, CLASSES.model, task="binary", positive="high", train=CLASSES.train, splits=1
    )
    says = CLASSES.model.predict(test[FEATURES]) == "high"
    assert value(result, "recall") == pytest.approx(says[test.y == "high"].mean())
    assert result.audit.model.skipped["stability"] == "one-class-of-several"


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        (AMOUNTS, {"task": "binary"}, "predicts an amount"),
        (CLASSES, {"task": "regression"}, "has several classes"),
        (AMOUNTS, {"threshold": 0.5}, "--threshold"),
        (AMOUNTS, {"prediction": "z"}, "--prediction"),
        (AMOUNTS, {"challenger": CLASSES.model}, "The challenger: .* several classes"),
    ],
)
def test_what_cannot_apply_is_refused(kind, options, words):
    with pytest.raises(SettingsError, match=words):
        audit(kind.test, kind.model, **options)


@each_kind
def test_a_model_answers_for_new_rows_and_for_rows_without_outcomes(kind):
    new = kind.test.drop(columns="y")
    own = kind.model.predict(new[FEATURES])
    scored = score_new_rows(new, Settings(), audit(kind.test, kind.model).audit, (), kind.model)
    found = (
        scored.score
        if kind is AMOUNTS
        else np.take(scored.predicted.labels, scored.predicted.codes)
    )
    assert (found == own).all()
    early = audit(new, kind.model, outcome=None).audit
    assert (early.scoring.task, early.verdict) == (kind.task, "unsure")


@each_kind
def test_a_dozen_cases_get_a_report_or_a_reason(kind):
    assert text_of(audit(kind.test[:12], kind.model, train=kind.train, splits=1))
    with pytest.raises(DataError, match="keep enough to audit"):
        audit(kind.test[:14], task=kind.task)
