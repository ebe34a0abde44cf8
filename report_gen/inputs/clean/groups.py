"""A column's values become groups: spellings are merged, and many numbers are cut into bands."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.cases import Column
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.clean.bands import band_labels, choose_edges
from report_gen.inputs.clean.period import month_column
from report_gen.inputs.parse import numbers
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.dates import read_days
from report_gen.inputs.parse.text import fold, tidy, words
from report_gen.results.ledger import BLANK, GroupIdentity, Merge
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, Ints, code_type

MOST_UNBANDED = 12
_MOST_WORDS_AMONG_NUMBERS = 5
_FEWEST_CASES_OF_AN_IDENTIFIER = 20
_DATE_OR_BLANK = r"\s*(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?)?"
_CODE_WORDS = {"id", "code", "cod", "codigo", "zip", "zipcode", "postcode", "postal", "ubigeo"}


@dataclass(frozen=True)
class Grouped:
    column: Column
    identity: GroupIdentity
    merges: tuple[Merge, ...]


def read_groups(
    cells: Cells, weights: Floats | Ints, settings: Settings, known: GroupIdentity | None = None
) -> Grouped:
    """`weights` are the audited cases in each row, which choose the spellings and the bands."""
    _refuse_durations(cells)
    found = cells.distinct()
    totals = found.totals(weights).round(6)
    values, edges, bands = _banding(cells, found, totals, settings, known)
    is_label = np.isnan(values)
    _refuse_too_many(cells, int(is_label.sum()))
    texts = found.texts.filter(arrow.from_numpy(is_label)).to_pylist()
    keys = [_key(text, settings) for text in texts]
    labels = _commonest_spellings(texts, keys, totals[is_label], settings)
    if known is None:
        _refuse_identifier(cells, keys, totals[is_label], totals.sum())
    else:
        labels |= _known_labels(known, len(bands), settings)
    ordered = [key for key in _in_reading_order(labels, settings) if labels[key] not in bands]
    every_label = (*bands, *(labels[key] for key in ordered))
    position = {label: code for code, label in enumerate(every_label)}
    codes = np.searchsorted(edges or (), values, "right").astype(code_type(len(every_label)))
    codes[is_label] = [position[labels[key]] for key in keys]
    return Grouped(
        Column(cells.name, codes[found.codes], every_label),
        GroupIdentity(cells.name, every_label, (*bands, *ordered), edges),
        _merges(cells.name, texts, keys, labels),
    )


def read_searched(cells: Cells, weights: Floats | Ints, settings: Settings) -> Column | Floats:
    """Numbers stay numbers, as the search makes its own cuts."""
    _refuse_durations(cells)
    found = cells.distinct()
    if arrow.matches(found.texts, _DATE_OR_BLANK).all() and len(found.texts) > MOST_UNBANDED:
        with suppress(DataError):  # what only looks like a date is a label
            return _by_calendar(cells, weights, settings)
    reading = numbers.parse(found.texts, cells.decimal(settings.decimal))
    if (reading.is_text & ~reading.other_mark).any() or _are_codes(cells.name, found.texts):
        return read_groups(cells, weights, settings).column
    values = numbers.settled(cells, found, reading)
    return np.where(np.isinf(values), np.nan, values)[found.codes]


def is_named_as_code(name: str) -> bool:
    return not _CODE_WORDS.isdisjoint(words(name))


def _by_calendar(cells: Cells, weights: Floats | Ints, settings: Settings) -> Column:
    """By month or, where the audited cases are all of one month, by day."""
    days = read_days(cells, settings)
    months = month_column(cells.name, days)
    if len(np.unique(months.codes[(weights > 0) & ~np.isnat(days)])) > 1:
        return months
    distinct, codes = np.unique(days, return_inverse=True)
    return Column(cells.name, codes, tuple(BLANK if np.isnat(d) else str(d) for d in distinct))


def _banding(
    cells: Cells, found: Distinct, totals: Floats, settings: Settings, known: GroupIdentity | None
) -> tuple[Floats, tuple[float, ...] | None, tuple[str, ...]]:
    """The number of each text that goes into a band (else NaN), the edges and the labels."""
    unbanded = np.full(len(totals), np.nan), None, ()
    if known.edges is None if known else len(totals) <= MOST_UNBANDED:
        return unbanded
    reading = numbers.parse(found.texts, cells.decimal(settings.decimal))
    if known is None and not _are_amounts(cells.name, found.texts, reading):
        return unbanded
    values = numbers.settled(cells, found, reading)
    values = np.where(np.isinf(values), np.nan, values)
    if known and known.edges:
        return values, known.edges, known.labels[: len(known.edges) + 1]
    is_number = ~np.isnan(values)
    audited: Flags = is_number & (totals > 0)
    edges = choose_edges(values[audited], totals[audited]) if audited.any() else ()
    edges = edges or choose_edges(values[is_number], np.ones(is_number.sum()))
    whole = bool(np.all(values[is_number] % 1 == 0)) and all(edge % 1 == 0 for edge in edges)
    return values, edges, band_labels(edges, whole=whole)


def _are_amounts(name: str, texts: pa.Array, reading: numbers.Reading) -> bool:
    return (
        (reading.is_text & ~reading.other_mark).sum() <= _MOST_WORDS_AMONG_NUMBERS
        and len(np.unique(reading.values[np.isfinite(reading.values)])) > MOST_UNBANDED
        and not _are_codes(name, texts)
    )


def _are_codes(name: str, texts: pa.Array) -> bool:
    """Branch 007 and postcode 15001 are names, though written in digits."""
    return is_named_as_code(name) or bool(arrow.matches(texts, r"\s*0\d+\s*").any())


def _key(text: str, settings: Settings) -> str:
    return text if settings.exact_labels and text.strip() else fold(text)


def _commonest_spellings(
    texts: list[str], keys: list[str], totals: Floats, settings: Settings
) -> dict[str, str]:
    weight: dict[tuple[str, str], float] = defaultdict(float)
    for text, key, total in zip(texts, keys, totals.tolist(), strict=True):
        weight[key, key if settings.exact_labels or not key else tidy(text)] += total
    # Of spellings that are as common, `Lima` reads better than `LIMA` or `lima`.
    ranked = sorted(weight, key=lambda s: (weight[s], not s[1].isupper(), not s[1].islower(), s))
    return dict(ranked)


def _known_labels(known: GroupIdentity, bands: int, settings: Settings) -> dict[str, str]:
    # Keyed afresh, in case the earlier run had another setting for exact labels.
    return {_key(label, settings): label for label in known.labels[bands:]}


def _in_reading_order(labels: dict[str, str], settings: Settings) -> list[str]:
    values = numbers.parse(arrow.from_texts(list(labels)), settings.decimal or ".").values
    number = dict(zip(labels, np.nan_to_num(values, nan=np.inf).tolist(), strict=True))

    def place(key: str) -> tuple[bool, float, str, str]:
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), fold(key))
        return key == BLANK, number[key], padded, key

    return sorted(labels, key=place)


def _merges(
    name: str, texts: list[str], keys: list[str], labels: dict[str, str]
) -> tuple[Merge, ...]:
    spellings = defaultdict(list)
    for key, text in sorted(zip(keys, texts, strict=True)):
        spellings[key].append(text)
    return tuple(
        Merge(name, labels[key], tuple(several))
        for key, several in spellings.items()
        if key and len(several) > 1
    )


def _refuse_durations(cells: Cells) -> None:
    """They would be read as a count of whichever tiny unit they are stored in."""
    kind = cells.values.type
    if pa.types.is_duration(kind.value_type if pa.types.is_dictionary(kind) else kind):
        raise DataError(
            f"{cells.title} holds lengths of time. Give them as numbers in the unit that you "
            "want to read, such as days."
        )


def _refuse_too_many(cells: Cells, values: int) -> None:
    if values > limits.GROUP_VALUES:
        raise DataError(
            f"{cells.title} has {values:,} different values, and the limit for a group column is "
            f"{limits.GROUP_VALUES:,}. It looks like an identifier: give it as --id or --cluster."
        )


def _refuse_identifier(cells: Cells, keys: list[str], totals: Floats, cases: float) -> None:
    values = len({key for key, total in zip(keys, totals, strict=True) if key and total})
    if cases >= _FEWEST_CASES_OF_AN_IDENTIFIER and values > 0.9 * cases:
        raise DataError(
            f"{cells.title} has {values:,} different values in {cases:,.0f} cases. "
            "It looks like an identifier, not a group: give it as --id or --cluster."
        )
