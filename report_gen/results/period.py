"""The stretch of the calendar that an audit covers: a month, a quarter or a year."""

import datetime
from dataclasses import dataclass, replace
from typing import Literal, Self

PeriodUnit = Literal["month", "quarter", "year"]
_MONTHS: dict[PeriodUnit, int] = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True, order=True)
class Period:
    """Written `2026-12`, `2026-Q4` or `2026`. Adding a number steps by periods of its own unit."""

    start: int
    """Its first month, counted from January of the year 0."""
    unit: PeriodUnit = "month"

    @classmethod
    def parse(cls, text: str) -> Self:
        year, _, part = text.partition("-")
        unit: PeriodUnit = "quarter" if part.startswith("Q") else "month" if part else "year"
        return cls(12 * int(year) + (int(part.lstrip("Q") or 1) - 1) * _MONTHS[unit], unit)

    @classmethod
    def containing(cls, day: datetime.date, unit: PeriodUnit = "month") -> Self:
        return cls(12 * day.year + day.month - 1).within(unit)

    def __str__(self) -> str:
        year, month = divmod(self.start, 12)
        part = {"month": f"-{month + 1:02}", "quarter": f"-Q{month // 3 + 1}", "year": ""}
        return f"{year:04}{part[self.unit]}"

    def __add__(self, periods: int) -> Self:
        return replace(self, start=self.start + periods * self.months)

    def __sub__(self, periods: int) -> Self:
        return self + -periods

    @property
    def months(self) -> int:
        return _MONTHS[self.unit]

    @property
    def in_a_quarter(self) -> int:
        """How many such periods it takes to cover three months."""
        return max(_MONTHS["quarter"] // self.months, 1)

    @property
    def first_day(self) -> datetime.date:
        return datetime.date(self.start // 12, self.start % 12 + 1, 1)

    @property
    def last_day(self) -> datetime.date:
        return (self + 1).first_day - datetime.timedelta(1)

    def within(self, unit: PeriodUnit) -> Self:
        """The period of that unit in which this one starts."""
        return replace(self, start=self.start - self.start % _MONTHS[unit], unit=unit)

    def window(self, periods: int) -> list[Self]:
        """So many periods that end with this one, oldest first."""
        return [self - back for back in reversed(range(periods))]
