"""The fixed reference, pooled months, and what one month may pass on to another."""

import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import recall_score, roc_auc_score

import report_gen
from report_gen import DataError, SettingsError
from report_gen.pipeline.audit import run_audit
from report_gen.pipeline.sources import Sources
from report_gen.results import FigureIndex
from report_gen.settings import load_settings
from tests.analyses.months import OPTIONS, Runs, all_fall, month, north_falls, period, two_markets
from tests.support import HEALTHY_OPTIONS, ROOT, SALES, SALES_OPTIONS, healthy, published, text_of


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


def value(result, metric, analysis="reference", **group):
    return FigureIndex(result.audit.estimates).estimate(metric, group, analysis).value


def drops(result):
    return [f for f in result.flagged if f.code == "performance-drop"]


def causes(result):
    return [(cause.nature, cause.code, cause.group) for cause in result.causes]


def sliding(number, n=1500):
    """Calibrated throughout, with an AUC of 0.80 in month 1 and 0.72 in month 24."""
    frame = healthy(n, seed=number, slope=np.interp(number, [1, 24], [1.4, 0.88]))
    return frame.assign(day=month(number, n=n).day)


def test_a_slow_slide_is_flagged_against_the_first_months_however_old(runs):
    result = runs.audit(*map(sliding, range(1, 25)), groups=[])
    assert result.audit.history.reference.periods == ("2020-01", "2020-02", "2020-03")
    assert {"metric": "auc", "against": "reference", "months": 3} in [f.at for f in drops(result)]
    assert all("against" in f.at for f in drops(result))
    assert (result.verdict, causes(result)) == ("fault", [("change", "performance-drop", {})])


def test_the_reference_is_the_first_three_months_pooled_and_stays_frozen(runs):
    first = [month(n, n=n * 300) for n in (1, 2, 3)]
    fourth = runs.each(*first, month(4, n=900))
    rows = pd.concat(first)
    assert value(fourth, "cases") == 1800
    assert value(fourth, "recall") == pytest.approx(recall_score(rows.outcome, rows.score >= 0.5))
    assert value(fourth, "auc") == pytest.approx(roc_auc_score(rows.outcome, rows.score), abs=0.003)
    for number in (1, 2, 3):
        runs.keep(month(number, all_fall, n=900))
    later = runs.audit(month(30, n=900))
    assert later.audit.history.reference == fourth.audit.history.reference
    assert value(later, "recall", region="North") == value(fourth, "recall", region="North")


def test_a_partial_first_month_and_stray_dates_are_no_reference(runs):
    months = [month(1, n=6), month(2).query("day.dt.day > 20"), *map(month, (3, 4, 5, 6))]
    assert runs.audit(*months).audit.history.reference.periods == tuple(map(period, (3, 4, 5)))


def test_a_new_model_version_starts_a_new_reference(runs):
    runs.each(*(month(n, n=300) for n in (1, 2, 3, 4)), model_version="1")
    table = [month(n, n=300) for n in range(1, 8)]
    assert runs.keep(*table[:5], model_version="2").audit.history.reference is None
    runs.keep(*table[:6], model_version="2")
    history = runs.audit(*table, model_version="2").audit.history
    assert (history.reference.periods, history.version_since) == (("2020-05", "2020-06"), "2020-05")


def test_a_column_added_later_joins_the_reference_from_the_table(runs):
    table = [month(n, n=400) for n in range(1, 6)]
    runs.keep(*table[:4], groups=["region"])
    assert value(runs.audit(*table), "cases", channel="Web") > 500


@pytest.mark.parametrize("as_run", [False, True])
def test_a_development_sample_or_an_approved_run_needs_no_dates(tmp_path, as_run):
    development, reference = healthy(), tmp_path / "development.csv"
    development.to_csv(reference, index=False)
    if as_run:
        reference = Runs(tmp_path).publish(development, **HEALTHY_OPTIONS)
    result = report_gen.audit(north_falls(healthy(seed=1)), reference=reference, **HEALTHY_OPTIONS)
    auc = roc_auc_score(development.outcome, development.score)
    assert value(result, "auc") == pytest.approx(auc)
    assert ("change", "performance-drop", {"region": "North"}) in causes(result)
    assert sum(cause.nature == "change" for cause in result.causes) == 1


def test_a_reference_run_must_be_whole_and_alike(tmp_path):
    folder = Runs(tmp_path).publish(healthy(), **HEALTHY_OPTIONS)
    with pytest.raises(SettingsError, match="had another threshold"):
        report_gen.audit(healthy(seed=1), reference=folder, threshold=0.3, **HEALTHY_OPTIONS)
    stored = folder / "audit.json"
    stored.write_bytes(stored.read_bytes().replace(b'"cases":2000', b'"cases":9000'))
    with pytest.raises(DataError, match="does not match its manifest"):
        report_gen.audit(healthy(seed=1), reference=folder, **HEALTHY_OPTIONS)


@pytest.mark.parametrize("dated", [True, False])
def test_a_released_run_serves_as_the_reference(tmp_path, dated):
    stored = json.loads((ROOT / "tests/data/format-1/sales-2026-12/audit.json").read_text())
    if not dated:
        stored["history"] = stored["data"]["period"] = None
    (tmp_path / "approved.json").write_text(json.dumps(stored))
    rows = pd.read_csv(SALES)
    worse = rows.assign(prob=rows.prob.to_numpy()[::-1])
    options = SALES_OPTIONS | {"groups": ["segmento"], "reference": tmp_path / "approved.json"}
    assert not drops(report_gen.audit(rows, **options))
    [drop] = [
        f
        for f in drops(report_gen.audit(worse, **options))
        if f.at["metric"] == "auc" and not f.group
    ]
    assert drop.gap.reference == pytest.approx(0.7214, abs=1e-4)


def test_a_small_group_s_lasting_fault_is_found_by_pooling_until_it_is_mended(runs):
    def island(number, shift):
        frame = month(number, n=600)
        frame.loc[:59, "region"] = "Island"
        frame.loc[:59, "score"] = expit(logit(frame.score[:60]) + shift)
        return frame

    year = [island(n, 0.7) for n in range(1, 13)]
    result = runs.audit(*year)
    assert causes(result) == [("fault", "calibration-gap", {"region": "Island"})]
    assert result.flagged[0].at == {"months": 12}
    assert "Over 12 months, it overestimated for the Island group." in text_of(
        result, page_one=True
    )
    assert not runs.audit(*year, *(island(n, 0) for n in (13, 14, 15, 16))).flagged


def test_the_nba_overestimate_is_established_and_told_once():
    options = {"outcome": "prob1_outcome", "score": "prob1", "date": "date", "groups": ["team1"]}
    result = report_gen.audit(published("nba_games.csv"), period="2022-03", name="n", **options)
    assert causes(result) == [("fault", "calibration-gap", {})]
    assert result.flagged[0].gap.size == pytest.approx(0.07, abs=0.01)
    assert text_of(result, page_one=True).count("rarer than the scores said") == 1


def test_a_change_for_all_cases_is_one_cause(runs):
    result = runs.audit(*map(month, (1, 2, 3, 4)), month(5, all_fall))
    [change] = [cause for cause in result.causes if cause.nature == "change"]
    assert change.group == {}
    assert len({tuple(key.group.items()) for key in change.explains}) > 4


@pytest.mark.parametrize(
    ("now", "source"),
    [(two_markets(2, 0.8), "population"), (two_markets(2, 0.2, all_fall), "meaning")],
)
def test_a_drop_comes_from_who_is_scored_or_from_what_scores_mean(runs, now, source):
    [found] = runs.audit(two_markets(1, 0.2), now, groups=[]).audit.history.drop_sources
    assert found.source == source


def test_a_trial_revision_does_not_displace_the_comparable_one(runs):
    runs.keep(month(1))
    runs.keep(month(1), threshold=0.3)
    runs.keep(month(1), groups=["channel"])
    result = runs.audit(month(2, north_falls))
    assert not result.audit.history.unlike
    assert {"region": "North"} in [f.group for f in drops(result)]


@pytest.mark.parametrize(
    ("stored", "table", "used"), [(2000, 1500, "run"), (1500, 2000, "table"), (1998, 2000, "run")]
)
def test_the_fuller_month_is_used_unless_the_difference_gives_cases_away(runs, stored, table, used):
    runs.keep(month(1).tail(stored))
    [earlier] = runs.audit(month(1).tail(table), month(2)).audit.history.earlier
    assert earlier.source == used


@pytest.mark.parametrize(("stored", "source"), [(1993, "run"), (1000, "table")])
def test_late_rows_are_not_given_away_by_the_history_of_their_groups(runs, stored, source):
    first = month(1)
    late = first.index >= stored
    first.loc[late, "region"] = np.where(np.arange(late.sum()) < 2, "North", "South")
    runs.keep(first[~late])
    result = runs.audit(first, month(2)).audit
    shown = {
        (*figure.group, figure.n)
        for figure in result.estimates
        if figure.at == {"period": "2020-01"} and figure.metric == "cases"
    }
    assert result.history.earlier[0].source == source
    assert ("region", (first.region == "North").sum()) not in shown
    assert (2000 if source == "table" else stored,) in shown


def test_a_blank_month_does_not_take_the_bands_away(runs):
    runs.keep(month(1).assign(amount=""), groups=["amount"])
    result = runs.audit(month(2).assign(amount=np.arange(2000) / 7), groups=["amount"])
    assert len(result.audit.data.groups[0].edges) == 4


def test_a_budget_keeps_months_comparable_though_its_threshold_moves(runs):
    result = runs.each(month(1), month(2), top="10%")
    assert [earlier.period for earlier in result.audit.history.earlier] == ["2020-01"]
    assert runs.audit(month(3), top="20%").audit.history.unlike


@pytest.mark.parametrize("source", ["table", "runs"])
def test_a_tiny_group_passes_on_neither_its_label_nor_its_figures(runs, source):
    first = month(1)
    first.loc[0, ["region", "score"]] = "Head office", 0.8731
    months = first, *map(month, (2, 3, 4))
    result = runs.audit(*months) if source == "table" else runs.each(*months)
    assert b"Head office" not in result.audit.to_json()
    january = result.audit.history.reference.sums[0].groups
    regions = [sums for sums in january if "region" in sums.group]
    assert sum(sums.cases for sums in regions) == january[0].cases  # nothing is left to subtract


def test_only_the_months_shown_are_opened_once_the_reference_is_frozen():
    stored, opened = [], []

    def open_(audit):
        opened.append(audit.data.period)
        return audit

    for number in range(1, 17):
        opened.clear()
        settings = load_settings(OPTIONS | {"period": period(number), "groups": []})
        audit = run_audit(Sources(month(number, n=100)), settings, earlier=stored)
        stored.append(SimpleNamespace(period=period(number), open=partial(open_, audit)))
    assert opened == [period(number) for number in range(5, 16)]
    assert audit.history.reference.periods == ("2020-01", "2020-02", "2020-03")


def test_weights_go_through_every_month(runs):
    def sampled(number):
        frame = month(number, n=6000)
        kept = frame[(frame.outcome == 1) | (frame.index % 5 == 0)]
        return kept.assign(w=np.where(kept.outcome == 1, 1.0, 5.0))

    months = [sampled(number) for number in range(1, 6)]
    result, rows = runs.each(*months, weight="w"), pd.concat(months[:3])
    assert not result.flagged
    assert value(result, "base_rate") == pytest.approx(np.average(rows.outcome, weights=rows.w))
    scaled = runs.audit(*(frame.assign(w=frame.w * 40) for frame in months), weight="w")
    own, again = (
        [f.gap.p for f in each.findings if f.gap and f.code.endswith(("drop", "drift"))]
        for each in (result, scaled)
    )
    assert own == pytest.approx(again)


@pytest.mark.parametrize(
    ("change", "options", "dropped"),
    [
        (None, {}, None),
        (None, {"groups": ["region"]}, ("recall-gap", "channel", "not-audited")),
        (lambda f: f.assign(channel=""), {}, ("recall-gap", "channel", "no-other-group")),
        (
            None,
            {"rank_only": True, "threshold": 0.5},
            ("calibration-gap", None, "needs-probability"),
        ),
        (None, {"challenger": None}, ("challenger-gap", "region", "not-audited")),
        (None, {"require": []}, ("approval", None, "not-audited")),
    ],
)
def test_a_check_that_ran_last_month_and_not_now_is_recorded(runs, change, options, dropped):
    usual = {"challenger": "other", "require": [{"metric": "auc", "at_least": 0.6}]}
    runs.keep(month(1).eval("other = score ** 2"), **usual)
    result = runs.audit(month(2, change).eval("other = score ** 2"), **usual | options)
    found = [(check.code, check.column, check.reason) for check in result.audit.history.dropped]
    assert dropped in found if dropped else not found
    assert (result.verdict == "sound") == (dropped is None)
