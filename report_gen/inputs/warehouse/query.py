"""Everything that an engine is asked, written once in Narwhals for DuckDB, Ibis and Spark."""

from __future__ import annotations

import datetime
import math
import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import narwhals as nw
import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.inputs import limits
from report_gen.inputs.parse.text import NULL_MARKS
from report_gen.inputs.warehouse.score_grid import ROOT
from report_gen.results.ledger import Steps

GroupingKeys = dict[str, nw.Expr]
"""What rows are grouped by."""

_LARGEST = 1e308
"""Databases put NaN above every number, so this one comparison rules out infinity too."""
_TINIEST = 1e-200
"""A smaller probability would have the very position of 0."""
_STAND_IN = 0.4375
"""For any number. It is a probability, and nobody's code for "not known"."""
_BITS_KEPT = 40
_ISO_MOMENT = "^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:"


@dataclass(frozen=True)
class Query:
    """The audited columns, with `rows` and `repeats` for how many rows each stands for."""

    frame: nw.LazyFrame[Any]
    numeric: frozenset[str]
    has_days: bool
    """The date is typed, so that the engine can tell its month."""

    @classmethod
    def of(cls, native: Any, identifiers: Collection[str]) -> Self:
        frame = nw.from_native(native).lazy()
        schema = frame.collect_schema()
        columns = {
            name: _identifier(name) if name in identifiers else _plain(name, kind)
            for name, kind in schema.items()
        }
        one, none = nw.lit(1, nw.Int64()), nw.lit(0, nw.Int64())
        return cls(
            frame.select(**columns).with_columns(rows=one, repeats=none),
            frozenset(n for n, kind in schema.items() if kind.is_numeric()) - set(identifiers),
            schema.get("date") in (nw.Date, nw.Datetime),
        )

    def head(self, rows: int) -> Self:
        return replace(self, frame=self.frame.head(rows))

    def with_columns(self, columns: Mapping[str, nw.Expr]) -> Self:
        return replace(self, frame=self.frame.with_columns(**columns)) if columns else self

    def within(self, stretches: Iterable[tuple[datetime.date, datetime.date]]) -> Self:
        """From each first day to its last. Undated rows stay, to be accounted for."""
        day = nw.col("date")
        inside = ((day >= first) & (day <= last) for first, last in stretches)
        return replace(self, frame=self.frame.filter(reduce(operator.or_, inside, day.is_null())))

    def without(self, name: str, values: Sequence[float]) -> Self:
        """With these values blank."""
        if not values:
            return self
        return self.with_columns({name: nw.when(~_is_among(name, values)).then(nw.col(name))})

    def among(
        self, name: str, values: Sequence[float], ignored: Sequence[float]
    ) -> tuple[list[float], tuple[float, float, bool]]:
        """Which of the values occur; and of the others, the ends and whether all are whole."""
        value = nw.col("value")
        other = nw.when(~_is_among("value", [*values, *ignored])).then(value)
        figures: GroupingKeys = {"low": other, "high": other, "part": other - other.floor()}
        figures |= {f"has_{n}": _count([value == exactly(v)]) for n, v in enumerate(values)}
        ends = [nw.col(key).min() if key == "low" else nw.col(key).max() for key in figures]
        found = _fetch(self._finite(name).select(**figures).select(*ends))
        low, high, part, *occur = (column[0].as_py() for column in found.columns)
        others = (math.inf, -math.inf, True) if low is None else (low, high, not part)
        return [v for v, occurs in zip(values, occur, strict=True) if occurs], others

    def once_each(self, ids: Sequence[str]) -> Self:
        """Rows that agree in every column, and have an identifier, become one and its repeats."""
        names = [name for name in self.frame.columns if name not in ("rows", "repeats")]
        alike = self.frame.group_by(names).agg(nw.len().cast(nw.Int64).alias("alike"))
        rows = nw.when(_all_blank(ids)).then(nw.col("alike")).otherwise(nw.lit(1, nw.Int64()))
        return replace(self, frame=alike.with_columns(rows=rows, repeats=nw.col("alike") - rows))

    def count_shared(self, ids: Sequence[str], within: GroupingKeys) -> int:
        """How many identifiers occur more than once."""
        keys = {name: nw.col(name) for name in ids} | within
        named = self.frame.filter(~_all_blank(ids)).select(**keys)
        return _length(named.group_by(list(keys)).agg(nw.len()).filter(nw.col("len") > 1))

    def count_tallies(self, keys: GroupingKeys, first: int | None = None) -> int:
        frame = self.frame if first is None else self.frame.head(first)
        return _length(frame.select(**keys).group_by(list(keys)).agg(nw.len()))

    def extremes(self, name: str) -> list[float | None]:
        """The lowest and the highest finite value."""
        value = nw.col("value")
        found = _fetch(self._finite(name).select(low=value.min(), high=value.max()))
        return [column[0].as_py() for column in found.columns]

    def usual_distance(self, name: str, centre: float) -> float:
        """Nearly a geometric mean, so that a stray 999999 hardly moves it."""
        distance = (nw.col("value") - exactly(centre)).abs()
        roots = self._finite(name).filter(distance > 0).select(root=distance ** exactly(1 / ROOT))
        return float(_fetch(roots.select(nw.col("root").mean()))[0][0].as_py() ** ROOT)

    def _finite(self, name: str) -> nw.LazyFrame[Any]:
        values = self.frame.select(value=number(name))
        return values.filter(nw.col("value").abs() < exactly(_LARGEST))

    def tallies(self, keys: GroupingKeys, means: Sequence[str] = ()) -> pa.Table | None:
        """The one heavy step. None where there would be too many.

        Each of the `means` is averaged within a tally, by its rows and their weights.
        """
        sums = [nw.col(name).sum().cast(nw.Int64) for name in ("rows", "repeats")]
        dated = ["date"] if "month" in keys else []
        totals = _totals(means, is_weighted="weight" in self.numeric)
        frame = self.frame.select("rows", "repeats", *dated, **keys, **totals)
        sums += [nw.col(name).sum() for name in totals]
        # Any day of a month's tally will do for the cleaning.
        tallies = frame.group_by(list(keys)).agg(*sums, *(nw.col(day).min() for day in dated))
        tallies = tallies.head(limits.TALLIES + 1)
        if "cluster" in keys:  # a number will do, so that no identifier leaves the engine
            tallies = tallies.with_columns(nw.col("cluster").rank("dense").cast(nw.Int64))
        # In a settled order, so that the same table gives the same sums to the last digit.
        found = _fetch(tallies.sort(list(keys), nulls_last=True))
        return _with_means(found, means) if len(found) <= limits.TALLIES else None


def _totals(means: Sequence[str], *, is_weighted: bool) -> dict[str, nw.Expr]:
    if not means:
        return {}
    rows = mass = number("rows")
    if is_weighted:
        mass = rows * nw.when(number("weight") > 0).then(number("weight")).otherwise(exactly(1))
    totals = {name: number(name) * (rows if name == "weight" else mass) for name in means}
    return {"mass": mass} | {f"{name}_total": total for name, total in totals.items()}


def _with_means(tallies: pa.Table, names: Sequence[str]) -> pa.Table:
    """To 12 digits, as an engine's sums differ in the last ones from run to run.

    A tally's amounts are rounded alike, so that an error of exactly 50 stays one.
    """
    means = {}
    for name in names:
        total = arrow.to_numpy(tallies[f"{name}_total"], float, np.nan)
        mean = total / arrow.to_numpy(tallies["rows" if name == "weight" else "mass"], float)
        # Some engines sum blanks to 0.
        means[name] = np.where(arrow.to_numpy(tallies[f"{name}_is"].is_null(), bool), np.nan, mean)
    amounts = [name for name in names if not name.startswith(("weight", "class_score"))]
    for name, mean in means.items():
        alike = [means[other] for other in amounts] if name in amounts else [mean]
        exponent = np.frexp(np.fmax.reduce(np.abs(alike)))[1] - _BITS_KEPT
        rounded = np.ldexp(np.round(np.ldexp(mean, -exponent)), exponent)
        tallies = tallies.append_column(name, arrow.from_numpy(rounded))
    return tallies


def as_they_are(names: Iterable[str]) -> GroupingKeys:
    return {name: nw.col(name) for name in names}


def month_keys(first_unripe: datetime.date | None = None) -> GroupingKeys:
    day = nw.col("date")
    keys = {"month": day.dt.year().cast(nw.Int64) * 12 + day.dt.month().cast(nw.Int64)}
    return keys if first_unripe is None else keys | {"unripe": day >= first_unripe}


def presence_key(name: str, stand_in: float | None = None) -> nw.Expr:
    """All that the account of the rows needs to know of a number."""
    return _where_finite(name, exactly(stand_in or _STAND_IN))


def weight_presence_key() -> nw.Expr:
    """A weight of zero leaves its row out, and a negative one is refused."""
    return nw.when(number("weight") > 0).then(presence_key("weight")).otherwise(number("weight"))


def band_key(name: str, edges: Sequence[float]) -> nw.Expr:
    """How many edges the value reaches."""
    reached = _count(number(name) >= exactly(edge) for edge in edges)
    return _where_finite(name, reached.cast(nw.Float64))


def step_keys(name: str, steps: Steps) -> GroupingKeys:
    """What `steps.middles` needs to give the rounded score."""
    value, root = number(name), exactly(1 / ROOT)
    if steps.scale is None:
        # 0 and 1 are cuts, and need no position. An engine would stop at the division by zero.
        inner = nw.when(value < 1).then(value).otherwise(exactly(0.5)).clip(exactly(_TINIEST))
        stretched = 2 - 4 / ((inner / (1 - inner)) ** root + 1)
    else:
        finite = _where_finite(name, value, 0.0)
        distance = (finite - exactly(steps.centre)) / exactly(steps.scale)
        stretched = ((distance.abs() + 1) ** root - 1) * (1 - 2 * _count([distance < 0]))
    position = stretched * exactly(ROOT / steps.width)
    halves = position.floor().cast(nw.Float64) + position.ceil().cast(nw.Float64)
    cuts = [exactly(cut) for cut in steps.cuts]
    sides = _count(passed for cut in cuts for passed in (value >= cut, value > cut))
    return {name: _where_finite(name, halves), f"{name}_side": sides}


def _plain(name: str, kind: nw.dtypes.DType) -> nw.Expr:
    column = nw.col(name)
    if kind in (nw.Float32, nw.Decimal):
        # By way of the shortest text: widened bit by bit, 0.7 would fall under a threshold of 0.7.
        return column.cast(nw.String).cast(nw.Float64)
    if name == "date" and kind == nw.Datetime:
        return column.cast(nw.Date)
    if name == "date" and kind == nw.String:
        day = column.str.slice(0, 10)
        return nw.when(column.str.contains(_ISO_MOMENT)).then(day).otherwise(column)
    is_plain = kind.is_numeric() or kind in (nw.String, nw.Boolean, nw.Date, nw.Datetime)
    return column if is_plain else column.cast(nw.String)


def _identifier(name: str) -> nw.Expr:
    text = nw.col(name).cast(nw.String).str.strip_chars()
    return nw.when(~text.is_in(["", *NULL_MARKS])).then(text)


def _all_blank(names: Sequence[str]) -> nw.Expr:
    return reduce(operator.and_, (nw.col(name).is_null() for name in names))


def number(name: str) -> nw.Expr:
    return nw.col(name).cast(nw.Float64)


def exactly(number: float) -> nw.Expr:
    """From text, as SQL would take the digits for a decimal and may round them twice."""
    return nw.lit(repr(float(number))).cast(nw.Float64)


def _where_finite(name: str, then: nw.Expr, otherwise: float | None = None) -> nw.Expr:
    """Anything else stays what it is, for the cleaning to leave out or to refuse."""
    value = number(name)
    other = value if otherwise is None else exactly(otherwise)
    return nw.when(value.abs() < exactly(_LARGEST)).then(then).otherwise(other)


def _is_among(name: str, values: Sequence[float]) -> nw.Expr:
    return reduce(operator.or_, (number(name) == exactly(value) for value in values))


def _count(conditions: Iterable[nw.Expr]) -> nw.Expr:
    return reduce(operator.add, (condition.cast(nw.Int32) for condition in conditions))


def _length(frame: nw.LazyFrame[Any]) -> int:
    return int(_fetch(frame.select(nw.len())).column(0)[0].as_py())


def _fetch(frame: nw.LazyFrame[Any]) -> pa.Table:
    return frame.collect(backend="pyarrow").to_native()
