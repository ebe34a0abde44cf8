"""Where are the scores at fault, and what lies behind the other flagged findings?"""

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.binary.causes.diagnosis import diagnose
from report_gen.analyses.tasks.binary.causes.faults import find_faults
from report_gen.analyses.tasks.multiclass.causes import diagnosis as of_classes
from report_gen.analyses.tasks.multiclass.causes.faults import find_faults as find_class_faults
from report_gen.analyses.tasks.regression.causes import diagnosis as of_amounts
from report_gen.analyses.tasks.regression.causes.faults import find_faults as find_biases
from report_gen.cases import Amounts, ClassCases
from report_gen.errors import SettingsError
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit
from report_gen.results.sorting_causes import Diagnosis, sort_into_causes
from report_gen.settings.protected import is_among


def measure(study: Study) -> Answer:
    for name in study.settings.not_protected:
        if not is_among(name, study.columns):
            raise SettingsError(
                f"--not-protected {name} is not a group, searched or feature column of this audit."
            )
    if study.offers("binary") and study.offers("score"):
        return _of_yes_and_no(study)
    if isinstance(study.scored.cases, Amounts):
        return _of_amounts(study, study.scored.cases)
    if isinstance(study.scored.cases, ClassCases) and study.offers("class-probability"):
        return _of_classes(study, study.scored.cases)
    return Answer(conclude=lambda audit: with_causes(study, audit))


def with_causes(study: Study, audit: Audit, diagnosis: Diagnosis | None = None) -> Audit:
    protected, yes_is = study.protected, study.settings.yes_is
    causes = sort_into_causes(audit.findings, audit.scoring.kind, protected, yes_is, diagnosis)
    return replace(audit, causes=causes, protected=protected)


def _of_yes_and_no(study: Study) -> Answer:
    faults = find_faults(study.cases, study.settings.sizes)

    def conclude(audit: Audit) -> Audit:
        spots = audit.search.spots if audit.search else ()
        diagnosis, correction = diagnose(faults, audit.findings, spots, study.protected)
        return replace(with_causes(study, audit, diagnosis), correction=correction)

    return Answer(Measured([], faults.comparisons), conclude=conclude)


def _of_amounts(study: Study, cases: Amounts) -> Answer:
    faults, own = find_biases(cases, study.settings.sizes), cases.lower is not None

    def conclude(audit: Audit) -> Audit:
        spots = audit.search.spots if audit.search else ()
        diagnosis, correction = of_amounts.diagnose(faults, audit.findings, spots, own=own)
        return replace(with_causes(study, audit, diagnosis), correction=correction)

    return Answer(Measured([], faults.comparisons), conclude=conclude)


def _of_classes(study: Study, cases: ClassCases) -> Answer:
    faults = find_class_faults(cases, study.settings.sizes)

    def conclude(audit: Audit) -> Audit:
        diagnosis, correction = of_classes.diagnose(faults, audit)
        audit = with_causes(study, audit, diagnosis)
        causes = tuple(map(of_classes.of_confidence, audit.causes))
        return replace(audit, causes=causes, correction=correction)

    return Answer(Measured([], faults.comparisons), conclude=conclude)
