import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import report_gen
from benchmarks.simulate_causes import World
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy, published, text_of

NOUNS = {"positives": "buyers", "negatives": "non-buyers"}


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | {"nouns": NOUNS} | options)


def one_store_too_low():
    frame = healthy(6000).assign(region=lambda f: [f"Store {i % 12}" for i in range(len(f))])
    frame.loc[frame.region == "Store 3", "score"] *= 0.55
    return frame


def test_a_trade_off_is_the_owners_choice_at_todays_number_of_yeses():
    result = report_gen.audit(SALES, **SALES_OPTIONS, nouns=NOUNS)
    front, whole = text_of(result, page_one=True), text_of(result)
    assert "You: keep one cut-off, unless evenness matters more." in front
    assert "would find 22 more buyers for Bodega, but 37 fewer elsewhere" in front
    assert "80 in 100" not in front.partition("What to do")[2]
    assert "Buyers found would go from 348 to 333, and false alarms from 160 to 176" in whole
    assert "32 in 100 cases are borderline; a person could review them" in front
    assert "where it ranks worst. For Mayorista" in whole
    assert "too few cases to rely on a band per segmento" in whole
    assert "unlawful" not in whole and "lawyer" not in whole


def test_the_table_for_a_recall_of_80_stays():
    whole = text_of(report_gen.audit(SALES, **SALES_OPTIONS, nouns=NOUNS))
    assert "One per segmento, to find 80 in 100 533 349 184" in whole
    assert "One cut-off, moved to 0.481 533 362 171" in whole
    assert "174 0.3449 81 (70–89)" in whole
    assert "Nobody set this aim" in whole


def test_a_target_that_the_user_set_is_priced_on_page_one():
    result = report_gen.audit(SALES, **SALES_OPTIONS, nouns=NOUNS, target_recall=0.8)
    front = text_of(result, page_one=True)
    assert "You: choose one cut-off, or one per segmento." in front
    assert "24 more buyers for Bodega, but add 24 false alarms in all" in front
    assert "Nobody set this aim" not in text_of(result)


@pytest.mark.filterwarnings("ignore:Rows whose race has no cut-off")
def test_nothing_is_proposed_by_race():
    options = {"outcome": "two_year_recid", "score": "decile_score", "threshold": 5}
    path = published("compas.csv")
    result = report_gen.audit(
        path, groups=["race", "sex"], nouns={"positives": "reoffenders"}, **options
    )
    front, whole = text_of(result, page_one=True), text_of(result)
    assert "You, with a lawyer: decide whether this gap is acceptable." in front
    assert "7 would spare 638 false alarms and miss 684 more reoffenders. A gap would stay" in front
    assert not result.remedies and "per race" not in whole and "per sex" not in whole
    assert "takes scores that are probabilities" in whole
    assert "takes scores that are probabilities" not in front
    yes = result.decide(path, per_group="race").query("recommendation == 'yes'")
    assert len(yes) == result.table(analysis="thresholds").yeses["observed", "race"]


def test_a_fault_gets_its_correction_and_who_does_it():
    result = audit(one_store_too_low())
    front, whole = text_of(result, page_one=True), text_of(result)
    gain = result.remedies[0].gain
    assert "A correction is ready." in front
    assert "Model team: correct the scores for" in front
    assert f"about {gain.value:.0f} more buyers (likely {gain.low:.0f} to {gain.high:.0f})" in front
    assert result.remedies[0].formula.sql in whole


def test_only_flagged_groups_can_be_given_their_own_cutoff():
    frame = one_store_too_low()
    result, store = audit(frame), frame.region == "Store 3"
    cutoff = np.sort(frame.score[store & (frame.outcome == 1)])[::-1]
    yes = frame.score >= np.where(store, cutoff[-(-4 * len(cutoff) // 5) - 1], 0.5)
    plain = result.decide(frame).recommendation
    chosen = result.decide(frame, per_group="region", flagged_only=True).recommendation
    assert chosen[~store].equals(plain[~store])
    assert (chosen == "yes")[chosen != ""].equals(yes[chosen != ""])
    assert not chosen.equals(plain)
    for column in (None, "channel"):
        with pytest.raises(report_gen.SettingsError, match="--flagged-only needs"):
            result.decide(frame, per_group=column, flagged_only=True)


def test_an_option_that_says_yes_to_a_whole_group_is_left_off_page_one():
    frame = pd.DataFrame(World(5000).draw(np.random.default_rng(0)))
    result = audit(frame, groups=["a"], target_recall=1)
    assert "nearly all cases would be marked" in text_of(result)
    assert "one per a" not in text_of(result, page_one=True).lower()


def test_a_healthy_model_asks_for_nothing():
    text = text_of(audit(healthy(5000)))
    assert "No gap was found that calls for a cut-off per group" in text
    assert "nothing needs changing" in text and "themselves changed the outcome" in text
    assert not [words for words in ("Your choice", "ranks worst", "unlawful") if words in text]


def test_too_few_cases_give_neither_comfort_nor_advice():
    text = text_of(audit(healthy(40)))
    assert "When it does not know. There are too few cases to tell." in text
    assert "cut-off per group" not in text
    assert "no recommendation" not in text


def test_a_useless_model_is_offered_nothing():
    result = audit(healthy().assign(outcome=healthy(seed=1).outcome))
    assert not result.remedies
    assert "cut-off treat groups alike" not in text_of(result)
    assert "close call" not in text_of(result).lower()


def test_money_needs_no_groups():
    frame = healthy(500)
    result = audit(frame, groups=[], value_per_positive=10, cost_per_yes=2, currency="PEN")
    gains, moved = 10 * frame.outcome - 2, result.remedies[0]
    earned = gains[frame.score >= 0.5].sum()
    best = max(gains[frame.score >= cutoff].sum() for cutoff in frame.score)
    assert gains[frame.score >= moved.threshold].sum() == best
    front = text_of(result, page_one=True)
    assert f"You: move the cut-off to {moved.threshold}" in front
    assert f"earn about PEN {moved.gain.value:,.0f} more" in front
    assert f"would have earned PEN {best - earned:,} more" in text_of(result)


def test_a_budget_is_told_what_others_would_find():
    frame = healthy(2000)
    found = frame.sort_values("score", ascending=False).outcome.cumsum().to_numpy()
    text = text_of(audit(frame, top=200))
    assert f"Taking the top 400 would find {found[399] - found[199]} more buyers" in text
    assert f"Taking the top 100 would spare {100 - found[199] + found[99]} false alarms" in text
    assert "themselves changed the outcome" in text_of(audit(frame, top=200), True)
    assert "too strict" not in text and "80 of every 100" not in text


def test_a_coverage_out_of_reach_is_refused_in_words():
    text = text_of(audit(healthy(600), coverage=0.999), page_one=True)
    assert "a promise of 99.9% needs 999 cases set aside for it, and there were 300" in text


def test_close_calls_are_not_held_back_where_the_decision_is_right_on_them():
    text = text_of(audit(healthy(9000, intercept=-5.6), threshold=0.05))
    assert "set for each outcome separately, or it would fail the buyers" in text
    assert "by hand" in text
    assert "no recommendation" not in text and "a person" not in text


def test_scores_near_a_half_are_no_close_calls_for_a_cutoff_of_eight_tenths():
    text = text_of(audit(healthy(), threshold=0.8))
    assert "too close to call" not in text
    assert "these are no close calls for you" in text


def test_a_coverage_gap_of_right_scores_is_a_trade_off_and_an_absent_group_is_named():
    frame = healthy(4000, slope=2.5)
    west = frame.region == "West"
    frame.loc[west, "score"] = expit(logit(frame.score) / 4)
    frame["outcome"] = np.random.default_rng(1).random(4000) < frame.score
    result = audit(frame, calibration=healthy(seed=1, slope=2.5).query("region != 'West'"))
    text = text_of(result)
    assert any(f.code == "coverage-gap" and f.group == {"region": "West"} for f in result.flagged)
    assert "It is a trade-off: one band serves all cases" in text
    assert "overconfiden" not in text.lower()
    assert "The band was set without any cases for West" in text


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
    assert not {"nan", "inf"} & {word.strip(".,").lower() for word in words}
