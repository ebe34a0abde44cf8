import numpy as np
import pandas as pd
import pytest
from scipy import stats

import report_gen
from report_gen import DataError
from report_gen.results import FigureIndex
from report_gen.results.questions.abstention import Shortfall
from tests.support import HEALTHY_OPTIONS, healthy


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | options)


def row(result, bar="single", group=None, of_class=None):
    at = {"bar": bar} | ({"class": of_class} if of_class else {})
    figures = FigureIndex(result.audit.estimates).row(group, "abstention", at)
    return {name: f.reason if f.value is None else f.value for name, f in figures.items()}


def checks(result):
    return {tuple(f.group.values()): f for f in result.findings if f.code == "coverage-gap"}


def decisions(result):
    figures = [f for f in result.audit.estimates if f.analysis in ("abstention", "thresholds")]
    return figures, checks(result), result.audit.abstention, result.audit.cutoffs


def mapie_sets(calibration, new, coverage):
    from mapie.classification import SplitConformalClassifier
    from sklearn.dummy import DummyClassifier

    class Given(DummyClassifier):
        def predict_proba(self, scores):
            return np.c_[1 - scores[:, 0], scores[:, 0]]

    model = Given().fit([[0], [1]], [0, 1])
    mapie = SplitConformalClassifier(model, coverage, conformity_score="lac", prefit=True)
    mapie.conformalize(calibration[["score"]].to_numpy(), calibration.outcome)
    return mapie.predict_set(new[["score"]].to_numpy())[1][:, :, 0]


@pytest.mark.parametrize(
    ("coverage", "slope", "digits"), [(0.8, 1, 9), (0.9, 1.5, 2), (0.6, 4, 9), (0.95, 2, 2)]
)
def test_sets_agree_with_mapie(coverage, slope, digits):
    calibration, new = (healthy(1000, seed, slope=slope).round(digits) for seed in (1, 2))
    sets = mapie_sets(calibration, new, coverage)
    result = audit(new, calibration=calibration, coverage=coverage)
    size, covered = sets.sum(axis=1), sets[np.arange(len(new)), new.outcome]
    held = result.decide(new, hold_close_calls=True).recommendation == ""
    assert (held == (size != 1)).all()
    for group, rows in (({}, new.index), ({"region": "East"}, new.region == "East")):
        found = row(result, group=group)
        assert found["coverage"] == covered[rows].mean()
        assert found["unsure_rate"] == (size == 2)[rows].mean()
        assert found["empty_rate"] == (size == 0)[rows].mean()
    right = (new.score >= 0.5) == new.outcome
    assert row(result)["accuracy_sure"] == covered[size == 1].mean()
    assert row(result)["accuracy_no_answer"] == right[size != 1].mean()
    assert row(result, of_class="positive")["coverage"] == covered[new.outcome == 1].mean()


@pytest.mark.parametrize(("n", "coverage", "rank"), [(149, 0.82, 123), (99, 0.55, 55), (4, 0.8, 4)])
def test_the_rank_is_exact(n, coverage, rank):
    calibration = healthy(n, seed=3)
    given = np.where(calibration.outcome, calibration.score, 1 - calibration.score)
    result = audit(healthy(200), calibration=calibration, coverage=coverage)
    assert row(result)["bar"] == pytest.approx(np.sort(given)[-rank], abs=1e-15)


@pytest.mark.parametrize(("rows", "shortfall"), [(998, Shortfall(999, 998)), (999, None)])
def test_a_coverage_needs_its_rows_and_the_rest_is_still_audited(rows, shortfall):
    result = audit(healthy(300), calibration=healthy(rows, seed=1), coverage=0.999)
    assert result.audit.abstention.shortfall == shortfall
    assert result.audit.cutoffs is not None
    assert (checks(result)[()].reason == "too-few-calibration-cases") == bool(shortfall)


def test_a_rare_outcome_gets_a_bar_per_class():
    result = audit(healthy(20_000, intercept=-4.8), threshold=0.05)
    assert result.audit.abstention.bar == "per_class"
    assert result.audit.abstention.neglected == "positive"
    assert row(result, of_class="positive")["coverage"] < 0.05
    assert row(result, "per_class", of_class="positive")["coverage"] > 0.7
    assert not [f for f in checks(result).values() if f.status == "flagged"]
    assert "yes" in set(result.decide(healthy(500, 1, -4.8)).recommendation)


def test_a_class_with_too_few_rows_gets_no_sets():
    calibration = healthy(300, 1, -4).assign(outcome=[1] * 3 + [0] * 297)
    facts = audit(healthy(900, 0, -4), calibration=calibration, threshold=0.05).audit.abstention
    assert (facts.bar, facts.shortfall) == (None, Shortfall(10, 3, "positive"))


def test_coverage_gap_is_the_beta_binomial_test():
    frame, calibration = healthy(3000), healthy(499, seed=1)
    frame.loc[frame.region == "West", "score"] = frame.score[::-1].reset_index(drop=True)
    found = checks(audit(frame, calibration=calibration))
    flagged = {group for group, finding in found.items() if finding.status == "flagged"}
    assert ("West",) in flagged
    assert not flagged & {("East",), ("North",), ("South",)}
    for gap in (finding.gap for finding in found.values()):
        law, covered = stats.betabinom(gap.n, 400, 100), round(gap.value * gap.n)
        tail = min(law.cdf(covered), law.sf(covered - 1))
        assert gap.p == pytest.approx(min(2 * tail, 1), rel=1e-6)


def test_a_group_with_no_calibration_rows_keeps_the_shared_bar():
    calibration = healthy(6000, seed=1).query("region != 'West'")
    result = audit(healthy(), calibration=calibration)
    west, east = ({"region": name} for name in ("West", "East"))
    assert row(result, "per_group", west) == row(result, group=west) | {
        "bar": "no-calibration-cases"
    }
    alone = audit(healthy(), calibration=calibration.query("region == 'East'"))
    assert row(result, "per_group", east)["bar"] == row(alone)["bar"]
    assert result.audit.abstention.enough_per_group == ("channel",)
    unlabelled = audit(healthy(), calibration=calibration[["score", "outcome"]])
    assert row(unlabelled, "per_group", east)["bar"] == "no-calibration-cases"


def test_scores_that_are_not_probabilities_have_no_sets():
    result = audit(healthy(200).assign(score=lambda f: 100 * f.score), threshold=50)
    assert result.audit.abstention is None
    assert {f.status for f in checks(result).values()} == {"not_applicable"}


@pytest.mark.parametrize("cluster", [None, "customer"])
def test_neither_row_order_nor_counting_changes_anything(cluster):
    frame = healthy(1500).round(1).assign(customer=np.arange(1500) % 40)
    counted = frame.value_counts().reset_index()
    expected = decisions(audit(frame, cluster=cluster))
    assert decisions(audit(frame.sample(frac=1, random_state=1), cluster=cluster)) == expected
    assert decisions(audit(counted, count="count", cluster=cluster)) == expected
    assert expected[2].calibration_cases + expected[2].checked_cases == 1500


def test_the_columns_audited_do_not_move_the_bar():
    frame = healthy(1500).round(2)
    assert row(audit(frame)) == row(audit(frame, groups=["channel"]))


def test_a_cluster_stays_on_one_side():
    frame = healthy(70).assign(customer=np.arange(70) // 10)
    facts = audit(frame, cluster="customer").audit.abstention
    assert (facts.calibration_cases, facts.checked_cases) == (30, 40)
    assert audit(frame.assign(customer=1), cluster="customer").audit.abstention.bar is None


def test_billions_of_counted_cases_are_halved():
    counted = healthy(300).assign(count=10**7)
    facts = audit(counted, count="count").audit.abstention
    assert facts.calibration_cases == pytest.approx(1.5e9, rel=1e-3)


@pytest.mark.parametrize(("digits", "shared"), [(6, 600), (6, 30), (1, 600)])
def test_calibration_rows_that_are_also_audited_are_refused(digits, shared):
    frame = healthy(600).round(digits)
    calibration = pd.concat([healthy(600 - shared, seed=1).round(digits), frame[:shared]])
    with pytest.raises(DataError, match=f"overlap the audited rows: {shared} of them"):
        audit(frame, calibration=calibration)


def test_one_shared_id_is_refused():
    frame, other = healthy(99).assign(id=range(99)), healthy(99, 1).assign(id=range(98, 197))
    with pytest.raises(DataError, match="1 of them have the same --id"):
        audit(frame, calibration=other, ids=["id"])
    assert audit(frame, calibration=other[1:], ids=["id"]).audit.abstention.bar == "single"


@pytest.mark.parametrize("digits", [1, 2, 3, 4])
def test_rows_that_are_equal_by_chance_are_accepted(digits):
    result = audit(healthy(3000).round(digits), calibration=healthy(2000, seed=1).round(digits))
    assert result.audit.abstention.calibration_cases == 2000


def test_calibration_scores_on_another_scale_are_refused():
    with pytest.raises(DataError, match="between 0 and 1"):
        audit(healthy(99), calibration=healthy(99, 1).assign(score=lambda f: 100 * f.score))


@pytest.mark.parametrize(("n", "intercept", "threshold"), [(200, 0, 0.5), (3000, -4.8, 0.05)])
def test_the_promise_holds_on_new_cases(n, intercept, threshold):
    new, reached = healthy(100_000, 999, intercept), []
    given = np.where(new.outcome, new.score, 1 - new.score)
    for seed in range(80):
        result = audit(healthy(n, seed, intercept), groups=[], threshold=threshold)
        bars = [row(result)["bar"]] * 2
        if result.audit.abstention.bar == "per_class":
            bars = [row(result, "per_class", of_class=c)["bar"] for c in ("negative", "positive")]
        covered = given >= np.take(bars, new.outcome)
        reached.append([covered.mean(), covered[new.outcome == 1].mean()])
    assert np.mean(reached, axis=0) == pytest.approx([0.8, 0.81], abs=0.02)
