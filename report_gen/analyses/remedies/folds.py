"""Folds for cross-fitting: the same whatever the order of the rows, with clusters whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from report_gen.analyses.core.split_half import AnyCases, seed_of, settled_order
from report_gen.stats.arrays import Flags, Ints, compact, pick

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
        values = today.copy()
        for fitting, held in self:
            values[held] = fit_and_apply(fitting, held)
        return values


def deal(cases: AnyCases, strata: Ints | None = None) -> Folds[AnyCases]:
    """Assigns the cases to folds, and thins a large table.

    `strata` keep rare kinds of row, such as positives or a small group, from being thinned.
    """
    order = settled_order(cases)
    kinds = np.zeros(len(cases), np.int8) if strata is None else strata.take(order)
    picked, factors = [], []
    for kind in np.flatnonzero(np.bincount(kinds)):
        places = np.flatnonzero(kinds == kind)
        through = np.cumsum(pick(cases.count, order.take(places)), dtype=np.int64)
        kept = min(int(through[-1]), MOST_PER_STRATUM)
        factors.append(np.full(kept, through[-1] / kept))
        picked.append(places.take(np.searchsorted(through, (np.arange(kept) + 0.5) * factors[-1])))
    places, factor = np.concatenate(picked), np.concatenate(factors)
    in_order = np.argsort(places, kind="stable")
    rows = order.take(places.take(in_order))
    sample = replace(cases.take(rows), count=np.broadcast_to(np.int64(1), len(rows)))
    if factor.max() > 1:
        weight = factor.take(in_order) * (1 if sample.weight is None else sample.weight)
        sample = replace(sample, weight=weight)
    # Another stream than that of the two halves, which have the same seed.
    random = np.random.default_rng([seed_of(sample), FOLDS])
    if sample.cluster is None:
        return Folds(sample, rows, random.permutation(len(rows)) % FOLDS)
    used, codes = compact(sample.cluster.codes, len(sample.cluster.values))
    return Folds(sample, rows, (random.permutation(len(used)) % FOLDS).take(codes))
