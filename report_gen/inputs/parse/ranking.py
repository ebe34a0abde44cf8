"""The distinct values of a column of identifiers, in sorted order.

Numbers sort several times as fast as texts are hashed, so the texts are ranked by a number made
of their first characters. Only those that differ later than that are hashed.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report_gen import arrow
from report_gen.inputs.parse.cells import Distinct
from report_gen.stats.arrays import BLOCK, Flags, Ints, code_type, compact

_ALWAYS_PADDED = 40
"""In bytes. Longer texts are padded only where that at most doubles their memory."""
_POSITIONS_AT_ONCE = 16


def ranked(texts: pa.ChunkedArray) -> Distinct:
    """The distinct texts in byte order, and each row's place among them. There are no nulls."""
    shortest, width = pc.min_max(pc.binary_length(texts)).as_py().values()
    if not width or width > max(_ALWAYS_PADDED, 2 * texts.nbytes / len(texts)):
        return _by_hashing(texts)
    codes, size, is_exact = _by_first_characters(texts, width)
    distinct = np.empty(size, f"V{width}")
    for rows, block in _padded(texts, width):
        distinct.put(codes[rows], block)
    if not is_exact and (is_shared := _shared(texts, codes, distinct)).any():
        tied = is_shared.take(codes)
        if tied.mean() > 0.5:
            del distinct
            return _by_hashing(texts)
        apart = _by_hashing(texts.filter(arrow.from_numpy(tied)))
        former = np.empty(len(apart.texts), codes.dtype)
        former[apart.codes] = codes[tied]
        # Each shared code makes room for its texts, which are in order already.
        room = np.bincount(former, minlength=size) + ~is_shared
        places = np.flatnonzero(is_shared.repeat(room))
        codes = (room.cumsum() - room).astype(code_type(int(room.sum()))).take(codes)
        codes[tied] = places.take(apart.codes)
        distinct = distinct.repeat(room)
        for rows, block in _padded(pa.chunked_array([apart.texts]), width):
            distinct.put(places[rows], block)
    fixed = pa.Array.from_buffers(pa.binary(width), len(distinct), [None, pa.py_buffer(distinct)])
    found = fixed.cast(pa.binary()).view(pa.string())
    return Distinct(codes, found if shortest == width else pc.ascii_rtrim(found, "\0"))


def _by_hashing(texts: pa.ChunkedArray) -> Distinct:
    encoded = texts.dictionary_encode().combine_chunks()
    order = pc.sort_indices(encoded.dictionary)
    places = np.empty(len(order), code_type(len(order)))
    places[arrow.to_numpy(order, np.intp)] = np.arange(len(order))
    codes = places.take(arrow.to_numpy(encoded.indices, np.int32))
    return Distinct(codes, encoded.dictionary.take(order))


def _by_first_characters(texts: pa.ChunkedArray, width: int) -> tuple[Ints, int, bool]:
    """Each row's rank by its first bytes, the number of ranks, and whether every byte counted.

    Each position is a digit, whose base is the number of different bytes found there. So
    `CUST-0012345` is a number of seven digits.
    """
    numbers, bound, is_exact = np.zeros(len(texts), np.int64), 1, True
    limit = 1 << (63 - len(texts).bit_length())  # beyond it, `compact` is much slower
    for position in _positions(texts, width):
        if (low := int(position.min())) == (high := int(position.max())):
            continue
        data = position.tobytes()
        alphabet = bytes(byte for byte in range(low, high + 1) if byte in data)
        if not (is_exact := bound * len(alphabet) < limit):
            break
        bound *= len(alphabet)
        numbers *= len(alphabet)
        digits = data.translate(bytes.maketrans(alphabet, bytes(range(len(alphabet)))))
        numbers += np.frombuffer(digits, np.uint8)
    del position
    used, codes = compact(numbers, bound)
    return codes, len(used), is_exact


def _shared(texts: pa.ChunkedArray, codes: Ints, distinct: NDArray[Any]) -> Flags:
    """The codes whose rows do not all hold the text that `distinct` has for them."""
    is_shared = np.zeros(len(distinct), bool)
    for rows, block in _padded(texts, distinct.itemsize):
        expected = distinct.take(codes[rows])
        if expected.tobytes() != block.tobytes():
            differing = np.flatnonzero(expected.view(np.uint8) != block.view(np.uint8))
            is_shared[codes[rows][differing // distinct.itemsize]] = True
    return is_shared


def _positions(texts: pa.ChunkedArray, width: int) -> Iterator[NDArray[np.uint8]]:
    """The first byte of every text, then the second, and so on."""
    for start in range(0, width, _POSITIONS_AT_ONCE):
        window = np.empty((min(_POSITIONS_AT_ONCE, width - start), len(texts)), np.uint8)
        for rows, block in _padded(texts, width):
            window[:, rows] = block.view(np.uint8).reshape(-1, width).T[start:][: len(window)]
        yield from window


def _padded(texts: pa.ChunkedArray, width: int) -> Iterator[tuple[slice, NDArray[Any]]]:
    """Blocks of the texts as records of one width, filled with zero bytes, and their rows."""
    start = 0
    for chunk in texts.chunks:
        for first in range(0, len(chunk), BLOCK):
            block = chunk.slice(first, BLOCK)
            if len(data := _bytes_of(block)) < len(block) * width:
                data = _bytes_of(pc.ascii_rpad(block, width, "\0"))
            yield slice(start, start := start + len(block)), np.frombuffer(data, f"V{width}")


def _bytes_of(texts: pa.Array) -> pa.Buffer:
    _, offsets, data = texts.buffers()
    begin, end = np.frombuffer(offsets, np.int32)[[texts.offset, texts.offset + len(texts)]]
    return data[begin:end]
