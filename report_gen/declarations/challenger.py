"""A second model on the same cases."""

from report_gen.declarations.kinds import (
    Check,
    Message,
    Metric,
    gap_in_auc,
)

METRICS = {
    "auc_difference": Metric(
        Message("Change in pairs in order"),
        "points",
        "score",
        "higher",
        ruled_in="challenger",
        size_that_matters=gap_in_auc,
    ),
}

CHECKS = {
    "challenger-gap": Check(
        Message("Challenger ranks worse"), "auc_difference", "challenger", "limit"
    ),
}
