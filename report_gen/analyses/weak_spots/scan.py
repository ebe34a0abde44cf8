"""Look through slices of one or two conditions for the one that most defies its expectation.

It knows no outcome: it adds up whatever it is handed for each row, and asks what the sums show.
"""

import math
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from report_gen.analyses.weak_spots.conditions import FEWEST_CASES, Binned, Menu
from report_gen.results.questions.weak_spots import Condition, Fault
from report_gen.stats.arrays import Floats

LARGEST_SHARE = 0.6
"""More than this is no longer a spot, and shows in the figures for all cases."""
DETECTABLE_Z = 6
"""A slice this many standard errors off, in each half, is nearly always found and confirmed."""
_PRICE_OF_CHOICE = 1.5
"""A slice's z² must pay this for each unit of log(slices like it), so plain conditions win."""

FaultTests = Callable[[Floats, Floats], Mapping[Fault, Floats]]
"""From the sums of every slice and those of all cases: each fault's z, or 0 where it is absent."""


class Candidate(NamedTuple):
    conditions: tuple[Condition, ...]
    fault: Fault


class _Best(NamedTuple):
    gain: float
    menus: tuple[Menu, ...]
    fault: Fault


class Scan:
    """Each call of `best` looks again only at the columns and pairs that showed something."""

    def __init__(self, searched: list[Binned], named: list[Binned], evidence: FaultTests) -> None:
        self._evidence = evidence
        pairs = [*combinations(searched, 2), *((a, b) for a in searched for b in named)]
        self._alike = {1: len(searched), 2: len(pairs)}
        self._open: list[tuple[Binned, ...]] = [*((column,) for column in searched), *pairs]
        self.slices = sum(math.prod(len(c.coarse.conditions) for c in cs) for cs in self._open)

    def best(self, per_row: Floats) -> Candidate | None:
        """The slice with the strongest evidence after its penalty, if any is left.

        `per_row` has a column for each sum. The first is the row's count.
        """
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
        totals = table.sum(axis=(1, 2))
        faults = self._evidence(sums, totals)
        is_a_spot = (sums[0] >= FEWEST_CASES) & (sums[0] <= LARGEST_SHARE * totals[0])
        price = _PRICE_OF_CHOICE * (choices + math.log(self._alike[len(menus)]))
        # Rounded, so that the order of the rows cannot break a tie.
        gain = np.round(np.maximum(np.array(list(faults.values())), 0) ** 2 * is_a_spot - price, 5)
        fault, *at = np.unravel_index(gain.argmax(), gain.shape)
        chosen = tuple(menu[int(which)] for menu, which in zip(menus, at, strict=False))
        return _Best(float(gain.max()), chosen, list(faults)[int(fault)])


def _sums_by_bin(columns: tuple[Binned, ...], per_row: Floats) -> Floats:
    """Each sum, by the first column's bin and the second's. One pass over the rows gives all."""
    first, *rest = columns
    width = rest[0].size if rest else 1
    cell = first.codes.astype(np.int32) * width + (rest[0].codes if rest else 0)
    starts = np.arange(len(cell) + 1, dtype=np.int32)
    members = csc_array((np.ones(len(cell)), cell, starts), (first.size * width, len(cell)))
    return np.asarray(members @ per_row, float).T.reshape(-1, first.size, width)
