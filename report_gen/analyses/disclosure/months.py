"""What a report of several months can show, when those of its months and quarters are public too.

A whole quarter or year shows what it can beside the reports of its parts. Any other stretch may
grow or roll by a month, and so shows only sums of what its parts show.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from report_gen.analyses.disclosure.atoms import (
    UNDATED,
    Crossing,
    CrossTable,
    Family,
    only,
    partition,
    secrets_in,
    shown_groups,
    side_by_side,
)
from report_gen.analyses.disclosure.month import Month, with_hosts
from report_gen.analyses.disclosure.suppression import (
    MANY_SETS,
    Guard,
    Shown,
    measured_cells,
    suppressed,
)
from report_gen.results import FEWEST_SHOWN
from report_gen.stats.arrays import Flags, Ints

_YEAR, _QUARTER = 12, 3
_MOST_ENTRIES = 1_000_000


def disclosure_of(table: CrossTable, month: Callable[[CrossTable], Month] = Month) -> "Disclosure":
    """Divides the table into years, quarters or months: the longest of which it has several."""
    for length, whole in ((_YEAR, 0), (_QUARTER, _YEAR), (1, _QUARTER)):
        if len(starts := np.flatnonzero(np.diff(table.months // length)) + 1):
            bounds = pairwise([0, *starts, len(table.months)])
            parts = [disclosure_of(table.part(slice(*each)), month) for each in bounds]
            first, last = table.months[[0, -1]]
            return Months(table, parts, is_whole=bool(whole and last - first == whole - 1))
    return month(table)


class Months:
    """A report of several `parts`, with the attributes of a `Month`.

    It starts from the groups as its parts count them, with the cases that they hide in a pool.
    If it `is_whole`, it then returns cases to their own groups, and adds combinations.
    """

    def __init__(self, table: CrossTable, parts: Sequence["Disclosure"], *, is_whole: bool) -> None:
        self.table, self._parts, self._is_whole = table, parts, is_whole
        self.sample: Flags = np.concatenate([part.sample for part in parts])
        self._before: Ints = np.hstack([part.codes for part in parts])
        is_hidden = np.hstack(
            [[p.table.size_of(column) < FEWEST_SHOWN for column in p.codes] for p in parts]
        )
        codes = np.where(is_hidden, table.pools[:, None], self._before)
        self._returned = self._to_return(codes) if is_whole else []
        for (column,), returned in self._returned:
            codes[column] = np.where(returned >= 0, table.codes[column], codes[column])
        for column, own in enumerate(codes):
            pooled = (own == table.pools[column]) & (own != table.codes[column])
            apart = np.where(pooled, table.codes[column], own)
            if (table.size_of(apart)[own == table.pools[column]] < FEWEST_SHOWN).all():
                codes[column] = apart  # still tiny, so they hide each other as they did
        self.codes: Ints = with_hosts(table, codes, self.sample) if self._has_stray else codes

    @cached_property
    def shown(self) -> Shown:
        shown = {pair: free | self._added.get(pair, False) for pair, free in self._free.items()}
        return suppressed(self.table, self.codes, self.sample, shown) if self._has_stray else shown

    @cached_property
    def known(self) -> Family:
        added = [(p, only(partition(self.codes, p), own)) for p, own in self._added.items()]
        return self._known_of_groups + added

    @cached_property
    def secrets(self) -> Family:
        return self._secrets_of_parts + secrets_in(self.table, self.codes)

    @cached_property
    def _has_stray(self) -> bool:
        """Whether a month is too small for a report. Its total follows from those of the other
        months, whatever is done, but it must not follow from this report alone.
        """
        months = self.table.months
        return bool((self.table.size_of(months - UNDATED) < FEWEST_SHOWN).any())

    @cached_property
    def _known_of_parts(self) -> Family:
        return side_by_side([p.known for p in self._parts], [len(p.sample) for p in self._parts])

    @property
    def _known_of_groups(self) -> Family:
        own = shown_groups(self.table, self.codes) if self._has_stray else []
        return self._known_of_parts + self._returned + own

    @cached_property
    def _secrets_of_parts(self) -> Family:
        return side_by_side([p.secrets for p in self._parts], [len(p.sample) for p in self._parts])

    def _to_return(self, codes: Ints) -> Family:
        """For each column, the sets of cases that can go back from another group to their own."""
        table, pieces = self.table, []
        for own, counted in zip(table.codes, codes, strict=True):
            cells = partition(np.stack([own, counted]), (0, 1))
            pieces.append(only(cells, (own != counted) & (table.size_of(cells) >= FEWEST_SHOWN)))
        if max(piece.max() for piece in pieces) < 0 or self._is_crowded:
            return []
        secrets = self._secrets_of_parts + secrets_in(table, table.codes)
        guard = Guard(table, self.sample, self._known_of_parts, secrets, by_month=True)
        returned: Family = []
        for column, (piece, goes) in enumerate(zip(pieces, guard.sets(pieces), strict=True)):
            is_pooled = codes[column] == table.pools[column]
            left = table.cases[is_pooled & ~goes].sum()
            if 0 < left < FEWEST_SHOWN and len(atoms := np.flatnonzero(is_pooled & goes)):
                smallest = atoms[table.size_of(piece + 1)[atoms].argmin()]
                goes &= piece != piece[smallest]  # it stays, to hide the few that are left
            returned.append(((column,), only(piece, goes)))
        return returned

    @cached_property
    def _cells(self) -> dict[Crossing, Ints]:
        return measured_cells(self.table, self.codes)

    @cached_property
    def _free(self) -> Shown:
        """The combinations that are sums of those that the parts show."""
        free, both = {}, np.hstack([self.codes, self._before])
        for pair in self._cells:
            now, before = np.split(partition(both, pair), 2)
            was_shown = np.concatenate(
                [p.shown.get(pair, np.zeros(len(p.sample), bool)) for p in self._parts]
            )
            is_new = ~was_shown | (now != before)
            free[pair] = ~np.isin(now, np.append(now[is_new], before[is_new & was_shown]))
        return free

    @cached_property
    def _added(self) -> Shown:
        """The other combinations that can be published."""
        if not self._is_whole:
            return {}
        table, wanted = self.table, {}
        for pair, cells in self._cells.items():
            if (own := ~self._free[pair] & (table.size_of(cells) >= FEWEST_SHOWN)).any():
                wanted[pair] = own
        if not wanted or self._is_crowded:
            return {}
        guard = Guard(table, self.sample, self._known_of_groups, self.secrets, by_month=True)
        return guard.cells(self.codes, wanted)

    @cached_property
    def _is_crowded(self) -> bool:
        """Whether so many columns cross that the parts' sums leave the atoms little freedom, or
        take too long to test.
        """
        table, atoms = self.table, self.sample.sum()
        if atoms * len(table.pairs) > _MOST_ENTRIES:
            return True
        sets = sum(cells.max() + 1 for _, cells in self._known_of_parts)
        if sets < max(MANY_SETS, atoms / 2) or not table.pairs:
            return False
        by_month = np.vstack([table.codes, table.months - table.months[0]])
        return all(atoms > 2 * partition(by_month, (*pair, -1)).max() for pair in table.pairs)


Disclosure = Month | Months
