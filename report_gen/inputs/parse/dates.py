"""Dates as people write them. The order of their parts is settled by the whole column."""

import datetime
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report_gen import arrow
from report_gen.errors import SettingsError
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.text import NULL_MARKS, fold, quoted
from report_gen.settings import Settings, today
from report_gen.stats.arrays import Flags

Days = NDArray[np.datetime64]
Date = datetime.date

_TIME = (
    r"(?i)(?:T|,?\s+)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[\s\pZ]*[ap]\.?[\s\pZ]?m\b\.?)?"
    r"(?:\s*(?:Z|[A-Z]{2,4}T|UTC|GMT)\b)?(?:\s*[-+]\d\d(?::?\d\d)?)?(?:\s*UTC|\[.*\])?"
)
_MONTH_NAMES = (
    "january enero", "february febrero", "march marzo", "april abril", "may mayo", "june junio",
    "july julio", "august agosto", "september septiembre setiembre", "october octubre",
    "november noviembre", "december diciembre",
)  # fmt: skip
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
_YEAR = r"19[5-9]\d|20\d\d"
"""Of a month without a day, where other digits are a day and a short year: `Sep2726`."""
_EXCEL_DAY_ZERO = Date(1899, 12, 30)
_MOST_DAYS = 200_000


def read_days(cells: Cells, settings: Settings) -> Days:
    """The day as written, in the row's own time zone. NaT where blank."""
    if (typed := _typed_days(cells.values)) is not None:
        return typed
    pattern = _checked(settings.date_format)
    found = (cells if pattern else _without_iso_times(cells)).distinct().trimmed()
    if not (pattern and re.search("%[HIXc]", pattern)):
        found = _without_times(found)
        if len(found.texts) > _MOST_DAYS:
            problem = "is one of too many different values to be days. Is --date right?"
            raise cells.fault(~arrow.is_among(found.texts, [""])[found.codes], problem)
    texts = found.texts.to_pylist()
    blank = np.array([text in ("", *NULL_MARKS) for text in texts])
    readings = np.array([_readings(text, pattern) for text in texts], "datetime64[D]")
    day_first, month_first, year_first = readings.T
    failures = [np.isnat(days) & ~blank for days in (day_first, month_first)]
    best = int(failures[1].sum() < failures[0].sum())
    if (
        not pattern
        and (open_year := _year_may_be_first(readings[:, best], year_first, blank)).any()
    ):
        wrong = open_year[found.codes]
        raise cells.fault(wrong, _short_year_problem(texts[found.codes[wrong.argmax()]]))
    if failures[best].any():
        nowhere = failures[0] & failures[1]
        wrong = nowhere if nowhere.any() else failures[best]
        raise cells.fault(wrong[found.codes], _problem(pattern, unreadable=nowhere.any()))
    if not failures[1 - best].any() and (two_ways := ~blank & (day_first != month_first)).any():
        raise cells.fault(
            two_ways[found.codes],
            "could have the day or the month first, and no other date settles it. "
            "Say which, with --date-format %d/%m/%Y or --date-format %m/%d/%Y.",
        )
    days: Days = readings[:, best][found.codes]
    return days


def _year_may_be_first(year_last: Days, year_first: Days, blank: Flags) -> Flags:
    """The dates, such as `26-12-13`, whose year the column leaves open.

    The year is last if the other reading gives a date that is impossible, or well into the future,
    and does not also draw the dates closer together. It is never taken to be first unasked.
    """
    differs: Flags = ~blank & (year_last != year_first)
    doubtful = differs & ~np.isnat(year_first)
    if not doubtful.any():
        return doubtful
    last, first, year = year_last[doubtful], year_first[doubtful], np.timedelta64(366, "D")
    is_impossible = np.isnat(year_first[differs]).any() and not np.ptp(last) > np.ptp(first) + year
    horizon = np.datetime64(today()) + year
    is_future = last.max() <= horizon < first.max() and np.ptp(last) < np.ptp(first)
    return np.zeros_like(doubtful) if is_impossible or is_future else doubtful


def _short_year_problem(text: str) -> str:
    if text.isdigit():
        formats = "%Y%m, %y%m%d or %d%m%y"
    else:
        mark = next((mark for mark in "-/. " if mark in text), "")
        has_name = any(map(str.isalpha, text))
        orders = ("ybd", "dby") if has_name else ("ymd", "dmy", "mdy")
        *others, last = (mark.join(f"%{part}" for part in order) for order in orders)
        formats = f"{', '.join(others)} or {last}"
    return (
        "could have a year of two digits first or last, and no other date settles it. "
        f"Say how it is written, with --date-format {formats}."
    )


def _checked(pattern: str | None) -> str | None:
    if pattern is None:
        return None
    example = datetime.datetime(2026, 3, 14, tzinfo=datetime.UTC)
    with suppress(ValueError, re.error):
        read = datetime.datetime.strptime(example.strftime(pattern), pattern)
        if (read.year, read.month) == (example.year, example.month):
            return pattern
    raise SettingsError(
        f"--date-format {quoted(pattern)} does not give the year and the month. Write %d for the "
        "day, %m for the month and %Y for the year, as in %d/%m/%Y."
    )


def _problem(pattern: str | None, *, unreadable: bool) -> str:
    if pattern:
        return f"is not a date in the --date-format {quoted(pattern)}. Correct one or the other."
    if unreadable:
        return "is not a date. Correct it, or say how it is written, as in --date-format %d/%m/%Y."
    return (
        "has day and month in another order than the rest of the column. "
        "Write them all alike: --date-format cannot settle a column that has both."
    )


def _typed_days(values: pa.ChunkedArray) -> Days | None:
    if pa.types.is_timestamp(values.type):
        values = pc.local_timestamp(values)
    elif not pa.types.is_date(values.type):
        return None
    days = values.cast(pa.date32(), safe=False).cast(pa.int32())
    return arrow.to_numpy(days, np.int64, np.iinfo(np.int64).min).view("datetime64[D]")


def _without_iso_times(cells: Cells) -> Cells:
    """The quick way for the commonest kind of moment."""
    texts, moment = cells.values, r"\d{4}-\d\d-\d\d[T ]\d\d:.*"
    if not pa.types.is_string(texts.type) or not arrow.matches(texts.slice(0, 100), moment).any():
        return cells
    if not (arrow.matches(texts, moment) | arrow.to_numpy(texts.is_null(), bool)).all():
        return cells
    return replace(cells, values=pc.utf8_slice_codeunits(texts, 0, 10))


def _without_times(found: Distinct) -> Distinct:
    """A column of moments has a value for each row, but few days."""
    texts = pc.replace_substring_regex(found.texts, _TIME, "")
    texts = pc.replace_substring_regex(texts, r"^(\d{5,})[.,]\d+$|^(\d{8})T\d+Z?$", r"\1\2")
    if (unix := arrow.matches(texts, r"1\d{9}(?:\d{3}){0,3}")).any():
        seconds = pc.utf8_slice_codeunits(texts.filter(arrow.from_numpy(unix)), 0, 10)
        moments = seconds.cast(pa.int64()).cast(pa.timestamp("s"))
        days = moments.cast(pa.date32(), safe=False).cast(pa.string())
        texts = pc.replace_with_mask(texts, arrow.from_numpy(unix), days)
    return found.rewritten(texts)


def _readings(text: str, pattern: str | None) -> tuple[Date | None, ...]:
    """The date with the day first, with the month first, and with the year first."""
    if pattern and (day := _in_format(text, pattern)):
        return day, day, day
    text = fold(text)
    if parts := _three_parts(text):
        is_certain = parts[1] in _MONTHS and len(parts[2]) == 4
        orders = [_order_in(pattern)] * 3 if pattern and not is_certain else ["dmy", "mdy", "ymd"]
        return tuple(_in_order(parts, order) for order in orders)
    day = _excel_serial(text) or _with_month_name(text)
    if not (pattern and _order_in(pattern) == "ydm"):
        day = _with_long_year(text) or day
    if day and not pattern and re.fullmatch(r"\d{6}", text):  # a month, or else a day
        return day, day, _date(text[:2], text[2:4], text[4:])
    return day, day, day


def _three_parts(text: str) -> list[str] | None:
    """Of a date whose first part may be its day, month or year: `14/03/26` or `14-mar-26`."""
    if match := re.fullmatch(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d?)", text):
        return list(match.groups())
    match = re.fullmatch(r"(\d\d?)[-/. ]*([a-z]+)[-/. ]*(\d{4}|\d\d)", text)
    return list(match.groups()) if match and match[2] in _MONTHS else None


def _order_in(pattern: str) -> str:
    parts = re.findall("%([dmbByY])", pattern)
    return "".join(parts).lower().replace("b", "m")


def _in_order(parts: list[str], order: str) -> Date | None:
    if parts[1] in _MONTHS:
        parts = [parts[0], str(_MONTHS[parts[1]]), parts[2]]
        order = "dmy" if order == "mdy" else order
    if sorted(order) != ["d", "m", "y"]:
        return None
    return _date(*(parts[order.index(part)] for part in "ymd"))


def _in_format(text: str, pattern: str) -> Date | None:
    if text.isdigit() and re.fullmatch("(%[dmyY])+", pattern):
        # A column of numbers loses its leading zero, and 11226 would be read as 11 February.
        width = len(pattern) + 2 * pattern.count("Y")
        if len(text) not in (width - 1, width) or (len(text) < width and pattern[1] == "Y"):
            return None
        text = text.zfill(width)
    with suppress(ValueError):
        return datetime.datetime.strptime(text, pattern).date()
    return None


def _with_long_year(text: str) -> Date | None:
    match = re.fullmatch(r"(\d{4})[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?)日?|月)?", text)
    match = match or re.fullmatch(rf"({_YEAR})(\d\d)()", text)
    match = match or re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", text)
    if match:
        return _date(match[1], match[2], match[3] or 1)
    match = re.fullmatch(r"(\d\d?)[-/](\d{4})", text)
    return _date(match[2], match[1], 1) if match else None


def _excel_serial(text: str) -> Date | None:
    if re.fullmatch(r"[2-6]\d{4}", text):
        return _EXCEL_DAY_ZERO + datetime.timedelta(int(text))
    return None


def _with_month_name(text: str) -> Date | None:
    months = [_MONTHS[word] for word in re.findall("[a-z]+", text) if word in _MONTHS]
    numbers = re.findall(r"\d+", text)
    if not months or not 1 <= len(numbers) <= 2 or max(map(len, numbers)) > 4:
        return None
    # The last name, as the Spanish `mar` may be a Tuesday before it.
    if len(numbers) == 1:
        return _date(numbers[0], months[-1], 1) if re.fullmatch(_YEAR, numbers[0]) else None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return _date(year, months[-1], day)


def _date(year: str, month: str | int, day: str | int) -> Date | None:
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    with suppress(ValueError):
        return Date(century + int(year), int(month), int(day))
    return None
