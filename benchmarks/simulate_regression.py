"""False alarms, power and coverage of a regression's audit, on invented data.

    python benchmarks/simulate_regression.py [perfect] [planted] [promises] [--trials N]

Groups differ in their amounts and the columns are related. The estimate is the true mean, unless
a fault is planted in the third group of `a`.
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd

import report_gen

KINDS = "normal", "log-normal", "count", "mostly-zero"
OPTIONS = {"outcome": "y", "prediction": "p", "groups": ["a", "b", "c"], "task": "regression"}
PLANTED = {"a": "a2"}


def world(kind, n, seed, *, scatter=1.0, clusters=0):
    """`scatter` multiplies the errors of the planted group."""
    rng = np.random.default_rng([seed, n, KINDS.index(kind)])
    unit = rng.integers(clusters, size=n) if clusters else np.arange(n)
    units = clusters or n
    a = rng.integers(4, size=units)[unit]
    b = np.where(rng.random(n) < 0.6, a, rng.integers(6, size=n))
    c = np.where(rng.random(n) < 0.6, a % 2, rng.integers(2, size=n))
    level = np.array([-0.9, -0.2, 0.3, 0.8])[a] + rng.normal(0, 0.6, n)
    noise = (rng.normal(size=n) + rng.normal(size=units)[unit]) / np.sqrt(2)
    noise, sigma = noise * np.where(a == 2, scatter, 1), 0.4 * np.where(a == 2, scatter, 1)
    p = 20 * level if kind == "normal" else np.exp(level) * (3 if kind == "count" else 100)
    if kind == "normal":
        y = p + 10 * noise
    elif kind == "log-normal":
        y = p * np.exp(0.4 * noise - sigma**2 / 2)
    elif kind == "count":
        y = rng.poisson(p)
    else:
        chance = np.minimum(0.1 * np.sqrt(p / 100), 0.9)
        y = (rng.random(n) < chance) * p / chance * np.exp(0.8 * noise - 0.32)
    groups = {
        name: np.strings.add(name, v.astype(str)) for name, v in zip("abc", (a, b, c), strict=True)
    }
    others = {"x": rng.normal(size=n), "z": rng.integers(50, size=n), "unit": unit}
    return pd.DataFrame({**groups, **others, "p": p, "y": y, "w": rng.lognormal(0, 0.7, n)})


def audit(table, **options):
    return report_gen.audit(table, **OPTIONS | options).audit


def perfect(trials):
    print("Perfect models: % of reports with a fault, any flag, the verdict `fault`")
    runs = [(kind, n, {}, {}) for kind in KINDS for n in (200, 750, 5000)]
    runs += [
        ("log-normal", 3000, {"clusters": 150}, {"cluster": "unit"}),
        ("log-normal", 3000, {}, {"weight": "w"}),
        ("mostly-zero", 3000, {}, {"search": ["x", "z"]}),
    ]
    for kind, n, shape, options in runs:
        found = [audit(world(kind, n, seed, **shape), **options) for seed in range(trials)]
        shares = [
            100 * np.mean([test(each) for each in found])
            for test in (
                lambda a: any(cause.nature == "fault" for cause in a.causes),
                lambda a: bool(a.causes),
                lambda a: a.verdict == "fault",
            )
        ]
        codes = Counter(cause.code for each in found for cause in each.causes)
        print(f"{kind:12}{n:6} {' '.join(options):8}", *(f"{x:5.1f}" for x in shares), dict(codes))


def plant(table, fault):
    inside, p = table.a == "a2", table.p
    changed = {
        "10% low": p.where(~inside, 0.9 * p),
        "30% low": p.where(~inside, 0.7 * p),
        "70% low": p.where(~inside, 0.3 * p),
        "shift": p + 5 * inside,
        "two groups": p * np.where(inside, 0.85, 1) * np.where(table.b == "b5", 1.2, 1),
        "all 10% low": 0.9 * p,
        "too extreme": 1.3 * p,
        "capped": p.clip(upper=p.quantile(0.85)),
    }
    return table.assign(p=changed.get(fault, p))


def planted(trials):
    print("Planted: % of reports whose causes are exactly that, and that name it at all")
    one, overall = [("fault", PLANTED)], [("fault", {})]
    runs = [
        ("log-normal", 750, "10% low", one),
        ("log-normal", 3000, "10% low", one),
        ("normal", 3000, "shift", one),
        ("count", 3000, "30% low", one),
        ("mostly-zero", 10_000, "70% low", one),
        ("log-normal", 10_000, "two groups", [*one, ("fault", {"b": "b5"})]),
        ("log-normal", 3000, "all 10% low", overall),
        ("normal", 3000, "too extreme", overall),
        ("log-normal", 3000, "capped", overall),
        ("log-normal", 750, "errors × 1.5", [("limit", PLANTED)]),
        ("normal", 3000, "errors × 1.5", [("limit", PLANTED)]),
    ]
    for kind, n, fault, due in runs:
        scatter, exact, named = 1.5 if "errors" in fault else 1, 0, 0
        for seed in range(trials):
            causes = audit(plant(world(kind, n, seed, scatter=scatter), fault)).causes
            found = [(cause.nature, cause.group) for cause in causes]
            named += (has_all := all(each in found for each in due))
            exact += has_all and len(found) == len(due)
        print(f"{kind:12}{n:6} {fault:13}{100 * exact / trials:5.0f}{100 * named / trials:5.0f}")


def promises(trials):
    print("80% intervals from 750 cases: their mean coverage on new cases; % of ranges that hold")
    for kind in KINDS:
        new, covered, held = world(kind, 200_000, trials), [], Counter()
        error = new.p - new.y
        truth = {
            "bias": 0,
            "mae": error.abs().mean(),
            "rmse": np.sqrt((error**2).mean()),
            "wape": error.abs().sum() / new.y.abs().sum(),
        }
        truth["r2"] = 1 - (error**2).mean() / new.y.var()
        for seed in range(trials):
            result = report_gen.audit(world(kind, 750, seed), **OPTIONS)
            rows = result.decide(new[["p", "y"]][:5000])
            covered.append(rows.y.between(rows.interval_low, rows.interval_high).mean())
            for e in result.audit.estimates:
                if e.analysis == "performance" and not e.group and e.metric in truth:
                    held[e.metric] += e.low <= truth[e.metric] <= e.high
        ranges = " ".join(f"{metric} {100 * n / trials:.0f}" for metric, n in held.items())
        print(f"{kind:12}{100 * np.mean(covered):5.1f}   {ranges}")


if __name__ == "__main__":
    parts = {"perfect": perfect, "planted": planted, "promises": promises}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--trials", type=int, default=100)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.trials)
