"""A guess about a score is either certain, or a message that names the option."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import DataError, SettingsError
from report_gen.results.ledger import Spike
from tests.inputs.scoring import cases, load
from tests.support import text_of


@pytest.mark.parametrize("strays", [[-1], [9999], [73.2, 41.0, 1.5], [1.02], [-1] * 150])
def test_a_few_scores_outside_0_to_1_are_never_a_scale(refused, strays):
    frame = cases(500)
    frame.loc[7 : 6 + len(strays), "p"] = strays
    for options in ({}, {"threshold": 0.5}, {"threshold": 0.5, "lower_is_positive": True}):
        with refused(DataError, "row 8", "outside 0 to 1", "--unknown 'p=", "--rank-only"):
            load(frame, **options)
    assert load(frame, threshold=0.5, rank_only=True).cases.scoring.kind == "score"
    named = load(frame, unknown=[f"p={value}" for value in strays]).cases
    assert (named.scoring.kind, len(named)) == ("probability", 500 - len(strays))


@pytest.mark.parametrize("row", [0, 599])
def test_a_stray_in_any_month_is_found_and_a_month_on_another_scale_is_not_one(refused, row):
    frame = pd.concat([cases(300, month="2026-11"), cases(300, 1)], ignore_index=True)
    options = {"threshold": 0.5, "date": "day", "period": "2026-12"}
    with refused(DataError, f"row {row + 1}:"):
        load(frame.assign(p=frame.p.mask(frame.index == row, -1)), **options)
    frame.loc[:299, "p"] *= 100
    assert load(frame, **options).unlike == {"2026-11": "scale"}


def test_tails_and_a_threshold_say_that_scores_are_no_probabilities():
    frame = cases(2000)
    linear = frame.assign(p=np.random.default_rng(0).normal(0.5, 0.25, 2000))
    assert load(linear, threshold=0.5).cases.scoring.kind == "score"
    frame.loc[:4, "p"] = [2, 3, 4, 5, 6]
    assert load(frame, threshold=3).cases.decision.sum() == 4


def test_only_a_code_spoils_a_second_model(refused):
    frame = cases(200).assign(old=lambda d: d.p)
    assert load(frame.assign(old=frame.p.mask(frame.index == 0, 2.07)), challenger="old")
    with refused(DataError, "column 'old'", "'-1'"):
        load(frame.assign(old=frame.p.mask(frame.index == 0, -1)), challenger="old")


@pytest.mark.parametrize(("written", "read"), [(1 + 2e-16, 1), (1.0000001, 1), (-1e-17, 0)])
def test_a_probability_that_rounding_took_too_far(written, read):
    frame = cases(100)
    frame.loc[0, "p"] = written
    scored = load(frame).cases
    assert (scored.scoring.kind, scored.score[scored.position == 0].item()) == ("probability", read)


@pytest.mark.parametrize("lower", [False, True])
def test_percentages_with_the_threshold_of_a_probability(refused, lower):
    frame = cases(500).eval("p = 100 * p")
    with refused(SettingsError, "like percentages", "--threshold 30", "--rank-only"):
        load(frame, threshold=0.3, lower_is_positive=lower)
    assert load(frame, threshold=30).cases.decision.sum() == (frame.p >= 30).sum()
    counts = frame.assign(p=np.random.default_rng(0).poisson(1, 500))
    assert load(counts, threshold=0.5).cases.decision.sum() == (counts.p > 0).sum()


@pytest.mark.parametrize("table", ["calibration", "reference"])
def test_a_table_beside_the_audited_one_has_its_scale(refused, table):
    with refused(DataError, f"--{table} scores", "one scale"):
        load(cases(200), **{table: cases(200, 1).eval("p = 100 * p")})


@pytest.mark.parametrize("unknown", ["9999", "9999.0", "p=9999", "P = 9999"])
def test_a_code_among_scores_is_left_out(unknown):
    frame = cases(400).assign(p=lambda d: (600 - 200 * d.p).round().mask(d.index < 60, 9999))
    scored = load(frame, threshold=500, lower_is_positive=True, unknown=unknown)
    assert (len(scored.cases), scored.ledger.spikes) == (340, ())
    assert [(e.reason, e.rows) for e in scored.ledger.left_out] == [("blank-score", 60)]


@pytest.mark.parametrize("deciles", [range(1, 11), range(10)])
def test_an_outcomes_code_drops_no_decile(caplog, deciles):
    frame = cases(200).assign(p=list(deciles) * 20)
    frame.loc[:4, "y"] = 9
    assert len(load(frame, threshold=5, unknown="9").cases) == 195
    assert "--unknown 9 is not applied to 'p'" in caplog.text
    caplog.clear()
    assert (len(load(frame, threshold=5, unknown="y=9").cases), caplog.text) == (195, "")
    assert len(load(frame, threshold=5, unknown=["y=9", "p=9"]).cases) == 175


def test_a_code_among_amounts_is_a_blank(caplog):
    ages = np.random.default_rng(0).integers(18, 80, 400)
    frame = cases(400).assign(age=np.where(np.arange(400) < 40, -999, ages))
    scored = load(frame, groups="age", search="age", unknown="-999")
    (age,) = scored.cases.groups
    assert (age.labels[-1], np.bincount(age.codes)[-1], caplog.text) == ("", 40, "")
    assert np.isnan(scored.cases.search["age"]).sum() == 40

    result = report_gen.audit(frame, outcome="y", score="p", groups="age")
    assert result.audit.data.spikes == (Spike("age", -999, 40),)
    assert "--unknown 'age=-999'" in caplog.text
    assert "age is −999 for 40 cases" in text_of(result, page_one=True)


@pytest.mark.parametrize("seed", range(10))
def test_ordinary_amounts_are_no_spikes(seed):
    rng = np.random.default_rng(seed)
    amounts = {
        "amount": rng.lognormal(5, 2, 600).round() * (rng.random(600) < 0.5),
        "age": rng.integers(18, 100, 600),
        "days": rng.poisson(8, 600),
        "balance": rng.normal(0, 9, 600).round(),
    }
    assert load(cases(600).assign(**amounts), groups=list(amounts)).ledger.spikes == ()


def test_a_named_unknown_empties_any_column(refused):
    frame = cases(100)
    frame.loc[:9, ["seg", "day"]] = "n.d.", "1900-01-01"
    scored = load(frame, groups="seg", date="day", unknown=["seg=N.D.", "day=1900-01-01"])
    assert (scored.cases.groups[0].labels[-1], scored.ledger.first_day.year) == ("", 2026)
    with refused(SettingsError, "'sig'", "does not read", "'seg'"):
        load(frame, groups="seg", unknown="sig=n.d.")


def test_new_rows_are_read_as_the_audited_ones_were():
    frame = cases(300).assign(p=lambda d: (3 * d.p).mask(d.index < 9, 9999))
    result = report_gen.audit(frame, outcome="y", score="p", threshold=0.9, unknown="p=9999")
    new = pd.DataFrame({"points": [9999, 2.5, *np.linspace(0.1, 0.8, 30)]})
    with pytest.warns(UserWarning, match="without a score got no recommendation: 1"):
        answers = result.decide(new, score="points").recommendation
    assert answers[1:].tolist() == ["yes"] + ["no"] * 30
    assert answers[0] not in ("yes", "no")


def test_an_ordered_categorical_is_ranked_in_its_own_order():
    frame, levels = cases(300), ["low", "medium", "high"]
    frame["risk"] = pd.cut(frame.p, [0, 0.3, 0.6, 1], labels=levels)
    plain = report_gen.audit(frame, outcome="y", score=frame.risk.cat.codes, threshold=1).audit
    for score, threshold in (("risk", "medium"), (frame.risk.array, 1)):
        audit = report_gen.audit(frame, outcome="y", score=score, threshold=threshold).audit
        assert audit.estimates == plain.estimates


def test_weights(refused):
    frame = cases(100).assign(w=[0, 0.5, 2, 20] * 25)
    scored = load(frame, weight="w")
    assert scored.cases.weight.tolist() == frame.w[scored.cases.position].tolist()
    assert [(e.reason, e.rows) for e in scored.ledger.left_out] == [("zero-weight", 25)]
    for wrong, why in ((np.nan, "is no weight"), (-1, "negative"), (np.inf, "finite")):
        with refused(DataError, "row 3", why):
            load(frame.assign(w=frame.w.mask(frame.index == 2, wrong)), weight="w")
    with refused(DataError, "'0.5'", "--weight"):
        load(frame, count="w")


@pytest.mark.parametrize("lower", [False, True])
def test_grades_run_from_the_safest_in_every_table(lower):
    grades = ["AAA", "AA", "A", "BBB", "BB", "B"]

    def graded(seed):
        frame = cases(600, seed)
        frame["grade"] = pd.cut(frame.p, 6, labels=grades).astype(object).mask(frame.index < 9)
        return frame.eval("p = 850 - 500 * p") if lower else frame

    options = {"threshold": 600, "lower_is_positive": True} if lower else {}
    frame = graded(0).query("grade != 'B'").reset_index(drop=True)
    scored = load(frame, grade="grade", reference=graded(1), **options)
    grade = scored.cases.grade
    assert grade.labels == scored.reference.grade.labels == (*grades, "")
    expected = frame.grade.fillna("")[scored.cases.position]
    assert [grade.labels[code] for code in grade.codes] == expected.tolist()


def test_numbered_grades_are_labels_and_points_need_bands(refused):
    frame = cases(600).assign(step=lambda d: (20 * d.p).round(), points=lambda d: 850 - 500 * d.p)
    assert load(frame, grade="step").cases.grade.labels[:3] == ("0", "1", "2")
    with refused(DataError, "limit for --grade", "--bands"):
        load(frame, grade="points")
    assert load(frame, grade="points", bands="points").cases.grade.labels[0].startswith("≥")


def test_percentages_among_probabilities_are_never_a_scale(refused):
    frame = cases(2000)
    frame.loc[frame.seg == "East", "p"] *= 100
    for options in ({"threshold": 0.5}, {"top": "10%"}):
        with refused(DataError, "outside 0 to 1", "--rank-only"):
            load(frame, **options)
    ratios = frame.assign(p=np.random.default_rng(0).lognormal(-0.5, 1, 2000))
    assert load(ratios, threshold=0.5).cases.scoring.kind == "score"


def test_a_reference_of_decisions_is_no_reference_for_scores(refused):
    with refused(DataError, "are all 0 or 1", "--prediction"):
        load(cases(200), reference=cases(200, 1).eval("p = (p > 0.5) * 1"))


@pytest.mark.parametrize("turned", ["y = 1 - y", "p = 1 - p"])
def test_a_reference_that_runs_the_other_way_flatters_no_model(refused, turned):
    reference = cases(300, 1).eval(turned)
    for audited in (cases(300), cases(300).drop(columns="y")):
        with refused(DataError, "--reference", "worse than chance", "--positive"):
            load(audited, reference=reference)
    assert len(load(cases(300).eval(turned), reference=reference).reference) == 300


@pytest.mark.parametrize(
    ("scores", "option", "flag"),
    [
        ({"score": None, "prediction": "said"}, {"target_recall": 0.6}, "--target-recall"),
        ({"score": "said"}, {"value_per_positive": 9, "cost_per_yes": 2}, "--cost-per-yes"),
        ({"score": "points", "threshold": 50}, {"coverage": 0.9}, "--coverage"),
        ({}, {"model_positive": "1"}, "--model-positive"),
        ({}, {"splits": 3}, "--splits"),
    ],
)
def test_an_option_with_nothing_to_work_on_is_named(caplog, scores, option, flag):
    frame = cases(100).assign(said=lambda d: (d.p > 0.5) * 1, points=lambda d: 100 * d.p)
    load(frame, **scores)
    assert not caplog.text
    load(frame, **scores, **option)
    assert "does not use" in caplog.text and flag in caplog.text


def test_weights_that_are_missing_or_all_in_one_case_are_named(caplog):
    frame = cases(100).assign(w=2.0)
    load(frame, weight="w", reference=frame)
    assert not caplog.text
    load(frame, weight="w", reference=cases(100, 1))
    assert "no column 'w' (--weight)" in caplog.text
    load(frame.assign(w=frame.w.mask(frame.index == 0, 1782)), weight="w")
    assert "one case has 90% of all the weight" in caplog.text


def test_a_group_without_any_outcome_loses_all_its_cases():
    frame = cases(400).assign(y=lambda d: d.y.where(d.seg != "East"))
    result = report_gen.audit(frame, outcome="y", score="p", groups="seg")
    assert "East (seg) loses 100 in 100, against 0 elsewhere" in text_of(result, page_one=True)


@pytest.mark.parametrize(("top", "repeats", "warns"), [(9, 6, 0), (9, 30, 1), (9999, 6, 1)])
def test_the_end_of_a_long_tail_is_no_code(top, repeats, warns):
    claims = np.where(np.arange(600) < repeats, top, np.arange(600) % 4)
    found = load(cases(600).assign(claims=claims), search="claims").ledger.spikes
    assert found == (Spike("claims", top, repeats),) * warns
