"""Who gets a yes, over every decided case."""

from report_gen.declarations.kinds import NOT_NEGATIVE, Message, Metric

METRICS = {
    "impact_ratio": Metric(
        Message("Impact ratio"),
        "decimal",
        "decision",
        "higher",
        limits=NOT_NEGATIVE,
        ruled_in="selection",
    ),
    "scoring_rate": Metric(
        Message("Above the median score"),
        "share",
        "score",
        technical=Message("scoring rate"),
        ruled_in="selection",
    ),
    "scoring_impact_ratio": Metric(
        Message("Impact ratio of scores"),
        "decimal",
        "score",
        "higher",
        limits=NOT_NEGATIVE,
        ruled_in="selection",
    ),
}
