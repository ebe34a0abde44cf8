"""The performance of a yes/no model, overall and by group."""

from report_gen.declarations.kinds import (
    NOT_NEGATIVE,
    SHARE,
    SIGNED_SHARE,
    Check,
    Floors,
    Message,
    Metric,
    gap_in_auc,
    gap_in_rate,
    gap_in_risk,
)


def _gap_in_calibration(sizes: Floors, mean_score: float, base_rate: float) -> float:
    """Sized by what the scores promise, which unlike the base rate is not noisy."""
    return gap_in_risk(sizes, base_rate, mean_score)


PERFORMANCE = {
    "cases": Metric(Message("{Cases}"), "count"),
    "base_rate": Metric(
        Message("{Positives}"), "share", "decision", technical=Message("base rate")
    ),
    "selection_rate": Metric(
        Message("Model says yes"), "share", "decision", technical=Message("selection rate")
    ),
    "accuracy": Metric(
        Message("Right answers"),
        "share",
        "decision",
        "higher",
        technical=Message("accuracy"),
        size_that_matters=gap_in_rate,
        also=("class",),
    ),
    "recall": Metric(
        Message("{Positives} found"),
        "share",
        "decision",
        "higher",
        technical=Message("recall"),
        size_that_matters=gap_in_rate,
    ),
    "precision": Metric(
        Message("Yeses that are right"),
        "share",
        "decision",
        "higher",
        technical=Message("precision"),
    ),
    "lift": Metric(
        Message("Times as good as random"),
        "decimal",
        "decision",
        "higher",
        technical=Message("lift"),
        limits=NOT_NEGATIVE,
    ),
    "false_positive_rate": Metric(
        Message("{False_alarms}"),
        "share",
        "decision",
        "lower",
        technical=Message("false positives"),
        size_that_matters=gap_in_rate,
    ),
    "auc": Metric(
        Message("Pairs in order"),
        "share",
        "score",
        "higher",
        technical=Message("AUC"),
        size_that_matters=gap_in_auc,
    ),
    "ks": Metric(Message("KS"), "decimal", "score", "higher", limits=SHARE),
    "gini": Metric(Message("Gini"), "decimal", "score", "higher", limits=SIGNED_SHARE),
    "brier": Metric(Message("Brier score"), "decimal", "probability", "lower", limits=SHARE),
    "mean_score": Metric(Message("Mean score"), "decimal", "score"),
    "calibration_gap": Metric(
        Message("Predicted less actual"),
        "points",
        "probability",
        "zero",
        technical=Message("calibration gap"),
        size_that_matters=_gap_in_calibration,
        also=("class-probability",),
    ),
    "true_positives": Metric(
        Message("Right yeses"), "count", "decision", technical=Message("true positives")
    ),
    "false_positives": Metric(
        Message("{False_alarms}"), "count", "decision", technical=Message("false positives")
    ),
    "false_negatives": Metric(
        Message("Wrong noes"), "count", "decision", technical=Message("false negatives")
    ),
    "true_negatives": Metric(
        Message("Right noes"), "count", "decision", technical=Message("true negatives")
    ),
}
"""Measured for every group. Each has a formula in `analyses/tasks/binary`."""

METRICS = {
    **{key: metric._replace(ruled_in="performance") for key, metric in PERFORMANCE.items()},
    "selection_rate": PERFORMANCE["selection_rate"]._replace(ruled_in="selection"),
    "auc_within": Metric(Message("Pairs in order, within groups"), "share", "score", "higher"),
    "auc_between": Metric(Message("Pairs in order, across groups"), "share", "score", "higher"),
    "within_share": Metric(Message("Share of pairs within groups"), "share", "score"),
}

CHECKS = {
    "recall-gap": Check(Message("Fewer {positives} found"), "recall", "groups", "trade-off"),
    "false-positive-gap": Check(
        Message("More {false_alarms}"), "false_positive_rate", "groups", "trade-off"
    ),
    "ranking-gap": Check(Message("Weaker ranking"), "auc", "groups", "limit"),
    "calibration-gap": Check(
        Message("Scores too high or low"), "calibration_gap", "calibration", "fault"
    ),
}

GAP_CODES = {code: check.metric for code, check in CHECKS.items()}
"""The checks of each group against the rest, with the metric that each tests."""
