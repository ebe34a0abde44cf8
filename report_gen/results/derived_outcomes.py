"""Signs that a yes/no outcome was derived from the model's own decision."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from report_gen.results.figures import BINS, FigureIndex

if TYPE_CHECKING:
    from report_gen.results.audit import Audit

_STEEP_AUC, _COMMON = 0.98, 0.25
_MANY_NOES, _FEWEST_YESES = 100, 30
_MOST_OVERRIDDEN, _WIDEST_GULF, _EVEN = 0.15, 0.25, 1.3
"""A step between two bins' mean scores is no gulf up to `_EVEN` times the median step."""


def only_yeses_succeed(figures: FigureIndex) -> bool:
    """No miss among many noes, though positives are common right past the threshold.

    Cases that were turned down, and so could have no outcome, were then written as negatives.
    """
    missed, auc = map(figures.estimate, ("false_negatives", "auc"))
    if not (missed and auc) or missed.value or auc.value > _STEEP_AUC:
        return False
    bins = [figures.estimate("base_rate", {}, "calibration", {"bin": b + 1}) for b in range(BINS)]
    if sum(each.n for each in bins if each and not each.value) < _MANY_NOES:
        return False
    lows = sorted(each.low or 0 for each in bins if each and each.value)
    return len(lows) > 1 and lows[1] >= _COMMON  # the first bin may lie across the threshold


def follows_the_decision(audit: Audit, figures: FigureIndex) -> bool:
    """The outcome is the model's own decision, but for a few overrides.

    Close scores on either side of the threshold then have opposite outcomes. A model that is
    really that good has a gulf in its scores there, and errs mostly near the threshold.
    """
    accuracy, precision, yeses = map(figures.estimate, ("accuracy", "precision", "selection_rate"))
    if not (accuracy and precision and yeses) or precision.n < _FEWEST_YESES:
        return False
    metrics = "cases", "mean_score", "base_rate"
    found = (
        [figures.estimate(m, {}, "calibration", {"bin": b + 1}) for m in metrics]
        for b in range(BINS)
    )
    bins = [[e.value for e in each if e] for each in found if all(each)][:: audit.scoring.sign]
    if len(bins) < BINS / 2 or (precision.low or 0) < 1 - 2 * _MOST_OVERRIDDEN:
        return False
    sizes, scores, _ = zip(*bins, strict=True)
    total = sum(sizes)
    centres = (end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True))
    first = sum(centre < (1 - yeses.value) * total for centre in centres)  # of mostly yeses
    if not 0 < first < len(bins):
        return False
    far = sum(size * rate for size, _, rate in bins[: first - 1])
    far += sum(size * (1 - rate) for size, _, rate in bins[first + 1 :])
    near = (1 - accuracy.value) * total - far
    if near > _MOST_OVERRIDDEN * (sizes[first - 1] + sizes[first]):
        return False
    steps: list[float] = [abs(after - before) for before, after in pairwise(scores)]
    is_flat, gulf, even = (
        bool(near <= far),
        steps[first - 1],
        _EVEN * sorted(steps)[len(steps) // 2],
    )
    if audit.scoring.kind == "probability":
        return gulf <= (_WIDEST_GULF if is_flat else min(_WIDEST_GULF, even))
    return is_flat and gulf <= min(_WIDEST_GULF * sum(steps), even)
