"""How often are honest splits refused as overlapping, and how often are real overlaps missed?"""

from collections import Counter

import numpy as np
import pandas as pd

from report_gen.cases import Binary, Rows
from report_gen.models.overlap import overlap

TRIALS = 1000


def table(rng):
    """From one to six related features, from a few values each to thousands."""
    n, width = rng.choice([100, 500, 3000]), rng.integers(1, 7)
    values = rng.normal(size=(n, width)) + rng.normal(size=(n, 1)) * rng.choice([0, 1, 3])
    frame = pd.DataFrame((values / rng.choice([0.001, 0.03, 0.3, 1, 5], width)).round())
    return frame.assign(y=rng.random(n) < 1 / (1 + np.exp(-values[:, 0])))


def refused(*frames):
    sides = (
        Rows(
            outcome=Binary(f.y.to_numpy()), count=np.ones(len(f), int), features=f.drop(columns="y")
        )
        for f in frames
    )
    return overlap(*sides).established


def main():
    rng, refusals, trials = np.random.default_rng(0), Counter(), Counter()
    for _ in range(TRIALS):
        rows = table(rng)
        cut = int(len(rows) * rng.choice([0.5, 0.75, 0.9]))
        train, test = rows[:cut], rows[cut:]
        cases = {
            "honest split": (train, test),
            "honest, repeats dropped from training": (train.drop_duplicates(), test),
            "the training file itself": (train, train),
        }
        if rows.duplicated().mean() < 0.01:
            cases["fine features, all rows audited"] = train, rows
            cases["fine features, 20 training rows added"] = train, pd.concat([test, train[:20]])
        for name, sides in cases.items():
            trials[name] += 1
            refusals[name] += refused(*sides)
    for name, count in trials.items():
        print(f"{name}: refused {refusals[name]} of {count}")


if __name__ == "__main__":
    main()
