"""Figures laid out wide: a row for each group, and columns for each metric and its range."""

from collections.abc import Iterable
from typing import NamedTuple

from report_gen.results.figures import At, Estimate, Figure, Group


class WideRow(NamedTuple):
    group: Group
    at: At
    values: dict[str, float | None]


def wide_rows(figures: Iterable[Figure]) -> list[WideRow]:
    """The figures as a row for each group.

    Every row has the same columns, with None for what is unavailable.
    """
    rows: dict[object, WideRow] = {}
    has_range: dict[str, bool] = {}
    for figure in figures:
        metric, place = figure.metric, (tuple(figure.group.items()), tuple(figure.at.items()))
        if place not in rows:
            rows[place] = WideRow(figure.group, figure.at, {})
        values = rows[place].values
        values[metric] = figure.value
        has_range.setdefault(metric, False)
        if isinstance(figure, Estimate) and figure.low is not None:
            values[f"{metric}_low"], values[f"{metric}_high"] = figure.low, figure.high
            has_range[metric] = True
    ends = ("", "_low", "_high")
    names = [m + end for m, ranged in has_range.items() for end in (ends if ranged else ends[:1])]
    return [
        row._replace(values={name: row.values.get(name) for name in names}) for row in rows.values()
    ]
