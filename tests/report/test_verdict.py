"""The verdict, and the rule that nothing is calm while something speaks against it."""

import datetime
import json
import re

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.special import expit

import report_gen
from report_gen import report
from report_gen.report.document import compose
from report_gen.report.front.grounds import wording
from report_gen.report.view import View
from report_gen.results import Audit
from report_gen.results.verdict import VERDICTS, grounds, verdict_of
from tests.support import HEALTHY_OPTIONS, ROOT, SALES, SALES_OPTIONS, command, healthy, text_of

CALM = re.compile(r"No fault found(?!, but)|nothing needs changing|The model works[,.] ?(and|$)")
AUC = {"metric": "auc", "at_least": 0.95}


def audit(frame, **options):
    return report_gen.audit(frame, **(HEALTHY_OPTIONS | options))


def shuffled(frame):
    return frame.assign(outcome=frame.outcome.to_numpy()[::-1])


def in_north(frame, factor):
    return frame.assign(score=frame.score.mask(frame.region == "North", frame.score * factor))


def weak(frame):
    rng = np.random.default_rng(0)
    score = 0.5 + (frame.score - 0.5) / 4
    return frame.assign(score=score, outcome=(rng.random(len(frame)) < score).astype(int))


def in_percent(frame):
    return frame.assign(score=(100 * frame.score).mask(frame.index == 0, 0.31))


def with_blank_scores(frame):
    return frame.assign(score=frame.score.mask(frame.index % 4 == 1))


def with_a_code(frame):
    return frame.assign(score=(400 + 200 * frame.score).round().mask(frame.index < 200, 9999))


CASES = {
    "spike": (with_a_code, {"threshold": 500}, "may have been read as a number"),
    "too-good": (lambda f: f.assign(outcome=(f.score >= 0.5) * 1), {}, "too good to be true"),
    "reversed": (lambda f: f.assign(outcome=1 - f.outcome), {}, "points the wrong way"),
    "no-skill": (shuffled, {}, "no better than a blind guess"),
    "weak": (weak, {}, "only a little better"),
    "always-yes": (
        in_percent,
        {"threshold": 0.5, "rank_only": True},
        "cut-off is unusable: it says yes",
    ),
    "never-yes": (lambda f: f, {"threshold": 0.99}, "cut-off is unusable: it says no"),
    "fault": (lambda f: in_north(f, 0.6), {}, "North"),
    "rule-not-met": (lambda f: f, {"require": [AUC]}, "is not met"),
    "too-few": (lambda f: f[:60], {}, "too few cases to judge"),
    "not-compared": (lambda f: f.assign(region="A"), {"groups": ["region"]}, "not be compared"),
    "rule-undecided": (lambda f: f, {"require": [AUC | {"at_least": 0.81}]}, "Cannot tell yet"),
    "rows-left-out": (with_blank_scores, {}, "could not be audited"),
}


@pytest.mark.parametrize("ground", CASES)
def test_each_ground_gives_its_verdict_and_leads_page_one_and_the_mail(ground):
    change, options, words = CASES[ground]
    result = audit(change(healthy(4000)), **options)
    assert grounds(result.audit)[0] == ground
    assert result.verdict == json.loads(result.audit.to_json())["verdict"] == VERDICTS[ground]
    front, letter = compose(result.audit).front, report.letter(result.audit, correction=False)
    assert words in f"{front.label} {front.verdicts[0].headline}"
    assert front.verdicts[0].tone != "calm"
    assert letter.subject.startswith(front.label)
    for text in (text_of(result, page_one=True), *letter):
        assert not CALM.search(text)


def test_a_healthy_model_is_sound_and_calm():
    result = audit(healthy(20_000))
    front = compose(result.audit).front
    assert (result.verdict, front.label, front.verdicts[0].tone) == (
        "sound",
        "No fault found",
        "calm",
    )
    assert CALM.search(repr(result))


def test_true_scores_under_one_threshold_are_uneven_and_not_at_fault():
    assert report_gen.audit(SALES, **SALES_OPTIONS).verdict == "uneven"


def test_an_outcome_that_is_the_decision_column_is_too_good():
    frame = healthy(500)
    result = report_gen.audit(
        frame.assign(said=frame.outcome), outcome="outcome", prediction="said"
    )
    assert (result.verdict, grounds(result.audit)[0]) == ("unsure", "too-good")


@pytest.mark.parametrize(
    ("mean", "overrides"), [(0, "anywhere"), (-1.3, "anywhere"), (0, "borderline")]
)
def test_an_outcome_that_is_the_decision_but_for_a_few_overrides_is_too_good(mean, overrides):
    rng = np.random.default_rng(0)
    logit = rng.normal(mean, 1.2, 3000)
    chance = 0.03 if overrides == "anywhere" else 0.1 * (abs(logit) < 0.5)
    outcome = (logit >= 0) ^ (rng.random(3000) < chance)
    result = audit(pd.DataFrame({"score": expit(logit), "outcome": outcome * 1}), groups=[])
    assert (result.verdict, grounds(result.audit)[0]) == ("unsure", "too-good")
    assert not re.search("too cautious|Correcting the scores", text_of(result))


@pytest.mark.parametrize(("caution", "mislabelled"), [(1, 0), (8, 0), (1, 0.02)])
@pytest.mark.parametrize("separation", [3, 4.3])
def test_a_model_that_is_really_that_good_is_not_doubted(separation, caution, mislabelled):
    rng = np.random.default_rng(0)
    truth = rng.random(3000) < 0.5
    logit = separation * (rng.normal(separation * truth) - separation / 2)
    outcome = truth ^ (rng.random(3000) < mislabelled)
    frame = pd.DataFrame({"score": expit(logit / caution), "outcome": outcome * 1})
    assert "too-good" not in grounds(audit(frame, groups=[]).audit)


def test_a_handful_of_cases_can_be_perfect_by_luck():
    frame = healthy(8).assign(score=np.linspace(0.1, 0.9, 8), outcome=[0] * 6 + [1] * 2)
    assert "too-good" not in grounds(audit(frame, groups=[]).audit)


@pytest.mark.parametrize(
    ("intercept", "options"),
    [(-5.5, {"threshold": 0.15}), (5.5, {"threshold": 0.85}), (0, {"top": "0.5%"})],
    ids=["rare", "common", "budget"],
)
def test_few_yeses_or_few_noes_can_be_right(intercept, options):
    result = audit(healthy(40_000, intercept=intercept), **options)
    yeses = result.table().selection_rate.item()
    assert min(yeses, 1 - yeses) < 0.01
    assert not {"always-yes", "never-yes"} & set(grounds(result.audit))


def test_a_waiver_changes_the_words_and_not_the_verdict():
    waiver = {"reason": "Pilot", "by": "Risk", "expires": datetime.date(2999, 1, 1)}
    result = audit(healthy(4000), require=[AUC], waive=[waiver | {"rule": "auc"}])
    assert (result.exit_code, result.verdict) == (0, "uneven")
    assert "waiver" in repr(result)
    assert not CALM.search(repr(result))


def test_data_in_doubt_comes_before_a_fault():
    faulty = audit(in_north(healthy(4000), 0.6)).audit
    days = datetime.date(2026, 12, 3), datetime.date(2026, 12, 31)
    doubted = replace(faulty, data=replace(faulty.data, missing_days=days))
    assert (faulty.verdict, verdict_of(doubted)) == ("fault", "unsure")
    front = compose(doubted).front
    assert front.label == "Data in doubt"
    assert front.action.startswith("Data team: export the whole period")
    assert "North" in front.cause


def test_every_ground_has_words_or_is_told_by_a_story_or_the_rules():
    view = View(audit(healthy(200)).audit)
    told_otherwise = {"fault", "drop", "flagged", "rule-not-met", "rule-undecided"}
    need_facts = {"incomplete", "stale", "spike", "leak"}
    assert all(wording(view, ground) for ground in VERDICTS.keys() - told_otherwise - need_facts)


def test_a_run_of_format_1_gets_a_verdict():
    assert Audit.load(ROOT / "tests" / "data" / "format-1" / "sales-2026-12").verdict == "uneven"


RATIO = {"metric": "selection_rate", "at_least": 0.8, "each": "region", "relative_to": "best"}


def test_an_audit_without_outcomes_never_says_that_the_model_works():
    result = report_gen.audit(healthy(), score="score", groups=["region"])
    assert (result.verdict, grounds(result.audit)) == ("unsure", ["no-outcomes"])
    text = text_of(result)
    assert "Without outcomes, this audit cannot say whether the model is right." in text
    assert not re.search(r"model works|No fault|blind guess|None|nan", text)


def test_without_outcomes_an_unmet_rule_leads_and_is_charted():
    frame = in_north(healthy(4000), 0.7)
    result = report_gen.audit(frame, score="score", groups=["channel", "region"], require=[RATIO])
    front = compose(result.audit).front
    assert (result.verdict, result.exit_code, front.label) == ("unsure", 4, "Rule not met")
    assert front.action.startswith("You: do not sign the model off")
    _, chart = front.chart
    assert chart.labels[0].text == "North"
    assert len(chart.marks["diamond", "flagged"]) == 1


@pytest.mark.parametrize("side", ["yes", "no"])
def test_outcomes_on_one_side_of_the_threshold_show_no_recall(side):
    frame = healthy(6000)
    known = (frame.score >= 0.5) == (side == "yes")
    result = audit(frame.assign(outcome=frame.outcome.where(known).astype("Int64")), threshold=0.5)
    front = compose(result.audit).front
    assert (result.verdict, grounds(result.audit)) == ("unsure", ["one-sided"])
    assert f"Only those who got a {side} have outcomes" in front.limits[0].text
    assert "6,000 cases" in front.scope
    assert [figure.value for figure in front.figures] == [
        f"{100 * share:.0f}" for share in ((frame.score >= 0.5).mean(), frame.outcome[known].mean())
    ]
    assert not front.warnings


def test_a_group_whose_scores_are_all_missing_is_no_all_clear():
    frame = healthy(8000)
    frame.loc[:199, ["region", "score"]] = "Island", np.nan
    result = audit(frame)
    assert (result.verdict, grounds(result.audit)) == ("unsure", ["rows-left-out"])
    assert "Island" in repr(result)


def test_a_check_that_ran_last_month_and_not_now_is_no_all_clear(tmp_path):
    for month, groups in (("11", ["region", "channel"]), ("12", ["region"])):
        frame = healthy(6000, seed=int(month))
        frame.assign(day=[f"2026-{month}-{1 + n % 30:02}" for n in frame.index]).to_csv(
            table := tmp_path / f"{month}.csv"
        )
        flags = ["--outcome", "outcome", "--score", "score", "--date", "day", "--name", "m"]
        flags += [word for column in groups for word in ("--group", column)]
        command(
            "run", table, *flags, "--period", f"2026-{month}", "--format", "json", "--out", tmp_path
        )
    december = Audit.load(tmp_path / "m-2026-12")
    assert (december.verdict, grounds(december)) == ("unsure", ["check-dropped"])
    assert "Some checks of the last audit did not run this time." in report.summary(december)


def test_the_ticket_is_not_calm_just_because_the_rules_are_met():
    result = audit(in_north(healthy(4000), 0.6), require=[AUC | {"at_least": 0.6}])
    ticket = report.render(result.audit, "md").decode()
    assert result.exit_code == 0
    assert "**Fault found.** Its scores are too low for the North group." in ticket
