"""Thresholds on scores where higher means yes: those that a budget allows, and short ones."""

from decimal import ROUND_FLOOR, Decimal

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, sum_where

_FEWEST_DIGITS, _MOST_DIGITS = 2, 17
_SLACK = 1 + 1e-9
"""Sums of weights that should equal a limit may pass it by a rounding error."""


def first_left_out(score: Floats, mass: Floats | Ints, limit: float) -> float:
    """The highest score that does not fit, with its ties, among the top `limit` of the mass.

    Minus infinity where all fit.
    """
    if len(mass) and mass.min() == mass.max():
        place = len(score) - 1 - int(limit * _SLACK / mass[0])
        return float(np.partition(score, place)[place]) if place >= 0 else -np.inf
    order = np.argsort(-score)
    fitting = np.searchsorted(np.cumsum(mass[order], dtype=float), limit * _SLACK, "right")
    return float(score[order[fitting]]) if fitting < len(score) else -np.inf


def nearest_cutoff(score: Floats, mass: Floats | Ints, yeses: float) -> float:
    """The threshold that gives the number nearest to `yeses` that tied scores allow."""
    last = first_left_out(score, mass, yeses)
    above = score > last
    fewer, tied = mass @ above.astype(float), mass @ (score == last).astype(float)
    if tied and fewer + tied - yeses <= yeses - fewer:
        return last
    return float(score.min(initial=np.inf, where=above))


def matching_cutoff(score: Floats, mass: Floats | Ints, today: Flags) -> float:
    """A short threshold on `score` that gives about as many yeses as `today` does."""
    return shortened(score, nearest_cutoff(score, mass, sum_where(mass, today)))


def shortened(score: Floats, cutoff: float) -> float:
    """A short threshold that decides these scores as `cutoff` does."""
    return shortest_above(float(score.max(initial=-np.inf, where=score < cutoff)), cutoff)


def nearly(cutoff: float) -> float:
    """`cutoff` rounded down by under a millionth of its distance from 0, or from 1."""
    return shortest_above(cutoff - 1e-6 * min(abs(cutoff), abs(1 - cutoff)), cutoff)


def shortest_above(below: float, cutoff: float) -> float:
    """`cutoff` rounded down to the fewest digits, two or more, that keep it above `below`."""
    if not np.isfinite(cutoff):
        return cutoff
    exact = Decimal(repr(float(cutoff)))
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        step = Decimal(10) ** min(exact.adjusted() + 1 - digits, 0)
        if (short := float((exact / step).to_integral_value(ROUND_FLOOR) * step)) > below:
            return short
    return cutoff
