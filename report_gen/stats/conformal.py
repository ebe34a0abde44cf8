"""Split conformal prediction for two classes, and the test of its promise."""

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, divide
from report_gen.stats.quantiles import Ordered, share_of
from report_gen.stats.significance import fisher

_ROUNDING = 1e-15
"""1 − 0.93 and 1 − (1 − 0.07) differ in floats, and must tie."""


def surprise(probability: Floats, outcome: Flags) -> Floats:
    """One less the probability that was given to what happened."""
    return np.asarray(1 - np.abs(~outcome - probability))


def rank_for(sizes: Ints, coverage: float) -> Ints:
    return share_of(sizes + 1, coverage)


def bars(surprises: Ordered, coverage: float) -> Floats:
    return 1 - quantiles(surprises, coverage)


def quantiles(surprises: Ordered, coverage: float) -> Floats:
    """What a new case of each group stays within; NaN where it has too few cases for the coverage.

    Under weights, the new case is given the weight that a typical one of the population has.
    """
    if surprises.is_weighted:
        level = coverage * (1 + divide(1, surprises.effective_sizes, 0))
        return surprises.lowest(level * surprises.sizes)
    return surprises.lowest(rank_for(surprises.sizes, coverage))


def reaches(probability: Floats, bar: Floats | float) -> Flags:
    """Whether a class with this probability is in the set."""
    return 1 - probability <= 1 - bar + _ROUNDING


def sets(
    probability: Floats, no_bar: Floats | float, yes_bar: Floats | float
) -> tuple[Flags, Flags]:
    """Whether each row's set holds no, and whether it holds yes."""
    return reaches(1 - probability, no_bar), reaches(probability, yes_bar)


def blend(weights: Floats, rank: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """The rank and size of one bar whose coverage varies like that of several together.

    `weights` has a row per group and a column per bar: the share of its cases under each.
    """
    each = rank / (sizes + 1)
    mean = weights @ each
    variance = weights**2 @ (each * (1 - each) / (sizes + 2))
    size = divide(mean * (1 - mean), variance, 2) - 2
    return mean * (size + 1), size


def coverage_test(covered: Floats, n: Floats, rank: Floats, size: Floats) -> Floats:
    """Two-sided p of `covered` under BetaBinomial(n, rank, size + 1 − rank).

    At most x cases are covered just when the lowest x + rank of all values hold at most x of
    them, so each tail is one of Fisher's.
    """
    size = np.maximum(np.rint(size), 1)
    rank = np.clip(np.rint(rank), 1, size)
    return np.minimum(fisher(covered, n, rank, size), fisher(covered, n, rank - 1, size))
