"""AUC, its DeLong variance and KS for every group at once, from scores that are already sorted."""

from typing import NamedTuple

import numpy as np

from report_gen.stats.arrays import (
    Flags,
    Floats,
    Ints,
    blocks,
    code_type,
    divide,
    is_all_ones,
)
from report_gen.stats.segments import Block, Segments


class Ranks(NamedTuple):
    """One entry per group; NaN where a group has one class."""

    positives: Floats
    negatives: Floats
    auc: Floats
    variance: Floats
    positives_above_ks: Floats
    negatives_above_ks: Floats


class _Class(NamedTuple):
    """The positives or the negatives."""

    before: Floats | Ints
    """Those before each run and after the last, over all groups."""
    before_group: Floats
    total: Floats
    """Of each group."""

    def in_runs(self, block: Block) -> tuple[Floats, Floats]:
        """Those in each run, and those below it in its group."""
        before = self.before[block.items.start : block.items.stop + 1].astype(float, copy=False)
        return before[1:] - before[:-1], before[:-1] - block.repeat(self.before_group)


def _beaten(tied: Floats, below: Floats) -> Floats:
    """By a case of each run. A tie counts half."""
    beaten = tied * 0.5
    beaten += below
    return beaten


class Ties:
    """The runs of equal scores inside each group. No group may be empty."""

    def __init__(
        self, score: Floats, outcome: Flags, count: Floats | Ints, codes: Ints, size: int
    ) -> None:
        self._order: Ints | None = None
        is_edge = np.ones(len(score) + 1, bool)
        np.not_equal(score[1:], score[:-1], out=is_edge[1:-1])
        if size > 1:
            self._order = order = np.argsort(codes, kind="stable")
            outcome, codes = outcome.take(order), codes.take(order)
            if not is_edge.all():
                score = score.take(order)
                np.not_equal(score[1:], score[:-1], out=is_edge[1:-1])
        del score
        first = np.append(np.searchsorted(codes, np.arange(size, dtype=codes.dtype)), len(codes))
        is_edge[first] = True
        # Where no scores are tied, each row is a run.
        self._edges = None if is_edge.all() else np.flatnonzero(is_edge)
        self._first = first if self._edges is None else np.searchsorted(self._edges, first)
        self._runs, self._outcome = Segments(self._first), outcome
        self._negatives, self._positives = map(self._class, self._running(count))

    def ranks(self) -> Ranks:
        m, k = self._positives.total, self._negatives.total
        widest, above = np.full(len(m), -1.0), np.stack([m, k])

        def terms(block: Block) -> list[Floats]:
            """The placements of both classes and their squares. Notes the widest gap on its way."""
            yes, yes_below = self._positives.in_runs(block)
            no, no_below = self._negatives.in_runs(block)
            gap = np.abs(no_below * block.repeat(m) - yes_below * block.repeat(k))
            at, groups = _first_highest(gap, block), block.groups
            at, groups = (each[gap[at] > widest[groups]] for each in (at, groups))
            widest[groups] = gap[at]
            above[:, groups] = m[groups] - yes_below[at], k[groups] - no_below[at]
            beaten, beating = _beaten(no, no_below), _beaten(yes, yes_below)
            yes *= beaten
            no *= beating
            return [yes, yes * beaten, no, no * beating]

        sums = self._runs.sums(terms)
        auc, spread = _moments(sums[0], sums[1], m, k)
        _, other = _moments(sums[2], sums[3], k, m)
        return Ranks(m, k, auc, spread + other, *above)

    def placements(self, less: Floats) -> Floats:
        """For each row, the share of the other class in its group that it is in order with, `less`
        a value for each group."""
        placements = np.empty(len(self._outcome))
        for block in self._runs.blocks:
            beaten, beating = (
                divide(_beaten(*side.in_runs(block)), block.repeat(side.total), 0.5)
                for side in (self._negatives, self._positives)
            )
            beaten, beating = beaten - block.repeat(less), (1 - block.repeat(less)) - beating
            rows = block.items
            if self._edges is not None:
                edges = self._edges[rows.start : rows.stop + 1]
                beaten, beating = (np.repeat(each, np.diff(edges)) for each in (beaten, beating))
                rows = slice(edges[0], edges[-1])
            places = rows if self._order is None else self._order[rows]
            placements[places] = beating + self._outcome[rows] * (beaten - beating)
        return placements

    def _running(self, count: Floats | Ints) -> list[Floats | Ints]:
        """The negatives before each row and after the last, and the positives."""
        outcome, is_plain = self._outcome, is_all_ones(count)
        kind = code_type(len(count) + 1) if is_plain else np.result_type(count, np.int64)
        before = np.zeros((2, len(count) + 1), kind)
        for rows in blocks(len(count)):
            sides = np.array([~outcome[rows], outcome[rows]])
            if not is_plain:
                sides = sides * (count[rows] if self._order is None else count[self._order[rows]])
            through = before[:, 1:][:, rows]
            np.cumsum(sides, axis=1, dtype=kind, out=through)
            through += before[:, rows.start, np.newaxis]
        return list(before)

    def _class(self, before: Floats | Ints) -> _Class:
        if self._edges is not None:
            before = before.take(self._edges)
        at_groups = before[self._first].astype(float)
        return _Class(before, at_groups[:-1], np.diff(at_groups))


def _moments(total: Floats, squares: Floats, n: Floats, others: Floats) -> tuple[Floats, Floats]:
    """The mean placement of a class of `n` cases, and the variance of that mean."""
    mean = np.clip(divide(total, n * others), 0, 1)  # sums of weights are rounded
    spread = divide(squares, n * others**2) - mean**2
    return mean, divide(np.maximum(spread, 0), n - 1)


def _first_highest(values: Floats, block: Block) -> Ints:
    """Its place in the block, for each group of the block."""
    if len(block.groups) == 1:
        return np.array([values.argmax()])
    highest = np.repeat(np.maximum.reduceat(values, block.starts), block.lengths)
    places = np.flatnonzero(values == highest)
    return places[np.searchsorted(places, block.starts)]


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
