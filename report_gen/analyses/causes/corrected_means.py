"""The mean of a value over a finding's cases, with some of the faults corrected."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache
from typing import Generic, TypeVar

import numpy as np

from report_gen.analyses.calibration import by_score_bin
from report_gen.analyses.causes.stepwise import Place
from report_gen.analyses.core.grouping import atoms_of, members_of
from report_gen.analyses.core.split_half import AnyCases
from report_gen.analyses.core.thinning import in_proportion
from report_gen.analyses.weak_spots.conditions import members
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Finding
from report_gen.results.figures import group_key
from report_gen.results.questions.weak_spots import Spot
from report_gen.stats.arrays import Flags, Floats, Ints, code_type, divide, sum_by, times

Measure = TypeVar("Measure", bound=Hashable)
Applied = frozenset[Place]
_ATOMS, _BINS = "atoms", "bins"


class CorrectedMeans(Generic[AnyCases, Measure]):
    """`values` gives each row's value of a measure, for the cases or for a part of them.

    Today's means are those of all rows. In a large table, what a correction changes in them is
    measured on an even part: only a rough share of a gap is asked for.
    """

    def __init__(
        self,
        cases: AnyCases,
        spots: Sequence[Spot],
        values: Callable[[AnyCases, Applied, Measure], Floats],
    ) -> None:
        self._cases, self._values = cases, values
        self._in_spots: dict[Hashable, Flags] = {
            group_key(s.group): members(cases, s.conditions) for s in spots
        }
        self._atom_rows = cases.take(atoms_of(cases).rows)
        self._codes, self._part = cache(self._codes_of), cache(self._thinned)
        self._sums, self._per_row = cache(self._sums_by), lru_cache(8)(self._weighted)

    def rows(self, finding: Finding) -> Flags:
        """The rows that a finding is about."""
        if finding.code == WEAK_SPOT:
            return self._in_spots[group_key(finding.group)]
        if "bin" in finding.at:
            return np.asarray(self._codes(_BINS) == int(finding.at["bin"]) - 1)
        return members_of(self._cases, finding.group)

    def over(self, rows: Flags, values: Floats) -> float:
        """The mean of any value over these rows. NaN where there are none."""
        mass = times(self._cases.mass, rows).astype(float, copy=False)
        return float(divide(mass @ values, mass.sum()))

    def of(self, finding: Finding) -> Callable[[Applied, Measure], tuple[float, float]]:
        """Gives the mean over the finding's cases, and that over all the others."""
        division: Hashable = _ATOMS
        if finding.code == WEAK_SPOT:
            division, own = group_key(finding.group), np.array([1])
        elif "bin" in finding.at:
            division, own = _BINS, np.array([int(finding.at["bin"]) - 1])
        else:
            own = np.flatnonzero(members_of(self._atom_rows, finding.group))

        @cache
        def sides(is_part: bool, value: tuple[Applied, Measure] | None) -> Floats:
            sums, total = self._sums(division, is_part, value)
            return np.array([inside := sums.take(own).sum(), total - inside])

        def means(applied: Applied, measure: Measure) -> tuple[float, float]:
            today, after = (Applied(), measure), (applied, measure)
            if not applied or self._part() is None:
                found = divide(sides(False, after), sides(False, None))
            else:
                found = divide(sides(False, today), sides(False, None))
                found += divide(sides(True, after) - sides(True, today), sides(True, None), 0)
            return float(found[0]), float(found[1])

        return means

    def _codes_of(self, division: Hashable) -> Ints:
        if division in self._in_spots:
            return self._in_spots[division].view(np.int8)
        return (atoms_of if division == _ATOMS else by_score_bin)(self._cases).codes

    def _thinned(self) -> tuple[AnyCases, Ints] | None:
        """The rows of each weak spot are a stratum of their own."""
        strata, size = atoms_of(self._cases).codes, len(self._atom_rows)
        strata = strata.astype(code_type(size + len(self._in_spots)))
        for number, rows in enumerate(self._in_spots.values(), size):
            strata[rows] = number
        return in_proportion(self._cases, strata)

    def _weighted(self, is_part: bool, value: tuple[Applied, Measure] | None) -> Floats | Ints:
        cases = part[0] if is_part and (part := self._part()) else self._cases
        return cases.mass if value is None else times(cases.mass, self._values(cases, *value))

    def _sums_by(
        self, division: Hashable, is_part: bool, value: tuple[Applied, Measure] | None
    ) -> tuple[Floats, float]:
        """In each part of a division, and in all. Without a value, of the mass."""
        codes = self._codes(division)
        size = max(int(codes.max()) + 1, 2)
        if is_part and (part := self._part()):
            codes = codes.take(part[1])
        sums = sum_by(codes, self._per_row(is_part, value), size)
        return sums, float(sums.sum())
