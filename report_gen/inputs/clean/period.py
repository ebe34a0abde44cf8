"""Which period is audited, which others are read beside it, and whether the table covers them."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self, cast

import numpy as np

from report_gen.cases import Column
from report_gen.errors import LateDataError
from report_gen.inputs.parse.dates import Days
from report_gen.results.ledger import BLANK
from report_gen.results.period import Period, PeriodUnit
from report_gen.results.questions.history import MONTHS_SHOWN, SLIVER
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints, code_type

_SHORTEST_GAP = 3


def chosen_period(settings: Settings, today: datetime.date) -> Period | None:
    if settings.period is None:
        return None
    unripe = first_unripe_day(settings, today)
    if settings.period.startswith("last-"):
        return (
            Period.containing(unripe, cast("PeriodUnit", settings.period.removeprefix("last-"))) - 1
        )
    period = Period.parse(settings.period)
    latest_ripe = Period.containing(unripe, period.unit) - 1
    if settings.outcome_lag and period > latest_ripe:
        ripe_on = (period + 1).first_day + datetime.timedelta(settings.outcome_lag)
        raise LateDataError(
            f"With --outcome-lag {settings.outcome_lag}, the outcomes of {period} are not all "
            f"known until {ripe_on}. The latest {period.unit} that can be audited is {latest_ripe}."
        )
    return period


def first_unripe_day(settings: Settings, today: datetime.date) -> datetime.date:
    return today - datetime.timedelta(settings.outcome_lag)


def within(days: Days, period: Period) -> Flags:
    return (days >= np.datetime64(period.first_day)) & (days <= np.datetime64(period.last_day))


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


@dataclass(frozen=True)
class Calendar:
    """How many cases a table has on each day that has any."""

    days: Days
    cases: Ints
    today: datetime.date

    @classmethod
    def of(cls, days: Days, count: Ints, today: datetime.date) -> Self:
        dated = ~np.isnat(days)
        if not dated.any():
            return cls(days[:0], count[:0], today)
        start = days[dated].min()
        offsets = (days[dated] - start).view(np.int64)
        used = np.flatnonzero(np.bincount(offsets))
        return cls(start + used, np.bincount(offsets, count[dated])[used].astype(np.int64), today)

    def cases_in(self, period: Period) -> int:
        return int(self.cases[within(self.days, period)].sum())

    def periods(self, unit: PeriodUnit) -> list[Period]:
        months = np.unique(self.days.astype("datetime64[M]")).astype(np.int64) + 12 * 1970
        in_calendar = months[(months >= 12) & (months < 12 * 9999)]
        return sorted({Period(month).within(unit) for month in in_calendar.tolist()})

    def missing_days(
        self, period: Period, others: Sequence[Period]
    ) -> tuple[datetime.date, datetime.date] | None:
        """The first and last of a run of days without cases that the table's rhythm, here and in
        the `others`, does not explain.

        Weekends, weekly batches, a monthly snapshot and sparse data all leave gaps that are normal.
        """
        starts, lengths = self._gaps(period)
        longest = int(lengths.argmax())
        if (starts[-1] - 1).item() <= self.today <= period.last_day and lengths[-1]:
            longest = len(lengths) - 1
        else:
            length = lengths.sum() + len(lengths) - 1
            by_chance = len(lengths) * (1 - lengths[longest] / length) ** self.cases_in(period)
            usual = self._usual_gap(lengths, others)
            if by_chance > 0.001 or lengths[longest] < max(_SHORTEST_GAP, usual + 1):
                return None
        return starts[longest].item(), (starts[longest] + lengths[longest] - 1).item()

    def _usual_gap(self, lengths: Ints, others: Sequence[Period]) -> float:
        """The longest gap that would be no surprise."""
        longest = [gaps.max() for other in others if len(gaps := self._gaps(other)[1]) > 1]
        inner = np.delete(lengths, [0, int(lengths.argmax()), len(lengths) - 1])
        if not len(inner) and not longest:
            return np.inf  # too few days to show a rhythm
        # Months differ in length by up to three days.
        habit = float(np.median(longest)) if longest else 0
        return max(2 * int(inner.max(initial=0)), habit + min(habit, 3))

    def _gaps(self, period: Period) -> tuple[Days, Ints]:
        """Where each run of empty days starts, and its length: before, between and after cases."""
        start = np.datetime64(period.first_day)
        offsets = (self.days[within(self.days, period)] - start).view(np.int64)
        bounds = np.concatenate([[-1], offsets, [(period.last_day - period.first_day).days + 1]])
        return start + bounds[:-1] + 1, np.diff(bounds) - 1


@dataclass(frozen=True)
class Span:
    """The periods that are read from a table with dates."""

    audited: Period
    periods: tuple[Period, ...]
    """The audited one and those of its history; the earliest complete ones, as its reference; and
    under --outcome-lag, the later ones."""
    incomplete: frozenset[str]
    """Those besides the audited one that the table covers only in part."""

    @classmethod
    def of(cls, calendar: Calendar, audited: Period, settings: Settings, title: str) -> Self:
        present = calendar.periods(audited.unit)
        if audited not in present:
            days = calendar.days
            span = f"Its dates run from {days[0]} to {days[-1]}" if len(days) else "It has no dates"
            raise LateDataError(
                f"{title} has no rows for {audited}. {span}. Renew the table, or check --period."
            )
        shown = [period for period in audited.window(MONTHS_SHOWN) if period in present]
        fewest = SLIVER * np.median([calendar.cases_in(period) for period in shown])

        def is_complete(period: Period) -> bool:
            others = [other for other in shown if other != period]
            return calendar.cases_in(period) >= fewest and not calendar.missing_days(period, others)

        kept = set(shown)
        if not settings.reference:
            complete = (period for period in present if period < audited and is_complete(period))
            kept.update(islice(complete, audited.in_a_quarter))
        if settings.outcome_lag:
            kept.update(p for p in present if p > audited and p.first_day <= calendar.today)
        incomplete = {str(period) for period in kept - {audited} if not is_complete(period)}
        return cls(audited, tuple(sorted(kept)), frozenset(incomplete))

    def fallbacks(self) -> list[Self]:
        """Itself; then without the later periods, without the reference's, and without both."""
        firsts = (self.periods[0], self.audited.window(MONTHS_SHOWN)[0])
        spans = (
            replace(self, periods=tuple(p for p in self.periods if first <= p <= last))
            for first in firsts
            for last in (self.periods[-1], self.audited)
        )
        return list(dict.fromkeys(spans))

    def stretches(self) -> list[tuple[datetime.date, datetime.date]]:
        """The first and last day of each run of consecutive periods."""
        firsts = [period for period in self.periods if period - 1 not in self.periods]
        lasts = [period for period in self.periods if period + 1 not in self.periods]
        return [(first.first_day, last.last_day) for first, last in zip(firsts, lasts, strict=True)]

    def holds(self, days: Days) -> Flags:
        """Undated rows too, which are to be accounted for."""
        inside = np.isnat(days)
        for first, last in self.stretches():
            inside |= (days >= np.datetime64(first)) & (days <= np.datetime64(last))
        return inside
