"""Repeated splits and ablation."""

from report_gen.declarations.kinds import (
    Message,
    Metric,
)

METRICS = {
    "auc_mean": Metric(Message("Pairs in order, mean"), "share", "score", "higher"),
    "auc_min": Metric(Message("Pairs in order, lowest"), "share", "score", "higher"),
    "auc_max": Metric(Message("Pairs in order, highest"), "share", "score", "higher"),
    "recall_mean": Metric(Message("{Positives} found, mean"), "share", "decision", "higher"),
    "recall_min": Metric(Message("{Positives} found, lowest"), "share", "decision", "higher"),
    "recall_max": Metric(Message("{Positives} found, highest"), "share", "decision", "higher"),
    "auc_with": Metric(Message("Pairs in order, with the column"), "share", "score", "higher"),
    "auc_within_difference": Metric(
        Message("Change in pairs in order, within groups"), "points", "score", "higher"
    ),
}
