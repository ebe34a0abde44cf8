"""Each column as read becomes its field of `Rows`, by its role. No row is left out yet."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from report_gen.cases import Column, Rows, array_of
from report_gen.declarations import Task
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.clean import accounting, amounts, bands, keys, unknown
from report_gen.inputs.clean.groups import Grouped, Presence, read_groups, read_searched
from report_gen.inputs.outcomes import binary, multiclass, regression
from report_gen.inputs.outcomes.reading import ParsedOutcome
from report_gen.inputs.outcomes.task import settle_task
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.dates import Days
from report_gen.inputs.parse.text import quoted
from report_gen.inputs.roles import ROLES, Request
from report_gen.inputs.table import RawTable
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags

_TASKS: dict[Task, Callable[[RawTable, Request, Column | None], ParsedOutcome]] = {
    "binary": binary.read,
    "multiclass": multiclass.read,
    "regression": regression.read,
}
_PARSERS: dict[str, Callable[[list[Cells], Settings], Any]] = {
    "count": lambda cells, settings: amounts.read_counts(cells[0], settings),
    "weight": lambda cells, settings: amounts.read_weights(cells[0], settings),
    "keys": lambda cells, settings: keys.read_keys(
        [unknown.without_named(part, settings) for part in cells]
    ),
}


def read_values(table: RawTable, request: Request, month: Column | None) -> ParsedOutcome:
    """Parses all but the columns of labels. Identifiers stay in `table`, for messages to quote."""
    task = settle_task(table, request)
    reading = _TASKS[task](table, request, month)
    reading.facts["task"] = task
    for option in list(table.columns):
        if parser := _PARSERS.get((role := ROLES[option]).parsed_as):
            cells = table.columns[option] if option == "id" else table.columns.pop(option)
            reading.columns[role.field] = parser(cells, request.settings)
    for name in reading.columns.keys() & {"count", "weight"}:
        reading.faults[f"zero-{name}"] = reading.columns[name] == 0
    count = reading.columns.get("count")
    reading.columns["count"] = table.user_rows if count is None else count * table.user_rows
    return reading


@dataclass(frozen=True)
class Labelled:
    rows: Rows
    once: Flags
    """No repeat of a row above."""
    groups: tuple[Grouped, ...]
    grades: Grouped | None


def read_labels(
    rows: Rows,
    table: RawTable,
    request: Request,
    *,
    reasons: NDArray[Any],
    current: Flags,
    days: Days | None,
) -> Labelled:
    """Settles the groups of each row, and which rows are the same case."""
    settings, first = request.settings, None
    read: NDArray[Any] = rows.count
    if rows.identity:
        # With a period each month stands alone, as it would in a file of its own.
        first = keys.first_rows(rows.identity, rows.month if settings.period else None)
        read = read / np.bincount(first)[first]
    audited = current & (reasons == accounting.USABLE)
    presence = Presence(
        audited=read if audited.all() else read * audited,
        read=None if audited.all() else read,
        current=None if current.all() else current,
        months=len(rows.month.labels) if rows.month else 1,
        is_beside=request.table != "data",
    )
    groups = tuple(
        read_groups(cells, presence, settings, request.identity_of(cells.name))
        for cells in table.columns.pop("group", [])
    )
    grades = (cells := table.pop("grade")) and _read_grades(cells, presence, request)
    search = {c.name: read_searched(c, presence, settings) for c in table.columns.pop("search", [])}
    rows = replace(
        rows,
        groups=tuple(grouped.column for grouped in groups),
        grade=grades.column if grades else None,
        search=search,
    )
    once = np.ones(len(rows), bool) if first is None else first == np.arange(len(rows))
    if rows.identity or rows.cluster:
        contents = _contents(rows, reasons, days, settings)
        if first is not None and not once.all():
            keys.refuse_conflicts(
                table.columns["id"], first, keys.feature_contents(rows.features) + contents
            )
        rows = _with_blanks_named(rows, [values for _, values in contents], request.table)
    return Labelled(rows, once, groups, grades or None)


def _read_grades(cells: Cells, presence: Presence, request: Request) -> Grouped:
    """Grades are labels, even where they are numbers, unless --bands makes grades of points."""
    settings = request.settings
    if not bands.asked_for(cells.name, settings):
        settings = msgspec.structs.replace(settings, no_bands=(cells.name,))
        if (values := len(cells.distinct().texts)) > limits.GRADES:
            raise DataError(
                f"{cells.title} has {values:,} different values, and the limit for --grade is "
                f"{limits.GRADES}. To cut points into grades, add --bands {quoted(cells.name)}."
            )
    known = request.like.grades if request.like else request.identity_of(cells.name)
    return read_groups(cells, presence, settings, known)


def _contents(
    rows: Rows, reasons: NDArray[Any], days: Days | None, settings: Settings
) -> list[tuple[str, NDArray[Any]]]:
    """What each row says, with the name of the column that says it."""
    parts: dict[str, list[NDArray[Any]]] = {}
    for field, part in rows.parts():
        values = array_of(part)
        parts.setdefault(field, []).extend(values.T if values.ndim == 2 else [values])
    if days is not None:
        parts["month"] = [days]
    if "outcome" in parts:
        # A blank outcome must differ from a no.
        missing = np.isin(reasons, accounting.UNKNOWN_OUTCOME)
        parts["outcome"] = [np.where(missing, np.nan, parts["outcome"][0])]
    if "prediction" not in parts and settings.prediction:
        parts["prediction"] = parts.get("predicted") or parts.get("score", [])
    return [
        pair
        for role in ROLES.values()
        if role.option != "id"
        for pair in zip(role.columns(settings), parts.get(role.field, ()), strict=False)
    ]


def _with_blanks_named(rows: Rows, contents: list[NDArray[Any]], table: str) -> Rows:
    cluster, identity = rows.cluster, rows.identity
    ties = [*contents, identity.codes] if identity else contents
    return replace(
        rows,
        cluster=cluster and keys.name_blanks(cluster, ties, table),
        identity=identity and keys.name_blanks(identity, contents, table),
    )
