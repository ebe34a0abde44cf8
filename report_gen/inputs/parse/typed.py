"""Typed Arrow values as the text or the number that they print as."""

import uuid

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow


def as_text(values: pa.Array) -> pa.Array:
    """The values as a spreadsheet shows them: 3.0 is `3`, and a null or NaN is empty."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    kind, texts = values.type, _printed(values)
    if pa.types.is_boolean(kind):
        texts = pc.utf8_capitalize(texts)
    elif pa.types.is_timestamp(kind):
        texts = pc.replace_substring_regex(texts, r" 00:00:00(\.0+)?$|\.0+$", "")
    elif pa.types.is_decimal(kind):
        # Arrow prints 1 as 1.000000000, and 0 as 0E-9.
        texts = pc.replace_substring_regex(texts, r"^(0)E.*$|\.0+$|(\.\d*[1-9])0+$", r"\1\2")
    elif pa.types.is_floating(kind):
        numbers = arrow.to_numpy(values, float, np.nan)
        whole = (np.abs(numbers) < 2**63) & (numbers == np.floor(numbers))
        digits = arrow.from_numpy(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
        texts = pc.if_else(arrow.from_numpy(whole), digits, texts)
        texts = pc.if_else(arrow.from_numpy(np.isnan(numbers)), arrow.scalar(""), texts)
    return pc.coalesce(texts, arrow.scalar(""))


def as_float(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """The values as 64-bit floats.

    By way of the shortest text: widened bit by bit, 0.7 would fall under a threshold of 0.7.
    """
    kind = values.type
    if not (pa.types.is_float16(kind) or pa.types.is_float32(kind) or pa.types.is_decimal(kind)):
        return values.cast(pa.float64(), safe=False)
    blocks = (values.slice(start, 1 << 18) for start in range(0, len(values), 1 << 18))
    chunks = [_printed(chunk).cast(pa.float64()) for block in blocks for chunk in block.chunks]
    return pa.chunked_array(chunks, pa.float64())


def _printed(values: pa.Array) -> pa.Array:
    kind = values.type
    if isinstance(kind, pa.UuidType):
        stored = values.storage.to_pylist()
        return arrow.from_texts([str(uuid.UUID(bytes=value)) if value else "" for value in stored])
    if isinstance(kind, pa.JsonType | pa.Bool8Type):
        values = values.storage
    elif isinstance(kind, pa.BaseExtensionType):  # a pandas period is stored as a bare count
        raise pa.ArrowNotImplementedError(str(kind))
    if pa.types.is_float16(kind):  # Arrow would print the digits of its float32
        bits, codes = np.unique(arrow.to_numpy(values, np.float16, np.nan), return_inverse=True)
        return arrow.from_texts(bits.astype(str).tolist()).take(arrow.from_numpy(codes))
    try:
        return values.cast(pa.string())
    except pa.ArrowInvalid:
        if "binary" not in str(kind):
            raise
        # Bytes that are no text, such as a hashed identifier.
        return arrow.from_texts([value.hex() if value else "" for value in values.to_pylist()])
