"""Each sentence appears where the data shows it, and not where the opposite holds."""

import re

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import report
from report_gen.report.words.language import Words
from report_gen.settings import Settings
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy, text_of

EXPLANATIONS = (
    "Why one cut-off treats groups differently",
    "The most right answers and the weakest ranking are in the same group",
    "The model ranks better overall than within any one segmento group",
    "Errors that may cancel",
)


def audit(frame, **options):
    return report_gen.audit(frame, **(HEALTHY_OPTIONS | options))


def test_the_sales_report_explains_its_four_patterns():
    text = text_of(report_gen.audit(SALES, **SALES_OPTIONS))
    assert all(heading in text for heading in EXPLANATIONS)
    assert "always saying yes there would be right 77 times" in text
    assert "there the model puts 66 pairs in 100 in the right order" in text
    assert "5 in 100 too many for Bodega, and 7 too few for Mayorista" in text


def test_page_one_uses_the_users_nouns():
    nouns = {"positives": "buyers", "negatives": "non-buyers", "happened": "bought"}
    result = report_gen.audit(SALES, **SALES_OPTIONS, nouns=nouns, labels={"segmento": "segment"})
    first = text_of(result, page_one=True)
    assert "It misses more buyers among the Bodega group. That comes from one cut-off" in first
    assert "41 in 100 (likely 29 to 53), against 87 elsewhere." in first
    assert "Of 750 cases, 433 bought." in first
    assert "80 in 100 buyers are marked" in first
    assert "positives" not in first


def test_a_healthy_model_gets_a_calm_report():
    result = audit(healthy(20_000))
    text = text_of(result)
    assert "no group is shown to do worse" in text
    assert "What is wrong" not in text
    assert not any(heading in text for heading in EXPLANATIONS)


@pytest.mark.parametrize(
    ("change", "options", "status"),
    [
        (
            lambda f: f.assign(outcome=f.outcome.values[::-1]),
            {},
            "no better than a blind guess",
        ),
        (lambda f: f.assign(outcome=1 - f.outcome), {}, "worse than chance"),
        (lambda f: f.assign(outcome=f.outcome.values[::-1])[:30], {}, "too few cases to judge"),
        (lambda f: f[:40], {}, "too few cases to judge"),
        (lambda f: f.assign(region="All"), {"groups": ["region"]}, "could not be compared"),
        (lambda f: f, {"groups": []}, "No groups were named"),
        (lambda f: f, {"threshold": 1.0}, "it says no to all cases"),
        (lambda f: f, {"threshold": 0.8}, "but misses most cases with “outcome”"),
        (lambda f: f.assign(score=f.score**0.5), {}, "scores are too high overall"),
    ],
)
def test_the_status_follows_the_data(change, options, status):
    assert status in text_of(audit(change(healthy(3000)), **options), page_one=True)


def test_a_gap_is_not_put_down_to_base_rates_that_are_equal():
    frame = healthy(8000)
    frame.loc[frame.region == "North", "score"] *= 0.6
    text = text_of(audit(frame))
    assert "Its scores are too low for the North group." in text
    assert "rarer there" not in text
    assert EXPLANATIONS[0] not in text


def test_a_rare_outcome_is_counted_out_of_a_thousand():
    text = text_of(audit(healthy(20_000, intercept=-5.5), threshold=0.03))
    assert re.search(r"the scores predict 1\d in 1,000", text)
    assert "most yeses are false alarms" in text
    assert "always saying no would be right 99 times in 100" in text


def test_among_many_groups_luck_names_nobody_and_page_one_counts_the_undecided():
    frame = healthy(15_000)
    frame["region"] = np.random.default_rng(1).integers(0, 150, len(frame)).astype(str)
    result = audit(frame.assign(region="Store " + frame.region), groups=["region"])
    assert sum(finding.p < 0.05 for finding in result.findings) > 10
    assert text_of(result).count("look again at") <= 1
    assert "of the 150 groups are too small to rule a gap out" in text_of(result, page_one=True)


def test_a_useless_model_is_offered_no_repairs():
    frame = healthy(4000)
    text = text_of(audit(frame.assign(outcome=frame.outcome.values[::-1])))
    assert "It needs rebuilding" in text
    assert "What is wrong" not in text
    assert "until they are corrected" not in text


def test_small_groups_are_warned_of_and_tiny_ones_show_only_their_size():
    frame = healthy(1000)
    frame.loc[:39, "region"] = "Small"
    frame.loc[:3, "region"] = "Tiny"
    text = text_of(audit(frame))
    assert "Fewer than 100 cases." in text
    assert "Tiny few 4" + " – too few" * 6 in text


def test_rows_left_out_of_one_group_reach_page_one():
    frame = healthy(4000)
    assert "left out" not in text_of(audit(frame), page_one=True)
    frame.loc[frame.index[frame.region == "West"][:100], "score"] = np.nan
    first = text_of(audit(frame), page_one=True)
    assert re.search(r"West \(region\) loses 1?\d in 100, against 0 elsewhere", first)


@pytest.mark.parametrize("seed", range(40))
def test_any_table_gives_a_whole_report(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([8, 30, 120, 1500]))
    region = rng.integers(0, rng.choice([1, 2, 7]), n)
    truth = 1 / (1 + np.exp(rng.normal() * 2 - rng.normal(size=n) - region * rng.random()))
    score = [truth, truth.round(1), truth.round(), 1 - truth, np.full(n, 0.5), truth * 900][
        seed % 6
    ]
    frame = pd.DataFrame(
        {
            "region": region,
            "channel": rng.choice(["<b>", "a", ""], n),
            "score": score,
            "outcome": np.r_[0, 1, rng.random(n - 2) < truth[2:]],
            "customer": rng.integers(0, n // 3, n),
        }
    )
    options = {"cluster": "customer"} if seed % 5 == 0 else {}
    options |= {"lower_is_positive": seed % 7 == 0, "threshold": float(np.median(score))}
    text = text_of(audit(frame, **options))
    assert "What was audited, exactly" in text
    assert not re.search(r"\b(nan|None|inf|fair|unbiased)\b|[{}]|not available", text)


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0"),
        (1, "100"),
        (0.004, "0.4"),
        (0.9996, "99.96"),
        (1e-7, "<0.01"),
        (1 - 1e-7, ">99.99"),
    ],
)
def test_only_none_and_all_show_as_0_and_100(share, text):
    assert Words(Settings()).share(share) == text


def test_a_group_in_which_nobody_is_found_is_named_on_page_one():
    frame = healthy(6000)
    frame.loc[frame.channel == "Web", "score"] *= 0.8
    frame.loc[:99, ["region", "score"]] = "Island", 0.45
    assert "Island" in text_of(audit(frame), page_one=True)


def test_the_sets_are_counted():
    text = text_of(report_gen.audit(SALES, **SALES_OPTIONS))
    counts = re.search(r"one answer: (\d+); with both: (\d+); with neither: (\d+)", text)
    assert sum(map(int, counts.groups())) == 375


def test_page_one_has_a_chart_even_with_nothing_to_compare():
    assert "Bars show the likely range" in text_of(audit(healthy(40), groups=[]), page_one=True)


def test_a_table_of_flagged_combinations_does_not_claim_to_show_the_largest():
    frame = healthy(20_000)
    frame.loc[(frame.region == "North") & (frame.channel == "Web"), "score"] *= 0.5
    section = text_of(audit(frame)).partition("Combinations: gaps for")[2]
    assert section.startswith(" North + Web")
    assert "the largest" not in section[:1500]


@pytest.mark.parametrize("label", ["<b>x</b>", "=1+1", "$a_b$", "東京", "007"])
def test_a_label_stays_text_in_the_page_and_the_mail(label):
    frame = healthy(4000)
    frame.loc[frame.region == "North", "score"] *= 0.5
    result = audit(frame.replace({"region": {"North": label}}))
    assert label in text_of(result, page_one=True)
    assert label in report.letter(result.audit, correction=False).body
