"""Rows that are alike in score bin, outcome and fitted groups form a stratum.

Every fit and test runs on a few hundred of them, however many rows there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from report_gen.cases import Cases
from report_gen.stats.arrays import Flags, Floats, Ints, code_type, compact, sum_by, times

_EDGES = ndtr(np.linspace(-4, 4, 200))
"""Quantiles that are evenly spaced in normal scores, so that the tails get narrow bins."""
_LARGE_TIE = 0.01
_MOST_DENSE_CELLS = 1 << 20

MassMatrix = Any
"""A NumPy array or, with many groups, a SciPy sparse one."""


@dataclass(frozen=True)
class Strata:
    """Row i, or cell i, is in stratum `codes[i]`. The other arrays have one entry a stratum."""

    codes: Ints
    row_mass: Floats | Ints
    """Of each row. Weights are scaled to a mean of 1."""
    score: Floats
    """The mean of its score bin."""
    positive: Flags
    mass: Floats
    members: tuple[Flags, ...] = ()

    @classmethod
    def of(cls, cases: Cases) -> Self:
        assert cases.score is not None
        mass = cases.scaled_mass()
        starts = _bin_starts(cases.score, mass)
        bins = np.arange(len(starts), dtype=np.int16)
        codes = np.repeat(2 * bins, np.diff(starts, append=len(cases))) + cases.positive
        total = sum_by(codes, mass, 2 * len(starts))
        mean = np.add.reduceat(times(mass, cases.score), starts) / (total[::2] + total[1::2])
        # Rounding must not move the mean of tied scores off their value.
        mean = np.clip(mean, cases.score[starts], cases.score[np.append(starts[1:], 0) - 1])
        positive = np.tile([False, True], len(starts))
        return cls(codes, mass, np.repeat(mean, 2), positive, total)

    def __len__(self) -> int:
        return len(self.mass)

    def split(self, member: Flags) -> Self:
        """Each stratum divided into the rows of one more group, and the others."""
        size = 2 * len(self)
        used, codes = compact(self.codes.astype(code_type(size)) * 2 + member, size)
        before, inside = np.divmod(used, 2)
        return type(self)(
            codes,
            self.row_mass,
            self.score[before],
            self.positive[before],
            sum_by(codes, self.row_mass, len(used)),
            (*(old[before] for old in self.members), inside == 1),
        )

    def table(self, codes: Ints, groups: int) -> MassMatrix:
        """The mass of each group in each stratum, a row a group."""
        if groups == 1:
            return self.mass[np.newaxis]
        if groups * len(self) <= _MOST_DENSE_CELLS:
            return self._dense(codes, groups)
        from scipy.sparse import csr_array  # slow to load

        return csr_array((self.row_mass.astype(float), (codes, self.codes)), (groups, len(self)))

    def masses(self, codes: Ints, groups: int, wanted: Sequence[int]) -> Floats:
        """The rows of `table` for a few of the groups."""
        place = np.full(groups, len(wanted), code_type(len(wanted) + 1))
        place[list(wanted)] = np.arange(len(wanted))
        return self._dense(place.take(codes), len(wanted) + 1)[:-1]

    def _dense(self, codes: Ints, groups: int) -> Floats:
        cells = codes.astype(np.intp)
        cells *= len(self)
        cells += self.codes
        return sum_by(cells, self.row_mass, groups * len(self)).reshape(groups, -1)


def _bin_starts(score: Floats, mass: Floats | Ints) -> Ints:
    """The first row of each bin. Ties stay together, and a large tie has a bin to itself."""
    through = np.cumsum(mass)
    edges = score[np.searchsorted(through, _EDGES * through[-1])]
    first, end = np.searchsorted(score, edges), np.searchsorted(score, edges, "right")
    is_large = through[end - 1] - through[first] + mass[first] > _LARGE_TIE * through[-1] * 1.000001
    starts = np.unique(np.concatenate([[0], first, end[is_large]]))
    return starts[starts < len(score)]
