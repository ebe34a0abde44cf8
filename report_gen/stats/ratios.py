"""Each group's ratio to the best of the others, when the data also chose which one is best."""

import numpy as np
from scipy.special import ndtri

from report_gen.stats.arrays import Flags, Floats, divide
from report_gen.stats.ranges import Range, Z


def to_highest(value: Floats, range_: Range, rivals: Flags | None = None) -> tuple[Floats, Range]:
    """The smallest of a group's ratios to each other group among `rivals`, with its range."""
    return _to_best(value, range_, rivals, highest=True)


def to_lowest(value: Floats, range_: Range) -> tuple[Floats, Range]:
    """The largest of a group's ratios to each other group, with its range."""
    inverse, (low, high) = _to_best(value, range_, None, highest=False)
    return divide(1, inverse, np.inf), (divide(1, high, np.inf), divide(1, low, np.inf))


def _to_best(
    value: Floats, range_: Range, rivals: Flags | None, *, highest: bool
) -> tuple[Floats, Range]:
    """Each group's ratio to its best rival, and the confidence interval of that.

    The low end must hold against every other group, so it needs no correction. The high end
    needs only one, which luck may have picked, so it is widened for their number (Bonferroni).
    """
    down, up = value - range_[0], range_[1] - value
    places = np.arange(len(value)) if rivals is None else np.flatnonzero(rivals)
    widening = float(-ndtri(0.025 / max(len(places) - 1, 1))) / Z
    far_down, far_up = _widened(down, up, widening), _widened(up, down, widening)
    ends = np.full((3, len(value)), np.inf)
    for rival in places.tolist():
        rest = np.arange(len(value)) != rival
        top, bottom = (rest, np.array([rival])) if highest else (np.array([rival]), rest)
        a, b = value[top], value[bottom]
        ratios = np.where(a == b, 1, divide(a, b, np.inf))
        lows = _lowest_ratio(a, down[top], b, up[bottom])
        highs = divide(1, _lowest_ratio(b, far_down[bottom], a, far_up[top]), np.inf)
        ends[:, rest] = np.minimum(ends[:, rest], [ratios, lows, highs])
    return ends[0], (ends[1], ends[2])


def _widened(margin: Floats, opposite: Floats, factor: float) -> Floats:
    """What makes a range lopsided, as near 0 and 1, grows with the square of the factor."""
    return factor * margin + (factor**2 - factor) * np.maximum(margin - opposite, 0)


def _lowest_ratio(a: Floats, a_down: Floats, b: Floats, b_up: Floats) -> Floats:
    """The r at which Newcombe's range of a − r·b just reaches zero (Donner and Zou)."""
    room = np.maximum(a**2 - a_down**2, 0)
    return divide(room, a * b + np.sqrt((b * a_down) ** 2 + room * b_up**2), 0)
