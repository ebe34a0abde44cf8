"""Where could the cut-off be, and at what price?"""

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.cutoffs.options import cutoffs
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Figure

THRESHOLDS = ("threshold", "printed_threshold")


def measure(study: Study) -> Answer:
    figures, options = cutoffs(study.cases, study.settings, study.scored.ledger.outcomes_only_for)
    return Answer(Measured(unrounded(study, figures, *THRESHOLDS)), options)


def unrounded(study: Study, figures: list[Figure], *metrics: str) -> list[Figure]:
    """Makes a cut-off or a bar that was found on an engine's rounded scores fit for real ones."""
    if rounding := study.scored.ledger.rounding:
        from report_gen.inputs.warehouse.unrounding import for_unrounded_scores

        return for_unrounded_scores(figures, metrics, rounding.steps, study.cases.scoring)
    return figures
