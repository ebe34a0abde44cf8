"""Does one feature alone all but give the outcome away? It is often filled in afterwards."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from report_gen.cases import Numeric, Rows
from report_gen.models.training.pooling import features_of, outcomes_of, value_codes
from report_gen.results.questions.refits import Leak
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, Ints, divide, sum_by

GIVES_AWAY = 0.95
_LOWEST_PLAUSIBLE = 0.9
FOLLOWS_CLOSELY = 0.99
"""Higher than for an AUC, as last year's amount rightly correlates at 0.97 with this year's."""
_LOWEST_CORRELATION = 0.98
_COMMON = 10


def leaks(rows: Rows) -> tuple[Leak, ...]:
    """The worst first."""
    find = _of_amounts if isinstance(rows.outcome, Numeric) else _of_classes
    return tuple(sorted(find(rows), key=lambda leak: -(leak.auc or leak.correlation or 0)))


def _of_classes(rows: Rows) -> Iterator[Leak]:
    """Each class is ranked against the rest, and counts as often as it occurs."""
    outcomes = outcomes_of(rows).astype(np.intp)
    sizes = sum_by(outcomes, rows.count, 0)
    if len(classes := np.flatnonzero(sizes)) < 2:
        return
    classes = classes[1:] if len(classes) == 2 else classes
    sides = np.array([sizes.max()]), np.array([sizes.sum() - sizes.max()])
    for name, values in features_of(rows).items():
        codes = value_codes(values)
        aucs = [max(_aucs(codes, _is_ordered(values), rows, outcomes == c)) for c in classes]
        auc = float(np.average(aucs, weights=sizes[classes]))
        if auc >= GIVES_AWAY:
            (low,), (high,) = ranges.auc_range(np.array([auc]), *sides, np.ones(1))
            if low >= _LOWEST_PLAUSIBLE:
                yield Leak(feature=str(name), auc=auc, low=float(low), high=float(high))


def _aucs(codes: Ints, ordered: bool, rows: Rows, positive: Any) -> Iterator[float]:
    """Ranking by the value itself, and by the outcomes of each value, a blank being one."""
    positives, negatives = (sum_by(codes, rows.mass * side, 0) for side in (positive, ~positive))
    if ordered:
        auc = _auc(positives, negatives)
        yield max(auc, 1 - auc)
    # A rare value would seem to predict its own few cases, so those count as one.
    size, cases = sum_by(codes, rows.count, 0), int(rows.count.sum())
    fewest = min(own := int(rows.count @ positive), cases - own)
    common = size >= max(_COMMON, 3 * cases / fewest)
    positives, negatives = (np.append(x[common], x[~common].sum()) for x in (positives, negatives))
    order = np.argsort(divide(positives, positives + negatives, 0))
    yield _auc(positives[order], negatives[order])


def _auc(positives: Floats, negatives: Floats) -> float:
    """From the counts at each value, lowest first."""
    beaten = np.cumsum(negatives) - negatives / 2
    return float(positives @ beaten / (positives.sum() * negatives.sum()))


def _of_amounts(rows: Rows) -> Iterator[Leak]:
    """By the correlation of the outcome's ranks with the feature's, or with each value's mean."""
    mass, cases = rows.mass.astype(float), int(rows.count.sum())
    outcome = _centred_ranks(value_codes(pd.Series(outcomes_of(rows))), mass)
    margin = ranges.Z / np.sqrt(max(cases - 3, 1))
    for name, values in features_of(rows).items():
        codes = value_codes(values)
        pooled = np.where(sum_by(codes, rows.count, 0)[codes] >= _COMMON, codes + 1, 0)
        fits = [divide(sum_by(pooled, mass * outcome, 0), sum_by(pooled, mass, 0), 0)[pooled]]
        fits += [_centred_ranks(codes, mass)] if _is_ordered(values) else []
        found = max(_correlation(fit, outcome, mass) for fit in fits)
        low, high = np.tanh(np.arctanh(min(found, 1 - 1e-12)) + np.array([-margin, margin]))
        if found >= FOLLOWS_CLOSELY and low >= _LOWEST_CORRELATION:
            yield Leak(
                feature=str(name), correlation=found, low=float(low), high=max(float(high), found)
            )


def _centred_ranks(codes: Ints, mass: Floats) -> Floats:
    at_value = sum_by(codes, mass, 0) / mass.sum()
    ranks: Floats = (np.cumsum(at_value) - at_value / 2 - 0.5)[codes]
    return ranks


def _correlation(first: Floats, second: Floats, mass: Floats) -> float:
    """Its size, for two columns with a mean of zero."""
    spread = np.sqrt((mass @ first**2) * (mass @ second**2))
    return min(float(abs(mass @ (first * second)) / spread), 1.0) if spread > 0 else 0.0


def _is_ordered(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iufM"
