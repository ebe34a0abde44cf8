"""The protected columns, and whether a group is a protected one by another name."""

from collections.abc import Collection

import numpy as np

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.remedies.marks import as_column
from report_gen.cases import Column, Rows
from report_gen.results import Group
from report_gen.results.ledger import BLANK
from report_gen.results.questions.remedies import StandIn
from report_gen.stats.arrays import Floats, divide, sum_by, sum_where
from report_gen.stats.rounding import roundest

STAND_IN = 0.7
"""From this correlation, a group shares half of its variance with the protected one."""


def protected_columns(rows: Rows, protected: Collection[str]) -> list[Column]:
    """Those among the groups, the searched columns and the features. Numbers are cut in two."""
    found: dict[str, Column | Floats] = {}
    if rows.features is not None:
        features = ((str(name), values) for name, values in rows.features.items())
        found = {name: as_column(name, values) for name, values in features if name in protected}
    found |= {**rows.search, **{column.name: column for column in rows.groups}}
    return [_labelled(name, values) for name, values in found.items() if name in protected]


def _labelled(name: str, values: Column | Floats) -> Column:
    if isinstance(values, Column):
        return values
    known = np.sort(values[~np.isnan(values)])
    higher = known[known > known[0]] if len(known) else known
    if not len(higher):
        return Column(name, np.zeros(len(values), np.int8), (BLANK,))
    middle = max(known[len(known) // 2], higher[0])
    edge = roundest(known[known < middle][-1], middle, middle)
    codes = np.where(np.isnan(values), 2, values >= edge).astype(np.int8)
    return Column(name, codes, (f"< {edge:g}", f"≥ {edge:g}", BLANK))


def stand_in(rows: Rows, group: Group, protected: Collection[str]) -> StandIn | None:
    """The protected group that being in `group` all but tells, if there is one."""
    mass, members = rows.mass, members_of(rows, group)
    share = sum_where(mass, members) / mass.sum()
    for column in protected_columns(rows, protected):
        each, both = (
            sum_by(column.codes, m, len(column.labels)) / mass.sum() for m in (mass, mass * members)
        )
        spread = np.sqrt(np.maximum(each * (1 - each) * share * (1 - share), 0))
        correlation = divide(both - each * share, spread, 0)
        if np.abs(correlation).max() >= STAND_IN:
            # Of two groups that mirror each other, name the one that these cases are in.
            place = correlation.argmax() if correlation.max() >= STAND_IN else correlation.argmin()
            return StandIn(group, {column.name: column.labels[place]})
    return None
