"""Figures that other people published, or that were worked out apart from this code."""

import pandas as pd
import pytest

import report_gen
from report_gen.results import FigureIndex
from tests.support import SALES, SALES_OPTIONS, published

FOUR_PLACES = 5.1e-5
COUNTS = ("true_negatives", "false_positives", "false_negatives", "true_positives")


@pytest.fixture(scope="module")
def sales():
    return report_gen.audit(SALES, **SALES_OPTIONS)


@pytest.fixture(scope="module")
def compas():
    options = {"outcome": "two_year_recid", "score": "decile_score", "threshold": 5}
    return report_gen.audit(published("compas.csv"), groups=["race", "sex", "age_cat"], **options)


def row(result, group=None, analysis="performance", at=None):
    return FigureIndex(result.audit.estimates).row(group, analysis, at)


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ("Bodega", (174, 0.3391, 0.2414, 0.6954, 0.4068, 0.7066, 0.3889)),
        ("Horeca", (187, 0.6096, 0.8021, 0.6471, 0.8684, 0.6894, 0.6290)),
        ("Mayorista", (191, 0.7696, 0.9110, 0.7435, 0.9252, 0.5625, 0.6996)),
        ("Minimarket", (198, 0.5707, 0.7172, 0.6111, 0.7876, 0.6695, 0.5790)),
    ],
)
def test_sales_by_segment(sales, segment, expected):
    figures = row(sales, {"segmento": segment})
    metrics = "cases", "base_rate", "selection_rate", "accuracy", "recall", "auc", "mean_score"
    assert [figures[m].value for m in metrics] == pytest.approx(expected, abs=FOUR_PLACES)


RANGES = {
    (): "0.8037 .7637 .8384 .5047 .4500 .5594 .7214 .6829 .7563 .0008 -.0341 .0364",
    ("Bodega",): ".4068 .2909 .5341 .1565 .1014 .2339 .7066 .6188 .7792 .0499 -.0233 .1164",
    ("Mayorista",): ".9252 .8710 .9577 .8636 .7329 .9360 .5625 .4646 .6548 -.0700 -.1310 -.0053",
    ("Bodega", "cusco"): ".3333 .1381 .6094 .0667 .0034 .2982 .6056 .3663 .7986 -.034 -.2256 .1577",
}


@pytest.mark.parametrize("labels", RANGES)
def test_sales_ranges(sales, labels):
    figures = row(sales, dict(zip(("segmento", "ciudad"), labels, strict=False)))
    metrics = "recall", "false_positive_rate", "auc", "calibration_gap"
    found = [x for m in metrics for x in (figures[m].value, figures[m].low, figures[m].high)]
    assert found == pytest.approx(list(map(float, RANGES[labels].split())), abs=FOUR_PLACES)


def test_sales_bins(sales):
    bins = [row(sales, None, "calibration", {"bin": number}) for number in range(1, 11)]
    scores = [0.2442, 0.3634, 0.449, 0.5162, 0.5745, 0.6271, 0.6711, 0.7184, 0.7719, 0.8451]
    rates = [0.2133, 0.3467, 0.4267, 0.5733, 0.5067, 0.6267, 0.6933, 0.8, 0.7733, 0.8133]
    assert [b["cases"].value for b in bins] == [75] * 10
    assert [b["mean_score"].value for b in bins] == pytest.approx(scores, abs=FOUR_PLACES)
    assert [b["base_rate"].value for b in bins] == pytest.approx(rates, abs=FOUR_PLACES)


def test_sales_accuracy_and_the_split_of_its_auc(sales):
    split = row(sales, None, "ranking", {"column": "segmento"})
    found = [split[m].value for m in ("within_share", "auc_within", "auc_between")]
    assert found == pytest.approx([0.2272, 0.6607, 0.7392], abs=FOUR_PLACES)
    assert row(sales)["accuracy"].value == pytest.approx(0.6733, abs=FOUR_PLACES)


def test_sales_has_exactly_five_findings(sales):
    found = {(f.code, *f.group.values()): f.gap.p for f in sales.flagged}
    assert found.keys() == {
        ("recall-gap", "Bodega"),
        ("recall-gap", "Marketplace"),
        ("false-positive-gap", "Mayorista"),
        ("false-positive-gap", "Horeca"),
        ("false-positive-gap", "Tienda"),
    }
    assert round(max(found.values()), 4) == round(found["false-positive-gap", "Tienda"], 4) == 4e-4


def test_a_perfect_ranking_of_three_still_has_a_wide_range():
    frame = pd.DataFrame({"score": [i / 27 for i in range(27)], "outcome": [0] * 24 + [1] * 3})
    auc = row(report_gen.audit(frame, outcome="outcome", score="score"))["auc"]
    assert (auc.value, auc.low, auc.high) == pytest.approx((1, 0.673, 1), abs=5e-4)


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ({}, (2681, 1282, 1216, 2035)),
        ({"race": "African-American"}, (990, 805, 532, 1369)),
        ({"race": "Caucasian"}, (1139, 349, 461, 505)),
        ({"race": "Hispanic"}, (318, 87, 129, 103)),
        ({"race": "Asian"}, (21, 2, 3, 6)),
        ({"race": "Native American"}, (5, 3, 1, 9)),
        ({"sex": "Female"}, (609, 288, 195, 303)),
        ({"age_cat": "Less than 25"}, (305, 360, 225, 639)),
    ],
)
def test_compas_counts_as_propublica_and_aequitas_published(compas, group, expected):
    figures = row(compas, group)
    assert tuple(figures[metric].value for metric in COUNTS) == expected


def test_compas_finding(compas):
    target = "false-positive-gap", {"race": "African-American"}
    [gap] = [f.gap for f in compas.flagged if (f.code, f.group) == target]
    assert (round(gap.value, 4), round(gap.reference, 2)) == (0.4485, 0.22)
    assert row(compas)["auc"].value == pytest.approx(0.702166, abs=1e-6)
    assert not {f.group.get("race") for f in compas.flagged} & {"Asian", "Native American"}


def test_nba_auc():
    result = report_gen.audit(published("nba_games.csv"), outcome="prob1_outcome", score="prob1")
    assert row(result)["auc"].value == pytest.approx(0.711303, abs=1e-6)
