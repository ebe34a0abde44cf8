"""The questions that a model of several classes is asked in its own way."""

from functools import partial

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.multiclass.classes import by_class, confusions, predicted_mix
from report_gen.analyses.tasks.multiclass.performance import by_confidence, by_group
from report_gen.analyses.tasks.multiclass.remedies import ClassTrials
from report_gen.analyses.tasks.multiclass.sets import class_sets
from report_gen.cases import ClassCases, Classified
from report_gen.pipeline.questions.abstention import refuse_overlap
from report_gen.pipeline.questions.refits import own_model_scores
from report_gen.pipeline.questions.remedies import described_by
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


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


def measure_remedies(study: Study) -> Answer:
    def try_remedies(audit: Audit) -> Audit:
        cases = study.scored.cases
        assert isinstance(cases, ClassCases)
        trials, mistakes = ClassTrials(cases, audit), None
        if cases.search or cases.features is not None:
            mistakes = trials.marks(described_by(study, trials.bench.folds))
        return replace(audit, remedies=trials.remedies(own_model_scores(study)), mistakes=mistakes)

    return Answer(conclude=try_remedies)
