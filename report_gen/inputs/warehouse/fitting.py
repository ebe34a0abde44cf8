"""Tallies within the limit: exact where they fit, otherwise on the finest steps that do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from report_gen import arrow
from report_gen.inputs import limits
from report_gen.inputs.warehouse.query import GroupingKeys, Query, step_keys
from report_gen.inputs.warehouse.score_grid import middles, position
from report_gen.results.ledger import Steps

_FEWEST_STEPS = 32
_USUAL_SPAN = 12
"""Of the log-odds, or of what stands in for them. Few scores lie further out."""
_REFINEMENTS = 2


@dataclass(frozen=True)
class Fitted:
    tallies: pa.Table
    steps: dict[str, Steps]
    """For each column that had to be rounded."""


def fit(query: Query, keys: GroupingKeys, roundable: Mapping[str, float]) -> Fitted | None:
    """`roundable` gives the threshold of each column that may be rounded. None if nothing helps."""
    # The first rows often settle it, and spare the engine a tally for every row of a vast table.
    may_fit = not roundable or query.count_tallies(keys, 2 * limits.TALLIES) <= limits.TALLIES
    if may_fit and (exact := query.tallies(keys)) is not None:
        return Fitted(exact, {})
    grids = {name: grid for name, cut in roundable.items() if (grid := _grid(query, name, cut))}
    if not grids:
        return None
    others = {name: key for name, key in keys.items() if name not in grids}
    room = limits.TALLIES / query.count_tallies(others)
    if room < 1:
        return None
    fineness = max(_power_of_two(room, len(grids)), _FEWEST_STEPS)
    while (fitted := _rounded(query, others, grids, fineness)) is None:
        if (fineness := fineness // 2) < _FEWEST_STEPS:
            return None
    for _ in range(_REFINEMENTS):  # where the scores crowd into a few of the steps
        more = _power_of_two(limits.TALLIES / len(fitted.tallies), len(grids))
        if more < 4 or (finer := _rounded(query, others, grids, fineness * more)) is None:
            break
        fitted, fineness = finer, fineness * more
    return fitted


def _grid(query: Query, name: str, threshold: float) -> Steps | None:
    """With one step for about the whole span. None for a column with a single value."""
    low, high = query.extremes(name)
    if low is None or high is None or low == high:
        return None
    # Nothing crosses 0 or 1, as they settle whether the scores are probabilities.
    steps = Steps(1, tuple(sorted({0.0, 1.0, threshold, 1 - threshold})))
    if low < 0 or high > 1:
        centre = min(max(threshold, low), high)
        # Few digits, as an engine's sums differ in the last ones from run to run.
        scale = float(f"{query.usual_distance(name, centre):.2g}")
        steps = Steps(1, tuple(sorted({0.0, 1.0, threshold})), centre, scale)
    first, last = position(steps, np.array([low, high]))
    return replace(steps, width=2 ** math.floor(math.log2(min(last - first, _USUAL_SPAN))))


def _power_of_two(room: float, columns: int) -> int:
    """By how much each of several columns can be cut finer."""
    return 1 << math.floor(math.log2(room) / columns)


def _rounded(
    query: Query, others: GroupingKeys, grids: dict[str, Steps], fineness: int
) -> Fitted | None:
    grids = {name: replace(grid, width=grid.width / fineness) for name, grid in grids.items()}
    keys = dict(others)
    for name, steps in grids.items():
        keys |= step_keys(name, steps)
    if (tallies := query.tallies(keys)) is None:
        return None
    for name, steps in grids.items():
        values = arrow.to_numpy(tallies[name], float, np.nan)
        finite = np.isfinite(values)
        sides = arrow.to_numpy(tallies[f"{name}_side"], np.int64)
        values[finite] = middles(steps, values[finite], sides[finite])
        tallies = tallies.drop_columns(name).append_column(name, arrow.from_numpy(values))
    return Fitted(tallies, grids)
