"""Apply a finished run to new rows, and hand them back with its answers."""

import dataclasses
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from report_gen import arrow
from report_gen.analyses.deciding.answers import ANSWERS, answer
from report_gen.analyses.deciding.request import Choice
from report_gen.analyses.deciding.rule import rule_for
from report_gen.cases import Rows
from report_gen.declarations import Task
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.clean.amounts import read_counts
from report_gen.inputs.clean.period import month_column
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.dates import read_days
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.unlabelled import Unlabelled
from report_gen.pipeline.commands import decide_multiclass, decide_regression, handing_back
from report_gen.pipeline.commands.handing_back import COLUMN, CORRECTED, Annotated
from report_gen.pipeline.run import file_input
from report_gen.pipeline.scored import load_new_rows
from report_gen.publish.manifest import MANIFEST, Manifest
from report_gen.results import Audit
from report_gen.settings import Settings

__all__ = ["Choice", "check_model", "decide_file", "decide_frame"]

_ONE_SCORE = "This rule decides by one score. Name its column with --score."


def decide_file(
    run: Path,
    audit: Audit,
    data: Path,
    to: Path,
    settings: Settings,
    choice: Choice,
    model: Any = None,
) -> list[str]:
    """Writes the decided rows. Gives notices about those that were not treated as asked."""
    handing_back.check_target(data, to)
    check_model(run, model)
    decided = _decide(audit, data, settings, choice, model)
    handing_back.write_file(decided, to)
    return decided.notices


def decide_frame(
    audit: Audit, data: Any, settings: Settings, choice: Choice, model: Any = None
) -> Any:
    """A frame of the kind that was given, which is not lazy; a pandas one for a path."""
    decided = _decide(audit, data, settings, choice, model)
    for notice in decided.notices:
        warnings.warn(notice, stacklevel=3)
    return handing_back.as_frame(decided, data)


def _decide(audit: Audit, data: Any, settings: Settings, choice: Choice, model: Any) -> Annotated:
    audited = [identity.column for identity in audit.data.groups]
    if choice.per_group is not None and (places := positions_of(choice.per_group, audited)):
        choice = choice._replace(per_group=audited[places[0]])
    if settings.top and not audit.scoring.top:
        raise SettingsError(
            "--top changes the budget of a run that has one. Audit with --top first."
        )
    task = audit.scoring.task
    if task != "multiclass" and settings.class_scores:
        raise SettingsError(_ONE_SCORE)
    if task != "binary" and choice.chooses_cutoff:
        raise SettingsError(
            "--per-group, --assured and --flagged-only choose a cut-off, and a model of amounts or "
            "classes has none. To correct what it says of a group, give --remedy recalibrate."
        )
    if task != "binary" and not audit.data.has_outcomes:
        raise SettingsError("This run had no outcomes, so it has nothing to add to new rows.")
    says = settings.score or settings.class_scores or (task != "binary" and settings.prediction)
    if model is not None and audit.model and says:
        raise SettingsError("Give --model or a column of what it said, not both.")
    return DECIDERS[task](audit, data, settings, choice, model)


def _yes_or_no(
    audit: Audit, data: Any, settings: Settings, choice: Choice, model: Any
) -> Annotated:
    rule = rule_for(audit, choice, by_model=model is not None)
    if not rule.by_prediction:
        if settings.prediction != audit.settings.prediction:
            raise SettingsError(_ONE_SCORE)
        settings = replace(settings, prediction=None)
    if rule.by_challenger:
        model = None
        if settings.score == audit.settings.score:
            settings = replace(settings, score=audit.settings.challenger)
    if rule.by_challenger and choice.challenger is not None:
        from report_gen.pipeline.model.new_rows import challenge_new_rows  # imports scikit-learn

        new = challenge_new_rows(data, settings, audit, choice.challenger)
    else:
        new = load_new_rows(data, settings, audit, groups=rule.columns, model=model)
    found = answer(audit, rule, _as_rows(new, settings), settings.top, new.undecided)
    columns = {} if found.corrected is None else {CORRECTED: arrow.with_nulls(found.corrected)}
    columns[COLUMN] = arrow.from_texts(ANSWERS).take(arrow.from_numpy(found.answers))
    return Annotated(new, settings, columns, found.notices)


DECIDERS: dict[Task, Callable[[Audit, Any, Settings, Choice, Any], Annotated]] = {
    "binary": _yes_or_no,
    "multiclass": decide_multiclass.classes,
    "regression": decide_regression.estimates,
}


def _as_rows(new: Unlabelled, settings: Settings) -> Rows:
    """The new rows. For a budget they have the run's --count and --date, if those are there."""
    source = new.source

    def cells(name: str | None) -> Cells | None:
        places = positions_of(name, source.header) if name and settings.top else []
        if not (name and places):
            return None
        return Cells(name, source.read(places[:1])[0], source.title, source.place)

    rows = new.as_rows()
    if counts := cells(settings.count):
        rows = dataclasses.replace(rows, count=read_counts(counts, settings))
    if days := cells(settings.date):
        rows = dataclasses.replace(rows, month=month_column(days.name, read_days(days, settings)))
    return rows


def check_model(run: Path, model: Any) -> None:
    """Refuses another file than the audited model, before loading it could run its code."""
    folder = run if run.is_dir() else run.parent
    if (given := file_input(model)) and (folder / MANIFEST).exists():
        audited = Manifest.load(folder).inputs.get("model")
        if audited and audited.sha256 != given.sha256:
            raise DataError(
                f"{given.name} is not the file that was audited as {audited.name}. "
                "Give that one, or audit this model first."
            )
