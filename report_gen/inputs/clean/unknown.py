"""`--unknown`: values that mean "not known", and values that look as if they did."""

import logging
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.errors import SettingsError
from report_gen.inputs.parse import numbers
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.text import fold, listed, quoted
from report_gen.inputs.roles import named_in
from report_gen.results import FEWEST_SHOWN
from report_gen.results.ledger import Spike
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, Ints

_USUAL_CODES = np.array(
    [-1, *(sign * (10**n - less) for sign in (1, -1) for n in range(1, 10) for less in (1, 2, 3))]
)
_FAIR_SHARE = 0.02

log = logging.getLogger("report_gen")


class Extent(NamedTuple):
    low: float
    high: float
    is_whole: bool


def values_for(column: str, settings: Settings) -> tuple[list[str], list[str]]:
    """The values that name this column, as in `age=-999`, and those that name none."""
    own, general = [], []
    for entry in settings.unknown:
        name, is_named, value = entry.partition("=")
        if not (is_named and name.strip()):
            general.append(entry)
            continue
        columns = named_in(settings)
        if not (places := positions_of(name, columns)):
            raise SettingsError(
                f"--unknown {quoted(entry)} names the column {quoted(name)}, which the audit does "
                f"not read. It reads {listed(list(dict.fromkeys(columns)), 20)}."
            )
        if column in (columns[place] for place in places):
            own.append(value)
    return own, general


def for_column(column: str, settings: Settings) -> Settings:
    """The settings with only the unknown values that concern this column, for a parser."""
    own, general = values_for(column, settings)
    return msgspec.structs.replace(settings, unknown=(*own, *general))


def carried_over(then: Settings, now: Settings) -> Settings:
    """`now`, with the audit's unknown values under the names that their columns now have."""
    renamed = {then.score: now.score, then.prediction: now.prediction}
    entries = [entry for entry in now.unknown if entry not in then.unknown]
    entries += values_for("", then)[1]
    for column in named_in(then):
        if (name := renamed.get(column, column)) in named_in(now):
            entries += [f"{name}={value}" for value in values_for(column, then)[0]]
    return msgspec.structs.replace(now, unknown=tuple(entries))


def as_numbers(texts: list[str], settings: Settings) -> Floats:
    """Those of the texts that are numbers."""
    if not texts:
        return np.zeros(0)
    values = numbers.parse(arrow.from_texts(texts), settings.decimal or ".").values
    return values[~np.isnan(values)]


def numbers_for(column: str, settings: Settings) -> tuple[Floats, Floats]:
    own, general = values_for(column, settings)
    return as_numbers(own, settings), as_numbers(general, settings)


def emptied(cells: Cells, wanted: Flags) -> Cells:
    """The cells, with the wanted ones made blank."""
    if not wanted.any():
        return cells
    places = arrow.from_numpy(np.arange(len(cells)))
    places = pc.if_else(arrow.from_numpy(wanted), pa.nulls(1, places.type)[0], places)
    return replace(cells, values=cells.values.take(places))


def without_named(cells: Cells, settings: Settings) -> Cells:
    """The cells, with those blank that `--unknown COL=VALUE` names for this column."""
    own, _ = values_for(cells.name, settings)
    if not own:
        return cells
    found, wanted = cells.distinct(), set(map(fold, own))
    values = numbers.parse(found.texts, cells.decimal(settings.decimal)).values
    is_named = np.isin(values, as_numbers(own, settings))
    texts = np.flatnonzero(np.isnan(values))
    spelt = found.texts.take(arrow.from_numpy(texts)).to_pylist()
    is_named[texts] = [fold(text) in wanted for text in spelt]
    return emptied(cells, is_named[found.codes])


def _codes_among(values: Floats, column: str, settings: Settings) -> Floats:
    """The numbers that mean "not known" in a column of scores or amounts."""
    own, general = numbers_for(column, settings)
    general = general[np.isin(general, values)] if len(general) else general
    if not len(general):
        return own
    others = values[~np.isin(values, [*own, *general]) & np.isfinite(values)]
    low, high = others.min(initial=np.inf), others.max(initial=-np.inf)
    return applicable(own, general, column, Extent(low, high, not np.any(others % 1)))


def applicable(own: Floats, general: Floats, column: str, others: Extent) -> Floats:
    """Of the `general` numbers that occur, those that lie apart from the column's other values.

    One that merely continues their steps does not: an outcome's code 9 must not drop a ninth
    decile.
    """
    distance = np.maximum(others.low - general, general - others.high)
    is_apart = (distance > others.is_whole) | ((general < 0) & (others.low >= 0))
    for value in np.setdiff1d(general[~is_apart], own):
        log.warning(
            "--unknown %g is not applied to %r, as it lies among that column's other values. "
            "Name the column that you mean, as in --unknown '%s=%g'.",
            *(value, column, column, value),
        )
    return np.concatenate([own, general[is_apart]])


def without_codes(values: Floats, column: str, settings: Settings) -> Floats:
    codes = _codes_among(values, column, settings)
    return np.where(np.isin(values, codes), np.nan, values) if len(codes) else values


def spikes(column: str, values: Floats, count: Floats | Ints) -> list[Spike]:
    """Common values at either end that lie far from the rest, as 9999 and -1 often do.

    One that does not look like a code must have a fair share of the cases. Otherwise it is the
    end of a long tail, repeated by one customer or one row's --count.
    """
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    if not (ends[0] < 0 or ends[1] > 1):
        return []
    found = []
    is_usual = np.isin(ends, _USUAL_CODES)
    for end, usual in zip(ends.tolist(), is_usual.tolist(), strict=True):
        cases, looks_like_code = round(count[values == end].sum()), usual and not 0 < end < 10
        if cases < FEWEST_SHOWN or not (looks_like_code or cases >= _FAIR_SHARE * count.sum()):
            continue
        others = values[(values != end) & ~np.isin(values, _USUAL_CODES if usual else ())]
        low, high = np.fmin.reduce(others, initial=np.inf), np.fmax.reduce(others, initial=-np.inf)
        distance, spread = max(low - end, end - high), high - low
        is_far = distance > spread or (usual and (distance > spread / 10 > 1 or end < 0 <= low))
        if is_far and ((others > low) & (others < high)).any():
            found.append(Spike(column, end, cases))
    return found
