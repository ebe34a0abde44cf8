"""AUC, its DeLong variance and KS for every group at once, from scores that are already sorted."""

from typing import NamedTuple

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, divide, pick


class Ranks(NamedTuple):
    """One entry per group; NaN where a group has one class."""

    positives: Floats
    negatives: Floats
    auc: Floats
    variance: Floats
    positives_above_ks: Floats
    negatives_above_ks: Floats


class _Class(NamedTuple):
    """The positives or the negatives: in each run, below it in its group, and in each group."""

    tied: Floats
    below: Floats
    total: Floats

    def beaten(self) -> Floats:
        """By a case of each run. A tie counts half."""
        beaten = self.tied * 0.5
        beaten += self.below
        return beaten


class Ties:
    """The runs of equal scores inside each group. No group may be empty."""

    def __init__(
        self, score: Floats, outcome: Flags, count: Floats | Ints, codes: Ints, size: int
    ) -> None:
        self._order: Ints | slice = slice(None)
        if size > 1:
            self._order = order = np.argsort(codes, kind="stable")
            score, outcome = score.take(order), outcome.take(order)
            count, codes = pick(count, order), codes.take(order)
        group_starts = np.searchsorted(codes, np.arange(size, dtype=codes.dtype))
        is_edge = np.ones(len(score) + 1, bool)
        np.not_equal(score[1:], score[:-1], out=is_edge[1:-1])
        del score
        is_edge[group_starts] = True
        self._edges, self._outcome = np.flatnonzero(is_edge), outcome
        self._first = np.searchsorted(self._edges, group_starts)
        self._runs = np.diff(self._first, append=len(self._edges) - 1)
        positives = count * outcome
        self._positives, self._negatives = self._class(positives), self._class(count - positives)

    def ranks(self) -> Ranks:
        positives, negatives = self._positives, self._negatives
        m, k = positives.total, negatives.total
        at_ks = self._widest_gap()
        above = m - positives.below[at_ks], k - negatives.below[at_ks]
        auc, spread = self._moments(positives, negatives)
        _, other = self._moments(negatives, positives)
        return Ranks(m, k, auc, spread + other, *above)

    def placements(self) -> Floats:
        """For each row, the share of the other class in its group that it is in order with."""
        beaten, beating = (
            divide(side.beaten(), self._per_run(side.total), 0.5)
            for side in (self._negatives, self._positives)
        )
        run = np.repeat(np.arange(len(beaten)), np.diff(self._edges))
        placements = np.empty(len(run))
        placements[self._order] = np.where(self._outcome, beaten.take(run), 1 - beating.take(run))
        return placements

    def _class(self, count: Floats | Ints) -> _Class:
        running = np.zeros(len(count) + 1, np.result_type(count, np.int64))
        np.cumsum(count, out=running[1:])
        at_edges = running.take(self._edges).astype(float, copy=False)
        del running
        tied, below = np.diff(at_edges), at_edges[:-1]
        below -= self._per_run(below[self._first])
        return _Class(tied, below, self._per_group(tied))

    def _moments(self, own: _Class, other: _Class) -> tuple[Floats, Floats]:
        """The mean placement of one class, and the variance of that mean."""
        n, others, beaten = own.total, other.total, other.beaten()
        weighted = own.tied * beaten
        mean = divide(self._per_group(weighted), n * others)
        weighted *= beaten
        spread = divide(self._per_group(weighted), n * others**2) - mean**2
        return mean, divide(np.maximum(spread, 0), n - 1)

    def _widest_gap(self) -> Ints:
        gap = self._negatives.below * self._per_run(self._positives.total)
        gap -= self._positives.below * self._per_run(self._negatives.total)
        np.abs(gap, out=gap)
        widest = np.flatnonzero(gap == self._per_run(np.maximum.reduceat(gap, self._first)))
        return widest[np.searchsorted(widest, self._first)]

    def _per_group(self, per_run: Floats) -> Floats:
        return np.add.reduceat(per_run, self._first)

    def _per_run(self, per_group: Floats) -> Floats:
        return np.repeat(per_group, self._runs)


def equal_bins(score: Floats, count: Floats | Ints, bins: int) -> Ints:
    """Bins of equal size over sorted scores. Ties stay together, in the bin of their middle."""
    through = np.cumsum(count, dtype=np.result_type(count, np.int64))
    total = through[-1]
    targets = np.arange(1, bins) * total / bins
    tied = score[np.searchsorted(through, targets)]
    first, end = np.searchsorted(score, tied), np.searchsorted(score, tied, side="right")
    middle = (through[first] - count[first] + through[end - 1]) / 2
    starts = np.where(middle >= targets, first, end)
    return np.repeat(np.arange(bins, dtype=np.int8), np.diff(starts, prepend=0, append=len(score)))
