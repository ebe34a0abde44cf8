"""What an audit found, as plain data that round-trips through `audit.json`."""

from report_gen.results.audit import Audit, Scoring
from report_gen.results.figures import (
    FEWEST_SHOWN,
    At,
    Estimate,
    Figure,
    FigureIndex,
    Group,
    Unavailable,
)
from report_gen.results.findings import Comparison, Finding, Status
from report_gen.results.ledger import GroupIdentity, Ledger

__all__ = [
    "FEWEST_SHOWN",
    "At",
    "Audit",
    "Comparison",
    "Estimate",
    "Figure",
    "FigureIndex",
    "Finding",
    "Group",
    "GroupIdentity",
    "Ledger",
    "Scoring",
    "Status",
    "Unavailable",
]
