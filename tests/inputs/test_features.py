import numpy as np
import pandas as pd
import polars as pl
import pytest

from report_gen.inputs.clean.features import tidy_features
from report_gen.inputs.sources import Dialect
from report_gen.inputs.unlabelled import load_unlabelled
from report_gen.settings import Settings

TEXT = (
    "y;p;g;n;x;flag;code\n1;0,5; lima;1;1,5;TRUE;007\n0;0,5;LIMA;2; ;false;8\n;0,5;;3;NA;true;9\n"
)
TYPED = pd.DataFrame(
    {
        "y": [1, None, 0],
        "p": 0.5,
        "g": pd.Categorical([" lima", "x", "LIMA"], ["x", "unused", "LIMA", " lima"]),
        "x": np.array([0.1, 0.2, 0.3], np.float32),
        "n": pd.array([1, 2, None], "Int16"),
    },
    index=[9, 4, 6],
)


def test_features_of_a_text_file_are_typed_but_never_folded(read):
    loaded = read(TEXT, groups="g", features="all", text_features=["code"])
    expected = {"g": [" lima", "LIMA"], "n": [1, 2], "x": [1.5, np.nan], "flag": [True, False]}
    pd.testing.assert_frame_equal(
        loaded.rows.features, pd.DataFrame(expected | {"code": ["007", "8"]})
    )
    assert len(loaded.rows.groups[0].labels) == 2


@pytest.mark.parametrize("saved", [False, True])
def test_features_of_a_frame_or_parquet_are_untouched(read, saved):
    before = TYPED.copy()
    features = read(
        TYPED.to_parquet() if saved else TYPED, groups="g", features="all"
    ).rows.features
    pd.testing.assert_frame_equal(features, TYPED.loc[[9, 6], "g":].reset_index(drop=True))
    pd.testing.assert_frame_equal(TYPED, before)


def test_features_come_in_the_order_and_under_the_names_asked_for(read):
    for table in (TEXT, TYPED, pl.from_pandas(TYPED)):
        assert list(read(table, features=["N", "g"]).rows.features) == ["N", "g"]


def test_tidy_features_agree_between_files():
    frame = pd.DataFrame(
        {"g": ["Líma", " LIMA", ""], "d": ["14/03/2026", "2026-03-01", None], "n": 1}
    )
    tidied = tidy_features(frame)
    assert tidied.g.fillna("blank").tolist() == ["lima", "lima", "blank"]
    assert tidied.d.dt.day.fillna(0).tolist() == [14, 1, 0]
    assert tidy_features(frame[1:2]).d.dtype == tidied.d.dtype
    assert (tidied.n.tolist(), frame.g[0]) == ([1, 1, 1], "Líma")


def test_tidy_features_reads_numbers_left_as_text():
    tidied = tidy_features(pd.DataFrame({"x": ["12,5", " ", "3"]}))
    np.testing.assert_array_equal(tidied.x, [12.5, np.nan, 3])


def test_unlabelled_rows_are_handed_back_whole(read, tmp_path):
    known = read("y,p,g\n1,0.5,Lima\n0,0.5,Ica\n", groups="g").ledger.groups
    path = tmp_path / "new.csv"
    path.write_bytes("\ufeffk;g;P\r\n007;LIMA;0,50\r\n;;\r\n1.0;Puno;\r\n".encode())
    new = load_unlabelled(path, Settings(score="p"), known=known, groups=["g"])
    assert new.source.whole().to_pydict() == {
        "k": ["007", "1.0"],
        "g": ["LIMA", "Puno"],
        "P": ["0,50", None],
    }
    assert new.source.dialect == Dialect(";", "utf-8-sig", "\r\n")
    np.testing.assert_array_equal(new.score, [0.5, np.nan])
    assert [new.groups[0].labels[code] for code in new.groups[0].codes] == ["Lima", "Puno"]
