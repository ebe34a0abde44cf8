"""Wrote runs.tar.xz, from invented data and sales_scored.csv, with commit 955a2e8 on the path.

The archive is what that release stored, so it is never written again by a later one.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent
SCORED = "--outcome y --score p"
MONTHLY = f"{SCORED} --group plan --group age --name monthly"
RUNS = [
    "sales_scored.csv --outcome compro --score prob --group segmento --group ciudad --name sales",
    *(f"{month}.csv {MONTHLY} --period {month}" for month in ("2026-10", "2026-11", "2026-12")),
    f"dated.csv {SCORED} --group plan --date day --period 2026-12 --name dated --cluster customer"
    " --challenger second --search spend --value-per-positive 9 --cost-per-yes 4",
    "baseline.csv --outcome y --model baseline --group plan --splits 3 --name baseline",
    f"small.csv {SCORED} --group plan --group shop --config rules.toml --name small",
    f"codes.csv {SCORED} --group branch --name codes",
    "points.csv --outcome y --score points --threshold 600 --lower-is-positive --group plan"
    " --name points",
    "counted.csv --outcome y --prediction said --count n --group plan --name counted",
]
RULES = """
[[require]]
metric = "recall"
at_least = 0.6
each = "plan"

[[require]]
metric = "selection_rate"
at_least = 0.8
relative_to = "best"
each = "plan"
"""


def customers(n, seed, month="2026-12", noise=0.0):
    """Plans of unequal risk, of which the model underrates Fibre."""
    rng = np.random.default_rng(seed)
    plan = rng.choice(["Basic", "Fibre", "Mobile"], n, p=[0.5, 0.3, 0.2])
    spend = rng.lognormal(3.5, 0.6, n)
    odds = 1.3 * rng.normal(size=n) + np.log(spend) - 3.8 + 0.7 * (plan == "Mobile")
    seen = odds - 1.0 * (plan == "Fibre") + noise * rng.normal(size=n)
    return pd.DataFrame(
        {
            "plan": plan,
            "age": rng.integers(18, 80, n),
            "spend": spend.round(2),
            "day": [f"{month}-{day:02}" for day in rng.integers(1, 31, n)],
            "customer": rng.integers(0, n // 2, n),
            "p": (1 / (1 + np.exp(-seen))).round(4),
            "second": (1 / (1 + np.exp(-odds))).round(4),
            "y": (rng.random(n) < 1 / (1 + np.exp(-odds))).astype(int),
        }
    )


def tables():
    months = {f"2026-{m}": customers(600, m, f"2026-{m}", 2.0 * (m == 12)) for m in (10, 11, 12)}
    yield from ((month, rows[["plan", "age", "p", "y"]]) for month, rows in months.items())
    yield "dated", pd.concat(months.values())
    rows = customers(600, 1)
    yield "baseline", rows[["plan", "age", "spend", "second", "y"]]
    shop = ["Kiosk"] * 2 + ["Outlet"] * 12 + ["Mall", "Street"] * 293
    yield (
        "small",
        rows[["plan", "p"]].assign(shop=shop, y=rows.y.mask(rows.age > 75).astype("Int8")),
    )
    yield "codes", rows[["p", "y"]].assign(branch=100 + rows.index % 40)
    yield "points", rows[["plan", "y"]].assign(points=(800 - 400 * rows.p).round())
    counted = rows.assign(said=(rows.p > 0.5).astype(int)).value_counts(["plan", "y", "said"])
    yield "counted", counted.reset_index(name="n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        shutil.copy(HERE.parent / "sales_scored.csv", ".")
        Path("rules.toml").write_text(RULES)
        for name, table in tables():
            table.to_csv(f"{name}.csv", index=False)
        for arguments in RUNS:
            command = ["-m", "report_gen", "run", *arguments.split(), "--format", "json"]
            done = subprocess.run([sys.executable, *command])
            assert done.returncode in (0, 4, 5)
        with tarfile.open(HERE / "runs.tar.xz", "w:xz") as archive:
            for path in sorted([*Path().glob("*.csv"), *Path().glob("output/*/*")]):
                archive.add(path)
