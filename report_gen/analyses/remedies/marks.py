"""What marks the cases that the model gets wrong: chosen on some folds, measured on the others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from report_gen.analyses.core.comparisons import FEWEST_TESTED, rate_gaps
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.split_half import AnyCases
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.remedies.folds import Folds
from report_gen.analyses.weak_spots.conditions import binned, meets
from report_gen.cases import Column
from report_gen.results.ledger import BLANK
from report_gen.results.questions.remedies import Mark
from report_gen.results.questions.weak_spots import Condition
from report_gen.stats.arrays import Flags, Floats, sum_by

if TYPE_CHECKING:
    import pandas as pd

MOST_MARKS = 3
SMALLEST_DIFFERENCE = 0.1
LEVEL = 0.025
"""For the marks of one kind of mistake together."""
_CHOOSING_FOLDS = 2


def marks(
    folds: Folds[AnyCases],
    columns: Mapping[str, Column | Floats],
    mistake: str,
    wrong: Flags,
    right: Flags,
) -> list[Mark]:
    """The conditions that are most often met by the `wrong` rows, against the `right` ones."""
    choosing = folds.fold < _CHOOSING_FOLDS
    sides = [side & part for part in (choosing, ~choosing) for side in (wrong, right)]
    if not columns or min(map(np.count_nonzero, sides)) < FEWEST_TESTED:
        return []
    cases = folds.cases
    rows = np.flatnonzero(sides[0] | sides[1])
    on_side = (cases.mass[rows] * side.take(rows) for side in sides[:2])
    contrast = np.subtract(*(mass / mass.sum() for mass in on_side))
    best = [_best(name, values[rows], contrast) for name, values in columns.items()]
    best.sort(key=lambda found: -found[0])
    tallies, confirmed = Tallies(cases, whole(cases)), []
    for _, condition in best[:MOST_MARKS]:
        met = meets(condition, columns[condition.column])
        gap = rate_gaps(*(tallies.mean_of(met, side) for side in sides[2:]))
        is_shown = gap.p[0] < LEVEL / MOST_MARKS and gap.fewest_clusters[0] >= FEWEST_TESTED
        is_common = np.count_nonzero(met & sides[2]) >= FEWEST_TESTED
        if is_shown and is_common and gap.value[0] - gap.reference[0] >= SMALLEST_DIFFERENCE:
            shares = (float(x[0]) for x in (gap.value, gap.reference, gap.low, gap.high))
            confirmed.append(Mark(mistake, condition, *shares))
    return confirmed


def as_column(name: str, values: pd.Series[Any]) -> Column | Floats:
    """A model's feature as numbers, or else as labels."""
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isinf(numbers), np.nan, numbers)
    codes, labels = values.astype(str).where(values.notna(), BLANK).factorize(sort=True)
    return Column(name, codes, tuple(labels))


def _best(name: str, values: Column | Floats, contrast: Floats) -> tuple[float, Condition]:
    bins = binned(name, values, np.ones(len(contrast), np.int64))
    differences = bins.coarse.bins @ sum_by(bins.codes, contrast, bins.size)
    return float(differences.max()), bins.coarse.conditions[int(differences.argmax())]
