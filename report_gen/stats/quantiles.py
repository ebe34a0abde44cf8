"""Order statistics of counted values, and the ranks that carry a promise."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import betainc

from report_gen.stats.arrays import Floats, Ints, pick, sum_by

DOUBT = 0.05


class Ordered:
    """Values that are already sorted, each standing for `count` cases, for all groups at once."""

    def __init__(self, values: Floats, count: Ints, codes: Ints, size: int) -> None:
        self._values = values
        self._order = np.argsort(codes, kind="stable")
        self._through = np.cumsum(pick(count, self._order), dtype=np.int64)
        self.sizes: Ints = sum_by(codes, count, size).astype(np.int64)

    def lowest(self, rank: Ints) -> Floats:
        """Each group's `rank`-th lowest value, counted from 1; NaN where it has none."""
        exists = (rank >= 1) & (rank <= self.sizes)
        place = (np.cumsum(self.sizes) - self.sizes + rank)[exists]
        found = np.full(len(rank), np.nan)
        found[exists] = self._values[self._order[np.searchsorted(self._through, place)]]
        return found


def share_of(sizes: Ints, share: float) -> Ints:
    """⌈size × share⌉ with the share as it was written: in floats, 100 × 0.55 is over 55."""
    top, bottom = _exact(share).as_integer_ratio()
    return np.array([-(-size * top // bottom) for size in sizes.tolist()], np.int64)


def fewest_for_coverage(coverage: float) -> int:
    """The smallest n with ⌈(n + 1) × coverage⌉ ≤ n."""
    return math.ceil(_exact(coverage) / (1 - _exact(coverage)))


def assured_rank(sizes: Ints, share: float) -> Ints:
    """The highest rank with `share` of all new values at or above it, 95 times in 100; or 0."""
    low, high = np.zeros_like(sizes), sizes
    while np.any(low < high):
        rank = np.maximum((low + high + 1) // 2, 1)
        # The binomial chance that fewer than `rank` values lie in the lowest 1 − share.
        holds = betainc(np.maximum(sizes - rank + 1, 1), rank, share) <= DOUBT
        holds &= rank <= high
        low, high = np.where(holds, rank, low), np.where(holds, high, rank - 1)
    return low


def fewest_for_assurance(share: float) -> int | None:
    """The smallest size that has an assured rank. No size assures a share of 1."""
    return math.ceil(math.log(DOUBT) / math.log(share)) if share < 1 else None


def _exact(share: float) -> Fraction:
    return Fraction(str(share))
