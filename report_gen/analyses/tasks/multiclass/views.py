"""A model of several classes, seen as yes/no models."""

from dataclasses import fields
from typing import Any

import numpy as np

from report_gen.cases import Binary, Cases, ClassCases, Rows, once_per_table
from report_gen.results import Scoring
from report_gen.stats.arrays import Flags, Floats


@once_per_table
def top_class(cases: ClassCases) -> Cases:
    """The outcome is "the predicted class was right", and the score its probability."""
    return _binary(cases, cases.correct, cases.score)


def against_the_rest(cases: ClassCases, code: int) -> Cases:
    """One class against all others. The rows keep their order, so they cannot be ranked."""
    assert cases.class_scores is not None
    return _binary(cases, cases.outcome.codes == code, cases.class_scores[:, code])


def ranked(cases: Cases) -> Cases:
    """Sorted by score, for the AUC alone.

    Where all rows count alike, the negatives between two positives become one row, which leaves
    the AUC and its variance as they are and spares an indirect sort.
    """
    score, positive = cases.score, cases.positive
    assert score is not None
    if cases.cluster or cases.weight is not None or cases.count.max() > 1 or not positive.any():
        return cases.take(np.argsort(score))
    values, hits = np.unique(score.compress(positive), return_counts=True)
    negatives = np.sort(score.compress(~positive))
    below = np.searchsorted(negatives, values)
    through, is_tied = below.copy(), np.append(negatives, np.inf).take(below) == values
    through[is_tied] = np.searchsorted(negatives, values[is_tied], "right")
    steps = np.column_stack([below - np.append(0, through[:-1]), through - below, hits])
    count = np.append(steps, len(negatives) - through[-1])
    rows = np.flatnonzero(count)
    rank = (2 * (rows // 3) + (rows % 3 > 0)).astype(float)
    return Cases(
        outcome=Binary(rows % 3 == 2),
        count=count[rows],
        score=rank,
        scoring=cases.scoring,
        decision=np.ones(len(rows), bool),
    )


def _binary(cases: ClassCases, positive: Flags, score: Floats | None) -> Cases:
    columns: dict[str, Any] = {field.name: getattr(cases, field.name) for field in fields(Rows)}
    columns |= dict.fromkeys(("predicted", "class_scores", "challenger", "features"))
    columns |= {"outcome": Binary(positive), "score": score}
    scoring = Scoring("decision" if score is None else "probability", None)
    return Cases(**columns, scoring=scoring, decision=np.ones(len(cases), bool))
