"""The points of the ROC and CAP curves."""

from typing import Literal

import numpy as np

from report_gen.cases import Cases
from report_gen.results.questions.validation import Curve
from report_gen.stats.arrays import divide, sum_by
from report_gen.stats.grouped.ranks import equal_bins

_MOST_STEPS, _FEWEST_IN_A_STEP = 50, 10


def curve(cases: Cases, sample: Literal["current", "reference"]) -> Curve:
    """The points of the ROC and CAP curves.

    In steps of equal rows, so that a rare outcome that was oversampled gets more of them.
    """
    assert cases.score is not None
    steps = int(np.clip(cases.count.sum() // _FEWEST_IN_A_STEP, 1, _MOST_STEPS))
    bins = equal_bins(cases.score, cases.count, steps).astype(np.int16)
    mass = sum_by(2 * bins + cases.positive, cases.mass, 2 * steps).reshape(steps, 2)[::-1]
    through = np.cumsum(mass, axis=0)
    # Ties can leave a step with a handful of cases, which then runs on into the next.
    rows = sum_by(bins, cases.count, steps)[::-1]
    left = rows.sum() - np.cumsum(rows)
    ends = ((rows >= _FEWEST_IN_A_STEP / 2) & (left >= _FEWEST_IN_A_STEP / 2)) | (
        np.arange(steps) == steps - 1
    )
    negatives, positives = np.vstack([[0, 0], through[ends]]).T
    shares = (divide(x, x[-1], 0).round(6) for x in (negatives + positives, positives, negatives))
    return Curve(sample, *(tuple(share.tolist()) for share in shares))
