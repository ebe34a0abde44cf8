"""A model's inputs: typed as pandas would have typed them, and never folded for a user's model."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report_gen import arrow
from report_gen.errors import DataError
from report_gen.inputs.parse import numbers
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.dates import read_days
from report_gen.inputs.parse.text import fold
from report_gen.inputs.sources import Dialect
from report_gen.inputs.sources.frames import from_series
from report_gen.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

FROM_TEXT = "report_gen.from_text"
"""A key of a frame's `attrs`: its columns were typed here, as the file declares no types."""
MISSING_MARKS = (
    *("", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "None", "NULL", "null"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
)
"""What `pandas.read_csv` takes for missing by default."""

_TRUTHS = {"true": True, "false": False, "verdadero": True, "falso": False, "": np.nan}
_MISSING = f"^({'|'.join(map(re.escape, MISSING_MARKS))})$"
_DATE_LIKE = r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w+[-/. ]\d\d(\d\d)?)([T ,].*)?"


def typed_features(
    columns: Sequence[Cells],
    rows: int,
    settings: Settings,
    dialect: Dialect | None,
    text_features: Collection[str],
) -> pd.DataFrame:
    """The features, with types inferred for a file whose columns declare none."""
    import pandas as pd

    decimal = settings.decimal or ("." if dialect and dialect.separator == "," else None)
    typed = {
        cells.name: _text(cells.distinct())
        if cells.name in text_features
        else _typed(cells, decimal)
        for cells in columns
    }
    frame = pd.DataFrame(typed, index=pd.RangeIndex(rows))
    frame.attrs[FROM_TEXT] = True
    return frame


def tidy_features(frame: pd.DataFrame, settings: Settings | None = None) -> pd.DataFrame:
    """For the built-in model: categories by their folded spelling, numbers and dates as such.

    The folded spelling, unlike the commonest, is the same in the training and the audited file.
    """
    tidied = frame.copy(deep=False)
    for place, (name, series) in enumerate(frame.items()):
        if series.dtype.kind == "O":
            cells = Cells(str(name), from_series(series), "The table", lambda row: f"row {row + 1}")
            tidied.isetitem(place, _tidied(cells, settings or Settings()))
    return tidied


def _tidied(cells: Cells, settings: Settings) -> NDArray[Any]:
    typed = _typed(cells, settings.decimal or ".")
    if typed.dtype != object:
        return typed
    found = cells.distinct()
    blank = arrow.matches(found.texts, r"\s*")
    if (blank | arrow.matches(found.texts, _DATE_LIKE)).all() and not blank.all():
        with suppress(DataError):
            return read_days(cells, settings).astype("datetime64[s]")
    spell = str if settings.exact_labels else fold
    return _text(Distinct(found.codes, pa.array(map(spell, found.texts.to_pylist()), pa.string())))


def _typed(cells: Cells, decimal: str | None) -> NDArray[Any]:
    if pa.types.is_timestamp(cells.values.type):
        return np.asarray(cells.values)
    written = cells.distinct()
    # Among numbers or truths these marks can only mean missing. Among texts they stay.
    texts = pc.replace_substring_regex(written.texts, _MISSING, "")
    found = Distinct(written.codes, texts)
    trimmed = pc.utf8_lower(pc.utf8_trim_whitespace(found.texts))
    if arrow.matches(trimmed, r"-?\d{1,18}").all():
        return arrow.to_numpy(trimmed.cast(pa.int64()), np.int64)[found.codes]
    reading = numbers.parse(found.texts, cells.decimal(decimal))
    infinite = arrow.matches(trimmed, "-?inf(inity)?")
    if not (reading.is_text & ~reading.other_mark & ~infinite).any():
        values = numbers.settled(cells, found, reading)
        values[infinite] = np.where(arrow.matches(trimmed, "-.*"), -np.inf, np.inf)[infinite]
        return values[found.codes]
    if arrow.is_among(trimmed, list(_TRUTHS)).all():
        truths = [_TRUTHS[text] for text in trimmed.to_pylist()]
        return np.array(truths, object if np.nan in truths else bool)[found.codes]
    return _text(written)


def _text(found: Distinct) -> NDArray[Any]:
    texts = [text if text.strip() else np.nan for text in found.texts.to_pylist()]
    return np.array(texts, object)[found.codes]
