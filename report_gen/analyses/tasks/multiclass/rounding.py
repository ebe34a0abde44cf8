"""Probabilities are often written with few decimals. Then 0.00 and 1.00 promise no certainty."""

import numpy as np

from report_gen.cases import ClassCases

_GLANCE = 2000


def rounding_error(cases: ClassCases) -> float:
    """The most by which rounding has moved a probability. 0 with over four decimals."""
    assert cases.class_scores is not None
    some = cases.class_scores[:: max(len(cases) // _GLANCE, 1)]
    steps = (10.0**-d for d in (2, 3, 4) if np.abs(some - some.round(d)).max() < 1e-7)
    return next(steps, 0) / 2
