"""Cut-offs and bars that were found on rounded scores, made fit for unrounded ones."""

import numpy as np
from msgspec.structs import replace

from report_gen.pipeline.scored import Scored
from report_gen.results import Estimate, Figure


def for_unrounded_scores(figures: list[Figure], scored: Scored) -> list[Figure]:
    """Each moves from the middle of its step to the edge, so it takes in the cases it counted."""
    rounding = scored.ledger.rounding
    if rounding is None:
        return figures
    from report_gen.inputs.tallying.steps import extent

    # Separate calibration rows are never rounded, so their bars are right as they are.
    moved = ("threshold", "bar") if scored.calibration is None else ("threshold",)
    found = {i: f for i, f in enumerate(figures) if isinstance(f, Estimate) and f.metric in moved}
    low, high = extent(rounding.steps, np.array([f.value for f in found.values()], float))
    edges = high if scored.cases.scoring.lower_is_positive else low
    figures = list(figures)
    for (place, figure), edge in zip(found.items(), edges.tolist(), strict=True):
        figures[place] = replace(figure, value=edge)
    return figures
