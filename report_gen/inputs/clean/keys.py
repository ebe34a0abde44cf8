"""Identifiers: which rows share a cluster, and which repeat a case."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report_gen import arrow
from report_gen.cases import Column, Keys
from report_gen.errors import DataError
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.ranking import ranked
from report_gen.inputs.parse.text import NULL_MARKS, quoted
from report_gen.stats.arrays import BLOCK, Ints, code_type, compact

if TYPE_CHECKING:
    import pandas as pd

_JOINT = "\x1f"
_SORTS_LAST = "\U0010ffff"
_USE_CLUSTER = (
    "If one customer or person can have several cases, use --cluster in place of --id. "
    "Otherwise add the --id column that tells the rows apart."
)


def read_keys(parts: Sequence[Cells]) -> Keys:
    """Codes the identifiers that these columns form together.

    Their case matters. A blank one has the code -1, until `name_blanks`.
    """
    found = _identifiers(parts[0])
    for part in parts[1:]:
        found = _joined(found, _identifiers(part))
    blank = pc.index(found.texts, arrow.scalar(_JOINT * (len(parts) - 1))).as_py()
    if blank < 0:
        return Keys(found.codes, found.texts)
    codes = np.where(found.codes == blank, -1, found.codes - (found.codes > blank))
    return Keys(codes, pa.concat_arrays([found.texts[:blank], found.texts[blank + 1 :]]))


def name_blanks(keys: Keys, contents: Sequence[NDArray[Any]], table: str) -> Keys:
    """Gives each row without an identifier one of its own.

    They are numbered by the rows' `contents`, so that the order of the rows does not matter, and
    hold the name of the `table`, so that they match none of another file.
    """
    blank = np.flatnonzero(keys.codes < 0)
    if not len(blank):
        return keys
    size = len(keys.values) + len(blank)
    codes = keys.codes.astype(code_type(size))
    in_order = blank[np.lexsort([values[blank] for values in contents])]
    codes[in_order] = np.arange(len(keys.values), size)
    numbers = pc.utf8_lpad(arrow.from_numpy(np.arange(len(blank))).cast(pa.string()), 10, "0")
    names = pc.binary_join_element_wise(
        arrow.scalar(_SORTS_LAST + table), numbers, arrow.scalar("")
    )
    return Keys(codes, pa.concat_arrays([keys.values, names]))


def first_rows(identity: Keys, within: Column | None) -> Ints:
    """For each row, the first that has its identifier (and its label in `within`)."""
    codes, size = identity.codes.astype(np.int64) + 1, len(identity.values) + 1
    if within is not None:
        used, renumbered = compact(
            codes + within.codes.astype(np.int64) * size, size * len(within.labels)
        )
        codes, size = renumbered.astype(np.int64), len(used)
    rows = np.arange(len(codes))
    first = np.full(size, len(codes))
    np.minimum.at(first, codes, rows)
    return np.where(identity.codes < 0, rows, first[codes])


def refuse_conflicts(
    ids: Sequence[Cells],
    first: Ints,
    values: Sequence[tuple[str, NDArray[Any]]],
    remedy: str = _USE_CLUSTER,
) -> None:
    repeats = np.flatnonzero(first != np.arange(len(first)))
    for name, column in values:
        here, there = column[repeats], column[first[repeats]]
        both_blank = (here != here) & (there != there)
        if (differs := (here != there) & ~both_blank).any():
            row, cells = int(repeats[differs.argmax()]), ids[0]
            identifier = ", ".join(f"{part.name} {part.shown(row)}" for part in ids)
            raise DataError(
                f"{cells.source}, {cells.place(int(first[row]))} and {cells.place(row)}: "
                f"{identifier} comes twice, with different values in column {quoted(name)}. "
                + remedy
            )


def feature_contents(features: pd.DataFrame | None) -> list[tuple[str, NDArray[Any]]]:
    """The features as named arrays, for `refuse_conflicts`."""
    columns = () if features is None else features.items()
    return [(str(name), series.astype(str).factorize()[0]) for name, series in columns]


def _identifiers(cells: Cells) -> Distinct:
    found = ranked(cells.texts())
    texts = found.texts
    blocks = (texts.slice(start, BLOCK) for start in range(0, len(texts), BLOCK))
    if not all(_tidied(block).equals(block) for block in blocks):  # most need no copy
        texts = _tidied(texts)
    # pandas writes 17 as 17.0 once a column has a blank.
    if all(arrow.matches(some, r"(\d+\.0)?").all() for some in (texts[:2], texts)):
        texts = pc.utf8_slice_codeunits(texts, 0, -2)
    return found if texts is found.texts else _ranked_again(found.codes, texts)


def _tidied(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    is_null = arrow.is_among(texts, NULL_MARKS)
    return (
        pc.if_else(arrow.from_numpy(is_null), arrow.scalar(""), texts) if is_null.any() else texts
    )


def _ranked_again(codes: Ints, texts: pa.Array) -> Distinct:
    found = ranked(pa.chunked_array([texts]))
    return Distinct(found.codes.take(codes), found.texts)


def _joined(left: Distinct, right: Distinct) -> Distinct:
    width = len(right.texts)
    pairs, codes = compact(
        left.codes.astype(np.int64) * width + right.codes, len(left.texts) * width
    )
    halves = (
        left.texts.take(arrow.from_numpy(pairs // width)),
        right.texts.take(arrow.from_numpy(pairs % width)),
    )
    return _ranked_again(codes, pc.binary_join_element_wise(*halves, arrow.scalar(_JOINT)))
