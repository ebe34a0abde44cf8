"""A regression's errors, summed by group."""

from dataclasses import replace
from functools import cached_property, partial, reduce

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.regression.errors import errors_of
from report_gen.cases import Amounts
from report_gen.stats.arrays import Floats, Ints, divide, sum_by, times
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.sums import Sums

Names = tuple[str, ...]
"""The product of these arrays of `Errors`."""


class AmountTallies(Tallies[Amounts]):
    """Means are asked for by name. The rows are read once for all the user's groups and pairs."""

    def __init__(self, cases: Amounts, grouping: Grouping) -> None:
        self.errors = errors_of(cases)
        self._sums: dict[Names, Sums] = {}
        is_of_columns = grouping.places is None and all(grouping.groups[1:])
        self._by_atom = is_of_columns and cases.cluster is None
        if not self._by_atom:  # NumPy widens narrow codes for every sum, and there are many
            grouping = replace(grouping, codes=grouping.codes.astype(np.intp))
        super().__init__(cases, grouping)

    def mean(self, *names: str) -> Mean:
        return self.mean_from(self._sums_of(names))

    def rest(self, name: str, parents: Ints) -> Mean:
        return self.rest_from(self._sums_of((name,)), parents)

    def mean_less(self, first: Names, factor: Floats, second: Names) -> Mean:
        """The mean of `first` less a multiple of `second`, with a `factor` for each group."""
        if not self._by_atom:
            return self.mean_of(self._rows(first) - self.per_row(factor) * self._rows(second))
        a, b, both = map(self._sums_of, (first, second, first + second))
        squares = a.squares - 2 * factor * both.total + factor**2 * b.squares
        return self.mean_from(Sums(a.total - factor * b.total, np.maximum(squares, 0), a.n))

    def average(self, values: Floats) -> Floats:
        """Each group's weighted mean, without the evidence for it."""
        return divide(self.total(times(self.cases.mass, values)), self.mass)

    def per_row(self, per_group: Floats) -> Floats:
        """Each row's value of its group. A single group's value is left to broadcast."""
        return per_group if len(per_group) == 1 else per_group.take(self.grouping.codes)

    @cached_property
    def magnitude(self) -> Floats:
        return self.errors.magnitude(self.mean("actual").value, self.mean("amount").value)

    @cached_property
    def bias_variance(self) -> Floats:
        """Of one case's error. A small group seldom shows its own long tail, so it is given at
        least the variance that is usual at its estimates."""
        return np.fmax(self.mean("error").variance, self.mean("variance").value)

    def _rows(self, names: Names) -> Floats:
        product: Floats = reduce(np.multiply, (getattr(self.errors, name) for name in names))
        return product

    def _sums_of(self, names: Names) -> Sums:
        if self.errors.is_never_negative:
            names = tuple("actual" if name == "amount" else name for name in names)
        if names not in self._sums:
            self._sums[names] = (
                self._from_atoms(names) if self._by_atom else self.sums(self._rows(names))
            )
        return self._sums[names]

    def _from_atoms(self, names: Names) -> Sums:
        if names not in self.errors.by_atom:
            self.errors.by_atom[names] = self._atoms.sums(self._rows(names))
        codes = self.grouping.codes.take(self.errors.atoms.rows)
        return self.errors.by_atom[names].map(partial(sum_by, codes, size=len(self.grouping)))

    @cached_property
    def _atoms(self) -> Tallies[Amounts]:
        codes, rows = self.errors.atoms
        return Tallies(self.cases, Grouping(codes, [{}] * len(rows), ()))
