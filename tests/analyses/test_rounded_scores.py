"""Right probabilities are no fault for having been written with few decimals."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import report_gen


def audit(n, mean, spread, steps, seed=0, among_zeros=0.0):
    rng = np.random.default_rng(seed)
    group = rng.integers(0, 4, n)
    chance = expit(mean + np.array([-3, -0.2, 0.3, 0.8])[group] + rng.normal(0, spread, n))
    score = (chance * steps).round() / steps
    outcome = rng.random(n) < np.where(score == 0, np.maximum(chance, among_zeros), chance)
    frame = pd.DataFrame({"group": group, "p": score, "y": outcome})
    return report_gen.audit(frame, outcome="y", score="p", groups="group", threshold=0.05)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "world",
    [(10_000, -5, 1.8, 100), (30_000, -2.5, 1.3, 10), (50_000, -7, 2, 1000), (5000, 0, 3, 30)],
)
def test_rounded_scores_of_a_perfect_model_are_no_fault(world, seed):
    assert audit(*world, seed).verdict != "fault"


def test_outcomes_among_the_zeros_beyond_rounding_are_a_fault():
    result = audit(10_000, -3, 2, 100, among_zeros=0.03)
    assert result.verdict == "fault"
    assert any(f.code == "calibration-gap" and f.at == {"bin": 1} for f in result.flagged)


def test_a_fault_among_the_other_scores_is_not_hidden_by_the_zeros():
    rng = np.random.default_rng(0)
    group = rng.integers(0, 3, 90_000)
    chance = expit(-5.3 + rng.normal(0, 1.2, len(group)))
    score = np.where(group == 1, chance / 2.2, chance).round(2)
    frame = pd.DataFrame({"group": group, "p": score, "y": rng.random(len(group)) < chance})
    result = report_gen.audit(frame, outcome="y", score="p", groups="group", threshold=0.03)
    faults = [(c.group, c.direction) for c in result.causes if c.nature == "fault"]
    assert faults == [({"group": "1"}, "too_low")]
