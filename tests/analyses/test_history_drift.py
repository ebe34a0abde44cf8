"""Input drift, and what can be said before the outcomes arrive."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import report_gen
from report_gen.results import FigureIndex
from tests.analyses.months import Runs, all_fall, month
from tests.support import HEALTHY_OPTIONS, healthy, published, text_of

CENSUS = {"outcome": "employed", "score": "predicted_probability", "prediction": "prediction"}


def with_inputs(seed, n=2000):
    rng = np.random.default_rng(seed + 50)
    return healthy(n, seed).assign(
        age=rng.normal(40, 10, n),
        plan=rng.choice(["Basic", "Plus", "Max"], n, p=[0.6, 0.3, 0.1]),
        paid=rng.random(n) < 0.95,
        shop=[f"shop {i}" for i in rng.integers(400, size=n)],
    )


def audit(now, **options):
    inputs = {"features": ["age", "paid", "shop"], "search": ["plan"], "reference": with_inputs(0)}
    return report_gen.audit(now, **HEALTHY_OPTIONS | inputs | options)


def figure(result, metric, analysis, **at):
    return FigureIndex(result.audit.estimates).estimate(metric, {}, analysis, at)


def drifted(result):
    return {shift.column: shift.kind for shift in result.audit.history.shifts}


def index_of(a, b):
    return stats.entropy(a, b) + stats.entropy(b, a)


def test_steady_inputs_raise_no_alarm_and_no_text_is_stored():
    result = audit(with_inputs(1))
    assert [f.status for f in result.findings if f.code == "input-drift"] == ["clear"] * 6
    assert not any(text in result.audit.to_json() for text in (b"shop 1", b"Basic"))


@pytest.mark.parametrize(
    ("change", "moved"),
    [
        ({"age": lambda f: f.age + 6}, {"age": "above"}),
        ({"age": lambda f: f.age.mask(f.index % 5 == 0)}, {"age": "blank"}),
        ({"plan": lambda f: f.plan.replace("Plus", "Fibre")}, {"plan": "values"}),
        ({"plan": lambda f: f.plan.str.upper()}, {}),
        ({"paid": lambda f: f.index % 3 > 0}, {"paid": "values"}),
        ({"channel": lambda f: f.channel.mask(f.index % 2 == 0, "Web")}, {"channel": "label"}),
    ],
)
def test_the_column_that_moved_is_named(change, moved):
    result = audit(with_inputs(1).assign(**change))
    assert drifted(result) == moved
    assert [cause.code for cause in result.causes] == ["input-drift"] * len(moved)


def test_the_index_is_the_textbook_one():
    before, now = with_inputs(0), with_inputs(1).eval("age = age + 3")
    result = audit(now)
    deciles = np.quantile(before.age, np.arange(1, 10) / 10, method="inverted_cdf")
    ages = (
        pd.cut(f.age, [-np.inf, *deciles, np.inf]).value_counts(sort=False) for f in (now, before)
    )
    plans = (f.plan.value_counts().sort_index() for f in (now, before))
    for column, counts in (("age", ages), ("plan", plans)):
        found = figure(result, "stability_index", "drift", column=column)
        assert found.value == pytest.approx(index_of(*counts))


@pytest.mark.parametrize(("each", "status"), [(None, "met"), ("age", "not_met")])
def test_a_rule_limits_the_stability_index(each, status):
    rule = {"metric": "stability_index", "at_most": 0.25} | ({"each": each} if each else {})
    result = audit(with_inputs(1).eval("age = age + 10"), require=[rule])
    assert result.audit.approval.status == status


def test_a_model_s_features_are_watched():
    before = with_inputs(0)
    model = LogisticRegression().fit(before[["age", "score"]], before.outcome)
    now = with_inputs(1).eval("age = age + 10")
    result = report_gen.audit(now, outcome="outcome", model=model, reference=before, splits=0)
    assert drifted(result) == {"age": "above"}


def test_the_census_estimate_is_close_and_follows_a_shift():
    later = pd.read_csv(published("census_analysis.csv"))
    later = later.merge(pd.read_csv(published("census_analysis_targets.csv")))
    for rows, within in ((later, 0.005), (later[later.AGEP.between(20, 70)], 0.01)):
        scored = rows.drop(columns="employed")
        result = report_gen.audit(scored, reference=published("census_reference.csv"), **CENSUS)
        found = figure(result, "auc", "estimated")
        real = roc_auc_score(rows.employed, rows.predicted_probability)
        assert found.value == pytest.approx(real, abs=within)
        assert found.low < real < found.high
        assert result.verdict == "unsure"


def test_the_census_files_run_with_their_outcomes_joined():
    result = report_gen.audit(
        published("census_analysis.csv"),
        joins=[published("census_analysis_targets.csv")],
        ids=["id"],
        reference=published("census_reference.csv"),
        **CENSUS,
    )
    assert figure(result, "auc", "performance").value == pytest.approx(0.9063, abs=1e-4)
    assert figure(result, "auc", "reference").value == pytest.approx(0.9049, abs=1e-4)


def test_an_estimate_never_meets_a_rule():
    rule = {"metric": "auc", "at_least": 0.6}
    result = audit(with_inputs(1).drop(columns="outcome"), require=[rule])
    assert figure(result, "auc", "estimated").low > 0.7
    assert result.audit.approval.status == "undecided"


def test_nothing_is_estimated_for_scores_beyond_those_of_the_reference():
    result = audit(
        with_inputs(1).drop(columns="outcome"), reference=with_inputs(0).query("score < 0.5")
    )
    assert figure(result, "auc", "estimated") is None
    assert "too unlike the reference's to estimate" in text_of(result)


def test_scores_that_run_the_other_way_give_the_same_estimate():
    def turned(frame):
        return frame.assign(score=850 - 500 * frame.score)

    now = with_inputs(1).drop(columns="outcome")
    points = {"threshold": 600, "lower_is_positive": True, "reference": turned(with_inputs(0))}
    values = [
        figure(r, "recall", "estimated").value for r in (audit(now), audit(turned(now), **points))
    ]
    assert values[0] == pytest.approx(values[1], abs=1e-6)


@pytest.mark.parametrize("change", [None, all_fall])
def test_an_outcome_lag_gives_the_ripe_month_and_an_early_look(tmp_path, monkeypatch, change):
    today = pd.Timestamp("2027-01-02", tz="UTC")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(today.timestamp())))
    ripe = [month(number) for number in range(79, 83)]
    later = [month(83).assign(outcome=None), month(84, change).assign(outcome=None)]
    result = Runs(tmp_path).audit(*ripe, *later, period="last-month", outcome_lag=60)
    assert result.audit.data.period == "2026-10"
    assert [each.period for each in result.audit.history.later] == ["2026-11", "2026-12"]
    real = roc_auc_score(month(83).outcome, month(83).score)
    assert figure(result, "auc", "estimated", period="2026-11").value == pytest.approx(
        real, abs=0.03
    )
    line = "have shifted in December 2026" if change else "look steady in December 2026"
    assert line in text_of(result)
    assert [f.at for f in result.flagged] == [{"period": "2026-12"}] * bool(change)


def test_months_without_outcomes_are_watched_and_never_displace_those_with(tmp_path):
    runs = Runs(tmp_path)
    runs.keep(month(1))
    runs.keep(month(1).drop(columns="outcome"), outcome=None)
    result = runs.keep(month(2, all_fall).drop(columns="outcome"), outcome=None)
    assert "score-drift" in [cause.code for cause in result.causes]
    assert figure(result, "auc", "estimated")
    assert runs.audit(month(3)).audit.history.reference.periods == ("2020-01",)
