"""Puts the rows into groups whose figures can all be published together."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from report_gen.analyses.core.grouping import atoms_of, coarsest_pairs
from report_gen.analyses.disclosure.atoms import UNDATED, CrossTable, partition
from report_gen.analyses.disclosure.month import Month
from report_gen.analyses.disclosure.months import Disclosure, disclosure_of
from report_gen.cases import Column, Rows
from report_gen.results import FEWEST_SHOWN
from report_gen.results.disclosure import Fold
from report_gen.results.figures import GroupKey, group_key
from report_gen.results.ledger import BLANK, RARE
from report_gen.results.period import Period
from report_gen.stats.arrays import code_type, sum_by

AnyRows = TypeVar("AnyRows", bound=Rows)


@dataclass(frozen=True)
class Folded(Generic[AnyRows]):
    rows: AnyRows
    folds: tuple[Fold, ...] = ()
    disclosure: Disclosure | None = None
    """None where no group or combination is tiny in any month."""

    def withheld(self, pairs: Collection[frozenset[str]]) -> set[GroupKey]:
        """The combinations of these pairs of columns that are not tiny, and yet have no figures."""
        if self.disclosure is None or not pairs:
            return set()
        table, codes, found = self.disclosure.table, self.disclosure.codes, set()
        columns = _by_name(self.rows)
        for pair in table.pairs:
            if frozenset(columns[place].name for place in pair) in pairs:
                cells, shown = partition(codes, pair), self.disclosure.shown.get(pair, np.False_)
                atoms = np.flatnonzero(~shown & (table.size_of(cells) >= FEWEST_SHOWN))
                found |= {
                    group_key({columns[c].name: columns[c].labels[codes[c, atom]] for c in pair})
                    for atom in atoms[np.unique(cells[atoms], return_index=True)[1]]
                }
        return found


def folded(rows: AnyRows, month: Callable[[CrossTable], Month] = Month) -> Folded[AnyRows]:
    """The same rows, a few of them counted with another group than their own.

    `month` decides what the report of a single month shows.
    """
    if not (rows.groups and len(rows)):
        return Folded(rows)
    columns = _by_name(rows)
    table, by_row = _cross_table(rows)
    if not any(table.tiny_by_month()):
        return Folded(rows)
    disclosure = disclosure_of(table, month)
    codes, moved = disclosure.codes, Counter[tuple[str, str, str]]()
    counted = {column.name: column for column in rows.groups}
    for column, now, before in zip(columns, codes, table.codes, strict=True):
        if len(atoms := np.flatnonzero(now != before)):
            labels = column.labels + (RARE,) * int(now.max() == len(column.labels))
            own = by_row(now.astype(code_type(len(labels))))
            counted[column.name] = Column(column.name, own, labels)
            for atom in atoms.tolist():
                moved[column.name, labels[before[atom]], labels[now[atom]]] += int(
                    table.cases[atom]
                )
    is_moved = by_row((codes != table.codes).any(axis=0)) if moved else None
    safe = replace(rows, groups=tuple(counted.values()), folded=is_moved)
    return Folded(safe, tuple(Fold(*key, cases) for key, cases in moved.items()), disclosure)


def _by_name(rows: Rows) -> list[Column]:
    """Ties are broken in this order, so that of the options changes nothing."""
    return sorted(rows.groups, key=lambda column: column.name)


def _cross_table(rows: Rows) -> tuple[CrossTable, Callable[[NDArray[Any]], NDArray[Any]]]:
    """With a function that gives each row the value of its atom."""
    columns, month = _by_name(rows), rows.month
    atoms = atoms_of(rows).divided(month.codes, len(month.labels)) if month else atoms_of(rows)
    months = month.codes if month else np.zeros(len(rows), np.int8)
    order = np.lexsort([*(c.codes[atoms.rows] for c in columns[::-1]), months[atoms.rows]])
    examples, labels = atoms.rows[order], month.labels if month else (BLANK,)
    starts = np.array([UNDATED if m == BLANK else Period.parse(m).start for m in labels])
    place = {column.name: number for number, column in enumerate(columns)}
    table = CrossTable(
        np.array([column.codes[examples] for column in columns], np.int64),
        sum_by(atoms.codes, rows.count, len(order))[order],
        starts[months[examples]],
        [tuple(sorted(place[c.name] for c in pair)) for pair in coarsest_pairs(rows.groups)],
        np.array([(*column.labels, RARE).index(RARE) for column in columns]),
    )
    return table, lambda of_atom: of_atom[np.argsort(order)].take(atoms.codes)
