"""Rating grades."""

from report_gen.declarations.kinds import SHARE, Check, Message, Metric

GRADE_GAP = "grade-gap"

METRICS = {
    "jeffreys_p": Metric(
        Message("Chance that risk is not understated"),
        "decimal",
        "probability",
        "higher",
        technical=Message("Jeffreys p"),
        limits=SHARE,
        ruled_in="grades",
    ),
}

RULED_FOR_EACH = ("cases", "mean_score", "base_rate", "calibration_gap", "jeffreys_p")
"""The metrics that each grade has, and a rule on each grade can name."""

CHECKS = {
    GRADE_GAP: Check(Message("A grade misstates its risk"), "calibration_gap", "grades", "fault"),
}
