"""Change since earlier periods."""

from report_gen.declarations.kinds import (
    NOT_NEGATIVE,
    Check,
    Message,
    Metric,
)

DROP, DRIFT = "performance-drop", "score-drift"

METRICS = {
    "stability_index": Metric(
        Message("Shift in scores"),
        "decimal",
        "score",
        "lower",
        limits=NOT_NEGATIVE,
        size_that_matters=lambda sizes, value, reference: sizes.stability_index,
    ),
}

CHECKS = {
    DRIFT: Check(
        Message("Scores have shifted"), "stability_index", "history", "change", followed=False
    ),
    DROP: Check(Message("Worse than earlier months"), "auc", "history", "change", followed=False),
}
