"""One column as it was read, and where each of its cells came from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.errors import DataError
from report_gen.inputs.parse.text import quoted
from report_gen.inputs.parse.typed import as_text
from report_gen.stats.arrays import Flags, Floats, Ints, code_type, compact, sum_by


@dataclass(frozen=True)
class Distinct:
    """Row i holds `texts[codes[i]]`. Every text is in use, and a null is the empty text."""

    codes: Ints
    texts: pa.Array

    def rewritten(self, texts: pa.Array) -> "Distinct":
        """With each text replaced by its counterpart. Those that become equal are joined."""
        encoded = texts.dictionary_encode()
        codes = arrow.to_numpy(encoded.indices, code_type(len(encoded.dictionary)))
        return Distinct(codes.take(self.codes), encoded.dictionary)

    def trimmed(self) -> "Distinct":
        return self.rewritten(pc.utf8_trim_whitespace(self.texts))

    def totals(self, weights: Floats | Ints | Flags) -> Floats:
        """The weight of each text."""
        return sum_by(self.codes, weights, len(self.texts))


@dataclass(frozen=True)
class Cells:
    name: str
    values: pa.ChunkedArray
    source: str
    place: Callable[[int], str]
    """Where a user finds a row: `line 14`."""
    rows: Ints | None = None
    """How many of the user's rows each cell stands for, where an engine has grouped them."""
    written: Callable[[int], str | None] = lambda row: None
    """A cell's own text, where the source has text and handed over a number."""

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
        text = as_text(self.values.slice(row, 1).combine_chunks())[0].as_py()
        text = self.written(row) or text
        return quoted(text) if text.strip() else "an empty cell"

    def take(self, rows: Ints) -> "Cells":
        values = self.values.take(arrow.from_numpy(rows))
        row_counts = None if self.rows is None else self.rows[rows]
        return Cells(
            self.name,
            values,
            self.source,
            lambda i: self.place(int(rows[i])),
            row_counts,
            lambda i: self.written(int(rows[i])),
        )

    def texts(self) -> pa.ChunkedArray:
        with self._one_value_each():
            return pa.chunked_array(map(as_text, self.values.chunks), pa.string())

    def distinct(self) -> Distinct:
        return self._distinct

    @cached_property
    def _distinct(self) -> Distinct:
        with self._one_value_each():
            encoded = _encoded(self.values)
            dictionary = as_text(encoded.chunk(0).dictionary)
        size = len(dictionary)
        indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
        codes = arrow.to_numpy(indices, code_type(size + 1), size)
        used, codes = compact(codes, size + bool(indices.null_count))
        texts = pa.concat_arrays([dictionary, arrow.from_texts([""])]).take(arrow.from_numpy(used))
        found = Distinct(codes, texts)
        return found.rewritten(texts) if arrow.is_among(texts, [""]).sum() > 1 else found

    @contextmanager
    def _one_value_each(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise DataError(
                f"{self.title} holds {self.values.type}. It needs one text or number in each row."
            ) from None


def _encoded(values: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = values.type
    if pa.types.is_dictionary(kind):
        return values.unify_dictionaries()
    is_rare = pa.types.is_null(kind) or pa.types.is_float16(kind) or pa.types.is_decimal(kind)
    if is_rare or isinstance(kind, pa.BaseExtensionType):  # Arrow cannot encode all of these
        values = pa.chunked_array(map(as_text, values.chunks), pa.string())
    return values.dictionary_encode()
