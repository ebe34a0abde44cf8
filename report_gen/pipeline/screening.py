"""What happens to all figures and tests between measuring and judging."""

from report_gen.analyses import screening
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import Folded
from report_gen.analyses.disclosure.publishing import publishable
from report_gen.analyses.rounded_scores import beyond_rounding
from report_gen.cases import Scored
from report_gen.pipeline.questions.study import Study


def screened(measured: Measured, study: Study, folded: Folded[Scored]) -> Measured:
    figures, comparisons = measured.figures, beyond_rounding(measured.comparisons, folded.rows)
    if side := study.scored.ledger.outcomes_only_for:
        figures = screening.one_sided_figures(figures, side)
        comparisons = screening.one_sided_comparisons(comparisons)
    # Scores that tell a protected group apart are the very thing to report.
    if bands := [c for c in screening.score_bands(folded.rows) if c not in study.protected]:
        comparisons = screening.without_gaps_by(comparisons, bands)
    return publishable(Measured(figures, comparisons), folded)
