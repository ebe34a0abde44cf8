"""Large tables are sampled for what needs no more, which must change no conclusion."""

import numpy as np
import pytest

import report_gen
from benchmarks import rows as tables
from benchmarks import simulate_clusters
from report_gen.analyses.core import thinning
from report_gen.analyses.core.cluster_sample import with_cluster_sample
from report_gen.analyses.core.grouping import atoms_of, by_column
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.binary.weak_spots import expected_rate

MODELS = {
    "regression": {"task": "regression", "prediction": "prediction"},
    "multiclass": {"class_scores": [f"p_{name}" for name in tables.CLASSES]},
}


@pytest.mark.parametrize("sizes", simulate_clusters.SIZES.values())
def test_sampled_clusters_keep_the_values_and_nearly_the_ranges(sizes):
    rng = np.random.default_rng(0)
    cases = simulate_clusters.world(rng, sizes(rng, 240_000))
    sampled = with_cluster_sample(cases, 0)
    assert len(sampled.cluster.sample.rows) < 0.4 * len(cases)
    (value, low, high), again = map(simulate_clusters.figures, (cases, sampled))
    np.testing.assert_allclose(again[0], value, rtol=1e-9)
    np.testing.assert_allclose(again[2] - again[1], high - low, rtol=0.08)
    rests = [
        BinaryTallies(each, by_column(each.groups[0])).rest("recall", np.zeros(4, int))
        for each in (cases, sampled)
    ]
    np.testing.assert_allclose(rests[1].design_effect, rests[0].design_effect, rtol=0.15)


def test_a_giant_cluster_and_a_small_group_are_sampled_whole():
    rng = np.random.default_rng(1)
    cases = simulate_clusters.world(rng, np.append(2000, np.full(60_000, 2)))
    is_drawn = np.isin(np.arange(len(cases)), with_cluster_sample(cases, 0).cluster.sample.rows)
    assert is_drawn[cases.cluster.codes == 0].all()
    assert is_drawn[cases.groups[0].codes == 3].all()


def test_an_even_part_stands_for_each_stratum():
    cases = simulate_clusters.world(np.random.default_rng(2), np.ones(120_000, int))
    strata = atoms_of(cases).codes
    part, rows = thinning.in_proportion(cases, strata)
    assert np.bincount(strata[rows]).min() >= 100
    for values, kept in ((np.ones(len(cases)), 1), (cases.score, part.score)):
        totals = np.bincount(strata[rows], part.mass * kept)
        np.testing.assert_allclose(totals, np.bincount(strata, values), rtol=0.01)


@pytest.mark.parametrize("task", MODELS)
def test_an_even_part_gives_the_causes_that_all_rows_do(task, monkeypatch):
    table = tables.draw(70_000, 4, 3, False, task).to_pandas()
    options = {"outcome": "outcome", "groups": ["segment", "city"], **MODELS[task]}
    quick = report_gen.audit(table, **options).audit
    monkeypatch.setattr(thinning, "_KEPT_IN_ALL", len(table))
    exact = report_gen.audit(table, **options).audit
    assert any(cause.nature == "fault" and len(cause.explains) > 1 for cause in exact.causes)
    assert quick.causes == exact.causes
    slopes = [[term.slope for term in each.correction.terms] for each in (quick, exact)]
    assert slopes[0] == pytest.approx(slopes[1], abs=1e-4)


def test_the_searchs_expectation_on_cells_is_that_on_rows(monkeypatch):
    cases = simulate_clusters.world(np.random.default_rng(4), np.ones(40_000, int))
    mass = np.ones(len(cases))
    on_cells = expected_rate.Expectation(cases, mass).fit(mass)
    monkeypatch.setattr(expected_rate, "_MOST_ROW_BY_ROW", len(cases))
    assert np.abs(on_cells - expected_rate.Expectation(cases, mass).fit(mass)).mean() < 0.001
