"""Rows are summed into cells, and cells into groups. Without clusters, a cell is a group."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, code_type, sum_by
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.sums import Sums, independent_mean


class Partition:
    def __init__(self, codes: Ints, size: int) -> None:
        self._codes, self._size = codes, size

    def sum(self, per_row: Floats | Ints) -> Floats:
        if self._size == 1:
            return np.array([per_row.sum(dtype=float)])
        return sum_by(self._codes, per_row, self._size)

    def table(self, state: Ints, states: int, count: Floats | Ints) -> Floats:
        """The cases of each cell by state, one row a state."""
        return sum_by(self._places(state, states), count, states * self._size).reshape(states, -1)

    def per_group(self, per_cell: Floats | Flags) -> Floats:
        return per_cell.astype(float, copy=False)

    def mean(self, sums: Sums) -> Mean:
        return independent_mean(sums, sums)

    def rest(self, sums: Sums, parents: Ints) -> Mean:
        """For each group, the mean over the other groups of its parent."""
        return independent_mean(sums.map(partial(others, parents=parents)), sums)

    def _places(self, state: Ints, states: int) -> Ints:
        places = state.astype(code_type(states * self._size))
        places *= self._size
        places += self._codes
        return places


def in_states(table: Floats, states: Sequence[int]) -> Floats:
    """The sum over these states of tables by weighting, state and cell."""
    total = np.zeros(table.shape[::2], table.dtype)
    for state in states:
        total += table[:, state]
    return total


def others(values: Floats, parents: Ints) -> Floats:
    """For each group, the sum over the other groups of its parent."""
    return sum_by(parents, values, 0)[parents] - values
