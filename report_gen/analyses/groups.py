"""For whom does it work worse? All cases, each column's groups, and each pair of columns."""

from collections.abc import Sequence
from typing import Any

from report_gen.analyses.core.grouping import pairs_of, whole_and_columns
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.ranking import ranking
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.declarations.groups import GAP_CODES


def by_group(
    cases: Cases, tallied: Sequence[Tallies[Any]] = ()
) -> tuple[Measured, tuple[tuple[str, str], ...]]:
    """Also gives the pairs of columns that had too many combinations to measure.

    `tallied` are the tallies of all cases and of each column, where the caller has them.
    """
    overall, *columns = [t for t in tallied if isinstance(t, BinaryTallies)] or [
        BinaryTallies(cases, grouping) for grouping in whole_and_columns(cases)
    ]
    measured = Measured(
        performance(overall), compare(overall, "calibration-gap", "calibration_gap")
    )
    for column, tallies in zip(cases.groups, columns, strict=True):
        measured += _measure(tallies)
        measured.figures += ranking(overall, tallies, column.name)
    skipped = []
    for names, grouping in pairs_of(cases.groups):
        if grouping:
            measured += _measure(BinaryTallies(cases, grouping))
        else:
            skipped.append(names)
    return measured, tuple(skipped)


def _measure(tallies: BinaryTallies) -> Measured:
    comparisons = [c for code, metric in GAP_CODES.items() for c in compare(tallies, code, metric)]
    return Measured(performance(tallies), comparisons)
