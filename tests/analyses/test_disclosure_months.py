"""An attacker holds the reports of months, quarters, years and the whole table, and subtracts."""

from itertools import combinations

import duckdb
import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen.analyses.disclosure.folding import folded
from report_gen.cases import Column, Rows
from report_gen.results import Estimate
from report_gen.results.ledger import RARE
from report_gen.results.period import Period
from tests.analyses.months import Runs, month
from tests.support import healthy

FIRST = Period.parse("2019-11")
TASKS = {
    "binary": ({"outcome": "outcome", "score": "x"}, "mean_score"),
    "regression": ({"outcome": "amount", "prediction": "x"}, "mean_prediction"),
    "multiclass": (
        {"outcome": "kind", "class_scores": ["p_u", "p_v", "p_w"]},
        "mean_confidence",
    ),
}


def dated(frame, rng):
    """`x` is the score, the estimate and the confidence alike."""
    x, n = rng.uniform(0.51, 0.95, len(frame)), len(frame)
    return frame.assign(
        day=pd.to_datetime(frame.month) + pd.to_timedelta(np.arange(n) * 11 % 28, "D"),
        x=x,
        outcome=(rng.random(n) < x).astype(int),
        amount=x + rng.normal(size=n),
        kind=rng.choice(list("uvw"), n),
        p_u=x,
        p_v=(1 - x) / 2,
        p_w=(1 - x) / 2,
    )


def random_months(seed, months=16):
    """Long-tailed, related columns, whose small groups are tiny in some months."""
    rng = np.random.default_rng(seed)
    sizes = rng.poisson(rng.choice([20, 45, 90]), months) + 5
    n = sizes.sum()
    a = np.minimum(rng.geometric(rng.uniform(0.3, 0.6), n), rng.integers(3, 7))
    columns = {
        "a": a,
        "b": np.where(rng.random(n) < 0.3, a % 2, rng.random(n) < 0.4),
        "c": np.where(rng.random(n) < 3 / n, rng.integers(0, 3, n), a // 3),
    }
    table = {k: [f"{k}{x}" for x in v] for k, v in list(columns.items())[: 1 + seed % 3]}
    table["month"] = np.repeat([str(FIRST + month) for month in range(months)], sizes)
    return dated(pd.DataFrame(table), rng)


def groups_of(frame):
    return [column for column in "abc" if column in frame]


def crossings(frame):
    return [list(c) for size in (1, 2) for c in combinations(groups_of(frame), size)]


def shown_sets(frame, part):
    """The cases that a report of the `part` counts in each group and combination with figures."""

    def column(name):
        codes, labels = pd.factorize(part[name], sort=True)
        return Column(name, codes, tuple(labels))

    groups = tuple(map(column, groups_of(frame)))
    safe = folded(
        Rows(outcome=None, count=np.ones(len(part), int), groups=groups, month=column("month"))
    )
    counted = pd.DataFrame({c.name: np.array(c.labels)[c.codes] for c in safe.rows.groups})
    withheld = safe.withheld({frozenset(pair) for pair in crossings(frame)})
    found = {frozenset(): part.index}
    for crossing in crossings(frame):
        for places in counted.groupby(crossing).indices.values():
            key = frozenset((name, counted[name][places[0]]) for name in crossing)
            if len(places) >= 5 and key not in withheld:
                found[key] = part.index[places]
    return found


def secrets(frame):
    """Each group's and combination's cases in any months, where they are under 5."""
    for crossing in crossings(frame):
        for _, cell in frame.groupby(crossing):
            tiny = [rows for rows in cell.groupby("month").groups.values() if len(rows) < 5]
            for count in range(1, 5):
                for months in combinations(tiny, count):
                    if sum(map(len, months)) < 5:
                        yield np.concatenate(months)


def recovered(frame, known):
    """The secrets that least squares gives exactly: those whose residual is zero."""
    sums = np.zeros((len(frame), len(known)))
    for place, rows in enumerate(known):
        sums[rows, place] = 1
    probe = np.random.default_rng(0).normal(size=(len(frame), 2))
    unseen = probe - sums @ np.linalg.lstsq(sums, probe, rcond=1e-9)[0]
    return [rows for rows in secrets(frame) if np.abs(unseen[rows].sum(axis=0)).max() < 1e-8]


def in_period(frame, period):
    period = Period.parse(period)
    return frame[
        frame.month.between(*(str(Period(period.start + k)) for k in (0, period.months - 1)))
    ]


def published_sets(frame, part, audit, metric):
    """The cases behind each figure of an audit, its history's too. Their sum confirms them."""
    found, layouts = [], {None: shown_sets(frame, part)}
    for figure in audit.estimates:
        is_own = (figure.analysis, figure.at) == ("performance", {}) or figure.analysis == "history"
        if is_own and isinstance(figure, Estimate) and figure.metric == metric:
            if (period := figure.at.get("period")) not in layouts:
                layouts[period] = shown_sets(frame, in_period(frame, period))
            found.append(rows := layouts[period][frozenset(figure.group.items())])
            assert frame.x[rows].sum() == pytest.approx(figure.value * figure.n, abs=1e-8)
    stored = audit.history.sums if audit.history else audit.sums
    assert {frozenset(s.group.items()) for s in stored.groups if s.sums} <= layouts[None].keys()
    return found


def october():
    """A group has 3 cases in October, and is shown in November and December."""
    sizes = {"2020-10": (60, 40, 3), "2020-11": (60, 40, 12), "2020-12": (60, 40, 15)}
    rows = [
        (a, m)
        for m, own in sizes.items()
        for a, n in zip("xyz", own, strict=True)
        for _ in range(n)
    ]
    return dated(pd.DataFrame(rows, columns=["a", "month"]), np.random.default_rng(0))


def audit(frame, source=None, task="binary", **options):
    options = TASKS[task][0] | {"groups": groups_of(frame), "date": "day", "name": "m"} | options
    return report_gen.audit(frame if source is None else source, **options).audit


def test_a_quarter_less_two_months_does_not_give_the_third():
    frame = october()

    def total(period):
        figures = audit(frame, period=period).estimates
        own = next(f for f in figures if (f.metric, f.group) == ("mean_score", {"a": "z"}))
        return own.value * own.n

    assert total("2020-Q4") - total("2020-11") - total("2020-12") == pytest.approx(0)
    folds = audit(frame, period="2020-Q4").folds
    assert [(f.label, f.into, f.cases) for f in folds] == [("z", "x", 3)]


def test_nor_does_it_give_a_tiny_grade():
    frame = october().rename(columns={"a": "rating"})
    runs = [audit(frame, grade="rating", period=p) for p in ("2020-Q4", "2020-11", "2020-12")]
    sizes = [
        next(f.n for f in run.estimates if (f.metric, f.at) == ("base_rate", {"grade": "z"}))
        for run in runs
    ]
    assert sizes == [27, 12, 15]


def test_a_first_quarter_has_the_bands_of_its_months(tmp_path):
    ages = [month(n).assign(age=np.arange(2000) % 40 + 10 * n) for n in (1, 2, 3)]
    runs = Runs(tmp_path)
    first = runs.keep(*ages, groups=["age"], period="2020-01")
    for period in ("2020-Q1", None):
        own = runs.audit(*ages, groups=["age"], period=period)
        assert own.audit.data.groups[0].edges == first.audit.data.groups[0].edges


def test_a_rule_is_decided_where_cases_are_pooled_only_for_their_months():
    frame = october()
    frame.loc[:2, "a"], frame.loc[103:122, "a"] = "w", "w"
    rule = {"metric": "recall", "at_least": 0.1, "each": "a"}
    run = audit(frame, require=[rule])
    assert {(f.label, f.into, f.cases) for f in run.folds} == {("w", RARE, 3), ("z", RARE, 3)}
    assert run.exit_code == 0


def test_the_attack_works_on_reports_that_know_no_months():
    frame = october()
    parts = [frame.assign(month="2020-12"), *(part for _, part in frame.groupby("month"))]
    known = [rows for part in parts for rows in shown_sets(frame, part).values()]
    assert [len(rows) for rows in recovered(frame, known)] == [3]


@pytest.mark.parametrize("seed", [0, 1, 3, 7, 8])
def test_no_stretches_of_whole_months_give_a_tiny_set_away(seed):
    """Months, quarters and years, a table that grows, and one that rolls."""
    frame, months = random_months(seed), [str(FIRST + month) for month in range(16)]
    stretches = {(k, k) for k in range(16)} | {(0, k) for k in range(16)}
    stretches |= {(k, k + 2) for k in range(14)} | {(k, k + 11) for k in range(5)}
    parts = [frame[frame.month.between(months[a], months[b])] for a, b in stretches]
    assert not recovered(frame, [rows for p in parts for rows in shown_sets(frame, p).values()])


@pytest.mark.parametrize(
    ("task", "seed", "engine"),
    [("binary", 1, True), ("regression", 4, False), ("multiclass", 2, False)],
)
def test_the_published_figures_give_no_tiny_set_away(task, seed, engine):
    frame, known = random_months(seed, 8), []
    source = duckdb.from_df(frame) if engine else None
    for period in ("2020-02", "2020-06", "2020-Q2", "2020", None):
        part = in_period(frame, period) if period else frame
        run = audit(frame, source, task, period=period)
        known += published_sets(frame, part, run, TASKS[task][1])
    known += [s for _, part in frame.groupby("month") for s in shown_sets(frame, part).values()]
    assert not recovered(frame, known)


def test_a_group_that_is_tiny_in_every_month_has_all_its_cases_in_the_year():
    """Another group is the smallest in each month."""
    rows = [
        (a, f"2020-{m:02}")
        for m in range(1, 13)
        for a, n in ({f"x{k}": 30 - (k == m) for k in range(1, 13)} | {"z": 2}).items()
        for _ in range(n)
    ]
    frame = dated(pd.DataFrame(rows, columns=["a", "month"]), np.random.default_rng(0))
    assert len(shown_sets(frame, frame)[frozenset({("a", "z")})]) == 24
    assert not audit(frame, period="2020").folds


@pytest.mark.parametrize("seed", range(6))
def test_a_stray_date_is_not_given_away_by_one_report(seed):
    frame = random_months(seed, 5)
    frame.loc[7, "month"] = "1999-03"
    found = recovered(frame, list(shown_sets(frame, frame).values()))
    assert not found


def test_what_is_withheld_depends_on_neither_the_scores_nor_the_order_of_the_columns():
    frame = random_months(5, 3)
    runs = audit(frame), audit(frame, groups=["c", "b", "a"], threshold=0.8)
    withheld = [
        {
            frozenset(f.group.items())
            for f in run.estimates
            if getattr(f, "reason", "") == "withheld"
        }
        for run in runs
    ]
    assert withheld[0] == withheld[1] != set()
    assert set(runs[0].folds) == set(runs[1].folds)


def test_no_correction_is_for_the_pool_that_no_new_row_is_in():
    rng, n = np.random.default_rng(0), 12_000
    table = healthy(n).assign(day=np.datetime64("2026-01-01") + rng.integers(151, size=n))
    is_small = rng.random(n) < 0.08
    table.loc[is_small, "region"] = [f"Shop {k}" for k in rng.integers(80, size=is_small.sum())]
    table.loc[is_small, "score"] **= 4
    options = {"outcome": "outcome", "score": "score", "groups": ["region"], "date": "day"}
    result, pool = report_gen.audit(table, **options), {"region": RARE}
    assert pool in [cause.group for cause in result.causes if cause.nature == "fault"]
    corrections = [remedy.correction for remedy in result.remedies if remedy.correction]
    assert all(term.group != pool for each in corrections for term in each.terms)
