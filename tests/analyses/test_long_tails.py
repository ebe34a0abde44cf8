"""A regression's ranges keep their promise where most amounts are zero and a few are large."""

import numpy as np
import pytest

from benchmarks.simulate_regression import world
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.tasks.regression.performance import FORMULAS
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.cases import Numeric, Rows
from report_gen.results import Scoring
from report_gen.scoring import to_scored

METRICS = "mae", "rmse", "wape", "r2", "mean_outcome"


def figures(table):
    outcome, count = Numeric(table.y.to_numpy(float)), np.ones(len(table), int)
    rows = Rows(outcome=outcome, count=count, score=table.p.to_numpy())
    tallies = AmountTallies(to_scored(rows, Scoring("amount", None)), whole(rows))
    found = (FORMULAS[metric](tallies) for metric in METRICS)
    return np.array([[values.value, *values.range] for values in found])[:, :, 0].T


@pytest.mark.parametrize("kind", ["log-normal", "mostly-zero"])
def test_ranges_hold_nine_times_in_ten(kind):
    truth, _, _ = figures(world(kind, 400_000, 0))
    _, low, high = np.stack([figures(world(kind, 750, seed)) for seed in range(300)], axis=1)
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() >= 0.9
