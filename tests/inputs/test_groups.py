import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import DataError
from report_gen.results.ledger import Merge
from tests.inputs.scoring import cases

GROUPED = {"groups": "g"}


def labels_of(loaded):
    (group,) = loaded.rows.groups
    return [group.labels[code] for code in group.codes]


def test_spellings_merge_under_the_commonest(column):
    spellings = ["LIMA", " lima", "Líma", "lima.", "Lima", "Lima", "LI\u0301MA"]
    loaded = column(g=[*spellings, "Cusco"], options=GROUPED)
    assert labels_of(loaded) == ["Lima"] * 7 + ["Cusco"]
    assert loaded.ledger.merges == (Merge("g", "Lima", tuple(sorted(set(spellings)))),)
    exact = column(g=spellings, options=GROUPED | {"exact_labels": True})
    assert (labels_of(exact), exact.ledger.merges) == (spellings, ())


def test_the_commonest_spelling_is_by_cases(column):
    loaded = column(g=["Lima", "Lima", "LIMA"], n=[1, 1, 3], options=GROUPED | {"count": "n"})
    assert loaded.rows.groups[0].labels == ("LIMA",)


def test_labels_stay_as_typed(column):
    labels = ["NA", "None", "007", "7", "1.0", "1", "東京", "$a_b$", "<b>", "=1+1", "x" * 200]
    marked = ["мой", "мои", "か", "が", "कम", "काम"]
    assert labels_of(column(g=labels + marked, options=GROUPED)) == labels + marked


def test_reading_order_with_blank_last(column):
    loaded = column(g=["", "b", "Zone 10", "Zone 9", "10", "-2", "Á", " "], options=GROUPED)
    assert loaded.rows.groups[0].labels == ("-2", "10", "Á", "b", "Zone 9", "Zone 10", "")
    assert (len(loaded.rows), loaded.ledger.merges) == (8, ())


def test_typed_groups_read_as_in_a_spreadsheet(read):
    frame = pd.DataFrame({"y": [0, 1, 0], "p": 0.5})
    assert labels_of(read(frame.assign(g=[1.0, np.nan, 2.5]), groups="g")) == ["1", "", "2.5"]
    assert labels_of(read(frame.assign(g=[True, None, False]), groups="g")) == ["True", "", "False"]
    assert labels_of(read(frame.assign(g=None), groups="g")) == ["", "", ""]
    cut = read(frame.assign(g=pd.cut([1, 7, 12], [0, 5, 10, 15])), groups="g")
    assert cut.rows.groups[0].labels == ("(0, 5]", "(5, 10]", "(10, 15]")


def test_ages_become_bands(column):
    loaded = column(g=[*range(18, 72), "", "unknown"], options=GROUPED)
    bands = ("< 30", "30–39", "40–49", "50–59", "≥ 60")
    assert loaded.rows.groups[0].labels == (*bands, "unknown", "")
    assert labels_of(loaded)[11:13] == ["< 30", "30–39"]


@pytest.mark.parametrize("seed", range(20))
def test_bands_are_never_empty_and_hold_their_values(read, seed):
    random = np.random.default_rng(seed)
    values = random.choice([random.normal, random.lognormal])(size=200) * 10.0 ** (seed - 8)
    values[: random.integers(180)] = random.choice([0, values.max(), values.min()])
    loaded = read(pd.DataFrame({"g": values, "y": [0, 1] * 100, "p": 0.5}), groups="g")
    (group,), edges = loaded.rows.groups, loaded.ledger.groups[0].edges
    bounds = np.array([-np.inf, *edges, np.inf])
    assert np.all((bounds[group.codes] <= values) & (values < bounds[group.codes + 1]))
    assert 2 <= len(set(group.codes)) == len(set(group.labels)) <= 5


def test_codes_are_not_banded(column):
    assert (
        len(column(g=[f"{n:03}" for n in range(30)] * 2, options=GROUPED).rows.groups[0].labels)
        == 30
    )
    stores = column(store_id=list(range(30)) * 2, options={"groups": "store_id"})
    assert len(stores.rows.groups[0].labels) == 30


def test_identifiers_are_no_groups(column, refused):
    with refused(DataError, "column 'g'", "identifier", "--id"):
        column(g=[f"C{n}" for n in range(50)], options=GROUPED)
    with refused(DataError, "10,001", "10,000"):
        column(g=[f"C{n}" for n in range(10_001)] * 2, options=GROUPED)
    counted = column(g=[f"C{n}" for n in range(50)], n=[9] * 50, options=GROUPED | {"count": "n"})
    assert len(counted.rows.groups[0].labels) == 50


def test_known_groups_keep_their_labels_and_bands(column):
    known = column(g=["Lima", "Cusco"], options=GROUPED).ledger.groups
    later = column(g=["LIMA", "Ica"], options=GROUPED | {"known": known})
    assert later.rows.groups[0].labels == ("Cusco", "Ica", "Lima")
    known = column(g=list(range(18, 72)), options=GROUPED).ledger.groups
    later = column(g=["5", "39,5", ""], options=GROUPED | {"known": known})
    assert labels_of(later) == ["< 30", "30–39", ""]


def test_the_decimal_option_leaves_typed_numbers_alone(read):
    frame = pd.DataFrame({"y": [0, 1], "p": 0.5, "x": [1.234, 2.345]})
    assert read(frame, search="x", decimal=",").rows.search["x"].tolist() == [1.234, 2.345]


def test_searched_numbers_stay_numbers(column):
    search = column(a=["1,5", ""], b=["X", "x"], options={"search": ["a", "b"]}).rows.search
    np.testing.assert_array_equal(search["a"], [1.5, np.nan])
    assert search["b"].codes.tolist() == [0, 0]


def test_bands_of_the_score_are_not_groups_that_could_not_be_compared():
    frame = cases(2000).assign(rating=lambda d: pd.cut(d.p, 4, labels=list("ABCD")).astype(str))
    assert report_gen.audit(frame, outcome="y", score="p", groups="rating").verdict == "sound"
