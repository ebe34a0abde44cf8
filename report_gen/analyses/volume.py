"""What can be said of any model before its outcomes are known."""

from report_gen.analyses.core.grouping import whole_and_columns
from report_gen.analyses.core.measured import Measured, Values, rate_values, to_figures
from report_gen.analyses.core.paired import mean_values
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Decided, Scored
from report_gen.declarations.history import LEVELS


def volume(rows: Scored) -> Measured:
    """Each group's number of cases, and its share of yeses or its mean score."""
    figures = []
    for grouping in whole_and_columns(rows):
        tallies = Tallies(rows, grouping)
        figures += to_figures("performance", tallies, "cases", Values(tallies.mass, tallies.size))
        if isinstance(rows, Decided):
            yeses = rate_values(tallies.mean_of(rows.decision))
            figures += to_figures("performance", tallies, "selection_rate", yeses)
        elif rows.score is not None:
            level = LEVELS[rows.scoring.task]
            values = mean_values(tallies.mean_of(rows.score), level)
            figures += to_figures("performance", tallies, level, values)
    return Measured(figures)
