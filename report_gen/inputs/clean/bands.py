"""A numeric column becomes about five bands of like size, with round edges."""

from itertools import pairwise

import numpy as np

from report_gen.stats.arrays import Floats
from report_gen.stats.rounding import roundest

BANDS = 5


def choose_edges(values: Floats, weights: Floats) -> tuple[float, ...]:
    """A value on an edge belongs to the band above it."""
    order = np.argsort(values)
    values = values[order]
    below = np.concatenate([[0], np.cumsum(weights[order])]).round(6)
    edges: list[float] = []
    start = 0
    # Each band takes its part of what is left, so that a mass of zeros uses up only one.
    for left in range(BANDS, 1, -1):
        part = (below[-1] - below[start]) / left
        target = below[start] + part
        lowest = int(np.searchsorted(values, values[start], "right"))
        nearest = max(lowest, int(np.abs(below - target).argmin()))
        if nearest >= len(values):
            break
        first, last = np.searchsorted(below, [target - part / 3, target + part / 3])
        first, last = max(lowest, min(first, nearest)), min(len(values) - 1, max(last - 1, nearest))
        edges.append(roundest(values[first - 1], values[last], values[nearest]))
        start = int(np.searchsorted(values, edges[-1]))
    return tuple(edges)


def band_labels(edges: tuple[float, ...], *, whole: bool) -> tuple[str, ...]:
    middle = [_between(low, high, whole=whole) for low, high in pairwise(edges)]
    return f"< {_written(edges[0])}", *middle, f"≥ {_written(edges[-1])}"


def _between(low: float, high: float, *, whole: bool) -> str:
    if not whole:
        return f"{_written(low)} – < {_written(high)}"
    if high - low == 1:
        return _written(low)
    return f"{_written(low)}{' – ' if low < 0 else '–'}{_written(high - 1)}"


def _written(number: float) -> str:
    return np.format_float_positional(number, trim="-").replace("-", "−")
