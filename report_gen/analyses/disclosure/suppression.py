"""Complementary suppression: which combinations must go, so that no tiny one can be worked out."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from report_gen.analyses.core.grouping import MOST_COMBINATIONS
from report_gen.analyses.disclosure.atoms import (
    Crossing,
    CrossTable,
    Family,
    members,
    only,
    partition,
    secrets_in,
    shown_groups,
)
from report_gen.analyses.disclosure.spans import Sets, admitted, sets_of, stacked
from report_gen.results import FEWEST_SHOWN
from report_gen.stats.arrays import Flags, Ints, sum_by

Shown = Mapping[Crossing, Flags]
"""For some pairs of columns, the atoms whose combination has figures."""

MANY_SETS = 1000
MOST_SUMS_PER_ATOM = 0.8
"""As the published sums near the number of atoms, they all but determine each, and the test of
whether they do grows slow."""


def measured_cells(table: CrossTable, codes: Ints) -> dict[Crossing, Ints]:
    """The cells of each pair of columns for which an audit has room."""
    found, room = {}, MOST_COMBINATIONS
    for pair in table.pairs:
        cells = partition(codes, pair)
        if (count := int(cells.max()) + 1) <= room:
            found[pair], room = cells, room - count
    return found


def suppressed(table: CrossTable, codes: Ints, sample: Flags, wanted: Shown) -> Shown:
    """Those of the `wanted` combinations that can be published beside the groups."""
    if not (wanted and (secrets := secrets_in(table, codes))):
        return wanted
    wanted = _thinned(table, codes, sample, wanted)
    return Guard(table, sample, shown_groups(table, codes), secrets).cells(codes, wanted)


class Guard:
    """Admits sets for publication, the largest first, unless one would give a secret away."""

    def __init__(
        self,
        table: CrossTable,
        sample: Flags,
        known: Family,
        secrets: Family,
        *,
        by_month: bool = False,
    ) -> None:
        """`by_month` adds the secrets that `_few_together` finds."""
        self._table, self._sample, self._known = table, np.flatnonzero(sample), known
        self._by_month = dict(table.tiny_by_month()) if by_month else {}
        self._secrets = secrets

    def sets(self, wanted: Sequence[Ints]) -> list[Flags]:
        """For each partition, the atoms of the sets that are admitted."""
        return self._admit(wanted, self._sample, range(len(self._table.codes)))

    def cells(self, codes: Ints, wanted: Shown) -> Shown:
        """The same for combinations of the groups in `codes`."""
        table, pairs, shown = self._table, sorted(wanted), dict(wanted)
        cells = {pair: partition(codes, pair) for pair in pairs}
        # Each table by itself first. That is quick, and leaves little for all of them together.
        for pair in pairs:
            if self._by_month or _hides_too_little(table, codes, pair, cells[pair], shown[pair]):
                own = only(cells[pair], shown[pair])
                (shown[pair],) = self._admit([own], self._one_of_each_kind(pair, own), pair)
        left = [only(cells[pair], shown[pair]) for pair in pairs]

        def rests(admitted: list[Flags]) -> list[Ints]:
            """What each group has in the other cells of each pair."""
            large = [table.size_of(column) >= FEWEST_SHOWN for column in codes]
            of_pairs = zip(pairs, admitted, strict=True)
            return [only(codes[c], large[c] & ~own) for pair, own in of_pairs for c in pair]

        found = self._admit(
            left, self._sample, range(len(codes)), None if self._by_month else rests
        )
        return dict(zip(pairs, found, strict=True))

    def _admit(
        self,
        wanted: Sequence[Ints],
        atoms: Ints,
        columns: Collection[int],
        implied: Callable[[list[Flags]], list[Ints]] | None = None,
    ) -> list[Flags]:
        """Judges by these `atoms`, and by the sums and secrets of these `columns`."""

        def as_sets(partitions: Iterable[Ints]) -> Sets:
            return sets_of((cells[atoms] for cells in partitions), len(atoms))

        table = self._table
        sizes = np.concatenate([sum_by(c[c >= 0], table.cases[c >= 0], 0) for c in wanted])
        order = np.argsort(-sizes, kind="stable")
        back = np.argsort(order)
        unions = [
            _few_together(table, crossing, tiny, atoms)
            for crossing, tiny in self._by_month.items()
            if set(crossing) <= set(columns)
        ]
        kept = admitted(
            as_sets(_within(self._known, columns)),
            as_sets(wanted)[order],
            stacked(as_sets(_within(self._secrets, columns)), *unions),
            table.homes[atoms],
            (lambda kept: as_sets(implied(members(wanted, kept[back])))) if implied else None,
        )
        return members(wanted, kept[back])

    def _one_of_each_kind(self, pair: Crossing, wanted: Ints) -> Ints:
        """Atoms that are in the same sets of a pair of columns can stand in for each other."""
        kind = wanted[self._sample] + 1
        for cells in _within(self._known + self._secrets, pair):
            kind = partition(np.stack([kind, cells[self._sample] + 1]), (0, 1))
        return self._sample[np.unique(kind, return_index=True)[1]]


def _within(family: Family, columns: Collection[int]) -> list[Ints]:
    return [cells for crossing, cells in family if all(c in columns for c in crossing)]


def _hides_too_little(
    table: CrossTable, codes: Ints, pair: Crossing, cells: Ints, shown: Flags
) -> bool:
    """Whether a pair has a tiny cell, and a row or a column that hides one cell or few cases."""
    sizes, atoms = sum_by(cells, table.cases, 0), np.empty(cells.max() + 1, np.intp)
    atoms[cells] = np.arange(len(cells))
    hidden = ~shown[atoms]
    lines = (codes[column, atoms[hidden]] for column in pair)
    return bool(sizes.min() < FEWEST_SHOWN and not hidden.all()) and any(
        ((np.bincount(line) == 1) | (sum_by(line, sizes[hidden], 0) < FEWEST_SHOWN))[line].any()
        for line in lines
    )


def _few_together(table: CrossTable, crossing: Crossing, tiny: Ints, atoms: Ints) -> Sets:
    """A cell's cases in two or more of the months in which it is `tiny`, where still too few."""
    inside = np.flatnonzero(tiny >= 0)
    sizes = sum_by(tiny[inside], table.cases[inside], 0)
    cell = partition(
        table.codes[:, inside[np.unique(tiny[inside], return_index=True)[1]]], crossing
    )
    later = np.searchsorted(cell, cell, "right") - np.arange(len(cell)) - 1
    single = sets_of([tiny[atoms]], len(atoms))
    unions, last, total, found = single, np.arange(len(cell)), sizes, []
    while len(last):
        union = np.repeat(np.arange(len(last)), later[last])
        added = last[union] + 1 + np.arange(len(union)) - np.searchsorted(union, union)
        fits = total[union] + sizes[added] < FEWEST_SHOWN
        union, last = union[fits], added[fits]
        unions, total = unions[union] + single[last], total[union] + sizes[last]
        found.append(unions)
    return stacked(*found)


def _thinned(table: CrossTable, codes: Ints, sample: Flags, wanted: Shown) -> Shown:
    """Where many columns cross, keeps the largest combinations that `MOST_SUMS_PER_ATOM` allows:
    in each group, and over all cases.
    """
    cells = {pair: partition(codes, pair) for pair in sorted(wanted)}
    firsts = {pair: np.unique(own, return_index=True)[1] for pair, own in cells.items()}
    kept = np.concatenate([wanted[pair][atoms] for pair, atoms in firsts.items()])
    if kept.sum() <= MANY_SETS or sample.sum() < 2 * max(map(len, firsts.values())):
        return wanted
    groups = codes + np.cumsum([0, *codes.max(axis=1)[:-1] + 1])[:, None]
    room = MOST_SUMS_PER_ATOM * np.bincount(groups[:, sample].ravel(), minlength=groups.max() + 1)
    sizes = np.concatenate([sum_by(own, table.cases, 0) for own in cells.values()])
    order = np.argsort(-sizes, kind="stable")
    # By cell, its two groups, and its row and column of its own table.
    parents = np.hstack([groups[list(pair)][:, atoms] for pair, atoms in firsts.items()]).T[order]
    tables = np.repeat(np.arange(len(firsts)), list(map(len, firsts.values())))[order]
    lines = parents + len(room) * tables[:, None]
    length = np.bincount(lines.ravel())[lines]
    # The last cell of a line follows from the others, and a lone one is its group.
    is_new = (_running(lines, np.ones(lines.shape, int)) < length) & (length > 1).all(axis=1)[
        :, None
    ]
    fits = kept[order] & (_running(parents, is_new & kept[order, None]) <= room[parents]).all(1)
    sums = np.count_nonzero(room) - len(codes) + np.cumsum(fits & is_new.all(axis=1))
    fits &= sums <= MOST_SUMS_PER_ATOM * sample.sum()
    for _ in range(2):  # the only cell that a line lacks follows from it, and costs nothing
        fits |= kept[order] & (np.bincount(lines.ravel(), (~fits).repeat(2))[lines] == 1).any(
            axis=1
        )
    kept[order] = fits
    of_pairs = np.split(kept, np.cumsum(list(map(len, firsts.values()))))
    return {pair: own[cells[pair]] for pair, own in zip(cells, of_pairs, strict=False)}


def _running(keys: Ints, counts: Ints | Flags) -> Ints:
    """For each entry, the sum of its count and the earlier ones that have its key."""
    order = np.argsort(keys, axis=None, kind="stable")
    in_order, through = keys.ravel()[order], np.cumsum(np.append(0, counts.ravel()[order]))
    running = np.empty(keys.size, np.int64)
    running[order] = through[1:] - through[np.searchsorted(in_order, in_order)]
    return running.reshape(keys.shape)
