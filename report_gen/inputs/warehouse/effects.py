"""The most that rounding can have changed, worked out from the tallies themselves."""

import numpy as np

from report_gen.cases import Rows, positives_in
from report_gen.inputs.warehouse.score_grid import extent
from report_gen.results import FEWEST_SHOWN
from report_gen.results.ledger import Rounding, Steps
from report_gen.stats.arrays import Floats, Ints, compact, divide, sum_by


def largest_effects(rows: Rows, rounded: Floats, steps: Steps) -> Rounding:
    values, step = np.unique(rounded, return_inverse=True)
    low, high = extent(steps, values)
    is_wide = high > low

    def auc_effect(groups: Ints, size: int) -> float:
        """A positive and a negative in one step count as half in order. They are, or are not."""
        used, cell = compact(groups.astype(np.int64) * len(values) + step, size * len(values))
        group = used // len(values)
        yes, no = (
            sum_by(cell, rows.count * k, len(used))
            for k in (positives_in(rows), ~positives_in(rows))
        )
        tied = sum_by(group, yes * no * is_wide[used % len(values)], size)
        positives, negatives = sum_by(group, yes, size), sum_by(group, no, size)
        is_shown = (positives + negatives >= FEWEST_SHOWN) | (size == 1)
        return float(np.max(is_shown * divide(tied, 2 * positives * negatives, 0)))

    overall = auc_effect(np.zeros(len(rows), np.int8), 1)
    return Rounding(
        steps,
        auc=overall,
        group_auc=max([overall, *(auc_effect(g.codes, len(g.labels)) for g in rows.groups)]),
        score=float(np.maximum(values - low, high - values).max()),
        step_share=float((sum_by(step, rows.count, 0) * is_wide).max() / rows.count.sum()),
    )
