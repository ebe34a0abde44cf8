import numpy as np
import pandas as pd
import pytest

import report_gen
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy, published, text_of

ASKS = "Your decision: one cut-off for everyone"


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | options)


def test_a_flagged_gap_asks_for_the_decision_and_shows_who_gains():
    result = report_gen.audit(SALES, **SALES_OPTIONS, nouns={"positives": "buyers"})
    front, whole = text_of(result, page_one=True), text_of(result)
    assert f"{ASKS}, or one per segmento?" in front
    assert "buyers found go from 24 to 48 for Bodega, and from 136 to 118 for Mayorista" in front
    assert "(today) 508 348 24 136 160" in front
    assert "80 in 100 533 349 48 118 184" in front
    assert "as many yeses 533 362 27 139 171" in front
    assert "send those out with no recommendation" in front
    assert "349 buyers for 184 wrong yeses, against today's 348 for 160" in whole
    assert "would move yeses from Mayorista to Bodega" in whole
    assert "Bodega (segmento) 174 41 29–53 0.344 81" in whole
    assert "where it ranks worst. For Mayorista" in whole
    assert "Keep the one bar" in whole
    assert whole.count("unlawful") == 1


def test_an_aim_that_raises_everyones_yeses_is_not_told_as_a_gain():
    options = {"outcome": "two_year_recid", "score": "decile_score", "groups": ["race"]}
    text = text_of(report_gen.audit(published("compas.csv"), threshold=5, **options))
    assert "wrong yeses go from 805 to 1,013 for African-American" in text
    assert "would move yeses" not in text
    assert "For Hispanic, reaching the aim gives a wrong yes to all" in text
    assert "cannot say when the model does not know" in text


def test_a_healthy_model_asks_for_nothing():
    text = text_of(audit(healthy(5000)))
    assert ASKS not in text
    assert "ranks worst" not in text
    assert "No gap was found that calls for a cut-off per group" in text
    assert "There are enough cases for a bar per channel," in text
    assert text.count("unlawful") == 1


def test_a_useless_model_is_offered_no_cutoffs():
    text = text_of(audit(healthy().assign(outcome=healthy(seed=1).outcome)))
    assert "Cut-offs are not priced" in text
    assert "Own cut-off" not in text
    assert "no recommendation" not in text


def test_money_needs_no_groups():
    frame = healthy(500)
    result = audit(frame, groups=[], value_per_positive=10, cost_per_yes=2, currency="PEN")
    earned = (10 * frame.outcome - 2)[frame.score >= 0.5].sum()
    assert f"Today's decisions earn PEN {earned:,}. In hindsight" in text_of(result, page_one=True)
    assert "Another cut-off would have earned" in text_of(result)


def test_a_coverage_out_of_reach_is_refused_in_words():
    text = text_of(audit(healthy(600), coverage=0.999), page_one=True)
    assert "a promise of 99.9% needs 999 cases to set the bar, and it had 300" in text


def test_a_rare_outcome_is_told_why_each_class_has_a_bar():
    text = text_of(audit(healthy(9000, intercept=-5.6), threshold=0.05))
    assert "too often rule out the true one for positives. It kept it 0 times" in text
    assert "Keep the bar per outcome" in text


def test_a_broken_promise_reaches_page_one_and_an_absent_group_is_named():
    frame = healthy(4000)
    frame.loc[frame.region == "West", "outcome"] = healthy(4000, seed=2).outcome
    result = audit(frame, calibration=healthy(seed=1).query("region != 'West'"))
    assert "too sure" in text_of(result, page_one=True)
    assert "West (region): it is surer than it should be." in text_of(result)
    assert "no calibration rows for West" in text_of(result)


@pytest.mark.parametrize("seed", range(12))
def test_awkward_tables_are_all_written(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([6, 12, 40, 400])
    frame = healthy(n, seed, rng.choice([-2, 0, 2]), rng.choice([1, 3, 30])).round(seed % 3 + 1)
    frame.loc[:1, ["outcome", "score"]] = pd.DataFrame({"outcome": [0, 1], "score": [0.4, 0.6]})
    result = audit(
        frame.assign(customer=np.arange(n) // 3, taken=frame.score > 0.7),
        cluster="customer" if seed % 4 == 0 else None,
        **{"prediction": "taken"} if seed % 5 == 0 else {"threshold": 0.5},
        **{"value_per_positive": seed % 3, "cost_per_yes": 0.5} if seed % 2 else {},
        coverage=rng.choice([0.3, 0.8, 0.95]),
        target_recall=rng.choice([0.1, 0.8, 1]),
    )
    words = text_of(result).split()
    assert "When it does not know." in " ".join(words)
    assert not {"nan", "inf"} & {word.strip(".,").lower() for word in words}
