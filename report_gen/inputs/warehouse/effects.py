"""The most that rounding can have changed, worked out from the tallies themselves."""

from collections.abc import Mapping

import numpy as np

from report_gen.cases import Rows, positives_in
from report_gen.inputs.warehouse.score_grid import extent
from report_gen.results import FEWEST_SHOWN
from report_gen.results.ledger import Rounding, Steps
from report_gen.stats.arrays import Ints, compact, divide, sum_by


def largest_effects(rows: Rows, field: str, rounded: Mapping[str, Steps]) -> Rounding | None:
    """On the score or the challenger, which an audited row may lack. None if it is exact."""
    if (steps := rounded.get(field)) is None:
        return None
    rows = rows.take(~np.isnan(getattr(rows, field)))
    if not len(rows):
        return None
    positive = positives_in(rows) if rows.outcome else np.zeros(len(rows), bool)
    values, step = np.unique(getattr(rows, field), return_inverse=True)
    low, high = extent(steps, values)
    is_wide = high > low

    def auc_effect(groups: Ints, size: int) -> float:
        """A positive and a negative in one step count as half in order. They are, or are not."""
        used, cell = compact(groups.astype(np.int64) * len(values) + step, size * len(values))
        group = used // len(values)
        yes, no = (sum_by(cell, rows.mass * side, len(used)) for side in (positive, ~positive))
        tied = sum_by(group, yes * no * is_wide[used % len(values)], size)
        positives, negatives = sum_by(group, yes, size), sum_by(group, no, size)
        is_shown = (sum_by(groups, rows.count, size) >= FEWEST_SHOWN) | (size == 1)
        return float(np.max(is_shown * divide(tied, 2 * positives * negatives, 0)))

    overall = auc_effect(np.zeros(len(rows), np.int8), 1)
    return Rounding(
        steps,
        auc=overall,
        group_auc=max([overall, *(auc_effect(g.codes, len(g.labels)) for g in rows.groups)]),
        score=float(np.maximum(values - low, high - values).max()),
        step_share=float((sum_by(step, rows.mass, 0) * is_wide).max() / rows.mass.sum()),
    )
