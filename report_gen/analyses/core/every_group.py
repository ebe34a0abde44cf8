"""The loop over all cases, each column's groups, and each pair of columns."""

from collections.abc import Callable

from report_gen.analyses.core.grouping import Grouping, pairs_of, whole_and_columns
from report_gen.analyses.core.measured import Measured
from report_gen.cases import Rows

Skipped = tuple[tuple[str, str], ...]
"""The pairs of columns that had too many combinations to measure."""


def over_groups(cases: Rows, measure: Callable[[Grouping], Measured]) -> tuple[Measured, Skipped]:
    """Measures all cases, each column's groups, and each pair of columns.

    A grouping has no `parents` for all cases, one for a column, and two for a pair.
    """
    measured, skipped = Measured(), []
    for grouping in whole_and_columns(cases):
        measured += measure(grouping)
    for names, pair in pairs_of(cases.groups):
        if pair:
            measured += measure(pair)
        else:
            skipped.append(names)
    return measured, tuple(skipped)
