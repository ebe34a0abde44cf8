"""What the model is, and what refitting it shows."""

from collections.abc import Sequence

from report_gen.analyses.measured import Measured
from report_gen.pipeline.scored import Scored
from report_gen.pipeline.sources import Progress
from report_gen.results import Finding
from report_gen.results.model import ModelFacts
from report_gen.settings import Settings


def measure_model(
    scored: Scored, settings: Settings, progress: Progress, findings: Sequence[Finding] = ()
) -> tuple[Measured, ModelFacts | None]:
    """`findings` are tried again on each split. No comparison is added to those already judged."""
    if scored.modelled is None:
        return Measured(), None
    from report_gen.pipeline.refitting import refit  # imports scikit-learn

    figures, facts = refit(scored.modelled, scored.cases, settings, progress, findings)
    return Measured(figures), facts
