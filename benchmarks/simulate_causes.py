"""Does the report name the cause? Simulated where groups differ in risk, as real ones do.

    python benchmarks/simulate_causes.py [--trials N] [PART ...]

Every draw is seeded. The exit code is 1 where a promise is broken.
"""

import argparse
import sys
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.special import expit, logit, ndtr

import report_gen

MOST_FALSE_ALARMS = 0.05
LEAST_POWER = 0.9
RISK = np.array([-0.9, -0.2, 0.3, 0.8])
THIRD = {"a": "2"}


@dataclass(frozen=True)
class World:
    """Three related columns, of which `a` sets the risk. Outcomes are drawn from the log-odds."""

    cases: int
    cluster_size: int = 1
    rare: bool = False
    ranking: bool = False
    """The scores are points with a long tail, not probabilities."""
    sampled: bool = False
    """One negative in five is kept, with a weight."""
    alike: bool = False
    """The groups do not differ at all."""

    def __str__(self):
        notes = {
            f"clusters of {self.cluster_size}": self.cluster_size > 1,
            "2% outcome": self.rare,
            "points": self.ranking,
            "weights": self.sampled,
            "groups alike": self.alike,
        }
        return ", ".join([f"{self.cases:,} cases", *(note for note in notes if notes[note])])

    def draw(self, rng, plant=None):
        """`plant` takes the columns and the true log-odds, and gives the scores' log-odds."""
        customer = np.arange(self.cases) // self.cluster_size
        size, shared = customer[-1] + 1, 0.5 * (self.cluster_size > 1)

        def normal():
            own = rng.normal(size=self.cases)
            return np.sqrt(shared) * rng.normal(size=size)[customer] + np.sqrt(1 - shared) * own

        a = rng.integers(4, size=size)
        b = np.where(rng.random(size) < 0.6, a, rng.integers(6, size=size))
        c = np.where(rng.random(size) < 0.6, a % 2, rng.integers(2, size=size))
        table = {"a": a[customer], "b": b[customer], "c": c[customer], "customer": customer}
        truth = (-4.6 if self.rare else -1) + RISK[table["a"]] * (not self.alike) + 1.1 * normal()
        outcome = ndtr(normal()) < expit(truth)
        scored = plant(table, truth) if plant else truth
        table |= {
            "outcome": outcome,
            "score": 100 * np.exp(scored) if self.ranking else expit(scored),
        }
        if not self.sampled:
            return table
        kept = outcome | (rng.random(self.cases) < 0.2)
        return {k: v[kept] for k, v in (table | {"weight": np.where(outcome, 1.0, 5.0)}).items()}

    def audit(self, table, **options):
        threshold = 0.05 if self.rare else 0.5
        options.setdefault(
            "threshold", 100 * threshold / (1 - threshold) if self.ranking else threshold
        )
        return report_gen.audit(
            pa.table(table),
            outcome="outcome",
            score="score",
            groups=["a", "b", "c"],
            cluster="customer" if self.cluster_size > 1 else None,
            weight="weight" if self.sampled else None,
            **options,
        )

    def results(self, trials, plant=None):
        rng = np.random.default_rng([self.cases, self.cluster_size, self.rare, bool(plant)])
        return (self.audit(self.draw(rng, plant)) for _ in range(trials))


def shift(by, column="a", label=2):
    return lambda table, truth: truth + by * (table[column] == label)


def slope(times, label=2):
    """About the group's own mean, so that its level tells nothing."""

    def plant(table, truth):
        own = table["a"] == label
        return np.where(own, truth[own].mean() + times * (truth - truth[own].mean()), truth)

    return plant


def ten_points(table, truth):
    return np.where(table["a"] == 2, logit(np.minimum(expit(truth) + 0.1, 0.999)), truth)


PLANTED = {
    "shift of 0.8": (shift(0.8), [THIRD]),
    "shift of -0.8": (shift(-0.8), [THIRD]),
    "half the slope": (slope(0.5), [THIRD]),
    "twice the slope": (slope(2), [THIRD]),
    "two shifts": (
        lambda table, truth: shift(-0.8, "b", 1)(table, shift(0.8)(table, truth)),
        [THIRD, {"b": "1"}],
    ),
    "shift in the least risky": (shift(0.8, label=0), [{"a": "0"}]),
    "shift in a combination": (
        lambda table, truth: truth + 1.2 * ((table["a"] == 2) & (table["c"] == 1)),
        [{"a": "2", "c": "1"}],
    ),
    "all too high": (lambda table, truth: truth + 0.6, [{}]),
    "all too sure": (lambda table, truth: 2 * truth + 1, [{}]),
}
"""Each fault, and the groups that should be named for it."""

PERFECT = [
    World(750),
    World(3000),
    World(30_000),
    World(100_000),
    World(3000, rare=True),
    World(30_000, rare=True),
    World(750, 5),
    World(3000, 10),
    World(10_000, 10, rare=True),
    World(10_000, sampled=True),
    World(750, ranking=True),
    World(30_000, ranking=True),
    World(10_000, 10, rare=True, ranking=True),
]
TEN_THOUSAND = World(10_000)
PROMISED = ("shift of 0.8", "shift of -0.8", "half the slope", "twice the slope", "two shifts")
ELSEWHERE = [
    (World(3000), ["shift of 0.8", "half the slope"]),
    (World(100_000), ["shift of 0.8", "half the slope"]),
    (World(10_000, 10), ["shift of 0.8", "half the slope"]),
    (World(10_000, rare=True), ["shift of 0.8", "half the slope"]),
    (World(10_000, sampled=True), ["shift of 0.8"]),
    (World(10_000, ranking=True), ["shift of 0.8", "two shifts"]),
]


def at_fault(result):
    return [cause.group for cause in result.causes if cause.nature == "fault"]


def false_faults(world, trials):
    """The share of reports with a fault, that with any flag, and the mean number of causes."""
    found = [(bool(at_fault(r)), bool(r.flagged), len(r.causes)) for r in world.results(trials)]
    return np.mean(found, axis=0)


def named_exactly(world, fault, trials):
    """How often the planted groups, and no others, are at fault."""
    plant, groups = PLANTED[fault]
    named = map(at_fault, world.results(trials, plant))
    return np.mean([len(n) == len(groups) and all(g in n for g in groups) for n in named])


def ten_points_found(world, trials):
    return np.mean([THIRD in at_fault(result) for result in world.results(trials, ten_points)])


def _fewer(trials, world):
    """Large tables take longer, and vary less."""
    return max(trials // (5 if world.cases > 30_000 else 2 if world.cases > 3000 else 1), 1)


def show_perfect(trials):
    print("A perfect model: trials, reports with a fault, mean number of causes")
    for world in PERFECT:
        faults, _, causes = false_faults(world, count := _fewer(trials, world))
        print(f"  {world!s:52}{count:6}{faults:7.1%}{causes:6.1f}")
        yield faults <= MOST_FALSE_ALARMS


def show_alike(trials):
    print("Groups that do not differ at all: trials, reports with any flag")
    for world in (replace(world, alike=True) for world in PERFECT):
        _, flags, _ = false_faults(world, count := _fewer(trials, world))
        print(f"  {world!s:66}{count:6}{flags:7.1%}")
        yield flags <= MOST_FALSE_ALARMS


def show_planted(trials):
    print(f"Exactly the planted groups are at fault, of {max(trials // 4, 1)}")
    for world, faults in [(TEN_THOUSAND, PLANTED), *ELSEWHERE]:
        for fault in faults:
            share = named_exactly(world, fault, max(trials // 4, 1))
            print(f"  {world!s:32}{fault:28}{share:5.0%}")
            yield share >= LEAST_POWER or world != TEN_THOUSAND or fault not in PROMISED


def show_small(trials):
    print(f"Scores 10 points too high in one group are its fault, of {trials}")
    for world in (World(750), World(750, ranking=True)):
        share = ten_points_found(world, trials)
        print(f"  {world!s:52}{share:5.0%}")
        yield share >= 0.3 or world.ranking


PARTS = {"perfect": show_perfect, "alike": show_alike, "planted": show_planted, "small": show_small}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    sys.stdout.reconfigure(line_buffering=True)
    if broken := [p for p in arguments.parts or PARTS if not min(PARTS[p](arguments.trials))]:
        sys.exit(f"Promises broken in: {', '.join(broken)}")


if __name__ == "__main__":
    main()
