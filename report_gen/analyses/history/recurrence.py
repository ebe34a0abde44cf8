"""Do the same cases come back period after period? Periods together then count for less.

Two things tell. Identifiers show how many come back. And where they come back with like outcomes,
the figures move less from one period to the next than chance would move them.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.analyses.history.stack import Stack
from report_gen.cases import Keys
from report_gen.results.questions.history import Recurrence
from report_gen.results.questions.history_sums import PeriodSums
from report_gen.stats.arrays import Floats, Ints, divide
from report_gen.stats.grouped.means import spread_of

_BUCKETS, _DIGITS, _EMPTY = 256, "0123456789abcdef", "-"
_BEYOND_CHANCE, _SURELY = 2.5, 3.5  # standard errors
_MARGIN = 1.0  # standard errors
_FEWEST_CASES, _FEWEST_OF_A_KIND = 30, 4


def recurrence(runs: Sequence[Sequence[PeriodSums]], metrics: Collection[str]) -> Recurrence:
    """From `runs` of consecutive periods, and the `metrics` of theirs that are means.

    The correlation is an upper estimate. It is taken as none unless it is beyond chance, or
    identifiers show that cases return, and then it is at most the share of them that do.
    """
    pairs = [pair for periods in runs for pair in pairwise(periods)]
    shares = [_overlap(a.sketch, b.sketch) for a, b in pairs if a.sketch and b.sketch]
    returning = round(float(np.mean(shares)), 2) if shares else None
    steps = np.concatenate([[], *(_steps(periods, metrics) for periods in runs if periods)])
    if not len(steps):
        return Recurrence(returning, returning or 0.0)
    # The mean absolute step gives the variance, and a real change sways it less than squares do.
    variance = max(np.pi / 2 * np.abs(steps).mean() ** 2, 1e-9)
    # The steps of neighbouring periods, and of different columns, share cases.
    columns = max(len(runs[-1][-1].columns), 1)
    error = np.sqrt(3 * np.sqrt(columns) / len(steps))  # of the logarithm of the variance
    most = float(max(1 - variance * np.exp(-_MARGIN * error), 0))
    is_seen = np.log(variance) < -_BEYOND_CHANCE * error
    return Recurrence(returning, round(most if is_seen else min(most, returning or 0.0), 2))


def sketch_of(keys: Keys | None) -> str:
    """A 4-bit MinHash of the identifiers in use. It tells overlaps, and holds no identifier."""
    if keys is None:
        return ""
    used = np.flatnonzero(np.bincount(keys.codes))
    hashes = _hashed(keys.values.take(arrow.from_numpy(used)))
    least = np.full(_BUCKETS, none := np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, hashes % _BUCKETS, hashes)
    return "".join(
        _EMPTY if each == none else _DIGITS[each // _BUCKETS % len(_DIGITS)]
        for each in least.tolist()
    )


def _hashed(texts: pa.Array) -> Ints:
    """64 bits for each text, none of which is empty. They are the same on every machine."""
    _, ends, data = texts.cast(pa.large_string()).buffers()
    bounds = np.frombuffer(ends, np.int64, len(texts) + 1)
    places = np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))
    factors = _mixed(np.arange(1, places.max() + 2, dtype=np.uint64))
    terms = factors[places] * np.frombuffer(data, np.uint8, bounds[-1])
    return _mixed(np.add.reduceat(terms, bounds[:-1]))


def _mixed(bits: Ints) -> Ints:
    """The finaliser of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> shift) * np.uint64(factor)
    return bits


def _overlap(first: str, second: str) -> float:
    """The share of one period's identifiers that the other has too, if it is beyond chance."""
    both = [a == b for a, b in zip(first, second, strict=True) if _EMPTY not in (a, b)]
    either = sum(a != _EMPTY or b != _EMPTY for a, b in zip(first, second, strict=True))
    chance = 1 / len(_DIGITS)
    excess = sum(both) - chance * len(both)
    if excess <= _SURELY * np.sqrt(len(both) * chance * (1 - chance)):
        return 0.0
    jaccard = excess / (1 - chance) / either
    return 2 * jaccard / (1 + jaccard)


def _steps(periods: Sequence[PeriodSums], metrics: Collection[str]) -> Floats:
    """Each group's changes from period to period, in the standard errors of independent cases."""
    groups = [sums.group for sums in periods[-1].groups if sums.group] or [{}]
    stack, steps = Stack.of(periods, groups, clustered=False), [np.zeros(0)]
    for metric in metrics:
        total, squares, n, design = (
            stack.read(metric, name) for name in ("total", "squares", "n", "design_effect")
        )
        spread = spread_of(total, squares, n)
        # A rate of a few positives often repeats by chance.
        is_enough = (n >= _FEWEST_CASES) & ((total != squares) | (spread >= _FEWEST_OF_A_KIND))
        variance = divide(spread * design, n * (n - 1), 0)
        step = divide(np.diff(divide(total, n), axis=0), np.sqrt(variance[1:] + variance[:-1]))
        steps.append(step[is_enough[1:] & is_enough[:-1] & np.isfinite(step)])
    return np.concatenate(steps)
