"""Would the results hold after retraining?"""

from msgspec.structs import replace

from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


def measure(study: Study) -> Answer:
    def retrain(audit: Audit) -> Audit:
        from report_gen.pipeline.model.refitting import refit  # imports scikit-learn

        modelled = study.scored.modelled
        assert modelled is not None
        figures, facts = refit(
            modelled, study.cases, study.settings, study.progress, audit.findings
        )
        return replace(audit, model=facts, estimates=audit.estimates + figures)

    return Answer(conclude=retrain)
