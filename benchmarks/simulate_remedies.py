"""Does a recommended remedy hold on fresh cases? Each is applied by `decide` to a large new sample.

    python -m benchmarks.simulate_remedies [--trials N] [PART ...]

Every draw is seeded. The exit code is 1 where a promise is broken.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from benchmarks.simulate_causes import World, shift, slope
from report_gen.results.questions.remedies import best_remedy

LEAST_BETTER, LEAST_COVERAGE, MOST_WRONG_ADVICE, LEAST_REMOVED = 0.95, 0.9, 0.05, 0.75
FRESH = 100_000
FAULTS = {
    "none": lambda table, truth: truth,
    "shift of 1": shift(1),
    "shift of -1": shift(-1),
    "twice the slope": slope(2),
    "all too high": lambda table, truth: truth + 0.6,
}


@dataclass(frozen=True)
class Scenario:
    world: World
    fault: str = "none"
    cost: float | None = None
    """Of a yes, where a positive is worth 1."""
    top: str | None = None
    noise: tuple[float, float] | None = None
    """Added to the log-odds of today's model, and of a challenger."""

    def __str__(self):
        notes = [str(self.world), self.fault if self.fault != "none" else ""]
        notes += [self.cost and f"a yes costs {self.cost}", self.top and f"top {self.top}"]
        notes += [self.noise and "noise {} against a challenger's {}".format(*self.noise)]
        return ", ".join(filter(None, notes))

    def draw(self, rng, world):
        def plant(table, truth):
            own, other = (size * rng.normal(size=len(truth)) for size in self.noise or (0, 0))
            table |= {"chance": expit(truth), "second": expit(truth + other)}
            return FAULTS[self.fault](table, truth) + own

        return world.draw(rng, plant)

    def results(self, trials):
        rng = np.random.default_rng(list(str(self).encode()))
        options = {"challenger": "second"} if self.noise else {}
        options |= {"value_per_positive": 1, "cost_per_yes": self.cost} if self.cost else {}
        options |= {"top": self.top, "threshold": None} if self.top else {}
        return (self.world.audit(self.draw(rng, self.world), **options) for _ in range(trials))

    @cached_property
    def fresh(self):
        world = replace(self.world, cases=FRESH, cluster_size=1, sampled=False)
        return self.draw(np.random.default_rng(0), world)

    def decided(self, result, remedy):
        columns = {name: self.fresh[name] for name in ("a", "b", "c", "score", "second")}
        return result.decide(pa.table(columns), remedy=remedy)

    def real_gain(self, result, remedy):
        """Expected on as many cases as were audited, in the remedy's own currency."""
        score, chance, new = self.fresh["score"], self.fresh["chance"], self.decided(result, "best")
        if remedy.gain.metric == "brier":
            corrected = new["corrected_score"].to_numpy()
            return np.mean((score - chance) ** 2 - (corrected - chance) ** 2)
        cutoff = np.quantile(score, 0.9) if self.top else result.audit.scoring.threshold
        today, yes = score >= cutoff, np.asarray(pc.equal(new["recommendation"], "yes"))
        if self.cost:
            return self.world.cases * np.mean((yes * 1 - today) * (chance - self.cost))
        rank = np.asarray(new["second" if remedy.key == "challenger" else "corrected_score"])
        yes = rank >= np.quantile(rank, 1 - today.mean())
        return self.world.cases * np.mean((yes * 1 - today) * chance)


def recommendations(scenario, trials):
    """For each remedy recommended: whether it did better, and whether its range held the gain."""
    for result in scenario.results(trials):
        if remedy := best_remedy(result.remedies):
            real = scenario.real_gain(result, remedy)
            yield real > 0, remedy.gain.low <= real <= remedy.gain.high


def wrong_advice(scenario, trials):
    """The shares of a perfect model's reports that would change its scores, and its cut-off."""
    keys = [getattr(best_remedy(r.remedies), "key", "") for r in scenario.results(trials)]
    return np.mean([key not in ("", "cut-off") for key in keys]), keys.count("cut-off") / trials


def error_removed(scenario, trials):
    """Of the mean distance between the scores and the true chances, on new rows."""
    score, chance = scenario.fresh["score"], scenario.fresh["chance"]
    left = (scenario.decided(r, "recalibrate")["corrected_score"] for r in scenario.results(trials))
    return [
        1 - np.abs(new.to_numpy() - chance).mean() / np.abs(score - chance).mean() for new in left
    ]


HELPED = [
    Scenario(World(750), "shift of -1"),
    Scenario(World(3000), "shift of -1"),
    Scenario(World(3000), "shift of 1"),
    Scenario(World(10_000), "shift of 1"),
    Scenario(World(10_000), "twice the slope"),
    Scenario(World(10_000, 10), "shift of 1"),
    Scenario(World(10_000, sampled=True), "shift of 1"),
    Scenario(World(10_000, ranking=True), "shift of 1"),
    Scenario(World(10_000), "shift of 1", top="10%"),
    Scenario(World(20_000, rare=True), "shift of 1"),
    Scenario(World(1500), "all too high"),
    Scenario(World(750), cost=0.25),
    Scenario(World(3000), cost=0.35),
    Scenario(World(3000, 10), cost=0.25),
    Scenario(World(3000), "shift of -1", cost=0.4),
    Scenario(World(3000), noise=(1, 0.3)),
]
PERFECT = [
    Scenario(World(750), cost=0.5, noise=(0, 0.1)),
    Scenario(World(3000), noise=(0, 0.1)),
    Scenario(World(3000, 10), cost=0.5, noise=(0, 0.1)),
    Scenario(World(10_000, rare=True), cost=0.05, noise=(0, 0.1)),
]
SHIFTED = [Scenario(World(30_000), "shift of 1"), Scenario(World(30_000), "shift of -1")]


def show_fresh(trials):
    print(f"Of {trials} reports: those that recommend, and of those: better, and within the range")
    every = []
    for scenario in HELPED:
        found = list(recommendations(scenario, trials))
        shares = (f"{share:6.0%}" for share in np.mean(found, axis=0)) if found else ()
        print(f"  {scenario!s:56}{len(found):5}", *shares)
        every += found
    better, covered = np.mean(every, axis=0)
    print(f"  {'all':56}{len(every):5} {better:6.1%} {covered:6.1%}")
    return better >= LEAST_BETTER and covered >= LEAST_COVERAGE


def show_perfect(trials):
    print(f"A perfect model is told to change its scores, and its best cut-off, of {2 * trials}")
    shares = [wrong_advice(scenario, 2 * trials) for scenario in PERFECT]
    for scenario, (scores, cutoff) in zip(PERFECT, shares, strict=True):
        print(f"  {scenario!s:84}{scores:6.1%}{cutoff:6.1%}")
    return np.max(shares) <= MOST_WRONG_ADVICE


def show_removed(trials):
    print(f"The scores' error that recalibrate removes: mean and least of {max(trials // 5, 1)}")
    removed = [error_removed(scenario, max(trials // 5, 1)) for scenario in SHIFTED]
    for scenario, shares in zip(SHIFTED, removed, strict=True):
        print(f"  {scenario!s:56}{np.mean(shares):6.0%}{min(shares):6.0%}")
    return np.min(removed) >= LEAST_REMOVED


PARTS = {"fresh": show_fresh, "perfect": show_perfect, "removed": show_removed}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--trials", type=int, default=100)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    sys.stdout.reconfigure(line_buffering=True)
    if broken := [name for name in arguments.parts or PARTS if not PARTS[name](arguments.trials)]:
        sys.exit(f"Promises broken in: {', '.join(broken)}")


if __name__ == "__main__":
    main()
