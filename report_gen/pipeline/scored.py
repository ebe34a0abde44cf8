"""From the user's sources to scored cases."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import msgspec

from report_gen import inputs
from report_gen.cases import Cases, Rows, positives_in
from report_gen.errors import DataError, SettingsError
from report_gen.pipeline.sources import Progress, Sources
from report_gen.results import FEWEST_SHOWN, Audit, GroupIdentity, Ledger, Scoring
from report_gen.results.history import Difference
from report_gen.scoring import DEFAULT_THRESHOLD, choose_scoring, to_cases
from report_gen.settings import Settings

if TYPE_CHECKING:
    from report_gen.pipeline.model.scoring import Modelled


@dataclass(frozen=True)
class AuditInput:
    cases: Cases
    ledger: Ledger
    calibration: Cases | None = None
    earlier: Cases | None = None
    modelled: Modelled | None = None
    """Where a model gave the scores: what refitting it needs."""
    unlike: Mapping[str, Difference] = field(default_factory=dict)
    """The months of `earlier` that cannot be compared, and why."""


def load_scored(
    sources: Sources,
    settings: Settings,
    known: Sequence[GroupIdentity],
    progress: Progress,
    day: datetime.date | None = None,
) -> AuditInput:
    modelled = calibration = None
    if sources.model is None:
        loaded = inputs.load(sources.data, settings, known=known, day=day)
        scoring = choose_scoring(loaded.rows, settings)
        unlike: dict[str, Difference] = dict.fromkeys(
            _on_another_scale(loaded.earlier, scoring, settings), "scale"
        )
        if sources.calibration is not None:
            known = loaded.ledger.groups
            calibration = inputs.load(
                sources.calibration, settings, role="calibration", known=known
            ).rows
    else:
        from report_gen.pipeline.model.scoring import load_modelled  # imports scikit-learn

        progress("Scoring with the model", 0, 1)
        modelled = load_modelled(sources, settings, known, day)
        loaded, scoring, calibration = modelled.loaded, modelled.scoring, modelled.calibration
        unlike = dict.fromkeys(modelled.unscored_months, "features")
    if (cases := int(loaded.rows.count.sum())) < FEWEST_SHOWN:
        raise DataError(
            f"An audit needs {FEWEST_SHOWN} cases or more, and this one has {cases}: figures of so "
            "few would give the rows away. Give it more rows, or a fuller --period."
        )
    if calibration and calibration.score is None:
        raise SettingsError("--calibration sets a bar on scores, so it needs --score or --model.")
    if calibration and scoring.threshold is None:
        # With --prediction there is no cut-off to apply, and the bar reads only their scores.
        calibration = replace(calibration, prediction=positives_in(calibration))
    return AuditInput(
        to_cases(loaded.rows, scoring),
        loaded.ledger,
        to_cases(calibration, scoring) if calibration else None,
        to_cases(loaded.earlier, scoring) if loaded.earlier else None,
        modelled,
        unlike,
    )


def _on_another_scale(earlier: Rows | None, scoring: Scoring, settings: Settings) -> list[str]:
    """The months whose own audit would have found another kind of score."""
    if earlier is None or earlier.month is None or earlier.score is None:
        return []
    bare = Rows(outcome=earlier.outcome, count=earlier.count, score=earlier.score)
    any_cut = msgspec.structs.replace(settings, threshold=DEFAULT_THRESHOLD, top=None)
    return [
        month
        for code, month in enumerate(earlier.month.labels)
        if (rows := bare.take(earlier.month.codes == code)).count.sum() >= FEWEST_SHOWN
        and choose_scoring(rows, any_cut).kind != scoring.kind
    ]


def load_new_rows(
    data: Any, settings: Settings, audit: Audit, *, groups: Sequence[str], model: Any = None
) -> inputs.Unlabelled:
    """Rows without outcomes, scored by `model` (a path or the object) or by their own column."""
    if model is not None:
        from report_gen.pipeline.model.scoring import score_new_rows  # imports scikit-learn

        return score_new_rows(data, settings, audit, groups, model)
    if audit.model and not settings.score:
        raise SettingsError(
            "This run's scores came from a model. Name a column of its scores with --score"
            + ("." if audit.model.baseline else ", or give its file with --model.")
        )
    settings = msgspec.structs.replace(settings, model=None)
    return inputs.load_unlabelled(data, settings, known=audit.data.groups, groups=groups)
