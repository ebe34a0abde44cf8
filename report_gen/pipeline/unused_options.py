"""Options that these scores, or the lack of a model, leave nothing to work on."""

import logging

from report_gen.inputs.outcomes.task import given_flags
from report_gen.results import Ledger, Scoring
from report_gen.settings import Settings

log = logging.getLogger("report_gen")


def warn_of_unused(settings: Settings, scoring: Scoring, ledger: Ledger) -> None:
    """They are not refused, as one settings file may serve several tables."""
    money = "" if settings.challenger else "value_per_positive cost_per_yes"
    lacks = {
        "a model": (not settings.model, "model_positive splits"),
        "scores": (scoring.kind == "decision", f"rank_only target_recall {money}"),
        "probabilities": (scoring.kind in ("decision", "score", "class"), "coverage calibration"),
        "outcomes": (not ledger.has_outcomes, "coverage lower upper"),
    }
    for lack, (holds, keys) in lacks.items():
        if holds and (flags := given_flags(keys.split(), settings)):
            log.warning("Without %s, this audit does not use %s.", lack, ", ".join(flags))
