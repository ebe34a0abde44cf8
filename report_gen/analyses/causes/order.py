"""Holds a fitted correction to the order of the scores: within a group, higher stays higher."""

from collections.abc import Sequence

import numpy as np

from report_gen.stats.arrays import Flags, Floats

LEAST_RISE = 0.01
"""Of the corrected score, for each unit of the score. Rounding the terms cannot undo so much."""


def rises(knots: Sequence[float], members: Sequence[Flags]) -> tuple[Floats, Floats]:
    """What each height, and each term's level and slope, add to the corrected score's rise.

    There is a row for each stretch of the curve under each set of terms that a case can get: those
    that the rows have, and each term by itself, as the others may be left out. The curve goes with
    the term of all rows.
    """
    bits = 1 << np.arange(len(members))
    of_all = sum(bit for bit, member in zip(bits, members, strict=True) if member.all())
    seen = np.flatnonzero(np.bincount(bits @ np.array(members))) if members else bits
    sets = np.unique([0, of_all, *bits, *bits | of_all, *seen])[:, np.newaxis]
    between = np.diff(np.eye(len(knots)), axis=0) / np.diff(knots)[:, np.newaxis]
    stretches = np.vstack([between, np.zeros(len(knots))])
    by_term = np.kron(sets & bits > 0, np.tile([0.0, 1.0], (len(stretches), 1)))
    return np.kron(sets & of_all > 0, stretches), by_term


def nearest_in_order(beta: Floats, information: Floats, added: Floats) -> Floats:
    """The likeliest coefficients under which no rise, 1 + `added` @ beta, is under the least."""
    slack = 1 + added @ beta - LEAST_RISE
    if slack.min() >= 0:
        return beta
    # In units in which the information is 1, the likeliest are the nearest.
    unit = np.sqrt(np.diag(information))
    unit[unit == 0] = 1
    root = np.linalg.cholesky(information / np.outer(unit, unit) + 1e-9 * np.eye(len(unit)))
    bounds = np.linalg.solve(root, (added / unit).T)
    length = np.linalg.norm(bounds, axis=0)
    bounds, short = (each[..., length > 0] / length[length > 0] for each in (bounds, -slack))
    step: Floats = np.linalg.solve(root.T, _shortest_step(bounds, short)) / unit
    return beta + step


def _shortest_step(bounds: Floats, short: Floats) -> Floats:
    """The shortest vector that goes at least `short` along each unit column of `bounds`."""
    step: Floats = bounds[:, short.argmax()] * short.max()
    if (step @ bounds >= short - 1e-9 * short.max()).all():  # one bound is often enough
        return step
    from scipy.optimize import nnls  # slow to load

    # Lawson and Hanson's least-distance programming.
    system, target = np.vstack([bounds, short / short.max()]), np.eye(len(bounds) + 1)[-1]
    left = system @ nnls(system, target, maxiter=100 * len(short))[0] - target
    return np.asarray(-left[:-1] / left[-1] * short.max())
