"""Splits that keep the mix of outcomes, keep clusters whole, and ignore the order of the file."""

import math

import numpy as np
from sklearn.model_selection import train_test_split

from report_gen.cases import Binary, Numeric, Rows, array_of
from report_gen.models.training.pooling import features_of, outcomes_of, value_codes
from report_gen.stats.arrays import Flags, Ints, compact

HELD_OUT = 0.25


class Splitter:
    """Without clusters, a split is `train_test_split` of the sorted rows. Counts must be 1."""

    def __init__(self, rows: Rows, share: float) -> None:
        self._order = _content_order(rows)
        outcomes = outcomes_of(rows)[self._order]
        self._strata = outcomes * (not isinstance(rows.outcome, Numeric))
        self._unit: Ints | None = None
        if rows.cluster is not None:
            _, self._unit = compact(rows.cluster.codes[self._order], len(rows.cluster.values))
            rates = np.bincount(self._unit, outcomes) / np.bincount(self._unit)
            self._strata = (rates > outcomes.mean()) & isinstance(rows.outcome, Binary)
        # A class of one case cannot be on both sides, so it is dealt with the commonest.
        _, strata, sizes = np.unique(self._strata, return_inverse=True, return_counts=True)
        self._strata = np.where(sizes[strata] > 1, strata, sizes.argmax())
        units = len(self._strata)
        self._tested = min(max(math.ceil(round(share * units, 6)), 1), units - 1)

    def split(self, seed: int) -> tuple[Ints, Ints]:
        """The rows to train on, and those to test on."""
        units = len(self._strata)
        if units < 2:
            return self._order, self._order[:0]
        can_stratify = 1 < len(np.unique(self._strata)) <= min(self._tested, units - self._tested)
        train, test = train_test_split(
            np.arange(units),
            test_size=self._tested,
            stratify=self._strata if can_stratify else None,
            random_state=seed,
        )
        if self._unit is None:
            return self._order[train], self._order[test]
        tested = np.isin(self._unit, test)
        return self._order[~tested], self._order[tested]


def unseen_earlier(earlier: Rows, train: Rows, audited: Rows) -> Flags:
    """The rows of earlier months that a baseline fitted on this month may be judged on.

    Clusters absent from this month are drawn at the same rate as the audited ones. With all of
    them, the history would be mostly of customers who left.
    """
    keys = [rows.cluster or rows.identity for rows in (earlier, train, audited)]
    before, trained, tested = keys
    if not (before and trained and tested and np.isin(before.codes, trained.codes).any()):
        return np.ones(len(earlier), bool)
    held_out = np.random.default_rng(0).random(len(before.values)) < HELD_OUT
    held_out[tested.codes] = True
    held_out[trained.codes] = False
    return held_out[before.codes]


def _content_order(rows: Rows) -> Ints:
    """By each feature in turn, then the outcome, then whatever else tells rows apart."""
    keys = [value_codes(values) for _, values in features_of(rows).items()]
    columns = [array_of(part) for _, part in rows.parts()]
    return np.lexsort([*keys, *(column for column in columns if column.ndim == 1)][::-1])
