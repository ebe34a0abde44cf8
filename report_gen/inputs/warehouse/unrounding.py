"""Cut-offs and bars that were found on rounded scores, made fit for unrounded ones."""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from report_gen.inputs.warehouse.score_grid import extent
from report_gen.results import Estimate, Figure, Scoring
from report_gen.results.ledger import Steps


def for_unrounded_scores(
    figures: list[Figure], moved: Collection[str], steps: Steps, scoring: Scoring
) -> list[Figure]:
    """Each moves from the middle of its step to the edge, so it takes in the cases it counted."""
    found = {i: f for i, f in enumerate(figures) if isinstance(f, Estimate) and f.metric in moved}
    low, high = extent(steps, np.array([f.value for f in found.values()], float))
    edges = high if scoring.lower_is_positive else low
    figures = list(figures)
    for (place, figure), edge in zip(found.items(), edges.tolist(), strict=True):
        figures[place] = replace(figure, value=edge)
    return figures
