from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Array = TypeVar("Array", bound=NDArray[Any])

_GLANCE = 1 << 14
"""Most columns show all their codes within this many rows."""
_RUN = 64
"""Codes that hardly change within this many rows are taken to come in runs."""
_FEW_CODES = 16
BLOCK = 1 << 15
"""The rows whose working arrays fit in the processor's cache."""


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """`top / bottom`, and `otherwise` where `bottom` is zero."""
    top, bottom = np.asarray(top, float), np.asarray(bottom, float)
    if bottom.all():
        return np.asarray(top / bottom)
    result: Floats = np.full(np.broadcast(top, bottom).shape, otherwise, float)
    np.divide(top, bottom, out=result, where=bottom != 0)
    return result


def sum_by(codes: Ints, values: ArrayLike, size: int, *factors: NDArray[Any]) -> Floats:
    """For each of at least `size` codes, the sum of the values times any `factors`."""
    arrays, step = [np.asarray(values), *factors], 2 * BLOCK
    size = max(size, int(codes.max()) + 1) if len(codes) else size
    if len(codes) < _GLANCE:
        return np.bincount(codes, product(arrays), size).astype(float, copy=False)
    totals = np.zeros(size)
    for rows in blocks(len(codes), step):  # NumPy would make a wide copy of a whole column
        own, part = codes[rows], product(arrays, rows)
        if len(codes) > step and size > BLOCK:  # no table for each part, but holds the GIL
            np.add.at(totals, own.astype(np.intp), part.astype(float, copy=False))
        else:
            totals += _sum_of_part(own, part, size)
    return totals


def blocks(length: int, step: int | None = None) -> Iterator[slice]:
    """Rows few enough at a time that their working arrays stay in the cache."""
    step = step or BLOCK
    return (slice(start, start + step) for start in range(0, length, step))


def product(arrays: Sequence[NDArray[Any]], rows: slice = slice(None)) -> NDArray[Any]:
    """Of these rows. Counts that are all 1 cost nothing."""
    factors = [array[rows] for array in arrays if not is_all_ones(array)] or [arrays[0][rows]]
    return reduce(np.multiply, factors)


def _sum_of_part(codes: Ints, values: NDArray[Any], size: int) -> NDArray[Any]:
    """`bincount` is slowest where a code keeps recurring, as each sum then waits for the last."""
    if np.count_nonzero(np.diff(codes[:_RUN])) < 2:
        starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
        return np.bincount(codes.take(starts), np.add.reduceat(values, starts, dtype=float), size)
    if not _is_repeated(values):
        return np.bincount(codes, values, size)
    if size * codes.itemsize > _FEW_CODES:
        return np.bincount(codes, minlength=size) * float(values[0])
    return np.array([np.count_nonzero(codes == code) for code in range(size)]) * float(values[0])


def rows_summed_by(codes: Ints, table: Floats, size: int) -> Floats:
    """`sum_by` for each row of a table. Quickest where the codes come in runs."""
    starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
    runs = np.add.reduceat(table, starts, axis=-1)
    rows = runs.size // len(starts)
    places = np.arange(rows)[:, np.newaxis] * size + codes.take(starts)
    sums = np.bincount(places.ravel(), runs.ravel(), rows * size).astype(float, copy=False)
    return sums.reshape(*table.shape[:-1], size)


def pick(values: Array, rows: Ints) -> Array:
    """`values[rows]`, at no cost where it is one value repeated. A table comes column by column."""
    if values.ndim > 1:
        return cast(Array, np.ascontiguousarray(values.T).take(rows, axis=1).T)
    picked = np.broadcast_to(values[0], len(rows)) if _is_repeated(values) else values.take(rows)
    return cast(Array, picked)


def in_columns(table: Array, columns: Ints) -> Array:
    """Each row's entry in its own column. Several times as fast as an index for each axis."""
    if not table.flags.f_contiguous:
        return cast(Array, table.take(np.arange(0, table.size, table.shape[1]) + columns))
    return cast(Array, table.T.take(columns * np.intp(len(table)) + np.arange(len(table))))


def times(count: Floats | Ints, values: Floats | Flags) -> Floats:
    """`count * values`, at no cost where every count is the same 1."""
    return np.asarray(values if is_all_ones(count) else count * values)


def sum_where(values: Floats | Ints, rows: Flags) -> float:
    """`values[rows].sum()`, many times as fast."""
    if _is_repeated(values):
        return float(values[0] * np.count_nonzero(rows))
    return float((values * rows).sum(dtype=float))


def is_all_ones(count: NDArray[Any]) -> bool:
    """As far as can be told without reading them."""
    return _is_repeated(count) and bool(count[0] == 1)


def _is_repeated(values: NDArray[Any]) -> bool:
    """Without --count, every row's count is the same 1 in memory."""
    return values.strides == (0,) and len(values) > 0


def bins_of(values: Floats, edges: Floats) -> Ints:
    """How many of a few edges lie below each value. On unsorted values, this beats a search."""
    bins = np.zeros(len(values), code_type(len(edges) + 1))
    for rows in blocks(len(values)):
        own, part = bins[rows], values[rows]
        for edge in edges.tolist():
            own += (part > edge).view(np.int8)
    return bins


def compact(codes: Ints, size: int) -> tuple[Ints, Ints]:
    """Renumber codes below `size` without holes. Gives the codes in use, and the new ones."""
    if size > max(len(codes), 1 << 16):
        return _compact_by_sorting(codes, size)
    present = np.zeros(size, bool)
    present[codes[:_GLANCE]] = True
    if len(unseen := np.flatnonzero(~present).tolist()) * codes.itemsize <= _FEW_CODES:
        present[unseen] = [(codes == code).any() for code in unseen]
    else:
        present[codes[_GLANCE:]] = True
    used = np.flatnonzero(present)
    if len(used) == size:
        return used, codes.astype(code_type(size), copy=False)
    renumbered = np.empty(size, code_type(len(used)))
    renumbered[used] = np.arange(len(used))
    return used, renumbered.take(codes)


def _compact_by_sorting(codes: Ints, size: int) -> tuple[Ints, Ints]:
    row_bits = len(codes).bit_length()
    if int(size).bit_length() + row_bits > 63:
        used, renumbered = np.unique(codes, return_inverse=True)
        return used, renumbered.astype(code_type(len(used)))
    # Sorting the codes with their rows in the low bits is several times as fast as an argsort.
    keys = np.left_shift(codes, row_bits, dtype=np.int64)
    keys |= np.arange(len(codes), dtype=code_type(len(codes)))
    keys.sort()
    ordered = np.right_shift(keys, row_bits, out=np.empty_like(codes), casting="unsafe")
    is_new = np.ones(len(codes), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    used = ordered[is_new]
    is_new[:1] = False
    keys &= (1 << row_bits) - 1
    renumbered = np.empty(len(codes), code_type(len(used)))
    renumbered[keys] = np.cumsum(is_new, dtype=renumbered.dtype)
    return used, renumbered


def code_type(size: int) -> np.dtype[np.integer[Any]]:
    """NumPy sorts integers of up to 16 bits in linear time."""
    bits = next(bits for bits in (8, 16, 32, 64) if size < 1 << (bits - 1))
    return np.dtype(f"int{bits}")
