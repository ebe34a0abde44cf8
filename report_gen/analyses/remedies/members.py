"""The rows of a group, and whether that group is a protected one by another name."""

from collections.abc import Collection

import numpy as np

from report_gen.cases import Rows
from report_gen.results import Group
from report_gen.results.remedies import StandIn
from report_gen.stats.arrays import Flags, divide, sum_by

STAND_IN = 0.7
"""From this correlation, a group shares half of its variance with the protected one."""


def members_of(rows: Rows, group: Group) -> Flags:
    members = np.ones(len(rows), bool)
    for name, label in group.items():
        column = rows.column(name)
        members &= column.codes == (column.labels.index(label) if label in column.labels else -1)
    return members


def stand_in(rows: Rows, group: Group, protected: Collection[str]) -> StandIn | None:
    """The protected group that being in `group` all but tells, if there is one."""
    mass, members = rows.mass, members_of(rows, group)
    share = mass.sum(where=members) / mass.sum()
    for column in (column for column in rows.groups if column.name in protected):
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
