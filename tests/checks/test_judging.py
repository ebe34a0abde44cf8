"""From p-values and sizes to a status."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.special import expit

import report_gen
from report_gen.checks import judge
from report_gen.checks.judging import SHARES, _levels
from report_gen.results import Comparison
from report_gen.results.findings import FAULT_LEVEL, Gap
from report_gen.settings import Sizes
from tests.support import HEALTHY_OPTIONS, healthy


def gap(size, p=1e-9, margin=0.01, reference=0.6):
    return Gap(reference + size, reference, size, size - margin, size + margin, p, 500)


def comparison(*gaps, metric="recall"):
    return Comparison("recall-gap", dict.fromkeys("ab"[: len(gaps)], "x"), {}, metric, 1000, gaps)


def statuses(*comparisons):
    return [finding.status for finding in judge(comparisons, Sizes())]


@pytest.mark.parametrize(
    ("metric", "tested", "status"),
    [
        ("recall", gap(-0.06), "flagged"),
        ("recall", gap(0.2), "clear"),
        ("recall", gap(-0.04), "clear"),
        ("recall", gap(-0.04, margin=0.07), "inconclusive"),
        ("recall", gap(-0.2, p=0.041), "inconclusive"),
        ("false_positive_rate", gap(0.06), "flagged"),
        ("false_positive_rate", gap(-0.2), "clear"),
        ("false_positive_rate", gap(0.006, margin=0.001, reference=0.02), "flagged"),
        ("auc", gap(-0.035), "flagged"),
        ("auc", gap(-0.025), "clear"),
        ("calibration_gap", gap(0.06), "flagged"),
        ("calibration_gap", gap(-0.06), "flagged"),
        ("calibration_gap", gap(0.0, p=1, margin=0.11), "inconclusive"),
    ],
)
def test_a_flag_needs_evidence_harm_and_size(metric, tested, status):
    assert statuses(comparison(tested, metric=metric)) == [status]


def test_combinations_are_a_family_of_their_own():
    single, quiet = comparison(gap(-0.2, p=0.015)), gap(0, p=0.9)
    assert statuses(single, *[comparison(quiet, quiet)] * 50)[0] == "flagged"
    assert statuses(single, comparison(quiet))[0] == "inconclusive"
    assert statuses(single, comparison(gap(-0.2, p=0.0028), gap(-0.2)))[1] == "flagged"
    assert statuses(single, comparison(gap(-0.2, p=0.0029), gap(-0.2)))[1] == "inconclusive"


def test_the_families_together_spend_five_percent():
    for families in ({"threshold"}, {"threshold", "other"}, set(SHARES)):
        assert sum(_levels(families).values()) + FAULT_LEVEL == pytest.approx(0.05)
    assert _levels(set(SHARES))["threshold"] > 0.008


def test_an_established_fault_flags_its_group_once_with_the_plain_figures():
    plain = Comparison("calibration-gap", {"a": "x"}, {}, "calibration_gap", 500, (gap(0.1, 0.2),))
    found = replace(plain, gaps=(gap(0.12, 0.001),), established=True)
    (finding,) = judge([plain, found], Sizes())
    assert (finding.status, finding.gap) == ("flagged", gap(0.1, 0.001))
    (masked,) = judge([replace(plain, gaps=(gap(0.01, 0.8),)), found], Sizes())
    assert (masked.status, masked.gap) == ("flagged", gap(0.12, 0.001))


def test_a_combination_must_stand_out_from_both_parents_or_be_clear_of_both():
    assert statuses(comparison(gap(-0.2), gap(-0.01))) == ["inconclusive"]
    assert statuses(comparison(gap(0.02), gap(-0.01))) == ["clear"]


def test_an_unsettled_gap_says_what_could_hide_and_what_would_settle_it():
    visible, quiet = comparison(gap(-0.2, p=0.03, margin=0.18)), comparison(gap(0, p=1))
    found = judge([visible, quiet], Sizes())[0]
    assert found.could_hide == pytest.approx(0.38)
    assert found.cases_to_settle == 2500  # 1000 × ((0.84 + 2.58) / 2.17)², rounded up


def test_groups_that_differ_only_in_base_rate_get_no_ranking_or_calibration_gap():
    rng, frame = np.random.default_rng(0), healthy(40_000)
    shift = frame.region.map({"North": -1.5, "South": -0.5, "East": 0.5, "West": 1.5})
    frame["score"] = expit(shift + rng.normal(size=len(frame)))
    frame["outcome"] = rng.random(len(frame)) < frame.score
    codes = {finding.code for finding in report_gen.audit(frame, **HEALTHY_OPTIONS).flagged}
    assert "recall-gap" in codes
    assert not codes & {"ranking-gap", "calibration-gap"}


def test_what_a_kind_of_score_cannot_have_is_not_applicable():
    frame = healthy(400)
    for score, impossible in [
        (frame.score * 100, {"calibration-gap"}),
        (frame.score.round(), {"calibration-gap", "ranking-gap"}),
    ]:
        result = report_gen.audit(
            frame.assign(score=score), threshold=score.mean(), **HEALTHY_OPTIONS
        )
        found = {f.code for f in result.findings if f.status == "not_applicable"}
        assert found - {"coverage-gap"} == impossible


@pytest.mark.parametrize(("wrong", "status"), [(0, "clear"), (8, "clear"), (100, "flagged")])
def test_not_every_difference_from_a_rate_of_zero_matters(wrong, status):
    cells = [(g, y, y, 10_000 if y else 40_000) for g in "abcd" for y in (0, 1)]
    cells += [(g, 1, 0, 4000) for g in "abcd"] + [("a", 0, 1, wrong)] * bool(wrong)
    frame = pd.DataFrame(cells, columns=["g", "y", "said", "n"])
    result = report_gen.audit(frame, outcome="y", prediction="said", count="n", groups=["g"])
    (own,) = [f for f in result.findings if (f.code, f.group) == ("false-positive-gap", {"g": "a"})]
    assert (own.gap.reference, own.size_that_matters, own.status) == (0, 0.00025, status)
