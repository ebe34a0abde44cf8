import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen.report.skill import is_useless
from report_gen.report.view import View
from report_gen.results.cutoffs import GAPS
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy, published, text_of

ASKS = "Your decision: one cut-off for everyone"


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | options)


def one_store_too_low():
    frame = healthy(6000).assign(region=lambda f: [f"Store {i % 12}" for i in range(len(f))])
    frame.loc[frame.region == "Store 3", "score"] *= 0.55
    return frame


def test_a_flagged_gap_asks_for_the_decision_with_the_gain_first():
    result = report_gen.audit(SALES, **SALES_OPTIONS, nouns={"positives": "buyers"})
    front, whole = text_of(result, page_one=True), text_of(result)
    assert f"{ASKS}, or one per segmento? Gain from one per segmento: 24 more buyers" in front
    assert "Price: 18 fewer buyers found for Mayorista and 24 more wrong yeses in all." in front
    assert "(today) 508 348 24 136 160" in front
    assert "80 in 100 533 349 48 118 184" in front
    assert "moved to 0.481 533 362 27 139 171" in front
    assert "default aim" not in front
    assert "Scores from 0.405 to 0.595, about 32 cases in 100, are too close to call" in front
    assert "53 in 100 of them, against 72 on the rest. You could leave them" in front
    assert "349 buyers for 184 wrong yeses, against 348 for 160" in whole
    assert "Bodega (segmento) 174 0.344 81 (70–89) 0.306" in whole
    assert "Gain from one per canal: 19 more buyers found for Marketplace" in whole
    assert "where it ranks worst. For Mayorista" in whole
    assert "too few cases to rely on a band per segmento" in whole
    assert front.count("unlawful") == whole.count("unlawful") == 1


def test_an_option_that_does_harm_says_so_on_page_one():
    options = {"outcome": "two_year_recid", "score": "decile_score", "groups": ["race"]}
    text = text_of(report_gen.audit(published("compas.csv"), threshold=5, **options), page_one=True)
    assert "flagged fault worse: 208 more wrong yeses for African-American" in text
    assert "For Hispanic, all cases would get a yes" in text
    assert "default aim, to find 80 in 100 instead of 63" in text
    assert "takes scores that are probabilities" in text


def test_an_aim_that_the_user_set_is_not_called_a_default():
    text = text_of(report_gen.audit(SALES, **SALES_OPTIONS, target_recall=0.95), page_one=True)
    assert "Much of that comes from aiming to find 95 in 100 instead of 80" in text


def test_one_flagged_group_among_many_is_offered_alone_at_its_true_price():
    frame = one_store_too_low()
    result = audit(frame)
    store = frame.region == "Store 3"
    cutoff = np.sort(frame.score[store & (frame.outcome == 1)])[::-1]
    cutoff = cutoff[-(-4 * len(cutoff) // 5) - 1]
    yes = frame.score >= np.where(store, cutoff, 0.5)
    front = text_of(result, page_one=True)
    assert f"{ASKS}, or a separate one for Store 3?" in front
    assert f"Only Store 3, to find 80 in 100 {yes.sum():,} {frame.outcome[yes].sum():,}" in front

    plain = result.decide(frame).recommendation
    chosen = result.decide(frame, per_group="region", flagged_only=True).recommendation
    assert chosen[~store].equals(plain[~store])
    assert (chosen == "yes")[chosen != ""].equals(yes[chosen != ""])
    assert not chosen.equals(plain)
    for column in (None, "channel"):
        with pytest.raises(report_gen.SettingsError, match="--flagged-only needs"):
            result.decide(frame, per_group=column, flagged_only=True)


def test_an_option_that_changes_nothing_is_not_offered():
    frame = healthy(6000).assign(region=lambda f: [f"Store {i % 12}" for i in range(len(f))])
    frame.loc[frame.region == "Store 3", "score"] = 0.9
    result = audit(frame)
    assert any(f.status == "flagged" and f.code in GAPS for f in result.audit.findings)
    assert ASKS not in text_of(result)
    assert "No gap was found" not in text_of(result)


def test_a_healthy_model_asks_for_nothing():
    text = text_of(audit(healthy(5000)))
    assert "No gap was found that calls for a cut-off per group" in text
    assert "band per channel. None of those groups is shown to need one" in text
    assert not [
        words for words in (ASKS, "ranks worst", "Own cut-off", "unlawful") if words in text
    ]


def test_too_few_cases_give_neither_comfort_nor_advice():
    text = text_of(audit(healthy(40)))
    assert "When it does not know. There are too few cases to tell." in text
    assert "cut-off per group" not in text
    assert "no recommendation" not in text


def test_a_useless_model_is_offered_nothing():
    text = text_of(audit(healthy().assign(outcome=healthy(seed=1).outcome)))
    assert "cut-off treat groups alike" not in text
    assert "close call" not in text.lower()


def test_money_needs_no_groups():
    frame = healthy(500)
    result = audit(frame, groups=[], value_per_positive=10, cost_per_yes=2, currency="PEN")
    gains = 10 * frame.outcome - 2
    earned = gains[frame.score >= 0.5].sum()
    best = max(gains[frame.score >= cutoff].sum() for cutoff in frame.score)
    assert f"would have earned PEN {best - earned:,} more" in text_of(result, page_one=True)
    assert f"the decisions audited earn PEN {earned:,}." in text_of(result)


def test_a_coverage_out_of_reach_is_refused_in_words():
    text = text_of(audit(healthy(600), coverage=0.999), page_one=True)
    assert "a promise of 99.9% needs 999 cases set aside for it, and there were 300" in text


def test_close_calls_are_not_held_back_where_the_decision_is_right_on_them():
    text = text_of(audit(healthy(9000, intercept=-5.6), threshold=0.05))
    assert "set for each outcome separately, or it would fail the positives" in text
    assert "holding those back is not shown to help" in text
    assert "no recommendation" not in text


def test_a_broken_promise_reaches_page_one_and_an_absent_group_is_named():
    frame = healthy(4000)
    frame.loc[frame.region == "West", "outcome"] = healthy(4000, seed=2).outcome
    result = audit(frame, calibration=healthy(seed=1).query("region != 'West'"))
    assert "overconfidence" in text_of(result, page_one=True)
    assert "West (region): it is surer than it should be." in text_of(result)
    assert "The band was set without any cases for West" in text_of(result)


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
    assert "When it does not know." in " ".join(words) or is_useless(View(result.audit))
    assert not {"nan", "inf"} & {word.strip(".,").lower() for word in words}
