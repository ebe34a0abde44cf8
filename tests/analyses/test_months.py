"""What changed: a month against the months before it, from one table or from stored runs."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import report_gen
from report_gen.results import Estimate
from tests.analyses.months import (
    Runs,
    all_fall,
    lower_scores,
    month,
    north_falls,
    period,
    two_markets,
)
from tests.support import command, published, stored

CHANGES = ("performance-drop", "score-drift")


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


@pytest.fixture(params=["table", "runs"])
def latest(request, runs):
    """Audits the last of some months, with the history from either source."""
    return runs.audit if request.param == "table" else runs.each


def alarms(result):
    return {(f.metric, *f.group.values()) for f in result.flagged if f.code in CHANGES}


def check(result, metric, **group):
    own = [f for f in result.findings if f.code in CHANGES and "against" not in f.at]
    [found] = [f for f in own if (f.metric, f.group) == (metric, group)]
    return found


def periods(result):
    return [earlier.period for earlier in result.audit.history.earlier]


def followed(result, code="recall-gap"):
    found = result.audit.history.followed
    return {(*f.group.values(), f.change, f.since) for f in found if f.code == code}


def figures(result, analysis, at):
    return {
        (f.metric, *f.group.values()): (f.value, f.low, f.high, f.n)
        if isinstance(f, Estimate)
        else (f.reason,)
        for f in result.audit.estimates
        if (f.analysis, f.at) == (analysis, at)
    }


def test_nba_history_equals_the_single_month_audits(runs):
    games = pd.read_csv(published("nba_games.csv")).rename(columns={"date": "day"})
    options = {"outcome": "prob1_outcome", "score": "prob1", "groups": ["team1"]}
    months = {when: rows for when, rows in games.groupby(games.day.str[:7]) if when >= "2021-06"}
    alone = {when: runs.keep(rows, **options) for when, rows in months.items()}
    for result, source in ((runs.audit(games, **options), "table"), (alone["2022-06"], "run")):
        assert periods(result) == list(months)[1:-1]
        assert {earlier.source for earlier in result.audit.history.earlier} == {source}
        for when in list(months)[1:]:
            history = figures(result, "history", {"period": when})
            own = figures(alone[when], "performance", {})
            assert ("auc",) in history
            assert ("auc", "Celtics") in history or own.get(("cases", "Celtics"), [0])[0] < 5
            for key, figure in history.items():
                assert figure == pytest.approx(own[key]), (when, key)


@pytest.mark.parametrize("cluster", [None, "customer"])
def test_both_sources_give_the_same_checks(runs, cluster):
    months = [month(1), month(2, n=300), month(4), month(5, north_falls)]
    months = [frame.assign(customer=np.arange(len(frame)) // 4) for frame in months]
    table, kept = runs.audit(*months, cluster=cluster), runs.each(*months, cluster=cluster)
    assert periods(table) == periods(kept) == ["2020-01", "2020-02", "2020-04"]
    for first, second in zip(table.findings, kept.findings, strict=True):
        assert first.status == second.status
        if first.code in CHANGES:
            ends = first.gap.p, first.gap.low, first.gap.high
            assert (second.gap.p, second.gap.low, second.gap.high) == pytest.approx(ends)


def test_a_planted_drop_is_flagged_in_the_month_it_happens(runs):
    year = [month(n, north_falls if n == 4 else None) for n in range(1, 6)]
    found = [alarms(runs.keep(frame)) for frame in year]
    assert not any(found[:3])
    assert {
        ("recall", "North"),
        ("calibration_gap", "North"),
        ("stability_index", "North"),
    } <= found[3]
    assert not {alarm for alarm in found[3] if set(alarm) & {"South", "East", "West", "auc"}}
    assert not {metric for metric, *_ in found[4]} & {"recall", "auc", "calibration_gap"}


def test_a_model_that_stops_ranking_drops_without_drifting(latest):
    def shuffled(frame):
        return frame.assign(score=frame.score.to_numpy()[::-1])

    metrics = {metric for metric, *_ in alarms(latest(month(1), month(2, shuffled)))}
    assert metrics == {"auc", "recall", "false_positive_rate"}


def test_the_tests_are_fisher_s_and_chi_square(runs):
    before, now = month(1), month(2, lower_scores("score >= 0", 0.15))
    result = runs.audit(before, now)
    table = [(f.score[f.outcome == 1] >= 0.5).value_counts().sort_index() for f in (now, before)]
    assert check(result, "recall").gap.p == pytest.approx(
        2 * stats.fisher_exact(table, "greater")[1]
    )
    edges = [0, *np.quantile(before.score, np.arange(1, 10) / 10, method="inverted_cdf"), 1]
    a, b = (pd.cut(f.score, edges).value_counts(sort=False).to_numpy() for f in (now, before))
    drift = check(result, "stability_index").gap
    assert drift.size == pytest.approx(stats.entropy(a, b) + stats.entropy(b, a))
    assert drift.p == pytest.approx(
        max(stats.chi2_contingency([a, b], lambda_=x)[1] for x in (0, 1))
    )


def test_a_certain_but_small_change_is_clear(runs):
    months = month(1), month(1, lower_scores("score >= 0", 0.08)).assign(day=month(2).day)
    result = runs.audit(*(frame.assign(k=1000) for frame in months), count="k")
    for metric in ("recall", "stability_index"):
        assert check(result, metric).gap.p < 1e-9
        assert check(result, metric).status == "clear"


@pytest.mark.parametrize(
    ("before", "now", "status"),
    [(0.6, 1.5, "flagged"), (1.5, 0.6, "clear"), (1, 1, "clear"), (-1, 1, "clear")],
)
def test_only_a_growing_miss_is_a_drop_in_calibration(runs, before, now, status):
    result = runs.audit(
        *(month(n, lower_scores("score >= 0", by)) for n, by in [(1, before), (2, now)])
    )
    assert check(result, "calibration_gap").status == status


def test_a_first_month_keeps_its_sums_and_its_checks_do_not_apply(runs):
    result = runs.audit(month(1))
    found = {(f.status, f.reason) for f in result.findings if f.code in CHANGES}
    assert found == {("not_applicable", "needs-earlier-months")}
    assert result.audit.history.sums.groups[0].cases == 2000


def test_decisions_alone_have_no_drift_and_tiny_months_settle_nothing(latest):
    result = latest(*(month(i, n=n).round({"score": 0}) for i, n in enumerate((5, 2000, 2000), 1)))
    assert check(result, "stability_index").status == "not_applicable"
    assert check(result, "recall").status == "clear"


def test_too_few_cases_are_inconclusive_and_a_tiny_group_stores_nothing(latest):
    last = month(2)
    last.loc[:3, "region"] = "Island"
    result = latest(month(1, n=8), last)
    assert {f.status for f in result.findings if f.code in CHANGES} == {"inconclusive"}
    assert "Island" not in json.dumps(json.loads(result.audit.to_json())["history"]["sums"])
    early = figures(result, "history", {"period": "2020-01"})
    assert all(n >= 5 for (metric, *_), (n, *_) in early.items() if metric == "cases")


def test_at_most_twelve_months_and_never_a_later_one(runs):
    months = [month(n, n=100) for n in range(1, 16)]
    expected = [period(n) for n in range(3, 14)]
    assert periods(runs.audit(*months, number=14, groups=[])) == expected
    runs.each(*months, groups=[])
    assert periods(runs.audit(months[13], groups=[])) == expected


def test_a_few_late_rows_do_not_displace_a_stored_month(runs):
    runs.each(month(1), month(2))
    result = runs.audit(month(2).tail(20), month(3), month(4))
    assert [m.source for m in result.audit.history.earlier] == ["run", "run", "table"]
    assert figures(result, "history", {"period": "2020-02"})["cases",][0] == 2000


def test_groups_keep_their_identity_whatever_their_spelling_or_bands(runs):
    def export(number, spell, ages):
        frame = month(number, north_falls)
        return frame.assign(region=frame.region.map(spell), age=np.resize(ages, len(frame)))

    options = {"groups": ["region", "age"]}
    runs.keep(export(2, str.upper, range(20, 60)), **options)
    runs.keep(export(1, str.lower, range(20, 60)), **options)  # late, so it set its own labels
    result = runs.keep(export(3, " {} ".format, range(25, 75)), **options)
    assert followed(result) == {("NORTH", "continuing", "2020-01")}
    months = [figures(result, "history", {"period": period(n)}) for n in (1, 2, 3)]
    assert months[0].keys() == months[1].keys() >= months[2].keys() & months[1].keys()
    bands = [identity.edges for identity in result.audit.data.groups][1]
    assert bands == report_gen.load(runs.out / "model-2020-02").audit.data.groups[1].edges


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        ({"threshold": 0.6}, "threshold"),
        ({"outcome": "other"}, "outcome"),
        ({"positive": "0"}, "outcome"),
        ({"cluster": "customer"}, "cluster"),
    ],
)
def test_runs_that_measured_something_else_are_not_compared(runs, options, difference):
    runs.keep(month(1).assign(other=lambda f: f.outcome, customer=range(2000)), **options)
    result = runs.each(month(2), month(3))
    assert periods(result) == ["2020-02"]
    [unlike] = result.audit.history.unlike
    assert (unlike.period, unlike.differs_in) == ("2020-01", difference)


def test_another_spelling_of_yes_is_the_same_outcome(runs):
    spelt = month(1).assign(outcome=lambda f: f.outcome.map({0: "no", 1: "Sí"}))
    assert periods(runs.each(spelt, month(2))) == ["2020-01"]


def test_an_identical_file_is_refused_and_one_saved_again_is_noticed(runs, caplog):
    export = month(1)
    runs.keep(export, date=None)
    with pytest.raises(report_gen.DataError, match=r"identical to the one audited for 2020-01"):
        runs.audit(export, number=2, date=None)
    assert not runs.audit(export, date=None).audit.history.earlier
    resaved = export.assign(day=month(2).day).iloc[::-1]
    assert runs.audit(resaved).audit.history.repeats == "2020-01"
    assert "same figures as 2020-01" in caplog.text


def test_findings_are_new_then_continue_then_resolve(latest):
    months = [month(1), month(2, north_falls), month(3, north_falls), month(4), month(5)]
    assert [followed(latest(*months[:n])) for n in (2, 3, 4, 5)] == [
        {("North", "new", "2020-02")},
        {("North", "continuing", "2020-02")},
        {("North", "resolved", "2020-02")},
        set(),
    ]


def test_fewer_cases_resolve_nothing(latest):
    months = [month(1, north_falls), month(2, north_falls, n=60), month(3, north_falls)]
    assert followed(latest(*months[:2])) == {("North", "no-longer-seen", "2020-01")}
    assert followed(latest(*months)) == {("North", "continuing", "2020-01")}
    gone = month(4).query("region != 'North'")
    assert followed(latest(*months, gone)) == {("North", "no-longer-seen", "2020-01")}


def test_a_modest_gap_that_turns_clear_is_not_thereby_resolved(runs):
    def export(number, found, scale):
        cells = [("North", 1, 0.9, found), ("North", 1, 0.1, 100 - found), ("North", 0, 0.1, 100)]
        cells += [("South", 1, 0.9, 70), ("South", 1, 0.1, 30), ("South", 0, 0.1, 100)]
        frame = pd.DataFrame(cells, columns=["region", "outcome", "score", "k"])
        return frame.assign(k=frame.k * scale, day=pd.Timestamp(period(number)))

    result = runs.audit(export(1, 64, 100), export(2, 66, 8), groups=["region"], count="k")
    [now] = [f for f in result.findings if f.code == "recall-gap" and "North" in f.group.values()]
    assert now.status == "clear"
    assert followed(result) == {("North", "no-longer-seen", "2020-01")}


@pytest.mark.parametrize("web_share", [0.8, 1])
def test_a_shift_in_the_mix_explains_a_drop_that_no_group_has(latest, web_share):
    result = latest(two_markets(1, 0.2), two_markets(2, web_share))
    assert {("recall",), ("stability_index",)} <= alarms(result)
    [shift] = result.audit.history.mix
    assert (shift.column, shift.label) == ("channel", "Web")
    assert (shift.earlier_share, shift.share) == pytest.approx((0.2, web_share), abs=0.02)
    assert {"recall", "stability_index"} <= set(shift.explains)


def test_the_mix_does_not_explain_a_real_drop_and_a_steady_mix_gets_no_note(latest):
    [shift] = latest(two_markets(1, 0.2), two_markets(2, 0.5, all_fall)).audit.history.mix
    assert not shift.explains
    assert not latest(two_markets(1, 0.2), two_markets(2, 0.2, all_fall)).audit.history.mix


def test_the_command_reads_its_own_runs_and_refuses_a_file_twice(tmp_path):
    data, out = tmp_path / "export.csv", tmp_path / "out"

    def run(number):
        flags = "--outcome outcome --score score --group region --name model --format json --quiet"
        return command("run", data, *flags.split(), "--period", period(number), "--out", out)

    for number in (1, 2):
        month(number, north_falls if number == 2 else None).to_csv(data, index=False)
        assert run(number).exit_code == 0
    audit = stored(out)
    assert audit["history"]["earlier"] == [{"period": "2020-01", "source": "run"}]
    assert "performance-drop" in {f["code"] for f in audit["findings"] if f["status"] == "flagged"}
    refused = run(3)
    assert refused.exit_code == 3
    assert "export.csv is identical to the one audited for 2020-02" in refused.stderr
    assert command("verify", out / "model-2020-02", data).exit_code == 0
