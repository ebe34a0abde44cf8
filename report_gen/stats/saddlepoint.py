"""Tail probabilities of a weighted sum of yes/no outcomes, where the normal curve is too thin."""

import numpy as np
from scipy.special import expit, logit

from report_gen.stats.arrays import Floats, divide

_NORMAL_UP_TO = 2.0
_ITERATIONS = 40


def tail_z(excess: Floats, cases: Floats, chance: Floats, factor: Floats) -> Floats:
    """The z with the same tail as each `excess`, which is Σ factor × (outcome − chance).

    `cases` and `factor` have a row for each sum and a column for each chance. It is corrected for
    continuity, and by Barndorff-Nielsen's r* for skew and heavy tails.
    """
    variance = (cases * factor**2) @ (chance * (1 - chance))
    half_a_case = divide((cases * np.abs(factor)).sum(axis=1), 2 * cases.sum(axis=1), 0)
    excess = np.sign(excess) * np.maximum(np.abs(excess) - half_a_case, 0)
    z = divide(excess, np.sqrt(variance), 0)
    far = np.abs(z) > _NORMAL_UP_TO
    if far.any():
        z[far] = _r_star(excess[far], cases[far], np.clip(chance, 1e-15, 1 - 1e-15), factor[far])
    return z


def _r_star(excess: Floats, cases: Floats, chance: Floats, factor: Floats) -> Floats:
    logits, tilt = logit(chance), np.zeros((len(excess), 1))
    target = excess + (cases * factor) @ chance
    for _ in range(_ITERATIONS):
        tilted = expit(logits + tilt * factor)
        curvature = (cases * factor**2 * tilted * (1 - tilted)).sum(axis=1)
        step = divide(target - (cases * factor * tilted).sum(axis=1), curvature, 0)
        if np.abs(step).max() < 1e-10:
            break
        tilt += np.clip(step, -0.7, 0.7)[:, np.newaxis]
    cumulant = np.logaddexp(0, logits + tilt * factor) - np.logaddexp(0, logits)
    r = np.sqrt(2 * np.maximum(tilt[:, 0] * target - (cases * cumulant).sum(axis=1), 1e-12))
    u = np.maximum(np.abs(tilt[:, 0]) * np.sqrt(curvature), 1e-12)
    z: Floats = np.sign(excess) * np.maximum(r + np.log(u / r) / r, 0)
    return z
