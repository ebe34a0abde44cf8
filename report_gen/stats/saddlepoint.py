"""Tail probabilities of weighted sums of yes/no outcomes, where the normal curve is too thin."""

from functools import partial

import numpy as np

from report_gen.stats.arrays import Floats, Ints, divide

_ITERATIONS = 40
_LONGEST_STEP = 0.7
_LARGEST_EXPONENT = 650


def tail_z(excess: Floats, codes: Ints, cases: Floats, chance: Floats, factor: Floats) -> Floats:
    """The z with the same tail as each `excess`, by Barndorff-Nielsen's r*.

    `excess[i]` is Σ factor × (outcome − chance) over the cells whose code is i, each of `cases`
    independent cases. It must lie well away from 0. The codes are sorted, and none is missing.
    """
    starts = np.searchsorted(codes, np.arange(len(excess)))
    total = partial(np.add.reduceat, indices=starts)
    chance, tilt = np.clip(chance, 1e-15, 1 - 1e-15), np.zeros(len(excess))
    against, reach = (1 - chance) / chance, cases * factor
    target = excess + total(reach * chance)
    for _ in range(_ITERATIONS):
        exponent = np.minimum(tilt.take(codes) * -factor, _LARGEST_EXPONENT)
        tilted = 1 / (1 + against * np.exp(exponent))
        hits = reach * tilted
        curvature = total(hits * factor * (1 - tilted))
        step = divide(target - total(hits), curvature, 0)
        if np.abs(step).max() < 1e-9:
            break
        tilt += np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
    cumulant = np.log1p(chance * np.expm1(np.minimum(tilt.take(codes) * factor, _LARGEST_EXPONENT)))
    r = np.sqrt(2 * np.maximum(tilt * target - total(cases * cumulant), 1e-12))
    u = np.maximum(np.abs(tilt) * np.sqrt(curvature), 1e-12)
    z: Floats = np.sign(excess) * np.maximum(r + np.log(u / r) / r, 0)
    return z
