"""The questions that a model of several classes is asked in its own way."""

from functools import partial

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.multiclass.classes import by_class, confusions, predicted_mix
from report_gen.analyses.tasks.multiclass.performance import by_confidence, by_group
from report_gen.analyses.tasks.multiclass.sets import class_sets
from report_gen.cases import ClassCases, Classified
from report_gen.pipeline.questions.abstention import refuse_overlap
from report_gen.pipeline.questions.study import Answer, Study


def measure_groups(study: Study) -> Answer:
    cases = study.scored.cases
    assert isinstance(cases, Classified)
    if not isinstance(cases, ClassCases):
        return Answer(Measured(predicted_mix(cases)))
    measured, skipped = by_group(cases, study.watched.reduce)
    measured += by_confidence(cases)
    measured.figures += by_class(cases) + confusions(cases)
    return Answer(measured, conclude=partial(replace, pairs_skipped=skipped))


def measure_sets(study: Study) -> Answer:
    cases, setting = study.scored.cases, study.scored.calibration
    assert isinstance(cases, ClassCases)
    assert setting is None or isinstance(setting, ClassCases)
    if setting is not None:
        refuse_overlap(cases, setting)
    return Answer(*class_sets(cases, setting, study.settings.coverage))
