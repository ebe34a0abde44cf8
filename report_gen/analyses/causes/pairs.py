"""The combinations of two columns that are candidates for a fault."""

from collections.abc import Iterable, Sequence

import numpy as np

from report_gen.analyses.core.grouping import Grouping, by_pair, coarsest_pairs
from report_gen.cases import Rows
from report_gen.stats.arrays import Flags, Floats, sum_by

_FEWEST_CASES = 50
_MOST_PAIRS, _MOST_COMBINATIONS = 10, 500
_HINT_Z = 3.0
_NEARLY_ALL = 0.9
"""A combination with this share of one of its groups is that group."""


def hinted_pairs(cases: Rows, z_by_column: Sequence[Iterable[Floats]]) -> list[Grouping]:
    """A fault may lie in only a part of a group, so a column that hints at one is combined."""
    hinting = {
        column.name
        for column, tests in zip(cases.groups, z_by_column, strict=True)
        if any((np.abs(z) > _HINT_Z).any() for z in tests)
    }
    pairs = [p for p in coarsest_pairs(cases.groups) if hinting & {p[0].name, p[1].name}]
    room = min(int(cases.count.sum()) // _FEWEST_CASES, _MOST_COMBINATIONS)
    return list(filter(None, (by_pair(*pair, room) for pair in pairs[:_MOST_PAIRS])))


def are_candidates(pair: Grouping, cases: Floats) -> Flags:
    """Which combinations, of so many `cases`, are large enough and differ from their groups."""
    smaller = np.min([sum_by(parent, cases, 0)[parent] for parent in pair.parents], axis=0)
    return np.asarray((cases >= _FEWEST_CASES) & (cases < _NEARLY_ALL * smaller))
