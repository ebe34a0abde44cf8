"""One column as it was read, and where each of its cells came from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.errors import DataError
from report_gen.inputs.parse.text import quoted
from report_gen.stats.arrays import Flags, Floats, Ints, code_type, compact


@dataclass(frozen=True)
class Distinct:
    """Row i holds `texts[codes[i]]`. Every text is in use, and a null is the empty text."""

    codes: Ints
    texts: pa.Array

    def rewritten(self, texts: pa.Array) -> "Distinct":
        """With each text replaced by its counterpart. Those that become equal are joined."""
        encoded = texts.dictionary_encode()
        codes = arrow.to_numpy(encoded.indices, code_type(len(encoded.dictionary)))
        return Distinct(codes[self.codes], encoded.dictionary)

    def trimmed(self) -> "Distinct":
        return self.rewritten(pc.utf8_trim_whitespace(self.texts))

    def totals(self, weights: Floats | Ints | Flags) -> Floats:
        """The weight of each text. In blocks, as `bincount` widens what it is given to 64 bits."""
        size = len(self.texts)
        totals, step = np.zeros(size), max(size, 1 << 18)
        for start in range(0, len(self.codes), step):
            block = slice(start, start + step)
            totals += np.bincount(self.codes[block], weights[block], size)
        return totals


@dataclass(frozen=True)
class Cells:
    name: str
    values: pa.ChunkedArray
    source: str
    place: Callable[[int], str]
    """Where a user finds a row: `line 14`."""
    rows: Ints | None = None
    """How many of the user's rows each cell stands for, where an engine has grouped them."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def title(self) -> str:
        return f"{self.source}, column {quoted(self.name)}"

    @property
    def is_numeric(self) -> bool:
        kind = self.values.type
        return arrow.is_number(kind.value_type if pa.types.is_dictionary(kind) else kind)

    def decimal(self, otherwise: str | None) -> str | None:
        """The decimal mark of `distinct`, which is known where the column is typed."""
        return "." if self.is_numeric else otherwise

    def fault(self, wrong: Flags, problem: str) -> DataError:
        """Names the first cell that is wrong. `problem` goes on from its value."""
        row, others = int(wrong.argmax()), int(wrong.sum()) - 1
        where = self.place(row) + (f" (and {others:,} more)" if others else "")
        if self.rows is not None:
            where = f"in {int(self.rows[wrong].sum()):,} of its rows"
        return DataError(f"{self.title}, {where}: {self.shown(row)} {problem}")

    def shown(self, row: int) -> str:
        text = _as_text(self.values.slice(row, 1).combine_chunks())[0].as_py()
        return quoted(text) if text.strip() else "an empty cell"

    def take(self, rows: Ints) -> Self:
        values = self.values.take(arrow.from_numpy(rows))
        row_counts = None if self.rows is None else self.rows[rows]
        return replace(
            self, values=values, place=lambda i: self.place(int(rows[i])), rows=row_counts
        )

    def distinct(self) -> Distinct:
        try:
            encoded = _encoded(self.values)
            dictionary = _as_text(encoded.chunk(0).dictionary)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise DataError(
                f"{self.title} holds {self.values.type}. It needs one text or number in each row."
            ) from None
        size = len(dictionary)
        indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
        used, codes = compact(arrow.to_numpy(indices, code_type(size + 1), size), size + 1)
        texts = pa.concat_arrays([dictionary, arrow.from_texts([""])]).take(arrow.from_numpy(used))
        found = Distinct(codes, texts)
        return found.rewritten(texts) if arrow.is_among(texts, [""]).sum() > 1 else found


def _encoded(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_dictionary(values.type):
        return _widened(values).dictionary_encode()
    return values.unify_dictionaries()


def _widened(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_null(values.type):
        return values.cast(pa.string())
    return values.cast(pa.float32()) if pa.types.is_float16(values.type) else values


def _as_text(values: pa.Array) -> pa.Array:
    """As a spreadsheet shows them: 3.0 is `3`, and NaN is empty."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    texts = values.cast(pa.string())
    if pa.types.is_boolean(values.type):
        texts = pc.utf8_capitalize(texts)
    elif pa.types.is_timestamp(values.type):
        texts = pc.replace_substring_regex(texts, r" 00:00:00(\.0+)?$|\.0+$", "")
    elif pa.types.is_floating(values.type):
        numbers = arrow.to_numpy(values, float, np.nan)
        whole = (np.abs(numbers) < 2**63) & (numbers == np.floor(numbers))
        digits = arrow.from_numpy(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
        texts = pc.if_else(arrow.from_numpy(whole), digits, texts)
        texts = pc.if_else(pc.is_nan(values), arrow.scalar(""), texts)
    return pc.coalesce(texts, arrow.scalar(""))
