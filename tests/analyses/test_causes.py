"""Faults are found one at a time, and every flagged finding gets exactly one cause."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, ndtr
from scipy.stats import binom

import report_gen
from benchmarks import simulate_causes as simulation
from benchmarks.simulate_causes import THIRD, World, at_fault, shift
from report_gen.analyses.tasks.binary.causes.correction import corrected_logit, refit
from report_gen.errors import SettingsError
from report_gen.results.findings import check_key
from report_gen.results.questions.causes import Correction, Term
from report_gen.settings.protected import sounds_protected
from report_gen.stats.saddlepoint import tail_z
from tests.support import ROOT, SALES, SALES_OPTIONS, healthy, published


def audited(world, plant=None, seed=0, change=dict, **options):
    return world.audit(change(world.draw(np.random.default_rng(seed), plant)), **options)


def faults(result):
    return [cause for cause in result.causes if cause.nature == "fault"]


def explained(cause):
    return [(key.code, key.group) for key in cause.explains]


def assert_each_flag_has_one_cause(result):
    keys = Counter(check_key(key) for cause in result.causes for key in cause.explains)
    assert keys == Counter(map(check_key, result.flagged))
    assert set(keys.values()) <= {1}


@pytest.mark.parametrize("fault", simulation.PLANTED)
def test_a_planted_fault_is_named_once_in_its_own_group(fault):
    plant, groups = simulation.PLANTED[fault]
    result = audited(World(20_000), plant)
    assert sorted(map(str, at_fault(result))) == sorted(map(str, groups))
    assert result.verdict == "fault"
    assert [cause.nature for cause in result.causes][: len(groups)] == ["fault"] * len(groups)
    assert_each_flag_has_one_cause(result)


@pytest.mark.parametrize(
    ("fault", "direction"),
    [
        ("shift of 0.8", "too_high"),
        ("shift of -0.8", "too_low"),
        ("half the slope", "too_timid"),
        ("twice the slope", "too_sure"),
        ("all too sure", "too_sure"),
    ],
)
def test_a_fault_has_its_direction_and_its_correction_undoes_it(fault, direction):
    world, (plant, _) = World(30_000), simulation.PLANTED[fault]
    table, truth = (world.draw(np.random.default_rng(0), p) for p in (plant, None))
    audit = world.audit(table).audit
    assert audit.causes[0].direction == direction
    terms = audit.correction.terms
    members = [table["a"] == 2 if term.group else table["a"] >= 0 for term in terms]
    corrected = expit(corrected_logit(audit.correction, table["score"], members))
    assert np.abs(corrected - truth["score"]).mean() < 0.005


@pytest.mark.parametrize("world", [World(750), World(2000, 10, rare=True, ranking=True)], ids=str)
def test_a_perfect_model_is_seldom_at_fault(world):
    assert simulation.false_faults(world, 20)[0] <= simulation.MOST_FALSE_ALARMS


def test_a_perfect_model_has_one_trade_off_told_through_the_column_that_sets_the_risk():
    result = audited(World(30_000))
    assert len(result.flagged) > 8
    assert [(c.nature, list(c.group)) for c in result.causes] == [("trade-off", ["a"])]
    assert (result.verdict, result.audit.correction) == ("uneven", None)


def test_a_fault_explains_its_echo_in_a_related_column_and_the_gap_that_it_makes():
    (fault,) = faults(audited(World(30_000), shift(-0.8)))
    assert explained(fault)[0] == ("calibration-gap", THIRD)
    assert ("calibration-gap", {"b": "2"}) in explained(fault)
    assert ("recall-gap", THIRD) in explained(fault)
    assert ("recall-gap", {"a": "0"}) not in explained(fault)


@pytest.mark.parametrize("by", [0.2, 0.27])
def test_a_small_error_in_all_scores_is_not_laid_on_the_riskiest_group(by):
    assert at_fault(audited(World(100_000), lambda _, truth: truth + by)) in ([], [{}])


def test_a_bin_that_chance_helped_over_the_bar_is_still_a_symptom():
    frame = healthy(4000)
    frame["score"] = expit(logit(frame.score) - 1.2 * (frame.region == "East"))
    options = {"outcome": "outcome", "score": "score", "groups": ["region"]}
    (fault,) = faults(report_gen.audit(frame[frame.index % 50 > 0], **options))
    assert {"bin": 2} in [key.at for key in fault.explains]


def test_a_bent_calibration_curve_is_one_fault_of_all_cases():
    result = audited(World(50_000), lambda _, truth: truth + 0.35 * np.maximum(truth + 0.5, 0) ** 2)
    assert at_fault(result) == [{}]
    assert result.audit.correction.knots


def test_the_one_group_that_lacks_an_overall_fault_is_not_blamed():
    result = audited(World(30_000), lambda table, truth: truth + 0.8 * (table["b"] != 5))
    assert at_fault(result) == [{}]


def branches(cases, plant):
    """Forty branches of unequal risk, in four related regions. `plant` takes a case's branch."""
    rng = np.random.default_rng(0)
    branch = rng.integers(40, size=cases)
    region = np.where(rng.random(cases) < 0.6, branch % 4, rng.integers(4, size=cases))
    truth = -1 + rng.normal(0, 0.5, 40)[branch] + 1.1 * rng.normal(size=cases)
    frame = pd.DataFrame({"branch": branch, "region": region}).astype(str).add_prefix("in_")
    frame = ("no. " + frame).assign(y=rng.random(cases) < expit(truth))
    frame["s"] = expit(truth + plant(branch, region))
    return report_gen.audit(frame, outcome="y", score="s", groups=["in_branch", "in_region"])


@pytest.mark.parametrize(("cases", "by"), [(10_000, 1), (30_000, 3)])
def test_a_fault_that_many_branches_share_is_not_one_of_all_cases(cases, by):
    result = branches(cases, lambda branch, _: by * (branch < 15))
    named, planted = at_fault(result), [{"in_branch": f"no. {n}"} for n in range(15)]
    assert len(named) >= 12
    assert [group for group in named if group not in planted] == []
    assert not result.audit.correction.knots
    assert_each_flag_has_one_cause(result)


def test_a_fault_of_all_cases_or_of_a_region_is_not_laid_on_its_branches():
    assert at_fault(branches(20_000, lambda branch, region: 0.6)) == [{}]
    assert at_fault(branches(20_000, lambda _, region: region == 1)) == [{"in_region": "no. 1"}]
    assert {} in at_fault(branches(20_000, lambda branch, _: 0.6 + (branch < 5)))


@pytest.mark.parametrize(
    "plant",
    [
        lambda table, truth: np.where(table["a"] == 2, -truth, truth),
        lambda _, truth: np.where(truth > 1, truth - 3, truth),
    ],
    ids=["a group reversed", "a hump"],
)
def test_a_correction_never_reverses_the_order_within_a_group(plant):
    correction = audited(World(20_000), plant).remedies[0].correction
    scores = expit(np.linspace(-3, 3, 200))
    for group in [{}, *(term.group for term in correction.terms)]:
        members = [np.full(200, term.group in ({}, group)) for term in correction.terms]
        assert (np.diff(corrected_logit(correction, scores, members)) > 0).all()


def test_probabilities_capped_well_above_the_cut_off_are_not_taken_for_the_action_working():
    result = audited(World(60_000), lambda _, truth: np.minimum(truth, 0.4), threshold=0.35)
    assert at_fault(result) == [{}]
    assert (result.remedies[0].key, result.remedies[0].recommended) == ("recalibrate", True)


def test_a_default_score_at_the_cut_off_is_not_taken_for_the_action_working():
    def plant(table, truth):
        return np.where(table["customer"] % 12 == 0, 0, truth)

    result = audited(World(40_000), plant)
    assert at_fault(result) == [{}]
    assert [remedy for remedy in result.remedies if remedy.reason == "action"] == []


@pytest.mark.parametrize("seed", range(4))
def test_a_group_with_other_cases_scores_is_one_fault_and_not_one_for_each_of_its_parts(seed):
    def shuffled(table, truth):
        return np.where(table["c"] == 1, np.roll(truth, 1), truth)

    result = audited(World(40_000), shuffled, seed)
    assert at_fault(result) == [{"c": "1"}]
    assert_each_flag_has_one_cause(result)


def test_two_groups_that_err_in_opposite_directions_are_both_named():
    result = audited(World(30_000), lambda table, truth: truth + table["c"] - 0.5)
    assert {(c.group["c"], c.direction) for c in faults(result)} == {
        ("0", "too_low"),
        ("1", "too_high"),
    }


def test_a_fault_that_another_masks_is_flagged_with_the_gap_that_it_has_beyond_it():
    result = audited(World(50_000), lambda t, truth: shift(-0.8, "c", 0)(t, shift(0.7)(t, truth)))
    assert sorted(map(str, at_fault(result))) == sorted(map(str, [THIRD, {"c": "0"}]))
    assert all(abs(f.gap.size) >= f.size_that_matters for f in result.flagged)


@pytest.mark.parametrize("lower", [False, True])
def test_the_same_score_gap_of_a_ranking(lower):
    world = World(20_000, ranking=True)
    table = world.draw(np.random.default_rng(0), shift(0.8))
    frame = pd.DataFrame(table).assign(score=lambda f: pd.qcut(f.score, 10, labels=False))
    own, others = frame[frame.a == 2], frame[frame.a != 2]
    standardised = own.score.map(others.groupby("score").outcome.mean()).mean()
    result = report_gen.audit(
        frame.assign(score=9 - frame.score) if lower else frame,
        **{"outcome": "outcome", "score": "score", "threshold": 5, "groups": ["a", "b", "c"]},
        lower_is_positive=lower,
    )
    (fault,) = faults(result)
    assert (fault.code, fault.group, fault.direction) == ("same-score-gap", THIRD, "too_high")
    (gap,) = [f.gap for f in result.flagged if check_key(f) == check_key(fault.explains[0])]
    assert gap.value == pytest.approx(own.outcome.mean())
    assert gap.reference == pytest.approx(standardised, abs=0.005)
    assert_each_flag_has_one_cause(result)


def test_of_two_groups_that_mirror_each_other_the_smaller_is_named():
    def few(table):
        return table | {"c": table["b"] == 5}

    def plant(table, truth):
        return truth + 0.9 * (table["b"] != 5)

    world = World(20_000, ranking=True)
    table = few(world.draw(np.random.default_rng(0), plant)) | {"b": np.zeros(world.cases, int)}
    (fault,) = faults(world.audit(table))
    assert (fault.group["c"].lower(), fault.direction) == ("true", "too_low")


def test_bands_of_the_score_have_no_like_cases_to_be_held_against():
    world = World(30_000, ranking=True)
    result = audited(world, change=lambda t: t | {"c": t["score"] > np.median(t["score"])})
    own = [f for f in result.findings if f.code == "same-score-gap" and "c" in f.group]
    assert [f.status for f in own if f.gap] == []
    assert not faults(result)


@pytest.mark.parametrize(("ranking", "honest"), [(False, True), (True, True), (True, False)])
def test_a_weak_ranking_is_a_limit_only_where_the_scores_own_up_to_it(ranking, honest):
    rng = np.random.default_rng(0)
    group, signal = rng.integers(4, size=30_000), 1.3 * rng.normal(size=30_000)
    truth = np.where(group == 0, signal / 3, signal)
    score = truth if honest else signal
    frame = {
        "g": group,
        "y": rng.random(30_000) < expit(truth),
        "s": score if ranking else expit(score),
    }
    result = report_gen.audit(
        pd.DataFrame(frame), outcome="y", score="s", groups=["g"], threshold=0 if ranking else 0.5
    )
    (cause,) = [c for c in result.causes if ("ranking-gap", {"g": "0"}) in explained(c)]
    assert cause.nature == ("limit" if honest else "fault")


def test_gaps_that_no_score_accounts_for_are_unexplained():
    frame = pd.DataFrame(World(10_000, alike=True).draw(np.random.default_rng(0)))
    frame["decided"] = (frame.score > 0.4) & ((frame.a != 2) | (frame.index % 2 == 0))
    for score in ("score", None):
        options = {"outcome": "outcome", "prediction": "decided", "groups": ["a"]}
        result = report_gen.audit(frame, score=score, **options)
        (cause,) = [c for c in result.causes if ("recall-gap", THIRD) in explained(c)]
        assert cause.nature == "unexplained"


def test_one_branch_among_thousands_is_found():
    rng = np.random.default_rng(0)
    branch, truth = rng.integers(3000, size=90_000), rng.normal(size=90_000) - 1
    frame = {"branch": np.char.add("B", branch.astype(str)), "y": rng.random(90_000) < expit(truth)}
    frame["s"] = expit(truth + 4 * (branch == 7))
    result = report_gen.audit(pd.DataFrame(frame), outcome="y", score="s", groups=["branch"])
    assert at_fault(result) == [{"branch": "B7"}]


def test_counts_and_row_order_change_no_cause():
    frame = pd.DataFrame(World(3000).draw(np.random.default_rng(0), shift(0.8)))
    frame = frame.assign(n=frame.index % 3 + 1, score=frame.score.round(2))
    options = {"outcome": "outcome", "score": "score", "groups": ["a", "b", "c"]}
    counted = report_gen.audit(frame, count="n", **options).audit
    rows = frame.loc[frame.index.repeat(frame.n)].sample(frac=1, random_state=0)
    repeated = report_gen.audit(rows, **options).audit
    assert [c.explains for c in counted.causes] == [c.explains for c in repeated.causes]
    assert counted.correction.terms[0].level == pytest.approx(repeated.correction.terms[0].level)


def test_repeated_customers_are_no_evidence_of_a_fault():
    frame = pd.concat([pd.DataFrame(World(400).draw(np.random.default_rng(0)))] * 30)
    options = {"outcome": "outcome", "score": "score", "groups": ["a", "b", "c"]}
    assert faults(report_gen.audit(frame, **options))
    assert not faults(report_gen.audit(frame, cluster="customer", **options))


def test_weights_undo_the_sampling_of_negatives():
    world = World(30_000, sampled=True)
    assert at_fault(audited(world)) == []
    result = audited(world, shift(0.8))
    assert at_fault(result) == [THIRD]
    scaled = audited(world, shift(0.8), change=lambda t: t | {"weight": t["weight"] / 700})
    assert scaled.audit.correction.terms[0].level == pytest.approx(
        result.audit.correction.terms[0].level
    )


def test_scores_of_exactly_0_and_1_are_no_fault_where_they_are_right():
    def certain(table):
        sure = table["a"] == 0
        return table | {
            "score": np.where(sure, table["outcome"] & (table["c"] == 1), table["score"]),
            "outcome": table["outcome"] & ~(sure & (table["c"] == 0)),
        }

    assert not faults(audited(World(50_000), change=certain))


def test_the_fit_is_a_logistic_regression():
    table = World(20_000).draw(np.random.default_rng(0), shift(0.8))
    x, own, y = logit(table["score"]), table["a"] == 2, table["outcome"] * 1.0
    form = Correction(floor=1e-9, terms=(Term(THIRD, 0),))
    (term,) = refit(form, table["score"], [own], y, np.ones(len(y))).terms
    reference = sm.GLM(y, np.c_[own, own * x], sm.families.Binomial(), offset=x).fit()
    assert [term.level, term.slope] == pytest.approx(reference.params, abs=0.001)


@pytest.mark.parametrize(
    ("cases", "chance", "hits"), [(100, 0.02, 9), (400, 0.02, 1), (20, 0.5, 18)]
)
def test_the_saddlepoint_gives_the_exact_tail(cases, chance, hits):
    one, excess = np.ones(1), hits - cases * chance
    (z,) = tail_z(
        (excess - np.sign(excess) / 2) * one, np.zeros(1, int), cases * one, chance * one, one
    )
    exact = min(binom.sf(hits - 1, cases, chance), binom.cdf(hits, cases, chance))
    assert ndtr(-abs(z)) == pytest.approx(exact, rel=0.2)


def test_the_sales_example_is_one_trade_off_with_or_without_its_cases():
    stored = report_gen.load(ROOT / "tests" / "data" / "format-1" / "sales-2026-12")
    for result, findings in ((report_gen.audit(SALES, **SALES_OPTIONS), 5), (stored, 3)):
        (cause,) = result.causes
        assert (cause.nature, cause.group) == ("trade-off", {"segmento": "Bodega"})
        assert len(cause.explains) == findings


def test_on_compas_race_leads_and_women_reoffend_less_at_the_same_score():
    options = {"outcome": "two_year_recid", "score": "decile_score", "threshold": 5}
    result = report_gen.audit(published("compas.csv"), groups=["race", "sex", "age_cat"], **options)
    first, second, *_ = result.causes
    assert (first.nature, *explained(first)[0]) == (
        "trade-off",
        "false-positive-gap",
        {"race": "African-American"},
    )
    assert faults(result) == [second]
    (gap,) = [f.gap for f in result.flagged if check_key(f) == check_key(second.explains[0])]
    assert (second.group, round(gap.value, 2), round(gap.reference, 2)) == (
        {"sex": "Female"},
        0.36,
        0.45,
    )
    assert_each_flag_has_one_cause(result)


def test_telco_has_at_most_three_causes():
    groups = ["Contract", "InternetService", "gender", "SeniorCitizen", "PaymentMethod"]
    data = published("telco_churn.csv")
    result = report_gen.audit(data, outcome="Churn", model="baseline", splits=0, groups=groups)
    assert len(result.flagged) > 10
    assert len(result.causes) <= 3


@pytest.mark.parametrize(
    ("name", "is_protected"),
    [
        *[(name, True) for name in ("SEX", "age_cat", "applicantGender", "Género", "estado civil")],
        *[(name, False) for name in ("usage", "Essex", "mortgage", "trace_id", "propiedad", "%")],
    ],
)
def test_a_protected_column_is_told_by_a_whole_word(name, is_protected):
    assert sounds_protected(name) == is_protected


def test_protected_adds_a_group_column_whose_gap_leads_even_a_fault():
    frame = pd.DataFrame(World(20_000).draw(np.random.default_rng(0), shift(0.8, "b", 5)))
    options = {"outcome": "outcome", "score": "score", "groups": ["a", "b"]}
    result = report_gen.audit(frame, protected=["c"], **options)
    assert result.audit.protected == ("c",)
    assert [(c.nature, c.protected) for c in result.causes[:2]] == [
        ("trade-off", True),
        ("fault", False),
    ]
    for yes_is, code in (("bad", "false-positive-gap"), ("good", "recall-gap")):
        assert (
            report_gen.audit(frame, protected=["c"], yes_is=yes_is, **options).causes[0].code
            == code
        )


def test_not_protected_takes_a_column_off_and_is_never_ignored():
    frame = pd.DataFrame(World(500).draw(np.random.default_rng(0))).rename(
        columns={"a": "loan_age"}
    )
    options = {"outcome": "outcome", "score": "score", "groups": ["loan_age"]}
    assert report_gen.audit(frame, **options).audit.protected == ("loan_age",)
    assert report_gen.audit(frame, not_protected=["Loan Age"], **options).audit.protected == ()
    with pytest.raises(SettingsError, match="not a group, searched or feature column"):
        report_gen.audit(frame, not_protected=["age"], **options)
    with pytest.raises(SettingsError, match="both"):
        report_gen.audit(frame, protected=["b"], not_protected=["b"], **options)


def test_a_fault_in_one_grade_is_named_there():
    frame = pd.DataFrame(World(40_000).draw(np.random.default_rng(0)))
    frame["grade"] = pd.qcut(frame.score, 6, labels=list("ABCDEF")).astype(str)
    frame["outcome"] |= (frame.grade == "C") & (frame.index % 4 == 0)
    result = report_gen.audit(frame, outcome="outcome", score="score", grade="grade", groups=["a"])
    (fault,) = faults(result)
    assert (fault.code, fault.explains[0].at, fault.direction) == (
        "grade-gap",
        {"grade": "C"},
        "too_low",
    )
    assert_each_flag_has_one_cause(result)
    overall = frame.assign(score=expit(logit(frame.score) - 1.2))
    result = report_gen.audit(overall, outcome="outcome", score="score", grade="grade")
    assert faults(result)[0].code == "calibration-gap"


@pytest.mark.parametrize(
    ("waived", "protected", "accepted"),
    [
        ({"finding": "calibration-gap", "group": THIRD}, [], ["fault"]),
        ({"cause": "fault", "group": THIRD}, [], ["fault"]),
        ({"cause": "trade-off"}, [], ["trade-off"]),
        ({"cause": "trade-off", "group": {"a": "0"}}, [], ["trade-off"]),
        ({"cause": "fault", "group": {"b": "2"}}, [], []),
        ({"cause": "fault"}, ["b"], []),
    ],
)
def test_a_waiver_accepts_a_cause_whole_but_no_protected_gap_unnamed(waived, protected, accepted):
    waiver = waived | {"reason": "Known", "by": "Risk", "expires": "2999-01-01"}
    result = audited(World(10_000), shift(0.8), waive=[waiver], protected=protected)
    flagged = {check_key(finding): finding for finding in result.flagged}
    waiver_of = result.audit.approval.waiver_of
    whole = [c for c in result.causes if all(waiver_of(flagged[check_key(k)]) for k in c.explains)]
    assert [cause.nature for cause in whole] == accepted
    assert result.verdict == "fault"


def test_two_faults_in_a_ranking_explain_the_same_score_gaps_of_the_other_groups():
    assert simulation.named_exactly(World(10_000, ranking=True), "two shifts", 8) == 1


def test_a_group_that_is_worse_both_ways_has_a_limit_and_no_trade_off():
    rng = np.random.default_rng(0)
    group = rng.choice(list("abcd"), 9000)
    score = 1 / (1 + np.exp(-rng.normal(0, np.where(group == "c", 0.4, 1.5))))
    table = pd.DataFrame({"g": group, "p": score, "y": rng.random(9000) < score})
    (cause,) = report_gen.audit(table, outcome="y", score="p", groups=["g"]).audit.causes
    assert (cause.nature, cause.code, cause.group) == ("limit", "ranking-gap", {"g": "c"})
    assert {key.code for key in cause.explains} >= {"recall-gap", "false-positive-gap"}
