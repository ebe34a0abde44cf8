import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import report_gen
from benchmarks import simulate_search as simulation
from report_gen.results.questions.weak_spots import Condition

OPTIONS = {"outcome": "y", "score": "score", "search": ["tenure", "contract", "age"]}
NEW_AND_MONTHLY = (Condition("tenure", under=6), Condition("contract", "Month-to-month"))


def customers(truth, n=12_000, seed=0):
    """`truth` turns the frame and the model's logit into the true logit."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": rng.integers(0, 24, n).astype(float),
            "contract": rng.choice(["Month-to-month", "One year", "Two year"], n),
            "age": rng.integers(18, 80, n),
            "signal": 1.3 * rng.normal(size=n),
        }
    )
    chance = expit(truth(frame, frame.signal))
    return frame.assign(score=expit(frame.signal), y=rng.random(n) < chance)


def is_new(frame):
    return (frame.tenure < 6) & (frame.contract == "Month-to-month")


def blind_to_the_new(frame, signal):
    return np.where(is_new(frame), 0, signal)


def spots(frame, **options):
    return report_gen.audit(frame, **OPTIONS | options).audit.search.spots


def answers(result):
    return [(f.group, f.status) for f in result.findings if f.code == "weak-spot"]


@pytest.mark.parametrize(
    ("fault", "truth"),
    [
        ("ranking", blind_to_the_new),
        ("too_low", lambda frame, signal: signal + 1.5 * is_new(frame)),
        ("too_high", lambda frame, signal: signal - 1.5 * is_new(frame)),
    ],
)
def test_a_planted_slice_is_reported_once_and_exactly(fault, truth):
    frame = customers(truth)
    result = report_gen.audit(frame, **OPTIONS)
    (spot,) = result.audit.search.spots
    assert (spot.conditions, spot.fault, spot.cases) == (
        NEW_AND_MONTHLY,
        fault,
        is_new(frame).sum(),
    )
    assert answers(result) == [({"tenure": "< 6", "contract": "Month-to-month"}, "flagged")]


def test_a_slice_of_8_percent_is_found_among_20_columns():
    found = 0
    for seed in range(10):
        frame, planted = simulation.table(seed, ["uninformative", "15 points low"][seed % 2])
        found += simulation.is_found(frame, planted, simulation.audit(frame).search.spots)
    assert found >= 9


def test_noise_in_20_columns_is_not_reported():
    audits = [simulation.audit(simulation.table(seed, cases=2000)[0]) for seed in range(20)]
    assert sum(audit.search.candidates for audit in audits) > 5
    assert sum(any(f.status == "flagged" for f in audit.findings) for audit in audits) <= 1


@pytest.mark.parametrize("fault", ["harder", "named group"])
def test_what_is_merely_hard_or_already_named_is_no_weak_spot(fault):
    assert simulation.audit(simulation.table(0, fault, 40_000)[0]).search.spots == ()


def test_the_same_fault_is_found_when_its_group_is_not_named():
    frame = simulation.table(0, "named group")[0]
    assert spots(frame, search=["x3"])


def test_a_fault_of_the_whole_model_is_not_laid_on_a_slice():
    assert spots(customers(lambda _, signal: signal / 2 + 1, 60_000)) == ()


def test_two_faults_are_both_found_and_the_healthy_rest_is_not():
    frame = customers(lambda f, s: blind_to_the_new(f, s) + 1.2 * (f.age >= 60), 40_000)
    found = {spot.fault: spot.conditions for spot in spots(frame)}
    assert len(spots(frame)) == 2
    assert found == {"ranking": NEW_AND_MONTHLY, "too_low": (Condition("age", at_least=60),)}


def test_a_fault_that_grows_along_a_column_is_one_spot():
    frame = customers(lambda f, signal: signal + np.maximum(f.age - 50, 0) / 15, 100_000)
    assert [[c.column for c in spot.conditions] for spot in spots(frame)] == [["age"]]


def test_blank_numbers_flags_and_named_groups_can_be_conditions():
    frame = customers(blind_to_the_new)
    blank = frame.assign(age=frame.age.mask(is_new(frame)))
    assert spots(blank, search=["age"])[0].conditions == (Condition("age", ""),)
    flag = frame.assign(new=is_new(frame).astype(int))
    assert spots(flag, search=["new"])[0].conditions == (Condition("new", "1"),)
    assert spots(frame, search=["tenure"], groups=["contract"])[0].conditions == NEW_AND_MONTHLY


def test_a_credit_score_is_searched_for_ranking():
    frame = customers(blind_to_the_new)
    points = frame.assign(score=(600 - 60 * frame.signal).round())
    (spot,) = spots(points, lower_is_positive=True, threshold=600)
    assert (spot.conditions, spot.fault) == (NEW_AND_MONTHLY, "ranking")


def test_row_order_and_counts_change_nothing():
    frame = customers(blind_to_the_new, 5000).round({"score": 2}).assign(n=lambda f: f.age % 3 + 1)
    counted = spots(frame, count="n")
    repeated = spots(frame.loc[frame.index.repeat(frame.n)].sample(frac=1, random_state=0))
    assert counted
    assert [(s.conditions, s.observed.n) for s in counted] == [
        (s.conditions, s.observed.n) for s in repeated
    ]
    assert [s.promised for s in counted] == pytest.approx([s.promised for s in repeated])


def test_repeated_customers_do_not_confirm_their_own_luck():
    frame = pd.concat([customers(lambda _, signal: signal, 1000).reset_index(names="who")] * 20)
    assert spots(frame)
    assert spots(frame, cluster="who") == ()


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda f: f.head(60), "inconclusive"),
        (lambda f: f.assign(age=np.nan, tenure=1.0, contract="same"), "inconclusive"),
        (lambda f: f.assign(score=0.6), "inconclusive"),
        (lambda f: f.assign(score=np.where(f.y, 0.9, 0.1)), "inconclusive"),
        (lambda f: f.assign(score=f.score.round()), "not_applicable"),
    ],
)
def test_the_search_always_answers(change, status):
    frame = change(customers(lambda _, signal: signal, 1000))
    assert answers(report_gen.audit(frame, **OPTIONS)) == [({}, status)]


def test_finding_nothing_is_clear_only_with_enough_cases():
    frame = customers(lambda _, signal: signal, 80_000)
    assert answers(report_gen.audit(frame, **OPTIONS)) == [({}, "clear")]


def test_weights_undo_the_sampling_and_their_scale_changes_nothing():
    def sampled(frame):
        """The negatives of the new customers are the rarest in the sample."""
        chance = np.where(frame.y, 1, np.where(is_new(frame), 0.15, 0.5))
        kept = np.random.default_rng(1).random(len(frame)) < chance
        return frame.assign(w=1 / chance)[kept]

    sound = sampled(customers(lambda _, signal: signal, 40_000))
    assert spots(sound)
    assert spots(sound, weight="w") == ()
    faulty = sampled(customers(lambda f, signal: signal - 1.5 * (f.age >= 60), 40_000))
    (spot,) = spots(faulty, weight="w")
    assert (spot.conditions, spot.fault) == ((Condition("age", at_least=60),), "too_high")
    (scaled,) = spots(faulty.assign(w=faulty.w * 1000), weight="w")
    assert (scaled.conditions, scaled.promised) == (spot.conditions, pytest.approx(spot.promised))


def test_a_slice_inside_a_named_group_is_the_cause_of_that_groups_gap():
    frame = customers(lambda f, signal: signal + 2 * is_new(f), 30_000)
    result = report_gen.audit(frame, **OPTIONS | {"search": ["tenure"], "groups": ["contract"]})
    (fault,) = [cause for cause in result.causes if cause.nature == "fault"]
    assert fault.code == "weak-spot"
    assert {"contract": "Month-to-month"} in [key.group for key in fault.explains]


def test_a_named_groups_fault_is_one_cause_though_a_searched_column_stands_in_for_it():
    frame = customers(lambda f, signal: signal + (f.contract == "One year"), 30_000)
    frame["age"] += 40 * (frame.contract == "One year")
    result = report_gen.audit(frame, **OPTIONS, groups=["contract"])
    assert [c.group for c in result.causes if c.nature == "fault"] == [{"contract": "One year"}]


def test_a_large_weak_spot_is_not_told_again_as_a_fault_of_all_cases():
    frame = customers(lambda f, signal: signal + 1.5 * (f.age >= 60), 30_000)
    result = report_gen.audit(frame, **OPTIONS)
    (fault,) = [cause for cause in result.causes if cause.nature == "fault"]
    assert fault.group == {"age": ">= 60"}
    assert ("calibration-gap", {}) in [(key.code, key.group) for key in fault.explains]


def with_an_app(task, seed, of_app, of_plan):
    """The app has most of one plan's cases, and a few of the others'."""
    rng, n = np.random.default_rng(seed), 12_000
    plan = rng.integers(4, size=n)
    is_app = rng.random(n) < np.where(plan == 2, 0.7, 0.1)
    logit = np.array([-1.9, -1.2, -0.7, -0.2])[plan] + rng.normal(0, 1.1, n)
    shift = of_app * is_app + of_plan * (plan == 2)
    if task == "binary":
        said, y = expit(logit), rng.random(n) < expit(logit + shift)
    else:
        said = 100 * np.exp(logit / 2)
        y = said * np.exp(0.35 * shift + rng.normal(-0.08, 0.4, n))
    columns = {"plan": np.array(list("ABCD"))[plan], "channel": np.where(is_app, "app", "web")}
    model = {"score" if task == "binary" else "prediction": "said"}
    frame = pd.DataFrame({**columns, "said": said, "y": y})
    options = {"outcome": "y", "task": task, "groups": ["plan"], "search": ["channel"], **model}
    return report_gen.audit(frame, **options)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("task", ["binary", "regression"])
@pytest.mark.parametrize(
    ("of_app", "of_plan", "named"), [(1, 0, ["app"]), (0, 1, ["C"]), (1, 1, ["C", "app"])]
)
def test_a_slice_and_a_related_group_are_each_blamed_for_their_own(
    task, seed, of_app, of_plan, named
):
    causes = with_an_app(task, seed, of_app, of_plan).causes
    assert sorted("+".join(c.group.values()) for c in causes if c.nature == "fault") == named


@pytest.mark.parametrize("seed", range(6))
def test_bins_of_the_scores_that_a_weak_spot_tips_over_are_no_second_fault(seed):
    frame = customers(lambda f, signal: signal + 1.3 * (f.age >= 68), 6000, seed)
    causes = report_gen.audit(frame, **OPTIONS).causes
    assert [list(c.group) for c in causes if c.nature == "fault"] == [["age"]]
