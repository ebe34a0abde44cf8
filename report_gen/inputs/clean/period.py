"""Which month is audited, and whether the table covers it."""

import datetime

import numpy as np

from report_gen.cases import Column
from report_gen.errors import DataError
from report_gen.inputs.parse.dates import Days
from report_gen.results.history import MONTHS_SHOWN
from report_gen.results.ledger import BLANK
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints, code_type

EARLIER_MONTHS = MONTHS_SHOWN - 1
_SHORTEST_GAP = 3


def chosen_month(settings: Settings, today: datetime.date) -> np.datetime64 | None:
    if settings.period is None:
        return None
    latest_ripe = first_unripe_day(settings, today).astype("datetime64[M]") - 1
    if settings.period == "last-month":
        return np.datetime64(latest_ripe)
    month = np.datetime64(settings.period, "M")
    if settings.outcome_lag and month > latest_ripe:
        raise DataError(
            f"With --outcome-lag {settings.outcome_lag}, the outcomes of {month} are not all known "
            f"until {first_day(month + 1) + settings.outcome_lag}. "
            f"The latest month that can be audited is {latest_ripe}."
        )
    return month


def first_unripe_day(settings: Settings, today: datetime.date) -> np.datetime64:
    return np.datetime64(today) - np.timedelta64(settings.outcome_lag, "D")


def first_day(month: np.datetime64) -> np.datetime64:
    return np.datetime64(str(month), "D")


def in_months(days: Days, first: np.datetime64, last: np.datetime64) -> Flags:
    return (days >= first_day(first)) & (days < first_day(last + 1))


def refuse_empty_month(days: Days, month: np.datetime64, title: str) -> None:
    if in_months(days, month, month).any():
        return
    dated = days[~np.isnat(days)]
    span = f"Its dates run from {dated.min()} to {dated.max()}" if len(dated) else "It has no dates"
    raise DataError(f"{title} has no rows for {month}. {span}. Renew the table, or check --period.")


def month_column(name: str, days: Days) -> Column:
    blank = np.isnat(days)
    if blank.all():
        return Column(name, np.zeros(len(days), np.int8), (BLANK,))
    # By way of a calendar, as NumPy is slow to turn days into months.
    start, end = np.nanmin(days), np.nanmax(days)
    offsets = (np.where(blank, start, days) - start).view(np.int64)
    months = np.arange(start, end + 1).astype("datetime64[M]")
    present = np.zeros(len(months), bool)
    present[offsets] = True
    used = np.unique(months[present])
    codes = np.searchsorted(used, months).astype(code_type(len(used) + 1))[offsets]
    codes[blank] = len(used)
    return Column(name, codes, (*map(str, used), *([BLANK] if blank.any() else [])))


def missing_days(
    days: Days, count: Ints, month: np.datetime64, today: datetime.date
) -> tuple[datetime.date, datetime.date] | None:
    """The first and last of a run of days without cases that the table's rhythm does not explain.

    Weekends, weekly batches, a monthly snapshot and sparse data all leave gaps that are normal.
    """
    starts, lengths = _gaps(days, month)
    longest = int(lengths.argmax())
    now = np.datetime64(today)
    if starts[-1] - 1 <= now < first_day(month + 1) and lengths[-1]:
        longest = len(lengths) - 1
    else:
        cases = int(count[in_months(days, month, month)].sum())
        month_length = lengths.sum() + len(lengths) - 1
        by_chance = len(lengths) * (1 - lengths[longest] / month_length) ** cases
        usual = _usual_gap(days, month, lengths)
        if by_chance > 0.001 or lengths[longest] < max(_SHORTEST_GAP, usual + 1):
            return None
    return starts[longest].item(), (starts[longest] + lengths[longest] - 1).item()


def _usual_gap(days: Days, month: np.datetime64, lengths: Ints) -> float:
    """The longest gap that would be no surprise."""
    earlier = [_gaps(days, month - back)[1] for back in range(1, EARLIER_MONTHS + 1)]
    longest = [gaps.max() for gaps in earlier if len(gaps) > 1]
    inner = np.delete(lengths, [0, int(lengths.argmax()), len(lengths) - 1])
    if not len(inner) and not longest:
        return np.inf  # too few days to show a rhythm
    # Months differ in length by up to three days.
    habit = float(np.median(longest)) if longest else 0
    return max(2 * int(inner.max(initial=0)), habit + min(habit, 3))


def _gaps(days: Days, month: np.datetime64) -> tuple[Days, Ints]:
    """Where each run of empty days starts and how long it is: before, between and after cases."""
    start = first_day(month)
    offsets = (days[in_months(days, month, month)] - start).view(np.int64)
    length = (first_day(month + 1) - start).astype(int)
    bounds = np.concatenate([[-1], np.flatnonzero(np.bincount(offsets)), [length]])
    return start + bounds[:-1] + 1, np.diff(bounds) - 1
