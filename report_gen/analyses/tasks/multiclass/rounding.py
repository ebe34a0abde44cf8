"""Probabilities are often written with few decimals. Then 0.00 and 1.00 promise no certainty."""

import numpy as np
from msgspec.structs import replace

from report_gen.cases import ClassCases
from report_gen.results import Comparison
from report_gen.results.findings import Gap
from report_gen.stats import significance

_GLANCE = 2000
_NEARLY_SURE = 0.95


def rounding_error(cases: ClassCases) -> float:
    """The most by which rounding has moved a probability. 0 with over four decimals."""
    assert cases.class_scores is not None
    some = cases.class_scores[:: max(len(cases) // _GLANCE, 1)]
    steps = (10.0**-d for d in (2, 3, 4) if np.abs(some - some.round(d)).max() < 1e-7)
    return next(steps, 0) / 2


def beyond_rounding(comparisons: list[Comparison], cases: ClassCases) -> list[Comparison]:
    """A confidence near 1 must also overstate the accuracy when it is lowered by that error."""
    error = 0 if cases.class_scores is None else rounding_error(cases)

    def allowed(gap: Gap) -> Gap:
        if gap.value < _NEARLY_SURE or gap.size <= 0:
            return gap
        right, n, least = np.array([[gap.reference * gap.n], [gap.n], [gap.value - error]])
        p = float(significance.binomial(right, n, least)[0]) if gap.size > error else 1.0
        return replace(gap, p=max(gap.p, p))

    return (
        [replace(c, gaps=tuple(map(allowed, c.gaps))) for c in comparisons]
        if error
        else comparisons
    )
