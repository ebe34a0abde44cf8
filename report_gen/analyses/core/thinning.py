"""An even part of a large table, weighted to stand for it, whatever the order of its rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from report_gen.analyses.core.split_half import AnyCases, settled_order
from report_gen.stats.arrays import Ints, divide, is_all_ones, pick, sum_by

_KEPT_IN_ALL, _FEWEST_KEPT = 25_000, 100


def thinned(
    cases: AnyCases, strata: Ints, most: Callable[[Ints], Ints | int]
) -> tuple[AnyCases, Ints]:
    """Cases at even steps through each stratum, one to a row, and their places among the rows.

    `most` is given the strata's sizes, and says how many cases to keep of each.
    """
    order = settled_order(cases)
    kinds = strata if order is None else strata.take(order)
    by_kind = np.argsort(kinds, kind="stable")
    sizes = sum_by(strata, cases.count, 0).astype(np.int64)
    kept = np.minimum(sizes, most(sizes))
    factor = np.repeat(divide(sizes, kept, 1), kept)
    step = np.arange(len(factor)) - np.repeat(np.cumsum(kept) - kept, kept)
    case = np.ceil((step + 0.5) * factor).astype(np.int64)
    case += np.repeat(np.cumsum(sizes) - sizes, kept)
    if is_all_ones(cases.count):
        places = by_kind.take(case - 1)
    else:
        count = pick(cases.count, by_kind if order is None else order.take(by_kind))
        places = by_kind.take(np.searchsorted(np.cumsum(count, dtype=np.int64), case))
    in_order = np.argsort(places, kind="stable")
    rows = places.take(in_order) if order is None else order.take(places.take(in_order))
    sample = replace(cases.take(rows), count=np.broadcast_to(np.int64(1), len(rows)))
    if factor.max() > 1:
        weight = factor.take(in_order) * (1 if sample.weight is None else sample.weight)
        sample = replace(sample, weight=weight)
    return sample, rows


def in_proportion(cases: AnyCases, strata: Ints) -> tuple[AnyCases, Ints] | None:
    """About 25,000 cases, and at least 100 of each stratum. None where that saves too little."""

    def most(sizes: Ints) -> Ints:
        return np.asarray(np.maximum(sizes * _KEPT_IN_ALL // sizes.sum(), _FEWEST_KEPT))

    sizes = sum_by(strata, cases.count, 0).astype(np.int64)
    pays = 2 * np.minimum(sizes, most(sizes)).sum() < len(cases)
    return thinned(cases, strata, most) if pays else None
