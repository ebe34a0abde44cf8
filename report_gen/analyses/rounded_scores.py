"""A probability written as 0.00 or 1.00, or a forest's unanimous vote, promises no certainty."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from report_gen.cases import Scored
from report_gen.declarations import CHECKS
from report_gen.results import Comparison
from report_gen.results.findings import Gap
from report_gen.stats import significance
from report_gen.stats.arrays import Floats

_COARSEST = 0.1
"""Scores whose steps are wider than this were not rounded: they are that sure."""
_NOISE = 1e-12
"""A mean of equal scores lies exactly on a step, but for the order in which they were added."""
_REACH = 2
"""Steps from 0 or 1. Further in, half a step is under the relative gap that matters."""


def end_steps(score: Floats) -> tuple[float, float]:
    """From 0 and from 1 to the nearest other of the sorted scores; 0 for an end that none has."""
    inner = score[np.searchsorted(score, 0, "right") : np.searchsorted(score, 1)]
    if not len(inner):
        return 0, 0
    steps = np.minimum([inner[0], 1 - inner[-1]], _COARSEST) * [score[0] == 0, score[-1] == 1]
    return float(steps[0]), float(steps[1])


def beyond_rounding(comparisons: Sequence[Comparison], cases: Scored) -> list[Comparison]:
    """A calibration gap next to 0 or 1 must hold when the scores move half a step inwards."""
    score = cases.score
    if score is None or cases.scoring.kind not in ("probability", "class-probability"):
        return list(comparisons)
    step_up, step_down = end_steps(score)
    if not (step_up or step_down):
        return list(comparisons)

    def allowed(gap: Gap) -> Gap:
        is_low = gap.size < 0
        step, distance = (step_up, gap.value) if is_low else (step_down, 1 - gap.value)
        if distance >= _REACH * step - _NOISE:
            return gap
        if abs(gap.size) <= step / 2 + _NOISE:
            return replace(gap, p=1.0)
        promised = gap.value + (step if is_low else -step) / 2
        test = np.array([[gap.reference * gap.n], [gap.n], [promised]])
        return replace(gap, p=max(gap.p, float(significance.binomial(*test)[0])))

    return [
        replace(c, gaps=tuple(map(allowed, c.gaps)))
        if c.metric == "calibration_gap" and CHECKS[c.code].nature == "fault" and not c.established
        else c
        for c in comparisons
    ]
