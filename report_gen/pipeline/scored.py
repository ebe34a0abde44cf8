"""From the user's sources to scored cases."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from report_gen import inputs
from report_gen.cases import Loaded, Rows, Scored, positives_in
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.clean.unknown import carried_over
from report_gen.inputs.unlabelled import Unlabelled, load_unlabelled
from report_gen.pipeline.populations import audited_population, in_grade_order, scored_parts
from report_gen.pipeline.side_tables import refuse_another_scale, refuse_misread_reference
from report_gen.pipeline.sources import Progress, Sources
from report_gen.pipeline.unused_options import warn_of_unused
from report_gen.results import FEWEST_SHOWN, Audit, GroupIdentity, Ledger, Scoring
from report_gen.results.period import Period
from report_gen.results.questions.history import Mismatch
from report_gen.scoring import choose_scoring, kind_of, to_scored
from report_gen.settings import Settings

if TYPE_CHECKING:
    from report_gen.pipeline.model.scoring import Modelled


@dataclass(frozen=True)
class AuditInput:
    """A population is every case that the model scored, outcome or not. Where none lacks one, it
    is the very object that holds the cases."""

    cases: Scored
    """Those of the audited period that have an outcome, or all of them where none has."""
    ledger: Ledger
    population: Scored
    calibration: Scored | None = None
    earlier: Scored | None = None
    earlier_population: Scored | None = None
    later: Scored | None = None
    """Under --outcome-lag: the population of the periods after the audited one."""
    reference: Scored | None = None
    reference_population: Scored | None = None
    reference_ledger: Ledger | None = None
    modelled: Modelled | None = None
    """Where a model gave the scores: what refitting it needs."""
    unlike: Mapping[str, Mismatch] = field(default_factory=dict)
    """The earlier and later periods that cannot be compared, and why."""
    incomplete: frozenset[str] = frozenset()
    """Those that the table covers only in part."""


def load_scored(
    sources: Sources,
    settings: Settings,
    known: Sequence[GroupIdentity],
    progress: Progress,
    day: datetime.date | None = None,
) -> AuditInput:
    modelled, given = None, settings
    if sources.challenger is not None:
        settings = msgspec.structs.replace(settings, challenger=None)
    if sources.model is None:
        loaded, calibration, reference = _load_tables(sources, settings, known, day)
        scoring = _choose_scoring(loaded, settings)
        unlike = _on_another_scale(loaded, scoring, settings)
        refuse_another_scale(calibration, "calibration", scoring, settings)
        refuse_another_scale(reference.rows if reference else None, "reference", scoring, settings)
    else:
        from report_gen.pipeline.model.scoring import load_modelled  # imports scikit-learn

        progress("Scoring with the model", 0, 1)
        modelled = load_modelled(sources, settings, known, day)
        loaded, calibration, reference = modelled.loaded, modelled.calibration, modelled.reference
        scoring, unlike = modelled.scoring, dict.fromkeys(modelled.unscored_months, "features")
        if scoring.top:
            scoring = _choose_scoring(loaded, settings, scoring.kind == "probability")
    _check_sizes(loaded, reference, settings)
    if reference:
        refuse_misread_reference(reference.rows, loaded.rows, scoring)
    warn_of_unused(given, scoring, loaded.ledger)
    own = scored_parts(loaded, scoring)
    sample = scored_parts(reference, scoring) if reference else None
    tables: dict[str, Any] = in_grade_order(
        {
            "cases": own.cases,
            "population": own.population,
            "earlier": own.earlier,
            "earlier_population": own.earlier_population,
            "later": own.later,
            "reference": sample.cases if sample else None,
            "reference_population": sample.population if sample else None,
        }
    )
    return AuditInput(
        **tables,
        ledger=own.ledger,
        calibration=_for_calibration(calibration, scoring) if own.cases.outcome else None,
        reference_ledger=sample.ledger if sample else None,
        modelled=modelled,
        unlike=unlike,
        incomplete=loaded.incomplete,
    )


def _load_tables(
    sources: Sources, settings: Settings, known: Sequence[GroupIdentity], day: datetime.date | None
) -> tuple[Loaded, Rows | None, Loaded | None]:
    """The audited table, the calibration rows and the reference."""
    load = partial(inputs.load, settings=settings, joins=sources.joins, day=day)
    loaded = load(sources.data, known=known, features=settings.features)
    if sources.challenger is not None:
        from report_gen.pipeline.model.challenger import with_challenger  # imports scikit-learn

        rows = with_challenger(loaded.rows, loaded.ledger, sources, settings, known, day)
        loaded = replace(loaded, rows=rows)
    calibration = reference = None
    if sources.calibration is not None:
        calibration = load(sources.calibration, role="calibration", like=loaded.ledger).rows
    if sources.reference is not None:
        reference = load(
            sources.reference, role="reference", like=loaded.ledger, features=settings.features
        )
    return loaded, calibration, reference


def _choose_scoring(loaded: Loaded, settings: Settings, probability: bool | None = None) -> Scoring:
    of_task = msgspec.structs.replace(settings, task=loaded.ledger.task)
    return choose_scoring(
        loaded.rows, of_task, probability=probability, population=audited_population(loaded)
    )


def _check_sizes(loaded: Loaded, reference: Loaded | None, settings: Settings) -> None:
    if (cases := int(loaded.rows.count.sum())) < FEWEST_SHOWN:
        raise DataError(
            f"An audit needs {FEWEST_SHOWN} cases or more, and this one has {cases}: figures of so "
            "few would give the rows away. Give it more rows, or a fuller --period."
        )
    if reference is None:
        return
    if (cases := int(reference.rows.count.sum())) < FEWEST_SHOWN:
        raise DataError(f"--reference needs {FEWEST_SHOWN} cases or more, and has {cases}.")
    if settings.outcome and not (loaded.rows.outcome or reference.rows.outcome):
        raise SettingsError(
            f"Neither the audited table nor the reference has outcomes in {settings.outcome!r} "
            "(--outcome). Check the name, bring the outcomes in with --join, or leave the option "
            "out to audit the decisions alone."
        )


def _for_calibration(rows: Rows | None, scoring: Scoring) -> Scored | None:
    if rows is None:
        return None
    if rows.score is None and rows.class_scores is None:
        needed = "--class-score" if scoring.task == "multiclass" else "--score"
        raise SettingsError(f"--calibration sets a bar on scores, so it needs {needed} or --model.")
    if scoring.task == "binary" and scoring.threshold is None and rows.prediction is None:
        # With --prediction there is no threshold to apply, and the bar reads only their scores.
        rows = replace(rows, prediction=positives_in(rows))
    return to_scored(rows, scoring)


def _on_another_scale(loaded: Loaded, scoring: Scoring, settings: Settings) -> dict[str, Mismatch]:
    """The periods whose own audit would have found another kind of score."""
    rows, audited = loaded.everyone or loaded.earlier, loaded.ledger.period
    if rows is None or rows.score is None or audited is None or scoring.task != "binary":
        return {}
    periods = rows.periods(Period.parse(audited).unit)
    return {
        period: "scale"
        for code, period in enumerate(periods.labels if periods else ())
        if period != audited
        and periods
        and rows.count[own := periods.codes == code].sum() >= FEWEST_SHOWN
        and kind_of(rows.score[own], settings) != scoring.kind
    }


def load_new_rows(
    data: Any, settings: Settings, audit: Audit, *, groups: Sequence[str], model: Any = None
) -> Unlabelled:
    """Rows without outcomes, scored by `model` (a path or the object) or by their own column."""
    settings = carried_over(audit.settings, settings)
    if model is not None:
        from report_gen.pipeline.model.new_rows import score_new_rows  # imports scikit-learn

        return score_new_rows(data, settings, audit, groups, model)
    predicts = settings.class_scores or (settings.prediction and audit.data.task != "binary")
    if audit.model and not (settings.score or predicts):
        raise SettingsError(
            "This run's scores came from a model. Name a column of its scores with --score"
            + ("." if audit.model.baseline else ", or give its file with --model.")
        )
    # The run settled the scale, whatever the range of these few rows.
    rank_only = audit.scoring.kind == "score"
    settings = msgspec.structs.replace(settings, model=None, rank_only=rank_only)
    return load_unlabelled(data, settings, known=audit.data.groups, groups=groups, like=audit.data)
