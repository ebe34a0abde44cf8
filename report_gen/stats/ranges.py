"""Ranges of about 95%, in closed form. Counts may be fractions, as they are with clusters."""

import numpy as np
from scipy.special import gammaincinv, stdtrit

from report_gen.stats.arrays import Floats, divide

Z = 1.96
FOUR_TIMES_IN_FIVE = 0.8416
"""The standard errors to add, for a test to succeed that often."""
Range = tuple[Floats, Floats]


def wilson(hits: Floats, n: Floats) -> Range:
    """Wilson's range, widened by a Poisson bound near 0 and 1 (Brown, Cai and DasGupta)."""
    return _wilson_low(hits, n), 1 - _wilson_low(n - hits, n)


def _wilson_low(hits: Floats, n: Floats) -> Floats:
    hits = np.clip(hits, 0, n)
    spread = Z * np.sqrt(hits * divide(n - hits, n) + Z**2 / 4)
    low = (hits + Z**2 / 2 - spread) / (n + Z**2)
    rare = (hits > 0) & (hits <= 3 + 1e-9)  # dividing by a design effect leaves rounding noise
    if rare.any():
        few, which = np.unique(hits[rare], return_inverse=True)  # the function is slow
        low[rare] = np.minimum(low[rare], gammaincinv(few, 0.05).take(which) / n[rare])
    return np.where(hits > 0, np.maximum(low, 0), 0.0)


def difference(a: Floats, range_a: Range, b: Floats, range_b: Range) -> Range:
    """Newcombe's square-and-add range of a − b."""
    return (
        a - b - np.hypot(a - range_a[0], range_b[1] - b),
        a - b + np.hypot(range_a[1] - a, b - range_b[0]),
    )


def t_range(mean: Floats, variance: Floats, n: Floats, freedom: Floats) -> Range:
    distinct, which = np.unique(np.maximum(freedom, 1), return_inverse=True)
    margin = stdtrit(distinct, 0.975).take(which) * np.sqrt(divide(variance, n))
    return mean - margin, mean + margin


def auc_variance(auc: Floats, positives: Floats, negatives: Floats) -> Floats:
    """Hanley and McNeil's variance at a given AUC, in Newcombe's symmetric form."""
    others = np.maximum((positives + negatives) / 2 - 1, 0)
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return divide(auc * (1 - auc) * (1 + others * shape), positives * negatives)


def auc_range(auc: Floats, positives: Floats, negatives: Floats, inflation: Floats) -> Range:
    """Every true AUC from which the observed one lies within Z standard errors."""
    inside = np.stack([auc, auc])
    outside = np.stack([np.zeros_like(auc), np.ones_like(auc)])
    for _ in range(40):
        middle = (inside + outside) / 2
        fits = (auc - middle) ** 2 <= Z**2 * inflation * auc_variance(middle, positives, negatives)
        inside, outside = np.where(fits, middle, inside), np.where(fits, outside, middle)
    return inside[0], inside[1]
