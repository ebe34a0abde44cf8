"""Which rows cannot be used, why, and whether enough are left."""

from collections.abc import Iterator, Mapping

import numpy as np

from report_gen.cases import Binary, Rows, array_of
from report_gen.errors import DataError
from report_gen.inputs.parse.text import quoted
from report_gen.results import Group
from report_gen.results.ledger import REASONS, Ledger, LeftOut
from report_gen.stats.arrays import Flags, Ints

USABLE = -1
NO_OUTCOME = ("too-recent", "blank-outcome", "unknown-outcome")
"""A row that is left out for these alone was still decided."""
MOSTLY = 0.5
UNKNOWN_OUTCOME = (REASONS.index("blank-outcome"), REASONS.index("unknown-outcome"))
_TYPICAL = (0.05, 0.95)


def first_reasons(faults: Mapping[str, Flags], rows: int) -> Ints:
    """For each row, the place in `REASONS` of the first that applies, or `USABLE`."""
    reasons = np.full(rows, USABLE, np.int8)
    for reason in sorted(faults, key=REASONS.index, reverse=True):
        reasons[faults[reason]] = REASONS.index(reason)
    return reasons


def count_left_out(rows: Rows, reasons: Ints, left: Flags, user_rows: Ints) -> tuple[LeftOut, ...]:
    return tuple(
        LeftOut(REASONS[code], *counts)
        for code in np.flatnonzero(np.bincount(reasons[left]))
        for counts in count_by_group(rows, left & (reasons == code), user_rows)
    )


def count_by_group(rows: Rows, among: Flags, user_rows: Ints) -> Iterator[tuple[Group, int, int]]:
    """The user's rows and the cases among these, in the whole table and in each group."""
    if not len(places := np.flatnonzero(among)):
        return
    own, count = user_rows[places], rows.count[places]
    yield {}, int(own.sum()), int(count.sum())
    for column in rows.groups:
        sizes, cases = (np.bincount(column.codes[places], each) for each in (own, count))
        for code in np.flatnonzero(sizes):
            yield {column.name: column.labels[code]}, int(sizes[code]), int(cases[code])


def unknown_share(rows: Rows, reasons: Ints, among: Flags) -> float:
    """The share of these cases whose outcome is still to come.

    Cases that got the other decision may never have one, as a loan declined cannot default. So
    where most lack one, only those are counted whose score and decision are typical of the rest.
    """
    places = np.flatnonzero(among & (reasons != REASONS.index("blank-date")))
    count, known = rows.count[places], reasons[places] == USABLE
    unknown = np.isin(reasons[places], UNKNOWN_OUTCOME)
    share = float(count[unknown].sum() / max(count.sum(), 1))
    if share <= MOSTLY or not known.any() or not isinstance(rows.outcome, Binary):
        return share
    typical = np.ones(len(places), bool)
    for said in (rows.score, rows.prediction):
        if said is not None:
            values = said[places].astype(float)
            low, high = np.quantile(
                values[known], _TYPICAL, weights=count[known], method="inverted_cdf"
            )
            typical &= (values >= low) & (values <= high)
    if count[typical & known].sum() < 20:
        return share
    return min(share, float(count[unknown & typical].sum() / count[typical].sum()))


def refuse_unauditable(rows: Rows, ledger: Ledger, title: str, *, must_vary: bool) -> None:
    left_out = ledger.left_out
    totals = [f"{e.reason.replace('-', ' ')}: {e.rows:,}" for e in left_out if not e.group]
    account = f" Rows left out for {'; '.join(totals)}." if totals else ""
    if not len(rows):
        no_outcomes = any(entry.reason in NO_OUTCOME for entry in left_out)
        advice = " To audit the decisions alone, leave out --outcome." * no_outcomes
        raise DataError(f"{title} has no row that can be used.{account}{advice}")
    if not must_vary or rows.outcome is None:
        return
    values = array_of(rows.outcome)
    if values.min() != values.max():
        return
    which = "every one has the same outcome. An audit needs outcomes that differ"
    if isinstance(rows.outcome, Binary):
        which = "every one" if values[0] else "none"
        which += f" has the outcome {quoted(ledger.positive)}. Both outcomes are needed"
    if ledger.joins and any(entry.reason == "blank-outcome" for entry in left_out):
        account += " If the joined file lists only one outcome, give the other with --absent."
    raise DataError(
        f"{title}: of the {int(rows.count.sum()):,} cases to use, {which}: check --outcome, and "
        f"that the export has not left one of them blank or out.{account}"
    )
