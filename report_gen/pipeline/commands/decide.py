"""Apply a finished run to new rows, and hand them back with one more column."""

import os
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from report_gen.analyses.recommending import ANSWERS, Choice, check_request, recommend
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.unlabelled import Unlabelled, with_numbers
from report_gen.pipeline.run import file_input
from report_gen.pipeline.scored import load_new_rows
from report_gen.publish import disk, tables
from report_gen.publish.manifest import MANIFEST, Manifest, refuse_run_folder
from report_gen.results import Audit
from report_gen.settings import Settings

__all__ = ["Choice", "check_model", "decide_file", "decide_frame"]

COLUMN = "recommendation"


def decide_file(
    run: Path,
    data: Path,
    to: Path,
    settings: Settings,
    choice: Choice,
    model: Any = None,
) -> list[str]:
    """Gives what the user should be told about rows that were not treated as asked."""
    suffix = tables.suffix_of(to.name)
    _check_target(data.expanduser(), to)
    check_model(run, model)
    rows, answers, notices = _decide(Audit.load(run), data, settings, choice, model)
    table = with_numbers(rows, settings) if suffix in tables.TYPED else rows.table
    dialect = (d.separator, d.encoding, d.line_end) if (d := rows.dialect) else ()
    content = tables.encode(table.append_column(COLUMN, answers), suffix, *dialect)
    if not os.path.lexists(to):
        disk.replace_file(to, content)
    elif not (to.is_file() and to.read_bytes() == content):
        raise SettingsError(f"{to} already exists. Remove it, or give --to another name.")
    return notices


def decide_frame(
    audit: Audit,
    data: Any,
    settings: Settings,
    choice: Choice,
    model: Any = None,
) -> Any:
    """A frame of the kind that was given; a pandas one for a path."""
    if hasattr(data, "collect_schema"):
        data = data.lazy().collect()  # once, as a lazy frame may order its rows anew each time
    rows, answers, notices = _decide(audit, data, settings, choice, model)
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
    if isinstance(data, str | os.PathLike):
        return with_numbers(rows, settings).append_column(COLUMN, answers).to_pandas()
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        return data.assign(**{COLUMN: answers.to_numpy(zero_copy_only=False)})
    if (polars := sys.modules.get("polars")) and isinstance(data, polars.DataFrame):
        return data.with_columns(polars.Series(COLUMN, answers))
    return rows.table.append_column(COLUMN, answers)


def _decide(
    audit: Audit, data: Any, settings: Settings, choice: Choice, model: Any
) -> tuple[Unlabelled, pa.Array, list[str]]:
    audited = [identity.column for identity in audit.data.groups]
    if choice.per_group is not None and (places := positions_of(choice.per_group, audited)):
        choice = replace(choice, per_group=audited[places[0]])
    check_request(audit, choice)
    groups = [] if choice.per_group is None else [choice.per_group]
    rows = load_new_rows(data, settings, audit, groups=groups, model=model)
    if COLUMN in rows.table.column_names:
        raise DataError(f"The new rows already have a column {COLUMN!r}. Rename or remove it.")
    assert rows.score is not None
    found = recommend(audit, rows.score, rows.groups[0] if groups else None, choice)
    return rows, pa.array(ANSWERS).take(found.answers), found.notices


def _check_target(data: Path, to: Path) -> None:
    is_input = to.exists() and data.exists() and to.samefile(data)
    if is_input or to.resolve().is_relative_to(data.resolve()):
        raise SettingsError(f"--to {to} would change the input. Give it another name.")
    refuse_run_folder(to)


def check_model(run: Path, model: Any) -> None:
    """Cut-offs belong to one model's scores. Comes first, as loading a pickle runs its code."""
    folder = run if run.is_dir() else run.parent
    if (given := file_input(model)) and (folder / MANIFEST).exists():
        audited = Manifest.load(folder).inputs.get("model")
        if audited and audited.sha256 != given.sha256:
            raise DataError(
                f"{given.name} is not the file that was audited as {audited.name}. "
                "Give that one, or audit this model first."
            )
