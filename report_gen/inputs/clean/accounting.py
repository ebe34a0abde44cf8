"""Which rows cannot be used, why, and whether enough are left."""

from collections.abc import Mapping, Sequence

import numpy as np

from report_gen.cases import Rows, positives_in
from report_gen.errors import DataError
from report_gen.inputs.parse.text import quoted
from report_gen.inputs.table import RowCounts
from report_gen.results.ledger import REASONS, LeftOut
from report_gen.stats.arrays import Flags, Ints

USABLE = -1
_UNKNOWN_OUTCOME = (REASONS.index("blank-outcome"), REASONS.index("unknown-outcome"))


def first_reasons(faults: Mapping[str, Flags], rows: int) -> Ints:
    """For each row, the place in `REASONS` of the first that applies, or `USABLE`."""
    reasons = np.full(rows, USABLE, np.int8)
    for reason in sorted(faults, key=REASONS.index, reverse=True):
        reasons[faults[reason]] = REASONS.index(reason)
    return reasons


def count_left_out(
    rows: Rows, reasons: Ints, left: Flags, row_counts: RowCounts | None
) -> tuple[LeftOut, ...]:
    entries = []
    places = np.flatnonzero(left)
    for code in np.unique(reasons[places]):
        these = places[reasons[places] == code]
        reason, count = REASONS[code], rows.count[these]
        own = row_counts.rows[these] if row_counts else np.ones(len(these), np.int64)
        entries.append(LeftOut(reason, {}, int(own.sum()), int(count.sum())))
        for column in rows.groups:
            sizes, cases = (np.bincount(column.codes[these], each) for each in (own, count))
            entries += [
                LeftOut(reason, {column.name: column.labels[g]}, int(sizes[g]), int(cases[g]))
                for g in np.flatnonzero(sizes)
            ]
    return tuple(entries)


def unknown_share(count: Ints, reasons: Ints, among: Flags) -> float:
    """Of the cases that have a date, if they need one."""
    count, reasons = count[among], reasons[among]
    dated = count[reasons != REASONS.index("blank-date")].sum()
    return float(count[np.isin(reasons, _UNKNOWN_OUTCOME)].sum() / max(dated, 1))


def refuse_unauditable(
    rows: Rows, left_out: Sequence[LeftOut], title: str, positive: str, *, both_outcomes: bool
) -> None:
    totals = [f"{e.reason.replace('-', ' ')}: {e.rows:,}" for e in left_out if not e.group]
    account = f" Rows left out for {'; '.join(totals)}." if totals else ""
    if not len(rows):
        raise DataError(f"{title} has no row that can be used.{account}")
    if both_outcomes and (positives_in(rows).all() or not positives_in(rows).any()):
        which = "every one" if positives_in(rows).any() else "none"
        raise DataError(
            f"{title}: of the {int(rows.count.sum()):,} cases to use, {which} has the outcome "
            f"{quoted(positive)}. Both outcomes are needed: check --outcome, and that the export "
            f"has not left one of them blank or out.{account}"
        )
