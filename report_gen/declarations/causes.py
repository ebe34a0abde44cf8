"""Faults in the scores, beyond the calibration gap of each group."""

from report_gen.declarations.kinds import Check, Message, Metric, gap_in_risk

CALIBRATION, SAME_SCORE = "calibration-gap", "same-score-gap"
SLOPE: dict[str, str | int] = {"term": "slope"}
"""The `at` of a calibration gap in the slope: scores that are too sure, or too timid."""

EXPLAINED_QUESTIONS = ("groups", "calibration", "abstention", "weak_spots")
"""Those whose findings a fault in the scores can explain."""

METRICS = {
    "same_score_gap": Metric(
        Message("Actual less others at the same score"),
        "points",
        "score",
        "zero",
        size_that_matters=gap_in_risk,
    ),
    "calibration_slope": Metric(
        Message("Calibration slope"),
        "decimal",
        "probability",
        size_that_matters=lambda sizes, value, reference: sizes.relative / 2,
    ),
}

CHECKS = {
    SAME_SCORE: Check(Message("Same score, other risk"), "same_score_gap", "calibration", "fault"),
}
