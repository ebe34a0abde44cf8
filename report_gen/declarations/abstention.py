"""Conformal prediction sets."""

from report_gen.declarations.kinds import (
    Check,
    Message,
    Metric,
    ScoreKind,
    gap_in_rate,
)

COVERAGE_GAP = "coverage-gap"
_CONFORMAL: tuple[ScoreKind, ...] = ("class-probability", "amount")

METRICS = {
    "bar": Metric(Message("Bar"), "decimal", "probability", also=_CONFORMAL),
    "coverage": Metric(
        Message("True outcome kept"),
        "share",
        "probability",
        "higher",
        size_that_matters=gap_in_rate,
        also=_CONFORMAL,
    ),
    "unsure_rate": Metric(Message("Both answers possible"), "share", "probability"),
    "empty_rate": Metric(Message("Neither answer fits"), "share", "probability"),
    "no_answer_rate": Metric(Message("Does not know"), "share", "probability"),
    "overruled_rate": Metric(Message("Answer differs from the cut-off's"), "share", "probability"),
    "accuracy_sure": Metric(Message("Right when sure"), "share", "probability"),
    "accuracy_unsure": Metric(Message("Right when both are possible"), "share", "probability"),
    "accuracy_no_answer": Metric(Message("Right when it does not know"), "share", "probability"),
}

CHECKS = {
    COVERAGE_GAP: Check(Message("Promise not kept"), "coverage", "abstention", "trade-off"),
}
