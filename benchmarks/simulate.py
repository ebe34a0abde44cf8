"""Check by simulation what docs/methods.md and docs/history.md promise.

    python benchmarks/simulate.py [--trials N] [PART ...]

Every draw is seeded. The exit code is 1 where a promise is broken.
Here groups are alike; in simulate_causes.py they differ.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
from scipy.special import expit, ndtr

import report_gen
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Binary, Keys, Rows
from report_gen.pipeline.audit import run_audit
from report_gen.pipeline.sources import Sources
from report_gen.results import Estimate, Scoring
from report_gen.scoring import to_scored
from report_gen.settings import load_settings

MOST_FALSE_ALARMS = 0.05
LEAST_COVERAGE = 0.90
COLUMNS = {"region": 4, "city": 6, "channel": 2}
COVERED = ("base_rate", "recall", "false_positive_rate", "auc", "calibration_gap")


@dataclass(frozen=True)
class World:
    """A calibrated model that works alike in every group, so that any alarm is false."""

    cases: int
    cluster_size: int = 1
    correlation: float = 0.5
    rare: bool = False
    searched: bool = False

    def __str__(self):
        parts = [f"{self.cases:,} cases"]
        if self.cluster_size > 1:
            parts.append(f"{self.cases // self.cluster_size} clusters, ρ {self.correlation}")
        return ", ".join(parts + ["2% outcome"] * self.rare + ["searched"] * self.searched)

    @property
    def options(self):
        return {
            "outcome": "outcome",
            "score": "score",
            "threshold": 0.05 if self.rare else 0.5,
            "groups": list(COLUMNS),
            "cluster": "customer" if self.cluster_size > 1 else None,
            "search": ["age"] if self.searched else [],
        }

    def draw(self, rng, plant=None, customers=None):
        """Columns by name. `customers` seeds who they are, so that they can come back."""
        customer = np.arange(self.cases) // self.cluster_size
        traits = rng if customers is None else np.random.default_rng(customers)
        size = customer[-1] + 1
        shared = self.correlation if self.cluster_size > 1 else 0

        def normal():
            own = rng.normal(size=self.cases)
            return np.sqrt(shared) * traits.normal(size=size)[customer] + np.sqrt(1 - shared) * own

        table = {name: traits.integers(n, size=size)[customer] for name, n in COLUMNS.items()}
        logit = 1.5 * normal() - 4.9 * self.rare
        score = chance = expit(logit)
        if plant:
            planted_score, planted_chance = plant(logit)
            score = np.where(table["region"] == 0, planted_score, score)
            chance = np.where(table["region"] == 0, planted_chance, chance)
        age = traits.integers(18, 80, size=size)[customer]
        outcome = ndtr(normal()) < chance
        return table | {"score": score, "outcome": outcome, "customer": customer, "age": age}


PLANTED = {
    "recall-gap": lambda logit: (expit(logit - 1.1), expit(logit)),
    "ranking-gap": lambda logit: (expit(logit), expit(logit / 4)),
    "calibration-gap": lambda logit: (expit(logit), np.maximum(expit(logit) - 0.1, 0)),
}
"""Each turns a logit into the score and the true chance, in one region of four."""

INNOCENT = [
    World(200),
    World(750),
    World(3000),
    World(3000, searched=True),
    World(3000, rare=True),
    World(750, 5),
    World(3000, 10, searched=True),
    World(3000, 10, rare=True),
    World(3000, 50),
    World(3000, 10, correlation=0.95),
]
SMALL = [
    World(10),
    World(30),
    World(100),
    World(300, rare=True),
    World(100, 5),
    World(1000, 50),
    World(400, 20, correlation=0.9),
    World(2000, 20, rare=True),
]
STEADY = [World(200), World(3000), World(3000, rare=True), World(2000, 10)]


def flagged(world, table):
    return report_gen.audit(pa.table(table), **world.options).flagged


def false_alarms(world, trials):
    """The share of whole reports that flag anything."""
    rng = np.random.default_rng(1)
    return np.mean([bool(flagged(world, world.draw(rng))) for _ in range(trials)])


def power(world, code, trials):
    rng = np.random.default_rng(2)
    reports = (flagged(world, world.draw(rng, PLANTED[code])) for _ in range(trials))
    target = code, {"region": "0"}
    return np.mean([any((f.code, f.group) == target for f in found) for found in reports])


def coverage(world, trials):
    """By metric, how often the range holds the truth, of the times that there is a range."""
    rng = np.random.default_rng(3)
    truth = _figures(replace(world, cases=1_000_000, cluster_size=1), rng)
    held = {metric: [] for metric in COVERED}
    for _ in range(trials):
        for metric, figure in _figures(world, rng).items():
            held[metric].append(figure.low <= truth[metric].value <= figure.high)
    return {metric: np.mean(times) for metric, times in held.items()}


def _figures(world, rng):
    table = world.draw(rng)
    clusters = Keys(table["customer"], pa.array([])) if world.cluster_size > 1 else None
    count = np.ones(world.cases, int)
    rows = Rows(
        outcome=Binary(table["outcome"]), score=table["score"], count=count, cluster=clusters
    )
    cases = to_scored(rows, Scoring("probability", world.options["threshold"]))
    figures = performance(BinaryTallies(cases, whole(cases)), COVERED)
    return {figure.metric: figure for figure in figures if isinstance(figure, Estimate)}


def year(world, rng, plant_in_december=None):
    """Twelve audits, each given the runs before it. With clusters, the customers stay."""
    customers = rng.integers(1 << 32) if world.cluster_size > 1 else None
    audits = []
    for month in range(1, 13):
        table = world.draw(rng, plant_in_december if month == 12 else None, customers)
        period = f"2020-{month:02}"
        table["day"] = np.full(world.cases, np.datetime64(period, "D"))
        settings = load_settings(world.options | {"name": "model", "date": "day", "period": period})
        kept = [SimpleNamespace(period=a.data.period, open=lambda a=a: a) for a in audits]
        audits.append(run_audit(Sources(pa.table(table)), settings, earlier=kept))
    return [[f for f in audit.findings if f.status == "flagged"] for audit in audits]


def steady_alarms(world, years):
    """The share of reports that flag anything, and of those that flag a drop or a drift."""
    rng = np.random.default_rng(4)
    reports = [found for _ in range(years) for found in year(world, rng)]
    changed = [any(f.code in ("performance-drop", "score-drift") for f in r) for r in reports]
    return np.mean([bool(found) for found in reports]), np.mean(changed)


def drop_power(world, years):
    """How often December's drop in one region is flagged as a drop, and as a drift."""
    rng = np.random.default_rng(5)
    decembers = [year(world, rng, PLANTED["recall-gap"])[-1] for _ in range(years)]
    codes = [{f.code for f in found if f.group == {"region": "0"}} for found in decembers]
    return [np.mean([code in c for c in codes]) for code in ("performance-drop", "score-drift")]


def show_alarms(trials):
    print(f"Reports with any false alarm, of {trials:,}")
    for world in INNOCENT:
        share = false_alarms(world, trials)
        print(f"  {world!s:52}{share:6.1%}")
        yield share <= MOST_FALSE_ALARMS


def show_coverage(trials):
    print(f"Ranges that hold the truth, of {4 * trials:,}: {', '.join(COVERED)}")
    for world in SMALL:
        shares = coverage(world, 4 * trials).values()
        print(f"  {world!s:52}" + "".join(f"{share:7.1%}" for share in shares))
        yield min(shares) >= LEAST_COVERAGE


def show_power(trials):
    print(f"Planted gaps found, of {trials // 4:,}: {', '.join(PLANTED)}")
    for world in (World(750), World(3000)):
        shares = [power(world, code, trials // 4) for code in PLANTED]
        print(f"  {world!s:52}" + "".join(f"{share:7.0%}" for share in shares))
    yield min(shares) >= 0.8


def show_months(trials):
    years = max(trials // 12, 1)
    print(f"Monthly reports of a steady model, of {12 * years:,}: any alarm, drop or drift")
    for world in STEADY:
        shares = steady_alarms(world, years)
        print(f"  {world!s:52}" + "".join(f"{share:7.1%}" for share in shares))
        yield shares[0] <= MOST_FALSE_ALARMS
    print(f"A planted fall in scores found in its month, of {years}: as a drop, as a drift")
    shares = drop_power(World(750), years)
    print(f"  {World(750)!s:52}" + "".join(f"{share:7.0%}" for share in shares))
    yield min(shares) >= 0.8


PARTS = {
    "alarms": show_alarms,
    "coverage": show_coverage,
    "power": show_power,
    "months": show_months,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--trials", type=int, default=300)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    sys.stdout.reconfigure(line_buffering=True)
    kept = {part: min(PARTS[part](arguments.trials)) for part in arguments.parts or PARTS}
    if broken := [part for part, held in kept.items() if not held]:
        sys.exit(f"Promises broken in: {', '.join(broken)}")


if __name__ == "__main__":
    main()
