"""Would the results hold after retraining?"""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit
from report_gen.stats.arrays import Floats

if TYPE_CHECKING:
    from report_gen.pipeline.model.scoring import Modelled
    from report_gen.pipeline.model.variants import Variants

_FITTED: WeakKeyDictionary[Modelled, Variants] = WeakKeyDictionary()


def measure(study: Study) -> Answer:
    from report_gen.pipeline.model import refitting  # imports scikit-learn

    modelled, settings = study.scored.modelled, study.settings
    assert modelled is not None

    def retrain(audit: Audit) -> Audit:
        if reason := refitting.obstacle(modelled, settings):
            return replace(audit, model=refitting.without_refits(modelled.facts, reason))
        variants = _variants(study, modelled)
        figures, facts = refitting.repeat_splits(
            modelled, variants.facts, study.scored.cases, audit.findings, settings, study.progress
        )
        return replace(audit, model=facts, estimates=audit.estimates + figures + variants.figures)

    return Answer(conclude=retrain)


def own_model_scores(study: Study) -> dict[str, Floats]:
    """By group column, `Variants.own_scores`. Empty where the model cannot be refitted."""
    if (modelled := study.scored.modelled) is None:
        return {}
    from report_gen.pipeline.model.refitting import obstacle  # imports scikit-learn

    return {} if obstacle(modelled, study.settings) else _variants(study, modelled).own_scores


def _variants(study: Study, modelled: Modelled) -> Variants:
    """Fitted once, for whichever question asks first."""
    from report_gen.pipeline.model.variants import fit_variants

    if modelled not in _FITTED:
        _FITTED[modelled] = fit_variants(modelled, study.settings, study.progress)
    return _FITTED[modelled]
