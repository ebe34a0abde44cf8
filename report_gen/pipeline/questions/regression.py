"""The questions that a model of amounts is asked in its own way."""

from functools import partial

from msgspec.structs import replace

from report_gen.analyses.tasks.regression import groups, intervals
from report_gen.analyses.volume import volume
from report_gen.cases import Amounts, Estimated
from report_gen.pipeline.questions.abstention import refuse_overlap
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results.tasks.regression import Tolerance


def measure_groups(study: Study) -> Answer:
    cases, tolerance = _amounts(study), study.settings.tolerance
    measured, skipped = groups.by_group(cases, Tolerance.parse(tolerance) if tolerance else None)
    measured += groups.by_estimate(cases)
    measured += groups.by_outcome(cases)
    return Answer(measured, conclude=partial(replace, pairs_skipped=skipped))


def measure_intervals(study: Study) -> Answer:
    cases, calibration, coverage = (
        _amounts(study),
        study.scored.calibration,
        study.settings.coverage,
    )
    if cases.lower is not None:
        return Answer(*intervals.own_intervals(cases, coverage))
    assert calibration is None or isinstance(calibration, Amounts)
    if calibration is not None:
        refuse_overlap(cases, calibration)
    return Answer(*intervals.conformal_intervals(cases, calibration, coverage))


def measure_estimates(study: Study) -> Answer:
    """All that can be said before the outcomes are known."""
    cases = study.scored.cases
    assert isinstance(cases, Estimated)
    return Answer() if cases.outcome is not None else Answer(volume(cases))


def _amounts(study: Study) -> Amounts:
    assert isinstance(study.scored.cases, Amounts)
    return study.scored.cases
