"""Our rates, AUC and Brier score, overall and in each column's groups. No ranges."""

import sys

import pandas as pd
from fairlearn.metrics import MetricFrame, count, false_positive_rate, selection_rate
from sklearn import metrics

data, *groups = sys.argv[1:]
frame = pd.read_csv(data)
of_decisions = {
    "cases": count,
    "selection_rate": selection_rate,
    "accuracy": metrics.accuracy_score,
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
    "false_positive_rate": false_positive_rate,
}
of_scores = {"auc": metrics.roc_auc_score, "brier": metrics.brier_score_loss}
decision = (frame.score >= 0.5).astype(int)
for group in groups:
    for name, wanted, given in (
        ("rates", of_decisions, decision),
        ("scores", of_scores, frame.score),
    ):
        table = MetricFrame(
            metrics=wanted, y_true=frame.outcome, y_pred=given, sensitive_features=frame[group]
        )
        table.by_group.to_json(f"{group}-{name}.json")
        table.overall.to_json(f"overall-{name}.json")
