"""Columns as read become rows to audit, and every row is accounted for."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from report_gen.cases import Column, Loaded, Rows
from report_gen.errors import DataError
from report_gen.inputs import keys, period
from report_gen.inputs.dates import Days, read_days
from report_gen.inputs.groups import Grouping, read_groups, read_searched
from report_gen.inputs.numbers import read_counts, read_numbers
from report_gen.inputs.outcomes import EMPTY, UNKNOWN, YES, read_outcomes, read_predictions
from report_gen.inputs.table import Table
from report_gen.inputs.text import quoted
from report_gen.results.ledger import REASONS, GroupIdentity, Ledger, LeftOut
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints

_USABLE = -1
_UNKNOWN_OUTCOME = (REASONS.index("blank-outcome"), REASONS.index("unknown-outcome"))


@dataclass(frozen=True)
class _Parsed:
    """Every row of the months in question, whether or not it can be used."""

    rows: Rows
    reasons: Ints
    """The first of `REASONS` that applies to each row, or `_USABLE`."""
    outcome_states: Ints
    positive: str


def clean(
    table: Table, settings: Settings, role: str = "data", known: Sequence[GroupIdentity] = ()
) -> Loaded:
    """The ledger's fingerprint is left for the caller, who knows whether there is a file."""
    rows_read = table.rows
    month = period.chosen_month(settings) if role == "data" else None
    table, days = _cut_to_period(table, settings, month)
    parsed = _parse(table, settings, days, month)
    rows, usable = parsed.rows, parsed.reasons == _USABLE
    current = np.ones(len(rows), bool)
    if month is not None and days is not None:
        current = period.in_months(days, month, month) | np.isnat(days)

    ids = table.columns.pop("id", [])
    weights: NDArray[Any] = (
        rows.count if (usable & current).all() else rows.count * (usable & current)
    )
    once = np.ones(len(rows), bool)
    if ids:
        identity = keys.read_keys(ids)
        # Each month stands alone, as it would in a file of its own.
        first = keys.first_rows(
            identity, rows.month.codes if month is not None and rows.month else None
        )
        once = first == np.arange(len(rows))
        weights = weights / np.bincount(first)[first]
        rows = replace(rows, identity=identity)
    rows, groupings = _with_groups(rows, table, weights, settings, known)
    contents = _contents(rows, parsed.outcome_states, days, settings)
    if ids:
        keys.refuse_conflicts(ids, first, contents | _feature_contents(rows, once))
    rows = _with_blanks_named(rows, list(contents.values()), role)

    counted = current & once
    audited = counted & usable
    if month is not None:
        _refuse_unripe(parsed, counted, table.title, month)
    left_out = _left_out(rows, parsed.reasons, counted & ~usable)
    kept = _take(rows, audited)
    _refuse_unauditable(kept, left_out, table.title, parsed.positive, role)
    ledger = Ledger(
        source=table.name,
        fingerprint="",
        rows_read=rows_read,
        rows_audited=len(kept),
        rows_repeated=int((current & ~once).sum()),
        rows_outside_period=rows_read - int(current.sum()),
        left_out=left_out,
        merges=tuple(merge for grouping in groupings for merge in grouping.merges),
        groups=tuple(grouping.identity for grouping in groupings),
        positive=parsed.positive,
    )
    if days is not None:
        ledger = _with_dates(ledger, days, rows.count, audited, month)
    earlier = _earlier(rows, parsed, ~current & once) if month is not None else None
    return Loaded(kept, ledger, earlier)


def fingerprint(rows: Rows) -> str:
    """For a table that is no file."""
    digest = hashlib.sha256(repr([(g.name, g.labels) for g in rows.groups]).encode())
    columns = [rows.outcome, rows.count, rows.score, rows.prediction, rows.challenger]
    for values in (*columns, *(group.codes for group in rows.groups)):
        if values is not None:
            digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


def _cut_to_period(
    table: Table, settings: Settings, month: np.datetime64 | None
) -> tuple[Table, Days | None]:
    """Before anything else is read, so that a fault in a month that is not used stops nothing."""
    if (cells := table.pop("date")) is None:
        return table, None
    days = read_days(cells, settings)
    if month is None:
        return table, days
    period.refuse_empty_month(days, month, cells.title)
    inside = period.in_months(days, month - period.EARLIER_MONTHS, month) | np.isnat(days)
    if inside.all():
        return table, days
    rows = np.flatnonzero(inside)
    for option, columns in table.columns.items():
        table.columns[option] = [cells.take(rows) for cells in columns]
    features = None if table.features is None else table.features.iloc[rows]
    return replace(table, rows=len(rows), features=features), days[rows]


def _parse(
    table: Table, settings: Settings, days: Days | None, month: np.datetime64 | None
) -> _Parsed:
    outcomes = read_outcomes(table.columns.pop("outcome")[0], settings)
    faults = {
        "blank-outcome": outcomes.states == EMPTY,
        "unknown-outcome": outcomes.states == UNKNOWN,
    }
    columns: dict[str, Any] = {"count": np.broadcast_to(np.int64(1), table.rows)}
    for option in ("score", "challenger"):
        if option in table.columns:
            columns[option] = read_numbers(table.columns.pop(option)[0], settings)
            faults[f"blank-{option}"] = np.isnan(columns[option])
            pa.default_memory_pool().release_unused()
    if cells := table.pop("prediction"):
        states = read_predictions(cells, outcomes, settings)
        columns["prediction"], faults["blank-prediction"] = states == YES, states >= EMPTY
    if cells := table.pop("count"):
        columns["count"] = read_counts(cells, settings)
        faults["zero-count"] = columns["count"] == 0
    if cells := table.pop("cluster"):
        columns["cluster"] = keys.read_keys([cells])
    if days is not None:
        columns["month"] = period.month_column(settings.date or "", days)
        if month is not None or settings.outcome_lag:
            faults["blank-date"] = np.isnat(days)
        if settings.outcome_lag:
            faults["too-recent"] = days >= period.first_unripe_day(settings)
    reasons = np.full(table.rows, _USABLE, np.int8)
    for reason in sorted(faults, key=REASONS.index, reverse=True):
        reasons[faults[reason]] = REASONS.index(reason)
    rows = Rows(outcome=outcomes.states == YES, features=table.features, **columns)
    return _Parsed(rows, reasons, outcomes.states, outcomes.positive)


def _with_groups(
    rows: Rows,
    table: Table,
    weights: NDArray[Any],
    settings: Settings,
    known: Sequence[GroupIdentity],
) -> tuple[Rows, list[Grouping]]:
    identities = {identity.column: identity for identity in known}
    groupings = [
        read_groups(cells, weights, settings, identities.get(cells.name))
        for cells in table.columns.pop("group", [])
    ]
    search = {
        cells.name: read_searched(cells, weights, settings)
        for cells in table.columns.pop("search", [])
    }
    return replace(rows, groups=tuple(g.column for g in groupings), search=search), groupings


def _contents(
    rows: Rows, outcome_states: Ints, days: Days | None, settings: Settings
) -> dict[str, NDArray[Any]]:
    """What each row says, by the name of its column."""
    named = [
        (settings.outcome, outcome_states),
        (settings.score, rows.score),
        (settings.prediction, rows.prediction),
        (settings.challenger, rows.challenger),
        (settings.count, rows.count),
        (settings.cluster, rows.cluster and rows.cluster.codes),
        (settings.date, days),
        *((group.name, group.codes) for group in rows.groups),
        *((name, v.codes if isinstance(v, Column) else v) for name, v in rows.search.items()),
    ]
    return {name: values for name, values in named if name and values is not None}


def _feature_contents(rows: Rows, once: Flags) -> dict[str, NDArray[Any]]:
    if rows.features is None or once.all():
        return {}
    grouped = {group.name for group in rows.groups}
    return {
        str(name): series.astype(str).factorize()[0]
        for name, series in rows.features.items()
        if name not in grouped
    }


def _with_blanks_named(rows: Rows, contents: list[NDArray[Any]], role: str) -> Rows:
    cluster, identity = rows.cluster, rows.identity
    ties = [*contents, identity.codes] if identity else contents
    return replace(
        rows,
        cluster=cluster and keys.name_blanks(cluster, ties, role),
        identity=identity and keys.name_blanks(identity, contents, role),
    )


def _take(rows: Rows, wanted: Flags) -> Rows:
    if not wanted.all():
        rows = rows.take(wanted)
    if rows.features is None:
        return rows
    return replace(rows, features=rows.features.reset_index(drop=True))


def _left_out(rows: Rows, reasons: Ints, left: Flags) -> tuple[LeftOut, ...]:
    entries = []
    places = np.flatnonzero(left)
    for code in np.unique(reasons[places]):
        these = places[reasons[places] == code]
        reason, count = REASONS[code], rows.count[these]
        entries.append(LeftOut(reason, {}, len(these), int(count.sum())))
        for column in rows.groups:
            sizes, cases = np.bincount(column.codes[these]), np.bincount(column.codes[these], count)
            entries += [
                LeftOut(reason, {column.name: column.labels[g]}, int(sizes[g]), int(cases[g]))
                for g in np.flatnonzero(sizes)
            ]
    return tuple(entries)


def _unknown_share(parsed: _Parsed, among: Flags) -> float:
    among = among & (parsed.reasons != REASONS.index("blank-date"))
    count = parsed.rows.count[among]
    return float(
        count[np.isin(parsed.reasons[among], _UNKNOWN_OUTCOME)].sum() / max(count.sum(), 1)
    )


def _refuse_unripe(parsed: _Parsed, counted: Flags, title: str, month: np.datetime64) -> None:
    if (share := _unknown_share(parsed, counted)) > 0.5:
        raise DataError(
            f"{title}: {share:.0%} of the outcomes of {month} are not known yet, and the cases "
            "that resolve early are not typical. Audit an earlier month: with --outcome-lag DAYS, "
            "--period last-month is the latest one whose outcomes are in."
        )


def _earlier(rows: Rows, parsed: _Parsed, before: Flags) -> Rows | None:
    assert rows.month is not None
    wanted = before & (parsed.reasons == _USABLE)
    for code in range(len(rows.month.labels)):
        in_month = before & (rows.month.codes == code)
        if _unknown_share(parsed, in_month) > 0.5:
            wanted &= ~in_month
    return _take(rows, wanted) if wanted.any() else None


def _refuse_unauditable(
    rows: Rows, left_out: Sequence[LeftOut], title: str, positive: str, role: str
) -> None:
    totals = [f"{e.reason.replace('-', ' ')}: {e.rows:,}" for e in left_out if not e.group]
    account = f" Rows left out for {'; '.join(totals)}." if totals else ""
    if not len(rows):
        raise DataError(f"{title} has no row that can be used.{account}")
    if role != "calibration" and (rows.outcome.all() or not rows.outcome.any()):
        which = "every one" if rows.outcome.any() else "none"
        raise DataError(
            f"{title}: of the {int(rows.count.sum()):,} cases to use, {which} has the outcome "
            f"{quoted(positive)}. Both outcomes are needed: check --outcome, and that the export "
            f"has not left one of them blank or out.{account}"
        )


def _with_dates(
    ledger: Ledger, days: Days, count: Ints, audited: Flags, month: np.datetime64 | None
) -> Ledger:
    dated = days[audited & ~np.isnat(days)]
    missing = None if month is None else period.missing_days(days, count, month)
    return msgspec.structs.replace(
        ledger,
        period=None if month is None else str(month),
        first_day=dated.min().item() if len(dated) else None,
        last_day=dated.max().item() if len(dated) else None,
        period_incomplete=missing is not None,
        missing_days=missing,
    )
