"""Columns as read become rows to audit, and every row is accounted for."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from report_gen.cases import Column, Loaded, Numeric, Rows
from report_gen.errors import DataError
from report_gen.inputs.clean import accounting, period, unknown
from report_gen.inputs.clean.parsing import Labelled, read_labels, read_values
from report_gen.inputs.clean.period import Calendar, Span
from report_gen.inputs.outcomes.reading import ParsedOutcome
from report_gen.inputs.parse.dates import Days, read_days
from report_gen.inputs.roles import Request
from report_gen.inputs.table import RawTable
from report_gen.results import FEWEST_SHOWN, Ledger
from report_gen.results.ledger import Join, Spike, Unmatched
from report_gen.results.period import Period
from report_gen.results.questions.history import MONTHS_SHOWN
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints

log = logging.getLogger("report_gen")


@dataclass(frozen=True)
class _Timing:
    """Where each row that is read falls in the calendar."""

    current: Flags
    """Of the audited period, or undated."""
    later: Flags
    position: Ints | None = None
    """Its place in the user's table, where others were cut."""
    days: Days | None = None
    span: Span | None = None


def clean(table: RawTable, request: Request, span: Span | None = None) -> Loaded:
    """The rows to audit, and the account of all the others.

    `span` is for a table whose days are no longer whole, as in an engine's tallies. The ledger's
    fingerprint is left for the caller, who knows whether there is a file.
    """
    settings, days = request.settings, None
    audited = period.chosen_period(settings, request.today) if request.table == "data" else None
    if cells := table.pop("date"):
        days = read_days(unknown.without_named(cells, settings), settings)
        if audited and span is None:
            calendar = Calendar.of(days, table.user_rows, request.today)
            span = Span.of(calendar, audited, settings, cells.title)
    *wider, narrowest = span.fallbacks() if span else [None]
    faults: list[DataError] = []
    for tried in wider:
        try:
            # Cleaning empties the table that it is given.
            loaded = _clean(
                replace(table, columns=dict(table.columns)), request, audited, days, tried
            )
            break
        except DataError as fault:
            faults.append(fault)
    else:
        loaded, tried = _clean(table, request, audited, days, narrowest), narrowest
    if span and tried and faults:
        skipped = ", ".join(str(each) for each in span.periods if each not in tried.periods)
        log.warning("The rows of %s are not used. %s", skipped, faults[0])
    return loaded


def _clean(
    table: RawTable, request: Request, audited: Period | None, days: Days | None, span: Span | None
) -> Loaded:
    settings, row_counts = request.settings, table.row_counts
    rows_read = int(row_counts.rows.sum() + row_counts.repeats.sum()) if row_counts else table.rows
    table, timing = _cut_to_span(table, days, span)
    reading = _read(table, request, timing)
    faults, has_outcomes = reading.faults, _has_outcomes(reading, timing, request)
    undecided = {reason: at for reason, at in faults.items() if reason not in accounting.NO_OUTCOME}
    with_outcome = reasons = accounting.first_reasons(faults, table.rows)
    is_decided = accounting.first_reasons(undecided, table.rows)
    if not has_outcomes:
        reasons = np.where(timing.current, is_decided, reasons)
    position = np.arange(table.rows, dtype=np.int32) if timing.position is None else timing.position
    rows = Rows(features=table.features, position=position, **reading.columns)
    labelled = read_labels(
        rows, table, request, reasons=reasons, current=timing.current, days=timing.days
    )
    rows, counted = labelled.rows, timing.current & labelled.once
    if audited and has_outcomes and not request.is_survey:
        _refuse_unripe(accounting.unknown_share(rows, reasons, counted), audited, table.title)
    kept = counted & (reasons == accounting.USABLE)
    earlier = _earlier(rows, with_outcome, labelled.once, timing)
    decided = labelled.once & (is_decided == accounting.USABLE)
    has_more = (decided & ~kept & ~earlier).any()

    ledger = _ledger(table, labelled, timing, reasons, rows_read, reading.facts)
    ledger = msgspec.structs.replace(
        ledger,
        has_outcomes=has_outcomes,
        period=audited and str(audited),
        spikes=(*ledger.spikes, *_spikes(rows, kept, settings)),
        **_dates(timing, rows.count, kept, request),
    )
    cases = _take(rows if has_outcomes else replace(rows, outcome=None), kept)
    accounting.refuse_unauditable(
        cases,
        ledger,
        table.title,
        must_vary=request.table != "calibration" and not request.is_survey,
    )
    known = (with_outcome == accounting.USABLE) & (rows.outcome is not None)
    return Loaded(
        cases,
        ledger,
        earlier=_take(rows, earlier) if earlier.any() else None,
        everyone=_take(replace(rows, outcome=None, has_outcome=known), decided)
        if has_more
        else None,
        incomplete=timing.span.incomplete if timing.span else frozenset(),
    )


def _cut_to_span(table: RawTable, days: Days | None, span: Span | None) -> tuple[RawTable, _Timing]:
    """Drops the rows of unused periods, before a fault in them could stop the audit."""
    position, every = None, np.ones(table.rows, bool)
    if days is None or span is None:
        return table, _Timing(every, ~every, days=days)
    if not (inside := span.holds(days)).all():
        position = np.flatnonzero(inside)
        table, days = table.take(position), days[inside]
    current = period.within(days, span.audited) | np.isnat(days)
    later = days > np.datetime64(span.audited.last_day)
    return table, _Timing(current, later, position, days, span)


def _read(table: RawTable, request: Request, timing: _Timing) -> ParsedOutcome:
    settings, days = request.settings, timing.days
    if outcomes := table.peek("outcome"):
        # Those of later periods are unripe, and may hold any word for that.
        table.columns["outcome"] = [unknown.emptied(outcomes, timing.later)]
    month = None if days is None else period.month_column(settings.date or "", days)
    reading = read_values(table, request, month)
    reading.columns["month"] = month
    if days is not None and (timing.span or settings.outcome_lag):
        reading.faults["blank-date"] = np.isnat(days)
    if days is not None and settings.outcome_lag and outcomes:
        unripe = period.first_unripe_day(settings, request.today)
        reading.faults["too-recent"] = days >= np.datetime64(unripe)
    return reading


def _has_outcomes(reading: ParsedOutcome, timing: _Timing, request: Request) -> bool:
    """Whether the period has outcomes. An empty column counts as absent, if it may be absent."""
    if reading.columns["outcome"] is None:
        return False
    missing = reading.faults["blank-outcome"] | reading.faults["unknown-outcome"]
    return "outcome" not in request.optional or not missing[timing.current].all()


def _refuse_unripe(share: float, audited: Period, title: str) -> None:
    if share > accounting.MOSTLY:
        unit = audited.unit
        raise DataError(
            f"{title}: {share:.0%} of the outcomes of {audited} are not known yet, and the cases "
            f"that resolve early are not typical. Audit an earlier {unit}: with --outcome-lag "
            f"DAYS, --period last-{unit} is the latest one whose outcomes are in. Or leave out "
            "--outcome, to audit the decisions alone."
        )


def _earlier(rows: Rows, reasons: Ints, once: Flags, timing: _Timing) -> Flags:
    """The usable rows of the earlier periods whose outcomes are in."""
    wanted = ~timing.current & ~timing.later & once
    periods = timing.span and rows.periods(timing.span.audited.unit)
    if periods and np.isin(reasons[wanted], accounting.UNKNOWN_OUTCOME).any():
        for code in range(len(periods.labels)):
            own = wanted & (periods.codes == code)
            if accounting.unknown_share(rows, reasons, own) > accounting.MOSTLY:
                wanted &= ~own
    usable: Flags = wanted & (reasons == accounting.USABLE)
    return usable


def _take(rows: Rows, wanted: Flags) -> Rows:
    if not wanted.all():
        rows = rows.take(wanted)
    if rows.features is None:
        return rows
    return replace(rows, features=rows.features.reset_index(drop=True))


def _ledger(
    table: RawTable,
    labelled: Labelled,
    timing: _Timing,
    reasons: Ints,
    rows_read: int,
    facts: dict[str, Any],
) -> Ledger:
    rows, counted = labelled.rows, timing.current & labelled.once
    usable = reasons == accounting.USABLE
    repeats = table.own_rows(timing.current & ~labelled.once)
    if table.row_counts:
        repeats += int(table.row_counts.repeats[timing.current].sum())
    labels = (*labelled.groups, *([labelled.grades] if labelled.grades else []))

    def unmatched(join: Join, among: Flags) -> tuple[Unmatched, ...]:
        groups = rows.groups
        if join.absent is not None:  # the count is then one of outcomes
            groups = tuple(
                c for c in groups if not _has_tiny_group(c, rows.count * counted * usable)
            )
        counts = accounting.count_by_group(
            replace(rows, groups=groups), among & counted, table.user_rows
        )
        return tuple(Unmatched(*each) for each in counts)

    return Ledger(
        source=table.name,
        fingerprint="",
        rows_read=rows_read,
        rows_audited=table.own_rows(counted & usable),
        rows_repeated=repeats,
        rows_outside_period=rows_read - table.own_rows(counted) - repeats,
        left_out=accounting.count_left_out(rows, reasons, counted & ~usable, table.user_rows),
        merges=tuple(dict.fromkeys(merge for each in labels for merge in each.merges)),
        groups=tuple(grouped.identity for grouped in labelled.groups),
        grades=labelled.grades.identity if labelled.grades else None,
        spikes=tuple(spike for grouped in labelled.groups for spike in grouped.spikes),
        joins=tuple(
            msgspec.structs.replace(join, unmatched=unmatched(join, among))
            for join, among in table.joins
        ),
        **facts,
    )


def _has_tiny_group(column: Column, cases: Ints) -> bool:
    sizes = np.bincount(column.codes, cases)
    return bool(np.any((sizes > 0) & (sizes < FEWEST_SHOWN)))


def _spikes(rows: Rows, kept: Flags, settings: Settings) -> list[Spike]:
    """Among the scores and amounts. Those of a group column are found as it is cut into bands."""
    actual = rows.outcome.actual if isinstance(rows.outcome, Numeric) else None
    named = (
        (settings.outcome, actual),
        (settings.score or settings.prediction, rows.score),
        (settings.challenger, None if rows.predicted else rows.challenger),
        *((name, values) for name, values in rows.search.items() if name not in settings.groups),
    )
    count = rows.count if kept.all() else rows.count * kept
    return [
        spike
        for name, values in named
        if name and isinstance(values, np.ndarray)
        for spike in unknown.spikes(name, values, count)
    ]


def _dates(timing: _Timing, count: Ints, kept: Flags, request: Request) -> dict[str, Any]:
    if (days := timing.days) is None:
        return {}
    dated = days[kept & ~np.isnat(days)]
    facts = {"first_day": dated.min().item(), "last_day": dated.max().item()} if len(dated) else {}
    if timing.span:
        audited, calendar = timing.span.audited, Calendar.of(days, count, request.today)
        facts["missing_days"] = calendar.missing_days(audited, audited.window(MONTHS_SHOWN)[:-1])
    return facts
