"""Order statistics of counted values, and the ranks that carry a promise."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import betainc

from report_gen.stats.arrays import Array, Floats, Ints, divide, is_all_ones, pick, sum_by, times

DOUBT = 0.05
_SLACK = 1e-6
"""Of one case: more than the rounding error in a running sum of weights."""


class Ordered:
    """Values that are already sorted, each standing for `count` cases, for all groups at once.

    Under weights a rank is a share of the group's weight, on the scale of its number of cases.
    """

    def __init__(
        self, values: Floats, count: Ints, codes: Ints, size: int, weight: Floats | None = None
    ) -> None:
        self._values, self.is_weighted = values, weight is not None
        self._order = None if size == 1 else np.argsort(codes, kind="stable")
        self.sizes: Ints = sum_by(codes, count, size).astype(np.int64)
        self.effective_sizes: Floats = self.sizes.astype(float)
        """Kish's: the equally weighted cases that would be as much evidence."""
        self._through: Floats | Ints | None = None
        """The running count, unless each value is one case."""
        if weight is not None:
            mass = times(count, weight)
            total = sum_by(codes, mass, size)
            self.effective_sizes = divide(total**2, sum_by(codes, mass, size, weight), 0)
            rows = sum_by(codes, np.broadcast_to(1, len(codes)), size).astype(int)
            scaled = np.repeat(divide(self.sizes, total, 0), rows)
            scaled *= self._by_group(mass)
            self._through = np.cumsum(scaled)
        elif not is_all_ones(count):
            self._through = np.cumsum(self._by_group(count), dtype=np.int64)

    def _by_group(self, values: Array) -> Array:
        return values if self._order is None else pick(values, self._order)

    def lowest(self, rank: Ints | Floats) -> Floats:
        """Each group's `rank`-th lowest value, counted from 1; NaN where it has none."""
        slack = _SLACK if self.is_weighted else 0
        exists = (rank > slack) & (rank - slack <= self.sizes) & (self.sizes > 0)
        place = (np.cumsum(self.sizes) - self.sizes + rank - slack)[exists]
        rows = (
            np.ceil(place) - 1 if self._through is None else np.searchsorted(self._through, place)
        )
        rows = np.minimum(rows.astype(np.intp), len(self._values) - 1)
        found = np.full(len(rank), np.nan)
        found[exists] = self._values[rows if self._order is None else self._order[rows]]
        return found

    def keeping(self, share: float) -> Floats:
        """Each group's highest value that has at least this share of its cases at or above it."""
        if self.is_weighted:
            return self.lowest(np.minimum(self.sizes * (1 - share) + 2 * _SLACK, self.sizes))
        return self.lowest(self.sizes - np.maximum(share_of(self.sizes, share), 1) + 1)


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
