"""Where could the cut-off be, and at what price?"""

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.cutoffs.options import cutoffs
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Estimate, Figure
from report_gen.stats.cutoffs import nearly


def measure(study: Study) -> Answer:
    figures, options = cutoffs(study.cases, study.settings, study.scored.ledger.outcomes_only_for)
    return Answer(Measured(unrounded(study, figures, "threshold")), options)


def unrounded(study: Study, figures: list[Figure], metric: str) -> list[Figure]:
    """Makes a cut-off or a bar that was found on an engine's rounded scores fit for real ones.

    The real scores just below a cut-off are not known, so it is printed to about six digits.
    """
    if not (rounding := study.scored.ledger.rounding):
        return figures
    from report_gen.inputs.warehouse.unrounding import for_unrounded_scores

    scoring = study.cases.scoring
    figures = for_unrounded_scores(figures, (metric,), rounding.steps, scoring)
    edges = (f.value for f in figures if isinstance(f, Estimate) and f.metric == "threshold")
    return [
        replace(f, value=scoring.sign * nearly(scoring.sign * next(edges)))
        if isinstance(f, Estimate) and f.metric == "printed_threshold"
        else f
        for f in figures
    ]
