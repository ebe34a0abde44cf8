import numpy as np
import pandas as pd
import polars as pl
import pytest

from report_gen import DataError, SettingsError
from report_gen.inputs import with_arrays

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
    assert (rows.outcome.tolist(), rows.score.tolist()) == ([0, 1, 0], [0.1, 0.8, 0.3])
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
        with_arrays(X, {"score": np.eye(3)})
    with refused(SettingsError, "which column"):
        with_arrays(X, {"outcome": ["a", "b", "a"], "score": PROBABILITIES}, positive="c")
