"""One type for a column whose parts were written with different ones."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.inputs.parse.typed import as_float, as_text
from report_gen.inputs.sources.frames import without_views


def common_type(kinds: Collection[pa.DataType]) -> pa.DataType:
    """Text, where nothing narrower holds them all."""
    if len(kinds) <= 1:
        return next(iter(kinds), pa.string())
    if all(map(pa.types.is_dictionary, kinds)):
        return pa.dictionary(pa.int32(), common_type({kind.value_type for kind in kinds}))
    if any(map(pa.types.is_dictionary, kinds)):
        return common_type({getattr(k, "value_type", k) for k in kinds})
    if all(pa.types.is_integer(kind) or pa.types.is_boolean(kind) for kind in kinds):
        return pa.int64()
    if all(pa.types.is_integer(kind) or getattr(kind, "scale", None) == 0 for kind in kinds):
        return pa.decimal128(38)  # a float would join long identifiers
    if all(arrow.is_number(kind) or pa.types.is_boolean(kind) for kind in kinds):
        return pa.float64()
    if all(pa.types.is_timestamp(kind) or pa.types.is_date(kind) for kind in kinds):
        return pa.timestamp("us")
    return next((kind for kind in kinds if pa.types.is_nested(kind)), pa.string())


def widened(values: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """The values in a wider type, each as it would read in a file of its own."""
    if values.type == kind:
        return values
    if values.null_count == len(values):
        return pa.chunked_array([pa.nulls(len(values), kind)])
    values = without_views(values)
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_dictionary(kind):
        return widened(values, kind.value_type).dictionary_encode()
    if pa.types.is_timestamp(values.type):
        values = pc.local_timestamp(values)
    if pa.types.is_timestamp(kind):
        return values.cast(kind, safe=False)
    if pa.types.is_floating(kind):
        return as_float(values)
    if pa.types.is_string(kind):
        texts = pa.chunked_array(map(as_text, values.chunks), kind)
        return pc.if_else(values.is_null(), pa.nulls(1, kind)[0], texts)
    return values.cast(kind)
