"""The error of the estimates before outcomes, beside NannyML's on the same rows.

    python benchmarks/estimates.py FOLDER [--python PATH]

FOLDER holds census_reference.csv, census_analysis.csv and census_analysis_targets.csv: samples of
NannyML's US Census example. Each shift redraws the later rows with weights on an input column.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import environments
import numpy as np
import pandas as pd
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from timing import HERE

import report_gen

OPTIONS = {"outcome": "employed", "score": "predicted_probability", "prediction": "prediction"}
SHIFTS = {
    "none": lambda d: 1,
    "younger": lambda d: np.exp(-d.AGEP / 25),
    "older": lambda d: np.exp(d.AGEP / 25),
    "working age": lambda d: 1 + 9 * d.AGEP.between(25, 60),
    "young adults": lambda d: 1 + 9 * d.AGEP.between(16, 25),
    "graduates": lambda d: 1 + 5 * (d.SCHL >= 21),
    "little schooling": lambda d: 1 + 5 * (d.SCHL < 16),
    "married": lambda d: 1 + 5 * (d.MAR == 1),
    "women": lambda d: 1 + 5 * (d.SEX == 2),
    "disability": lambda d: 1 + 9 * (d.DIS == 1),
    "born abroad": lambda d: 1 + 9 * (d.NATIVITY == 2),
}
ROWS = 6000


def truth(rows):
    return {
        "auc": roc_auc_score(rows.employed, rows.predicted_probability),
        "recall": recall_score(rows.employed, rows.prediction),
        "precision": precision_score(rows.employed, rows.prediction),
    }


def ours(file, reference):
    figures = report_gen.audit(file, reference=reference, **OPTIONS).audit.estimates
    return {f.metric: f.value for f in figures if f.analysis == "estimated"}


def main(folder, python):
    reference = folder / "census_reference.csv"
    later = pd.read_csv(folder / "census_analysis.csv")
    later = later.merge(pd.read_csv(folder / "census_analysis_targets.csv"))
    samples = [
        later.sample(
            ROWS, replace=True, weights=weight(later) * np.ones(len(later)), random_state=n
        )
        for n, weight in enumerate(SHIFTS.values())
    ]
    with tempfile.TemporaryDirectory() as work:
        files = [Path(work, f"{n}.csv") for n in range(len(samples))]
        for sample, file in zip(samples, files, strict=True):
            sample.drop(columns="employed").to_csv(file, index=False)
        command = python, HERE / "peers" / "nannyml_estimate.py", reference, *files
        theirs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        estimates = {"report-gen": [ours(file, reference) for file in files], "NannyML": theirs}
    real = pd.DataFrame(map(truth, samples), list(SHIFTS))
    found = {name: pd.DataFrame(rows, real.index)[real.columns] for name, rows in estimates.items()}
    print(pd.DataFrame({"real AUC": real.auc} | {n: f.auc for n, f in found.items()}).round(4))
    print("\nMean absolute error")
    print(pd.DataFrame({name: (f - real).abs().mean() for name, f in found.items()}).round(4))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--python", help="of an environment that has NannyML already")
    given = parser.parse_args()
    if given.python is None:
        environments.install("nannyml")
    main(given.folder, given.python or environments.python("nannyml"))
