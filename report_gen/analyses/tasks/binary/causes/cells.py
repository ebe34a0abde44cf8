"""Rows that share a stratum and every group form a cell, so that one pass over the rows will do."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from report_gen.analyses.tasks.binary.causes.strata import Strata
from report_gen.cases import Cases, Column, Rows
from report_gen.stats.arrays import Array, Floats, Ints, compact, divide, pick, sum_by

_MOST_CELLS = 1 << 22
"""With more possible cells than this, each row is a cell."""


@dataclass(frozen=True)
class StratumCells:
    rows: Rows
    """A row for each cell, with its groups, grade and count."""
    weighted: Rows
    """The same, with the count and the weight that give each cell's Σw and Σw²."""
    strata: Strata
    """Of the cells."""
    _of_row: Ints | None
    _row_mass: Floats | Ints

    @classmethod
    def of(cls, cases: Cases) -> Self:
        strata = Strata.of(cases)
        columns = [*cases.groups, *filter(None, [cases.grade])]
        shape = (*(len(column.labels) for column in columns), len(strata))
        if math.prod(shape) > _MOST_CELLS:
            unclustered = replace(cases, cluster=None)
            return cls(unclustered, unclustered, strata, None, strata.row_mass)
        key = np.zeros(len(cases), np.int32)
        for codes, size in zip([*(c.codes for c in columns), strata.codes], shape, strict=True):
            key *= size
            key += codes
        used, of_row = compact(key, math.prod(shape))
        *codes_by_column, stratum = np.unravel_index(used, shape)
        own = [Column(c.name, k, c.labels) for c, k in zip(columns, codes_by_column, strict=True)]
        count = sum_by(of_row, cases.count, len(used))
        rows = weighted = Rows(
            outcome=None,
            count=count.astype(np.int64),
            groups=tuple(own[: len(cases.groups)]),
            grade=own[-1] if cases.grade else None,
        )
        mass = count
        if cases.weight is not None:
            mass = sum_by(of_row, strata.row_mass, len(used))
            squares = sum_by(of_row, strata.row_mass**2 / cases.count, len(used))
            effective = np.maximum(np.rint(divide(mass**2, squares, 1)), 1).astype(np.int64)
            weighted = replace(rows, count=effective, weight=mass / effective)
        return cls(
            rows, weighted, replace(strata, codes=stratum, row_mass=mass), of_row, strata.row_mass
        )

    def per_row(self, per_cell: Array) -> Array:
        return per_cell if self._of_row is None else pick(per_cell, self._of_row)

    def of_rows(self, strata: Strata) -> Strata:
        """The same strata over the rows, for a division that the cells do not follow."""
        if self._of_row is None:
            return strata
        return replace(strata, codes=strata.codes.take(self._of_row), row_mass=self._row_mass)
