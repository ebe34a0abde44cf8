"""A column's values become groups: spellings are merged, and many numbers are cut into bands."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.cases import Column
from report_gen.errors import DataError
from report_gen.inputs.clean import bands, free_text, unknown
from report_gen.inputs.clean.period import month_column
from report_gen.inputs.parse import numbers
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.dates import read_days
from report_gen.inputs.parse.text import fold, tidy
from report_gen.results import FEWEST_SHOWN
from report_gen.results.ledger import BLANK, RARE, GroupIdentity, Merge, Spike
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, Ints, code_type

_MOST_WORDS_AMONG_NUMBERS = 5
_DATE_OR_BLANK = r"\s*(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?)?"


@dataclass(frozen=True)
class Presence:
    """How many cases each row is, for the choices that depend on how common a value is."""

    audited: Floats | Ints
    """Those that are audited, which choose the spellings and the bands."""
    read: Floats | Ints | None = None
    """Those of any period, audited or not. None where all are audited."""
    current: Flags | None = None
    """Which rows are of the audited period. None where all are."""
    months: int = 1
    is_beside: bool = False
    """The table only follows the audited one, so it reopens no choice and is refused for none."""


@dataclass(frozen=True)
class Grouped:
    column: Column
    identity: GroupIdentity
    merges: tuple[Merge, ...]
    spikes: tuple[Spike, ...] = ()


class _Banded(NamedTuple):
    values: Floats
    """The number of each distinct text that goes into a band, and otherwise NaN."""
    is_unknown: Flags
    edges: tuple[float, ...] | None = None
    labels: tuple[str, ...] = ()


def read_groups(
    cells: Cells, presence: Presence, settings: Settings, known: GroupIdentity | None = None
) -> Grouped:
    _refuse_durations(cells)
    cells = unknown.without_named(cells, settings)
    found = cells.distinct()
    totals = found.totals(presence.audited).round(6)
    banded = _banding(cells, found, totals, settings, known, is_beside=presence.is_beside)
    is_label = np.isnan(banded.values)
    free_text.refuse_too_many(cells, int(is_label.sum()))
    texts = found.texts.filter(arrow.from_numpy(is_label)).to_pylist()
    texts = ["" if gone else t for t, gone in zip(texts, banded.is_unknown[is_label], strict=True)]
    keys = [_key(text, settings) for text in texts]
    same_bands = known is not None and (known.edges is None) == (banded.edges is None)
    inherited = _known_labels(known, len(banded.labels), settings) if known and same_bands else {}

    def cases_of(weights: Floats | Ints | Flags) -> dict[str, float]:
        own = totals if weights is presence.audited else found.totals(weights).round(6)
        return _summed(keys, own[is_label])

    read = cases_of(presence.audited if presence.read is None else presence.read)
    if not presence.is_beside:
        free_text.refuse_identifier(cells, cases_of(presence.audited), inherited)
    new = {key: cases for key, cases in read.items() if key not in inherited}
    private = free_text.private_values(new, presence.months, is_open_ended=RARE in inherited)
    keys = [RARE if key in private else key for key in keys]
    texts = [RARE if key == RARE else text for key, text in zip(keys, texts, strict=True)]

    labels = _commonest_spellings(texts, keys, totals[is_label], settings) | inherited
    ordered = [k for k in in_reading_order(labels, settings) if labels[k] not in banded.labels]
    every_label = (*banded.labels, *(labels[key] for key in ordered))
    position = {label: code for code, label in enumerate(every_label)}
    codes = np.searchsorted(banded.edges or (), banded.values, "right")
    codes = codes.astype(code_type(len(every_label)))
    codes[is_label] = [position[labels[key]] for key in keys]

    # A small group of another period is not this report's to name.
    current = {} if presence.current is None else cases_of(presence.current)
    unnamed = {key for key in new if new[key] < FEWEST_SHOWN and current.get(key) == 0}
    named = [key for key in ordered if key not in unnamed]
    return Grouped(
        Column(cells.name, codes.take(found.codes), every_label),
        GroupIdentity(
            cells.name,
            (*banded.labels, *(labels[key] for key in named)),
            (*banded.labels, *named),
            banded.edges,
        ),
        _merges(cells.name, texts, [BLANK if key in unnamed else key for key in keys], labels),
        tuple(unknown.spikes(cells.name, banded.values, totals)),
    )


def read_searched(cells: Cells, presence: Presence, settings: Settings) -> Column | Floats:
    """Numbers stay numbers, as the search makes its own cuts."""
    _refuse_durations(cells)
    cells = unknown.without_named(cells, settings)
    found = cells.distinct()
    if arrow.matches(found.texts, _DATE_OR_BLANK).all() and len(found.texts) > bands.MOST_UNBANDED:
        with suppress(DataError):  # what only looks like a date is a label
            return _by_calendar(cells, presence.audited, settings)
    reading = numbers.parse(found.texts, cells.decimal(settings.decimal))
    has_words = (reading.is_text & ~reading.other_mark).any()
    if has_words or bands.are_codes(cells.name, found.texts, reading.values, settings):
        return read_groups(cells, presence, settings).column
    values = _finite(numbers.settled(cells, found, reading))
    if len(values) > bands.MOST_UNBANDED:
        values = unknown.without_codes(values, cells.name, settings)
    return values[found.codes]


def _by_calendar(cells: Cells, weights: Floats | Ints, settings: Settings) -> Column:
    """By month or, where the audited cases are all of one month, by day."""
    days = read_days(cells, settings)
    months = month_column(cells.name, days)
    if len(np.unique(months.codes[(weights > 0) & ~np.isnat(days)])) > 1:
        return months
    distinct, codes = np.unique(days, return_inverse=True)
    return Column(cells.name, codes, tuple(BLANK if np.isnat(d) else str(d) for d in distinct))


def _banding(
    cells: Cells,
    found: Distinct,
    totals: Floats,
    settings: Settings,
    known: GroupIdentity | None,
    *,
    is_beside: bool,
) -> _Banded:
    unbanded = _Banded(np.full(len(totals), np.nan), np.zeros(len(totals), bool))
    asked, edges = bands.asked_for(cells.name, settings), known.edges if known else None
    if known and is_beside:
        asked = edges is not None
    if asked is False or not (asked or edges or _is_open(found, known)):
        return unbanded
    reading = numbers.parse(found.texts, cells.decimal(settings.decimal))
    if not (edges or _are_amounts(cells, found, reading, settings, asked=bool(asked))):
        return unbanded
    written = _finite(numbers.settled(cells, found, reading))
    values = unknown.without_codes(written, cells.name, settings)
    is_number = ~np.isnan(values)
    is_unknown = ~is_number & ~np.isnan(written)
    if not is_beside:
        bands.refuse_doubt(cells, values, totals, settings, is_new=not edges)
    if known and edges:
        return _Banded(values, is_unknown, edges, known.labels[: len(edges) + 1])
    for among, weights in ((is_number & (totals > 0), totals), (is_number, np.ones(len(totals)))):
        if among.any() and (edges := bands.choose_edges(values[among], weights[among])):
            whole = not np.any(values[is_number] % 1) and all(edge % 1 == 0 for edge in edges)
            return _Banded(values, is_unknown, edges, bands.band_labels(edges, whole=whole))
    return unbanded._replace(is_unknown=is_unknown)


def _is_open(found: Distinct, known: GroupIdentity | None) -> bool:
    """An earlier period without bands settles nothing if it had few of these values, or none."""
    labels = known.labels if known else ()
    new = len(found.texts) - (arrow.is_among(found.texts, labels).sum() if labels else 0)
    return bool(new > max(bands.MOST_UNBANDED, len(labels)))


def _are_amounts(
    cells: Cells,
    found: Distinct,
    reading: numbers.ParsedNumbers,
    settings: Settings,
    *,
    asked: bool,
) -> bool:
    is_word = reading.is_text & ~reading.other_mark
    values = reading.values[np.isfinite(reading.values)]
    if asked and (is_word.sum() > _MOST_WORDS_AMONG_NUMBERS or (is_word.any() and not len(values))):
        raise cells.fault(
            is_word[found.codes], "is not a number, so --bands cannot cut the column."
        )
    return asked or (
        is_word.sum() <= _MOST_WORDS_AMONG_NUMBERS
        and len(np.unique(values)) > bands.MOST_UNBANDED
        and not bands.are_codes(cells.name, found.texts, values, settings)
    )


def _finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)


def _summed(keys: list[str], totals: Floats) -> dict[str, float]:
    """For each key but the blank."""
    sums: dict[str, float] = defaultdict(float)
    for key, total in zip(keys, totals.tolist(), strict=True):
        sums[key] += total
    return {key: total for key, total in sums.items() if key != BLANK}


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


def in_reading_order(labels: dict[str, str], settings: Settings) -> list[str]:
    values = numbers.parse(arrow.from_texts(list(labels)), settings.decimal or ".").values
    number = dict(zip(labels, np.nan_to_num(values, nan=np.inf).tolist(), strict=True))

    def place(key: str) -> tuple[bool, bool, float, str, str]:
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), fold(key))
        return key == BLANK, key == RARE, number[key], padded, key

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
        if key not in (BLANK, RARE) and len(several) > 1
    )


def _refuse_durations(cells: Cells) -> None:
    """They would be read as a count of whichever tiny unit they are stored in."""
    kind = cells.values.type
    if pa.types.is_duration(kind.value_type if pa.types.is_dictionary(kind) else kind):
        raise DataError(
            f"{cells.title} holds lengths of time. Give them as numbers in the unit that you "
            "want to read, such as days."
        )
