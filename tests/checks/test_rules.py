import datetime
import re

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen.errors import SettingsError
from report_gen.stats import ranges, ratios
from tests.support import (
    HEALTHY_OPTIONS,
    ROOT,
    SALES,
    SALES_FLAGS,
    SALES_OPTIONS,
    command,
    healthy,
    stored,
    text_of,
)

RECALL = {"metric": "recall", "at_least": 0.6, "each": "segmento"}
WAIVER = {"reason": "A pilot", "by": "Head of Risk", "expires": datetime.date(2030, 6, 30)}


@pytest.fixture(autouse=True)
def _a_fixed_day(monkeypatch):
    on_day(monkeypatch, "2030-06-30")


def on_day(monkeypatch, day):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(pd.Timestamp(day, tz="UTC").timestamp())))


def sales(*rules, data=SALES, **options):
    return report_gen.audit(data, require=list(rules), **SALES_OPTIONS | options)


def verdicts(result):
    return {"".join(v.group.values()): v for v in result.audit.approval.rules[0].verdicts}


def selected(**groups):
    """Each group as (yeses, cases)."""
    rows = [
        (name, decision, decision, count)
        for name, (yeses, cases) in groups.items()
        for decision, count in ((1, yeses), (0, cases - yeses))
        if count
    ]
    return pd.DataFrame(rows, columns=["g", "said", "y", "n"])


def on_selection(frame, **rule):
    rule = {"metric": "selection_rate", "each": "g"} | rule
    return report_gen.audit(
        frame, outcome="y", prediction="said", count="n", groups="g", require=[rule]
    )


@pytest.mark.parametrize(
    ("rule", "code"),
    [  # recall is .8037 (.7637, .8384)
        ({"metric": "recall", "at_least": 0.76}, 0),
        ({"metric": "recall", "at_least": 0.77}, 5),
        ({"metric": "recall", "at_least": 0.83}, 5),
        ({"metric": "recall", "at_least": 0.84}, 4),
        ({"metric": "recall", "at_most": 0.84}, 0),
        ({"metric": "recall", "at_most": 0.83}, 5),
        ({"metric": "recall", "at_most": 0.76}, 4),
        ({"metric": "calibration_gap", "at_least": -0.05, "at_most": 0.05}, 0),
        ({"metric": "calibration_gap", "at_least": -0.02, "at_most": 0.05}, 5),
        ({"metric": "cases", "at_least": 750}, 0),
        ({"metric": "cases", "at_least": 751}, 4),
    ],
)
def test_a_rule_is_judged_on_the_range(rule, code):
    assert sales(rule).exit_code == code


def test_each_group_is_judged_and_not_met_outranks_undecided():
    result = sales(RECALL | {"at_least": 0.75})
    assert {name: v.status for name, v in verdicts(result).items()} == {
        "Bodega": "not_met",
        "Horeca": "met",
        "Mayorista": "met",
        "Minimarket": "undecided",
    }
    assert result.exit_code == 4


@pytest.mark.parametrize(("limit", "code"), [(0.2, 0), (0.4, 5), (0.6, 4)])
def test_the_command_writes_the_run_and_exits_with_the_result(tmp_path, limit, code):
    config = tmp_path / "audit.toml"
    config.write_text(f'[[require]]\nmetric = "recall"\nat_least = {limit}\neach = "segmento"\n')
    out = tmp_path / "out"
    ran = command("run", SALES, *SALES_FLAGS, "--config", config, "--format", "json", "--out", out)
    assert ran.exit_code == code
    assert stored(out)["approval"]["status"] == {0: "met", 4: "not_met", 5: "undecided"}[code]
    assert len(list(out.glob("*/summary.md"))) == 1


@pytest.mark.parametrize(
    "rule",
    [
        {"metric": "recall", "at_least": 0.78},
        {"metric": "recall", "at_least": 0.82},
        {"metric": "auc", "at_least": 0.7},
        {"metric": "calibration_gap", "at_least": -0.02, "at_most": 0.03},
        {"metric": "recall", "at_least": 0.8, "each": "segmento", "relative_to": "best"},
    ],
)
def test_the_cases_said_to_settle_a_rule_do_and_a_quarter_of_them_do_not(rule):
    def with_cases(times):
        return verdicts(sales(rule, data=pd.read_csv(SALES).assign(n=times), count="n"))

    name, verdict = next((k, v) for k, v in with_cases(1).items() if v.status == "undecided")
    times = -(-verdict.cases_to_settle // verdict.cases)
    assert with_cases(times)[name].status != "undecided"
    assert with_cases(max(times // 4, 1))[name].status == "undecided"


def test_no_number_of_cases_settles_a_figure_that_is_on_the_limit():
    verdict = verdicts(on_selection(selected(a=(50, 100)), at_least=0.5))["a"]
    assert (verdict.status, verdict.cases_to_settle) == ("undecided", None)


def test_what_cannot_be_computed_is_never_a_pass():
    result = on_selection(selected(a=(900, 1000), tiny=(3, 3)), at_least=0.1)
    tiny = verdicts(result)["tiny"]
    assert (tiny.status, tiny.value, tiny.reason) == ("undecided", None, "too-few-cases")
    assert result.exit_code == 5
    no_scores = on_selection(selected(a=(900, 1000)), metric="auc", at_least=0.5)
    assert (verdicts(no_scores)["a"].reason, no_scores.exit_code) == ("needs-score", 5)


def test_the_four_fifths_rule():
    frame = selected(best=(5000, 10000), near=(4500, 10000), far=(3000, 10000), few=(20, 50))
    found = verdicts(on_selection(frame, at_least=0.8, relative_to="best"))
    assert {name: (v.status, round(v.value, 6)) for name, v in found.items()} == {
        "best": ("met", 1),
        "near": ("met", 0.9),
        "far": ("not_met", 0.6),
        "few": ("undecided", 0.8),
    }
    assert found["far"].best == {"g": "best"}


def test_a_small_lucky_group_does_not_fail_the_others():
    frame = selected(lucky=(8, 10), **dict.fromkeys("abcd", (5000, 10000)))
    found = verdicts(on_selection(frame, at_least=0.8, relative_to="best"))
    assert (found["a"].value, found["a"].status) == (0.625, "undecided")


def test_a_ratio_to_the_lowest_group_survives_a_rate_of_zero():
    frame = selected(none=(0, 1000), many=(300, 1000))
    result = on_selection(frame, at_most=1.25, relative_to="best")
    many = verdicts(result)["many"]
    assert (many.status, many.value, many.high) == ("not_met", None, None)
    assert many.low > 10
    assert b"Infinity" not in result.audit.to_json()


def test_a_ratio_needs_two_groups():
    result = on_selection(selected(a=(50, 100)), at_least=0.8, relative_to="best")
    assert (verdicts(result)["a"].reason, result.exit_code) == ("no-other-group", 5)


@pytest.mark.parametrize("to_best", [ratios.to_highest, ratios.to_lowest])
@pytest.mark.parametrize(
    ("rates", "n"),
    [([0.5] * 12, [40] * 12), ([0.05] * 6, [2000, *[60] * 5]), ([0.3, 0.6, 0.9], [30, 300, 15])],
)
def test_the_range_of_a_ratio_holds_though_the_data_picked_the_best(to_best, rates, n):
    rng, rates, n = np.random.default_rng(1), np.array(rates), np.array(n, float)
    clip = np.minimum if to_best is ratios.to_highest else np.maximum
    truth = rates / (rates.max() if to_best is ratios.to_highest else rates.min())
    held = []
    for _ in range(200):
        hits = rng.binomial(n.astype(int), rates).astype(float)
        value, (low, high) = to_best(hits / n, ranges.wilson(hits, n))
        assert np.all((low <= value + 1e-12) & (value <= high + 1e-12))
        held.append((clip(low, 1) <= truth) & (truth <= clip(high, 1)))
    assert np.mean(held, axis=0).min() >= 0.92


def test_a_waiver_stops_a_rule_counting_through_its_last_day(monkeypatch):
    waive = [WAIVER | {"rule": "recall", "group": {"segmento": "Bodega"}}]
    last_day = sales(RECALL, waive=waive)
    assert (last_day.exit_code, last_day.audit.approval.waivers[0].status) == (0, "in_force")
    assert (verdicts(last_day)["Bodega"].status, verdicts(last_day)["Bodega"].waived) == (
        "not_met",
        True,
    )
    on_day(monkeypatch, "2030-07-01")
    after = sales(RECALL, waive=waive)
    assert (after.exit_code, after.audit.approval.waivers[0].status) == (4, "expired")


def test_a_waiver_covers_only_its_own_group_and_rule():
    strict = RECALL | {"at_least": 0.75, "name": "strict"}
    bodega = WAIVER | {"rule": "strict", "group": {"segmento": "Bodega"}}
    assert sales(strict, waive=[bodega]).exit_code == 5
    assert sales(strict, waive=[WAIVER | {"rule": "strict"}]).exit_code == 0
    assert sales(strict, RECALL, waive=[WAIVER | {"rule": "strict"}]).exit_code == 4
    misspelt = sales(strict, waive=[bodega | {"group": {"segmento": "Bodgea"}}])
    assert (misspelt.exit_code, misspelt.audit.approval.waivers[0].status) == (4, "unused")


def test_a_waived_finding_stays_flagged_and_waives_no_rule():
    waive = [WAIVER | {"finding": "recall-gap", "group": {"segmento": "Bodega"}}]
    result = sales(waive=waive)
    approval = result.audit.approval
    waived = [(f.code, f.group) for f in result.flagged if approval.waiver_of(f)]
    assert ("recall-gap", {"segmento": "Bodega"}) in waived
    assert len(waived) == len(result.causes[0].explains)  # it leads its cause
    assert (approval.status, result.exit_code) == (None, 0)
    assert sales(RECALL, waive=waive).exit_code == 4


def test_without_rules_there_is_no_approval():
    assert report_gen.audit(healthy(200), **HEALTHY_OPTIONS).audit.approval is None


@pytest.mark.parametrize(
    ("rules", "waiver", "message"),
    [
        ([{"metric": "recal", "at_least": 0.6}], None, "nearest is 'recall'"),
        ([{"metric": "recall"}], None, "needs at_least or at_most"),
        ([{"metric": "recall", "at_least": 60}], None, "For 60%, write 0.6"),
        ([{"metric": "recall", "at_least": float("nan")}], None, "finite"),
        ([{"metric": "cases", "at_most": -1}], None, "never negative"),
        ([{"metric": "auc", "at_least": 0.8, "at_most": 0.7}], None, "nothing is at least"),
        ([{"metric": "auc", "atleast": 0.8}], None, "atleast"),
        ([RECALL | {"each": "region"}], None, "not a group column"),
        ([{"metric": "auc_difference", "at_least": 0}], None, "needs --challenger"),
        ([{"metric": "recall", "at_least": 0.8, "relative_to": "best"}], None, "needs each"),
        ([RECALL | {"metric": "gini", "relative_to": "best"}], None, "no meaningful ratio"),
        ([RECALL | {"metric": "brier", "relative_to": "best"}], None, "takes at_most"),
        ([RECALL | {"name": "a"}] * 2, None, "its own name"),
        ([RECALL], {}, "either rule"),
        ([RECALL], {"rule": "auc"}, "there is none"),
        ([RECALL], {"rule": "recall", "reason": " "}, "needs a reason"),
        ([RECALL], {"rule": "recall", "group": {"canal": "Tienda"}}, "there is none"),
        ([RECALL], {"finding": "recall_gap"}, "nearest is 'recall-gap'"),
        ([RECALL], {"finding": "recall-gap", "group": {"region": "x"}}, "not a group"),
        ([RECALL, RECALL | {"at_least": 0.7}], {"rule": "recall"}, "could mean 2 rules"),
    ],
)
def test_a_wrong_rule_is_refused_before_any_data_is_read(tmp_path, rules, waiver, message):
    unreadable = tmp_path / "empty.csv"
    unreadable.touch()
    with pytest.raises(SettingsError, match=message):
        sales(*rules, data=unreadable, waive=[] if waiver is None else [WAIVER | waiver])


def test_the_manual_leads_from_a_failing_job_to_a_waiver(tmp_path):
    manual = (ROOT / "docs" / "approval.md").read_text(encoding="utf-8")
    rules, waiver, four_fifths = re.findall(r"```toml\n(.*?)```", manual, re.S)
    config, flags = tmp_path / "audit.toml", ("--format", "json", "--out", tmp_path)
    for text, code in ((rules, 4), (rules + waiver, 0), (rules + waiver + four_fifths, 4)):
        config.write_text(text)
        assert command("run", SALES, "--config", config, *flags).exit_code == code


@pytest.mark.parametrize("blank", ["score", "outcome"])
@pytest.mark.parametrize(
    "rule",
    [
        {"metric": "cases", "at_least": 50},
        {"metric": "recall", "at_least": 0.1, "relative_to": "best"},
    ],
)
def test_a_group_whose_rows_were_all_left_out_is_undecided(blank, rule):
    frame = healthy()
    frame[blank] = frame[blank].mask(frame.region == "East")
    result = report_gen.audit(frame, require=[rule | {"each": "region"}], **HEALTHY_OPTIONS)
    found = {name: (v.status, v.reason) for name, v in verdicts(result).items()}
    met = dict.fromkeys(["North", "South", "West"], ("met", None))
    assert (found, result.exit_code) == (met | {"East": ("undecided", "no-cases")}, 5)
    assert "East: no figure (no cases)" in text_of(result, page_one=True)


def test_a_challenger_that_skips_a_group_does_not_pass_it():
    frame = pd.read_csv(SALES).assign(new=lambda d: d.prob.mask(d.segmento == "Bodega"))
    assert sales(RECALL, data=frame, challenger="new").exit_code == 4
    gain = {"metric": "auc_difference", "at_least": -0.9, "each": "segmento"}
    result = sales(gain, data=frame, challenger="new")
    assert (verdicts(result)["Bodega"].reason, result.exit_code) == ("no-cases", 5)


def test_rules_and_waivers_find_their_column_in_any_case():
    waiver = WAIVER | {"rule": "recall", "group": {"SEGMENTO": "Bodega"}}
    result = sales(RECALL | {"each": "Segmento"}, waive=[waiver])
    assert (verdicts(result)["Bodega"].status, result.exit_code) == ("not_met", 0)


def test_pooled_rare_values_never_meet_a_rule():
    frame = healthy(4000)
    frame.loc[:399, "region"] = [f"a remark on visit number {i}" for i in range(400)]
    rule = {"metric": "recall", "at_least": 0.1, "each": "region"}
    (result,) = report_gen.audit(frame, require=[rule], **HEALTHY_OPTIONS).audit.approval.rules
    assert [v.cases for v in result.verdicts if v.status != "met"] == [400]
