"""NannyML's CBPE, fitted on a reference. Prints its estimates for each further file, as JSON."""

import json
import os
import sys

os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"

import nannyml
import pandas as pd

METRICS = {"auc": "roc_auc", "recall": "recall", "precision": "precision"}

reference, *files = sys.argv[1:]
estimator = nannyml.CBPE(
    y_pred_proba="predicted_probability",
    y_pred="prediction",
    y_true="employed",
    metrics=list(METRICS.values()),
    problem_type="classification_binary",
    chunk_number=1,
).fit(pd.read_csv(reference))
estimates = []
for file in files:
    found = estimator.estimate(pd.read_csv(file)).filter(period="analysis").to_df()
    estimates.append({ours: found[theirs, "value"].item() for ours, theirs in METRICS.items()})
print(json.dumps(estimates))
