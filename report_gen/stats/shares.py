"""Do two samples fall into the same bins? One row of shares for each pair of samples."""

import numpy as np
from scipy.special import chdtrc, rel_entr

from report_gen.stats.arrays import Floats, divide
from report_gen.stats.ranges import Range, Z


def chi_square(a: Floats, n_a: Floats, b: Floats, n_b: Floats) -> Floats:
    """The larger p of Pearson's test and the likelihood ratio.

    In sparse bins the first is too eager where one is overfull, the second where one is empty.
    """
    pooled = divide(a * n_a[:, None] + b * n_b[:, None], (n_a + n_b)[:, None], 0)
    pearson = _paired_size(n_a, n_b) * divide((a - b) ** 2, pooled, 0).sum(axis=1)
    ratio = sum(
        2 * n * np.where(pooled > 0, rel_entr(shares, pooled), 0).sum(axis=1)
        for shares, n in ((a, n_a), (b, n_b))
    )
    p: Floats = chdtrc(_freedom(a, b), np.maximum(np.minimum(pearson, ratio), 0))
    return p


def stability_index(a: Floats, n_a: Floats, b: Floats, n_b: Floats) -> Floats:
    """The population stability index. An empty bin gets half a case, unless that adds a gap."""
    half_a, half_b = divide(0.5, n_a, 1)[:, None], divide(0.5, n_b, 1)[:, None]
    a, b = np.maximum(a, np.minimum(half_a, b)), np.maximum(b, np.minimum(half_b, a))
    index: Floats = ((a - b) * np.log(divide(a, b, 1))).sum(axis=1)
    return index


def stability_range(a: Floats, n_a: Floats, b: Floats, n_b: Floats) -> Range:
    """Scaled by the samples' size, the index is about a noncentral χ², whose root is normal.

    Chance only adds to the index, so the range lies mostly under the value.
    """
    index, size = stability_index(a, n_a, b, n_b), _paired_size(n_a, n_b)
    root, chance = np.sqrt(index * size), _freedom(a, b) - 1
    low = divide(np.maximum(root - Z, 0) ** 2 - chance, size, 0)
    # A sample that happens to match better than chance proves no more than one that matches.
    high = divide((np.maximum(root, np.sqrt(chance)) + Z) ** 2 - chance, size, 0)
    return np.maximum(low, 0), np.maximum(high, index)


def _paired_size(n_a: Floats, n_b: Floats) -> Floats:
    return divide(n_a * n_b, n_a + n_b, 0)


def _freedom(a: Floats, b: Floats) -> Floats:
    freedom: Floats = np.maximum((a + b > 0).sum(axis=1) - 1.0, 1)
    return freedom
