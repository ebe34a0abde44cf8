"""Does the model fail in a slice that no named group shows?"""

from functools import partial

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.checks.weak_spots import confirmed
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


def measure(study: Study) -> Answer:
    # scipy.sparse is slow to load
    from report_gen.analyses.weak_spots.binary import BinaryHalf
    from report_gen.analyses.weak_spots.search import search

    comparisons, candidates = search(study.cases, partial(BinaryHalf, sizes=study.settings.sizes))

    def keep_confirmed(audit: Audit) -> Audit:
        findings, searched = confirmed(audit.findings, candidates, study.settings.sizes)
        return replace(audit, findings=findings, search=searched)

    return Answer(Measured([], comparisons), conclude=keep_confirmed)
