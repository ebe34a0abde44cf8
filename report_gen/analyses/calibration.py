"""Does what happens follow the score, from the lowest tenth of scores to the highest?"""

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases, Scored, once_per_table
from report_gen.results.figures import BINS, FEWEST_SHOWN
from report_gen.stats.arrays import Ints, compact, sum_by
from report_gen.stats.grouped.ranks import equal_bins


def calibration(cases: Cases) -> Measured:
    if cases.score is None:
        return Measured()
    tallies = BinaryTallies(cases, by_score_bin(cases))
    figures = performance(tallies, ("cases", "mean_score", "base_rate"), "calibration")
    if cases.scoring.kind != "probability":
        return Measured(figures)
    return Measured(figures, compare(tallies, "calibration-gap", "calibration_gap"))


@once_per_table
def by_score_bin(cases: Scored) -> Grouping:
    """Bins of equal weight, numbered from the lowest score as the user wrote it."""
    assert cases.score is not None
    return by_bin(cases, equal_bins(cases.score, cases.mass, BINS))


def by_bin(cases: Scored, bins: Ints) -> Grouping:
    """The grouping by each row's bin, of at most `BINS`."""
    sizes = sum_by(bins, cases.count, BINS)
    if len(shown := np.flatnonzero(sizes >= FEWEST_SHOWN)) < np.count_nonzero(sizes):
        # A bin too small to show would follow from the others by subtraction: it joins the nearest.
        homes = shown if len(shown) else np.zeros(1, int)
        bins = homes[np.abs(np.arange(BINS)[:, np.newaxis] - homes).argmin(axis=1)].take(bins)
    used, codes = compact(BINS - 1 - bins if cases.scoring.lower_is_positive else bins, BINS)
    return Grouping(codes, [{} for _ in used], (), [{"bin": i + 1} for i in range(len(used))])
