import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import report_gen
from benchmarks import simulate_remedies as simulation
from benchmarks.simulate_causes import World
from report_gen import SettingsError
from report_gen.results.questions.remedies import best_remedy
from tests.support import HEALTHY_OPTIONS, healthy, text_of


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | options)


def shifted(frame, where, by=-1.2):
    return frame.assign(score=expit(logit(frame.score) + by * where))


def east_too_low(n=6000, seed=0):
    frame = healthy(n, seed, intercept=-0.5)
    return shifted(frame, frame.region == "East")


def remedy(result, key):
    return next((each for each in result.remedies if each.key == key), None)


@pytest.fixture(scope="module")
def faulty():
    return audit(east_too_low())


def test_a_fault_is_corrected_at_todays_number_of_yeses(faulty):
    best = best_remedy(faulty.remedies)
    assert (best.key, best.groups) == ("recalibrate", ({"region": "East"},))
    yeses, found = best.effect("yeses"), best.effect("true_positives")
    assert yeses.after == yeses.before
    assert 0 < best.gain.low < best.gain.value == found.after - found.before < best.gain.high
    new = east_too_low(40_000, seed=1)
    yes, today = faulty.decide(new, remedy="best").recommendation == "yes", new.score >= 0.5
    assert yes.sum() == pytest.approx(today.sum(), rel=0.03)
    assert new.outcome[yes].mean() > new.outcome[today].mean() + 0.01


def test_a_perfect_model_is_told_to_change_nothing():
    frame = healthy(3000)
    result = audit(frame, value_per_positive=2, cost_per_yes=1)
    assert [(r.key, r.reason) for r in result.remedies] == [
        ("cut-off", "not-shown"),
        ("review", None),
    ]
    with pytest.warns(UserWarning, match="today's rule was kept"):
        assert result.decide(frame, remedy="best").equals(result.decide(frame))
    with pytest.raises(SettingsError, match="one of: best, cut-off, review"):
        result.decide(frame, remedy="recalibrate")


def test_an_overall_correction_is_priced_by_the_brier_score_and_keeps_the_decisions():
    frame = shifted(healthy(3000), 1, by=0.8)
    result = audit(frame)
    best = best_remedy(result.remedies)
    new, today = result.decide(frame, remedy="recalibrate"), frame.score >= 0.5
    assert (best.key, best.gain.metric) == ("recalibrate", "brier")
    assert (new.recommendation == "yes").equals(today)
    assert best.decisions_changed == ((new.corrected_score >= 0.5) != today).sum() > 300


def test_money_moves_the_cutoff_and_the_range_widens_with_the_number_tried():
    frame = healthy(3000).assign(second=lambda f: f.score + healthy(3000, 1).score)
    money = {"value_per_positive": 10, "cost_per_yes": 2}
    alone, rivalled = audit(frame, **money), audit(frame, challenger="second", **money)
    one, two = remedy(alone, "cut-off"), remedy(rivalled, "cut-off")
    assert one.recommended and two.recommended and 0.1 < one.threshold < 0.3
    assert one.gain.value == two.gain.value
    assert (two.gain.high - two.gain.low) / (one.gain.high - one.gain.low) == pytest.approx(
        2.2414 / 1.96, 0.01
    )
    hindsight = alone.table(analysis="thresholds").net_value.groupby("rule").max()
    assert one.gain.value < hindsight["earns_most"] - hindsight["current"]
    yes = alone.decide(frame, remedy="cut-off").recommendation == "yes"
    assert (10 * frame.outcome - 2)[yes].sum() == hindsight["earns_most"]


@pytest.mark.parametrize("options", [{}, {"challenger_threshold": 100}, {"top": "20%"}])
def test_a_better_challenger_wins_without_more_yeses(options):
    frame = healthy(3000).assign(second=lambda f: 1000 * f.score)
    frame["score"] = expit(
        0.6 * (logit(frame.score) + 1.2 * np.random.default_rng(9).normal(size=3000))
    )
    result = audit(frame, challenger="second", **options)
    best = best_remedy(result.remedies)
    yes = result.decide(frame.drop(columns="score"), remedy="best").recommendation == "yes"
    assert (best.key, yes.sum()) == ("challenger", best.effect("yeses").before)
    assert frame.outcome[yes].sum() - best.effect("true_positives").before == best.gain.value


def test_per_group_is_a_choice_at_todays_yeses_or_at_the_target():
    frame = pd.DataFrame(World(6000).draw(np.random.default_rng(0)))
    for target in (None, 0.7):
        result = audit(frame, groups=["a"], target_recall=target)
        choice = remedy(result, "per-group")
        assert (choice.recommended, choice.reason, choice.column) == (False, "choice", "a")
        yes = result.decide(frame, remedy="per-group").recommendation == "yes"
        recalls = yes[frame.outcome].groupby(frame.a).mean()
        assert np.ptp(recalls) < 0.01
        if target:
            assert recalls.min() >= target
        else:
            assert yes.sum() == pytest.approx((frame.score >= 0.5).sum(), abs=8)
    assert remedy(audit(frame, groups=["a"], protected=["a"]), "per-group") is None


def test_a_protected_groups_fault_gets_no_correction_even_by_a_stand_in():
    frame = healthy(8000).assign(sex=lambda f: np.where(f.channel == "Web", "F", "M"))
    frame.loc[::12, "channel"] = "Shop"
    own = audit(shifted(frame, frame.sex == "F"), groups=["sex", "channel"])
    assert own.verdict == "fault" and remedy(own, "recalibrate") is None
    by_stand_in = audit(shifted(frame, frame.channel == "Web"), groups=["sex", "channel"])
    withheld = remedy(by_stand_in, "recalibrate")
    assert (withheld.reason, withheld.correction) == ("protected", None)
    with pytest.raises(SettingsError, match="stand-in"):
        by_stand_in.decide(frame, remedy="recalibrate")


def test_another_fault_is_corrected_beside_a_protected_one():
    frame = east_too_low(12_000).assign(sex=lambda f: np.where(f.index % 4, "M", "F"))
    result = audit(shifted(frame, frame.sex == "F", 1), groups=["sex", "region"])
    correction = remedy(result, "recalibrate")
    assert {column for term in correction.correction.terms for column in term.group} == {"region"}
    assert correction.effect("recall", {"sex": "F"}) and correction.effect("recall", {"sex": "M"})


def test_a_remedy_that_widens_a_protected_gap_is_not_recommended():
    frame = healthy(12_000, intercept=-1)
    is_east = frame.region == "East"
    frame["age"] = np.where(
        np.random.default_rng(3).random(len(frame)) < 0.2 + 0.6 * is_east, "young", "old"
    )
    frame["score"] = expit(logit(frame.score) + 1.5 * is_east)
    frame["outcome"] = np.random.default_rng(4).random(len(frame)) < frame.score
    frame = shifted(frame, is_east, -1.5)
    blocked = remedy(audit(frame, groups=["region", "age"]), "recalibrate")
    assert (blocked.recommended, blocked.reason) == (False, "widens-gap")
    assert blocked.gain.low > 0 and {"age": "young"} in blocked.widens
    years = frame.assign(age=np.where(frame.age == "young", 20, 60))
    searched = audit(years, groups=["region"], search=["age"])
    assert remedy(searched, "recalibrate").reason == "widens-gap"
    assert "but widen the gap for age <" in text_of(searched, page_one=True)
    assert remedy(
        audit(frame, groups=["region", "age"], not_protected=["age"]), "recalibrate"
    ).recommended


def test_a_step_at_the_cutoff_may_be_the_action_working():
    frame = healthy(8000, intercept=-1)
    kept = (frame.score >= 0.5) & (np.random.default_rng(2).random(len(frame)) < 0.35)
    result = audit(
        frame.assign(outcome=frame.outcome * ~kept), value_per_positive=5, cost_per_yes=1
    )
    assert best_remedy(result.remedies) is None
    assert {r.reason for r in result.remedies if r.key != "review"} == {"action"}
    assert "This may be the action working" in text_of(result, page_one=True)


@pytest.mark.parametrize(("side", "cost"), [("yes", 7), ("no", 2), ("yes", 2), ("no", 7)])
def test_nothing_is_priced_across_to_the_side_without_outcomes(side, cost):
    frame = east_too_low(8000).assign(second=lambda f: f.score**2)
    unseen = (frame.score >= 0.5) != (side == "yes")
    frame["outcome"] = frame.outcome.astype("Int64").mask(unseen)
    result = audit(
        frame, threshold=0.5, challenger="second", value_per_positive=10, cost_per_yes=cost
    )
    cutoff = remedy(result, "cut-off")
    assert cutoff.threshold >= 0.5 if side == "yes" else cutoff.threshold <= 0.5
    assert cutoff.recommended == ((side == "yes") == (cost == 7))
    assert {(r.reason, r.gain) for r in result.remedies if r is not cutoff} == {("one-sided", None)}


def test_the_order_of_rows_counts_and_the_scale_of_weights_change_nothing():
    frame = east_too_low().round(2).assign(w=lambda f: 1 + f.channel.eq("Web"))
    counted = frame.value_counts().rename("n").reset_index()
    plain = remedy(audit(frame), "recalibrate").gain
    assert remedy(audit(frame.sample(frac=1, random_state=1)), "recalibrate").gain == plain
    assert remedy(audit(counted, count="n"), "recalibrate").gain == plain
    light, heavy = (
        remedy(audit(frame.assign(w=frame.w * k), weight="w"), "recalibrate") for k in (1, 8)
    )
    assert heavy.gain.low == pytest.approx(8 * light.gain.low, rel=1e-3)
    assert heavy.threshold == light.threshold


def test_copies_in_a_cluster_add_no_evidence():
    frame = east_too_low(3000).assign(customer=range(3000))
    alone = remedy(audit(frame), "recalibrate").gain
    copied = remedy(audit(pd.concat([frame] * 4), cluster="customer"), "recalibrate").gain
    assert copied.high - copied.low == pytest.approx(4 * (alone.high - alone.low), rel=0.15)


def test_a_huge_table_is_priced_on_a_thinned_sample():
    cells = east_too_low(40_000).round(2).groupby(["region", "channel", "score", "outcome"]).size()
    small, huge = (
        remedy(audit((cells * k).rename("n").reset_index(), count="n"), "recalibrate")
        for k in (1, 10**4)
    )
    assert huge.recommended and small.gain.low < huge.gain.value / 10**4 < small.gain.high
    assert huge.effect("yeses").after == pytest.approx(huge.effect("yeses").before, rel=0.01)


AWKWARD = {"East": "O'Brien \"x\" \\' OR 1=1 --", "West": "=1+1"}


@pytest.mark.parametrize("kind", ["probability", "points", "bands", "blank"])
def test_the_sql_gives_what_decide_does(kind):
    frame, options = east_too_low(), {}
    if kind == "points":
        frame["score"] = (600 - 40 * logit(frame.score)).round()
        options = {"threshold": 600, "lower_is_positive": True}
    if kind == "bands":
        place = frame.region.map({"North": 0, "East": 1, "South": 2, "West": 3})
        frame["region"] = np.where(place == 1, 0, 1 + frame.index % 80)
    else:
        frame["region"] = frame.region.replace({"East": None} if kind == "blank" else AWKWARD)
    frame = frame.rename(columns={"region": 'the "region"'})
    result = audit(frame, groups=['the "region"'], **options)
    frame.loc[:2, "score"] = [np.nan, 0, 1] if kind != "points" else [np.nan, -5, 5000]
    with pytest.warns(UserWarning, match="without a score"):
        expected = result.decide(frame, remedy="recalibrate").corrected_score
    database = sqlite3.connect(":memory:")
    for name, function in {"CHR": chr, "LN": np.log, "EXP": np.exp}.items():
        database.create_function(name, 1, lambda x, f=function: x if x is None else f(x))
    frame.to_sql("cases", database)
    sql = remedy(result, "recalibrate").formula.sql
    found = pd.read_sql(f"SELECT {sql} AS p FROM cases", database).p
    database.close()
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_the_spreadsheet_formula_keeps_labels_as_text():
    frame = east_too_low().replace(AWKWARD).rename(columns={"region": "zone [#]"})
    formula = remedy(audit(frame, groups=["zone [#]"]), "recalibrate").formula.spreadsheet
    assert """TRIM([@[zone '['#']]]) = "O'Brien ""x"" \\' OR 1=1 --",""" in formula


def test_what_marks_its_mistakes_is_found_and_noise_is_not():
    rng = np.random.default_rng(6)
    frame = healthy(6000).assign(noise=rng.normal(size=6000), tenure=rng.integers(1, 60, 6000))
    assert audit(frame, search=["noise", "tenure"]).audit.mistakes == ()
    assert audit(frame).audit.mistakes is None
    frame.loc[(frame.tenure >= 45) & (frame.score < 0.5) & (frame.index % 3 > 0), "outcome"] = 1
    result = audit(frame, search=["noise", "tenure"])
    mark = result.audit.mistakes[0]
    assert (mark.mistake, mark.condition.column) == ("false_negatives", "tenure")
    assert 38 <= mark.condition.at_least <= 48 and mark.low > 0.1
    assert "Misses are more common with tenure" in text_of(result)


def test_a_recommended_remedy_holds_on_fresh_cases():
    scenarios = [
        simulation.Scenario(World(8000, 5), "shift of 1"),
        simulation.Scenario(World(15_000, sampled=True), "shift of 1"),
        simulation.Scenario(World(1500), cost=0.25),
        simulation.Scenario(World(2000), noise=(1, 0.3)),
    ]
    found = [each for s in scenarios for each in simulation.recommendations(s, 6)]
    better, covered = np.mean(found, axis=0)
    assert len(found) >= 20
    assert better >= simulation.LEAST_BETTER and covered >= simulation.LEAST_COVERAGE


def test_a_perfect_model_keeps_its_scores_and_a_shift_is_removed():
    assert simulation.wrong_advice(simulation.PERFECT[0], 20)[0] <= simulation.MOST_WRONG_ADVICE
    assert min(simulation.error_removed(simulation.SHIFTED[0], 1)) >= simulation.LEAST_REMOVED


def test_a_correction_stays_where_only_the_best_paying_cutoff_widens_a_gap():
    rng, size = np.random.default_rng(0), 30_000
    is_old, is_east = rng.random(size) < 0.5, rng.random(size) < 0.3
    chance = expit(rng.normal(-1 + 0.5 * is_old, 1.0))
    frame = pd.DataFrame({"score": chance, "outcome": rng.random(size) < chance})
    frame["age"], frame["region"] = np.where(is_old, "old", "young"), np.where(is_east, "E", "W")
    money = {"value_per_positive": 100, "cost_per_yes": 30}
    result = audit(shifted(frame, is_east, -0.8), groups=["region", "age"], **money)
    assert remedy(result, "cut-off").reason == "widens-gap"
    kept = remedy(result, "recalibrate")
    assert (kept.recommended, kept.gain.metric) == (True, "true_positives")
    assert "on it earns most" not in text_of(result)
