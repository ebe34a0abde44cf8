"""How often a slow slide is flagged, how often a steady model alarms, and how well pooling works.

    python benchmarks/simulate_history.py [slide] [steady] [returning] [pooled] [--trials N]

Every month is audited in full, with the runs before it as its history. Groups differ in risk.
"""

import argparse
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
from scipy.special import expit

from report_gen.pipeline.audit import run_audit
from report_gen.pipeline.sources import Sources
from report_gen.results.findings import is_over_months
from report_gen.results.period import Period
from report_gen.settings import load_settings

MONTHS, CASES = 24, 1500
RISKS = np.array([-0.9, -0.2, 0.3, 0.8])
FIRST = Period.parse("2020-01")
# The spread of the log-odds within groups that gives an AUC of 0.80, and of 0.72.
SHARP, BLUNT = 1.29, 0.69


def draw(rng, cases=CASES, spread=SHARP, level=-1.0, small_shift=0.0, cluster=1, weighted=False):
    """A calibrated model, but for `small_shift` in a group of 5%."""
    units = cases // cluster
    a = rng.integers(4, size=units)
    b = np.where(rng.random(units) < 0.6, a, rng.integers(6, size=units))
    small = rng.random(units) < 0.05
    shared = rng.normal(size=units) * (cluster > 1) * 0.7
    a, b, small, shared = (np.repeat(x, cluster) for x in (a, b, small, shared))
    own = rng.normal(size=len(a)) * (0.714 if cluster > 1 else 1)
    logit = level + RISKS[a] + spread * (shared + own)
    luck = np.where(
        rng.random(len(a)) < 0.5, np.repeat(rng.random(units), cluster), rng.random(len(a))
    )
    outcome = luck < expit(logit)
    table = {"a": a, "b": b, "c": np.where(small, "small", "large"), "outcome": outcome}
    table |= {"score": expit(logit + small_shift * small), "x": own + rng.normal(size=len(a))}
    table |= {"unit": np.repeat(rng.integers(1 << 60, size=units), cluster)}
    kept = outcome | (rng.random(len(a)) < 0.25) | (not weighted)
    return pa.table(table | {"w": np.where(outcome, 1.0, 4.0)}).filter(kept)


def turning_over(rng, months=12, stay=6, alike=1.0):
    """Customers stay so many months with one score. With the chance `alike`, a month's outcome is
    their usual one, and otherwise it is drawn afresh.
    """
    step = CASES // stay
    pool = draw(rng, CASES + months * step)
    for month in range(months):
        own = pool.slice(month * step, CASES)
        fresh = rng.random(CASES) < own["score"].to_numpy()
        outcome = np.where(rng.random(CASES) < alike, own["outcome"].to_numpy(), fresh)
        yield own.drop_columns("outcome").append_column("outcome", pa.array(outcome))


def audits(tables, **options):
    """Yields each month's audit."""
    runs = []
    options = {"outcome": "outcome", "score": "score", "threshold": 0.4, "name": "m"} | options
    for number, table in enumerate(tables):
        period = str(FIRST + number)
        settings = load_settings({"groups": ["a", "b", "c"], "period": period} | options)
        audit = run_audit(Sources(table), settings, earlier=runs)
        runs.append(SimpleNamespace(period=period, open=lambda audit=audit: audit))
        yield audit


def alarms(audit):
    return [f for f in audit.findings if f.status == "flagged" and is_over_months(f)]


def slide(rng, trials):
    """The AUC falls from 0.80 to 0.72 over 24 months. Each month's cases are new people."""
    for name, options in {"plain": {}, "--cluster": {"cluster": "unit"}}.items():
        flagged = []
        for _ in range(trials):
            tables = (draw(rng, spread=spread) for spread in np.linspace(SHARP, BLUNT, MONTHS))
            found = map(alarms, audits(tables, **options))
            flagged.append([any(f.metric == "auc" and not f.group for f in own) for own in found])
        by = np.logical_or.accumulate(flagged, axis=1)
        print(f"slide, {name}, {trials} trials. A drop in the AUC is flagged")
        for month in (12, 18, 24):
            shares = by[:, month - 1].mean(), np.mean(flagged, axis=0)[month - 1]
            print(f"  by month {month}: {shares[0]:.0%}; in that month: {shares[1]:.0%}")


def returning(rng, trials):
    """A steady model, whose customers come back."""
    worlds = {
        "stay 6 months, same outcome": {},
        "stay 2 months, same outcome": {"stay": 2},
        "stay for good, outcomes correlate 0.5": {"stay": CASES, "alike": 0.5**0.5},
        "stay for good, outcomes correlate 0.15": {"stay": CASES, "alike": 0.15**0.5},
    }
    print(f"returning, {trials} years. Months with an alarm over periods; years with any")
    for world, facts in worlds.items():
        years = [list(turning_over(rng, **facts)) for _ in range(trials)]
        for name, options in {"no identifier": {}, "--id": {"ids": ["unit"]}}.items():
            found = np.array([[bool(alarms(a)) for a in audits(y, **options)][1:] for y in years])
            print(f"  {world}, {name}: {found.mean():.1%}; {found.any(axis=1).mean():.0%}")


def steady(rng, trials):
    def months_of(**world):
        return lambda: (draw(rng, **world) for _ in range(12))

    worlds = {
        "plain": (months_of(), {"features": ["x"]}),
        "300 cases": (months_of(cases=300), {}),
        "2% outcome": (months_of(cases=5000, level=-4.8), {"threshold": 0.05}),
        "clusters of 5": (months_of(cluster=5), {"cluster": "unit"}),
        "weights": (months_of(cases=4000, weighted=True), {"weight": "w"}),
        "customers who return": (lambda: turning_over(rng), {"cluster": "unit"}),
    }
    print(f"steady, {trials} years. Months with an alarm over periods; with the verdict fault")
    for name, (year, options) in worlds.items():
        months = [audit for _ in range(trials) for audit in list(audits(year(), **options))[1:]]
        alarmed = np.mean([bool(alarms(audit)) for audit in months])
        faulted = np.mean([audit.verdict == "fault" for audit in months])
        print(f"  {name}: {alarmed:.1%}; {faulted:.1%} (of {len(months)})")


def pooled(rng, trials):
    """A group of 75 cases a month has log-odds that are 0.6 too high."""
    print(f"pooled, {trials} trials. The small group is the one fault")
    for name, options in {"plain": {}, "--cluster": {"cluster": "unit"}}.items():
        found = [
            [
                [c.group for c in audit.causes if c.nature == "fault"] == [{"c": "small"}]
                for audit in audits((draw(rng, small_shift=0.6) for _ in range(12)), **options)
            ]
            for _ in range(trials)
        ]
        shares = np.mean(found, axis=0)
        print(f"  {name}, " + "; ".join(f"month {m}: {shares[m - 1]:.0%}" for m in (1, 3, 6, 12)))


if __name__ == "__main__":
    studies = {study.__name__: study for study in (slide, steady, returning, pooled)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--trials", type=int, default=20)
    arguments = parser.parse_args()
    for name in arguments.studies:
        studies[name](np.random.default_rng(1), arguments.trials)
