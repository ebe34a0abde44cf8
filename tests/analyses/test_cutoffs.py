import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import report_gen
from report_gen.results import FigureIndex
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy


def row(result, rule, group=None, column=None):
    at = {"rule": rule} | ({"column": column} if column else {})
    figures = FigureIndex(result.audit.estimates).row(group, "thresholds", at)
    return {name: f.reason if f.value is None else f.value for name, f in figures.items()}


def price(*place, **more):
    found = row(*place, **more)
    return found["yeses"], found["true_positives"], found["false_positives"]


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | options)


@pytest.fixture(scope="module")
def sales():
    return report_gen.audit(SALES, **SALES_OPTIONS, value_per_positive=10, cost_per_yes=4)


@pytest.mark.parametrize(
    ("segment", "cutoff", "recall"),
    [
        ("Bodega", 34, 0.8136),
        ("Horeca", 55, 0.8070),
        ("Mayorista", 60, 0.8027),
        ("Minimarket", 49, 0.8053),
    ],
)
def test_published_cutoffs(sales, segment, cutoff, recall):
    found = row(sales, "observed", {"segmento": segment})
    assert math.floor(100 * found["threshold"]) == cutoff
    assert found["recall"] == pytest.approx(recall, abs=5e-5)


def test_published_price(sales):
    assert price(sales, "current") == (508, 348, 160)
    assert price(sales, "observed", column="segmento") == (533, 349, 184)
    assert price(sales, "as_many_yeses", column="segmento") == (533, 362, 171)
    assert price(sales, "as_many_yeses", {"segmento": "Bodega"}, "segmento")[1] == 27


def test_no_shared_cutoff_earns_more_than_the_best(sales):
    frame = pd.read_csv(SALES)
    earned = {cut: (10 * frame.compro - 4)[frame.prob >= cut].sum() for cut in frame.prob}
    best = row(sales, "earns_most")
    assert best["net_value"] == max(earned.values()) == earned[best["threshold"]]
    assert row(sales, "current")["net_value"] == 10 * 348 - 4 * 508


def test_where_no_yes_pays_the_best_is_to_give_none():
    best = row(audit(healthy(300), value_per_positive=1, cost_per_yes=2), "earns_most")
    assert (best["threshold"], best["yeses"], best["net_value"]) == ("no-yeses", 0, 0)


@pytest.mark.parametrize("target", [0.55, 0.8, 0.95, 1])
@pytest.mark.parametrize("digits", [1, 6])
def test_cutoffs_follow_their_definitions(target, digits):
    frame = healthy(900, seed=digits).round(digits)
    result = audit(frame, target_recall=target)
    for region, part in frame.groupby("region"):
        scores = np.sort(part.score[part.outcome == 1])
        reaching = [cut for cut in scores if (scores >= cut).mean() >= target]
        found = row(result, "observed", {"region": region})
        assert found["threshold"] == max(reaching)
        assert found["yeses"] == (part.score >= max(reaching)).sum()
        rank = (stats.binom.cdf(np.arange(len(scores)), len(scores), 1 - target) <= 0.05).sum()
        assured = row(result, "assured", {"region": region})["threshold"]
        assert assured == (scores[rank - 1] if rank else "too-few-positives")


@pytest.mark.parametrize(("positives", "rank"), [(13, None), (14, 1), (60, 7)])
def test_assured_rank(positives, rank):
    frame = pd.DataFrame({"score": [*range(1, positives + 1), 0], "outcome": [1] * positives + [0]})
    result = audit(frame, groups=[], threshold=5)
    assert row(result, "assured")["threshold"] == (rank or "too-few-positives")
    assert result.audit.cutoffs.positives_to_assure == 14


def test_copies_of_a_case_in_one_cluster_assure_no_more_than_the_case():
    frame = healthy(300).assign(customer=range(300))
    alone, copied = audit(frame), audit(pd.concat([frame] * 5), cluster="customer")
    for group in ({}, {"channel": "Web"}):
        expected = row(alone, "assured", group)["threshold"]
        assert expected - 0.03 < row(copied, "assured", group)["threshold"] <= expected


def test_lower_is_positive_mirrors_the_cutoffs():
    frame = healthy(400).assign(score=lambda f: (f.score * 500).round())
    upward = audit(frame, threshold=250)
    downward = audit(frame.assign(score=800 - frame.score), threshold=550, lower_is_positive=True)
    for rule in ("observed", "assured"):
        up, down = (row(result, rule, {"region": "East"}) for result in (upward, downward))
        assert down == up | {key: 800 - up[key] for key in ("threshold", "printed_threshold")}


def test_groups_without_a_cutoff_keep_todays_decisions_and_tiny_ones_show_nothing():
    extra = pd.DataFrame(
        {
            "region": ["Tiny"] * 4 + ["Few"] * 5 + ["Void"] * 6,
            "channel": "Web",
            "score": [0.123456, 0.2, 0.3, 0.9] + [0.1] * 5 + [0.7] * 6,
            "outcome": [1, 1, 0, 1] + [0] * 11,
        }
    )
    frame = healthy(400)
    result = audit(pd.concat([frame, extra]))
    assert set(row(result, "observed", {"region": "Tiny"}).values()) <= {"too-few-cases"}
    assert b"0.123456" not in result.audit.to_json()
    assert row(result, "observed", {"region": "Void"})["threshold"] == "no-positives"
    without = price(audit(frame), "observed", column="region")
    assert np.subtract(price(result, "observed", column="region"), without).tolist() == [7, 1, 6]


def test_a_given_prediction_is_todays_price():
    frame = healthy(300).assign(taken=lambda f: f.channel == "Web")
    assert price(audit(frame, prediction="taken"), "current")[0] == frame.taken.sum()
    assert audit(frame, prediction="taken", score=None).audit.cutoffs is None


def test_assured_recall_holds_on_new_cases_and_observed_does_not():
    rng = np.random.default_rng(5)
    groups = np.repeat(np.arange(1000), 61)
    outcome = np.arange(len(groups)) % 61 > 0
    frame = pd.DataFrame({"code": groups, "outcome": outcome, "score": rng.random(len(groups))})
    table = audit(frame, groups=["code"]).table("code", analysis="thresholds")
    holds = (1 - table.threshold >= 0.8).groupby("rule").mean()
    assert 0.95 <= holds["assured"] < 0.99
    assert holds["observed"] < 0.5


def test_no_own_cutoff_comes_from_under_ten_positives():
    extra = healthy(60, seed=4).assign(region=["Nine"] * 30 + ["Ten"] * 30)
    extra["outcome"] = [1] * 9 + [0] * 21 + [1] * 10 + [0] * 20
    result = audit(pd.concat([healthy(400), extra]))
    assert row(result, "observed", {"region": "Nine"})["threshold"] == "too-few-positives"
    assert row(result, "observed", {"region": "Ten"})["recall"] == 0.8


@pytest.mark.parametrize("seed", range(4))
def test_no_threshold_or_bar_is_the_score_of_a_case_in_a_tiny_group(seed):
    frame, options = healthy(300, seed), {"value_per_positive": 10, "cost_per_yes": 4}

    def published(result):
        found = [f for f in result.audit.estimates if f.metric in ("threshold", "bar") and f.value]
        return np.array([x for f in found for x in (f.value, 1 - f.value)])

    held = published(audit(frame, groups=["channel"], **options))
    holders = frame.index[np.isclose(frame.score.to_numpy()[:, None], held, 0, 1e-12).any(axis=1)]
    assert len(holders) > 5
    frame.loc[holders, "region"] = [f"Lone {place}" for place in holders]
    result = audit(frame, **options)
    assert not np.isclose(
        frame.score[holders].to_numpy()[:, None], published(result), 0, 1e-12
    ).any()
    assert row(result, "observed", {"channel": "Web"})["recall"] >= 0.8
    assert np.diff([yeses for yeses, _ in result.audit.cutoffs.earnings]).min() >= 5


@pytest.mark.parametrize(
    ("scale", "threshold"),
    [(lambda p: p, 0.5), (lambda p: p * 1e-29, 5e-30), (lambda p: 1 - (1 - p) * 1e-7, 1 - 5e-8)],
)
def test_a_printed_cutoff_gives_the_counts_beside_it(scale, threshold):
    frame = healthy(3000).assign(score=lambda f: scale(f.score))
    result = audit(frame, threshold=threshold)
    for channel, part in frame.groupby("channel"):
        found = row(result, "observed", {"channel": channel})
        assert (part.score >= found["printed_threshold"]).sum() == found["yeses"]
        assert len(str(found["printed_threshold"])) < len(str(found["threshold"]))


def test_every_option_keeps_to_a_budget_and_gains_follow_the_ranking():
    frame = healthy(2000).assign(score=lambda f: f.score * np.where(f.channel == "Web", 0.7, 1))
    result = audit(frame, top="10%")
    yeses = [
        f.value
        for f in result.audit.estimates
        if f.analysis == "thresholds" and not f.group and f.metric == "yeses"
    ]
    assert len(yeses) == 3 and 195 <= min(yeses) <= max(yeses) == 200
    assert np.ptp(result.table("channel", analysis="thresholds").recall) < 0.005
    found = frame.sort_values("score", ascending=False).outcome.cumsum().to_numpy()
    assert result.table(analysis="gains").true_positives.tolist() == found[199::200].tolist()
    budgets = result.table(analysis="budgets")
    assert budgets.index.tolist() == ["5%", "7.5%", "10%", "15%", "20%"]
    assert budgets.true_positives.tolist() == found[[99, 149, 199, 299, 399]].tolist()
    assert budgets.lift["10%"] == pytest.approx(result.table().lift.item())


def test_the_pool_of_rare_values_gets_no_cut_off():
    rng = np.random.default_rng(0)
    names = ["Shop " + "".join(rng.choice(list("abcdefgh"), 6)) for _ in range(6000)]
    shop = np.where(rng.random(6000) < 0.1, names, rng.choice(["North", "South", "East"], 6000))
    score = 1 / (1 + np.exp(rng.normal(0.5, 1.2, 6000) - (shop == "North") + (shop == "South")))
    frame = pd.DataFrame({"shop": shop, "score": score, "outcome": rng.random(6000) < score})
    result = report_gen.audit(frame, outcome="outcome", score="score", groups=["shop"])
    for rule in ("observed", "assured", "even"):
        assert row(result, rule, {"shop": "(rare values)"})["threshold"] == "too-few-positives"
    (remedy,) = [each for each in result.remedies if each.key == "per-group"]
    assert {group["shop"] for group in remedy.groups} == {"North", "South", "East"}
