"""Between Arrow and NumPy. PyArrow's own conversions import pandas, which is slow to load."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report_gen.stats.arrays import Flags


def to_numpy(array: pa.Array | pa.ChunkedArray, dtype: Any, null: float = 0) -> NDArray[Any]:
    """A copy of an array of numbers or booleans, with `null` where it has none."""
    result = np.empty(len(array), dtype)
    start = 0
    for chunk in array.chunks if isinstance(array, pa.ChunkedArray) else [array]:
        part = result[start : start + len(chunk)]
        start += len(chunk)
        if chunk.null_count < len(chunk):
            part[:] = _values(chunk)
        if chunk.null_count:
            part[_values(chunk.is_null()).view(bool)] = null
    return result


def from_numpy(values: NDArray[Any]) -> pa.Array:
    if values.dtype == bool:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def with_nulls(values: NDArray[np.float64]) -> pa.Array:
    """NaN becomes null. The array shares the memory of `values`."""
    buffers = [from_numpy(~np.isnan(values)).buffers()[1], from_numpy(values).buffers()[1]]
    return pa.Array.from_buffers(pa.float64(), len(values), buffers)


def from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def scalar(text: str) -> pa.Scalar:
    return from_texts([text])[0]


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> Flags:
    return to_numpy(pc.match_substring_regex(texts, f"^(?:{pattern})$"), bool)


def is_among(texts: pa.Array | pa.ChunkedArray, wanted: Sequence[str]) -> Flags:
    return to_numpy(pc.is_in(texts, value_set=from_texts(wanted)), bool)


def is_number(kind: pa.DataType) -> bool:
    types = pa.types
    return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind))


def _values(array: pa.Array) -> NDArray[Any]:
    if pa.types.is_boolean(array.type):
        array = array.cast(pa.uint8())
    bare = pa.Array.from_buffers(
        array.type, len(array), [None, array.buffers()[1]], offset=array.offset
    )
    return np.from_dlpack(bare)
