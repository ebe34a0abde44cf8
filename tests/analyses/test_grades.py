"""Rating grades, and the validator's pages."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit

import report_gen
from report_gen.errors import SettingsError
from tests.support import text_of

SCALE = ["AAA", "AA", "A", "BBB", "BB", "B", "CCC"]


def loans(n=20_000, seed=0, shift=None):
    """`shift` adds to the true log-odds of some grades."""
    rng = np.random.default_rng(seed)
    region = rng.choice(["North", "South", "East"], n)
    pd_ = expit(rng.normal(-2.8, 1.1, n) + 0.3 * (region == "South"))
    grade = np.array(SCALE)[np.searchsorted([0.01, 0.02, 0.04, 0.07, 0.12, 0.25], pd_)]
    true = expit(logit(pd_) + pd.Series(grade).map(shift or {}).fillna(0).to_numpy(float))
    return pd.DataFrame(
        {"region": region, "pd": pd_, "grade": grade, "bad": (rng.random(n) < true) * 1}
    )


def audit(frame, **options):
    options = {"outcome": "bad", "score": "pd", "threshold": 0.12, "grade": "grade", **options}
    return report_gen.audit(frame, **options)


def test_the_table_is_in_order_of_risk_with_the_jeffreys_test():
    frame = loans()
    result = audit(frame)
    table, by = result.table(analysis="grades"), frame.groupby("grade")
    n, d, stated = by.size()[SCALE], by.bad.sum()[SCALE], by.pd.mean()[SCALE]
    assert list(table.index) == list(result.audit.grades.order) == SCALE
    assert table.base_rate.tolist() == pytest.approx((d / n).tolist())
    assert table.jeffreys_p.tolist() == pytest.approx(stats.beta.cdf(stated, d + 0.5, n - d + 0.5))
    assert result.audit.grades.herfindahl == pytest.approx(((n / n.sum()) ** 2).sum())
    assert not result.audit.grades.inversions
    assert not [finding for finding in result.flagged if finding.code == "grade-gap"]


def test_a_grade_that_understates_its_risk_is_a_fault_and_an_inversion():
    result = audit(loans(shift={"A": 1.3}))
    assert [f.at for f in result.flagged if f.code == "grade-gap"] == [{"grade": "A"}]
    assert result.audit.grades.inversions == (("A", "BBB"),)
    assert result.verdict == "fault"
    assert "Risk is understated in A " in text_of(result)


def test_right_grades_raise_few_false_alarms():
    results = [audit(loans(3000, seed)) for seed in range(60)]
    assert sum(any(f.code == "grade-gap" for f in r.flagged) for r in results) <= 3
    assert sum(bool(r.audit.grades.inversions) for r in results) <= 3


@pytest.mark.parametrize("digits", [2, 12])
def test_grades_given_as_a_group_are_never_a_gap(digits):
    frame = loans().round({"pd": digits})
    result = audit(frame, grade=None, groups=["grade", "region"])
    gaps = [
        f
        for f in result.findings
        if "grade" in f.group and f.metric in ("recall", "auc", "coverage")
    ]
    assert {f.status for f in gaps} == {"not_applicable"}
    assert any(
        f.gap for f in result.findings if list(f.group) == ["region"] and f.metric == "recall"
    )


def test_scores_that_tell_a_protected_group_apart_are_still_a_gap():
    frame = loans().assign(sex=lambda f: np.where(f.pd > 0.12, "F", "M"))
    result = audit(frame, grade=None, groups=["sex"])
    assert "recall-gap" in {finding.code for finding in result.flagged}


def test_a_tiny_grade_is_counted_with_its_neighbour():
    frame = loans()
    frame.loc[frame.pd.nlargest(2).index, "grade"] = "D"
    result = audit(frame, require=[{"metric": "jeffreys_p", "at_least": 1e-6, "each": "grade"}])
    table = result.table(analysis="grades")
    assert (table.cases["D"], table.cases["CCC"]) == (2, (frame.grade.isin(["D", "CCC"])).sum())
    assert np.isnan(table.base_rate["D"])
    assert result.exit_code == 5


def test_rules_on_each_grade():
    rule = {"metric": "jeffreys_p", "at_least": 0.001, "each": "grade"}
    assert audit(loans(), require=[rule]).exit_code == 0
    result = audit(loans(shift={"BB": 0.6}), require=[rule])
    (judged,) = result.audit.approval.rules
    assert [v.group for v in judged.verdicts if v.status != "met"] == [{"grade": "BB"}]
    assert all(f" {grade} " in text_of(result).partition("For approval")[2] for grade in SCALE)
    with pytest.raises(SettingsError, match="A grade has no recall"):
        audit(loans(), require=[rule | {"metric": "recall"}])
    with pytest.raises(SettingsError, match="needs --grade"):
        audit(loans(), grade=None, groups=["grade"], require=[rule])


def test_the_curves_enclose_the_auc_and_the_gini():
    result = audit(loans().assign(w=lambda f: np.where(f.bad, 1.0, 20.0)), weight="w")
    (curve,), overall = result.audit.validation.curves, result.table().iloc[0]
    assert np.trapezoid(curve.positives, curve.negatives) == pytest.approx(overall.auc, abs=0.002)
    accuracy_ratio = (2 * np.trapezoid(curve.positives, curve.cases) - 1) / (1 - overall.base_rate)
    assert accuracy_ratio == pytest.approx(overall.gini, abs=0.004)
    assert "Kolmogorov–Smirnov (KS)" in text_of(result)
