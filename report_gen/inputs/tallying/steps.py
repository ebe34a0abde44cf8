"""Rounding scores to steps, which are finest where scores tend to crowd.

Probabilities are stepped in log-odds, so a rare event's tiny scores stay apart. That grid is the
same seen from 0 and from 1, as a "don't know" bar is. A score that lies exactly on the edge of a
step, or on a cut, stays as it is.
"""

import numpy as np

from report_gen.results.ledger import Steps
from report_gen.stats.arrays import Floats, Ints

_ON_AN_EDGE = 1e-6


def position(steps: Steps, scores: Floats) -> Floats:
    """In steps. `query.step_keys` has the engine work out the same."""
    if steps.scale is None:
        with np.errstate(divide="ignore"):
            return np.asarray((np.log(scores) - np.log1p(-scores)) / steps.width)
    distance = (scores - steps.centre) / steps.scale
    return np.asarray(np.sign(distance) * np.log1p(np.abs(distance)) / steps.width)


def middles(steps: Steps, halves: Floats, sides: Ints) -> Floats:
    """`halves` is floor plus ceiling of the position, and `sides` the same among the cuts."""
    cuts = np.array([-np.inf, *steps.cuts, np.inf])
    below, above = cuts[sides // 2], cuts[sides // 2 + 1]
    low = np.maximum(_score_at(steps, np.floor(halves / 2)), below)
    high = np.minimum(_score_at(steps, np.ceil(halves / 2)), above)
    # The engine's comparison with a cut is exact, where the last digit of a logarithm is not.
    middle = np.clip((low + high) / 2, np.nextafter(below, above), np.nextafter(above, below))
    return np.where(sides % 2, above, middle)


def extent(steps: Steps, rounded: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest score that can have been rounded to each of these."""
    cuts = np.array([-np.inf, *steps.cuts, np.inf])
    is_cut, after = np.isin(rounded, cuts), np.searchsorted(cuts, rounded)
    place = np.where(is_cut, 0, position(steps, rounded))
    is_exact = is_cut | (np.abs(place - np.rint(place)) < _ON_AN_EDGE)
    low = np.maximum(_score_at(steps, np.floor(place)), cuts[after - 1])
    high = np.minimum(_score_at(steps, np.ceil(place)), cuts[after])
    return (
        np.where(is_exact, rounded, np.minimum(np.nextafter(low, np.inf), rounded)),
        np.where(is_exact, rounded, np.maximum(np.nextafter(high, -np.inf), rounded)),
    )


def _score_at(steps: Steps, place: Floats) -> Floats:
    stretched = place * steps.width
    if steps.scale is None:
        return np.where(place == 0, 0.5, np.exp(-np.logaddexp(0, -stretched)))
    return np.asarray(steps.centre + steps.scale * np.sign(place) * np.expm1(np.abs(stretched)))
