"""How runs.tar.xz was made, by the release that first wrote format 2. It is not run again."""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

SHARED = "--group plan --group sex --date day --period 2026-12 --format json --quiet"
RUNS = {
    "binary": "--outcome y --score p --challenger second --weight w --grade grade",
    "regression": "--outcome amount --prediction estimate --task regression",
    "multiclass": "--outcome kind --class-score a --class-score b --class-score c",
}

rng, n = np.random.default_rng(0), 6000
plan, x = rng.choice(["Fibre", "Cable", "Mobile"], n), rng.normal(size=n)
seen = x - 1.2 * (plan == "Fibre")
true_classes, classes = (
    softmax(np.outer(z, [-1, 0, 1]) + np.array([0, 0.6, 0]), axis=1) for z in (x, seen)
)
rows = pd.DataFrame(
    {
        "day": np.datetime64("2026-09-01") + rng.integers(122, size=n),
        "plan": plan,
        "sex": rng.choice(["F", "M"], n),
        "w": rng.choice([1, 2], n),
        "p": expit(seen),
        "second": expit(x + rng.normal(size=n)),
        "grade": np.array(list("ABC"))[np.searchsorted([-1, 0.5], seen)],
        "y": (rng.random(n) < expit(x)).astype(int),
        "estimate": 100 + 10 * seen,
        "amount": 100 + 10 * x + rng.normal(0, 5, n),
        "kind": np.array(list("abc"))[
            (rng.random((n, 1)) > true_classes.cumsum(axis=1)[:, :2]).sum(axis=1)
        ],
        **dict(zip("abc", classes.T, strict=True)),
    }
)
with tempfile.TemporaryDirectory() as folder:
    rows.to_csv(Path(folder, "rows.csv"), index=False, float_format="%.4f")
    for name, flags in RUNS.items():
        command = [sys.executable, "-m", "report_gen", "run", "rows.csv", "--name", name]
        subprocess.run([*command, *f"{SHARED} {flags}".split()], cwd=folder, check=True)
    with tarfile.open(Path(__file__).with_name("runs.tar.xz"), "w:xz") as archive:
        for path in (Path(folder, "rows.csv"), *sorted(Path(folder).glob("output/*-2026-12/*"))):
            archive.add(path, path.relative_to(folder))
