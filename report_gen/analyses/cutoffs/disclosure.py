"""A threshold is one case's score, so it must not be that of a case in a tiny group."""

import numpy as np

from report_gen.cases import Rows
from report_gen.results import FEWEST_SHOWN
from report_gen.stats.arrays import Flags, Floats, sum_by

_GLANCE = 1 << 14
"""So many rows mostly show that no group is tiny."""


def in_tiny_groups(rows: Rows) -> Flags | None:
    """Which rows are in a group too small to show.

    None where there are none. Among mostly tiny groups, a score points to nobody.
    """
    tiny = rows.folded if rows.folded is not None and rows.folded.mean() < 0.5 else None
    for column in rows.groups:
        glance = column.codes[:: len(rows) // _GLANCE + 1]
        if np.bincount(glance, minlength=len(column.labels)).min() >= FEWEST_SHOWN:
            continue
        sizes = sum_by(column.codes, rows.count, len(column.labels))
        if 0 < sizes[sizes < FEWEST_SHOWN].sum() < sizes.sum() / 2:
            own = (sizes < FEWEST_SHOWN).take(column.codes)
            tiny = own if tiny is None else tiny | own
    return tiny


def disclosable(cutoffs: Floats, scores: Floats, tiny: Flags | None) -> Floats:
    """Lowers each threshold that only `tiny` rows hold to the next of the sorted `scores`.

    Below the lowest of the others, it is rounded down to a tenth.
    """
    if tiny is None:
        return cutoffs
    others = np.append(np.floor(scores[0] * 10) / 10, scores[~tiny])
    place = np.searchsorted(others, cutoffs, "right") - 1
    return np.where(np.isin(cutoffs, scores[tiny]), others[np.maximum(place, 0)], cutoffs)
