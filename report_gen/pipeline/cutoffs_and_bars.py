"""The two decisions that belong to the owner: where to cut, and when to give no answer."""

from report_gen.analyses.abstention.bars import abstention
from report_gen.analyses.abstention.overlap import shared_cases
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.cutoffs import cutoffs
from report_gen.cases import Cases
from report_gen.errors import DataError
from report_gen.pipeline.scored import Scored
from report_gen.results.abstention import Abstention
from report_gen.results.cutoffs import CutOffs
from report_gen.settings import Settings


def measure_decisions(
    scored: Scored, settings: Settings
) -> tuple[Measured, CutOffs | None, Abstention | None]:
    cases, calibration = scored.cases, scored.calibration
    if calibration is not None and cases.scoring.kind == "probability":
        _check_calibration(cases, calibration, by_model=scored.modelled is not None)
    figures, options = cutoffs(cases, settings)
    sets, bar = abstention(cases, calibration, settings.coverage)
    figures = figures + sets.figures
    if rounding := scored.ledger.rounding:
        from report_gen.inputs.warehouse.unrounding import for_unrounded_scores

        # Separate calibration rows are never rounded, so their bars are right as they are.
        moved = ("threshold", "bar") if calibration is None else ("threshold",)
        figures = for_unrounded_scores(figures, moved, rounding.steps, cases.scoring)
    return Measured(figures, sets.comparisons), options, bar


def _check_calibration(cases: Cases, calibration: Cases, *, by_model: bool) -> None:
    score = calibration.score
    if score is None or score[0] < 0 or score[-1] > 1:
        raise DataError(
            "The audited scores are probabilities, but those of the calibration rows do not all "
            "lie between 0 and 1. Give calibration rows that the same model scored."
        )
    if not by_model and ((score == 0) | (score == 1)).all():
        raise DataError(
            "The audited scores are probabilities, but those of the calibration rows are all 0 or "
            "1, as decisions are. Give the model's probabilities for those rows."
        )
    if shared := shared_cases(cases, calibration):
        by_id = cases.identity is not None and calibration.identity is not None
        evidence = "the same --id" if by_id else "the same score, outcome and groups"
        raise DataError(
            f"The calibration rows overlap the audited rows: {shared:,} of them have {evidence}. "
            "A bar cannot be checked on the cases that set it. Give separate rows, or leave out "
            "--calibration to use half of the data."
        )
