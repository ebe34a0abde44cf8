"""The user's rows behind a run's faults, worst first."""

import dataclasses
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from report_gen import arrow
from report_gen.analyses.remedies.rows_at_fault import rows_at_fault
from report_gen.errors import SettingsError
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.roles import named_in
from report_gen.inputs.sources import open_source
from report_gen.inputs.unlabelled import Unlabelled
from report_gen.pipeline.commands import handing_back
from report_gen.pipeline.commands.decide import check_model
from report_gen.pipeline.commands.handing_back import Annotated
from report_gen.pipeline.scored import load_scored
from report_gen.pipeline.sources import Sources, no_progress
from report_gen.results import Audit
from report_gen.settings import load_settings
from report_gen.settings.options import BASELINE

CAUSE, ERROR, SCORE, CLASS = "cause", "model_error", "model_score", "model_class"
_OF_THE_CHALLENGER = "challenger", "challenger_threshold", "challenger_direction"


def errors_file(
    run: Path, audit: Audit, sources: Sources, to: Path, options: Mapping[str, Any]
) -> list[str]:
    """Writes the rows behind the faults, and gives any notices for the user."""
    handing_back.check_target(Path(sources.data), to)
    check_model(run, sources.model)
    found = _errors(audit, sources, options)
    handing_back.write_file(found, to)
    return found.notices


def errors_frame(audit: Audit, sources: Sources, options: Mapping[str, Any], like: Any) -> Any:
    """The rows, taken from `like`, which is the same table; a pandas frame for a path."""
    found = _errors(audit, sources, options)
    for notice in found.notices:
        warnings.warn(notice, stacklevel=3)
    return handing_back.as_frame(found, like)


def _errors(audit: Audit, sources: Sources, options: Mapping[str, Any]) -> Annotated:
    """The table is read as the run read it, so the rows are those that it counted."""
    if not audit.data.has_outcomes:
        raise SettingsError("This run had no outcomes, so it cannot tell which rows were wrong.")
    sources = _completed(sources, audit)
    settings = replace(
        load_settings(options, base=audit.settings), calibration=None, reference=None
    )
    source = open_source(sources.data, settings, named_in(settings))
    source.hold_order()
    sources = dataclasses.replace(sources, data=source)
    if not (sources.joins or positions_of(settings.challenger or "", source.header)):
        settings = replace(settings, **dict.fromkeys(_OF_THE_CHALLENGER))  # it was a fitted one
    scored = load_scored(sources, settings, audit.data.groups, no_progress, audit.date)
    cases = scored.cases
    if cases.outcome is None:
        raise SettingsError(
            f"These rows have no outcomes in {settings.outcome!r}. Give the audited ones."
        )
    assert cases.position is not None
    found = rows_at_fault(cases, audit)
    columns = {
        CAUSE: arrow.from_texts(found.names).take(arrow.from_numpy(found.causes)),
        ERROR: arrow.from_numpy(found.errors.round(12)),
    }
    if audit.model and cases.score is not None:
        columns[SCORE] = arrow.from_numpy(cases.score.take(found.rows))
    if cases.predicted is not None and not settings.prediction:
        codes = cases.predicted.codes.take(found.rows)
        columns[CLASS] = arrow.from_texts(cases.predicted.labels).take(arrow.from_numpy(codes))
    notices = [] if found.names else ["The run found no fault, so there are no rows to list."]
    whole = Unlabelled(source, scored.ledger.rows_read)
    return Annotated(whole, settings, columns, notices, cases.position.take(found.rows))


def _completed(sources: Sources, audit: Audit) -> Sources:
    """With what the run read beside its table to get the scores and the outcomes."""
    recorded = audit.settings
    if recorded.model == BASELINE:
        sources = dataclasses.replace(sources, model=sources.model or BASELINE)
    needed = {"model": recorded.model, "join": ", ".join(recorded.joins), "train": recorded.train}
    given = {"model": sources.model, "join": sources.joins or None, "train": sources.train}
    for option, name in needed.items():
        is_optional = option == "train" and recorded.model != BASELINE
        if name and given[option] is None and not is_optional:
            raise SettingsError(f"The run also read {name}. Give it with --{option}.")
        if given[option] is not None and not name:
            raise SettingsError(f"The run did not use --{option}. Leave it out.")
    return dataclasses.replace(sources, calibration=None, reference=None)
