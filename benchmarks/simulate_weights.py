"""Do ranges and false alarms hold under sampling weights? `simulate_weights.py [--trials N]`."""

import argparse

import numpy as np
import pyarrow as pa
from scipy.special import expit

from report_gen.analyses.core.grouping import by_column
from report_gen.analyses.tasks.binary.groups import by_group
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Binary, Column, Keys, Rows
from report_gen.checks import judge
from report_gen.results import Scoring
from report_gen.scoring import to_scored
from report_gen.settings import Sizes

METRICS = (
    "base_rate",
    "selection_rate",
    "accuracy",
    "recall",
    "precision",
    "false_positive_rate",
    "auc",
    "calibration_gap",
)
SHARES = (0.5, 0.3, 0.15, 0.05)


def population(rng, n, cluster_size=1):
    """Groups of unequal size that do not differ, with a 5% outcome."""
    cluster = np.arange(n) // cluster_size
    shared = rng.normal(0, 0.6, n)[cluster]
    score = expit(-3.6 + shared + rng.normal(0, 1.1, n))
    return Rows(
        outcome=Binary(rng.random(n) < score),
        count=np.ones(n, int),
        score=score,
        groups=(Column("group", rng.choice(4, n, p=SHARES)[cluster], tuple("abcd")),),
        cluster=Keys(cluster, pa.array([])) if cluster_size > 1 else None,
    )


DESIGNS = {
    "negatives 1 in 20": lambda rng, rows: np.where(rows.outcome.positive, 1, 1 / 20),
    "very uneven": lambda rng, rows: np.minimum(rng.lognormal(-2.5, 1.2, len(rows)), 1),
    "by score": lambda rng, rows: np.clip(2 * rows.score, 0.02, 1),
}
"""Each case's chance of being in the sample."""


def sampled(rng, rows, design):
    chance = DESIGNS[design](rng, rows)
    weighted = Rows(**vars(rows) | {"weight": 1 / chance})
    return scored(weighted.take(rng.random(len(rows)) < chance))


def scored(rows):
    return to_scored(rows, Scoring("probability", 0.1))


def figures(cases):
    tallies = BinaryTallies(cases, by_column(cases.groups[0]))
    return {metric: values_of(tallies, metric) for metric in METRICS}


def trials(design, n, repeats, cluster_size=1):
    """The coverage by metric and group, and the share of reports with a false alarm."""
    rng = np.random.default_rng(7)
    truth = {m: v.value[0] for m, v in figures(scored(population(rng, 1_000_000))).items()}
    held, alarms = {metric: [] for metric in METRICS}, []
    for _ in range(repeats):
        cases = sampled(rng, population(rng, n, cluster_size), design)
        for metric, values in figures(cases).items():
            inside = (values.range[0] <= truth[metric]) & (truth[metric] <= values.range[1])
            held[metric].append(np.where(np.isnan(values.value) | (values.n < 10), np.nan, inside))
        findings = judge(by_group(cases)[0].comparisons, Sizes())
        alarms.append(any(finding.status == "flagged" for finding in findings))
    return {m: np.ma.masked_invalid(h).mean(axis=0) for m, h in held.items()}, np.mean(alarms)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    repeats = parser.parse_args().trials
    for design in DESIGNS:
        for n, cluster_size in ((8_000, 1), (40_000, 1), (20_000, 10)):
            coverage, alarms = trials(design, n, repeats, cluster_size)
            worst = min(coverage, key=lambda metric: coverage[metric].min())
            print(
                f"{design}, from {n:,} cases in clusters of {cluster_size}: lowest coverage "
                f"{coverage[worst].min():.1%} ({worst}), false alarms {alarms:.1%}"
            )
