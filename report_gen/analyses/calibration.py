"""Does what happens follow the score, from the lowest tenth of scores to the highest?"""

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.results.figures import BINS
from report_gen.stats.arrays import compact
from report_gen.stats.ranks import equal_bins


def calibration(cases: Cases) -> Measured:
    if cases.score is None:
        return Measured()
    bins = equal_bins(cases.score, cases.count, BINS)
    used, codes = compact(BINS - 1 - bins if cases.scoring.lower_is_positive else bins, BINS)
    numbers = range(1, len(used) + 1)
    tallies = BinaryTallies(
        cases, Grouping(codes, [{} for _ in used], (), [{"bin": i} for i in numbers])
    )
    figures = performance(tallies, ("cases", "mean_score", "base_rate"), "calibration")
    if cases.scoring.kind != "probability":
        return Measured(figures)
    return Measured(figures, compare(tallies, "calibration-gap", "calibration_gap"))
