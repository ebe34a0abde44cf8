"""A regression's figures, findings, causes and intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn import metrics

import report_gen
from benchmarks.simulate_regression import KINDS, OPTIONS, PLANTED, audit, plant, world
from report_gen.errors import DataError, SettingsError
from report_gen.results import FigureIndex
from tests.support import published


def value(found, metric, group=None, analysis="performance", at=None):
    return FigureIndex(found.estimates).estimate(metric, group, analysis, at).value


def causes(found):
    return [(cause.nature, cause.group) for cause in found.causes]


def test_solubility_gives_the_published_figures():
    path = published("solubility_test.csv")
    found = report_gen.audit(path, outcome="solubility", prediction="prediction").audit
    assert value(found, "rmse") == pytest.approx(0.722, abs=5e-4)
    assert value(found, "mae") == pytest.approx(0.545, abs=5e-4)
    assert value(found, "r2") == pytest.approx(0.87891, abs=5e-6)
    assert found.verdict == "sound"


def test_dearer_homes_are_no_fault_of_new_trier():
    path = published("ccao_ratios_sample.csv")
    found = report_gen.audit(
        path, outcome="sale_price", prediction="assessed", groups=["town"]
    ).audit
    assert value(found, "relative_bias") == pytest.approx(-0.0457, abs=5e-5)
    assert value(found, "price_related_differential") == pytest.approx(1.048, abs=5e-4)
    for town, mae, wape in (("Evanston", 74_094, 0.165), ("New Trier", 162_101, 0.179)):
        assert value(found, "mae", {"town": town}) == pytest.approx(mae, abs=0.5)
        assert value(found, "wape", {"town": town}) == pytest.approx(wape, abs=5e-4)
    assert not [f for f in found.findings if f.group and f.status == "flagged"]
    assert value(found, "relative_bias", {}, "by_outcome", {"bin": 10}) < -0.15


def test_weights_give_the_survey_s_mean_and_a_slightly_wider_range():
    options = {"outcome": "api00", "prediction": "api99", "weight": "pw", "groups": ["stype"]}
    found = report_gen.audit(published("apistrat.csv"), **options).audit
    mean = FigureIndex(found.estimates).estimate("mean_outcome")
    assert mean.value == pytest.approx(662.29, abs=0.005)
    assert 9.41 < (mean.high - mean.low) / 2 / 1.96 < 10


@pytest.mark.parametrize("weight", [None, "w"])
def test_figures_match_scikit_learn(weight):
    table = world("log-normal", 600, 0)
    found = audit(table, tolerance="25%", weight=weight)
    for group in ({}, PLANTED, {"a": "a0", "c": "c0"}):
        own = (
            table[np.all([table[c] == label for c, label in group.items()], axis=0)]
            if group
            else table
        )
        w, error = own[weight] if weight else np.ones(len(own)), own.p - own.y
        due = {
            "mae": metrics.mean_absolute_error(own.y, own.p, sample_weight=w),
            "rmse": metrics.root_mean_squared_error(own.y, own.p, sample_weight=w),
            "r2": metrics.r2_score(own.y, own.p, sample_weight=w),
            "bias": np.average(error, weights=w),
            "relative_bias": (w @ error) / (w @ own.y),
            "wape": (w @ error.abs()) / (w @ own.y),
            "within_tolerance": np.average(error.abs() <= 0.25 * own.y, weights=w),
        }
        assert {metric: value(found, metric, group) for metric in due} == pytest.approx(due)
    if not weight:
        assert value(found, "rank_correlation") == pytest.approx(spearmanr(table.y, table.p)[0])


def test_an_error_of_exactly_the_tolerance_is_within_it():
    table = pd.DataFrame({"y": np.arange(20) + 0.1, "p": np.arange(20) + 0.4})
    assert value(audit(table, groups=[], tolerance=0.3), "within_tolerance") == 1


@pytest.mark.parametrize("text", ["abc", "-5", "10%%", "1e400"])
def test_a_tolerance_must_be_an_amount_or_a_percentage(text):
    with pytest.raises(SettingsError, match="an amount such as 50"):
        audit(world("normal", 50, 0), tolerance=text)


@pytest.mark.parametrize("kind", KINDS)
def test_a_perfect_model_has_no_cause_though_its_groups_differ_in_size(kind):
    found = [audit(world(kind, 3000, seed)) for seed in range(4)]
    assert [causes(each) for each in found] == [[]] * 4
    assert {each.verdict for each in found} == {"sound"}


@pytest.mark.parametrize(
    ("kind", "n", "fault", "groups", "direction"),
    [
        ("log-normal", 4000, "30% low", [PLANTED], "too_low"),
        ("normal", 3000, "shift", [PLANTED], "too_high"),
        ("count", 3000, "30% low", [PLANTED], "too_low"),
        ("mostly-zero", 10_000, "70% low", [PLANTED], "too_low"),
        ("log-normal", 10_000, "two groups", [PLANTED, {"b": "b5"}], "too_low"),
        ("log-normal", 3000, "all 10% low", [{}], "too_low"),
        ("normal", 3000, "too extreme", [{}], "too_sure"),
        ("log-normal", 3000, "capped", [{}], "too_low"),
    ],
)
def test_a_planted_fault_is_named_exactly(kind, n, fault, groups, direction):
    found = audit(plant(world(kind, n, 0), fault))
    assert causes(found) == [("fault", group) for group in groups]
    assert found.causes[0].direction == direction
    flagged = sum(finding.status == "flagged" for finding in found.findings)
    assert sum(len(cause.explains) for cause in found.causes) == flagged


def test_a_correction_is_a_plain_factor_or_a_plain_shift():
    (factor,) = audit(plant(world("log-normal", 4000, 0), "30% low")).correction.terms
    assert (factor.level, 1 + factor.slope) == (0, pytest.approx(1 / 0.7, rel=0.03))
    (shift,) = audit(plant(world("normal", 4000, 0), "shift")).correction.terms
    assert (shift.level, shift.slope) == (pytest.approx(-5, abs=1), 0)


def test_other_units_are_put_down_to_the_group_or_to_all():
    table = world("log-normal", 1500, 1)
    in_cents = table.p * 100
    assert causes(audit(table.assign(p=in_cents))) == [("fault", {})]
    assert causes(audit(table.assign(p=in_cents.where(table.a == "a2", table.p)))) == [
        ("fault", PLANTED)
    ]


def test_a_fault_in_a_combination_is_not_put_down_to_its_groups():
    table = world("log-normal", 8000, 1)
    table.loc[(table.a == "a2") & (table.c == "c1"), "p"] *= 0.7
    assert causes(audit(table)) == [("fault", {"a": "a2", "c": "c1"})]


def test_amounts_far_from_zero_are_judged_by_their_spread():
    table = plant(world("normal", 3000, 0), "shift")
    table.loc[table.a == "a2", "p"] += 10
    assert causes(audit(table.assign(y=table.y + 1e6, p=table.p + 1e6))) == [("fault", PLANTED)]


def test_larger_errors_are_one_limit_with_the_coverage_gap_that_they_make():
    (cause,) = audit(world("normal", 4000, 0, scatter=2)).causes
    assert (cause.nature, cause.code, cause.group) == ("limit", "error-gap", PLANTED)
    assert "coverage-gap" in {key.code for key in cause.explains}


@pytest.mark.parametrize(("lowest", "highest"), [(0, 0.6), (0, 0.85), (0.4, 1), (0.2, 0.8)])
def test_a_cap_is_one_fault_and_none_of_the_group_that_meets_it_most(lowest, highest):
    table = world("log-normal", 20_000, 0)
    causes = audit(table.assign(p=table.p.clip(*table.p.quantile([lowest, highest])))).causes
    assert [(cause.nature, cause.group) for cause in causes] == [("fault", {})]


def test_a_groups_own_fault_is_found_under_a_cap():
    table = world("log-normal", 20_000, 0)
    low = table.p.where(table.a != "a3", 0.8 * table.p)
    causes = audit(table.assign(p=low.clip(upper=table.p.quantile(0.8)))).causes
    assert [cause.group for cause in causes] == [{}, {"a": "a3"}]


def test_a_group_whose_estimates_are_reversed_gets_a_middling_amount_and_is_not_turned_round():
    table = world("normal", 5000, 0)
    found = audit(table.assign(p=table.p.where(table.a != "a2", -table.p)))
    assert [cause.group for cause in found.causes] == [{"a": "a2"}]
    (term,) = found.remedies[0].correction.terms
    assert -1 < term.slope < -0.95
    low, high = table.y[table.a == "a2"].quantile([0.4, 0.6])
    assert low < term.level < high


def test_one_wild_value_makes_no_verdict():
    table = world("log-normal", 1500, 1)
    for column in "yp":
        wild = table.assign(**{column: table[column].where(table.index != 5, 1e7)})
        assert audit(wild).verdict == "unsure"


@pytest.mark.parametrize("seed", range(6))
def test_one_wild_outcome_widens_no_interval_much(seed):
    table = world("log-normal", 1500, seed)
    wild = table.assign(y=table.y.where(table.index != 5, 1e7))
    usual, widest = (max(audit(t).intervals.widths.half_widths) for t in (table, wild))
    assert widest < 2 * usual


def test_amounts_saved_with_15_digits_are_split_into_the_same_halves():
    table = world("log-normal", 1500, 1).round({"p": 0})
    saved = table.assign(y=[float(f"{amount:.15g}") for amount in table.y])
    assert (saved.y != table.y).any()
    exact, rounded = (audit(t).intervals.widths.half_widths for t in (table, saved))
    assert rounded == pytest.approx(exact)


@pytest.mark.parametrize("seed", range(4))
def test_a_weak_spot_keeps_the_most_extreme_cases(seed):
    table = world("log-normal", 6000, seed)
    y = table.y * np.where((table.x > 1) & (table.x < table.x.nlargest(16).min()), 1.6, 1)
    spot, *_ = audit(table.assign(y=y), search=["x"]).search.spots
    (condition,) = spot.conditions
    assert (condition.at_least, condition.under) == (pytest.approx(1, abs=0.15), None)


def test_a_blind_guess_is_unfit_and_a_copy_is_too_good():
    table = world("log-normal", 1500, 1)
    assert audit(table.assign(p=table.y.mean()), groups=[]).verdict == "fault"
    assert audit(table.assign(p=table.y)).verdict == "unsure"


def test_the_order_of_the_rows_and_the_unit_change_no_finding():
    table = plant(world("count", 2000, 0), "30% low").round({"p": 1})

    def statuses(rows):
        found = audit(rows).findings
        return [(f.code, f.group, f.at, f.status) for f in found if f.code != "coverage-gap"]

    assert statuses(table) == statuses(table.sample(frac=1, random_state=0))
    assert statuses(table) == statuses(table.assign(y=table.y * 1024, p=table.p * 1024))
    shuffled = audit(table.sample(frac=1, random_state=1))
    assert shuffled.intervals.widths.half_widths == pytest.approx(
        audit(table).intervals.widths.half_widths
    )


def test_a_count_is_so_many_rows():
    table = plant(world("log-normal", 800, 0), "30% low").assign(k=lambda t: 1 + t.z % 3)
    counted, repeated = audit(table, count="k"), audit(table.loc[table.index.repeat(table.k)])
    for metric in ("mae", "bias", "r2", "scaled_error"):
        one, other = (
            FigureIndex(a.estimates).estimate(metric, PLANTED) for a in (counted, repeated)
        )
        assert (one.value, one.low, one.n) == pytest.approx((other.value, other.low, other.n))
    assert causes(counted) == causes(repeated)


def test_copies_within_a_cluster_add_no_evidence():
    table = world("log-normal", 400, 0)
    copies = table.loc[table.index.repeat(20)]
    assert causes(audit(copies, cluster="unit")) == []
    once, clustered = (
        FigureIndex(a.estimates).estimate("bias")
        for a in (audit(table), audit(copies, cluster="unit"))
    )
    assert clustered.high - clustered.low == pytest.approx(once.high - once.low, rel=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_intervals_keep_their_promise_on_new_cases(kind):
    new = world(kind, 20_000, 99)
    rows = report_gen.audit(world(kind, 6000, 0), coverage=0.9, **OPTIONS).decide(new)
    held = rows.y.between(rows.interval_low, rows.interval_high)
    assert 0.88 < held.mean() < 0.93
    assert held.groupby(new.a).mean().min() > 0.83
    assert kind == "normal" or rows.interval_low.min() >= 0


def test_given_intervals_are_checked_where_they_have_both_ends():
    table = world("log-normal", 2000, 0)
    table = table.assign(lo=0.8 * table.p, hi=(1.2 * table.p).where(table.index >= 100))
    found = audit(table, lower="lo", upper="hi")
    due = table.y.between(table.lo, table.hi)[100:].mean()
    assert value(found, "coverage", {}, "abstention", {"bar": "single"}) == pytest.approx(due)
    assert [(c.nature, c.code, c.group) for c in found.causes] == [("fault", "coverage-gap", {})]


def test_calibration_rows_must_be_other_rows():
    table = world("log-normal", 500, 0)
    assert audit(table, calibration=world("log-normal", 500, 1)).intervals.checked_cases == 500
    with pytest.raises(DataError, match="overlap"):
        audit(table, calibration=table[:300])


def test_the_search_tells_a_biased_slice_from_a_noisy_one():
    table = world("log-normal", 8000, 1)
    (biased,) = audit(
        table.assign(y=table.y * np.where(table.x > 1, 1.35, 1)), search=["x", "z"]
    ).causes
    assert (biased.nature, biased.code, list(biased.group)) == ("fault", "weak-spot", ["x"])
    table = world("normal", 8000, 1)
    noisy = table.p + (table.y - table.p) * np.where(table.z < 10, 2, 1)
    (limit,) = audit(table.assign(y=noisy), search=["x", "z"]).causes
    assert (limit.nature, limit.group) == ("limit", {"z": "< 10"})


@pytest.mark.parametrize(
    ("amounts", "estimates", "noise", "dropped"),
    [(1.5, 1.5, 0, set()), (0.6, 0.6, 0, set()), (1, 1, 0.5, {"mae"}), (1.2, 1, 0, {"bias"})],
)
def test_a_dearer_or_cheaper_month_is_no_drop(amounts, estimates, noise, dropped):
    table = world("log-normal", 6000, 2)
    days = np.datetime64("2025-01-01") + np.arange(len(table)) % 120
    table["day"], last = days.astype(str), days >= np.datetime64("2025-04-01")
    table.loc[last, "y"] *= amounts * np.exp(noise * table.x[last] - noise**2 / 2)
    table.loc[last, "p"] *= estimates
    found = audit(table, date="day", period="2025-04", name="m").findings
    drops = [f for f in found if f.code == "performance-drop" and f.status == "flagged"]
    assert {finding.metric for finding in drops if not finding.group} == dropped
    assert dropped or not drops


@pytest.mark.parametrize("seed", [0, 17, 54])  # in the last two, an overall bend comes first
def test_a_group_with_other_cases_estimates_is_the_one_fault(seed):
    table = world("log-normal", 4000, seed)
    own = table.a == "a2"
    table.loc[own, "p"] = np.roll(table.p[own], 1)
    assert [c.group for c in audit(table).causes if c.nature == "fault"] == [PLANTED]
