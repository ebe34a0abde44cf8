"""Do the promises of the cut-offs and the "don't know" bar hold on new cases?

Each trial audits a sample from a calibrated model that treats every group alike, and tries what
the audit stored on a large new sample.

    python benchmarks/simulate_decisions.py [TRIALS]
"""

import sys
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit, ndtr

import report_gen
from report_gen.results import FigureIndex

COLUMNS = {"a": 4, "b": 6, "c": 2}
PROMISE = 0.8


class Setting(NamedTuple):
    cases: int
    intercept: float = 0
    per_cluster: int = 1


SETTINGS = [
    Setting(200),
    Setting(750),
    Setting(3000),
    Setting(3000, -4.8),
    Setting(20_000, -4.8),
    Setting(3000, 0, 5),
    Setting(3000, 0, 50),
    Setting(20_000, -4.8, 5),
]


def sample(rng, cases, intercept, per_cluster):
    """A cluster shares its group of `a`, and half of the variance of its scores and its luck."""
    cluster = np.arange(cases) // per_cluster

    def normal():
        return (rng.normal(size=cases)[cluster] + rng.normal(size=cases)) / np.sqrt(2)

    score = expit(intercept + 1.5 * normal())
    groups = {name: rng.integers(size, size=cases) for name, size in COLUMNS.items()}
    groups["a"] = groups["a"][cluster]
    return {"score": score, "outcome": ndtr(normal()) < score, "cluster": cluster, **groups}


def trial(rng, setting, new):
    result = report_gen.audit(
        pa.table(sample(rng, *setting)),
        outcome="outcome",
        score="score",
        groups=list(COLUMNS),
        threshold=0.05 if setting.intercept else 0.5,
        cluster="cluster" if setting.per_cluster > 1 else None,
    )
    figures, bar = FigureIndex(result.audit.estimates), result.audit.abstention.bar
    found = {
        "false alarm": [bool(result.flagged)],
        "of coverage": [any(f.code == "coverage-gap" for f in result.flagged)],
    }
    for rule in ("assured", "observed"):
        cutoffs = (
            figures.estimate("threshold", {"a": str(group)}, "thresholds", {"rule": rule})
            for group in range(COLUMNS["a"])
        )
        found[f"{rule} holds"] = [reached(new[1], c.value) >= PROMISE for c in cutoffs if c]
    if bar:
        shares = []
        for name, given in zip(("negative", "positive"), new, strict=True):
            at = {"bar": bar} | ({"class": name} if bar == "per_class" else {})
            shares.append(reached(given, figures.estimate("bar", {}, "abstention", at).value))
        found["coverage"] = [np.average(shares, weights=[len(given) for given in new])]
        found["of positives"] = [shares[1]]
    return found


def reached(sorted_values, limit):
    return 1 - np.searchsorted(sorted_values, limit) / len(sorted_values)


def main(trials):
    names = "coverage", "of positives", "assured holds", "observed holds"
    names += "false alarm", "of coverage"
    print("cases", "positives", "per cluster", *names, sep="\t")
    for seed, setting in enumerate(SETTINGS):
        rng = np.random.default_rng(seed)
        rows = sample(rng, 2_000_000, setting.intercept, 1)
        score, outcome = rows["score"], rows["outcome"]
        new = np.sort(1 - score[~outcome]), np.sort(score[outcome])
        results = [trial(rng, setting, new) for _ in range(trials)]
        shares = [np.mean([x for found in results for x in found.get(name, [])]) for name in names]
        start = setting.cases, f"{outcome.mean():.0%}", setting.per_cluster
        print(*start, *(f"{share:.1%}" for share in shares), sep="\t", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
