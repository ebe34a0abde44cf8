"""Folds for cross-fitting: the same whatever the order of the rows, with clusters whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from report_gen.analyses.core.split_half import AnyCases, seed_of
from report_gen.analyses.core.thinning import thinned
from report_gen.stats.arrays import Flags, Ints, compact

FOLDS = 5
MOST_PER_STRATUM = 20_000
"""A larger stratum is thinned to this and weighted up, so the cost stops growing with the table."""


@dataclass(frozen=True)
class Folds(Generic[AnyCases]):
    cases: AnyCases
    """One row for each case, in the order of the audited ones."""
    rows: Ints
    """Where each is among the audited rows."""
    fold: Ints

    def __iter__(self) -> Iterator[tuple[Flags, Ints]]:
        """Which rows to fit on, and the places of those that are held back."""
        for fold in range(FOLDS):
            if (held := self.fold == fold).any() and not held.all():
                yield ~held, np.flatnonzero(held)

    def cross_fit(
        self, fit_and_apply: Callable[[Flags, Ints], NDArray[Any]], today: NDArray[Any]
    ) -> NDArray[Any]:
        """Each row's value from a fit without it. With a single cluster it stays as `today`."""
        values = today.copy(order="K")
        for fitting, held in self:
            values[held] = fit_and_apply(fitting, held)
        return values


def deal(cases: AnyCases, strata: Ints | None = None) -> Folds[AnyCases]:
    """Assigns the cases to folds, and thins a large table.

    `strata` keep rare kinds of row, such as positives or a small group, from being thinned.
    """
    strata = np.zeros(len(cases), np.int8) if strata is None else strata
    sample, rows = thinned(cases, strata, lambda sizes: MOST_PER_STRATUM)
    # Another stream than that of the two halves, which have the same seed.
    random = np.random.default_rng([seed_of(sample), FOLDS])
    if sample.cluster is None:
        return Folds(sample, rows, random.permutation(len(rows)) % FOLDS)
    used, codes = compact(sample.cluster.codes, len(sample.cluster.values))
    return Folds(sample, rows, (random.permutation(len(used)) % FOLDS).take(codes))
