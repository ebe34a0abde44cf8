"""Two-sided p-values (the smaller tail, doubled) and their correction, for whole arrays."""

import numpy as np
from scipy.special import betainc, gammaln, ndtr, ndtri, stdtr

from report_gen.stats.arrays import Flags, Floats, divide, sum_by


def z_test(gap: Floats, variance: Floats) -> Floats:
    """The two-sided p of a gap. With no variance there is no evidence, and p is 1."""
    p: Floats = 2 * ndtr(-np.abs(divide(gap, np.sqrt(variance), 0)))
    return p


def t_test(gap: Floats, variance: Floats, freedom: Floats) -> Floats:
    p: Floats = 2 * stdtr(np.maximum(freedom, 1), -np.abs(divide(gap, np.sqrt(variance), 0)))
    return p


def t_as_z(t: Floats, freedom: Floats) -> Floats:
    """The z with the same tail. Where that underflows, it keeps the order of the t's."""
    z = -ndtri(np.maximum(stdtr(np.maximum(freedom, 1), -np.abs(t)), 1e-300))
    signed: Floats = np.copysign(np.where(z > 37, z + np.log1p(np.abs(t)), z), t)
    return signed


def binomial(hits: Floats, n: Floats, rate: Floats) -> Floats:
    hits, n, rate = np.rint(hits), np.rint(n), np.clip(rate, 0, 1)
    misses = n - hits
    at_least = np.where(hits > 0, betainc(np.maximum(hits, 1), misses + 1, rate), 1)
    at_most = np.where(misses > 0, betainc(np.maximum(misses, 1), hits + 1, 1 - rate), 1)
    return doubled(at_least, at_most)


def fisher(hits: Floats, n: Floats, other_hits: Floats, other_n: Floats) -> Floats:
    hits, n, other_hits, other_n = map(np.rint, (hits, n, other_hits, other_n))
    total, drawn = n + other_n, hits + other_hits
    mean = divide(n * drawn, total, 0)
    # Sum the tail that leads away from the mean. Its terms count until they have fallen as far
    # as they would in ten deviations from the mean.
    step = np.where(hits >= mean, 1, -1)
    room = np.where(step > 0, np.minimum(n, drawn) - hits, hits - np.maximum(drawn - other_n, 0))
    deviation = np.sqrt(mean * divide(other_n, total, 0) * divide(total - drawn, total, 0))
    away = np.abs(hits - mean) / 2  # halved, as a skewed tail falls more slowly than a normal one
    terms = (np.minimum(room, np.hypot(away, 10 * deviation) - away + 60) + 1).astype(int)
    test = np.repeat(np.arange(len(hits)), terms)
    first = np.cumsum(terms) - terms
    x = hits[test] + step[test] * (np.arange(len(test)) - first[test])
    mass = np.exp(
        log_choose(n[test], x)
        + log_choose(other_n[test], drawn[test] - x)
        - log_choose(total, drawn)[test]
    )
    tail = sum_by(test, mass, len(hits))
    return doubled(tail, 1 - tail + mass[first])


def doubled(tail: Floats, other_tail: Floats) -> Floats:
    p: Floats = np.clip(2 * np.minimum(tail, other_tail), 0, 1)
    return p


def log_choose(n: Floats, k: Floats) -> Floats:
    result: Floats = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return result


def holm(p: Floats, level: float) -> Flags:
    """Which tests stand, when the chance of any false alarm among them is held to `level`."""
    order = np.argsort(p)
    stands = np.empty(len(p), bool)
    stands[order] = np.logical_and.accumulate(p[order] * np.arange(len(p), 0, -1) <= level)
    return stands
