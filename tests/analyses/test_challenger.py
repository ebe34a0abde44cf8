import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, ndtr
from sklearn.metrics import roc_auc_score

import report_gen
from report_gen.results import FigureIndex
from tests.support import HEALTHY_OPTIONS, healthy, published, text_of


def delong(outcome, old, new):
    """DeLong, DeLong and Clarke-Pearson's test, written out over every pair."""
    outcome = np.asarray(outcome, bool)
    wins = [
        (np.sign(score[outcome][:, None] - score[~outcome]) + 1) / 2
        for score in (np.asarray(new, float), np.asarray(old, float))
    ]
    covariance = np.cov([w.mean(axis=1) for w in wins]) / outcome.sum()
    covariance += np.cov([w.mean(axis=0) for w in wins]) / (~outcome).sum()
    difference = wins[0].mean() - wins[1].mean()
    error = np.sqrt(covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1])
    margin = 1.96 * error
    return difference, difference - margin, difference + margin, 2 * ndtr(-abs(difference) / error)


def two_models(n=1500, seed=0, old_noise=1.0, new_noise=1.0):
    frame, rng = healthy(n, seed), np.random.default_rng(seed + 1000)
    truth = logit(frame["score"])
    noise = new_noise(frame) if callable(new_noise) else new_noise
    return frame.assign(
        score=expit(truth + old_noise * rng.normal(size=n)).round(2),
        new=expit(truth + noise * rng.normal(size=n)).round(2),
    )


def challenged(frame, **options):
    return report_gen.audit(frame, challenger="new", **HEALTHY_OPTIONS | options).audit


def paired(audit, group=None):
    figure = FigureIndex(audit.estimates).estimate("auc_difference", group, "challenger")
    duels = (audit.challenger.overall, *audit.challenger.groups)
    p = next(duel.p for duel in duels if duel.group == (group or {}))
    return figure.value, figure.low, figure.high, p


def standings(audit):
    return {"".join(duel.group.values()): duel.standing for duel in audit.challenger.groups}


def test_the_paired_test_is_delongs_overall_and_in_every_group():
    frame = two_models(new_noise=0.7)
    audit = challenged(frame)
    assert paired(audit) == pytest.approx(delong(frame.outcome, frame.score, frame.new), rel=1e-9)
    for region, part in frame.groupby("region"):
        expected = delong(part.outcome, part.score, part.new)
        assert paired(audit, {"region": region}) == pytest.approx(expected, rel=1e-9)


def test_the_paired_test_is_delongs_on_the_compas_deciles():
    frame = pd.read_csv(published("compas.csv"))
    audit = report_gen.audit(
        frame,
        outcome="two_year_recid",
        score="decile_score",
        threshold=5,
        challenger="v_decile_score",
    ).audit
    expected = delong(frame.two_year_recid, frame.decile_score, frame.v_decile_score)
    assert paired(audit) == pytest.approx(expected, rel=1e-7)
    assert audit.challenger.overall.standing == "worse"


def test_counts_order_and_direction_change_nothing():
    frame = two_models(400).assign(n=lambda f: f.index % 3 + 1)
    expected = pytest.approx(paired(challenged(frame, count="n")), rel=1e-9)
    rows = frame.loc[frame.index.repeat(frame.n)].sample(frac=1, random_state=0)
    assert paired(challenged(rows)) == expected
    turned = rows.assign(score=-rows.score, new=-rows.new)
    assert paired(challenged(turned, lower_is_positive=True, threshold=-0.5)) == expected


def test_repeating_each_customer_adds_no_evidence():
    frame = two_models(400).reset_index(names="who")
    once = paired(challenged(frame))
    repeated = paired(challenged(pd.concat([frame] * 5), cluster="who"))
    assert repeated[:3] == pytest.approx(once[:3], abs=0.001)


def test_a_challenger_can_win_overall_and_lose_in_a_group():
    frame = two_models(8000, old_noise=1.5, new_noise=lambda f: np.where(f.region == "East", 3, 0))
    audit = challenged(frame, groups=["region"])
    assert audit.challenger.overall.standing == "better"
    assert standings(audit) == dict.fromkeys(["North", "South", "West"], "better") | {
        "East": "worse"
    }
    flagged = [
        f.group for f in audit.findings if (f.code, f.status) == ("challenger-gap", "flagged")
    ]
    assert flagged == [{"region": "East"}]


def test_equally_good_models_are_seldom_told_apart_in_any_group():
    told = [
        standings(challenged(two_models(600, seed), groups=["region"])).values()
        for seed in range(30)
    ]
    assert sum("better" in each or "worse" in each for each in told) <= 3


def test_the_same_score_twice_is_not_distinguishable():
    audit = challenged(healthy(400).assign(new=lambda f: f.score))
    assert paired(audit) == (0, 0, 0, 1)
    assert set(standings(audit).values()) == {"not_distinguishable"}


def test_a_handful_of_cases_cannot_meet_a_rule_on_the_difference():
    frame = two_models(800)
    small = pd.DataFrame({"outcome": [0, 0, 0, 1, 1, 1], "score": np.linspace(0.2, 0.8, 6)})
    frame = pd.concat([frame, small.assign(new=small.score, region="Small", channel="Web")])
    rule = {"metric": "auc_difference", "at_least": -0.2, "each": "region"}
    audit = challenged(frame, require=[rule])
    (result,) = audit.approval.rules
    assert [v.group for v in result.verdicts if v.status != "met"] == [{"region": "Small"}]
    assert standings(audit)["Small"] == "untested"


@pytest.mark.parametrize("column", ["score", "new"])
def test_decisions_are_not_ranked_against_scores(column):
    frame = two_models(300)
    audit = challenged(frame.assign(**{column: (frame[column] > 0.5).astype(int)}))
    assert FigureIndex(audit.estimates).estimate("recall_difference", None, "challenger")
    assert {f.status for f in audit.findings if f.code == "challenger-gap"} == {"not_applicable"}


def test_the_range_holds_where_hardly_any_pair_is_out_of_order():
    rng, groups, outcome = np.random.default_rng(0), 300, np.arange(60) < 12
    shared, old, new = rng.normal(size=(3, groups, 60)) * np.sqrt([0.8, 0.2, 0.2])[:, None, None]
    frame = pd.DataFrame(
        {
            "outcome": np.tile(outcome, groups),
            "score": (3 * outcome + shared + old).ravel(),
            "new": (2.5 * outcome + shared + new).ravel(),
            "trial": np.repeat([f"t{i}" for i in range(groups)], 60),
        }
    )
    figures = challenged(frame, groups=["trial"], threshold=1).estimates
    truth = ndtr(2.5 / np.sqrt(2)) - ndtr(3 / np.sqrt(2))
    assert (
        np.mean([f.low <= truth <= f.high for f in figures if f.metric == "auc_difference"]) > 0.93
    )


@pytest.mark.parametrize("blank", ["region == 'East'", "score > 0.7", "outcome == 1", "score >= 0"])
def test_blank_challenger_scores_leave_the_current_model_alone(blank):
    frame = two_models()
    frame["new"] = frame.new.mask(frame.eval(blank))
    result = report_gen.audit(frame, challenger="new", **HEALTHY_OPTIONS)
    audit, alone = result.audit, report_gen.audit(frame, **HEALTHY_OPTIONS).audit
    assert [f for f in audit.estimates if f.analysis != "challenger"] == alone.estimates
    assert (audit.data.left_out, audit.challenger.cases_unscored) == ((), frame.new.isna().sum())
    assert f"leaves out {frame.new.isna().sum():,} cases" in text_of(result, page_one=True)


def test_both_models_are_shown_on_the_cases_that_both_scored():
    frame = two_models()
    frame["new"] = frame.new.mask((frame.score > 0.7) | (frame.score < 0.3))
    result, both = report_gen.audit(frame, challenger="new", **HEALTHY_OPTIONS), frame.dropna()
    assert paired(result.audit) == pytest.approx(paired(challenged(both)))
    assert (
        f"against {100 * roc_auc_score(both.outcome, both.score):.0f} for the current"
        in text_of(result)
    )


def test_the_text_sets_both_models_on_the_same_cases():
    frame = healthy()
    frame["new"] = frame.score.where(frame.score.between(0.3, 0.7))
    page = text_of(report_gen.audit(frame, challenger="new", **HEALTHY_OPTIONS))
    new, old = re.search(r"puts (\d+) pairs in 100 in order, against (\d+)", page).groups()
    assert new == old
