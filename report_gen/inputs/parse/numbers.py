"""Numbers as people write them. The decimal mark is settled by the whole column."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.text import NULL_MARKS, fold
from report_gen.inputs.parse.typed import as_float
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats

_THOUSANDS = {".": ",", ",": "."}
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_RESPELLINGS = (
    ("^'|^[$€£¥]\\s*|^S/\\.?\\s*|\\s*[$€£¥]$", ""),
    ("[−–]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (r"^\+", ""),
    (r"^-[$€£¥]", "-"),
    (r"\s+%$", "%"),
)


@dataclass(frozen=True)
class ParsedNumbers:
    """What each distinct text of a column is as a number."""

    values: Floats
    """NaN for a blank, and for anything else that is no number."""
    is_text: Flags
    other_values: Floats
    """The values under the other decimal mark, where nothing rules that out."""
    other_mark: Flags
    """Numbers written with the mark that most of the column does not use."""

    @property
    def two_ways(self) -> Flags:
        differs: Flags = self.values != self.other_values
        return differs & ~np.isnan(self.values)


def read_numbers(cells: Cells, settings: Settings, *, whole: bool = False) -> Floats:
    """NaN where blank. `whole` rules out a reading that gives fractions."""
    values = plain_numbers(cells.values)
    if values is None:
        found = cells.distinct()
        reading = parse(found.texts, cells.decimal(settings.decimal))
        values = settled(cells, found, reading, whole=whole)
        wrong = reading.is_text & ~_is_unknown(found.texts, reading.is_text, settings)
        if wrong.any():
            raise cells.fault(
                wrong[found.codes],
                "is not a number. Correct it, or name it with --unknown to leave such rows out.",
            )
        _refuse_mixed_percentages(cells, found, values)
        values = values[found.codes]
    if (infinite := np.isinf(values)).any():
        if not any(map(_INFINITY.fullmatch, settings.unknown)):
            problem = "is not a finite number. Correct it, or name it with --unknown."
            raise cells.fault(infinite, problem)
        values = np.where(infinite, np.nan, values)
    return values


def plain_numbers(values: pa.ChunkedArray) -> Floats | None:
    """The quick way, for typed numbers and for bare digits with a proven decimal mark."""
    kind = values.type
    if arrow.is_number(kind) or pa.types.is_boolean(kind):
        return arrow.to_numpy(as_float(values), float, np.nan)
    if not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
        return None
    mark = proven_mark(values.slice(0, 1000))
    try:
        return _cast(values, mark) if mark else None
    except pa.ArrowInvalid:
        return None


def proven_mark(texts: pa.Array | pa.ChunkedArray) -> str | None:
    """The decimal mark, where some of the texts prove one and none the other."""
    marks = [mark for mark in _THOUSANDS if arrow.matches(texts, _proof(mark)).any()]
    return marks[0] if len(marks) == 1 else None


def _cast(texts: pa.ChunkedArray, mark: str) -> Floats | None:
    numbers, start = np.empty(len(texts)), 0
    for chunk in texts.chunks:
        if mark == ",":
            if pc.any(pc.match_substring(chunk, ".")).as_py():
                return None
            chunk = pc.replace_substring(chunk, ",", ".")
        numbers[start : start + len(chunk)] = arrow.to_numpy(
            chunk.cast(pa.float64()), float, np.nan
        )
        start += len(chunk)
    return numbers


def parse(texts: pa.Array, decimal: str | None) -> ParsedNumbers:
    """Reads each text as a number. `decimal` settles only what the column leaves open."""
    texts = pc.utf8_trim_whitespace(texts)
    blank = arrow.is_among(texts, ["", *NULL_MARKS])
    if not (blank | arrow.matches(texts, r"-?[\d.,]+")).all():
        # Normalised, the footnote mark of `0.5²` would become a digit.
        texts = pc.utf8_normalize(pc.replace_substring_regex(texts, r"\p{No}", "?"), "NFKC")
        for pattern, replacement in _RESPELLINGS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    fits = {mark: arrow.matches(texts, _pattern(mark)) for mark in _THOUSANDS}
    mark = max(fits, key=lambda mark: (fits[mark].sum(), mark == (decimal or ".")))
    other = _THOUSANDS[mark]
    values = _converted(texts, fits[mark], mark)
    is_open = decimal is None and np.array_equal(fits[mark], fits[other])
    return ParsedNumbers(
        values,
        is_text=~blank & ~fits[mark],
        other_values=_converted(texts, fits[other], other) if is_open else values,
        other_mark=fits[other] & ~fits[mark],
    )


def settled(
    cells: Cells, found: Distinct, reading: ParsedNumbers, *, whole: bool = False
) -> Floats:
    """The value of each distinct text, unless the column can be read in two ways."""
    if reading.other_mark.any():
        raise cells.fault(
            reading.other_mark[found.codes],
            "has another decimal mark than the rest of the column. Write them all alike: "
            "--decimal cannot settle a column that has both.",
        )
    if not reading.two_ways.any():
        return reading.values
    both = (reading.values, reading.other_values)
    whole_ones = [values for values in both if not np.any(values > np.floor(values))]
    if whole and len(whole_ones) == 1:
        return whole_ones[0]
    first = found.codes[reading.two_ways[found.codes].argmax()]
    low, high = sorted(values[first] for values in both)
    raise cells.fault(
        reading.two_ways[found.codes],
        f"could be {low:g} or {high:g}. Name the decimal mark: --decimal . or --decimal ,",
    )


def _proof(mark: str) -> str:
    """0.5 and 12,75 prove their decimal mark, where 1.500 does not."""
    return rf"-?(?:(?:0|\d{{4,}})[{mark}]\d+|\d+[{mark}](?:\d\d?|\d{{4,}}))"


def _pattern(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_THOUSANDS[mark]} '’]\d{{3}})+"
    digits = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+"
    return rf"-?(?:{digits})(?:[eE][-+]?\d{{1,3}}|%)?"


def _converted(texts: pa.Array, fits: Flags, mark: str) -> Floats:
    texts = texts.filter(arrow.from_numpy(fits))
    for old, new in ((_THOUSANDS[mark], ""), (" ", ""), ("'", ""), ("’", ""), (",", ".")):
        texts = pc.replace_substring(texts, old, new)
    # As an exponent, 57% is exactly the 0.57 that a threshold is.
    texts = pc.replace_substring(texts, "%", "e-2")
    values = np.full(len(fits), np.nan)
    values[fits] = arrow.to_numpy(texts.cast(pa.float64()), float)
    return values


def _is_unknown(texts: pa.Array, among: Flags, settings: Settings) -> Flags:
    unknown = {fold(value) for value in settings.unknown}
    result = np.zeros(len(texts), bool)
    if unknown:
        result[among] = [
            fold(text) in unknown for text in texts.filter(arrow.from_numpy(among)).to_pylist()
        ]
    return result


def _refuse_mixed_percentages(cells: Cells, found: Distinct, values: Floats) -> None:
    percent = arrow.matches(found.texts, r".*[%％]\s*")
    if percent.any() and (bare := ~percent & (np.abs(values) > 1)).any():
        problem = "has no % sign, as others in the column do. Write them all alike."
        raise cells.fault(bare[found.codes], problem)
