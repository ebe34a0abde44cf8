"""Ways of dividing cases. The whole, a column, a pair and score bins are all a `Grouping`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from report_gen.cases import Column, Rows, once_per_table
from report_gen.results import At, Group
from report_gen.stats.arrays import Flags, Ints, code_type, compact

MOST_COMBINATIONS = 20_000
_GLANCE_STEP = 61
"""Mostly, every atom has a row among those this far apart."""


@dataclass(frozen=True)
class Grouping:
    """Row i is in `groups[codes[i]]`, and no group is empty."""

    codes: Ints
    groups: list[Group]
    parents: tuple[Ints, ...]
    """A group is compared with the others that have its parent; a pair has two sets of parents."""
    places: list[At] | None = None
    """Each group's `at`, where the division is by score bins rather than a user's column."""
    columns: tuple[Column, ...] | None = None
    """The columns whose labels settle each row's group, where there are such."""

    def __len__(self) -> int:
        return len(self.groups)

    def at(self, common: At | None = None) -> list[At]:
        common = common or {}
        return [common | place for place in self.places] if self.places else [common] * len(self)


class Atoms(NamedTuple):
    """The combinations of all the group columns, of which every group and pair is made."""

    codes: Ints
    rows: Ints
    """One row of each."""

    def divided(self, codes: Ints, size: int) -> "Atoms":
        """Each atom split by one more code for each row, which is under `size`."""
        room = len(self.rows) * size
        used, combined = compact(self.codes.astype(code_type(max(room, size))) * size + codes, room)
        rows = np.full(len(used), -1)
        for step in (_GLANCE_STEP, 1):
            rows[combined[::step]] = np.arange(0, len(combined), step)
            if rows.min(initial=0) >= 0:
                break
        return Atoms(combined, rows)


@once_per_table
def atoms_of(rows: Rows) -> Atoms:
    atoms = Atoms(np.zeros(len(rows), np.int8), np.zeros(min(len(rows), 1), np.intp))
    for column in rows.groups:
        atoms = atoms.divided(column.codes, len(column.labels))
    return atoms


def whole(rows: Rows) -> Grouping:
    return Grouping(np.zeros(len(rows), np.int8), [{}], (), columns=())


def by_column(column: Column) -> Grouping:
    used, codes = compact(column.codes, len(column.labels))
    groups = [{column.name: column.labels[code]} for code in used.tolist()]
    return Grouping(codes, groups, (np.zeros(len(used), int),), columns=(column,))


def by_pair(first: Column, second: Column, most: int | None = None) -> Grouping | None:
    """The combinations of two columns. None where there are more than `most`."""
    width = len(second.labels)
    size = len(first.labels) * width
    used, codes = compact(first.codes.astype(code_type(size)) * width + second.codes, size)
    if most is not None and len(used) > most:
        return None
    rows, columns = np.divmod(used.astype(int), width)
    groups = [
        {first.name: first.labels[row], second.name: second.labels[column]}
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]
    return Grouping(codes, groups, (rows, columns), columns=(first, second))


def whole_and_columns(rows: Rows) -> list[Grouping]:
    return [whole(rows), *map(by_column, rows.groups)]


def coarsest_pairs(columns: Iterable[Column]) -> list[tuple[Column, Column]]:
    """The coarsest go first, as their combinations have the most cases."""
    return sorted(combinations(columns, 2), key=lambda p: len(p[0].labels) * len(p[1].labels))


def pairs_of(columns: Iterable[Column]) -> Iterator[tuple[tuple[str, str], Grouping | None]]:
    """Each pair's names and grouping. None where there is no room left for its combinations."""
    room = MOST_COMBINATIONS
    for first, second in coarsest_pairs(columns):
        grouping = by_pair(first, second, room)
        room -= len(grouping or ())
        yield (first.name, second.name), grouping


def members_of(rows: Rows, group: Group) -> Flags:
    """Which rows are in the group. None are, where no row has its label."""
    members = np.ones(len(rows), bool)
    for name, label in group.items():
        column = rows.column(name)
        members &= column.codes == (column.labels.index(label) if label in column.labels else -1)
    return members
