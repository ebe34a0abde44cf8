import numpy as np
import pandas as pd
import polars as pl
import pytest

import report_gen
from report_gen import DataError, SettingsError
from report_gen.inputs.arrays import with_arrays
from tests.support import HEALTHY_OPTIONS, healthy

X = pd.DataFrame({"g": ["a", "b", "a"], "score": [1, 2, 3]}, index=[5, 3, 8])
PROBABILITIES = np.array([[0.9, 0.1], [0.2, 0.8], [0.7, 0.3]])


def test_arrays_join_a_copy_by_position(read):
    given = {
        "outcome": pd.Series([0, 1, 0], name="bought"),
        "score": PROBABILITIES,
        "groups": ["g", ["x", "y", None], X.g, pl.Series("city", ["u", "v", "w"])],
    }
    frame, names = with_arrays(X, given)
    assert names == {"outcome": "bought", "score": "score_2", "groups": ["g", "group", "g", "city"]}
    rows = read(frame, features="all", **names).rows
    assert (rows.outcome.positive.tolist(), rows.score.tolist()) == ([0, 1, 0], [0.1, 0.8, 0.3])
    assert list(rows.features) == list(X) == ["g", "score"]
    assert not X.attrs


def test_names_alone_leave_the_table_as_it_is():
    names = {"outcome": "y", "groups": ["g"]}
    assert with_arrays("cases.csv", names | {"score": None}) == ("cases.csv", names)


def test_other_tables(tmp_path):
    outcome = {"outcome": [0, 1, 0]}
    assert list(with_arrays(None, outcome)[0]) == ["outcome"]
    assert list(with_arrays(PROBABILITIES, outcome)[0]) == ["x0", "x1", "outcome"]
    assert list(with_arrays(pl.from_pandas(X), outcome)[0]) == ["g", "score", "outcome"]
    (tmp_path / "a.csv").write_text("Title\ng;x\n007;1,5\n7;2\n8;3\n")
    frame, _ = with_arrays(tmp_path / "a.csv", outcome | {"groups": "g"})
    assert (frame.g[0], frame.x[0]) == ("007", 1.5)


@pytest.mark.parametrize(
    ("outcome", "positive", "first"),
    [
        (["good", "bad", "bad"], "bad", 0.9),
        (["good", "bad", "bad"], "good", 0.1),
        ([0, 1, 1], 0, 0.9),
        ([10, 2, 2], 10, 0.1),
        (["no", "Yes", "no"], None, 0.9),
        ([True, False, True], None, 0.1),
    ],
)
def test_predict_proba_gives_the_positive_class(outcome, positive, first):
    frame, _ = with_arrays(None, {"outcome": outcome, "score": PROBABILITIES}, positive=positive)
    assert frame.score[0] == first


def test_arrays_that_do_not_fit(refused):
    with refused(DataError, "outcome has 2 values", "the table has 3"):
        with_arrays(X, {"outcome": [0, 1]})
    for table, score in ((X, "score"), (None, X.score)):
        with refused(DataError, "another order"):
            with_arrays(table, {"score": score, "outcome": X.g.sort_index()})
    with refused(SettingsError, "shape (3, 3)"):
        with_arrays(X, {"count": np.eye(3)})
    with refused(SettingsError, "which column"):
        with_arrays(X, {"outcome": ["a", "b", "a"], "score": PROBABILITIES}, positive="c")


@pytest.mark.parametrize(
    ("names", "outcome", "positive", "first"),
    [
        (["yes", "no"], [0, 1, 0], None, 0.9),
        ([1, 0], [0, 1, 0], None, 0.9),
        (["p_good", "p_bad"], ["good", "bad", "bad"], "bad", 0.1),
        (["Good", "Bad"], ["good", "bad", "bad"], "good", 0.9),
        (["first", "second"], [0, 1, 0], None, 0.1),
        (None, [1, 2, 2], 1, 0.9),
    ],
)
def test_a_frame_of_scores_is_read_by_its_names(names, outcome, positive, first):
    scores = pd.DataFrame(PROBABILITIES, columns=names)
    frame, _ = with_arrays(None, {"outcome": outcome, "score": scores}, positive=positive)
    assert frame.score[0] == first


def test_classes_0_and_1_do_not_say_which_word_is_the_yes(refused):
    given = {"outcome": ["good", "bad", "bad"], "score": pd.DataFrame(PROBABILITIES, None, [0, 1])}
    with refused(SettingsError, "which column"):
        with_arrays(None, given, positive="bad")


@pytest.mark.parametrize(
    "outcome",
    [lambda d: d.y.to_numpy(), lambda d: d.y == 1, lambda d: 1 - d.y, lambda d: list(d.y == 0)],
)
def test_the_outcome_is_no_feature_in_any_spelling(outcome):
    frame = healthy(200).rename(columns={"outcome": "y", "score": "x"})
    frame["status"] = np.where(frame.y, np.where(frame.x > 0.6, "Won", "won"), "lost")
    result = report_gen.audit(frame, outcome=outcome(frame), model="baseline", splits=0)
    assert result.audit.model.features == ("region", "channel", "x")


def test_a_derived_series_keeps_its_name_where_nothing_needs_the_original():
    given = {"outcome": [0, 1, 0], "groups": [X.g.str.upper(), X.score > 1], "score": "score"}
    frame, names = with_arrays(X, given, only_table=True)
    assert (names["groups"], list(frame.g), list(X.g)) == (["g", "score_2"], [*"ABA"], [*"aba"])
    assert with_arrays(X, given)[1]["groups"] == ["g_2", "score_2"]
    assert with_arrays(X, {"score": -X.score}, only_table=True)[1] == {"score": "score_2"}


def test_an_outcome_of_another_type_is_still_that_column():
    frame, options = healthy(), {"score": "score", "calibration": healthy(seed=1)}
    result = report_gen.audit(frame, outcome=frame.outcome == 1, **options)
    assert result.audit.settings.outcome == "outcome"
    with pytest.raises(SettingsError, match="no column 'outcome_2'"):
        report_gen.audit(frame, outcome=frame.outcome == 0, **options)


def test_a_fault_in_a_second_frame_names_that_frame():
    with pytest.raises(SettingsError, match="The calibration table has no column 'score'"):
        report_gen.audit(healthy(), calibration=healthy()[["outcome"]], **HEALTHY_OPTIONS)
    with pytest.raises(DataError, match="The train table, column 'outcome'"):
        train = healthy(3).assign(outcome=[0, 1, 2])
        report_gen.audit(healthy(), outcome="outcome", model="baseline", train=train)
