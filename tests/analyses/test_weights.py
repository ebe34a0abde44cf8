"""Sampling weights change estimates, and never add evidence."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

import report_gen
from benchmarks import simulate_weights as simulation
from report_gen.analyses.calibration import calibration
from report_gen.analyses.tasks.binary.groups import by_group
from report_gen.results import Estimate, FigureIndex
from tests.support import healthy


def sample(design="very uneven", cluster_size=1):
    rng = np.random.default_rng(1)
    return simulation.sampled(rng, simulation.population(rng, 20_000, cluster_size), design)


def rates_and_tests(cases):
    measured = by_group(cases)[0]
    measured += calibration(cases)
    ranged = [f for f in measured.figures if isinstance(f, Estimate) and f.low is not None]
    gaps = [gap for comparison in measured.comparisons for gap in comparison.gaps]
    return [x for f in ranged for x in (f.value, f.low, f.high, f.n)] + [
        x for gap in gaps for x in (gap.size, gap.low, gap.high, gap.p)
    ]


@pytest.mark.parametrize("design", simulation.DESIGNS)
def test_figures_equal_scikit_learns(design):
    cases = sample(design)
    figures = FigureIndex(by_group(cases)[0].figures)
    for code, label in enumerate("abcd"):
        own = cases.take(cases.groups[0].codes == code)
        y, weighted = own.positive, {"sample_weight": own.weight}
        expected = {
            "cases": own.weight.sum(),
            "accuracy": metrics.accuracy_score(y, own.decision, **weighted),
            "recall": metrics.recall_score(y, own.decision, **weighted),
            "precision": metrics.precision_score(y, own.decision, **weighted),
            "auc": metrics.roc_auc_score(y, own.score, **weighted),
            "brier": metrics.brier_score_loss(y, own.score, **weighted),
            "false_positives": metrics.confusion_matrix(y, own.decision, **weighted)[0, 1],
            "calibration_gap": np.average(own.score - y, weights=own.weight),
        }
        row = figures.row({"group": label})
        assert {metric: row[metric].value for metric in expected} == pytest.approx(expected)
        assert row["cases"].n == len(own)


@pytest.mark.parametrize("cluster_size", [1, 10])
@pytest.mark.parametrize("factor", [1e-6, 1000])
def test_scaling_the_weights_changes_no_rate_range_or_test(factor, cluster_size):
    cases = sample(cluster_size=cluster_size)
    scaled = replace(cases, weight=cases.weight * factor)
    assert rates_and_tests(scaled) == pytest.approx(rates_and_tests(cases))


@pytest.mark.parametrize("cluster_size", [1, 10])
def test_equal_weights_are_no_weights(cluster_size):
    cases = sample(cluster_size=cluster_size)
    equal, plain = (replace(cases, weight=w) for w in (np.full(len(cases), 8.0), None))
    assert rates_and_tests(equal) == pytest.approx(rates_and_tests(plain))


def test_ranges_and_false_alarms_hold_with_negatives_sampled():
    coverage, alarms = simulation.trials("negatives 1 in 20", 8000, 60)
    assert min(held.mean() for held in coverage.values()) >= 0.9
    assert alarms <= 0.05


def test_the_aucs_range_allows_for_heavy_positives_that_were_not_drawn():
    coverage, _ = simulation.trials("by score", 8000, 150)
    assert coverage["auc"].min() >= 0.92


@pytest.mark.parametrize("seed", range(8))
def test_a_weighted_share_never_passes_one_by_rounding(seed):
    rng, table = np.random.default_rng(seed), healthy(3000, seed)
    table["shop"], table["w"] = rng.choice(list("abcdefgh"), 3000), rng.lognormal(size=3000)
    table.loc[table.score >= 0.5, "outcome"] = 1
    rule = {"metric": "precision", "at_least": 0.995, "each": "shop"}
    options = {"groups": ["shop", "region"], "weight": "w", "require": [rule]}
    result = report_gen.audit(table, outcome="outcome", score="score", **options)
    shares = [f for f in result.audit.estimates if f.metric == "precision" and f.value]
    assert shares and all(f.value <= 1 and (f.high or 1) <= 1 for f in shares)
