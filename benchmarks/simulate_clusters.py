"""Do ranges hold where a large table's design effects come from a sample of its clusters?

python benchmarks/simulate_clusters.py [--trials N] [--rows N]
"""

import argparse

import numpy as np
import pyarrow as pa
from scipy.special import expit

from report_gen.analyses.core.cluster_sample import with_cluster_sample
from report_gen.analyses.core.grouping import by_column
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Binary, Column, Keys, Rows
from report_gen.results import Scoring
from report_gen.scoring import to_scored

METRICS = "base_rate", "recall", "false_positive_rate", "auc", "calibration_gap"
SHARES = 0.7, 0.25, 0.049, 0.001
SIZES = {
    "about 3 rows": lambda rng, rows: 1 + rng.poisson(2, rows // 3),
    "a long tail": lambda rng, rows: np.ceil(rng.lognormal(0, 1.3, rows // 3)).astype(int),
}


def world(rng, sizes):
    """A cluster shares a group, a risk, and one that the score misses. Groups do not differ."""
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    seen, unseen = rng.normal(0, 1, (2, len(sizes)))[:, cluster]
    believed = -1 + seen + rng.normal(0, 0.5, len(cluster))
    group = rng.choice(len(SHARES), len(sizes), p=SHARES).astype(np.int8)[cluster]
    rows = Rows(
        outcome=Binary(rng.random(len(cluster)) < expit(believed + 1.5 * unseen)),
        count=np.broadcast_to(np.int64(1), len(cluster)),
        score=expit(believed),
        groups=(Column("group", group, tuple("abcd")),),
        cluster=Keys(cluster, pa.array([])),
    )
    return to_scored(rows, Scoring("probability", 0.5))


def figures(cases):
    """By metric and group: the value, and both ends of its range."""
    tallies = BinaryTallies(cases, by_column(cases.groups[0]))
    found = (values_of(tallies, metric) for metric in METRICS)
    return np.array([[values.value, *values.range] for values in found]).swapaxes(0, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=150)
    parser.add_argument("--rows", type=int, default=600_000)
    given, rng = parser.parse_args(), np.random.default_rng(0)
    for name, sizes in SIZES.items():
        worlds = (world(rng, sizes(rng, given.rows)) for _ in range(given.trials))
        found = np.array([[figures(c), figures(with_cluster_sample(c, 0))] for c in worlds])
        value, low, high = np.moveaxis(found, 2, 0)
        truth = value[:, 0, :, :1].mean(axis=0)
        exact, sampled = ((low <= truth) & (truth <= high)).mean(axis=0)
        ends = np.quantile((high - low)[:, 1] / (high - low)[:, 0], [0.01, 0.99])
        print(
            f"Clusters of {name}: coverage {sampled.mean():.1%}, lowest {sampled.min():.1%} (from "
            f"all clusters {exact.mean():.1%}, {exact.min():.1%}); 98% of ranges are "
            f"{ends[0]:.2f} to {ends[1]:.2f} times as wide"
        )
