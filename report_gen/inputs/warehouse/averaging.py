"""Columns that an engine averages within narrow steps, where their values are too many to tally.

A mean keeps every total exact. Each condition that a figure counts, such as the sign of an error,
is a key of its own, so that no tally has cases on both sides of it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import narwhals as nw
import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.inputs.warehouse.query import (
    GroupingKeys,
    exactly,
    number,
    presence_key,
    step_keys,
    weight_presence_key,
)
from report_gen.inputs.warehouse.tables import with_values
from report_gen.results.ledger import Steps
from report_gen.results.tasks.regression import Tolerance
from report_gen.stats.arrays import Flags, Floats, Ints, compact, divide, sum_by

_WEIGHT_STEP = 0.25
"""Of the logarithm. The sum of squared weights is then about half a percent too low."""
_NEGLIGIBLE = 0.002
"""Smaller probabilities share a step."""
_OF_THE_OUTCOME = re.compile(r"outcome|is_\w+|\w+_error(_side)?|weight(_side)?_step")
"""Keys that tell of the outcome. Weights do where cases were sampled by it."""
_KEPT = 2.0**36
"""A pooled estimate has few enough digits to be subtracted exactly."""


@dataclass(frozen=True)
class Averaging:
    names: tuple[str, ...] = ()
    """The columns that become means."""
    keys: GroupingKeys = field(default_factory=dict)
    """What takes their place among the keys, however fine the steps."""
    stepped: dict[str, nw.Expr] = field(default_factory=dict)
    """Quantities that are cut into steps, as finely as the limit allows."""
    are_probabilities: bool = False

    def __or__(self, other: "Averaging") -> "Averaging":
        return Averaging(
            self.names + other.names,
            self.keys | other.keys,
            self.stepped | other.stepped,
            self.are_probabilities or other.are_probabilities,
        )


def of_weights(largest: float) -> Averaging:
    """A weight that is zero, negative or blank stays apart, for the cleaning to deal with."""
    steps = Steps(_WEIGHT_STEP, (0.0,), scale=float(f"{largest * 1e-4:.2g}"))
    keys = {f"{name}_step": key for name, key in step_keys("weight", steps).items()}
    return Averaging(("weight",), keys | {"weight_is": weight_presence_key()})


def of_amounts(columns: Sequence[str], tolerance: str | None) -> Averaging:
    """Those of a regression's columns that are stored as numbers."""
    names = tuple(columns)
    if (
        estimate := next((name for name in names if name in ("prediction", "score")), None)
    ) is None:
        return Averaging()
    keys = {f"{name}_is": presence_key(name) for name in names}
    stepped = {"estimate_step": number(estimate)}
    if "outcome" not in names:
        return Averaging(names, keys, stepped)
    actual = number("outcome")
    keys |= {"is_zero": actual == 0, "is_negative": actual < 0}
    for name in {estimate, "challenger"}.intersection(names):
        stepped[f"{name}_error"] = number(name) - actual
    if {"lower", "upper"} <= set(names):
        keys |= {"is_under": actual < number("lower"), "is_over": actual > number("upper")}
    if tolerance:
        allowed = Tolerance.parse(tolerance)
        limit = exactly(allowed.around(np.ones(1))[0])
        limit = limit * actual.abs() if allowed.is_relative else limit
        keys["is_within"] = (number(estimate) - actual).abs() <= limit
    return Averaging(names, keys, dict(sorted(stepped.items())))


def of_class_scores(names: Sequence[str]) -> Averaging:
    """The likeliest class is a key, so every prediction stays as it is."""
    highest = nw.max_horizontal(*map(number, names))
    keys = {f"{name}_is": presence_key(name) for name in names}
    keys |= {f"{name}_leads": number(name) >= highest for name in names}
    stepped = {
        f"{name}_step": nw.when(number(name).abs() < exactly(_NEGLIGIBLE))
        .then(exactly(_NEGLIGIBLE))
        .otherwise(number(name))
        for name in names
    }
    return Averaging(tuple(names), keys, stepped, are_probabilities=True)


def blind_to_outcome(tallies: pa.Table, averaging: Averaging, keys: Sequence[str]) -> pa.Table:
    """Gives tallies that differ only in their outcome the same probabilities, or the same estimate.

    Otherwise their order within a step would follow the outcome, and so would a bin's border.
    """
    names = [name for name in averaging.names if name != "weight"]
    if not names:
        return tallies
    cell = _cells(tallies, [key for key in keys if not _OF_THE_OUTCOME.fullmatch(key)])
    mass = arrow.to_numpy(tallies["rows"], float)
    if "weight" in tallies.column_names:
        weight = arrow.to_numpy(tallies["weight"], float, np.nan)
        mass *= np.where(weight > 0, weight, 1)

    def mean_of(values: Floats, among: Flags | bool = True) -> Floats:
        total = sum_by(cell, np.where(among, mass * values, 0), 0)
        return divide(total, sum_by(cell, mass * among, 0), 0)[cell]

    columns = {name: arrow.to_numpy(tallies[name], float, np.nan) for name in names}
    if averaging.are_probabilities:
        columns = {name: mean_of(values) for name, values in columns.items()}
    elif "outcome" in columns:
        with np.errstate(invalid="ignore"):  # infinity is for the cleaning to refuse
            columns = _with_one_estimate(columns, mean_of)
    for name, values in columns.items():
        tallies = with_values(tallies, name, values)
    return tallies


def _with_one_estimate(
    columns: dict[str, Floats], mean_of: Callable[..., Floats]
) -> dict[str, Floats]:
    """The other amounts move with the estimate, so that each error stays what it was.

    An outcome of zero stays, as does one that would change its sign. The rest make up for those.
    """
    name = "prediction" if "prediction" in columns else "score"
    fraction, exponent = np.frexp(mean_of(columns[name]))
    pooled = np.ldexp(np.round(fraction * _KEPT) / _KEPT, exponent)
    actual, shift = columns["outcome"], pooled - columns[name]
    moves = actual * (actual + shift) > 0
    shift = shift - np.where(mean_of(~moves) > 0, mean_of(shift, moves), 0)
    shift = np.where(moves & (actual * (actual + shift) > 0), shift, 0)
    return {other: values + shift for other, values in columns.items()} | {name: pooled}


def _cells(tallies: pa.Table, keys: Sequence[str]) -> Ints:
    """Equal for the tallies that agree in these keys."""
    cell = np.zeros(len(tallies), np.int64)
    for key in keys:
        encoded = tallies[key].combine_chunks().dictionary_encode("encode")
        size = len(encoded.dictionary)
        combined = cell * size + arrow.to_numpy(encoded.indices, np.int64)
        cell = compact(combined, (int(cell.max()) + 1) * size)[1].astype(np.int64)
    return cell
