"""An engine's tallies give the audit that the rows themselves give."""

import datetime
import decimal

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import report_gen
from report_gen.errors import DataError, SettingsError
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy, text_of


def assert_same(put, rows, **options):
    ours = report_gen.audit(**put(rows), **options)
    got, expected = ours.audit, report_gen.audit(rows, **options).audit
    assert got.data.engine and not got.data.rounding
    ledger = msgspec.structs.replace(
        got.data, source="", fingerprint=expected.data.fingerprint, engine=None
    )
    assert ledger == expected.data
    assert (got.scoring, got.clusters) == (expected.scoring, expected.clusters)
    assert [f.status for f in got.findings] == [f.status for f in expected.findings]
    for mine, theirs in zip(got.estimates, expected.estimates, strict=True):
        assert (mine.analysis, mine.metric, mine.group) == (
            (theirs.analysis, theirs.metric, theirs.group)
        )
        for part in ("value", "low", "high", "n"):
            a, b = getattr(mine, part, None), getattr(theirs, part, None)
            assert a == b or a == pytest.approx(b, rel=1e-9, abs=1e-9), (mine, theirs)
    return ours


def test_the_sales_file(put):
    result = assert_same(put, pd.read_csv(SALES), **SALES_OPTIONS)
    assert "No score was rounded." in text_of(result)


def test_untidy_values_are_cleaned_and_every_row_is_accounted_for(put):
    rows, random = healthy(1500), np.random.default_rng(1)
    rows["score"] = rows.score.round(1).mask(random.random(1500) < 0.05)
    rows["outcome"] = np.where(rows.outcome, random.choice(["Sí", "Sí", "yes"], 1500), "no")
    rows.loc[:40, "outcome"], rows.loc[41:60, "outcome"] = "pending", None
    rows["region"] = random.choice(["Lima", "Lima", " lima", "Cusco", "", None], 1500)
    rows["n"] = random.integers(0, 3, 1500)
    result = assert_same(put, rows, **HEALTHY_OPTIONS, unknown="pending", count="n")
    assert len({entry.reason for entry in result.audit.data.left_out}) == 4


@pytest.mark.parametrize("kind", ["float32", "decimal", "text"])
def test_a_score_on_the_threshold_is_a_yes_however_it_is_stored(put, kind):
    rows = healthy(400)
    texts = rows.score.round(1).astype(str)
    scores = {
        "float32": pa.array(texts.astype("float32")),
        "decimal": pa.array(map(decimal.Decimal, texts), pa.decimal128(5, 4)),
        "text": pa.array(texts.str.replace(".", ",")),
    }
    table = pa.table({"outcome": rows.outcome == 1, "score": scores[kind]})
    assert_same(put, table, outcome="outcome", score="score", threshold=0.7)


def test_amounts_get_the_bands_of_the_audited_rows(put):
    rows, random = healthy(1500), np.random.default_rng(2)
    rows["age"] = random.integers(18, 90, 1500)
    rows["income"] = pd.Series(random.lognormal(7, 1, 1500)).mask(random.random(1500) < 0.1)
    rows["branch_code"] = random.integers(100, 115, 1500)
    rows.loc[rows.age > 60, "score"] = None
    groups = ["age", "income", "branch_code"]
    result = assert_same(put, rows, outcome="outcome", score="score", groups=groups)
    assert [bool(group.edges) for group in result.audit.data.groups] == [True, True, False]


def dated(kind):
    rows = healthy(3000)
    hours = np.random.default_rng(3).integers(0, 24 * 445, 3000)
    moments = pd.Series(pd.Timestamp("2025-01-01") + pd.to_timedelta(hours, "h")).dt.as_unit("us")
    moments[:30] = None
    days = {
        "moment": moments,
        "day": moments.dt.date,
        "text": moments.dt.strftime("%Y-%m-%dT%H:%M"),
    }
    return rows.assign(day=days[kind])


@pytest.mark.parametrize("kind", ["moment", "day", "text"])
def test_a_month_its_history_and_its_missing_days(put, kind, tmp_path):
    options = {"date": "day", "period": "2026-03", "name": "m", "out": tmp_path}
    data = assert_same(put, dated(kind), **HEALTHY_OPTIONS, **options).audit.data
    assert data.missing_days == (datetime.date(2026, 3, 22), datetime.date(2026, 3, 31))


def test_the_outcome_lag_cuts_inside_a_month(put, monkeypatch):
    now = datetime.datetime(2026, 3, 25, tzinfo=datetime.UTC)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(now.timestamp())))
    result = assert_same(put, dated("day"), **HEALTHY_OPTIONS, date="day", outcome_lag=15)
    assert result.audit.data.last_day == datetime.date(2026, 3, 9)


def test_clusters_and_repeats(put):
    rows, random = healthy(900), np.random.default_rng(4)
    rows["score"] = rows.score.round(1)
    rows["case"] = pd.Series([f"c{i}" for i in range(900)]).mask(random.random(900) < 0.1)
    rows["customer"] = [f"k{i}" for i in random.integers(0, 200, 900)]
    rows = pd.concat([rows, rows[:100]], ignore_index=True)
    result = assert_same(put, rows, **HEALTHY_OPTIONS, ids="case", cluster="customer")
    assert 80 < result.audit.data.rows_repeated < 100


def test_rows_without_a_cluster_stand_alone(put):
    rows = healthy(300).round(1).assign(customer=["a", "b", "c", None, " "] * 60)
    result = report_gen.audit(**put(rows), **HEALTHY_OPTIONS, cluster="customer")
    assert (result.audit.clusters, result.audit.data.rows_audited) == (123, 300)


def test_a_search_a_challenger_and_a_prediction(put):
    rows, random = healthy(1500), np.random.default_rng(5)
    rows["new"], rows["said"] = rows.score + random.normal(0, 0.1, 1500), rows.score > 0.4
    rows["visits"] = random.integers(0, 30, 1500)
    options = {"challenger": "new", "prediction": "said", "search": "visits"}
    assert assert_same(put, rows, **HEALTHY_OPTIONS, **options).audit.search.slices


def test_names_stay_names(put):
    names = ['y"; DROP TABLE t; --', "p.a`b %s {0}", "rows", "Région ' \\ *"]
    rows = healthy(300).set_axis(names[::-1], axis=1)
    assert_same(put, rows, outcome=names[0], score=names[1], groups=names[2:])


def test_faults_name_the_value_and_count_the_users_rows(put):
    rows = healthy(300).round(1).assign(case=np.arange(300) // 2)
    rows.loc[:6, "score"] = np.inf
    source = put(rows)
    with pytest.raises(DataError, match="'score', in 7 of its rows: 'inf' is not a finite"):
        report_gen.audit(**source, **HEALTHY_OPTIONS)
    with pytest.raises(DataError, match="values of --id come twice"):
        report_gen.audit(**source, **HEALTHY_OPTIONS, ids="case")
    with pytest.raises(SettingsError, match="The likeliest for --score is 'score'"):
        report_gen.audit(**source, outcome="outcome", score="scor")
    with pytest.raises(DataError, match="has no rows"):
        report_gen.audit(**put(pa.table(rows).slice(0, 0)), **HEALTHY_OPTIONS)


def test_what_needs_rows_is_refused(put):
    source = put(healthy(300))
    with pytest.raises(SettingsError, match="--model needs the rows themselves"):
        report_gen.audit(**source, outcome="outcome", model="baseline")
    with pytest.raises(SettingsError, match="needs the rows themselves"):
        report_gen.audit(**source, outcome="outcome", score=np.zeros(300))
    with pytest.raises(SettingsError, match=r"needs the rows themselves|is for `report-gen run`"):
        report_gen.audit(healthy(300), **HEALTHY_OPTIONS).decide(source["data"])
