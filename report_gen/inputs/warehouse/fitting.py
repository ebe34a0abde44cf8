"""Tallies within the limit: exact where they fit, otherwise on the finest steps that do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from report_gen import arrow
from report_gen.inputs import limits
from report_gen.inputs.clean.amounts import OVERSHOOT
from report_gen.inputs.warehouse.averaging import Averaging, blind_to_outcome, of_weights
from report_gen.inputs.warehouse.query import GroupingKeys, Query, step_keys
from report_gen.inputs.warehouse.score_grid import middles, position
from report_gen.inputs.warehouse.tables import with_values
from report_gen.results.ledger import Steps

_FEWEST_STEPS = 32
_FEWEST_STEPS_OF_A_CLASS = 16
_USUAL_SPAN = 12
"""Of the log-odds, or of what stands in for them. Few scores lie further out."""
_REFINEMENTS = 2


@dataclass(frozen=True)
class Fitted:
    tallies: pa.Table
    steps: dict[str, Steps] = field(default_factory=dict)
    """For each column that had to be rounded."""
    averaged: tuple[str, ...] = ()


def fit(
    query: Query, keys: GroupingKeys, roundable: Mapping[str, float], averaging: Averaging
) -> Fitted | None:
    """Finds steps to round by, so that the tallies fit their limit.

    `roundable` gives the threshold of each column that may be rounded. None if nothing helps.
    """
    has_weights = "weight" in keys and "weight" in query.numeric
    can_shrink = bool(roundable or averaging.names)
    if fitted := _exact(query, keys, (), has_fallback=can_shrink or has_weights):
        return fitted
    if has_weights and (largest := query.extremes("weight")[1] or 0) > 0:
        weights = of_weights(largest)
        if fitted := _exact(query, _keys(keys, weights), weights.names, has_fallback=can_shrink):
            return fitted
        averaging |= weights
    query, keys = query.with_columns(averaging.stepped), _keys(keys, averaging)
    grids = {name: _score_grid(query, name, cut) for name, cut in roundable.items()}
    for name in averaging.stepped:
        is_chance = averaging.are_probabilities
        grids[name] = _score_grid(query, name, 0.5) if is_chance else _amount_grid(query, name)
    stepped = {name: grid for name, grid in grids.items() if grid}
    if not stepped:
        return (
            _exact(query, keys, averaging.names, has_fallback=False) if averaging.stepped else None
        )
    others = {name: key for name, key in keys.items() if name not in stepped}
    return _finest(query, others, stepped, averaging)


def _keys(keys: GroupingKeys, averaging: Averaging) -> GroupingKeys:
    return {name: key for name, key in keys.items() if name not in averaging.names} | averaging.keys


def _exact(
    query: Query, keys: GroupingKeys, means: tuple[str, ...], *, has_fallback: bool
) -> Fitted | None:
    # The first rows often settle it, and spare the engine a tally for every row of a vast table.
    if has_fallback and query.count_tallies(keys, 2 * limits.TALLIES) > limits.TALLIES:
        return None
    tallies = query.tallies(keys, means)
    return None if tallies is None else Fitted(tallies, averaged=means)


def _finest(
    query: Query, others: GroupingKeys, grids: dict[str, Steps], averaging: Averaging
) -> Fitted | None:
    room = limits.TALLIES / query.count_tallies(others)
    if room < 1:
        return None
    fewest = _FEWEST_STEPS_OF_A_CLASS if averaging.are_probabilities else _FEWEST_STEPS
    fineness = max(_power_of_two(room, len(grids)), fewest)
    while (fitted := _rounded(query, others, grids, fineness, averaging)) is None:
        if (fineness := fineness // 2) < fewest:
            return None
    for _ in range(_REFINEMENTS):  # where the values crowd into a few of the steps
        more = _power_of_two(limits.TALLIES / len(fitted.tallies), len(grids))
        if more < (2 if averaging.stepped else 4):
            break
        if (finer := _rounded(query, others, grids, fineness * more, averaging)) is None:
            break
        fitted, fineness = finer, fineness * more
    return fitted


def _score_grid(query: Query, name: str, threshold: float) -> Steps | None:
    """With one step for about the whole span. None for a column with a single value."""
    low, high = query.extremes(name)
    if low is None or high is None or low == high:
        return None
    # Nothing crosses 0 or 1, as they settle whether the scores are probabilities.
    steps = Steps(1, tuple(sorted({0.0, 1.0, threshold, 1 - threshold})))
    if low >= -OVERSHOOT and high <= 1 + OVERSHOOT:
        return _spanning(steps, max(low, 0), min(high, 1))
    centre = min(max(threshold, low), high)
    # A code among probabilities must keep its value, for a message to quote.
    codes = [end for end in (low, high) if end % 1 == 0 and 0 < threshold < 1]
    cuts = tuple(sorted({0.0, 1.0, threshold, *codes}))
    steps = Steps(1, cuts, centre, _scale(query, name, centre))
    return _spanning(steps, low, high)


def _amount_grid(query: Query, name: str) -> Steps | None:
    """Finest near zero, or near the lowest value where all are above it."""
    low, high = query.extremes(name)
    if low is None or high is None or low == high:
        return None
    centre = min(max(0.0, low), high)
    return _spanning(Steps(1, (0.0,), centre, _scale(query, name, centre)), low, high)


def _scale(query: Query, name: str, centre: float) -> float:
    """To few digits, as an engine's sums differ in the last ones from run to run."""
    return float(f"{query.usual_distance(name, centre):.2g}")


def _spanning(steps: Steps, low: float, high: float) -> Steps:
    first, last = position(steps, np.array([low, high]))
    return replace(steps, width=2 ** math.floor(math.log2(min(last - first, _USUAL_SPAN) or 1)))


def _power_of_two(room: float, columns: int) -> int:
    """By how much each of several columns can be cut finer."""
    return 1 << math.floor(math.log2(room) / columns)


def _rounded(
    query: Query, others: GroupingKeys, grids: dict[str, Steps], fineness: int, averaging: Averaging
) -> Fitted | None:
    grids = {name: replace(grid, width=grid.width / fineness) for name, grid in grids.items()}
    keys = dict(others)
    for name, steps in grids.items():
        keys |= step_keys(name, steps)
    if (tallies := query.tallies(keys, averaging.names)) is None:
        return None
    tallies = blind_to_outcome(tallies, averaging, list(keys))
    rounded = {name: steps for name, steps in grids.items() if name not in averaging.stepped}
    for name, steps in rounded.items():
        values = arrow.to_numpy(tallies[name], float, np.nan)
        finite = np.isfinite(values)
        sides = arrow.to_numpy(tallies[f"{name}_side"], np.int64)
        values[finite] = middles(steps, values[finite], sides[finite])
        tallies = with_values(tallies, name, values)
    return Fitted(tallies, rounded, averaging.names)
