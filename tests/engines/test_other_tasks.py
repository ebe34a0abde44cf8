"""Weights, grades, amounts, classes and missing outcomes come through an engine as from a file."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from report_gen.cases import array_of
from report_gen.errors import DataError, SettingsError
from report_gen.inputs import limits
from tests.inputs.scoring import cases, load

PARTS = ("cases", "population", "earlier", "earlier_population", "later")


def dated(n, first="2026-12", last="2026-12"):
    months = pd.period_range(first, last, freq="M").astype(str)
    frame = pd.concat([cases(n, seed, month) for seed, month in enumerate(months)])
    return frame.assign(day=pd.to_datetime(frame.day).dt.date).reset_index(drop=True)


def both(put, frame, **options):
    tallied = load(**put(frame), **options)
    assert tallied.ledger.engine
    return tallied, load(frame, **options)


def contents(rows):
    """How many cases have each combination of values."""
    parts = [(name, part) for name, part in rows.parts() if name != "count"]
    arrays = [
        np.array(p.labels)[p.codes] if hasattr(p, "labels") else array_of(p) for _, p in parts
    ]
    frame = pd.concat([pd.DataFrame(values) for values in arrays], axis=1, ignore_index=True)
    return pd.Series(rows.count).groupby([frame[c].astype(str) for c in frame]).sum().to_dict()


def assert_same(put, frame, **options):
    tallied, read = both(put, frame, **options)
    for part in PARTS:
        ours, theirs = getattr(tallied, part), getattr(read, part)
        assert type(ours) is type(theirs)
        assert ours is None or contents(ours) == contents(theirs), part
    for fact in ("rows_read", "rows_audited", "left_out", "groups", "spikes", "outcomes_only_for"):
        assert getattr(tallied.ledger, fact) == getattr(read.ledger, fact), fact
    assert tallied.incomplete == read.incomplete
    return tallied


def test_weights_and_grades(put):
    frame = dated(600).assign(w=[0, 1, 2.5] * 200, grade=lambda d: (d.p * 14).round())
    assert_same(put, frame, weight="w", grade="grade", groups="seg", date="day")
    with pytest.raises(DataError, match="is no weight"):
        load(**put(frame.assign(w=frame.w.mask(frame.index == 1))), weight="w", date="day")


@pytest.mark.parametrize("period", ["last-month", "2026-Q3"])
def test_the_earliest_and_the_later_periods(put, period):
    frame = dated(70, "2022-12", "2027-01")
    frame = frame[frame.day.astype(str).between("2022-12-20", "2027-01-10")]
    found = assert_same(put, frame, date="day", period=period, outcome_lag=60, groups="seg")
    assert found.later and found.incomplete and found.earlier.month.labels[0] == "2023-01"


def test_missing_outcomes(put):
    frame = dated(600, "2026-11").assign(y=lambda d: d.y.where(d.p >= 0.7))
    options = {"threshold": 0.7, "date": "day", "period": "2026-12", "groups": "seg"}
    assert assert_same(put, frame, **options).ledger.outcomes_only_for == "yes"
    assert assert_same(put, frame, outcome=None, **options).cases.outcome is None


@pytest.mark.parametrize("unknown", [[], ["-999", "9999", "40"], ["age=-999", "p=9999", "age=40"]])
def test_codes_for_not_known(put, unknown):
    frame = dated(600).assign(age=18 + np.arange(600) % 60, p=lambda d: (600 - 200 * d.p).round())
    frame.loc[:39, "age"], frame.loc[20:79, "p"] = -999, 9999
    assert_same(put, frame, groups="age", threshold=500, date="day", unknown=unknown)


def test_codes_and_overshoot_among_rounded_scores(put, monkeypatch):
    monkeypatch.setattr(limits, "TALLIES", 500)
    frame = dated(3000)
    frame.loc[:2, "p"] = [-1, -1, 1 + 2e-16]
    scored = load(**put(frame), unknown="-1")
    assert scored.ledger.rounding.steps.scale is None
    assert (scored.cases.scoring.kind, scored.cases.count.sum()) == ("probability", 2998)
    with pytest.raises(DataError, match=r"outside 0 to 1.*p=-1\b"):
        load(**put(frame))


def total(rows, values):
    return np.bincount(rows.groups[0].codes, rows.mass * values)


def test_uneven_weights_are_averaged(put, monkeypatch):
    monkeypatch.setattr(limits, "TALLIES", 10_000)
    frame = dated(30_000).assign(w=np.random.default_rng(0).lognormal(3, 1, 30_000))
    tallied, read = both(put, frame, weight="w", groups="seg")
    ours, theirs = tallied.cases, read.cases
    assert tallied.ledger.averaged == ("w",) and ours.count.sum() == 30_000
    found = [total(rows, rows.positive & rows.decision) for rows in (ours, theirs)]
    np.testing.assert_allclose(*found, rtol=1e-9)
    np.testing.assert_allclose(total(ours, ours.weight), total(theirs, theirs.weight), rtol=0.01)
    aucs = [roc_auc_score(r.positive, r.score, sample_weight=r.mass) for r in (ours, theirs)]
    assert abs(aucs[0] - aucs[1]) <= tallied.ledger.rounding.auc


def amounts(n):
    rng = np.random.default_rng(0)
    estimate = rng.lognormal(5, 1, n)
    actual = estimate * rng.lognormal(0, 0.4, n) * (rng.random(n) < 0.9)
    frame = dated(n).assign(y=actual, p=estimate, low=estimate / 2, high=estimate * 1.5)
    return frame.assign(y=frame.y.mask(frame.index < 7), w=rng.choice([1, 20], n))


def test_amounts(put):
    options = {"score": None, "prediction": "p", "groups": "seg", "date": "day"}
    assert assert_same(put, amounts(400), lower="low", upper="high", **options).cases.actual.any()


@pytest.mark.parametrize("weight", [None, "w"])
def test_amounts_are_averaged_with_exact_totals(put, monkeypatch, weight):
    monkeypatch.setattr(limits, "TALLIES", 15_000)
    options = {"lower": "low", "upper": "high", "tolerance": "20%", "weight": weight}
    tallied, read = both(put, amounts(40_000), groups="seg", **options)
    ours, theirs = tallied.cases, read.cases
    assert {"y", "p"} < set(tallied.ledger.averaged)
    assert tallied.ledger.left_out == read.ledger.left_out

    def figures(rows):
        error = np.abs(rows.score - rows.actual)
        covered = (rows.lower <= rows.actual) & (rows.actual <= rows.upper)
        sums = rows.actual, rows.score, covered, error, error <= 0.2 * rows.actual, error**2
        return np.array([total(rows, values) for values in sums])

    np.testing.assert_allclose(figures(ours)[:3], figures(theirs)[:3], rtol=1e-5)
    np.testing.assert_allclose(figures(ours)[3:], figures(theirs)[3:], rtol=0.01)
    assert ours.actual.min() == 0
    # Where a bin's border followed the outcome, a bin would show a bias that is not there.
    for edge in np.quantile(theirs.score, [0.1, 0.3, 0.5, 0.7]):
        biases = [
            np.average(rows.score - rows.actual, weights=rows.mass * (rows.score < edge)) / edge
            for rows in (ours, theirs)
        ]
        assert biases[0] == pytest.approx(biases[1], abs=0.01)


def test_whole_errors_on_the_tolerance_stay_within_it(put, monkeypatch):
    monkeypatch.setattr(limits, "TALLIES", 6000)
    frame = amounts(20_000).assign(p=lambda d: (10 * d.p).round())
    frame["y"] = frame.p + np.arange(20_000) % 7 - 3
    rows = load(**put(frame), tolerance="2").cases
    assert len(rows) < 6000
    assert (
        rows.count[np.abs(rows.score - rows.actual) <= 2].sum()
        == frame.eval("abs(y - p) <= 2").sum()
    )


def classes(n, k):
    rng = np.random.default_rng(0)
    chances, names = rng.dirichlet(np.full(k, 0.7), n), np.array([f"c{i}" for i in range(k)])
    drawn = (rng.random((n, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    frame = dated(n).assign(y=names[drawn], d=names[chances.argmax(axis=1)])
    return frame.join(pd.DataFrame(chances, columns=names)), {"score": None, "class_scores": names}


def test_classes(put):
    frame, options = classes(400, 4)
    assert_same(put, frame, groups="seg", date="day", **options)
    assert_same(put, frame, groups="seg", score=None, prediction="d")


def test_class_scores_are_averaged_or_refused(put, monkeypatch):
    monkeypatch.setattr(limits, "TALLIES", 15_000)
    frame, options = classes(40_000, 3)
    tallied, read = both(put, frame, groups="seg", **options)
    ours, theirs = tallied.cases, read.cases
    assert tallied.ledger.averaged == ("c0", "c1", "c2")
    assert total(ours, ours.correct).tolist() == total(theirs, theirs.correct).tolist()
    np.testing.assert_allclose(total(ours, ours.score), total(theirs, theirs.score), rtol=1e-9)
    for figure in (lambda *a, **k: roc_auc_score(*a, multi_class="ovr", **k), log_loss):
        pair = [
            figure(r.outcome.codes, r.class_scores, sample_weight=r.mass) for r in (ours, theirs)
        ]
        assert pair[0] == pytest.approx(pair[1], abs=0.005)
    frame, options = classes(20_000, 8)
    with pytest.raises(DataError, match="--prediction alone"):
        load(**put(frame), **options)


def test_a_join_is_refused(put):
    frame = dated(100).assign(id=range(100))
    with pytest.raises(SettingsError, match=r"--join.*in a view"):
        load(**put(frame.drop(columns="y")), ids="id", joins=[frame[["id", "y"]]])
