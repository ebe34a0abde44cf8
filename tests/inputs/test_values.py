import numpy as np
import pandas as pd
import pytest

from report_gen import DataError, SettingsError
from report_gen.results.ledger import LeftOut


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        (["0,73", "1"], [0.73, 1]),
        (["57%", "7,5 %"], [0.57, 0.075]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1\u00a0234,5", "12"], [1234.5, 12]),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["7.3e-1", "7.3E-01"], [0.73, 0.73]),
        (["7,3E-01", ",5"], [0.73, 0.5]),
        (["1.234", "0.125"], [1.234, 0.125]),
        (["−0.5", "(1.25)", "2-", " +3 ", "０.５"], [-0.5, -1.25, -2, 3, 0.5]),
    ],
)
def test_numbers(column, typed, numbers):
    assert column(p=typed).rows.score.tolist() == numbers


@pytest.mark.parametrize(("typed", "mark"), [("1.234", "."), ("1,234", ",")])
def test_a_column_that_reads_two_ways(column, refused, typed, mark):
    with refused(DataError, "column 'p', line 3", repr(typed), "1.234 or 1234", "--decimal"):
        column(p=["12", typed])
    for decimal in ".,":
        scores = column(p=["12", typed], options={"decimal": decimal}).rows.score
        assert scores[1] == (1.234 if decimal == mark else 1234)


@pytest.mark.parametrize(
    "wrong", ["high", "n/a", "inf", "-Infinity", "1e999", "#DIV/0!", "0,5", "1.2.3", "0x10"]
)
def test_what_is_no_score(column, refused, wrong):
    with refused(DataError, "cases.csv, column 'p', line 4", repr(wrong)):
        column(p=["0.5", "0.25", wrong])


def test_percentages_are_all_marked(column, refused):
    with refused(DataError, "line 3", "% sign"):
        column(p=["73%", "73"])


def test_a_float32_score_on_the_threshold_stays_on_it(read):
    frame = pd.DataFrame({"y": [0, 1], "p": np.array([0.7, 0.3], np.float32)})
    assert read(frame).rows.score.tolist() == [0.7, 0.3]


def test_blanks_are_left_out_and_counted_per_group(column):
    loaded = column(
        g=["a", "a", "a", "b", "b", "b", "b", "b"],
        y=[1, 0, "", "pending", 1, 1, 0, "NA"],
        p=[0.5, 0.5, "", 0.5, " ", "NA", "n/a", 0.5],
        options={"groups": "g", "unknown": ["Pending", "N/A"]},
    )
    assert (loaded.ledger.rows_read, loaded.ledger.rows_audited) == (8, 2)
    assert loaded.ledger.left_out == (
        LeftOut("blank-outcome", {}, 2, 2),
        LeftOut("blank-outcome", {"g": "a"}, 1, 1),
        LeftOut("blank-outcome", {"g": "b"}, 1, 1),
        LeftOut("unknown-outcome", {}, 1, 1),
        LeftOut("unknown-outcome", {"g": "b"}, 1, 1),
        LeftOut("blank-score", {}, 3, 3),
        LeftOut("blank-score", {"g": "b"}, 3, 3),
    )


@pytest.mark.parametrize(
    "typed", [["Sí", "no"], ["TRUE", "FALSE"], ["1.0", "0.0"], ["1,00", "0"], [" yes", "N"]]
)
def test_outcomes(column, typed):
    loaded = column(y=[*typed, "si", "0"])
    assert loaded.rows.outcome.positive.tolist() == [True, False, True, False]


@pytest.mark.parametrize("typed", [["good", "Bad"], ["1", "2"], ["None", "Fraud"], ["-1", "1"]])
def test_other_outcomes_need_a_positive(column, refused, typed):
    with refused(SettingsError, *map(repr, typed), "--positive"):
        column(y=typed)
    with refused(SettingsError, "'3' never occurs"):
        column(y=typed, options={"positive": "3"})
    loaded = column(y=typed, options={"positive": typed[1].lower()})
    assert (loaded.rows.outcome.positive.tolist(), loaded.ledger.positive) == (
        [False, True],
        typed[1],
    )


@pytest.mark.parametrize("positive", [None, "yes"])
def test_a_third_outcome_is_never_a_no(column, refused, positive):
    with refused(DataError, "line 3 (and 1 more): 'pending'", "'no'", "'yes'", "--unknown"):
        column(y=["yes", "pending", "pending", "no"], options={"positive": positive})


@pytest.mark.parametrize("typed", [[1, 1], [0, 0], [1, ""], ["", ""], ["bad", "bad"]])
def test_both_outcomes_are_needed(column, typed):
    with pytest.raises(DataError):
        column(y=typed)


def test_predictions_are_in_the_outcomes_words_or_yes_and_no(column, refused):
    options = {"positive": "bad", "prediction": "d"}
    for typed in (["BAD", "good", ""], [1, 0, ""]):
        loaded = column(y=["good", "bad", "bad"], d=typed, options=options)
        assert loaded.rows.prediction.tolist() == [True, False]
        assert loaded.ledger.left_out[0].reason == "blank-prediction"
    with refused(DataError, "'0.7'", "--score"):
        column(y=["good", "bad"], d=[1, 0.7], options=options)
    reversed_ = column(d=[0, 1], options={"positive": 0, "prediction": "d"}).rows
    assert reversed_.prediction.tolist() == reversed_.outcome.positive.tolist() == [True, False]


def test_counts(column, refused):
    loaded = column(n=["1.200", "3", "0"], options={"count": "n"})
    assert loaded.rows.count.tolist() == [1200, 3]
    assert loaded.ledger.left_out == (LeftOut("zero-count", {}, 1, 0),)
    for wrong in ("-1", "1.5", "", "1e13"):
        with refused(DataError, "line 3", "--count"):
            column(n=["1", wrong], options={"count": "n"})


def test_identical_rows_are_different_cases_unless_an_id_says_otherwise(column):
    cases = {"k": ["a", "b", "a ", "", ""], "y": [1, 0, "yes", 0, 0], "g": list("xyXyy")}
    assert len(column(**cases).rows) == 5
    ledger = column(**cases, options={"ids": "k", "groups": "g"}).ledger
    assert (ledger.rows_read, ledger.rows_repeated, ledger.rows_audited) == (5, 1, 4)


def test_one_id_with_different_values(column, refused):
    with refused(DataError, "line 2 and line 4", "k 'a'", "column 'p'", "--cluster"):
        column(k=list("aba"), p=[0.1, 0.2, 0.3], options={"ids": "k"})
    loaded = column(k=["a", "ab", "a"], m=["bc", "c", "c"], options={"ids": ["k", "m"]})
    assert len(loaded.rows.identity.values) == 3


def test_clusters_do_not_depend_on_the_order_of_rows(read):
    frame = pd.DataFrame({"c": [9, None, 10, None, 9], "y": [1, 0, 1, 1, 0], "p": 0.5})
    forwards, backwards = (read(f, cluster="c").rows.cluster for f in (frame, frame[::-1]))
    assert forwards.codes.tolist() == backwards.codes[::-1].tolist() == [1, 2, 0, 3, 1]
    assert forwards.values.to_pylist() == sorted(backwards.values.to_pylist())
    other = read(frame.to_csv(), cluster="c", role="train").rows.cluster
    assert set(other.values.to_pylist()) & set(forwards.values.to_pylist()) == {"9", "10"}


def test_what_training_and_calibration_files_may_lack(read, refused):
    options = {"groups": "g", "ids": "k", "count": "n", "prediction": "d", "date": "t"}
    options["period"] = "2026-01"
    assert read("y,x\n1,1\n0,2\n", role="train", cluster="c", **options).rows.score is None
    assert read("y,p\n1,0.5\n", role="calibration", **options).rows.groups == ()
    with refused(SettingsError, "--cluster"):
        read("y,p\n1,0.5\n", role="calibration", cluster="c")
