"""A regression's errors, summed by group."""

from functools import cached_property

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.regression.errors import errors_of
from report_gen.cases import Amounts
from report_gen.stats.arrays import Floats, Ints, divide
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.sums import Sums

Names = tuple[str, ...]
"""The product of these arrays of `Errors`."""


class AmountTallies(Tallies[Amounts]):
    """Means are asked for by name."""

    def __init__(self, cases: Amounts, grouping: Grouping) -> None:
        super().__init__(cases, grouping)
        self.errors = errors_of(cases)
        self._totals: dict[Names, Floats] = {}
        self._means: dict[Names, Mean] = {}

    def mean(self, *names: str) -> Mean:
        if names not in self._means:
            self._means[names] = self.mean_from(self._sums_of(names))
        return self._means[names]

    def rest(self, name: str, parents: Ints) -> Mean:
        return self.rest_from(self._sums_of((name,)), parents)

    def mean_less(self, first: Names, factor: Floats, second: Names) -> Mean:
        """The mean of `first` less a multiple of `second`, with a `factor` for each group."""
        a, b, factor = self._sums_of(first), self._sums_of(second), self._in_columns(factor)
        squares = a.squares - 2 * factor * self._total(first + second) + factor**2 * b.squares
        return self.mean_from(Sums(a.total - factor * b.total, np.maximum(squares, 0), a.n))

    def average(self, values: Floats) -> Floats:
        """Each group's weighted mean, without the evidence for it."""
        return divide(self._groups.sum(self.cases.mass, values), self.mass)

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

    def _sums_of(self, names: Names) -> Sums:
        if names == ("is_over",):
            return Sums(self._total(names), self._total(names), self._sum_of_ones, is_share=True)
        return Sums(self._total(names), self._total(names + names), self._sum_of_ones)

    def _total(self, names: Names) -> Floats:
        if self.errors.is_never_negative:
            names = tuple("actual" if name == "amount" else name for name in names)
        if names not in self._totals:
            self._totals[names] = self._sum(lambda: [getattr(self.errors, n) for n in names], names)
        return self._totals[names]
