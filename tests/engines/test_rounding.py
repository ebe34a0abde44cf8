"""Past the limit of tallies, scores are rounded, and the stated bounds hold."""

import numpy as np
import pyarrow as pa
import pytest

import report_gen
from report_gen import inputs
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.warehouse import query, score_grid
from report_gen.results import FigureIndex
from report_gen.settings import load_settings
from tests.support import HEALTHY_OPTIONS, healthy, text_of

ROWS, TALLIES = 12_000, 2_500
EXACT = ("cases", "base_rate", "selection_rate", "accuracy", "recall", "false_positive_rate")


@pytest.fixture(autouse=True)
def few_tallies(monkeypatch):
    monkeypatch.setattr(limits, "TALLIES", TALLIES)


def scored(kind):
    """With scores on the threshold, a hair to either side of it, and at both ends."""
    rows = healthy(ROWS, intercept=-4 if kind == "rare" else 0)
    options = {"threshold": 0.03 if kind == "rare" else 0.37}
    rows.loc[:9, "score"] = [0.0, 1.0] * 5
    if kind == "credit":
        rows["score"] = 850 - 550 * rows.score
        options = {"threshold": 612.5, "lower_is_positive": True}
    cut = options["threshold"]
    rows.loc[10:39, "score"] = [np.nextafter(cut, 0), cut, np.nextafter(cut, 999)] * 10
    rows.loc[40:49, "score"] = None
    return rows, HEALTHY_OPTIONS | options


@pytest.mark.parametrize("kind", ["even", "rare", "credit"])
def test_decisions_are_exact_and_the_rest_is_within_the_bounds(put, kind):
    rows, options = scored(kind)
    ours, whole = report_gen.audit(**put(rows), **options), report_gen.audit(rows, **options)
    data, bounds = ours.audit.data, ours.audit.data.rounding
    assert (data.rows_read, data.rows_audited) == (ROWS, ROWS - 10)
    assert ours.audit.scoring == whole.audit.scoring
    assert 0 < bounds.auc <= bounds.group_auc < 0.02
    for columns, bound in [((), bounds.auc), (["region"], bounds.group_auc)]:
        got, expected = ours.table(*columns), whole.table(*columns)
        assert got[list(EXACT)].equals(expected[list(EXACT)])
        assert 0 < (got.auc - expected.auc).abs().max() <= bound
        # The middle of a step leans to neither side, so a mean moves far less than a score.
        assert (got.mean_score - expected.mean_score).abs().max() <= bounds.score / 10
    assert "Rounding can have moved the pairs in order (AUC) by at most 0." in text_of(ours)


@pytest.mark.parametrize("kind", ["even", "credit"])
def test_cut_offs_find_as_many_unrounded_scores_as_the_report_says(in_duckdb, kind):
    rows, options = scored(kind)
    result = report_gen.audit(**in_duckdb(pa.table(rows)), **options)
    figures, sign = FigureIndex(result.audit.estimates), result.audit.scoring.sign
    for region, group in rows.dropna().groupby("region"):
        for rule in ("observed", "assured"):
            said = figures.row({"region": region}, "thresholds", {"rule": rule})
            yes = sign * group.score >= sign * said["threshold"].value
            assert yes[group.outcome == 1].mean() == pytest.approx(said["recall"].value, abs=1e-12)
            assert yes.sum() == said["yeses"].value


def test_the_bar_is_silent_on_whole_steps_of_unrounded_scores(in_duckdb):
    rows = healthy(ROWS)
    source = in_duckdb(pa.table(rows))
    result = report_gen.audit(**source, **HEALTHY_OPTIONS)
    tallies = inputs.load(source["data"], load_settings(HEALTHY_OPTIONS)).rows
    rounded = rows.assign(score=np.sort(np.repeat(tallies.score, tallies.count)))
    unrounded = rows.assign(score=np.sort(rows.score))
    answers = [result.decide(table).recommendation for table in (rounded, unrounded)]
    assert answers[0].equals(answers[1]) and set(answers[0]) == {"yes", "no", ""}


def test_days_and_amounts_do_not_force_rounding_and_only_tallies_leave(put, monkeypatch):
    rows, random = healthy(ROWS).round(1), np.random.default_rng(0)
    rows["income"] = random.lognormal(7, 1, ROWS)
    rows["day"] = (np.datetime64("2026-01-01") + random.integers(0, 59, ROWS)).astype(object)
    rows["case"] = [f"secret{row}" for row in range(ROWS)]
    rows["branch"] = [f"secret{row % 2}" for row in range(ROWS)]
    fetched, fetch = [], query._fetch
    monkeypatch.setattr(query, "_fetch", lambda frame: fetched.append(fetch(frame)) or fetched[-1])
    options = {"outcome": "outcome", "score": "score", "groups": "income", "date": "day"}
    options |= {"ids": "case", "cluster": "branch"}
    ours = report_gen.audit(**put(rows), **options)
    assert ours.audit.data.rounding is None
    edges = ours.audit.data.groups[0].edges
    sizes = np.bincount(np.searchsorted(edges, rows.income, "right"))
    assert ours.table("income").cases.tolist() == sizes.tolist()
    assert len(sizes) == 5 and sizes.min() > ROWS / 8
    assert max(map(len, fetched)) <= TALLIES + 1
    assert not any("secret" in str(table.to_pydict()) for table in fetched)


def challenger_auc(result):
    place = ("challenger", "auc", {}, {})
    figures = result.audit.estimates
    return next(f.value for f in figures if (f.analysis, f.metric, f.group, f.at) == place)


def test_a_challenger_has_a_bound_of_its_own(put):
    rows = healthy(ROWS)
    rows["new"] = 10 * rows.score + np.random.default_rng(0).normal(size=ROWS)
    options = {"outcome": "outcome", "score": "score", "challenger": "new"}
    ours, whole = report_gen.audit(**put(rows), **options), report_gen.audit(rows, **options)
    got, expected = (challenger_auc(result) for result in (ours, whole))
    assert 0 < abs(got - expected) <= ours.audit.data.challenger_rounding.auc
    assert "moved the challenger's AUC by at most" in text_of(ours)
    short = report_gen.audit(**put(rows), **options, short=True)
    assert "Scores were rounded, which can move" in text_of(short, page_one=True)


def test_no_challenger_score_crosses_its_own_threshold(in_duckdb):
    rows = healthy(ROWS).assign(new=lambda rows: (rows.score * 850).mask(rows.index < 50, 612.3))
    settings = load_settings(
        {**HEALTHY_OPTIONS, "challenger": "new", "challenger_threshold": 612.3}
    )
    loaded = inputs.load(in_duckdb(pa.table(rows))["data"], settings)
    assert loaded.ledger.challenger_rounding
    for side in (np.greater, np.less):
        tallied = loaded.rows.count[side(loaded.rows.challenger, 612.3)].sum()
        assert tallied == side(rows.new, 612.3).sum()


@pytest.mark.parametrize("option", ["cluster", "search"])
def test_what_cannot_be_tallied_is_refused_by_name(put, option):
    rows = healthy(ROWS).assign(customer=np.arange(ROWS) // 2)
    with pytest.raises(DataError, match=f"'customer'.* limit of 2,500 tallies. --{option} needs"):
        report_gen.audit(**put(rows), **HEALTHY_OPTIONS, **{option: "customer"})


def test_the_order_of_the_rows_changes_nothing(put):
    rows = healthy(ROWS)
    first, second = (
        report_gen.audit(**put(table), **HEALTHY_OPTIONS).audit
        for table in (rows, rows[::-1].reset_index(drop=True))
    )
    assert (first.estimates, first.data.fingerprint) == (second.estimates, second.data.fingerprint)


@pytest.mark.parametrize("shape", ["tiny", "saturated", "narrow", "outliers", "whole"])
def test_every_score_lies_in_the_step_that_it_was_rounded_to(in_duckdb, shape):
    random = np.random.default_rng(0)
    normal = random.normal(size=ROWS)
    score = {
        "tiny": 10.0 ** -random.uniform(0, 300, ROWS),
        "saturated": 1 / (1 + np.exp(-20 * normal)),
        "narrow": 0.5 + 1e-6 * normal,
        "outliers": np.append(normal[2:], [-1e9, 1e12]),
        "whole": random.integers(-(10**6), 10**6, ROWS),
    }[shape]
    folder = in_duckdb(pa.table({"outcome": normal > 0, "score": score}))["data"]
    settings = load_settings({"outcome": "outcome", "score": "score", "threshold": 0.5})
    loaded = inputs.load(folder, settings)
    bounds, score = loaded.ledger.rounding, np.sort(score)
    rounded = np.sort(np.repeat(loaded.rows.score, loaded.rows.count))
    low, high = score_grid.extent(bounds.steps, rounded)
    slack = 1e-14 * np.abs(score)
    assert np.all((low - slack <= score) & (score <= high + slack))
    assert np.all(np.abs(rounded - score) <= bounds.score + slack)
    assert np.array_equal(rounded >= 0.5, score >= 0.5)
    # No steps can keep 300 orders of magnitude apart, and then page one says so.
    assert (bounds.auc > 0.01) == (shape == "tiny")
    result = report_gen.audit(folder, outcome="outcome", score="score", threshold=0.5)
    assert ("The ranking is rough." in text_of(result, page_one=True)) == (shape == "tiny")


def test_a_blank_challenger_score_stays_in_the_audit(put):
    rows = healthy(ROWS)
    rows["new"] = (rows.score**2).mask(rows.region == "East")
    audit = report_gen.audit(**put(rows), challenger="new", **HEALTHY_OPTIONS).audit
    assert audit.data.rows_audited == ROWS
    assert audit.challenger.cases_unscored == rows.new.isna().sum()
    assert 0 < audit.data.challenger_rounding.auc < 0.1
