"""Does the model fail in a slice that no named group shows?"""

from functools import partial

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.multiclass.performance import as_of_classes
from report_gen.analyses.tasks.multiclass.views import top_class
from report_gen.cases import Amounts, ClassCases
from report_gen.checks.weak_spots import confirmed
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


def measure(study: Study) -> Answer:
    # scipy.sparse is slow to load
    from report_gen.analyses.tasks.binary.weak_spots.half import BinaryHalf
    from report_gen.analyses.tasks.regression.weak_spots import AmountsHalf
    from report_gen.analyses.weak_spots.search import search

    cases, sizes = study.scored.cases, study.settings.sizes
    if isinstance(cases, Amounts):
        comparisons, candidates = search(cases, partial(AmountsHalf, sizes=sizes))
        unseen = "relative_bias", sizes.rate
    else:
        binary = top_class(cases) if isinstance(cases, ClassCases) else study.cases
        comparisons, candidates = search(binary, partial(BinaryHalf, sizes=sizes))
        if isinstance(cases, ClassCases):
            spots = (replace(s, observed=as_of_classes(s.observed)) for s in candidates.spots)
            candidates = replace(candidates, spots=tuple(spots))
        unseen = "auc", sizes.auc

    def keep_confirmed(audit: Audit) -> Audit:
        findings, searched = confirmed(audit.findings, candidates, *unseen)
        return replace(audit, findings=findings, search=searched)

    return Answer(Measured([], comparisons), conclude=keep_confirmed)
