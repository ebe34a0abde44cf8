"""`--join`: columns of other files, matched by `--id`. No row is ever added or lost."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.cases import Keys
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.clean import keys, unknown
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.numbers import read_numbers
from report_gen.inputs.parse.text import listed, quoted
from report_gen.inputs.roles import Request, named_in
from report_gen.inputs.sources import Address, Engine, Source, file_of, open_source
from report_gen.inputs.table import Features, RawTable, read_table
from report_gen.results.ledger import Join
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints

_ONE_ROW_EACH = "A joined file needs one row for each identifier: keep the right one."
_LOOSENING = (
    (r"[.,]0+($|\x1f)", r"\1"),
    (r"[ ,'#]", ""),
    (r"(\pL)[._/-]+", r"\1"),  # not between digits, as 1-23 and 12-3 are two identifiers
    (r"(^|\D)0+", r"\1"),
)


@dataclass(frozen=True)
class _Plan:
    """What one joined file is to bring."""

    source: Source
    ids: list[str]
    wanted: list[tuple[str, str]]
    features: list[str]


def read_joined(
    source: Source,
    others: Sequence[Any],
    request: Request,
    features: Features,
    text_features: Collection[str],
) -> RawTable:
    """Reads a table together with the files that are joined to it.

    A column comes from `source` where that has it, and otherwise from one of the `others`.
    """
    settings, plans = request.settings, _plans(source, others, request, features)
    brought = {pair for plan in plans for pair in plan.wanted}
    elsewhere = {name for plan in plans for name in plan.features}
    table = read_table(
        source,
        settings,
        [pair for pair in request.wanted if pair not in brought],
        optional=request.optional,
        features=features if features == "all" else [f for f in features if f not in elsewhere],
        text_features=text_features,
    )
    for plan in plans:
        wanted = [*(("id", name) for name in plan.ids), *plan.wanted]
        other = read_table(
            plan.source, settings, wanted, features=plan.features, text_features=text_features
        )
        table = _joined(table, other, plan, request)
    order = {pair: place for place, pair in enumerate(request.wanted)}
    for option, columns in table.columns.items():
        table.columns[option] = sorted(columns, key=lambda cells: order[option, cells.name])
    if elsewhere and features != "all" and table.features is not None:
        places = [[*map(str, table.features.columns)].index(name) for name in features]
        table = replace(table, features=table.features.iloc[:, places])
    return table


def _has(source: Source, name: str) -> bool:
    return bool(positions_of(name, source.header))


def _plans(
    source: Source, others: Sequence[Any], request: Request, features: Features
) -> list[_Plan]:
    settings, is_audited = request.settings, request.table == "data"
    if others and not settings.ids:
        raise SettingsError("--join needs --id, the column by which the rows are matched.")
    plans: list[_Plan] = []
    for other in others if is_audited or all(_has(source, i) for i in settings.ids) else ():
        plan = _plan(source, _opened(other, request), request, features)
        names = {*(name for _, name in plan.wanted), *plan.features}
        for earlier in plans:
            if twice := names & {*(name for _, name in earlier.wanted), *earlier.features}:
                raise DataError(
                    f"{earlier.source.title} and {plan.source.title} both have the column "
                    f"{quoted(min(twice))}. Rename or remove one, or put their rows in one file."
                )
        if names:
            plans.append(plan)
        elif is_audited:
            raise SettingsError(
                f"--join {plan.source.title} brings no column that the audit uses and "
                f"{source.title} lacks. Its columns are {listed(list(plan.source.header), 20)}."
                + " With --absent, it needs the outcome of the cases that it lists."
                * (settings.absent is not None)
            )
    brings_outcome = any(option == "outcome" for plan in plans for option, _ in plan.wanted)
    if is_audited and settings.absent is not None and not brings_outcome:
        raise SettingsError(
            "--absent needs a file, given with --join, that has the outcome column."
        )
    return plans


def _opened(other: Any, request: Request) -> Source:
    if isinstance(other := file_of(other), Address):
        raise SettingsError("--join takes a file, not a URL. Join the tables in a view.")
    any_sheet = msgspec.structs.replace(request.settings, sheet=None)
    source = open_source(other, any_sheet, {name for _, name in request.wanted})
    source.unnamed = "The joined table"
    if isinstance(source, Engine):
        raise source.keeps_its_rows("--join")
    return source


def _plan(source: Source, other: Source, request: Request, features: Features) -> _Plan:
    settings = request.settings
    if not (ids := [name for name in settings.ids if _has(other, name)]):
        raise SettingsError(
            f"{other.title} has no column {' or '.join(map(quoted, settings.ids))} (--id) to be "
            f"matched by. Its columns are {listed(list(other.header), 20)}."
        )
    has_outcome = settings.outcome is not None and _has(other, settings.outcome)
    if has_outcome and request.table == "data" and _has(source, settings.outcome or ""):
        raise DataError(
            f"{source.title} and {other.title} both have the outcome, "
            f"{quoted(settings.outcome or '')}. Rename or remove the one that is not meant."
        )
    if features == "all":
        # What else a table of outcomes holds was not known when the model decided.
        never = named_in(settings, lambda role: not role.may_be_feature)
        spare = [name for name in other.header if name.strip() and not positions_of(name, never)]
        features = [] if has_outcome else [n for n in spare if n not in other.not_features]

    def is_brought(name: str) -> bool:
        return _has(other, name) and not _has(source, name)

    wanted = [pair for pair in request.wanted if pair[0] != "id" and is_brought(pair[1])]
    return _Plan(other, ids, wanted, [name for name in features if is_brought(name)])


def _joined(table: RawTable, other: RawTable, plan: _Plan, request: Request) -> RawTable:
    own_ids = [cells for cells in table.columns["id"] if cells.name in plan.ids]
    other_ids = other.columns.pop("id")
    own, theirs = keys.read_keys(own_ids), keys.read_keys(other_ids)
    first = keys.first_rows(theirs, None)
    if repeated := int((first != np.arange(other.rows)).sum()):
        keys.refuse_conflicts(other_ids, first, _contents(other), _ONE_ROW_EACH)
    rows = _matching_rows(own, theirs)
    unmatched = rows < 0
    is_used = np.zeros(other.rows + 1, bool)
    is_used[rows] = True
    unused = ~is_used[first]
    _refuse_mistyped(own_ids, own, unmatched, other_ids, theirs, unused)
    if unmatched.all() and request.table == "data":
        raise DataError(
            f"No {' and '.join(plan.ids)} of {table.title} is in {other.title}: one has "
            f"{own_ids[0].shown(0)}, and the other {other_ids[0].shown(0)}. Check --id and --join."
        )
    for option, columns in other.columns.items():
        for cells in columns:
            cells = unknown.emptied(cells.take(rows.clip(0)), unmatched)
            if option == "outcome" and request.settings.absent is not None:
                cells = _filled(cells, unmatched & (own.codes >= 0), request.settings)
            table.columns.setdefault(option, []).append(_placed(cells, unmatched, own_ids[0]))
    features = table.features
    if other.features is not None:
        brought = other.features.reindex(rows).reset_index(drop=True)
        features = brought if features is None else features.join(brought)
        features.attrs = other.features.attrs | (
            table.features.attrs if table.features is not None else {}
        )
    join = Join(
        source=other.name,
        columns=tuple(dict.fromkeys([*(name for _, name in plan.wanted), *plan.features])),
        rows_read=other.rows,
        rows_repeated=repeated,
        rows_unused=int(unused.sum()),
        absent=request.settings.absent if "outcome" in other.columns else None,
    )
    return replace(table, features=features, joins=(*table.joins, (join, unmatched)))


def _contents(table: RawTable) -> list[tuple[str, Any]]:
    every = [cells for columns in table.columns.values() for cells in columns]
    contents = [(cells.name, cells.distinct().trimmed().codes) for cells in every]
    return contents + keys.feature_contents(table.features)


def _matching_rows(own: Keys, theirs: Keys) -> Ints:
    """For each of our rows, one of theirs with the same key, or -1. A blank key matches none."""
    places = arrow.to_numpy(pc.index_in(own.values, value_set=theirs.values), np.int64, -1)
    row_of = np.full(len(theirs.values) + 1, -1)
    row_of[theirs.codes[::-1]] = np.arange(len(theirs.codes))[::-1]
    row_of[-1] = -1
    rows: Ints = row_of[np.append(places, -1)[own.codes]]
    return rows


def _refuse_mistyped(
    own_ids: list[Cells],
    own: Keys,
    unmatched: Flags,
    other_ids: list[Cells],
    theirs: Keys,
    unused: Flags,
) -> None:
    """Keys that find no partner on either side, and would but for case, zeros or marks."""

    def loosened(found: Keys, among: Flags) -> tuple[Ints, pa.Array]:
        rows = np.flatnonzero(among & (found.codes >= 0))
        texts = pc.utf8_lower(found.values.take(arrow.from_numpy(found.codes[rows])))
        for pattern, kept in _LOOSENING:
            texts = pc.replace_substring_regex(texts, pattern, kept)
        return rows, texts

    if not (unmatched.any() and unused.any()):
        return
    (our_rows, ours), (their_rows, others) = loosened(own, unmatched), loosened(theirs, unused)
    partners = arrow.to_numpy(pc.index_in(ours, value_set=others), np.int64, -1)
    if (is_near := partners >= 0).any():
        wrong = np.zeros(len(unmatched), bool)
        wrong[our_rows[is_near]] = True
        row, cells = int(their_rows[partners[is_near.argmax()]]), other_ids[0]
        raise own_ids[0].fault(
            wrong,
            f"is not in {cells.source}, but {cells.shown(row)} is, on {cells.place(row)}. "
            "Write the identifiers alike in both files: their case, punctuation and leading zeros "
            "count.",
        )


def _filled(cells: Cells, absent: Flags, settings: Settings) -> Cells:
    """With the outcome of --absent in these cells."""
    assert settings.absent is not None
    number = unknown.as_numbers([settings.absent], settings)
    if cells.is_numeric and len(number):
        values = np.where(absent, number[0], read_numbers(cells, settings))
        return replace(
            cells, values=pa.chunked_array([arrow.from_numpy(values)]), written=lambda row: None
        )
    found = cells.distinct()
    texts = pa.concat_arrays([found.texts, arrow.from_texts([settings.absent])])
    codes = np.where(absent, len(found.texts), found.codes.astype(np.int64))
    return replace(cells, values=pa.chunked_array([texts.take(arrow.from_numpy(codes))]))


def _placed(cells: Cells, unmatched: Flags, ids: Cells) -> Cells:
    def place(row: int) -> str:
        return (
            f"for {ids.name} {ids.shown(row)}, which it lacks"
            if unmatched[row]
            else cells.place(row)
        )

    return replace(cells, place=place)
