"""Rounding scores to steps, which are finest where scores tend to crowd.

Probabilities are stepped nearly in log-odds, so a rare event's tiny scores stay apart. That grid is
the same seen from 0 and from 1, as a "don't know" bar is. A score that lies exactly on the edge of
a step, or on a cut, stays as it is.
"""

import numpy as np

from report_gen.results.ledger import Steps
from report_gen.stats.arrays import Floats, Ints

ROOT = 16
"""This root stands in for the logarithm, which Ibis has PostgreSQL work out in slow decimals."""
_ON_AN_EDGE = 1e-6


def position(steps: Steps, scores: Floats) -> Floats:
    """In steps. `query.step_keys` has the engine work out the same."""
    if steps.scale is None:
        with np.errstate(divide="ignore"):
            stretched = ROOT * (2 - 4 / ((scores / (1 - scores)) ** (1 / ROOT) + 1))
    else:
        distance = (scores - steps.centre) / steps.scale
        stretched = ROOT * ((np.abs(distance) + 1) ** (1 / ROOT) - 1) * np.sign(distance)
    return np.asarray(stretched / steps.width)


def middles(steps: Steps, halves: Floats, sides: Ints) -> Floats:
    """`halves` is floor plus ceiling of the position, and `sides` the same among the cuts."""
    cuts = np.array([-np.inf, *steps.cuts, np.inf])
    below, above = cuts[sides // 2], cuts[sides // 2 + 1]
    low = np.maximum(_score_at(steps, np.floor(halves / 2)), below)
    high = np.minimum(_score_at(steps, np.ceil(halves / 2)), above)
    # The engine's comparison with a cut is exact, where the last digit of a root is not.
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
    stretched = np.abs(place) * steps.width / ROOT
    if steps.scale is None:
        odds = (np.maximum(2 - stretched, 0) / (2 + stretched)) ** ROOT
        return np.where(place < 0, odds, 1) / (1 + odds)
    return np.asarray(steps.centre + steps.scale * np.sign(place) * ((stretched + 1) ** ROOT - 1))
