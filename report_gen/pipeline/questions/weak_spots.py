"""Does the model fail in a slice that no named group shows?"""

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.checks.weak_spots import confirmed
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


def measure(study: Study) -> Answer:
    from report_gen.analyses.weak_spots.search import search  # scipy.sparse is slow to load

    comparisons, candidates = search(study.cases, study.settings.sizes)

    def keep_confirmed(audit: Audit) -> Audit:
        findings, searched = confirmed(audit.findings, candidates, study.settings.sizes)
        return replace(audit, findings=findings, search=searched)

    return Answer(Measured([], comparisons), conclude=keep_confirmed)
