"""What each metric is, and which check tests it. The words are in `report/vocabulary.py`."""

from typing import Literal, NamedTuple

ScoreKind = Literal["probability", "score", "decision"]


class Metric(NamedTuple):
    better: Literal["higher", "lower", "zero"] | None
    needs: ScoreKind
    shown: Literal["count", "share", "points", "decimal"]

    def applies_to(self, kind: ScoreKind) -> bool:
        return self.needs in ("decision", kind) or kind == "probability"


PERFORMANCE = {
    "cases": Metric(None, "decision", "count"),
    "base_rate": Metric(None, "decision", "share"),
    "selection_rate": Metric(None, "decision", "share"),
    "accuracy": Metric("higher", "decision", "share"),
    "recall": Metric("higher", "decision", "share"),
    "precision": Metric("higher", "decision", "share"),
    "false_positive_rate": Metric("lower", "decision", "share"),
    "auc": Metric("higher", "score", "share"),
    "ks": Metric("higher", "score", "decimal"),
    "gini": Metric("higher", "score", "decimal"),
    "brier": Metric("lower", "probability", "decimal"),
    "mean_score": Metric(None, "score", "decimal"),
    "calibration_gap": Metric("zero", "probability", "points"),
    "true_positives": Metric(None, "decision", "count"),
    "false_positives": Metric(None, "decision", "count"),
    "false_negatives": Metric(None, "decision", "count"),
    "true_negatives": Metric(None, "decision", "count"),
}

METRICS = PERFORMANCE | {
    "coverage": Metric("higher", "probability", "share"),
    "auc_difference": Metric("higher", "score", "points"),
    "stability_index": Metric("lower", "score", "decimal"),
}

GAP_CODES = {
    "recall-gap": "recall",
    "false-positive-gap": "false_positive_rate",
    "ranking-gap": "auc",
    "calibration-gap": "calibration_gap",
}
WEAK_SPOT = "weak-spot"
