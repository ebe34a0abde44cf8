"""A fault's cases in a few bands of the score, for its chart."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from report_gen.analyses.calibration import by_score_bin
from report_gen.analyses.causes.stepwise import ALL, Place
from report_gen.analyses.tasks.binary.causes.correction import corrected_logit
from report_gen.analyses.tasks.binary.causes.score_tests import BinaryTests
from report_gen.analyses.tasks.binary.causes.strata import Strata
from report_gen.results.questions.causes import Band
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats
from report_gen.stats.grouped.ranks import equal_bins

MOST_BANDS = 5
FEWEST_PER_BAND = 25


def bands_of(tests: BinaryTests, place: Place) -> tuple[Band, ...]:
    """The expected and the observed rate of a fault's cases, in bands of the score.

    A ranking's `expected` is the rate of the other cases at the same scores.
    """
    evidence = tests.evidence(place.grouping, "level")
    cases, inflation = evidence.cases[place.code], evidence.inside[place.code]
    strata, model = tests.fit(() if place == ALL else (place,))
    expected = strata.score
    if tests.is_ranking:
        expected = expit(corrected_logit(model.correction, expected, [np.zeros(len(strata), bool)]))
    for table in _of_all_cases(tests, strata) if place == ALL else _of_a_group(strata, cases):
        table = table[table.sum(axis=1) > 0]
        mass = table.sum(axis=1)
        sizes = np.rint(cases * mass / mass.sum()).astype(int)
        if len(mass) > 1 and sizes.min() >= FEWEST_PER_BAND:
            rate = table @ strata.positive / mass
            low, high = ranges.wilson(rate * mass / inflation, mass / inflation)
            columns = sizes, table @ expected / mass, rate, low, high
            return tuple(map(Band, *(column.tolist() for column in columns)))
    return ()


def _of_all_cases(tests: BinaryTests, strata: Strata) -> Iterator[Floats]:
    """The mass of each band in each stratum, with bands made of whole calibration bins.

    Edges a few cases apart would give those cases away.
    """
    bins = by_score_bin(tests.cases)
    bands = min(MOST_BANDS, len(bins))
    codes = bins.codes.astype(np.int8) * bands // len(bins)
    yield tests.cells.of_rows(strata).masses(codes, bands, range(bands))


def _of_a_group(strata: Strata, cases: float) -> Iterator[Floats]:
    """The mass of each band in each stratum, for ever fewer bands."""
    own = np.flatnonzero(strata.members[0])
    own = own[np.argsort(strata.score[own], kind="stable")]
    for bands in range(int(min(MOST_BANDS, cases // (2 * FEWEST_PER_BAND))), 1, -1):
        table = np.zeros((bands, len(strata)))
        table[equal_bins(strata.score[own], strata.mass[own], bands), own] = strata.mass[own]
        yield table
