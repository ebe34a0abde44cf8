"""The performance of a model of several classes."""

from report_gen.declarations.kinds import NOT_NEGATIVE, Check, Message, Metric, gap_in_rate

ACCURACY_GAP, RIGHT_ANSWERS = "accuracy-gap", "right_answers"

_PERFORMANCE = {
    "macro_recall": Metric(
        Message("Recognised, mean of the classes"),
        "share",
        "class",
        "higher",
        technical=Message("macro recall"),
        size_that_matters=gap_in_rate,
    ),
    "macro_precision": Metric(
        Message("Right when chosen, mean of the classes"),
        "share",
        "class",
        "higher",
        technical=Message("macro precision"),
    ),
    "log_loss": Metric(
        Message("Log loss"), "decimal", "class-probability", "lower", limits=NOT_NEGATIVE
    ),
    "mean_confidence": Metric(
        Message("How sure it is"),
        "share",
        "class-probability",
        technical=Message("mean confidence"),
    ),
}

METRICS = {
    **{key: metric._replace(ruled_in="performance") for key, metric in _PERFORMANCE.items()},
    RIGHT_ANSWERS: Metric(Message("{Cases} right"), "count", "class", "higher"),
    "expected_accuracy": Metric(Message("Expected from its mix"), "share", "class"),
    "confusion_rate": Metric(Message("Taken for another class"), "share", "class", "lower"),
    "share_of_errors": Metric(Message("Share of all mistakes"), "share", "class"),
    "mean_set_size": Metric(
        Message("Classes in a shortlist"),
        "decimal",
        "class-probability",
        "lower",
        technical=Message("mean set size"),
        limits=NOT_NEGATIVE,
    ),
}

RULED_BY_CLASS = ("recall", "precision", "auc", "calibration_gap", "base_rate", "selection_rate")

CHECKS = {ACCURACY_GAP: Check(Message("Fewer right answers"), "accuracy", "groups", "limit")}

NAMES = {
    "base_rate": Message("Really in this class"),
    "selection_rate": Message("Put in this class"),
    "recall": Message("Recognised"),
    "precision": Message("Right when chosen"),
    "mean_score": Message("Mean probability"),
    "unsure_rate": Message("Several classes possible"),
    "empty_rate": Message("No class fits"),
    "calibration-gap": Message("Probabilities too high or low"),
    "score-drift": Message("Its confidence has shifted"),
}
"""The metrics and checks of a yes/no model that go by another name among classes."""
