import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from report_gen.models.training import fitting
from report_gen.pipeline.audit import run_audit
from report_gen.pipeline.sources import Sources
from report_gen.results import Audit
from report_gen.settings import load_settings
from tests.models.data import FEATURES, audit, fitted, raw, value

TRAIN, TEST = raw(1200, 1), raw(600, 2)
MODEL = fitted(TRAIN)


@pytest.fixture(scope="module")
def result():
    return audit(TEST, MODEL, train=TRAIN, splits=4)


def refitted_auc(train, test):
    model = clone(MODEL).fit(train[FEATURES], train.y)
    return roc_auc_score(test.y, model.predict_proba(test[FEATURES])[:, 1])


def test_splits_match_a_plain_script(result):
    rows = pd.concat([TRAIN, TEST]).sort_values([*FEATURES, "y"])
    aucs = [
        refitted_auc(*train_test_split(rows, test_size=600, stratify=rows.y, random_state=seed))
        for seed in range(1, 5)
    ]
    found = [value(result, f"auc_{name}", None, "stability") for name in ("mean", "min", "max")]
    assert found == pytest.approx([np.mean(aucs), min(aucs), max(aucs)])


def test_ablation_matches_a_plain_script(result):
    model = LogisticRegression().fit(TRAIN[["x", "z"]], TRAIN.y)
    test = TEST.assign(score=model.predict_proba(TEST[["x", "z"]])[:, 1])
    for group, part in [(None, test), *test.groupby("region")]:
        found = value(result, "auc", group, "ablation", {"without": "region"})
        assert found == pytest.approx(roc_auc_score(part.y, part.score), abs=2e-4)
    assert result.audit.model.removals[0].effect == "between"


def test_specialists_match_a_plain_script(result):
    for specialist in result.audit.model.specialists:
        group = specialist.group["region"]
        train, test = (rows[rows.region == group] for rows in (TRAIN, TEST))
        own, shared = (
            value(result, "auc", group, "specialists", {"model": name})
            for name in ("own", "shared")
        )
        assert own == pytest.approx(refitted_auc(train, test))
        assert shared == pytest.approx(value(result, "auc", group))
        assert (specialist.training_cases, specialist.verdict) == (len(train), "no-gain")


def test_a_real_gap_holds_in_every_split(result):
    repeats = {(r.code, *r.group.values()): (r.held, r.splits) for r in result.audit.model.repeats}
    assert repeats["recall-gap", "North"] == repeats["false-positive-gap", "South"] == (4, 4)


def test_the_result_survives_audit_json(result, tmp_path):
    assert Audit.load(result.save(tmp_path / "audit.json")).model == result.audit.model


def test_a_group_that_works_otherwise_gains_from_its_own_model():
    facts = audit(raw(2000, shift=0, flipped=True), splits=1).audit.model
    assert {s.group["region"]: s.verdict for s in facts.specialists}["South"] == "own"
    assert facts.removals[0].effect == "little"


def test_an_unusual_split_is_pointed_out():
    lucky = TEST[(TEST.region != "East") | ((TEST.x > 0) == TEST.y)]
    unusual = audit(lucky, MODEL, train=TRAIN, splits=5).audit.model.unusual
    assert ({"region": "East"}, "auc", True) in [(u.group, u.metric, u.better) for u in unusual]


def test_small_and_one_class_groups_are_skipped_and_tiny_ones_hidden():
    train, test = (
        rows.assign(shop=np.where((rows.y == 1) & (rows.z > 0.5), "sure", "usual"))
        for rows in (TRAIN, TEST)
    )
    train.loc[:200, "shop"] = test.loc[:2, "shop"] = "tiny"
    result = audit(test, MODEL, train=train, splits=2, groups=["shop"]).audit
    reasons = {s.group["shop"]: s.reason for s in result.model.specialists}
    assert reasons == {"sure": "one-class", "tiny": "too-small", "usual": None}
    tiny = [f for f in result.estimates if f.group == {"shop": "tiny"} and f.value is not None]
    assert {figure.metric for figure in tiny} == {"cases"}


def test_only_columns_that_the_model_uses_are_removed():
    drops = make_pipeline(make_column_transformer(("passthrough", ["x"])), LogisticRegression())
    drops.fit(TRAIN[FEATURES], TRAIN.y)
    assert not audit(TEST, drops, train=TRAIN, splits=1).audit.model.removals
    train, test = (pd.get_dummies(rows).assign(region=rows.region) for rows in (TRAIN, TEST))
    spread = LogisticRegression().fit(train.drop(columns=["y", "region"]), train.y)
    assert audit(test, spread, train=train, splits=1).audit.model.removals[0].effect == "between"


def test_a_column_is_not_blamed_for_training_rows_that_are_not_the_models():
    others = pd.concat([TRAIN[:400].assign(region=name) for name in ("East", "North", "South")])
    result = audit(TEST, MODEL, train=others, splits=1)
    assert not result.audit.model.reproduced
    assert result.audit.model.removals[0].effect == "little"
    with_it = value(result, "auc_with", None, "ablation", {"without": "region"})
    assert with_it == pytest.approx(refitted_auc(others, TEST))


def test_a_model_of_typed_categories_is_refitted_from_plain_text():
    typed = TRAIN.astype({"region": "category"})
    model = HistGradientBoostingClassifier(max_iter=3).fit(typed[FEATURES], typed.y)
    facts = audit(TEST, model, train=TRAIN, splits=1).audit.model
    assert (facts.splits, facts.failures, facts.reproduced) == (1, (), True)


class OwnClass:
    classes_ = (0, 1)

    def predict_proba(self, table):
        return MODEL.predict_proba(table)


class FitsOnce(LogisticRegression):
    def fit(self, table, labels):
        if len(table) != 100:
            raise MemoryError("row 17 is 4.2")
        return super().fit(table, labels)


@pytest.mark.parametrize(
    ("model", "options", "reason"),
    [
        (MODEL, {"splits": 0}, "not-asked"),
        (MODEL, {"train": None}, "no-training-rows"),
        (OwnClass(), {"features": FEATURES}, "cannot-clone"),
        (
            CalibratedClassifierCV(FrozenEstimator(MODEL)).fit(TRAIN[FEATURES], TRAIN.y),
            {},
            "frozen",
        ),
        (FitsOnce().fit(TRAIN[["x"]][:100], TRAIN.y[:100]), {}, "fit-failed"),
    ],
)
def test_the_report_stands_without_refits(model, options, reason):
    result = audit(TEST, model, **{"train": TRAIN, "splits": 2} | options)
    assert result.audit.model.skipped["stability"] == reason
    assert not {"stability", "ablation", "specialists"} & {
        figure.analysis for figure in result.audit.estimates
    }
    assert value(result, "auc") > 0.6
    assert b"row 17" not in result.audit.to_json()


def test_training_rows_without_their_clusters_are_not_split_again():
    test = TEST.assign(customer=np.arange(600) // 2)
    facts = audit(test, MODEL, train=TRAIN, cluster="customer", splits=2).audit.model
    assert facts.skipped == {"stability": "no-training-clusters"}
    assert facts.removals


def test_processes_give_the_same_figures_and_report_progress(result, monkeypatch):
    monkeypatch.setattr(fitting, "WORTH_PROCESSES", 0)
    options = {"outcome": "y", "groups": ["region"], "model": "m", "train": "t", "splits": 4}
    steps = []
    again = run_audit(
        Sources(TEST, train=TRAIN, model=MODEL),
        load_settings(options),
        progress=lambda *step: steps.append(step),
    )
    assert again.estimates == result.audit.estimates
    for task, fits in (("Fitting variants of the model", 5), ("Refitting the model", 4)):
        assert [step[1:] for step in steps if step[0] == task] == [
            (n, fits) for n in range(fits + 1)
        ]
