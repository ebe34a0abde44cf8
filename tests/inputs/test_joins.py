"""A join never multiplies or loses rows, and counts what it could not match."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import DataError, SettingsError
from report_gen.results.ledger import Unmatched
from tests.inputs.scoring import cases, load
from tests.support import command, stored, text_of

WHOLE = cases(400).assign(id=[f"C{n:04}" for n in range(400)])
SCORES, OUTCOMES = WHOLE.drop(columns="y"), WHOLE[["id", "y"]]


def join(data, *others, **options):
    return load(data, joins=others, **{"ids": "id", "groups": "seg"} | options)


@pytest.mark.parametrize("seed", range(5))
def test_a_join_gives_what_pandas_gives(seed):
    rng = np.random.default_rng(seed)
    outcomes = pd.concat([OUTCOMES.sample(300, random_state=seed), OUTCOMES[:0]])
    extra = pd.DataFrame({"id": ["X1", "X2", None], "y": 1})
    outcomes = pd.concat([outcomes, outcomes[:20], extra]).sample(frac=1, random_state=seed)
    people = WHOLE[["id"]].assign(sex=rng.choice(["F", "M"], 400)).sample(350, random_state=seed)
    scored = join(SCORES, outcomes, people, groups=["sex", "seg"])
    merged = SCORES.merge(outcomes.drop_duplicates(), how="left").merge(people, how="left")
    expected = load(merged, ids="id", groups=["sex", "seg"])
    assert scored.ledger.fingerprint == expected.ledger.fingerprint
    assert (scored.ledger.left_out, len(scored.population)) == (expected.ledger.left_out, 400)
    first, second = scored.ledger.joins
    assert (first.columns, first.rows_repeated, first.rows_unused) == (("y",), 20, 3)
    east = int(merged.query("seg == 'East'").y.isna().sum())
    assert first.unmatched[0] == Unmatched({}, 100, 100)
    assert Unmatched({"seg": "East"}, east, east) in first.unmatched
    assert Unmatched({"sex": ""}, 50, 50) in second.unmatched


@pytest.mark.parametrize(("yes", "no"), [(1, 0), (True, False), ("left", "stayed")])
def test_a_table_of_only_those_who_left(yes, no):
    left = OUTCOMES.query("y == 1").assign(y=yes)
    scored = join(SCORES, left, absent=no, positive=yes).cases
    assert scored.positive.tolist() == WHOLE.y[scored.position].astype(bool).tolist()
    assert len(scored) == 400


def test_absent_amounts_and_cases_without_an_identifier():
    data = SCORES.assign(id=SCORES.id.mask(SCORES.index == 399))
    claims = pd.DataFrame({"id": WHOLE.id[:100], "y": np.linspace(1.125, 99, 100)})
    scored = join(data, claims, absent=0, task="regression", decimal=",")
    assert (len(scored.cases), scored.cases.actual.sum()) == (399, pytest.approx(claims.y.sum()))


def test_absent_outcomes_of_a_tiny_group_are_not_counted_aloud():
    data = SCORES.assign(seg=SCORES.seg.mask(SCORES.index == 0, "Head office"))
    (joined,) = join(data, OUTCOMES[1:].query("y == 1"), absent=0).ledger.joins
    assert [entry.group for entry in joined.unmatched] == [{}]


def test_a_file_may_have_only_some_of_the_identifiers():
    visits = pd.concat([WHOLE.assign(visit=n) for n in (1, 2)]).drop(columns="seg")
    scored = join(visits, WHOLE[["id", "seg"]], ids=["id", "visit"])
    sizes = np.bincount(scored.cases.groups[0].codes)
    assert sizes.tolist() == (2 * WHOLE.seg.value_counts().sort_index()).tolist()


@pytest.mark.parametrize(
    "mistype", [str.lower, lambda key: key.replace("C0", "C"), lambda key: key.replace("C", "C-")]
)
@pytest.mark.parametrize("some", [1, 400])
def test_mistyped_keys(refused, mistype, some):
    keys = [*map(mistype, OUTCOMES.id[:some]), *OUTCOMES.id[some:]]
    with refused(DataError, "row 1", "'C0000' is not in", repr(keys[0]), "alike"):
        join(SCORES, OUTCOMES.assign(id=keys), absent=0)


def test_numbers_match_whatever_their_type():
    data, outcomes = SCORES.assign(id=range(400)), OUTCOMES.assign(id=np.arange(400.0))
    assert len(join(data, outcomes).cases) == 400


def test_what_cannot_be_joined(refused):
    changed = pd.concat([OUTCOMES, OUTCOMES[3:4].eval("y = 1 - y")])
    with refused(DataError, "row 4 and row 401", "'C0003' comes twice", "one row for each"):
        join(SCORES, changed)
    with refused(DataError, "No id of", "'C0000'", "'0'"):
        join(SCORES, OUTCOMES.assign(id=range(400)))
    with refused(SettingsError, "no column 'id'", "'key'"):
        join(SCORES, OUTCOMES.rename(columns={"id": "key"}))
    with refused(SettingsError, "--join needs --id"):
        join(SCORES, OUTCOMES, ids=[])
    with refused(DataError, "both have the outcome"):
        join(WHOLE, OUTCOMES)
    with refused(DataError, "both have the column 'y'"):
        join(SCORES, OUTCOMES, OUTCOMES)
    with refused(SettingsError, "brings no column"):
        join(WHOLE, WHOLE[["id", "day"]])
    with refused(SettingsError, "--absent needs"):
        join(WHOLE, absent=0)


def test_files_named_in_the_settings(tmp_path):
    SCORES.to_csv(tmp_path / "scores.csv")
    OUTCOMES[::-1].assign(y=["?", *OUTCOMES.y[::-1][1:]]).to_csv(tmp_path / "outcomes.csv")
    lines = ['data = "scores.csv"', 'joins = ["outcomes.csv"]', 'ids = ["id"]', 'out = "out"']
    (tmp_path / "audit.toml").write_text("\n".join([*lines, 'outcome = "y"', 'score = "p"']))
    run = ("run", "--config", tmp_path / "audit.toml", "--format", "json")
    with pytest.raises(DataError, match=r"outcomes.csv, column 'y', line 2: '[?]'"):
        report_gen.audit(config=tmp_path / "audit.toml")
    assert command(*run, "--unknown", "?").exit_code == 0
    audit = stored(tmp_path / "out")
    assert (audit["data"]["rows_audited"], audit["settings"]["joins"]) == (399, ["outcomes.csv"])


def test_the_report_counts_what_did_not_match():
    people = WHOLE[["id"]].assign(sex=["F", "M"] * 200)[WHOLE.seg != "East"]
    options = {"outcome": "y", "score": "p", "ids": "id", "groups": ["seg", "sex"]}
    result, east = report_gen.audit(WHOLE, joins=people, **options), (WHOLE.seg == "East").sum()
    assert f"without a match: {east}. By group: East (seg): {east}" in text_of(result)
    assert "found no match" in text_of(result, page_one=True)


def test_a_file_of_one_outcome_asks_for_absent(refused):
    with refused(DataError, "give the other with --absent"):
        join(SCORES, OUTCOMES[OUTCOMES.y == 1])


def test_page_one_says_when_absent_fills_in_for_outcomes_that_found_no_case():
    left = OUTCOMES[OUTCOMES.y == 1][:100]
    options = {"outcome": "y", "score": "p", "ids": "id", "absent": 0}
    assert "no match" not in text_of(report_gen.audit(SCORES, joins=left, **options), page_one=True)
    left = left.assign(id=[*left.id[:20], *("old " + left.id[20:])])
    page = text_of(report_gen.audit(SCORES, joins=left, **options), page_one=True)
    assert "80 in 100 rows of the joined table match no case" in page
