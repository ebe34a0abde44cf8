"""The cross-classification of the month and all group columns. Its occupied cells are the atoms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from report_gen.results import FEWEST_SHOWN
from report_gen.stats.arrays import Flags, Floats, Ints, compact, sum_by

Crossing = tuple[int, ...]
"""The places of no column (all cases), of one, or of two."""

Family = list[tuple[Crossing, Ints]]
"""Sets of atoms, as partitions in which -1 is in no set. Each lies within cells of its crossing."""

UNDATED = -1
_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_PER_CELL = 1000, 20_000, 8


@dataclass(frozen=True)
class CrossTable:
    """The atoms, month by month."""

    codes: Ints
    """Their groups, by column and atom."""
    cases: Floats
    months: Ints
    """Counted from January of the year 0, or `UNDATED`."""
    pairs: Sequence[Crossing]
    """All pairs of columns, in the order in which an audit measures them."""
    pools: Ints
    """For each column, the code of the group that takes the cases which no other can show."""

    def part(self, atoms: slice) -> Self:
        return replace(
            self, codes=self.codes[:, atoms], cases=self.cases[atoms], months=self.months[atoms]
        )

    def size_of(self, cells: Ints) -> Floats:
        """For each atom, the cases of its cell."""
        return sum_by(cells, self.cases, 0)[cells]

    def tiny_by_month(self) -> Iterator[tuple[Crossing, Ints]]:
        """For each column and pair that has any, its tiny cells in each month. Those of one cell
        are numbered consecutively.
        """
        month = np.cumsum(np.diff(self.months, prepend=self.months[0]) != 0)
        for crossing in crossings_of(len(self.codes), 2)[1:]:
            cells = partition(self.codes, crossing)
            in_month = partition(np.stack([cells, month]), (0, 1))
            if (is_tiny := self.size_of(in_month) < FEWEST_SHOWN).any():
                yield crossing, only(in_month, is_tiny)

    @cached_property
    def homes(self) -> Ints:
        """The smallest group of each atom. Groups are numbered from the smallest."""
        sizes = np.array([self.size_of(column) for column in self.codes])
        column, atoms = sizes.argmin(axis=0), np.arange(len(self.cases))
        order = np.array([sizes[column, atoms].astype(np.int64), column, self.codes[column, atoms]])
        return partition(order, (0, 1, 2))


def crossings_of(columns: int, most: int) -> list[Crossing]:
    """All cases, then each column, then each pair, up to `most` columns at a time."""
    return [c for size in range(most + 1) for c in combinations(range(columns), size)]


def partition(codes: Ints, crossing: Crossing) -> Ints:
    """Each atom's cell of a crossing, numbered without holes."""
    widths = codes[list(crossing)].max(axis=1) + 1
    cell = np.ravel_multi_index(codes[list(crossing)], widths) if crossing else codes[0] * 0
    return compact(np.asarray(cell), int(widths.prod()))[1].astype(np.int32)


def only(cells: Ints, atoms: Flags) -> Ints:
    """The cells of these atoms, numbered without holes, and -1 for the other atoms."""
    found = np.full(len(cells), -1, np.int32)
    found[atoms] = compact(cells[atoms], int(cells.max()) + 1)[1]
    return found


def members(partitions: Sequence[Ints], chosen: Flags) -> list[Flags]:
    """For each partition, the atoms of its sets that are `chosen` among the sets of them all."""
    of_each = np.split(chosen, np.cumsum([cells.max() + 1 for cells in partitions], dtype=int))
    return [np.append(own, False)[cells] for cells, own in zip(partitions, of_each, strict=False)]


def side_by_side(families: Sequence[Family], lengths: Sequence[int]) -> Family:
    """One family from those of consecutive runs of atoms."""
    merged: dict[tuple[Crossing, int], Ints] = {}
    for family, end, length in zip(families, np.cumsum(lengths), lengths, strict=True):
        seen = Counter[Crossing]()
        for crossing, cells in family:
            if (key := (crossing, seen[crossing])) not in merged:
                merged[key] = np.full(sum(lengths), -1, np.int32)
            merged[key][end - length : end] = np.where(cells < 0, -1, cells + merged[key].max() + 1)
            seen[crossing] += 1
    return [(crossing, cells) for (crossing, _), cells in merged.items()]


def shown_groups(table: CrossTable, codes: Ints) -> Family:
    """All cases, and each group that has figures."""
    shown = (only(column, table.size_of(column) >= FEWEST_SHOWN) for column in codes)
    return [((), partition(codes, ())), *(((place,), own) for place, own in enumerate(shown))]


def tiny_cells(table: CrossTable, codes: Ints, crossing: Crossing) -> list[Ints]:
    """Each tiny cell, and the tiny cells of one parent together while they are still too few."""
    cells = partition(codes, crossing)
    if not (is_tiny := table.size_of(cells) < FEWEST_SHOWN).any():
        return []
    found = [only(cells, is_tiny)]
    for parent in combinations(crossing, len(crossing) - 1):
        together = np.where(is_tiny, partition(codes, parent) + 1, 0)
        are_few = is_tiny & (table.size_of(together) < FEWEST_SHOWN)
        # A lone tiny cell is among the secrets already.
        if (are_few := are_few & (table.size_of(together) > table.size_of(cells))).any():
            found.append(only(together, are_few))
    return found


def secrets_in(table: CrossTable, codes: Ints) -> Family:
    """The `tiny_cells` of each column and pair: as they are, and as they are counted in `codes`."""
    moved = (codes != table.codes).any(axis=1)
    return [
        (crossing, cells)
        for layout in (table.codes, codes)[: 1 + int(moved.any())]
        for crossing in crossings_of(len(codes), 2)[1:]
        if layout is table.codes or moved[list(crossing)].any()
        for cells in tiny_cells(table, layout, crossing)
    ]


def sampled(codes: Ints) -> Flags:
    """Enough atoms to judge by, with all those of tiny cells. Fewer only err towards caution."""
    if (atoms := codes.shape[1]) <= _FEWEST_SAMPLED:
        return np.ones(atoms, bool)
    partitions = [partition(codes, crossing) for crossing in crossings_of(len(codes), 2)]
    enough = _SAMPLED_PER_CELL * sum(int(cells.max()) + 1 for cells in partitions)
    kept: Flags = np.random.default_rng(0).permutation(atoms) < np.clip(
        enough, _FEWEST_SAMPLED, _MOST_SAMPLED
    )
    for cells in partitions:
        kept |= (np.bincount(cells, kept) < FEWEST_SHOWN)[cells]
    return kept
