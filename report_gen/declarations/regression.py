"""The performance of a model that estimates an amount."""

import math

from report_gen.declarations.kinds import NOT_NEGATIVE, Check, Floors, Message, Metric

BIAS_GAP, ERROR_GAP = "bias-gap", "error-gap"
BY_ESTIMATE, BY_OUTCOME = "calibration", "by_outcome"
"""The analyses in bins of the estimate, and in bins of the actual amount."""


def _gap_in_bias(sizes: Floors, mean_prediction: float, magnitude: float) -> float:
    return sizes.rate * abs(magnitude)


def _gap_in_error(sizes: Floors, value: float, reference: float) -> float:
    """By default a fifth more than the other groups'."""
    return 0.8 * sizes.relative * reference


def _rise_in_error(sizes: Floors, value: float, reference: float) -> float:
    """By default a tenth more than before."""
    return 0.4 * sizes.relative * reference


PERFORMANCE = {
    "mean_outcome": Metric(
        Message("Average actual"), "amount", "amount", technical=Message("mean outcome")
    ),
    "mean_prediction": Metric(
        Message("Average estimate"), "amount", "amount", technical=Message("mean prediction")
    ),
    "bias": Metric(
        Message("Estimate less actual"),
        "amount",
        "amount",
        "zero",
        technical=Message("bias"),
        size_that_matters=_gap_in_bias,
    ),
    "relative_bias": Metric(
        Message("Runs high or low by"), "percent", "amount", "zero", Message("relative bias")
    ),
    "mae": Metric(
        Message("Average error"),
        "amount",
        "amount",
        "lower",
        technical=Message("MAE"),
        limits=NOT_NEGATIVE,
        size_that_matters=_rise_in_error,
    ),
    "rmse": Metric(Message("RMSE"), "amount", "amount", "lower", limits=NOT_NEGATIVE),
    "wape": Metric(
        Message("Typically off by"), "percent", "amount", "lower", Message("WAPE"), NOT_NEGATIVE
    ),
    "scaled_error": Metric(
        Message("Error at like amounts"),
        "decimal",
        "amount",
        "lower",
        technical=Message("1 is usual"),
        limits=NOT_NEGATIVE,
        size_that_matters=_gap_in_error,
    ),
    "r2": Metric(Message("R²"), "decimal", "amount", "higher", limits=(-math.inf, 1.0)),
    "within_tolerance": Metric(Message("Close enough"), "share", "amount", "higher"),
    "overestimated": Metric(Message("Estimates too high"), "share", "amount"),
}
"""Measured for every group. Each has a formula in `analyses/tasks/regression`."""

OVERALL = {
    "rank_correlation": Metric(
        Message("Amounts in order"),
        "decimal",
        "amount",
        "higher",
        technical=Message("rank correlation"),
        limits=(-1.0, 1.0),
    ),
    "normalised_gini": Metric(
        Message("Total found in order"),
        "decimal",
        "amount",
        "higher",
        technical=Message("normalised Gini"),
        limits=(-1.0, 1.0),
    ),
    "worst_five_share": Metric(
        Message("Share of the error in the 5 worst {cases}"), "percent", "amount"
    ),
    "price_related_differential": Metric(
        Message("Price-related differential"), "decimal", "amount", limits=NOT_NEGATIVE
    ),
}
"""Measured for all cases together."""

METRICS = {
    **{key: metric._replace(ruled_in="performance") for key, metric in PERFORMANCE.items()},
    **OVERALL,
    "mean_width": Metric(
        Message("Width of the interval"), "amount", "amount", "lower", limits=NOT_NEGATIVE
    ),
    "squared_error_cut": Metric(Message("Squared error"), "percent", "amount", "higher"),
    "below_rate": Metric(Message("Actual below it"), "share", "amount"),
    "above_rate": Metric(Message("Actual above it"), "share", "amount"),
}

CHECKS = {
    BIAS_GAP: Check(Message("Estimates too high or low"), "bias", "groups", "fault"),
    ERROR_GAP: Check(Message("Larger errors"), "scaled_error", "groups", "limit"),
}
