"""For whom does it work worse? All cases, each column's groups, and each pair of columns."""

from collections.abc import Callable

from report_gen.analyses.core.every_group import Skipped, over_groups
from report_gen.analyses.core.grouping import Grouping, whole
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.ranking import ranking
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.declarations.causes import CALIBRATION
from report_gen.declarations.groups import GAP_CODES


def by_group(
    cases: Cases, share: Callable[[BinaryTallies], None] = lambda tallies: None
) -> tuple[Measured, Skipped]:
    """The figures and tests of every group, and the pairs of columns too large to measure.

    `share` is handed the tallies of all cases and of each column, before they are let go.
    """
    overall = BinaryTallies(cases, whole(cases))

    def measure(grouping: Grouping) -> Measured:
        if not grouping.parents:
            share(overall)
            return Measured(performance(overall), compare(overall, CALIBRATION, "calibration_gap"))
        measured = _measure(tallies := BinaryTallies(cases, grouping))
        if len(grouping.parents) == 1:
            measured.figures += ranking(overall, tallies, *grouping.groups[0])
            share(tallies)
        return measured

    return over_groups(cases, measure)


def _measure(tallies: BinaryTallies) -> Measured:
    comparisons = [c for code, metric in GAP_CODES.items() for c in compare(tallies, code, metric)]
    return Measured(performance(tallies), comparisons)
