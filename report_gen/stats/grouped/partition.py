"""Sums of rows by the part that each is in: a group, or a cluster's share of a group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report_gen.stats.arrays import Floats, Ints, blocks, code_type, product, sum_by


class Partition:
    def __init__(self, codes: Ints, size: int) -> None:
        self._codes, self._size = codes, size

    def sum(self, *factors: NDArray[Any]) -> Floats:
        """Of the product of these arrays."""
        if self._size == 1:
            parts = (product(factors, rows) for rows in blocks(len(factors[0])))
            return np.array([sum(part.sum(dtype=float) for part in parts)], float)
        return sum_by(self._codes, factors[0], self._size, *factors[1:])

    def table(
        self, state: Ints, states: int, count: Floats | Ints, *factors: NDArray[Any]
    ) -> Floats:
        """The cases of each part by state, one row a state."""
        places, size = self._places(state, states), states * self._size
        return sum_by(places, count, size, *factors).reshape(states, -1)

    def _places(self, state: Ints, states: int) -> Ints:
        places = state.astype(code_type(states * self._size))
        if self._size != 1:
            places *= self._size
            places += self._codes
        return places


def in_states(table: Floats, states: Sequence[int]) -> Floats:
    """The sum over these states of tables by weighting, state and part."""
    total = np.zeros(table.shape[::2], table.dtype)
    for state in states:
        total += table[:, state]
    return total


def others(values: Floats, parents: Ints) -> Floats:
    """For each group, the sum over the other groups of its parent."""
    return sum_by(parents, values, 0)[parents] - values
