"""How often do the intervals between two equally good models exclude zero?

python benchmarks/simulate_challenger.py [TRIALS]
"""

import sys
from collections import defaultdict

import numpy as np
import pyarrow as pa
from scipy.special import expit

from report_gen.analyses.challenger.comparison import challenge
from report_gen.cases import Binary, Classes, Column, Keys, Numeric, Rows
from report_gen.results import Scoring
from report_gen.scoring import to_scored
from report_gen.settings import Settings

CASES, GROUPS = 750, (0.55, 0.3, 0.1, 0.05)


def yes_or_no(rng, noise):
    risk = rng.normal(-1, 1.3, CASES)
    old, new = expit(risk + 0.7 * noise)
    outcome = Binary(rng.random(CASES) < expit(risk))
    return {"outcome": outcome, "score": old, "challenger": new}, Scoring("probability", 0.4)


def long_tailed_amounts(rng, noise):
    level = rng.normal(5, 1, CASES)
    old, new = np.exp(level + 0.3 * noise)
    outcome = Numeric(np.exp(level + rng.normal(0, 0.5, CASES)))
    return {"outcome": outcome, "score": old, "challenger": new}, Scoring("amount", None)


def classes(rng, noise):
    level, labels = rng.normal(size=CASES), ("a", "b", "c")
    actual, old, new = (np.digitize(x, [-0.5, 1]) for x in (level, *(level + 0.5 * noise)))
    answers = {"predicted": Classes(old, labels), "challenger": new.astype(float)}
    return {"outcome": Classes(actual, labels), **answers}, Scoring("class", None)


def trial(rng, world, design):
    noise, columns = rng.normal(size=(2, CASES)), {}
    if design == "clusters":
        cluster = np.arange(CASES) // 5
        noise = (noise + rng.normal(size=(2, CASES))[:, cluster]) / np.sqrt(2)
        columns["cluster"] = Keys(cluster, pa.array(map(str, range(cluster.max() + 1))))
    if design == "weights":
        columns["weight"] = rng.lognormal(0, 1, CASES)
    answers, scoring = world(rng, noise)
    group = Column("g", rng.choice(len(GROUPS), CASES, p=GROUPS), tuple("wxyz"))
    rows = Rows(count=np.ones(CASES, int), groups=(group,), **answers, **columns)
    return challenge(to_scored(rows, scoring), Settings(value_per_positive=10, cost_per_yes=4))


def main(trials):
    rng = np.random.default_rng(0)
    for world in (yes_or_no, long_tailed_amounts, classes):
        for design in ("plain", "clusters", "weights"):
            covered, named = defaultdict(list), 0
            for _ in range(trials):
                measured, result = trial(rng, world, design)
                named += any(each.standing in ("better", "worse") for each in result.groups)
                for figure in measured.figures:
                    if figure.metric.endswith("_difference") and figure.value is not None:
                        covered[figure.metric].append(figure.low <= 0 <= figure.high)
            lowest = min(covered, key=lambda metric: np.mean(covered[metric]))
            print(
                f"{world.__name__:20} {design:9} a group called better or worse: "
                f"{named / trials:5.1%}  least covered: {np.mean(covered[lowest]):.1%} ({lowest})"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
