"""The cross-classification of all group columns. Its occupied cells are the atoms."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import atoms_of
from report_gen.cases import Rows
from report_gen.results import FEWEST_SHOWN
from report_gen.stats.arrays import Flags, Floats, Ints, compact, sum_by
from report_gen.stats.spans import Sets

Crossing = tuple[int, ...]
"""The places of no column (all cases), of one, or of two."""

_ALWAYS_KEPT = 20_000


class CrossTable(NamedTuple):
    of_row: Ints
    """Each row's atom."""
    codes: Ints
    """By column and atom."""
    cases: Floats


class Secrets(NamedTuple):
    sets: Sets
    is_secret: Flags
    crossings: list[Crossing]
    """For each partition of `sets`, the columns that define it."""


def cross_table(rows: Rows) -> CrossTable:
    of_row, examples = atoms_of(rows)
    codes = np.array([column.codes[examples] for column in rows.groups], np.int64)
    return CrossTable(of_row, codes, sum_by(of_row, rows.count, len(examples)))


def crossings_of(columns: int, most: int) -> list[Crossing]:
    """All cases, then each column, then each pair, up to `most` columns at a time."""
    return [c for size in range(most + 1) for c in combinations(range(columns), size)]


def partition(codes: Ints, crossing: Crossing) -> Ints:
    """Each atom's cell of a crossing, numbered without holes."""
    widths = codes[list(crossing)].max(axis=1) + 1
    cell = np.ravel_multi_index(codes[list(crossing)], widths) if crossing else codes[0] * 0
    return compact(np.asarray(cell), int(widths.prod()))[1]


def sets_of(partitions: Sequence[Ints]) -> Sets:
    starts = np.cumsum([0, *(int(cells.max()) + 1 for cells in partitions)])
    return Sets(np.stack(partitions) + starts[:-1, None], int(starts[-1]))


def secrets_in(layouts: Sequence[Ints], cases: Floats) -> Secrets | None:
    """Each tiny cell, and the tiny cells of one parent together while they are still too few."""
    partitions, flags, crossings = [], [], []
    for codes in layouts:
        for crossing in crossings_of(len(codes), 2)[1:]:
            cells = partition(codes, crossing)
            if not (is_tiny := sum_by(cells, cases, 0) < FEWEST_SHOWN).any():
                continue
            found = [(cells, is_tiny)]
            for parent in combinations(crossing, len(crossing) - 1):
                pools = np.where(is_tiny[cells], partition(codes, parent) + np.int64(1), 0)
                sizes = sum_by(pools, cases, 0)
                found.append((pools, (sizes > 0) & (sizes < FEWEST_SHOWN)))
            partitions += [cells for cells, _ in found]
            flags += [flag for _, flag in found]
            crossings += [crossing] * len(found)
    return Secrets(sets_of(partitions), np.concatenate(flags), crossings) if partitions else None


def sampled(codes: Ints) -> Ints:
    """Enough atoms to judge by, with all those of tiny cells. Fewer only err towards caution."""
    atoms = codes.shape[1]
    if atoms <= _ALWAYS_KEPT:
        return np.arange(atoms)
    turn = np.random.default_rng(0).permutation(atoms)
    kept = turn < _ALWAYS_KEPT
    for crossing in crossings_of(len(codes), 2):
        cells = partition(codes, crossing)
        kept |= (np.bincount(cells, kept) < FEWEST_SHOWN)[cells]
    return np.flatnonzero(kept)
