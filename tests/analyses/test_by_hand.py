"""Figures and tests against other libraries, and against the method written out as plain loops."""

import math

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate
from scipy import optimize, special, stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import report_gen
from report_gen.results import FigureIndex

Z = 1.96
OPTIONS = {"outcome": "outcome", "score": "score", "groups": ["region"]}


@pytest.fixture(scope="module")
def frame():
    """Tied scores, and customers of unequal size. Some span regions, and D has under ten."""
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(130), rng.integers(1, 14, 130))
    home = np.array([*"D" * 7, *rng.choice([*"ABC"], 123)])[customer]
    region = np.where(rng.random(len(home)) < 0.2, rng.choice([*"ABC"], len(home)), home)
    logit = rng.normal(size=130)[customer] + rng.normal(size=len(home))
    chance = special.expit(logit + 1.5 * rng.normal(size=130)[customer])
    columns = {"customer": customer, "region": region, "score": special.expit(logit).round(2)}
    table = pd.DataFrame(columns).assign(outcome=(rng.random(len(home)) < chance).astype(int))
    return table.assign(yes=(table.score >= 0.5).astype(int), miss=table.score - table.outcome)


@pytest.fixture(scope="module")
def plain(frame):
    return report_gen.audit(frame, **OPTIONS)


@pytest.fixture(scope="module", params=["row", "customer"])
def audited(request, frame, plain):
    """A result, and its rows with the cluster of each. Without --cluster, each is its own."""
    if request.param == "row":
        return plain, frame.assign(customer=range(len(frame)))
    return report_gen.audit(frame, cluster="customer", **OPTIONS), frame


def figure(result, metric, region):
    return FigureIndex(result.audit.estimates).estimate(metric, {"region": region})


def gap(result, code, region):
    [found] = [f.gap for f in result.findings if (f.code, f.group) == (code, {"region": region})]
    return found


def test_rates_agree_with_fairlearn(frame, plain):
    functions = {
        "accuracy": metrics.accuracy_score,
        "recall": metrics.recall_score,
        "precision": metrics.precision_score,
        "selection_rate": selection_rate,
        "false_positive_rate": false_positive_rate,
    }
    theirs = MetricFrame(
        metrics=functions, y_true=frame.outcome, y_pred=frame.yes, sensitive_features=frame.region
    )
    ours = plain.table("region").loc[theirs.by_group.index, list(functions)]
    assert ours.to_numpy() == pytest.approx(theirs.by_group.to_numpy())


def test_scores_agree_with_scikit_learn_and_scipy(frame, plain):
    for region, rows in frame.groupby("region"):
        auc = metrics.roc_auc_score(rows.outcome, rows.score)
        by_class = rows.score[rows.outcome == 1], rows.score[rows.outcome == 0]
        expected = {
            "auc": auc,
            "gini": 2 * auc - 1,
            "brier": metrics.brier_score_loss(rows.outcome, rows.score),
            "ks": stats.ks_2samp(*by_class).statistic,
        }
        assert {m: figure(plain, m, region).value for m in expected} == pytest.approx(expected)


def clustering(rows, column):
    """d, s and the number of clusters, for the mean of a column."""
    residual = rows[column] - rows[column].mean()
    sizes = rows.groupby("customer").size()
    spread = (residual**2).sum() or np.nan
    d = (residual.groupby(rows.customer).sum() ** 2).sum() / spread
    return d, (sizes**2).sum() / sizes.sum(), len(sizes)


def designs(own, sides=None):
    """D for each side, with the correlation pooled over the groups themselves."""
    excess, room = np.sum([(d - 1, s - 1) for d, s, _ in own.values() if not math.isnan(d)], axis=0)
    pooled = np.clip(excess / room, 0, 1) if room > 1e-9 else 0
    return {
        region: np.nanmax([1, d, 1 + (pooled if clusters >= 10 else 1) * (s - 1)])
        for region, (d, s, clusters) in (sides or own).items()
    }


def both_designs(rows, column):
    own = {r: clustering(rows[rows.region == r], column) for r in "ABCD"}
    rest = {r: clustering(rows[rows.region != r], column) for r in "ABCD"}
    return designs(own), designs(own, rest)


def wilson(hits, n):
    assert 3 < hits < n - 3
    return proportion_confint(hits, n, 2 * stats.norm.sf(Z), "wilson")


def two_sided(distribution, x):
    return min(1, 2 * min(distribution.cdf(x), distribution.sf(x - 1)))


@pytest.mark.parametrize(
    ("metric", "code", "outcome"),
    [("recall", "recall-gap", 1), ("false_positive_rate", "false-positive-gap", 0)],
)
def test_a_rate_and_its_gap(audited, metric, code, outcome):
    result, rows = audited
    rows = rows[rows.outcome == outcome]
    own_design, rest_design = both_designs(rows, "yes")
    for region in "ABC":
        own, rest = rows.yes[rows.region == region], rows.yes[rows.region != region]
        x, n = own.sum() / own_design[region], len(own) / own_design[region]
        y, m = rest.sum() / rest_design[region], len(rest) / rest_design[region]
        (low, high), (rest_low, rest_high) = wilson(x, n), wilson(y, m)
        found, tested = figure(result, metric, region), gap(result, code, region)
        assert (found.low, found.high) == pytest.approx((low, high))
        size = own.mean() - rest.mean()
        assert tested.low == pytest.approx(size - math.hypot(x / n - low, rest_high - y / m))
        assert tested.high == pytest.approx(size + math.hypot(high - x / n, y / m - rest_low))
        drawn = stats.hypergeom(round(n) + round(m), round(x) + round(y), round(n))
        assert tested.p == pytest.approx(two_sided(drawn, round(x)))


def test_the_calibration_gap(audited):
    result, rows = audited
    own_design, rest_design = both_designs(rows, "miss")
    for region in "ABC":
        own, rest = rows[rows.region == region], rows[rows.region != region]
        hits, n = own.outcome.sum() / own_design[region], len(own) / own_design[region]
        variance = max(own.miss.var(), rest.miss.var()) / n
        variance += rest.miss.var() * rest_design[region] / len(rest)
        differs = 2 * stats.norm.sf(abs(own.miss.mean() - rest.miss.mean()) / math.sqrt(variance))
        misses = two_sided(stats.binom(round(n), own.score.mean()), round(hits))
        assert gap(result, "calibration-gap", region).p == pytest.approx(max(differs, misses))
        freedom = min(n, own.customer.nunique()) - 1
        ends = [
            *stats.t.interval(0.95, freedom, own.miss.mean(), math.sqrt(own.miss.var() / n)),
            *(own.score.mean() - end for end in wilson(hits, n)),
        ]
        found = figure(result, "calibration_gap", region)
        assert (found.low, found.high) == pytest.approx((min(ends), max(ends)))


def textbook(auc, m, k):
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return auc * (1 - auc) * (1 + ((m + k) / 2 - 1) * shape) / (m * k)


class Ranked:
    """DeLong's method, from every pair of a positive and a negative."""

    def __init__(self, rows):
        yes, no = rows[rows.outcome == 1], rows[rows.outcome == 0]
        self.m, self.k = m, k = len(yes), len(no)
        pairs = (np.sign(yes.score.to_numpy()[:, None] - no.score.to_numpy()) + 1) / 2
        self.auc, self.weight = pairs.mean(), m * k / (m + k)
        self.delong = pairs.mean(axis=1).var(ddof=1) / m + pairs.mean(axis=0).var(ddof=1) / k
        self.inflation = max(1, self.delong / textbook(self.auc, m, k))
        residual = pd.Series(
            [*(pairs.mean(axis=1) - self.auc) / m, *(pairs.mean(axis=0) - self.auc) / k],
            [*yes.customer, *no.customer],
        )
        d = (residual.groupby(level=0).sum() ** 2).sum() / (residual**2).sum()
        s = sum(((side.groupby("customer").size() / len(side)) ** 2).sum() for side in (yes, no))
        self.clustering = d, s / (1 / m + 1 / k), rows.customer.nunique()
        self.design = 1

    def variance(self, auc):
        return self.inflation * textbook(auc, self.m / self.design, self.k / self.design)

    def range(self):
        def excess(truth):
            return (self.auc - truth) ** 2 - Z**2 * self.variance(truth)

        return optimize.brentq(excess, 0, self.auc), optimize.brentq(excess, self.auc, 1)


def test_auc_and_the_ranking_gap(audited):
    result, rows = audited
    groups = {region: Ranked(part) for region, part in rows.groupby("region")}
    for region, design in designs({r: g.clustering for r, g in groups.items()}).items():
        groups[region].design = design
    common = np.average(
        [g.auc for g in groups.values()], weights=[g.weight for g in groups.values()]
    )
    for region, own in groups.items():
        found = figure(result, "auc", region)
        assert (found.low, found.high) == pytest.approx(own.range())
        if region == "D":
            continue
        rest = [g for g in groups.values() if g is not own]
        weights = np.array([g.weight for g in rest]) / sum(g.weight for g in rest)
        a, b = own.auc, weights @ [g.auc for g in rest]
        error = math.sqrt(own.variance(common) + weights**2 @ [g.variance(common) for g in rest])
        on_logits = own.delong * own.design / (a * (1 - a)) ** 2
        on_logits += weights**2 @ [g.delong * g.design for g in rest] / (b * (1 - b)) ** 2
        z = min(abs(a - b) / error, abs(special.logit(a) - special.logit(b)) / math.sqrt(on_logits))
        tested = gap(result, "ranking-gap", region)
        expected = b, 2 * stats.norm.sf(z), a - b - Z * error
        assert (tested.reference, tested.p, tested.low) == pytest.approx(expected)


def test_a_group_of_under_ten_clusters_is_not_tested(frame):
    result = report_gen.audit(frame, cluster="customer", **OPTIONS)
    found = [f for f in result.findings if f.group == {"region": "D"} and f.code != "coverage-gap"]
    assert [f.status for f in found] == ["inconclusive"] * 4
    assert {f.code: f.reason for f in found}["calibration-gap"] == "too-few-clusters"
