"""A second model on the same cases."""

from report_gen.declarations.kinds import (
    RAREST,
    SIGNED_SHARE,
    Check,
    Floors,
    Message,
    Metric,
    gap_in_auc,
)


def _gap_in_error(sizes: Floors, value: float, reference: float) -> float:
    """A share of the current model's error."""
    return sizes.rate * reference


def _gap_in_accuracy(sizes: Floors, value: float, reference: float) -> float:
    """As for the AUC, or fewer points where hardly any answer is wrong."""
    return min(sizes.auc, sizes.relative * max(1 - reference, RAREST))


_DIFFERENCES = {
    "auc_difference": Metric(
        Message("Change in pairs in order"),
        "points",
        "score",
        "higher",
        size_that_matters=gap_in_auc,
    ),
    "recall_difference": Metric(
        Message("Change in {positives} found"), "points", "decision", "higher"
    ),
    "false_positive_rate_difference": Metric(
        Message("Change in {false_alarms}"), "points", "decision", "lower"
    ),
    "selection_rate_difference": Metric(Message("Change in {yeses}"), "points", "decision"),
    "brier_difference": Metric(
        Message("Change in Brier score"), "decimal", "probability", "lower", limits=SIGNED_SHARE
    ),
    "net_value_difference": Metric(Message("Change in net value"), "money", "decision", "higher"),
    "mae_difference": Metric(
        Message("Change in average error"),
        "amount",
        "amount",
        "lower",
        size_that_matters=_gap_in_error,
    ),
    "accuracy_difference": Metric(
        Message("Change in right answers"),
        "points",
        "class",
        "higher",
        size_that_matters=_gap_in_accuracy,
    ),
    "switch_rate": Metric(Message("Decided differently"), "share", "decision"),
}

METRICS = {
    **{key: metric._replace(ruled_in="challenger") for key, metric in _DIFFERENCES.items()},
    "net_value_today": Metric(Message("Net value today"), "money", "decision", "higher"),
    "to_yes": Metric(Message("No to yes"), "count", "decision"),
    "to_no": Metric(Message("Yes to no"), "count", "decision"),
    "to_yes_base_rate": Metric(Message("{Positives}, no to yes"), "share", "decision"),
    "to_no_base_rate": Metric(Message("{Positives}, yes to no"), "share", "decision"),
}

CHECKS = {
    "challenger-gap": Check(
        Message("Second model does worse"), "auc_difference", "challenger", "limit"
    ),
}
