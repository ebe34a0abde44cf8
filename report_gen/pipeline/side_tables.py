"""A reference or calibration table must mean by its scores what the audited one does."""

import numpy as np

from report_gen.cases import Binary, Rows
from report_gen.errors import DataError
from report_gen.results import Scoring
from report_gen.scoring import kind_of
from report_gen.settings import Settings

_BEYOND_CHANCE = 4
"""Standard errors."""
_LEAST_CORRELATION = 0.05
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


def refuse_reversed_reference(reference: Rows, audited: Rows, scoring: Scoring) -> None:
    """Any model would look better than that. Where both are reversed, the report says so."""
    if _runs_backwards(reference, scoring) and not _runs_backwards(audited, scoring):
        raise DataError(
            "In the --reference, the model does worse than chance, as if the outcome or the score "
            "ran the other way. Write both as the audited table has them, and check --positive "
            "and --lower-is-positive."
        )


def _runs_backwards(rows: Rows, scoring: Scoring) -> bool:
    """The correlation of the outcome with the score, or else the decision, is surely negative."""
    said = rows.prediction if rows.score is None else scoring.sign * rows.score
    if not isinstance(rows.outcome, Binary) or said is None:
        return False
    (spread, shared), (_, other) = np.cov(said, rows.outcome.positive, aweights=rows.mass, ddof=0)
    effective_size = rows.mass.sum() ** 2 / (rows.mass**2.0 / rows.count).sum()
    least = max(_BEYOND_CHANCE / np.sqrt(effective_size), _LEAST_CORRELATION)
    return bool(shared < -least * np.sqrt(spread * other))
