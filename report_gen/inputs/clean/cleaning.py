"""Columns as read become rows to audit, and every row is accounted for."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from report_gen.cases import Binary, Column, Loaded, Rows
from report_gen.errors import DataError
from report_gen.inputs.clean import accounting, keys, period
from report_gen.inputs.clean.groups import Grouped, read_groups, read_searched
from report_gen.inputs.parse.dates import Days, read_days
from report_gen.inputs.parse.numbers import read_counts, read_numbers
from report_gen.inputs.parse.outcomes import (
    EMPTY,
    UNKNOWN,
    YES,
    ParsedOutcomes,
    read_outcomes,
    read_predictions,
)
from report_gen.inputs.table import RawTable
from report_gen.results import GroupIdentity, Ledger
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints

_MOSTLY = 0.5


@dataclass(frozen=True)
class _Calendar:
    days: Days
    month: np.datetime64 | None
    """The month to audit; None for all rows."""
    today: datetime.date


@dataclass(frozen=True)
class _Parsed:
    """Every row of the months in question, whether or not it can be used."""

    rows: Rows
    reasons: Ints
    outcomes: ParsedOutcomes
    current: Flags
    """Not of an earlier month."""
    once: Flags
    """No repeat of a row above."""
    groupings: tuple[Grouped, ...] = ()


def clean(
    table: RawTable,
    settings: Settings,
    today: datetime.date,
    role: str = "data",
    known: Sequence[GroupIdentity] = (),
) -> Loaded:
    """The ledger's fingerprint is left for the caller, who knows whether there is a file."""
    row_counts = table.row_counts
    rows_read = int(row_counts.rows.sum() + row_counts.repeats.sum()) if row_counts else table.rows
    month = period.chosen_month(settings, today) if role == "data" else None
    table, calendar = _cut_to_period(table, settings, month, today)
    parsed = _parse(table, settings, calendar)
    parsed = _identify(parsed, table, settings, calendar, role, known)
    if month is not None:
        _refuse_unripe(parsed, month, table.title)
    counted, usable = parsed.current & parsed.once, parsed.reasons == accounting.USABLE
    left_out = accounting.count_left_out(
        parsed.rows, parsed.reasons, counted & ~usable, table.row_counts
    )
    repeats = table.own_rows(parsed.current & ~parsed.once)
    if table.row_counts:
        repeats += int(table.row_counts.repeats[parsed.current].sum())
    rows = _take(parsed.rows, counted & usable)
    accounting.refuse_unauditable(
        rows, left_out, table.title, parsed.outcomes.positive, both_outcomes=role != "calibration"
    )
    ledger = Ledger(
        source=table.name,
        fingerprint="",
        rows_read=rows_read,
        rows_audited=table.own_rows(counted & usable),
        rows_repeated=repeats,
        rows_outside_period=rows_read - table.own_rows(counted) - repeats,
        left_out=left_out,
        merges=tuple(merge for grouping in parsed.groupings for merge in grouping.merges),
        groups=tuple(grouping.identity for grouping in parsed.groupings),
        positive=parsed.outcomes.positive,
        negative=parsed.outcomes.negative,
        period=None if month is None else str(month),
    )
    if calendar:
        ledger = _with_dates(ledger, calendar, parsed.rows.count, counted & usable)
    return Loaded(rows, ledger, _earlier(parsed))


def _cut_to_period(
    table: RawTable, settings: Settings, month: np.datetime64 | None, today: datetime.date
) -> tuple[RawTable, _Calendar | None]:
    """Before anything else is read, so that a fault in a month that is not used stops nothing."""
    if (cells := table.pop("date")) is None:
        return table, None
    days = read_days(cells, settings)
    if month is not None:
        period.refuse_empty_month(days, month, cells.title)
        inside = period.in_months(days, month - period.EARLIER_MONTHS, month) | np.isnat(days)
        if not inside.all():
            table, days = table.take(np.flatnonzero(inside)), days[inside]
    return table, _Calendar(days, month, today)


def _parse(table: RawTable, settings: Settings, calendar: _Calendar | None) -> _Parsed:
    outcomes = read_outcomes(table.columns.pop("outcome")[0], settings)
    faults = {
        "blank-outcome": outcomes.states == EMPTY,
        "unknown-outcome": outcomes.states == UNKNOWN,
    }
    own_rows = (
        table.row_counts.rows if table.row_counts else np.broadcast_to(np.int64(1), table.rows)
    )
    columns: dict[str, Any] = {"count": own_rows}
    for option in [name for name in ("score", "challenger") if name in table.columns]:
        columns[option] = read_numbers(table.columns.pop(option)[0], settings)
        pa.default_memory_pool().release_unused()
    if "score" in columns:
        faults["blank-score"] = np.isnan(columns["score"])
    if cells := table.pop("prediction"):
        states = read_predictions(cells, outcomes, settings)
        columns["prediction"], faults["blank-prediction"] = states == YES, states >= EMPTY
    if cells := table.pop("count"):
        columns["count"] = read_counts(cells, settings) * own_rows
        faults["zero-count"] = columns["count"] == 0
    if cells := table.pop("cluster"):
        columns["cluster"] = keys.read_keys([cells])
    current = every = np.ones(table.rows, bool)
    if calendar:
        days, month = calendar.days, calendar.month
        columns["month"] = period.month_column(settings.date or "", days)
        if month is not None or settings.outcome_lag:
            faults["blank-date"] = np.isnat(days)
        if settings.outcome_lag:
            faults["too-recent"] = days >= period.first_unripe_day(settings, calendar.today)
        if month is not None:
            current = period.in_months(days, month, month) | np.isnat(days)
    rows = Rows(outcome=Binary(outcomes.states == YES), features=table.features, **columns)
    reasons = accounting.first_reasons(faults, table.rows)
    return _Parsed(rows, reasons, outcomes, current, every)


def _identify(
    parsed: _Parsed,
    table: RawTable,
    settings: Settings,
    calendar: _Calendar | None,
    role: str,
    known: Sequence[GroupIdentity],
) -> _Parsed:
    """Settles the groups of each row, and which rows are the same case."""
    rows, once, ids = parsed.rows, parsed.once, table.columns.pop("id", [])
    audited = parsed.current & (parsed.reasons == accounting.USABLE)
    weights: NDArray[Any] = rows.count if audited.all() else rows.count * audited
    if ids:
        identity = keys.read_keys(ids)
        # With a period each month stands alone, as it would in a file of its own.
        first = keys.first_rows(identity, rows.month if settings.period else None)
        rows, once = replace(rows, identity=identity), first == np.arange(len(rows))
        weights = weights / np.bincount(first)[first]
    identities = {identity.column: identity for identity in known}
    groupings = tuple(
        read_groups(cells, weights, settings, identities.get(cells.name))
        for cells in table.columns.pop("group", [])
    )
    search = {c.name: read_searched(c, weights, settings) for c in table.columns.pop("search", [])}
    rows = replace(rows, groups=tuple(grouping.column for grouping in groupings), search=search)
    contents = _contents(rows, parsed.outcomes.states, calendar, settings)
    if not once.all():
        keys.refuse_conflicts(ids, first, _feature_contents(rows) | contents)
    rows = _with_blanks_named(rows, list(contents.values()), role)
    return replace(parsed, rows=rows, once=once, groupings=groupings)


def _contents(
    rows: Rows, outcome_states: Ints, calendar: _Calendar | None, settings: Settings
) -> dict[str, NDArray[Any]]:
    """What each row says, by the name of its column."""
    named = [
        (settings.outcome, outcome_states),
        (settings.score, rows.score),
        (settings.prediction, rows.prediction),
        (settings.challenger, rows.challenger),
        (settings.count, rows.count),
        (settings.cluster, rows.cluster.codes if rows.cluster else None),
        (settings.date, calendar.days if calendar else None),
        *((group.name, group.codes) for group in rows.groups),
        *((name, v.codes if isinstance(v, Column) else v) for name, v in rows.search.items()),
    ]
    return {name: values for name, values in named if name and values is not None}


def _feature_contents(rows: Rows) -> dict[str, NDArray[Any]]:
    columns = () if rows.features is None else rows.features.items()
    return {str(name): series.astype(str).factorize()[0] for name, series in columns}


def _with_blanks_named(rows: Rows, contents: list[NDArray[Any]], role: str) -> Rows:
    cluster, identity = rows.cluster, rows.identity
    ties = [*contents, identity.codes] if identity else contents
    return replace(
        rows,
        cluster=cluster and keys.name_blanks(cluster, ties, role),
        identity=identity and keys.name_blanks(identity, contents, role),
    )


def _refuse_unripe(parsed: _Parsed, month: np.datetime64, title: str) -> None:
    among = parsed.current & parsed.once
    share = accounting.unknown_share(parsed.rows.count, parsed.reasons, among)
    if share > _MOSTLY:
        raise DataError(
            f"{title}: {share:.0%} of the outcomes of {month} are not known yet, and the cases "
            "that resolve early are not typical. Audit an earlier month: with --outcome-lag DAYS, "
            "--period last-month is the latest one whose outcomes are in."
        )


def _earlier(parsed: _Parsed) -> Rows | None:
    """The usable rows of the earlier months whose outcomes are in."""
    rows = parsed.rows
    if rows.month is None or parsed.current.all():
        return None
    wanted = ~parsed.current & parsed.once
    for code in range(len(rows.month.labels)):
        in_month = wanted & (rows.month.codes == code)
        if accounting.unknown_share(rows.count, parsed.reasons, in_month) > _MOSTLY:
            wanted &= ~in_month
    wanted &= parsed.reasons == accounting.USABLE
    return _take(rows, wanted) if wanted.any() else None


def _take(rows: Rows, wanted: Flags) -> Rows:
    if not wanted.all():
        rows = rows.take(wanted)
    if rows.features is None:
        return rows
    return replace(rows, features=rows.features.reset_index(drop=True))


def _with_dates(ledger: Ledger, calendar: _Calendar, count: Ints, audited: Flags) -> Ledger:
    days, month = calendar.days, calendar.month
    dated = days[audited & ~np.isnat(days)]
    missing = None if month is None else period.missing_days(days, count, month, calendar.today)
    return msgspec.structs.replace(
        ledger,
        first_day=dated.min().item() if len(dated) else None,
        last_day=dated.max().item() if len(dated) else None,
        missing_days=missing,
    )
