"""Cases without outcomes, other periods, and the reference."""

import datetime

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import DataError, SettingsError
from report_gen.cases import Cases, Decided
from report_gen.results.period import Period
from tests.inputs.scoring import cases, load
from tests.support import published


def months(first, last, each=120):
    every = pd.period_range(first, last, freq="M").astype(str)
    return pd.concat([cases(each, n, month) for n, month in enumerate(every)], ignore_index=True)


def periods_of(rows, unit="month"):
    column = rows.periods(unit)
    return [column.labels[code] for code in np.unique(column.codes)]


@pytest.mark.parametrize(
    ("text", "first", "last", "before"),
    [
        ("2024-02", "2024-02-01", "2024-02-29", "2024-01"),
        ("2026-Q1", "2026-01-01", "2026-03-31", "2025-Q4"),
        ("2026", "2026-01-01", "2026-12-31", "2025"),
    ],
)
def test_periods(text, first, last, before):
    period = Period.parse(text)
    assert (str(period), str(period.first_day), str(period.last_day)) == (text, first, last)
    assert list(map(str, period.window(2))) == [before, text]
    assert Period.containing(datetime.date.fromisoformat(last), period.unit) == period


@pytest.mark.parametrize(
    ("asked", "lag", "period", "size"),
    [("2026-Q3", 0, "2026-Q3", 3), ("last-quarter", 0, "2026-Q4", 3), (2026, 0, "2026", 12),
     ("last-quarter", 30, "2026-Q3", 3), ("last-year", 30, "2025", 12)],
)  # fmt: skip
def test_quarters_and_years(asked, lag, period, size):
    scored = load(months("2024-01", "2026-12"), date="day", period=asked, outcome_lag=lag)
    assert (scored.ledger.period, len(scored.cases)) == (period, 120 * size)
    assert scored.ledger.missing_days is None
    unit = Period.parse(period).unit
    assert periods_of(scored.earlier, unit)[-1] == str(Period.parse(period) - 1)


def test_a_quarter_that_lacks_a_month_is_incomplete():
    ledger = load(months("2026-07", "2026-11"), date="day", period="2026-Q4").ledger
    assert tuple(map(str, ledger.missing_days)) == ("2026-12-01", "2026-12-31")


def test_the_earliest_complete_months_are_kept_however_old(caplog):
    frame = months("2023-01", "2026-12").query("day >= '2023-01-20'").astype({"y": object})
    frame.loc[frame.index[0], "day"] = "1970-01-01"
    options = {"date": "day", "period": "2026-12"}
    kept = periods_of(load(frame, **options).earlier)
    assert kept[:4] == ["2023-02", "2023-03", "2023-04", "2026-01"]
    assert len(periods_of(load(frame, reference=cases(50), **options).earlier)) == 11
    frame.loc[frame.day == "2023-03-03", "y"] = "lost"
    assert periods_of(load(frame, **options).earlier)[0] == "2026-01"
    assert "2023-02, 2023-03, 2023-04 are not used" in caplog.text and "'lost'" in caplog.text


def test_later_months_come_without_their_unripe_outcomes(caplog):
    frame = months("2026-08", "2027-02").query("day < '2027-01-15' or day >= '2027-02'")
    frame = frame.assign(y=frame.y.astype(object).mask(frame.day >= "2026-12", "pending"))
    scored = load(frame, date="day", period="last-month", outcome_lag=60)
    assert (scored.ledger.period, scored.ledger.left_out) == ("2026-10", ())
    assert periods_of(scored.later) == ["2026-11", "2026-12", "2027-01"]
    assert (scored.later.outcome, scored.incomplete) == (None, {"2027-01"})
    assert scored.later.decision.tolist() == (frame.p.iloc[scored.later.position] >= 0.5).tolist()
    assert scored.population is scored.cases and scored.earlier_population is scored.earlier
    assert load(frame, date="day", period="2026-10").later is None
    faulty = frame.assign(p=frame.p.mask(frame.day == "2026-12-05", -1))
    assert load(faulty, date="day", period="last-month", outcome_lag=60).later is None
    assert "2027-01 are not used" in caplog.text and "'-1'" in caplog.text


@pytest.mark.parametrize(("side", "sign"), [("yes", 1), ("no", -1)])
@pytest.mark.parametrize("options", [{}, {"date": "day", "period": "2026-12"}])
def test_every_decided_case_is_kept_where_one_side_has_no_outcomes(side, sign, options):
    frame = months("2026-11", "2026-12", 1000)
    threshold = 0.5 + sign * 0.2
    overridden = frame.index % 50 == 0
    frame["y"] = frame.y.where((sign * (frame.p - threshold) >= 0) | overridden)
    scored = load(frame, threshold=threshold, **options)
    own = frame[frame.day >= "2026-12"] if options else frame
    assert scored.ledger.outcomes_only_for == side
    assert (len(scored.cases), len(scored.population)) == (own.y.count(), len(own))
    assert scored.population.decision.sum() == (own.p >= threshold).sum()
    assert scored.population.has_outcome.sum() == own.y.count()
    assert not options or len(scored.earlier_population) == 1000 > len(scored.earlier)


def test_yeses_without_outcomes_count_for_the_default_threshold():
    blocked = cases(1000).assign(y=lambda d: d.y.where(d.p < 0.5))
    scored = load(blocked)
    assert (scored.cases.scoring.threshold, scored.ledger.outcomes_only_for) == (0.5, "no")


def test_outcomes_that_are_missing_on_both_sides(refused):
    frame = cases(1000).assign(y=lambda d: d.y.where(d.index % 3 == 0))
    scored = load(frame)
    assert (scored.ledger.outcomes_only_for, len(scored.population)) == (None, 1000)
    with refused(DataError, "67%", "--outcome-lag", "leave out --outcome"):
        load(frame, date="day", period="2026-12")


def test_a_budget_is_spent_on_everyone():
    frame = cases(1000).assign(y=lambda d: d.y.where(d.index % 2 == 0))
    scored, top = load(frame, top=100), frame.p.nlargest(100).index
    assert sorted(scored.population.position[scored.population.decision]) == sorted(top)
    assert sorted(scored.cases.position[scored.cases.decision]) == sorted(top[top % 2 == 0])


def test_an_audit_without_outcomes(refused, caplog):
    frame = cases(200).assign(said=lambda d: np.where(d.p > 0.8, "hire", "pass"))
    scored = load(frame, outcome=None)
    assert (type(scored.cases), scored.ledger.has_outcomes) == (Decided, False)
    assert "Without --outcome" in caplog.text and "Is it 'y'?" in caplog.text
    given = load(frame, outcome=None, prediction="said", positive="hire").cases
    assert given.decision.sum() == (frame.p > 0.8).sum()
    with refused(SettingsError, "'hire', 'pass'", "--positive"):
        load(frame, outcome=None, prediction="said")
    with refused(SettingsError, "Without --outcome", "--value-per-positive, --cost-per-yes"):
        load(frame, outcome=None, value_per_positive=9, cost_per_yes=1)


@pytest.mark.parametrize("lacking", [lambda d: d.drop(columns="y"), lambda d: d.assign(y=None)])
def test_the_reference_may_have_the_only_outcomes(refused, lacking):
    frame = lacking(cases(300).assign(age=np.arange(300) % 60))
    reference = cases(200, 1).assign(age=np.arange(200) % 30, seg=lambda d: d.seg.str.upper())
    scored = load(frame, groups=["seg", "age"], reference=reference)
    assert (type(scored.cases), len(scored.cases), scored.ledger.left_out) == (Decided, 300, ())
    assert isinstance(scored.reference, Cases)
    assert [c.labels for c in scored.reference.groups] == [c.labels for c in scored.cases.groups]
    with refused(SettingsError, "Neither", "'y'", "--join"):
        load(frame, reference=lacking(reference))
    with pytest.raises((SettingsError, DataError)):
        load(frame)


def test_the_census_files_as_they_are():
    options = {"outcome": "employed", "score": "predicted_probability", "prediction": "prediction"}
    options |= {"groups": ["SEX", "RAC1P"], "reference": published("census_reference.csv")}
    data, targets = published("census_analysis.csv"), published("census_analysis_targets.csv")
    early, late = load(data, **options), load(data, ids="id", joins=[targets], **options)
    assert (early.cases.outcome, len(early.cases), len(early.reference)) == (None, 18_000, 15_000)
    truth = pd.read_csv(data).merge(pd.read_csv(targets), on="id", how="left").employed
    assert late.cases.positive.tolist() == truth[late.cases.position].astype(bool).tolist()


@pytest.mark.parametrize("scale", [1, 1000])
def test_declined_cases_written_as_negatives_put_the_data_in_doubt(scale):
    frame = cases(2000).assign(p=lambda d: scale * d.p)
    options = {"outcome": "y", "score": "p", "threshold": scale / 2}
    declined = report_gen.audit(frame.assign(y=frame.y * (frame.p >= scale / 2)), **options)
    assert declined.verdict == "unsure" and "too good to be true" in repr(declined)
    assert report_gen.audit(frame, **options).verdict == "sound"
