"""Sums over groups whose items lie side by side.

The terms are computed a block at a time, so they stay in the processor's cache and take no memory.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from report_gen.stats.arrays import BLOCK, Flags, Floats, Ints


class Block(NamedTuple):
    items: slice
    groups: Ints
    """Those that have items in it."""
    starts: Ints
    """Where each of them starts, within the block."""
    lengths: Ints

    def of(self, per_item: NDArray[Any]) -> Floats:
        return per_item[self.items].astype(float, copy=False)

    def repeat(self, per_group: Floats) -> Floats:
        """Each item's group's value. That of a single group is left to broadcast."""
        values = per_group.take(self.groups, axis=-1)
        return values if len(self.groups) == 1 else np.repeat(values, self.lengths, axis=-1)


class Segments:
    """Group g has the items from `edges[g]` up to `edges[g + 1]`, and may have none."""

    def __init__(self, edges: Ints, most: int | None = None) -> None:
        """A block has at `most` so many items."""
        most = most or BLOCK
        self.lengths, end = np.diff(edges), int(edges[-1])
        self.blocks = []
        for start in range(0, end, most) or [0]:
            inside = np.clip(edges - start, 0, most)
            lengths = np.diff(inside)
            groups = np.flatnonzero(lengths)
            items = slice(start, min(start + most, end))
            self.blocks.append(Block(items, groups, inside[groups], lengths[groups]))

    def sums(self, terms: Callable[[Block], Sequence[Floats | Flags]]) -> list[Floats]:
        """Each group's sum of each term."""
        totals: list[Floats] = []
        for block in self.blocks:
            found = terms(block)
            totals = totals or [np.zeros(len(self.lengths)) for _ in found]
            for total, term in zip(totals, found, strict=True):
                kind = np.int32 if term.dtype == bool else float
                total[block.groups] += np.add.reduceat(term, block.starts, dtype=kind)
        return totals
