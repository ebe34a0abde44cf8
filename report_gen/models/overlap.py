"""Did the model see these rows in training? Equal rows alone do not say: some are coincidences."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import ensemble, tree
from sklearn.pipeline import Pipeline

from report_gen.cases import Keys, Rows
from report_gen.models.model import Model
from report_gen.models.training.pooling import (
    features_of,
    joined_keys,
    outcomes_of,
    stacked,
    value_codes,
)
from report_gen.stats.arrays import Flags, Floats, Ints, sum_by
from report_gen.stats.significance import fisher

BEYOND_CHANCE = 1e-4
_FINEST_FEATURES = 3
_DROPPED = 10
_FEWEST_LONE_LEAVES = 100
_TREES_TRIED = 30
_TREES = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
)


class Overlap(NamedTuple):
    cases: int
    established: bool = False
    by_id: bool = False


def overlap(train: Rows, rows: Rows, *, ids_recur: bool = False) -> Overlap:
    """The evidence that these rows were among the training rows.

    `ids_recur` where one identifier can be a new case each month.
    """
    columns = _columns(stacked([features_of(train), features_of(rows)]))
    columns += _columns(pd.DataFrame(np.concatenate([outcomes_of(train), outcomes_of(rows)])))
    pattern, n = _patterns(columns), len(train)
    if train.identity and rows.identity:
        ids = joined_keys(train.identity, rows.identity).codes
        ids = _patterns([ids, pattern]) if ids_recur else ids
        if same := int(rows.count[np.isin(ids[n:], ids[:n])].sum()):
            return Overlap(same, established=True, by_id=True)
    trained = sum_by(pattern[:n], train.count, pattern.max() + 1)
    tested = sum_by(pattern[n:], rows.count, len(trained))
    matches = tested[trained > 0].sum()
    if not matches:
        return Overlap(0)
    # How common each row's values are in training, the finest feature first.
    shares = [sum_by(c[:n], train.count, c.max() + 1)[c[n:]] / trained.sum() for c in columns]
    shares = [shares[i] for i in np.argsort([-c.max() for c in columns], kind="stable")]
    established = (
        np.array_equal(trained, tested)
        or _more_than_chance(trained, tested, shares, rows.count)
        or _too_fine_for_chance(trained, tested, shares, trained[pattern[n:]] > 0)
    )
    return Overlap(int(matches), established)


def shared_keys(train: Keys | None, audited: Keys | None) -> int:
    if train is None or audited is None:
        return 0
    codes, n = joined_keys(train, audited).codes, len(train.codes)
    return len(np.intersect1d(codes[:n], codes[n:]))


def memorised(model: Model, rows: Rows) -> bool:
    """Unpruned trees betray their training rows even where these are not given.

    Many of their leaves hold a single training row. New rows, in like numbers, leave a good part
    of those leaves empty; the training rows reach every one.
    """
    estimator = model.estimator
    steps = estimator[:-1] if isinstance(estimator, Pipeline) and len(estimator) > 1 else None
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if not isinstance(last, _TREES):
        return False
    trees = [each.tree_ for each in getattr(last, "estimators_", [last])[:_TREES_TRIED]]
    lone = [np.flatnonzero(each.n_node_samples == 1) for each in trees]
    if sum(map(len, lone)) < _FEWEST_LONE_LEAVES or len(rows) > 3 * trees[0].n_node_samples[0]:
        return False
    if _patterns(_columns(features_of(rows))).max() < 0.9 * len(rows):
        return False  # coarse features: new rows repeat the training rows by chance
    inputs = model.inputs(features_of(rows))
    reached = last.apply(inputs if steps is None else steps.transform(inputs))
    per_tree = reached.reshape(len(rows), -1).T
    return all(np.isin(leaves, ends).all() for leaves, ends in zip(lone, per_tree, strict=False))


def _more_than_chance(trained: Floats, tested: Floats, shares: list[Floats], count: Ints) -> bool:
    """A new case has a twin in training about as often as a training case has one (Good-Turing)."""
    n, m, matches = trained.sum(), tested.sum(), tested[trained > 0].sum()
    if_unrelated = np.average(-np.expm1(-n * np.prod(shares, axis=0)), weights=count)
    chance = max(trained[trained > 1].sum() / n, if_unrelated)
    repeated = tested[tested > 1].sum() / m
    if trained.max() == 1:
        # Repeats may have been dropped before training, from a table of any size.
        repeated = 1 - (1 - repeated) ** max(_DROPPED * n / m, 1)
    chance = max(chance, repeated)
    allowed = min(2 * chance, (1 + chance) / 2)  # the two files need not be drawn alike
    p = fisher(*np.array([[matches], [m], [allowed * n], [n]]))[0]
    return bool(matches > allowed * m and p < BEYOND_CHANCE)


def _too_fine_for_chance(
    trained: Floats, tested: Floats, shares: list[Floats], matched: Flags
) -> bool:
    """Where no training row repeats and several features are fine-grained, one match is enough."""
    if trained.max() > 1:
        return False
    rarest = np.prod(shares[:_FINEST_FEATURES], axis=0)[matched].min()
    return bool(rarest * trained.sum() * tested.sum() < 0.01)


def _columns(table: pd.DataFrame) -> list[Ints]:
    """Decimals are compared in single precision, as saving a file can move their last digits."""
    with np.errstate(over="ignore"):
        return [
            value_codes(values.astype(np.float32) if values.dtype.kind == "f" else values)
            for _, values in table.items()
        ]


def _patterns(columns: list[Ints]) -> Ints:
    pattern = np.zeros(len(columns[0]), np.int64)
    for codes in columns:
        pattern = pd.factorize(pattern * (int(codes.max()) + 1) + codes)[0]
    return pattern
