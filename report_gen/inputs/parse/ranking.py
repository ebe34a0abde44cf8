"""The distinct values of a column of identifiers, in sorted order."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report_gen import arrow
from report_gen.inputs.parse.cells import Distinct
from report_gen.stats.arrays import BLOCK, Ints, code_type, compact

_WIDEST = 40
"""In bytes. Longer texts would take too much memory once padded."""


def ranked(texts: pa.ChunkedArray) -> Distinct:
    """The distinct texts in byte order, and each row's place among them. There are no nulls."""
    if numbered := _as_numbers(texts):
        used, codes = compact(*numbered)
        example = np.empty(len(used), code_type(len(codes)))
        example[codes] = np.arange(len(codes), dtype=example.dtype)
        return Distinct(codes, texts.take(arrow.from_numpy(example)).combine_chunks())
    encoded = texts.dictionary_encode().combine_chunks()
    order = pc.sort_indices(encoded.dictionary)
    places = np.empty(len(order), code_type(len(order)))
    places[arrow.to_numpy(order, np.intp)] = np.arange(len(order))
    codes = places.take(arrow.to_numpy(encoded.indices, np.int32))
    return Distinct(codes, encoded.dictionary.take(order))


def _as_numbers(texts: pa.ChunkedArray) -> tuple[Ints, int] | None:
    """A number for each text that sorts as it does, and a bound. None where 63 bits are too few.

    Each position is a digit, whose base is the range of the bytes found there. So `CUST-0012345`
    is a number of seven digits, and those sort several times as fast as texts are hashed.
    """
    shortest, width = pc.min_max(pc.binary_length(texts)).as_py().values()
    if not width or width > _WIDEST:
        return None
    blocks: list[NDArray[np.uint8]] = []
    low, high = np.full(width, 255), np.zeros(width, int)
    may_end = np.arange(width) >= shortest
    for start in range(0, len(texts), BLOCK):
        padded = pc.ascii_rpad(texts.slice(start, BLOCK).combine_chunks(), width, "\0")
        rows = np.frombuffer(padded.buffers()[2], np.uint8, len(padded) * width)
        blocks.append(block := rows.reshape(-1, width).T.copy())
        # The end of a text is the digit just below the lowest byte. Less 1, padding wraps to 255.
        lowest = np.where(may_end, (block - 1).min(axis=1), block.min(axis=1))
        low, high = np.minimum(low, lowest), np.maximum(high, block.max(axis=1))
        bases = np.maximum(high - low + 1, 1)
        if (bound := math.prod(bases.tolist())) >= 1 << 63:
            return None
    numbers = np.zeros(len(texts), code_type(max(bound, 1 << 16)))
    for start, block in zip(range(0, len(texts), BLOCK), blocks, strict=True):
        own = numbers[start : start + BLOCK]
        for place in np.flatnonzero(bases > 1):
            own *= int(bases[place])
            own += np.maximum(block[place], int(low[place])) - int(low[place])
    return numbers, bound
