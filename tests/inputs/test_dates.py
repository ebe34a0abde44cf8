from datetime import date

import numpy as np
import pandas as pd
import pytest

from report_gen import DataError, SettingsError
from report_gen.inputs.parse import dates

LATER = date(2027, 1, 1)


def span(loaded):
    return str(loaded.ledger.first_day), str(loaded.ledger.last_day)


@pytest.mark.parametrize(
    "typed",
    [
        ["2026-03-04", "14/03/2026"],
        ["04/03/2026", "14/03/2026"],
        ["3/4/2026 11:59 PM", "3/14/26"],
        ["04.03.2026 0:00", "14-03-2026, 1:05:00 p. m."],
        ["2026-03-04T23:30:00-05:00", "2026-03-14 00:00:00.123Z"],
        ["2026/3/4 23:30:00 +0100", "2026年3月14日"],
        ["46085", "46095,75"],
        ["20260304", "20260314"],
        ["1772625600", "1773489600000"],
        ["4 de marzo de 2026", "Sat, March 14th, 2026"],
        ["04-Mar-26", "14MAR2026"],
    ],
)
def test_dates(column, typed):
    assert span(column(d=typed, options={"date": "d"})) == ("2026-03-04", "2026-03-14")


def test_typed_moments_keep_their_own_day(read):
    moments = pd.to_datetime(["2026-02-28 23:30", "2026-03-14 00:00", None])
    for values in (moments, moments.tz_localize("America/Lima"), moments.date):
        loaded = read(pd.DataFrame({"y": [0, 1, 1], "p": 0.5, "d": values}), date="d")
        assert span(loaded) == ("2026-02-28", "2026-03-14")
        assert loaded.rows.month.labels == ("2026-02", "2026-03", "")
        assert loaded.rows.month.codes.tolist() == [0, 1, 2]


def test_day_or_month_first(column, refused):
    typed = ["2026-01-20", "03/04/2026 10:00"]
    with refused(DataError, "line 3", "03/04/2026", "--date-format"):
        column(d=typed, options={"date": "d"})
    for pattern, last in [("%d/%m/%Y", "2026-04-03"), ("%m/%d/%Y %H:%M", "2026-03-04")]:
        loaded = column(d=typed, options={"date": "d", "date_format": pattern})
        assert span(loaded) == ("2026-01-20", last)
    with refused(SettingsError, "--date-format"):
        column(d=typed, options={"date": "d", "date_format": "DD/MM/YYYY"})


DECEMBER = pd.date_range("2026-12-01", "2026-12-28")


@pytest.mark.parametrize(
    "pattern",
    ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%y %m %d", "%y-%b-%d", "%y%b%d", "%y%m%d", "%d%m%y"],
)
@pytest.mark.parametrize("time", ["", " 10:30"])
def test_a_short_year_is_never_guessed_to_be_last(column, refused, pattern, time):
    typed = DECEMBER.strftime(pattern) + time
    with refused(DataError, "--date-format"):
        column(d=typed, options={"date": "d"})
    loaded = column(d=typed, options={"date": "d", "date_format": pattern})
    assert span(loaded) == ("2026-12-01", "2026-12-28")


@pytest.mark.parametrize(
    ("typed", "pattern", "days"),
    [
        (["26-12-13", "26-12-14"], "%y-%m-%d", ("2026-12-13", "2026-12-14")),
        (["13/12/26", "14/12/26"], "%d/%m/%y", ("2026-12-13", "2026-12-14")),
        (["26-dic-13", "26-dic-14"], "%y-%b-%d", ("2026-12-13", "2026-12-14")),
        (["99-12-13", "00-01-14"], "%y-%m-%d", ("1999-12-13", "2000-01-14")),
        (["200101", "200201"], "%y%m%d", ("2020-01-01", "2020-02-01")),
        (["200101", "200201"], "%Y%m", ("2001-01-01", "2002-01-01")),
    ],
)
def test_the_message_offers_the_format_that_settles_a_short_year(
    column, refused, typed, pattern, days
):
    with refused(DataError, "line 2", "--date-format", pattern):
        column(d=typed, options={"date": "d"})
    assert span(column(d=typed, options={"date": "d", "date_format": pattern})) == days


@pytest.mark.parametrize("pattern", ["%d/%m/%y", "%m/%d/%y", "%d-%b-%y", "%b %d, %y"])
def test_a_short_year_is_last_where_the_column_shows_it(column, monkeypatch, pattern):
    monkeypatch.setattr(dates, "today", lambda: LATER)
    typed = pd.date_range("2026-12-01", "2026-12-31").strftime(pattern)
    assert span(column(d=typed, options={"date": "d"})) == ("2026-12-01", "2026-12-31")


@pytest.mark.parametrize("stray", ["26-11-31", "14/12/2026"])
def test_one_stray_date_does_not_put_the_year_last(column, refused, stray):
    with refused(DataError, "--date-format %y-%m-%d"):
        column(d=[*DECEMBER.strftime("%y-%m-%d"), stray], options={"date": "d"})


def test_a_format_is_followed_to_the_digit(column, refused):
    loaded = column(d=[11226, 131226], options={"date": "d", "date_format": "%d%m%y"})
    assert span(loaded) == ("2026-12-01", "2026-12-13")
    with refused(DataError, "2026-12-13"):
        column(d=["2026-01-12", "2026-12-13"], options={"date": "d", "date_format": "%Y-%d-%m"})


@pytest.mark.parametrize("wrong", ["soon", "31/02/2026", "03/15/2026", "12", "2026-13-01"])
def test_what_is_no_date(column, refused, wrong):
    with refused(DataError, "line 4", wrong):
        column(d=["14/03/2026", "15/03/2026", wrong], options={"date": "d"})


def daily(*days, each=20):
    days = np.repeat(np.concatenate([np.asarray(part) for part in days]), each)
    return pd.DataFrame({"d": days, "y": np.arange(len(days)) % 2, "p": 0.5})


def test_a_period_keeps_eleven_earlier_months(read):
    frame = daily(pd.date_range("2025-01-01", "2026-04-30"), each=2).astype({"y": object})
    frame.loc[frame.d.between("2025-12-01", "2025-12-20"), "y"] = None
    frame.loc[0, "y"] = "a fault in a month that is not used"
    frame.loc[1, "d"] = None
    loaded = read(frame, date="d", period="2026-03", day=LATER)
    ledger, month = loaded.ledger, loaded.earlier.month
    assert (ledger.period, *span(loaded)) == ("2026-03", "2026-03-01", "2026-03-31")
    assert [(entry.reason, entry.rows) for entry in ledger.left_out] == [("blank-date", 1)]
    assert (ledger.rows_audited, ledger.rows_outside_period) == (62, len(frame) - 63)
    months = [month.labels[code] for code in np.unique(month.codes)]
    assert (len(months), months[0], months[-1]) == (10, "2025-04", "2026-02")
    assert "2025-12" not in months


@pytest.mark.parametrize(
    ("today", "lag", "month"),
    [("04-01", 0, "03"), ("03-31", 0, "02"), ("04-30", 30, "02"), ("05-01", 30, "03")],
)
def test_last_month_is_the_latest_that_is_ripe(read, today, lag, month):
    frame, day = (
        daily(pd.date_range("2026-01-01", "2026-05-01")),
        date.fromisoformat(f"2026-{today}"),
    )
    loaded = read(frame, date="d", period="last-month", outcome_lag=lag, day=day)
    assert loaded.ledger.period == f"2026-{month}"


def test_a_period_that_cannot_be_audited(read, refused):
    frame = daily(pd.date_range("2026-03-01", "2026-03-31"))
    with refused(DataError, "no rows for 2026-12", "2026-03-01 to 2026-03-31"):
        read(frame, date="d", period="last-month", day=LATER)
    with refused(DataError, "--outcome-lag 300", "until 2027-01-26"):
        read(frame, date="d", period="2026-03", outcome_lag=300, day=LATER)
    with refused(DataError, "68% of the outcomes", "--outcome-lag"):
        read(frame.assign(y=frame.y[:200]), date="d", period="2026-03")


def test_a_monthly_export_needs_no_dates(column, refused):
    options = {"period": "last-month", "day": LATER}
    ledger = column(y=[0, 1, ""], options=options).ledger
    assert (ledger.period, ledger.first_day, ledger.rows_audited) == ("2026-12", None, 2)
    with refused(DataError, "60% of the outcomes", "--outcome-lag"):
        column(y=[0, 1, "", "", ""], options=options)


def test_a_lag_without_a_period_holds_back_recent_rows(read):
    frame = daily(pd.date_range("2026-12-01", "2026-12-31"))
    loaded = read(frame, date="d", outcome_lag=10, day=LATER)
    assert (span(loaded)[1], loaded.ledger.left_out[0].reason) == ("2026-12-21", "too-recent")


def test_an_id_may_return_in_another_month(column):
    days = ["2026-02-01", "2026-03-01", "2026-03-02"]
    loaded = column(k=list("aab"), d=days, options={"date": "d", "period": "2026-03", "ids": "k"})
    assert (len(loaded.rows), len(loaded.earlier)) == (2, 1)


MARCH = pd.date_range("2026-03-01", "2026-03-31")


@pytest.mark.parametrize(
    ("days", "missing"),
    [
        ([MARCH[:20]], (21, 31)),
        ([MARCH[9:]], (1, 9)),
        ([MARCH[:10], MARCH[20:]], (11, 20)),
        ([pd.bdate_range("2026-03-01", "2026-03-20")], (21, 31)),
        ([pd.date_range("2026-01-01", "2026-03-01")], (2, 31)),
    ],
)
def test_an_incomplete_month(read, days, missing):
    ledger = read(daily(*days), date="d", period="2026-03", day=LATER).ledger
    assert tuple(day.day for day in ledger.missing_days) == missing


def test_a_month_that_has_not_ended_is_incomplete(read):
    loaded = read(daily(MARCH[:29]), date="d", period="2026-03", day=date(2026, 3, 30))
    assert loaded.ledger.missing_days


@pytest.mark.parametrize(
    "rhythm", ["D", "B", "W", "2W", "SMS", "MS", "ME", "BME", "holidays", "few"]
)
@pytest.mark.parametrize("alone", [False, True])
def test_a_rhythm_is_not_an_incomplete_month(read, rhythm, alone):
    year = ("2026-01-01", "2026-12-31")
    if rhythm == "few":
        frame = daily(np.random.default_rng(0).choice(pd.date_range(*year), 120), each=1)
    elif rhythm == "holidays":
        frame = daily(pd.bdate_range(*year).drop(["2026-04-02", "2026-04-03", "2026-12-25"]))
    else:
        frame = daily(pd.date_range(*year, freq=rhythm))
    for month in range(1, 13):
        table = frame[frame.d.dt.month == month] if alone else frame
        table = table.assign(y=table.groupby(table.d.dt.month).cumcount() % 2)
        loaded = read(table, date="d", period=f"2026-{month:02}", day=LATER)
        assert not loaded.ledger.missing_days, month
