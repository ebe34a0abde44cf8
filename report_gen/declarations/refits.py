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
    "mae_mean": Metric(Message("Average error, mean"), "amount", "amount", "lower"),
    "mae_min": Metric(Message("Average error, lowest"), "amount", "amount", "lower"),
    "mae_max": Metric(Message("Average error, highest"), "amount", "amount", "lower"),
    "mae_with": Metric(Message("Average error, with the column"), "amount", "amount", "lower"),
    "accuracy_mean": Metric(Message("Right answers, mean"), "share", "class", "higher"),
    "accuracy_min": Metric(Message("Right answers, lowest"), "share", "class", "higher"),
    "accuracy_max": Metric(Message("Right answers, highest"), "share", "class", "higher"),
    "accuracy_with": Metric(Message("Right answers, with the column"), "share", "class", "higher"),
    "auc_with": Metric(Message("Pairs in order, with the column"), "share", "score", "higher"),
    "auc_within_difference": Metric(
        Message("Change in pairs in order, within groups"), "points", "score", "higher"
    ),
}
