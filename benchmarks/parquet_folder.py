"""Audit a large Parquet folder, and set its figures against those of the unrounded rows.

    python benchmarks/parquet_folder.py [--millions 100]

The rows take about 1 GB of disk for every 100 million, and are deleted afterwards.
"""

import argparse
import json
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from timing import TIMING_HEADS, WORK, audit, once, print_table

PART_ROWS = 1_000_000
PART_BYTES = 12_000_000
MOST_MEGABYTES = 2000


def write_parts(folder: Path, parts: int) -> dict[str, float]:
    """Gives the exact figures. Imports here, as the process that times must stay small."""
    import numpy as np
    import pyarrow.parquet
    from rows import draw

    by_outcome: tuple[list[np.ndarray], list[np.ndarray]] = [], []
    for part in range(parts):
        table = draw(PART_ROWS, groups=4, seed=part, wide=False)
        pyarrow.parquet.write_table(table, folder / f"part-{part:04}.parquet")
        for outcome, scores in enumerate(by_outcome):
            scores.append(table["score"].to_numpy()[table["outcome"].to_numpy() == outcome])
    no, yes = (np.sort(np.concatenate(scores)) for scores in by_outcome)
    in_order = sum(np.searchsorted(no, yes, side).mean() for side in ("left", "right")) / 2
    return {
        "cases": len(no) + len(yes),
        "recall": float((yes >= 0.5).mean()),
        "false_positive_rate": float((no >= 0.5).mean()),
        "auc": float(in_order / len(no)),
        "mean_score": float((no.sum() + yes.sum()) / (len(no) + len(yes))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Audit a large Parquet folder.")
    parser.add_argument("--millions", type=int, default=100)
    parts = parser.parse_args().millions
    WORK.mkdir(exist_ok=True)
    if shutil.disk_usage(WORK).free < 3 * parts * PART_BYTES:
        sys.exit(f"This needs {3 * parts * PART_BYTES / 1e9:.1f} GB of free disk in {WORK}.")
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        folder, out = Path(scratch, "scored"), Path(scratch, "out")
        folder.mkdir()
        with ProcessPoolExecutor(1) as pool:
            exact = pool.submit(write_parts, folder, parts).result()
        timing = once(audit(folder, f"--out={out}"))
        result = json.loads(next(out.glob("*/audit.json")).read_text())

    rounding = result["data"].get("rounding", {})
    bounds = {"auc": rounding.get("auc", 0), "mean_score": rounding.get("score", 0)}
    errors = {
        figure["metric"]: abs(figure["value"] - exact[figure["metric"]])
        for figure in result["estimates"]
        if figure["analysis"] == "performance" and not figure["group"] and figure["metric"] in exact
    }
    print_table(f"{parts} million rows to a PDF", TIMING_HEADS, [timing.cells()])
    print_table(
        "Against the unrounded rows",
        ("Figure", "Exact", "Off by", "Stated bound"),
        ([m, f"{exact[m]:.9g}", f"{errors[m]:.2g}", f"{bounds.get(m, 0):.2g}"] for m in exact),
    )
    if any(errors[metric] > bounds.get(metric, 0) + 1e-12 for metric in exact):
        sys.exit("A figure lies outside its bound.")
    if timing.megabytes > MOST_MEGABYTES:
        sys.exit(f"The run took more than {MOST_MEGABYTES:,} MB.")


if __name__ == "__main__":
    main()
