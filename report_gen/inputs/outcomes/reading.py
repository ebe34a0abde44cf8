"""What reading a table's columns gives, before any row is left out."""

from dataclasses import dataclass, field
from typing import Any

from report_gen.inputs.parse.outcomes import EMPTY, UNKNOWN
from report_gen.stats.arrays import Flags, Ints


@dataclass
class ParsedOutcome:
    columns: dict[str, Any] = field(default_factory=lambda: {"outcome": None})
    """By their field of `Rows`."""
    faults: dict[str, Flags] = field(default_factory=dict)
    """The rows to leave out, by reason."""
    facts: dict[str, Any] = field(default_factory=lambda: {"positive": ""})
    """By their field of `Ledger`."""

    def note_missing_outcomes(self, codes: Ints) -> None:
        self.faults |= {"blank-outcome": codes == EMPTY, "unknown-outcome": codes == UNKNOWN}
