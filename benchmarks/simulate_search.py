"""How often does --search find a planted weak spot, and how often does a report cry wolf?

python benchmarks/simulate_search.py [TRIALS]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import report_gen

GROUPS = {"segment": 4, "city": 6, "channel": 2}
NUMBERS = [f"x{i}" for i in range(14)]
LABELS = [f"c{i}" for i in range(6)]


def table(seed, fault=None, cases=20_000, intercept=-0.6, per_cluster=1):
    """Gives the table, and which rows are in the slice: x0 in its lowest 32%, and c0 is `a`.

    The score follows the searched columns, as a model's does.
    """
    rng = np.random.default_rng(seed)
    cluster = np.arange(cases) // per_cluster

    def shared(draw):
        return draw[cluster]

    data = {name: shared(rng.normal(50, 10, cases)).round(1) for name in NUMBERS}
    data |= {name: shared(rng.choice(list("abcd"), cases)) for name in LABELS}
    data |= {name: shared(rng.choice(list("pqrstu"[:k]), cases)) for name, k in GROUPS.items()}
    planted = (data["x0"] < 45.3) & (data["c0"] == "a")
    signal = (data["x1"] - 50) / 16 + (data["x2"] - 50) / 20 + 0.9 * rng.normal(size=cases)
    if fault == "harder":
        signal = np.where(planted, signal / 5, signal)
    score = expit(intercept + signal)
    truth = {
        "uninformative": expit(intercept + rng.permutation(signal)),
        "half the slope": expit(intercept + signal / 2),
        "15 points low": expit(logit(score) + 0.8),
        "10 points high": expit(logit(score) - 0.62),
    }.get(fault, score)
    chance = np.where(planted, truth, score)
    if fault == "named group":
        data["x3"] += 15 * (data["segment"] == "p")
        chance = np.where(data["segment"] == "p", expit(intercept + 1 + signal / 3), score)
    luck = np.where(rng.random(cases) < 0.7, shared(rng.random(cases)), rng.random(cases))
    return pd.DataFrame(data | {"score": score, "y": luck < chance, "who": cluster}), planted


def audit(frame, **options):
    return report_gen.audit(
        frame,
        outcome="y",
        score="score",
        threshold=float(frame["score"].quantile(0.7)),
        groups=list(GROUPS),
        search=NUMBERS + LABELS,
        **options,
    ).audit


def members(frame, spot):
    inside = np.ones(len(frame), bool)
    for condition in spot.conditions:
        values = frame[condition.column].to_numpy()
        if condition.equals is not None:
            inside &= values == condition.equals
        if condition.at_least is not None:
            inside &= values >= condition.at_least
        if condition.under is not None:
            inside &= values < condition.under
    return inside


def is_found(frame, planted, spots):
    """A spot counts when it and the planted slice share at least half of their cases together."""
    slices = (members(frame, spot) for spot in spots)
    return any((inside & planted).sum() >= (inside | planted).sum() / 2 for inside in slices)


def power(trials):
    print("Planted in 8% of 20,000 cases: found | reports with a further weak spot")
    for fault in ("uninformative", "half the slope", "15 points low", "10 points high"):
        found = further = 0
        for seed in range(trials):
            frame, planted = table(seed, fault)
            spots = audit(frame).search.spots
            found += is_found(frame, planted, spots)
            further += len(spots) > 1
        print(f"  {fault:32} {found / trials:6.1%} | {further / trials:6.1%}", flush=True)


def false_alarms(trials):
    print("Nothing to find in 20 searched columns: any flag in the report | a weak spot")
    settings = {
        "20,000 cases": {},
        "2,000 cases": {"cases": 2000},
        "20,000 cases, rare outcome": {"intercept": -4.5},
        "1,000 clusters of 10": {"cases": 10_000, "per_cluster": 10},
        "a slice that is merely harder": {"fault": "harder"},
        "a named group at fault": {"fault": "named group"},
    }
    for name, shape in settings.items():
        any_flag = weak_spot = 0
        for seed in range(trials):
            result = audit(table(seed, **shape)[0], cluster="who" if "clusters" in name else None)
            any_flag += any(finding.status == "flagged" for finding in result.findings)
            weak_spot += bool(result.search.spots)
        # With these two faults, some flags on the named groups are true.
        whole = "     –" if "fault" in shape else f"{any_flag / trials:6.1%}"
        print(f"  {name:32} {whole} | {weak_spot / trials:6.1%}", flush=True)


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    power(trials)
    false_alarms(trials)
