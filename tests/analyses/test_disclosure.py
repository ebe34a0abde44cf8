"""An attacker who knows every case's groups tries to recover a tiny one from what is published."""

import io
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest

import report_gen
from report_gen import report
from report_gen.analyses.disclosure import spans
from report_gen.results import Estimate
from tests.support import healthy, published


def audit(frame, **options):
    groups = [column for column in frame if column not in ("score", "outcome")]
    return report_gen.audit(frame, outcome="outcome", score="score", groups=groups, **options)


def with_scores(frame, rng):
    score = rng.uniform(0.05, 0.95, len(frame))
    return frame.assign(score=score, outcome=(rng.random(len(frame)) < score).astype(int))


def random_table(seed):
    """Long-tailed columns that are related, one of them nested in another but for stray rows."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([60, 200, 800]))
    a = np.minimum(rng.geometric(rng.uniform(0.3, 0.7), n), 9)
    columns = {
        "a": a,
        "b": np.where(rng.random(n) < 0.5, a % 3, rng.geometric(0.75, n)),
        "c": np.where(rng.random(n) < 1 / n, rng.integers(0, 3, n), a // 3),
    }
    chosen = list(columns.items())[: rng.integers(1, 4)]
    return with_scores(pd.DataFrame({k: [f"{k}{x}" for x in v] for k, v in chosen}), rng)


def members(frame, group):
    return np.all([frame[c].to_numpy() == v for c, v in group.items()] or [[True] * len(frame)], 0)


def as_counted(frame, result):
    """The cases of each published group, told from its size and its sum of scores."""
    folds = result.audit.folds
    for figure in result.audit.estimates:
        if isinstance(figure, Estimate) and figure.metric == "mean_score" and not figure.at:
            own, total = members(frame, figure.group), figure.value * figure.n
            if own.sum() == figure.n and np.isclose(frame.score[own].sum(), total, 0, 1e-9):
                yield own
                continue
            # Some of the few cases that can have been folded make up the difference.
            assert folds
            yield recovered(frame, own, figure.n, total)


def recovered(frame, own, size, total):
    few = np.flatnonzero(np.any(list(tiny_sets(frame)), axis=0))
    sign, score = np.where(own, -1, 1), frame.score.to_numpy()
    for count in range(1, 7):
        moved = np.array(list(combinations(few, count)))
        sums = (sign * score)[moved].sum(axis=1) + score[own].sum()
        fits = np.isclose(sums, total, 0, 1e-10) & (sign[moved].sum(axis=1) + own.sum() == size)
        if fits.any():
            return own ^ np.isin(np.arange(len(own)), moved[fits.argmax()])
    raise AssertionError("The figure is not that of any such cases.")


def tiny_sets(frame):
    columns = [column for column in frame if column not in ("score", "outcome")]
    for crossing in (*combinations(columns, 1), *combinations(columns, 2)):
        for places in frame.groupby(list(crossing)).indices.values():
            if len(places) < 5:
                yield np.isin(np.arange(len(frame)), places)


def leaks(frame, known):
    secrets = np.array(list(tiny_sets(frame)), float).reshape(-1, len(frame)).T
    known = np.array(list(known), float).T
    residual = secrets - known @ np.linalg.lstsq(known, secrets)[0]
    return int((np.abs(residual).max(axis=0) < 1e-8).sum())


def groups_with_figures(result):
    """Every group that has any figure, test or stored sum, in any analysis."""
    a = result.audit
    groups = [f.group for f in a.estimates if isinstance(f, Estimate) and f.metric != "cases"]
    groups += [finding.group for finding in a.findings if finding.gap]
    groups += [s.group for s in a.history.sums.groups if s.sums] if a.history else []
    return {frozenset(group.items()) for group in groups}


@pytest.mark.parametrize("seed", range(40))
def test_no_tiny_group_or_combination_follows_from_the_rest(seed):
    frame = random_table(seed)
    result = audit(frame, name="m", period="2026-12")
    assert leaks(frame, as_counted(frame, result)) == 0
    shown = {
        frozenset(f.group.items())
        for f in result.audit.estimates
        if isinstance(f, Estimate) and f.metric == "mean_score"
    }
    assert groups_with_figures(result) == shown
    assert result.table().base_rate.item() == pytest.approx(frame.outcome.mean())
    for column in result.audit.settings.groups:
        sizes = frame[column].value_counts()
        assert result.table(column).base_rate[sizes.index[sizes >= 30]].notna().all()


def test_the_attack_works_where_only_tiny_groups_are_hidden():
    frames = map(random_table, range(10))
    assert any(
        leaks(f, [members(f, {}), *(m for v in set(f.a) if (m := members(f, {"a": v})).sum() >= 5)])
        for f in frames
    )


def test_no_combination_of_compas_can_be_worked_out():
    frame = pd.read_csv(published("compas.csv"))
    frame = frame[["race", "sex", "age_cat"]].assign(
        score=frame.decile_score, outcome=frame.two_year_recid
    )
    result = audit(frame, threshold=5)
    assert len(list(tiny_sets(frame))) == 4
    assert not result.audit.folds
    assert leaks(frame, (members(frame, dict(g)) for g in groups_with_figures(result))) == 0
    withheld = {
        frozenset(f.group.items())
        for f in result.audit.estimates
        if getattr(f, "reason", "") == "withheld"
    }
    assert max(members(frame, dict(group)).sum() for group in withheld) < 100


def test_a_table_too_large_for_one_factorisation_keeps_most_combinations(monkeypatch):
    monkeypatch.setattr(spans, "_AT_ONCE", (60,))
    monkeypatch.setattr(spans, "_QUICKER_THAN_A_TEST", 0)
    rng = np.random.default_rng(0)
    kinds = rng.choice(list("wxyz"), 4000, p=[0.4, 0.3, 0.24, 0.06])
    frame = with_scores(
        pd.DataFrame({"shop": [f"s{i % 50}" for i in range(4000)], "kind": kinds}), rng
    )
    known = groups_with_figures(audit(frame))
    assert leaks(frame, (members(frame, dict(group)) for group in known)) == 0
    assert sum(len(group) == 2 for group in known) > 140


def test_many_columns_keep_their_largest_combinations_and_give_nothing_away():
    rng = np.random.default_rng(0)
    columns = {f"c{k}": rng.choice(list("wxyz"), 700, p=[0.45, 0.3, 0.17, 0.08]) for k in range(14)}
    frame = with_scores(pd.DataFrame(columns), rng)
    known = groups_with_figures(audit(frame))
    assert leaks(frame, (members(frame, dict(group)) for group in known)) == 0
    assert all(frozenset({(a, "w"), (b, "w")}) in known for a, b in combinations(columns, 2))


def test_a_lone_case_is_counted_with_a_small_group_in_every_format():
    lone = pd.DataFrame([{"region": "Head office", "score": 0.8731, "outcome": 1}])
    frame = pd.concat([healthy(600).drop(columns="channel"), lone], ignore_index=True)
    rule = {"metric": "recall", "at_least": 0.1, "each": "region"}
    result, sizes = audit(frame, require=[rule]), frame.region.value_counts()[:-1]
    host = min(sizes.index[sizes < 2 * sizes.min()])
    table = result.table("region")
    assert [(f.label, f.into, f.cases) for f in result.audit.folds] == [("Head office", host, 1)]
    assert table.cases["Head office"] == 1 and table.loc["Head office"].drop("cases").isna().all()
    assert (table.mean_score * table.cases).sum() == pytest.approx(frame.score.sum())
    assert result.exit_code == 5
    book = openpyxl.load_workbook(io.BytesIO(report.render(result.audit, "xlsx")))
    cells = {cell for sheet in book for row in sheet.values for cell in row}
    own = frame.score[frame.region == host].mean()
    assert not any(
        isinstance(c, float) and np.isclose(c, [own, 0.8731], 0, 1e-9).any() for c in cells
    )
