"""Seeded tables to time.

    python benchmarks/rows.py FILE ROWS [--groups N] [--seed N] [--wide]

FILE ends in .csv, .parquet or .xlsx. Scores have all their digits, as a model writes them.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.special import expit

CITIES, CHANNELS = 6, 3
ROWS_PER_CUSTOMER = 3
FIRST_DAY, DAYS = np.datetime64("2025-01-01"), 365


def draw(rows: int, groups: int, seed: int, wide: bool) -> pa.Table:
    """The model is noisier in one segment, and promises too much in one city."""
    random = np.random.default_rng(seed)
    segment, city, channel = (_uneven(random, size, rows) for size in (groups, CITIES, CHANNELS))
    inputs = random.normal(size=(3, rows))
    truth = inputs.T @ [0.9, -0.6, 0.4] + random.normal(-0.3, 0.4, groups)[segment]
    noise = random.normal(size=rows) * np.where(segment == 1, 1.2, 0.3)
    columns = {
        "outcome": (random.random(rows) < expit(truth)).astype(np.int8),
        "score": expit(truth + noise + 0.5 * (city == 2)),
        "segment": _named("Segment", segment),
        "city": _named("City", city),
        "channel": _named("Channel", channel),
    }
    if wide:
        columns |= {
            "case": _named("Case", random.permutation(rows)),
            "customer": _named("Customer", random.integers(rows // ROWS_PER_CUSTOMER, size=rows)),
            "day": FIRST_DAY + random.integers(DAYS, size=rows),
            "challenger": expit(truth + random.normal(0, 0.3, rows)),
            "product": _named("Product", _uneven(random, 12, rows)),
            **dict(zip(("spend", "tenure", "visits"), inputs.round(3), strict=True)),
        }
    return pa.table(columns)


def _uneven(random: np.random.Generator, size: int, rows: int) -> np.ndarray:
    weights = 1 / np.sqrt(np.arange(1, size + 1))
    return random.choice(size, rows, p=weights / weights.sum())


def _named(noun: str, codes: np.ndarray) -> pa.Array:
    return pa.array([f"{noun} {code + 1}" for code in range(codes.max() + 1)]).take(codes)


def write(table: pa.Table, path: Path) -> None:
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
        return
    frame: pd.DataFrame = table.to_pandas()
    if path.suffix == ".parquet":
        frame.to_parquet(path, index=False)
    else:
        frame.to_excel(path, index=False, engine="xlsxwriter")


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a seeded table to time.")
    parser.add_argument("file", type=Path)
    parser.add_argument("rows", type=int)
    parser.add_argument("--groups", type=int, default=4, help="how many segments")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--wide", action="store_true", help="add the columns that features need")
    given = parser.parse_args()
    unfinished = given.file.with_stem("unfinished")
    write(draw(given.rows, given.groups, given.seed, given.wide), unfinished)
    unfinished.replace(given.file)


if __name__ == "__main__":
    main()
