"""Change since earlier periods and the reference."""

from report_gen.declarations.kinds import (
    NOT_NEGATIVE,
    Check,
    Message,
    Metric,
    Task,
)

DROP, DRIFT, INPUT_DRIFT = "performance-drop", "score-drift", "input-drift"
STABILITY = "stability_index"
ANSWERS = "predicted class"
"""The `column` of the drift in a model's own answers, which is measured as an input's is."""
LEVELS: dict[Task, str] = {
    "binary": "selection_rate",
    "multiclass": "mean_confidence",
    "regression": "mean_prediction",
}
"""What is followed over periods without outcomes, and shows what a drift of the score does."""

METRICS = {
    STABILITY: Metric(
        Message("Shift"),
        "decimal",
        better="lower",
        technical=Message("stability index"),
        limits=NOT_NEGATIVE,
        size_that_matters=lambda sizes, value, reference: sizes.stability_index,
        ruled_in="drift",
    ),
}

CHECKS = {
    DRIFT: Check(Message("Scores have shifted"), STABILITY, "history", "change", followed=False),
    INPUT_DRIFT: Check(
        Message("An input has shifted"), STABILITY, "history", "change", followed=False
    ),
    DROP: Check(Message("Worse than before"), "auc", "history", "change", followed=False),
}
