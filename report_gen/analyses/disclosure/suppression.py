"""Complementary suppression: which combinations must go, so that no tiny one can be worked out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from report_gen.analyses.disclosure.atoms import (
    crossings_of,
    partition,
    sampled,
    secrets_in,
    sets_of,
)
from report_gen.analyses.disclosure.folding import AnyRows, Folded
from report_gen.results import FEWEST_SHOWN
from report_gen.results.figures import GroupKey, group_key
from report_gen.stats.arrays import Flags, Floats, Ints
from report_gen.stats.spans import Sets, determined, to_withhold

_MOST_AT_ONCE = 1000
"""Sets in one factorisation, whose time grows with the cube of this."""
_MOST_STEPS = 4000
_TELLING = 0.01
"""A combination with a p under this is the last to be withheld, as it may hold a fault."""


def suppressed(folded: Folded[AnyRows], p_values: Mapping[GroupKey, float]) -> set[GroupKey]:
    """Of the combinations that were measured, with the smallest p of each, those to withhold."""
    atoms, codes, columns = folded.atoms, folded.codes, folded.rows.groups
    if atoms is None or codes is None:
        return set()
    secrets = secrets_in([atoms.codes, codes] if folded.folds else [codes], atoms.cases)
    assert secrets is not None
    measured = {frozenset(name for name, _ in key) for key in p_values}
    crossings = [
        crossing
        for crossing in crossings_of(len(columns), 2)
        if len(crossing) < 2 or frozenset(columns[c].name for c in crossing) in measured
    ]
    partitions = [partition(codes, crossing) for crossing in crossings]
    keys = [
        group_key({columns[c].name: columns[c].labels[codes[c, atom]] for c in crossing})
        for crossing, cells in zip(crossings, partitions, strict=True)
        for atom in np.unique(cells, return_index=True)[1]
    ]
    sets, kept = sets_of(partitions), sampled(atoms.codes)
    sizes = sets.totals(atoms.cases)
    is_pair = np.array([len(key) == 2 for key in keys])
    is_telling = np.array([p_values.get(key, 1) < _TELLING for key in keys])
    claims = _Claims(sizes, is_pair, np.lexsort((-sizes, ~is_telling, is_pair)))
    published = sizes >= FEWEST_SHOWN
    # Each table by itself first. That is quick, and leaves little for all of them together.
    for place, crossing in enumerate(crossings):
        if len(crossing) == 2 and (own := [c == crossing for c in secrets.crossings]).count(True):
            cells = np.unique(partitions[place], return_index=True)[1]
            margins = [crossings.index(parent) for parent in ((), crossing[:1], crossing[1:])]
            table = Sets(sets.ids[[*margins, place]], sets.count).over(cells)
            in_table = Sets(secrets.sets.ids[own], secrets.sets.count).over(cells)
            _protect(table, published, claims, in_table, secrets.is_secret)
    _protect(sets.over(kept), published, claims, secrets.sets.over(kept), secrets.is_secret)
    return {keys[place] for place in np.flatnonzero((sizes >= FEWEST_SHOWN) & ~published)}


class _Claims(NamedTuple):
    """One entry for each set: all cases, the groups and the combinations."""

    sizes: Floats
    is_pair: Flags
    order: Ints
    """The sets, by their claim to be published."""


def _protect(sets: Sets, published: Flags, claims: _Claims, secrets: Sets, guard: Flags) -> None:
    """Takes combinations out of `published` until none of the secrets to `guard` follows."""
    sizes, is_pair, order = claims
    guarded = guard & ~determined(sets, published & ~is_pair, secrets)
    while (exposed := guarded & determined(sets, published, secrets, _MOST_STEPS)).any():
        atoms = _near(sets, sizes, is_pair, exposed[secrets.ids].sum(axis=0) > 0)
        near = sets.over(atoms)
        turns = order[(published & (near.totals(np.ones(len(atoms))) > 0))[order]]
        forced, wanted = turns[~is_pair[turns]].tolist(), turns[is_pair[turns]].tolist()
        more = to_withhold(near, forced, wanted, secrets.over(atoms), np.flatnonzero(exposed))
        if not more:  # no way out among the atoms near them, so the weakest claims give way
            left = order[(published & is_pair & (sets.overlaps(sets.ids[0] >= 0) > 0))[order]]
            more = left[len(left) * 7 // 8 :].tolist()
        published[more] = False


def _near(sets: Sets, sizes: Floats, is_pair: Flags, exposed: Flags) -> Ints:
    """As many atoms as one factorisation can take, whole groups at a time: the smallest group of
    each exposed atom first, then other small groups.
    """
    groups = sets.ids[~is_pair[sets.ids[:, 0]]]
    smallest = np.take_along_axis(groups, sizes[groups].argmin(axis=0)[None], axis=0)[0]
    atoms = np.lexsort((smallest, sizes[smallest], ~np.isin(smallest, smallest[exposed])))
    first_seen = np.unique(sets.ids[:, atoms].T, return_index=True)[1] // len(sets.ids)
    if len(first_seen) <= _MOST_AT_ONCE:
        return atoms
    return atoms[: max(np.sort(first_seen)[_MOST_AT_ONCE], 1)]
