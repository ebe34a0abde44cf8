"""For whom does it work worse? All cases, each column's groups, and each pair of columns."""

from collections.abc import Callable

from report_gen.analyses.core.grouping import by_column, pairs_of, whole
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.ranking import ranking
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.declarations.groups import GAP_CODES


def by_group(
    cases: Cases, share: Callable[[BinaryTallies], None] = lambda tallies: None
) -> tuple[Measured, tuple[tuple[str, str], ...]]:
    """The figures and tests of every group, and the pairs of columns too large to measure.

    `share` is handed the tallies of all cases and of each column, before they are let go.
    """
    overall = BinaryTallies(cases, whole(cases))
    measured = Measured(
        performance(overall), compare(overall, "calibration-gap", "calibration_gap")
    )
    share(overall)
    for column in cases.groups:
        tallies = BinaryTallies(cases, by_column(column))
        measured += _measure(tallies)
        measured.figures += ranking(overall, tallies, column.name)
        share(tallies)
        del tallies  # with clusters they are as long as the table
    del overall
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
