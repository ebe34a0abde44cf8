from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """`top / bottom`, and `otherwise` where `bottom` is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    result: Floats = np.full(top.shape, otherwise, float)
    np.divide(top, bottom, out=result, where=bottom != 0)
    return result


def sum_by(codes: Ints, values: ArrayLike, size: int) -> Floats:
    return np.bincount(codes, np.asarray(values), size).astype(float, copy=False)


def compact(codes: Ints, size: int) -> tuple[Ints, Ints]:
    """Renumber codes below `size` without holes. Gives the codes in use, and the new ones."""
    if size > max(4 * len(codes), 1 << 16):
        used, renumbered = np.unique(codes, return_inverse=True)
        return used, renumbered.astype(code_type(len(used)))
    present = np.zeros(size, bool)
    present[codes] = True
    used = np.flatnonzero(present)
    return used, (np.cumsum(present) - 1).astype(code_type(len(used)))[codes]


def code_type(size: int) -> np.dtype[np.integer[Any]]:
    """NumPy sorts integers of up to 16 bits in linear time."""
    return np.dtype(np.int8 if size < 1 << 7 else np.int16 if size < 1 << 15 else np.int32)
