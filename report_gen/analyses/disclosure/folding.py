"""Counts a few cases with another group, where the groups' own figures would give them away."""

from collections import Counter
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from report_gen.analyses.disclosure.atoms import (
    Crossing,
    CrossTable,
    cross_table,
    crossings_of,
    partition,
    sampled,
    secrets_in,
    sets_of,
)
from report_gen.cases import Rows
from report_gen.results import FEWEST_SHOWN
from report_gen.results.disclosure import Fold
from report_gen.stats.arrays import Flags, Floats, Ints, sum_by
from report_gen.stats.spans import determined

AnyRows = TypeVar("AnyRows", bound=Rows)

_GENTLE_ROUNDS, _ROUNDS = 4, 8
"""At first only the columns that define the cases are changed, and after that all of them."""


class Folded(NamedTuple, Generic[AnyRows]):
    rows: AnyRows
    folds: tuple[Fold, ...] = ()
    atoms: CrossTable | None = None
    """As they were before folding. None where no cell is tiny."""
    codes: Ints | None = None
    """The atoms' groups after folding."""


def folded(rows: AnyRows) -> Folded[AnyRows]:
    """The same rows, in groups whose figures can all be published together."""
    if not (rows.groups and len(rows)):
        return Folded(rows)
    atoms = cross_table(rows)
    if secrets_in([atoms.codes], atoms.cases) is None:
        return Folded(rows)
    codes, kept = atoms.codes.copy(), sampled(atoms.codes)
    for attempt in range(_ROUNDS):
        exposed, moved = _exposed(atoms, codes, kept), np.zeros(len(atoms.cases), bool)
        for members, crossing in exposed:
            if not moved[members].any() and (host := _host(codes, atoms.cases, members, crossing)):
                columns = crossing if attempt < _GENTLE_ROUNDS else range(len(codes))
                codes[np.ix_(list(columns), np.flatnonzero(members).tolist())] = np.take(
                    host, columns
                )[:, None]
                moved |= members
        if not moved.any():
            break
    groups = tuple(
        replace(column, codes=now.astype(column.codes.dtype).take(atoms.of_row))
        if (now != before).any()
        else column
        for column, now, before in zip(rows.groups, codes, atoms.codes, strict=True)
    )
    is_moved = (codes != atoms.codes).any(axis=0)
    safe = replace(
        rows, groups=groups, folded=is_moved.take(atoms.of_row) if is_moved.any() else None
    )
    return Folded(safe, _folds(rows, atoms, codes), atoms, codes)


def _exposed(atoms: CrossTable, codes: Ints, kept: Ints) -> list[tuple[Flags, Crossing]]:
    """The atoms and columns of each secret that follows from the groups. Groups come first."""
    layouts = [atoms.codes] if np.array_equal(codes, atoms.codes) else [atoms.codes, codes]
    secrets = secrets_in(layouts, atoms.cases)
    assert secrets is not None
    groups = sets_of([partition(codes, crossing) for crossing in crossings_of(len(codes), 1)])
    shown = groups.totals(atoms.cases) >= FEWEST_SHOWN
    is_exposed = secrets.is_secret & determined(groups.over(kept), shown, secrets.sets.over(kept))
    found = [
        (cells == secret, crossing)
        for cells, crossing in zip(secrets.sets.ids, secrets.crossings, strict=True)
        for secret in np.unique(cells[is_exposed[cells]])
    ]
    return [each for each in found if len(each[1]) == 1] or found


def _host(codes: Ints, cases: Floats, members: Flags, crossing: Crossing) -> list[int] | None:
    """The groups of the atom that is most like these, in the smallest cell that is shown."""
    cells = partition(codes, crossing)
    size = sum_by(cells, cases * ~members, 0)[cells]
    if not len(shown := np.flatnonzero((size >= FEWEST_SHOWN) & ~members)):
        return None
    differences = (codes[:, shown] != codes[:, [members.argmax()]]).sum(axis=0)
    host: list[int] = codes[:, shown[np.lexsort((size[shown], differences))[0]]].tolist()
    return host


def _folds(rows: Rows, atoms: CrossTable, codes: Ints) -> tuple[Fold, ...]:
    moved: Counter[tuple[str, str, str]] = Counter()
    for place, atom in np.argwhere(codes != atoms.codes).tolist():
        column = rows.groups[place]
        label, into = (column.labels[each[place, atom]] for each in (atoms.codes, codes))
        moved[column.name, label, into] += int(atoms.cases[atom])
    return tuple(Fold(*key, cases) for key, cases in moved.items())
