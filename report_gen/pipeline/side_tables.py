"""A reference or calibration table must mean by its scores what the audited one does."""

import numpy as np

from report_gen.cases import Binary, Classes, Numeric, Rows
from report_gen.errors import DataError
from report_gen.results import Scoring
from report_gen.scoring import kind_of
from report_gen.settings import Settings

_BEYOND_CHANCE = 4
"""Standard errors."""
_LEAST_EFFECT = 0.05
"""Standard deviations."""
_ANOTHER_UNIT, _FEWEST_AMOUNTS = 10, 20
_HOLDS = {
    "probability": "lie between 0 and 1",
    "score": "do not lie between 0 and 1",
    "decision": "are all 0 or 1",
}


def refuse_another_scale(
    rows: Rows | None, table: str, scoring: Scoring, settings: Settings
) -> None:
    if rows is None or rows.score is None or scoring.kind not in _HOLDS:
        return
    kind = kind_of(rows.score, settings)
    if kind == scoring.kind:
        return
    if "decision" not in (kind, scoring.kind):
        raise DataError(
            f"The --{table} scores run from {rows.score.min():g} to {rows.score.max():g}, and the "
            f"audited ones {_HOLDS[scoring.kind]}. Give both on one scale or, if they are, "
            "add --rank-only."
        )
    if table == "reference":  # the bar has its own rule for calibration rows of 0 and 1
        raise DataError(
            f"The --reference scores {_HOLDS[kind]}, and the audited ones {_HOLDS[scoring.kind]}. "
            "Give both on one scale, or compare their decisions alone with --prediction."
        )


def refuse_misread_reference(reference: Rows, audited: Rows, scoring: Scoring) -> None:
    """Any model would look better than that. Where both tables are so, the report says it."""
    if (fault := _misreading(reference, scoring)) and not _misreading(audited, scoring):
        raise DataError(
            f"In the --reference, {fault}. Write its columns as the audited table has them"
            + ", and check --positive and --lower-is-positive" * (scoring.task == "binary")
            + "."
        )


def _misreading(rows: Rows, scoring: Scoring) -> str:
    outcome, mass = rows.outcome, rows.mass
    if isinstance(outcome, Numeric) and rows.score is not None:
        sizes = sorted(float(mass @ np.abs(each)) for each in (outcome.actual, rows.score))
        is_apart = (
            sizes[1] > _ANOTHER_UNIT * sizes[0]
            and np.count_nonzero(outcome.actual) >= _FEWEST_AMOUNTS
        )
        return "the estimates and the amounts seem to be in different units" * bool(is_apart)
    if isinstance(outcome, Classes) and rows.predicted:
        shares = [
            np.bincount(each.codes, mass, len(outcome.labels)) / mass.sum()
            for each in (outcome, rows.predicted)
        ]
        chance = shares[0] @ shares[1]
        gain = np.average(outcome.codes == rows.predicted.codes, weights=mass) - chance
        is_worse = _is_surely_negative(gain, chance * (1 - chance), rows)
        return "the model does worse than chance, as if classes were mixed up" * is_worse
    said = rows.prediction if rows.score is None else scoring.sign * rows.score
    if not isinstance(outcome, Binary) or said is None:
        return ""
    (spread, shared), (_, other) = np.cov(said, outcome.positive, aweights=mass, ddof=0)
    is_worse = _is_surely_negative(shared, spread * other, rows)
    return "the model does worse than chance, as if outcome or score were reversed" * is_worse


def _is_surely_negative(mean: float, variance: float, rows: Rows) -> bool:
    """`variance` is that of one case."""
    effective_size = rows.mass.sum() ** 2 / (rows.mass**2.0 / rows.count).sum()
    least = max(_BEYOND_CHANCE / np.sqrt(effective_size), _LEAST_EFFECT)
    return bool(mean < -least * np.sqrt(max(variance, 0)) - 1e-12)
