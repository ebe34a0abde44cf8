"""What changed since the earlier periods?"""

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.pipeline.history.months import follow_findings, measure_months
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


def measure(study: Study) -> Answer:
    months = measure_months(study.scored, study.earlier, study.settings)
    assert months is not None

    def follow(audit: Audit) -> Audit:
        history, by_month = follow_findings(months, audit.findings, audit.estimates, study.settings)
        return replace(audit, history=history, estimates=audit.estimates + by_month)

    return Answer(Measured([], months.comparisons), conclude=follow)
