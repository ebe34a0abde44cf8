"""The price of a cut-off."""

from report_gen.declarations.kinds import (
    Message,
    Metric,
)

METRICS = {
    "threshold": Metric(Message("Cut-off"), "score", "score"),
    "printed_threshold": Metric(Message("Cut-off, as printed"), "score", "score"),
    "yeses": Metric(Message("Yeses in all"), "count", "decision"),
    "net_value": Metric(Message("Net value"), "money", "decision", "higher"),
}
