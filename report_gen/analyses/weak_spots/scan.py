"""Look through slices of one or two conditions for the one that most defies its expectation."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from report_gen.analyses.weak_spots.conditions import Binned, Menu
from report_gen.cases import Cases
from report_gen.results.weak_spots import Condition, Fault
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats, Ints, divide

FEWEST_CASES = 50
LARGEST_SHARE = 0.6
"""More than this is no longer a spot, and shows in the figures for all cases."""
_PRICE_OF_CHOICE = 1.5
"""A slice's z² must pay this for each unit of log(slices like it), so plain conditions win."""


class Candidate(NamedTuple):
    conditions: tuple[Condition, ...]
    fault: Fault


class _Best(NamedTuple):
    gain: float
    menus: tuple[Menu, ...]
    fault: Fault


class Scan:
    """Each call of `best` looks again only at the columns and pairs that showed something."""

    def __init__(
        self, cases: Cases, searched: list[Binned], named: list[Binned], sizes: Sizes, design: float
    ) -> None:
        self._cases, self._sizes, self._design = cases, sizes, design
        pairs = [*combinations(searched, 2), *((a, b) for a in searched for b in named)]
        self._alike = {1: len(searched), 2: len(pairs)}
        self._open: list[tuple[Binned, ...]] = [*((column,) for column in searched), *pairs]
        self.slices = sum(math.prod(len(c.coarse.conditions) for c in cs) for cs in self._open)

    def best(self, chance: Floats, rank: Floats, count: Ints) -> Candidate | None:
        per_row = self._per_row(chance, rank, count)
        found = []
        for columns in self._open:
            table = _sums_by_bin(columns, per_row)
            best = self._best_of(table, tuple(column.coarse for column in columns))
            if best.gain > 0:
                found.append((self._trimmed(table, columns, best), columns))
        self._open = [columns for _, columns in found]
        if not found:
            return None
        best = max((best for best, _ in found), key=lambda best: best.gain)
        return Candidate(tuple(menu.conditions[0] for menu in best.menus), best.fault)

    def _per_row(self, chance: Floats, rank: Floats, count: Ints) -> Floats:
        outcome, variance = self._cases.positive, chance * (1 - chance)
        excess = chance - outcome
        promised = self._cases.score if self._cases.scoring.kind == "probability" else None
        # Without probabilities nothing was promised, so no slice can be too high or too low.
        over = np.zeros(len(rank)) if promised is None else promised - outcome
        parts = 1, over, excess, excess * rank, variance, variance * rank, variance * rank**2
        return np.stack([part * count for part in parts], axis=1, dtype=float)

    def _trimmed(self, table: Floats, columns: tuple[Binned, ...], best: _Best) -> _Best:
        """Move each condition's ends on the finer grid, with the other condition held."""
        for side, column in enumerate(columns):
            menus = (*best.menus[:side], column.fine, *best.menus[side + 1 :])
            best = self._best_of(table, menus)
        return best

    def _best_of(self, table: Floats, menus: tuple[Menu, ...]) -> _Best:
        sums, choices = menus[0].bins @ table, menus[0].choices[:, None]
        if len(menus) == 2:
            sums, choices = sums @ menus[1].bins.T, choices + menus[1].choices
        level, order = self._evidence(sums, table.sum(axis=(1, 2)))
        price = _PRICE_OF_CHOICE * (choices + math.log(self._alike[len(menus)]))
        # Rounded, so that the order of the rows cannot break a tie.
        gain = np.round(np.maximum(np.abs(level), order) ** 2 / self._design - price, 5)
        at = np.unravel_index(gain.argmax(), gain.shape)
        fault: Fault = "too_high" if level[at] > 0 else "too_low"
        chosen = tuple(menu[int(which)] for menu, which in zip(menus, at, strict=False))
        return _Best(float(gain[at]), chosen, "ranking" if order[at] > abs(level[at]) else fault)

    def _evidence(self, sums: Floats, totals: Floats) -> tuple[Floats, Floats]:
        """For each slice, z for scores that are too high, and z for a poor order.

        Each is 0 where the fault is nowhere near large enough to matter.
        """
        n, over, excess, excess_rank, variance, variance_rank, variance_rank2 = sums
        usable = (n >= FEWEST_CASES) & (n <= LARGEST_SHARE * totals[0]) & (variance > 1)
        n, variance = np.where(usable, n, 1), np.where(usable, variance, 1)
        # The expectation was fitted to the slice too, and has taken up its share of the fault.
        left = np.maximum(1 - divide(variance, totals[4], 1), 0.1)
        beyond, own = excess / np.sqrt(variance * left), over / np.sqrt(variance)
        matters = np.minimum(self._sizes.rate * n, self._sizes.relative * variance) / 2
        is_off = usable & (over * excess > 0) & (np.abs(over) > matters)
        level = np.where(np.abs(own) < np.abs(beyond), own, beyond)
        level *= is_off & (np.abs(excess) > matters * left)

        middle = variance_rank / variance
        spread = np.maximum(variance_rank2 - middle * variance_rank, 1e-6 * variance)
        order = (excess_rank - middle * excess) / np.sqrt(spread * left)
        auc_lost = order / np.sqrt(12 * variance * left)
        return level, order * (usable & (auc_lost > self._sizes.auc / 2))


def _sums_by_bin(columns: tuple[Binned, ...], per_row: Floats) -> Floats:
    """Each sum, by the first column's bin and the second's. One pass over the rows gives all."""
    first, *rest = columns
    width = rest[0].size if rest else 1
    cell = first.codes.astype(np.int32) * width + (rest[0].codes if rest else 0)
    starts = np.arange(len(cell) + 1, dtype=np.int32)
    members = csc_array((np.ones(len(cell)), cell, starts), (first.size * width, len(cell)))
    return np.asarray(members @ per_row, float).T.reshape(-1, first.size, width)
