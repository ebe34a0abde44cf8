"""Selection rates and impact ratios, over every decided case."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen.errors import SettingsError
from tests.support import text_of

FOUR_FIFTHS = {"metric": "impact_ratio", "at_least": 0.8, "each": "race"}


def applicants(n=6000, seed=0):
    rng = np.random.default_rng(seed)
    race = rng.choice(["A", "B", "C", "Rare", ""], n, p=[0.5, 0.25, 0.19, 0.01, 0.05])
    sex = rng.choice(["F", "M"], n)
    lift = pd.Series(race).map({"A": 0, "B": -0.05, "C": -0.8, "Rare": 1.5, "": 1}).to_numpy()
    score = 1 / (1 + np.exp(-lift - rng.normal(size=n)))
    return pd.DataFrame({"race": race, "sex": sex, "p": score, "y": (rng.random(n) < score) * 1})


def audit(frame, **options):
    options = {"outcome": "y", "score": "p", "groups": ["race", "sex"], **options}
    return report_gen.audit(frame, **options)


@pytest.mark.parametrize("yes_is", [None, "good", "bad"])
@pytest.mark.parametrize("columns", [["race"], ["race", "sex"]])
def test_rates_and_ratios_match_a_plain_computation(columns, yes_is):
    frame = applicants()
    table = audit(frame, yes_is=yes_is).table(*columns, analysis="selection")
    by = frame.assign(yes=frame.p >= 0.5, above=frame.p > frame.p.median()).groupby(columns)
    can_be_highest = (by.size() >= 0.02 * len(frame)) & (by.race.first() != "")
    for rate, ratio, column in (
        ("selection_rate", "impact_ratio", "yes"),
        ("scoring_rate", "scoring_impact_ratio", "above"),
    ):
        expected = by[column].mean()
        favoured = 1 - expected if yes_is == "bad" else expected
        assert table[rate].to_dict() == pytest.approx(expected.to_dict())
        ratios = favoured / favoured[can_be_highest].max()
        assert table[ratio].to_dict() == pytest.approx(ratios.to_dict())


def test_an_impact_ratios_range_holds_the_truth():
    truth = audit(applicants(400_000, 99)).table("race", analysis="selection").impact_ratio
    tables = (
        audit(applicants(1500, s), groups=["race"]).table("race", analysis="selection")
        for s in range(60)
    )
    held = [
        ((t.impact_ratio_low <= truth) & (truth <= t.impact_ratio_high))[["B", "C"]] for t in tables
    ]
    assert np.mean(held) >= 0.9


def test_the_declined_count_though_they_have_no_outcome():
    frame = applicants()
    ratio = {"metric": "selection_rate", "at_least": 0.8, "each": "race", "relative_to": "best"}
    rules = [ratio, FOUR_FIFTHS, {"metric": "recall", "at_least": 0.5}]
    granted = audit(frame.assign(y=frame.y.where(frame.p >= 0.5)), require=rules)
    every = audit(frame, require=rules)
    assert granted.exit_code == 4
    assert [rule.status for rule in granted.audit.approval.rules] == [
        "not_met",
        "not_met",
        "undecided",
    ]
    pd.testing.assert_frame_equal(
        *(r.table("race", analysis="selection") for r in (granted, every))
    )
    assert granted.table().recall.isna().all()
    assert {f.status for f in granted.findings if f.code == "recall-gap"} == {"not_applicable"}


def test_a_rule_can_name_a_pair_of_columns_and_be_waived_for_one_combination():
    frame = applicants(20_000).query("race in ('A', 'B', 'C')")
    rule = FOUR_FIFTHS | {"each": ["Sex", "race"]}
    waivers = [
        {"rule": "impact_ratio", "group": {"race": "C", "sex": sex}}
        | {"reason": "Known", "by": "Risk", "expires": "2999-01-01"}
        for sex in "FM"
    ]
    result = audit(frame, require=[rule], waive=waivers[:1])
    (judged,) = result.audit.approval.rules
    failing = {
        (v.group["race"], v.group["sex"], v.waived) for v in judged.verdicts if v.status != "met"
    }
    assert (result.exit_code, failing) == (4, {("C", "F", True), ("C", "M", False)})
    assert audit(frame, require=[rule], waive=waivers).exit_code == 0
    assert "Impact ratio: at least 0.80, for each sex + race" in text_of(result)


def test_no_ratio_is_a_finding_and_the_unknown_are_counted():
    frame = applicants()
    result = audit(frame)
    assert "impact_ratio" not in {finding.metric for finding in result.findings}
    assert f"Unknown: {(frame.race == '').sum()}." in text_of(result)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"each": None}, "needs each"),
        ({"at_least": 80}, "write 0.8"),
        ({"each": ["race", "race"]}, "twice"),
        ({"each": ["race", "city"]}, "not a group column"),
    ],
)
def test_a_wrong_rule_is_refused(change, message):
    with pytest.raises(SettingsError, match=message):
        audit(applicants(), require=[FOUR_FIFTHS | change])
