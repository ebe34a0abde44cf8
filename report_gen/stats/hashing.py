"""One number per row that stands for its values, so that equal rows can be found by sorting."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from report_gen.stats.arrays import Flags, Floats, Ints

Hashes = NDArray[np.uint64]

_ODD = np.uint64(0x9E3779B97F4A7C15)


def hash_rows(columns: Iterable[Floats | Ints | Flags], rows: int) -> Hashes:
    hashes = np.ones(rows, np.uint64)
    for column in columns:
        # Adding zero turns −0.0 into 0.0, which has other bits.
        hashes ^= (column + 0.0).astype(float, copy=False).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _ODD
        hashes ^= hashes >> np.uint64(29)
        hashes *= _ODD
    return hashes
