"""A fault's cases in a few bands of the score, for its chart."""

import numpy as np
from scipy.special import expit

from report_gen.analyses.causes.correction import corrected_logit
from report_gen.analyses.causes.score_tests import ScoreTests
from report_gen.analyses.causes.stepwise import ALL, Place
from report_gen.results.causes import Band
from report_gen.stats import ranges
from report_gen.stats.arrays import compact, sum_by
from report_gen.stats.ranks import equal_bins

MOST_BANDS = 5
FEWEST_PER_BAND = 50


def bands_of(tests: ScoreTests, place: Place) -> tuple[Band, ...]:
    """A ranking's `expected` is the rate of the other cases at the same scores."""
    evidence = tests.evidence(place.grouping, "level")
    cases, inflation = evidence.cases[place.code], evidence.inside[place.code]
    strata, model = tests.fit(() if place == ALL else (place,))
    own = np.flatnonzero(strata.mass * (strata.members[0] if strata.members else 1))
    own = own[np.argsort(strata.score[own], kind="stable")]
    score, mass = strata.score[own], strata.mass[own]
    expected = score
    if tests.is_ranking:
        expected = expit(corrected_logit(model.correction, score, [np.zeros(len(own), bool)]))
    for count in range(int(min(MOST_BANDS, cases // FEWEST_PER_BAND)), 1, -1):
        _, band = compact(equal_bins(score, mass, count), count)
        total = sum_by(band, mass, 0)
        sizes = cases * total / total.sum()
        if len(total) > 1 and sizes.min() >= FEWEST_PER_BAND / 2:
            rate = sum_by(band, mass * strata.positive[own], 0) / total
            low, high = ranges.wilson(rate * total / inflation, total / inflation)
            columns = sum_by(band, mass * expected, 0) / total, rate, low, high
            return tuple(
                map(Band, np.rint(sizes).astype(int).tolist(), *(c.tolist() for c in columns))
            )
    return ()
