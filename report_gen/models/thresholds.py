"""The threshold behind a model's own decisions. A score at or above it is a yes."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

from report_gen.models import anatomy, boosters
from report_gen.models.model import Model
from report_gen.stats.arrays import Flags, Floats
from report_gen.stats.rounding import roundest

_STEP = 0.01 + 1e-12


def own_threshold(model: Model, score: Floats, decision: Flags) -> float | None:
    """The threshold that the model names, if it gives these decisions, or a round one that does.

    None where some no has a score as high as a yes.
    """
    no = float(score.max(where=~decision, initial=-np.inf))
    yes = float(score.min(where=decision, initial=np.inf))
    if no >= yes:
        return None
    for cut in _named(model):
        if no < cut <= yes:
            return cut
        if no == cut:  # ties go to no, so stay as near as two digits allow
            return roundest(no, min(yes, no + _STEP), no + _STEP)
    return roundest(no, yes, (no + yes) / 2) if np.isfinite(yes - no) else None


def _named(model: Model) -> list[float]:
    """The likeliest first. A part's threshold may be on the other class, or on another score."""
    on_margins = model.method == "decision_function"
    declared = list(_declared(model))
    mirrored = [0 - cut if on_margins else round(1 - cut, 15) for cut in declared]
    named = mirrored + declared if model.positive == 0 else declared + mirrored
    return [*named, 0.0 if on_margins else 0.5]


def _declared(model: Model) -> Iterator[float]:
    for part in anatomy.parts(model.estimator):
        if isinstance(part, TunedThresholdClassifierCV) and hasattr(part, "best_threshold_"):
            yield float(part.best_threshold_)
        elif isinstance(part, FixedThresholdClassifier) and part.threshold != "auto":
            yield float(part.threshold)
        elif (threshold := boosters.probability_threshold(part)) is not None:
            yield threshold
