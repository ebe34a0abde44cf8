"""AUC, its DeLong variance and KS for every group at once, from scores that are already sorted."""

from typing import NamedTuple

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, divide


class Ranks(NamedTuple):
    """One entry per group; NaN where a group has one class."""

    positives: Floats
    negatives: Floats
    auc: Floats
    variance: Floats
    positives_above_ks: Floats
    negatives_above_ks: Floats


class Ties:
    """The runs of equal scores inside each group. No group may be empty."""

    def __init__(self, score: Floats, outcome: Flags, count: Ints, codes: Ints, size: int) -> None:
        self._order = np.argsort(codes, kind="stable") if size > 1 else slice(None)
        group_starts = np.searchsorted(codes[self._order], np.arange(size, dtype=codes.dtype))
        score = score[self._order]
        self._is_start = np.ones(len(score), bool)
        np.not_equal(score[1:], score[:-1], out=self._is_start[1:])
        del score
        self._is_start[group_starts] = True
        starts = np.flatnonzero(self._is_start)
        self._first = np.searchsorted(starts, group_starts)
        self._runs = np.diff(self._first, append=len(starts))
        self._outcome = outcome[self._order]
        count = count[self._order]
        self._positives = np.add.reduceat(count * self._outcome, starts, dtype=float)
        self._negatives = np.add.reduceat(count, starts, dtype=float) - self._positives

    def ranks(self) -> Ranks:
        m, k = self._per_group(self._positives), self._per_group(self._negatives)
        negatives_below, positives_below = map(self._below, (self._negatives, self._positives))
        at_ks = self._widest_gap(positives_below, negatives_below, m, k)
        above = m - positives_below[at_ks], k - negatives_below[at_ks]
        auc, spread = self._moments(self._positives, negatives_below + self._negatives / 2, m, k)
        _, other = self._moments(self._negatives, positives_below + self._positives / 2, k, m)
        return Ranks(m, k, auc, spread + other, *above)

    def placements(self) -> Floats:
        """For each row, the share of the other class in its group that it is in order with."""
        beaten, beating = (
            divide(self._below(run) + run / 2, self._per_run(self._per_group(run)), 0.5)
            for run in (self._negatives, self._positives)
        )
        run = np.cumsum(self._is_start) - 1
        placements = np.empty(len(run))
        placements[self._order] = np.where(self._outcome, beaten[run], 1 - beating[run])
        return placements

    def _moments(
        self, weight: Floats, beaten: Floats, n: Floats, others: Floats
    ) -> tuple[Floats, Floats]:
        """The mean placement of one class, and the variance of that mean."""
        weighted = weight * beaten
        mean = divide(self._per_group(weighted), n * others)
        weighted *= beaten
        spread = divide(self._per_group(weighted), n * others**2) - mean**2
        return mean, divide(np.maximum(spread, 0), n - 1)

    def _widest_gap(self, positives: Floats, negatives: Floats, m: Floats, k: Floats) -> Ints:
        gap = negatives * self._per_run(m)
        gap -= positives * self._per_run(k)
        np.abs(gap, out=gap)
        widest = np.flatnonzero(gap == self._per_run(np.maximum.reduceat(gap, self._first)))
        return widest[np.searchsorted(widest, self._first)]

    def _below(self, per_run: Floats) -> Floats:
        below: Floats = np.cumsum(per_run)
        below -= per_run
        below -= self._per_run(below[self._first])
        return below

    def _per_group(self, per_run: Floats) -> Floats:
        return np.add.reduceat(per_run, self._first)

    def _per_run(self, per_group: Floats) -> Floats:
        return np.repeat(per_group, self._runs)


def equal_bins(score: Floats, count: Ints, bins: int) -> Ints:
    """Bins of equal size over sorted scores. Ties stay together, in the bin of their middle."""
    through = np.cumsum(count, dtype=np.int64)
    total = int(through[-1])
    targets = np.arange(1, bins) * total / bins
    tied = score[np.searchsorted(through, targets)]
    first, end = np.searchsorted(score, tied), np.searchsorted(score, tied, side="right")
    middle = (through[first] - count[first] + through[end - 1]) / 2
    starts = np.where(middle >= targets, first, end)
    return np.repeat(np.arange(bins, dtype=np.int8), np.diff(starts, prepend=0, append=len(score)))
