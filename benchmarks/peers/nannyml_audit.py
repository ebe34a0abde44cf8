"""Without outcomes: performance as CBPE estimates it, and the drift of the score and columns."""

import sys

import nannyml
import pandas as pd

reference, data, *groups = sys.argv[1:]
before, now = (
    pd.read_csv(file).assign(decision=lambda frame: (frame.score >= 0.5).astype(int))
    for file in (reference, data)
)
estimator = nannyml.CBPE(
    y_pred_proba="score",
    y_pred="decision",
    y_true="outcome",
    metrics=["roc_auc", "recall", "precision"],
    problem_type="classification_binary",
    chunk_number=1,
)
estimator.fit(before).estimate(now).to_df().to_json("estimates.json")
drift = nannyml.UnivariateDriftCalculator(column_names=["score", *groups], chunk_number=1)
drift.fit(before).calculate(now).to_df().to_json("drift.json")
