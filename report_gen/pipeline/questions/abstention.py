"""When does the model not know?"""

from report_gen.analyses.abstention.bars import abstention
from report_gen.analyses.abstention.overlap import shared_cases
from report_gen.cases import Cases, Scored
from report_gen.errors import DataError
from report_gen.pipeline.questions.cutoffs import unrounded
from report_gen.pipeline.questions.study import Answer, Study


def measure(study: Study) -> Answer:
    cases, calibration = study.cases, study.scored.calibration
    assert calibration is None or isinstance(calibration, Cases)
    if calibration is not None and cases.scoring.kind == "probability":
        _check_calibration(cases, calibration, by_model=study.scored.modelled is not None)
    measured, facts = abstention(cases, calibration, study.settings.coverage)
    if calibration is None:  # separate calibration rows are never rounded
        measured.figures = unrounded(study, measured.figures, "bar")
    return Answer(measured, facts)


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
    refuse_overlap(cases, calibration)


def refuse_overlap(cases: Scored, calibration: Scored) -> None:
    if shared := shared_cases(cases, calibration):
        by_id = cases.identity is not None and calibration.identity is not None
        evidence = "the same --id" if by_id else "the same score, outcome and groups"
        raise DataError(
            f"The calibration rows overlap the audited rows: {shared:,} of them have {evidence}. "
            "A bar cannot be checked on the cases that set it. Give separate rows, or leave out "
            "--calibration to use half of the data."
        )
