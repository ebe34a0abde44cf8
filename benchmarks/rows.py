"""Seeded tables to time.

    python benchmarks/rows.py FILE ROWS [--groups N] [--seed N] [--wide] [--task T] [--part P]

FILE ends in .csv, .parquet or .xlsx. Scores have all their digits, as a model writes them.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.special import expit, softmax

CITIES, CHANNELS = 6, 3
ROWS_PER_CUSTOMER = 3
CLASSES = ("A", "B", "C", "D")
GRADE_EDGES = (0.1, 0.2, 0.35, 0.5, 0.65, 0.8)
FIRST_DAY, DAYS = np.datetime64("2025-01-01"), 365


def draw(rows: int, groups: int, seed: int, wide: bool, task: str = "binary") -> pa.Table:
    """The model is noisier in one segment, and promises too much in one city."""
    random = np.random.default_rng(seed)
    segment, city, channel = (_uneven(random, size, rows) for size in (groups, CITIES, CHANNELS))
    inputs = random.normal(size=(3, rows))
    truth = inputs.T @ [0.9, -0.6, 0.4] + random.normal(-0.3, 0.4, groups)[segment]
    noise = random.normal(size=rows) * np.where(segment == 1, 1.2, 0.3)
    believed = truth + noise + 0.5 * (city == 2)
    columns = TASKS[task](random, truth, believed) | {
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
            "weight": random.lognormal(size=rows).round(3),
            "grade": np.searchsorted(GRADE_EDGES, expit(believed)) + 1,
        }
    return pa.table(columns)


def _binary(random: np.random.Generator, truth: np.ndarray, believed: np.ndarray) -> dict:
    outcome = random.random(len(truth)) < expit(truth)
    return {"outcome": outcome.astype(np.int8), "score": expit(believed)}


def _regression(random: np.random.Generator, truth: np.ndarray, believed: np.ndarray) -> dict:
    actual = 100 * np.exp(0.4 * truth) * random.gamma(8, 1 / 8, len(truth))
    return {"outcome": actual.round(2), "prediction": 100 * np.exp(0.4 * believed)}


def _multiclass(random: np.random.Generator, truth: np.ndarray, believed: np.ndarray) -> dict:
    slopes = np.linspace(-1.5, 1.5, len(CLASSES))
    chances, scores = (
        softmax(np.outer(x, slopes) - slopes**2 / 2, axis=1) for x in (truth, believed)
    )
    drawn = (chances.cumsum(axis=1)[:, :-1] < random.random((len(truth), 1))).sum(axis=1)
    return {"outcome": pa.array(CLASSES).take(drawn)} | {
        f"p_{name}": score for name, score in zip(CLASSES, scores.T, strict=True)
    }


TASKS = {"binary": _binary, "regression": _regression, "multiclass": _multiclass}
PARTS = {
    "whole": lambda table: table,
    "unlabelled": lambda table: table.drop_columns("outcome"),
    "outcomes": lambda table: table.select(["case", "outcome"]),
    "sample": lambda table: table.select([*table.column_names[:5], "customer", "weight"]),
}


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
    parser.add_argument("--task", choices=TASKS, default="binary")
    parser.add_argument("--part", choices=PARTS, default="whole", help="which columns to keep")
    given = parser.parse_args()
    unfinished = given.file.with_stem(f"unfinished-{given.file.stem}")
    table = draw(given.rows, given.groups, given.seed, given.wide, given.task)
    write(PARTS[given.part](table), unfinished)
    unfinished.replace(given.file)


if __name__ == "__main__":
    main()
