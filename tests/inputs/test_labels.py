"""Amounts or codes, and text that must never become a label."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import DataError, SettingsError, report
from report_gen.results.ledger import RARE
from tests.inputs.scoring import cases, load
from tests.support import text_of

RULE = {"metric": "recall", "at_least": 0.5}


def branches(name, n=8000):
    frame = cases(n).assign(**{name: np.random.default_rng(1).integers(101, 141, n)})
    return frame.assign(p=frame.p.mask(frame[name] == 117, frame.p / 2))


@pytest.mark.parametrize(("name", "options"), [("branch", {}), ("unit", {"no_bands": "unit"})])
def test_a_failing_branch_is_not_lost_in_a_band(name, options):
    rules = [RULE | {"each": name}]
    options = {"outcome": "y", "score": "p", "groups": name, "require": rules, **options}
    audit = report_gen.audit(branches(name), **options).audit
    assert (audit.exit_code, len(audit.data.groups[0].labels)) == (4, 40)


def test_whole_numbers_that_could_be_codes_are_asked_about(refused):
    question = "column 'unit'", "--bands 'unit'", "--no-bands 'unit'"
    with refused(SettingsError, *question):
        load(branches("unit"), groups="unit")
    thin = branches("unit", 1000)
    known = load(thin, groups="unit").ledger.groups
    assert known[0].edges
    assert load(branches("unit"), groups="unit", known=known).ledger.groups == known
    with refused(SettingsError, *question):
        load(thin, groups="unit", known=known, require=[RULE | {"each": "unit"}])


@pytest.mark.parametrize("name", ["age", "edad", "branch_size", "monthsActive"])
def test_a_measure_is_banded_unasked_and_the_report_says_so(name):
    result = report_gen.audit(branches(name, 4400), outcome="y", score="p", groups=name)
    assert "are cut into bands" in text_of(result)


def test_the_options_win_over_names_values_and_earlier_months(refused):
    frame = branches("branch", 1000).assign(children=lambda d: d.index % 6, age=lambda d: d.branch)
    groups = ["branch", "children", "age"]
    known = load(frame, groups=groups).ledger.groups
    assert [bool(column.edges) for column in known] == [False, False, True]
    options = {"groups": groups, "bands": groups[:2], "no_bands": ["AGE"], "known": known}
    assert [bool(c.edges) for c in load(frame, **options).ledger.groups] == [True, True, False]
    assert load(frame, search="age", no_bands="age").cases.search["age"].labels[0] == "101"
    with refused(DataError, "'seg'", "--bands cannot"):
        load(frame, groups="seg", bands="seg")
    with refused(SettingsError, "--no-bands 'age' names no group"):
        load(frame, no_bands="age")
    with refused(SettingsError, "not both"):
        load(frame, groups="age", bands="age", no_bands="age")


@pytest.mark.parametrize("before", [[""], [0], [0, 10, "n/a"]])
def test_a_month_with_few_amounts_settles_no_bands(before):
    november = cases(300).assign(amount=before * (300 // len(before)))
    december = cases(1500).assign(amount=np.random.default_rng(0).random(1500).round(4) * 900)
    known = load(november, groups="amount").ledger.groups
    fresh = load(december, groups="amount").ledger.groups
    assert load(december, groups="amount", known=known).ledger.groups == fresh
    assert len(fresh[0].labels) == 5


def test_one_more_value_does_not_start_bands():
    known = load(cases(240).assign(n=list(range(12)) * 20), groups="n").ledger.groups
    later = load(cases(260).assign(n=list(range(13)) * 20), groups="n", known=known)
    assert later.ledger.groups[0].edges is None


def remarks(style, n):
    spell = {
        "remark": "secret about {}".format,
        "name": lambda i: "Secret " + "".join(chr(97 + int(digit)) for digit in str(i)),
        "mail": "secret{}@example.com".format,
        "number": "secret-{}".format,
    }[style]
    return [spell(i) for i in range(n)]


@pytest.mark.parametrize(
    ("style", "values", "repeats", "filler", "months"),
    [
        ("remark", 480, 1, "", 1),
        ("remark", 4, 1, "", 1),
        ("remark", 120, 4, "", 1),
        ("remark", 75, 8, "", 1),
        ("remark", 100, 1, "OK", 1),
        ("remark", 100, 1, "OK", 6),
        ("name", 100, 3, "none", 1),
        ("name", 25, 1, "", 1),
        ("mail", 1, 1, "none", 1),
        ("number", 100, 1, "none", 1),
    ],
)
@pytest.mark.parametrize("option", ["groups", "search"])
def test_free_text_reaches_no_output(style, values, repeats, filler, months, option):
    notes = remarks(style, values) * repeats
    notes += [filler] * (600 - len(notes))
    frame = pd.concat(
        [cases(600, m, f"2026-{12 - m:02}").assign(note=notes) for m in range(months)]
    )
    frame.loc[frame.note != filler, ["y", "p"]] = 1, 0.01  # a weak spot, for the search to find
    options = {"date": "day", "period": "2026-12", "name": "m", option: "note"}
    try:
        audit = report_gen.audit(frame, outcome="y", score="p", **options).audit
    except DataError as refusal:
        written = str(refusal).encode()
    else:
        written = audit.to_json() + report.render(audit, "html")
    assert b"secret" not in written.lower()


def test_free_text_is_refused_after_an_earlier_month_too(refused):
    known = load(cases(100).assign(note=""), groups="note").ledger.groups
    with refused(DataError, "free text"):
        load(cases(100).assign(note=remarks("remark", 100)), groups="note", known=known)


def test_rare_values_are_one_group_and_common_ones_keep_theirs():
    notes = ["Web"] * 200 + ["called the office twice"] * 50 + remarks("remark", 50)
    scored = load(cases(300).assign(note=notes), groups="note", reference=cases(9).assign(note="x"))
    (column,) = scored.cases.groups
    assert column.labels == ("called the office twice", "Web", RARE)
    assert np.bincount(column.codes).tolist() == [50, 200, 50]


def test_a_small_group_of_an_earlier_month_is_not_named():
    frame = pd.concat([cases(200, month="2026-11"), cases(200)], ignore_index=True)
    frame.loc[:1, "seg"] = "Head office", "HEAD OFFICE"
    ledger = load(frame, groups="seg", date="day", period="2026-12").ledger
    assert (len(ledger.groups[0].labels), ledger.merges) == (4, ())


def test_groups_as_named_arrays():
    frame = cases(200)
    groups = {"area": frame.seg.to_numpy(), "half": list(frame.index % 2)}
    audit = report_gen.audit(outcome=frame.y, score=frame.p, groups=groups).audit
    assert {g.column: len(g.labels) for g in audit.data.groups} == {"area": 4, "half": 2}
