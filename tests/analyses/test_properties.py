"""What must hold for any table, and the tables that have broken other audit libraries."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint, minimize

import report_gen
from report_gen.analyses.causes.order import LEAST_RISE, nearest_in_order
from report_gen.declarations import METRICS
from report_gen.results import Estimate, FigureIndex
from tests.support import HEALTHY_OPTIONS, healthy

CORE = ("performance", "ranking", "calibration")
GAPS = ("recall-gap", "false-positive-gap", "ranking-gap", "calibration-gap")


def awkward(seed):
    """Small and lopsided groups, tied scores and an outcome that may be rare."""
    rng = np.random.default_rng(seed)
    frame = healthy(int(rng.integers(60, 400)), seed, rng.uniform(-2.5, 2.5), rng.uniform(0.2, 5))
    return frame.assign(
        score=frame.score.round(int(rng.integers(1, 4))),
        region=np.minimum(rng.geometric(0.45, len(frame)), 9).astype(str),
        customer=rng.integers(len(frame) // 3, size=len(frame)),
    )


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | {"threshold": 0.5} | options)


def numbers(result, analyses=CORE):
    found = {}
    for f in result.audit.estimates:
        if f.analysis in analyses:
            parts = (f.value, f.low, f.high, f.n) if isinstance(f, Estimate) else (f.reason,)
            found |= {
                f"{f.analysis} {f.group} {f.at} {f.metric} {i}": x for i, x in enumerate(parts)
            }
    for f in result.findings:
        if f.code in GAPS:
            found[f"{f.code} {f.group} {f.at}"] = f.gap.p if f.gap else f.reason
    return found


def row(result, **group):
    return FigureIndex(result.audit.estimates).row(group)


seeds = pytest.mark.parametrize("seed", range(4))
clusters = pytest.mark.parametrize("cluster", [None, "customer"])


@seeds
@clusters
def test_shuffling_rows_changes_nothing(seed, cluster):
    frame = awkward(seed)
    first, second = (
        audit(f, cluster=cluster) for f in (frame, frame.sample(frac=1, random_state=1))
    )
    assert numbers(second) == pytest.approx(numbers(first))
    assert [f.status for f in second.findings] == [f.status for f in first.findings]


@seeds
@clusters
def test_a_row_with_count_k_equals_k_rows(seed, cluster):
    frame = awkward(seed)
    frame["k"] = np.random.default_rng(seed).integers(0, 6, len(frame))
    repeated = audit(frame.loc[frame.index.repeat(frame.k)], cluster=cluster)
    assert numbers(audit(frame, count="k", cluster=cluster)) == pytest.approx(numbers(repeated))


@pytest.mark.parametrize("seed", range(8))
@clusters
def test_every_range_holds_its_value_and_no_number_is_missing(seed, cluster):
    stored = json.loads(audit(awkward(seed), cluster=cluster).audit.to_json())
    for figure in stored["estimates"]:
        assert (figure["value"] is None) == ("reason" in figure), figure
        if figure.get("low") is not None:
            least, most = METRICS[figure["metric"]].bounds
            assert least <= figure["low"] <= figure["value"] <= figure["high"] <= most, figure
    for gap in (finding["gap"] for finding in stored["findings"] if "gap" in finding):
        assert gap["low"] - 1e-12 <= gap["size"] <= gap["high"] + 1e-12
        assert 0 <= gap["p"] <= 1


@seeds
def test_a_group_equals_an_audit_of_it_alone(seed):
    frame = awkward(seed)
    alone, within = row(audit(frame[frame.region == "1"])), row(audit(frame), region="1")
    for part in ("value", "low", "high"):
        expected = {metric: getattr(f, part, None) for metric, f in alone.items()}
        assert {m: getattr(f, part, None) for m, f in within.items()} == pytest.approx(expected)


@seeds
def test_the_auc_splits_exactly_into_within_and_between(seed):
    result = audit(awkward(seed))
    split = FigureIndex(result.audit.estimates).row({}, "ranking", {"column": "region"})
    share, within, between = (split[m].value for m in ("within_share", "auc_within", "auc_between"))
    assert share * within + (1 - share) * between == pytest.approx(row(result)["auc"].value)


@seeds
def test_a_reversed_score_gives_the_same_decisions_and_ranking(seed):
    frame = awkward(seed)
    flipped = audit(frame.assign(score=700 - frame.score), threshold=699.5, lower_is_positive=True)
    shown = ["recall", "false_positive_rate", "auc", "ks"]
    pd.testing.assert_frame_equal(
        flipped.table("region")[shown], audit(frame).table("region")[shown]
    )


def test_copies_of_a_case_in_its_cluster_add_no_evidence():
    frame = healthy(400).assign(customer=range(400))
    once, copied = row(audit(frame)), row(audit(pd.concat([frame] * 8), cluster="customer"))
    for metric in ("recall", "auc", "calibration_gap"):
        ends = once[metric].low, once[metric].high
        assert (copied[metric].low, copied[metric].high) == pytest.approx(ends, abs=1e-3)


def test_a_group_with_one_class_or_no_yes_says_why():
    frame = healthy(400)
    frame.loc[frame.region == "North", "outcome"] = 0
    frame.loc[frame.region == "South", "score"] /= 2
    result = audit(frame)
    north, south = row(result, region="North"), row(result, region="South")
    assert (north["auc"].reason, north["recall"].reason) == ("one-class", "no-positives")
    assert (south["precision"].reason, south["recall"].value) == ("no-yeses", 0)
    untested = [f for f in result.findings if f.group == {"region": "North"} and not f.gap]
    assert {f.code for f in untested} >= {"recall-gap", "ranking-gap"}
    assert {f.status for f in untested} == {"inconclusive"}


def test_no_yes_at_all():
    result = audit(healthy(400), threshold=1)
    assert row(result)["precision"].reason == "no-yeses"
    assert not result.flagged


def test_combinations_whose_joined_labels_collide_stay_apart():
    pairs = [("a_b", "c")] * 30 + [("a", "b_c")] * 20
    frame = healthy(50).assign(region=[a for a, _ in pairs], channel=[b for _, b in pairs])
    assert audit(frame).table("region", "channel").cases.to_dict() == {pairs[0]: 30, pairs[-1]: 20}


@pytest.mark.parametrize(
    ("sizes", "bins"),
    [([200], [200]), ([170, 30], [170, 30]), ([4, 4, 192], [8, 192]), ([30, 8, 162], [30, 8, 162])],
)
def test_ties_stay_together_in_the_bin_of_their_middle(sizes, bins):
    frame = healthy(200).assign(score=np.repeat([0.2, 0.6, 0.7][: len(sizes)], sizes))
    found = audit(frame).table(analysis="calibration")
    assert found.cases.to_dict() == dict(enumerate(bins, 1))


def test_a_score_on_the_threshold_is_a_yes():
    frame = healthy(100).assign(score=[0.3, 0.2999] * 50)
    assert row(audit(frame, threshold=0.3))["selection_rate"].value == 0.5


def test_one_group_only_is_compared_with_nothing():
    result = audit(healthy(400).assign(region="North"), groups=["region"])
    found = {(f.status, f.reason) for f in result.findings if f.group and f.code in GAPS}
    assert found == {("inconclusive", "no-other-group")}


def test_hundreds_of_groups_and_the_tiny_ones_show_only_their_size():
    frame = healthy(3000)
    frame["region"] = [f"shop {i}" for i in np.random.default_rng(0).integers(400, size=3000)]
    result = audit(frame)
    table = result.table("region")
    assert table.cases.to_dict() == frame.region.value_counts().to_dict()
    tiny = table[table.cases < 5].dropna(axis=1, how="all")
    assert len(tiny) > 10
    assert list(tiny.columns) == ["cases"]
    assert not result.flagged


@pytest.mark.parametrize("seed", range(20))
def test_the_nearest_correction_in_order_is_the_constrained_optimum(seed):
    rng = np.random.default_rng(seed)
    beta, added, root = rng.normal(size=4), rng.normal(size=(5, 4)), rng.normal(size=(9, 4))
    information = root.T @ root
    in_order = LinearConstraint(added, lb=LEAST_RISE - 1)
    best = minimize(
        lambda b: (b - beta) @ information @ (b - beta), 0 * beta, constraints=in_order, tol=1e-12
    )
    assert nearest_in_order(beta, information, added) == pytest.approx(best.x, abs=1e-4)
