"""Does one feature alone all but give the outcome away? It is often filled in afterwards."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from report_gen.cases import Rows, positives_in
from report_gen.models.pooling import features_of, value_codes
from report_gen.results.refits import Leak
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, Ints, divide, sum_by

GIVES_AWAY = 0.95
_LOWEST_PLAUSIBLE = 0.9


def leaks(rows: Rows) -> tuple[Leak, ...]:
    """The worst first."""
    yes, no = rows.count * positives_in(rows), rows.count * ~positives_in(rows)
    positives, negatives = np.array([yes.sum()], float), np.array([no.sum()], float)
    found = []
    for name, values in features_of(rows).items():
        auc = np.array([max(_aucs(values, yes, no))])
        if auc[0] >= GIVES_AWAY:
            low, high = ranges.auc_range(auc, positives, negatives, np.ones(1))
            if low[0] >= _LOWEST_PLAUSIBLE:
                found.append(Leak(str(name), float(auc[0]), float(low[0]), float(high[0])))
    return tuple(sorted(found, key=lambda leak: -leak.auc))


def _aucs(values: "pd.Series[Any]", yes: Ints, no: Ints) -> Iterator[float]:
    """Ranking by the value itself, and by the outcomes of each value, a blank being one."""
    codes = value_codes(values)
    positives, negatives = sum_by(codes, yes, 0), sum_by(codes, no, 0)
    if values.dtype.kind in "iufM":
        auc = _auc(positives, negatives)
        yield max(auc, 1 - auc)
    # A rare value would seem to predict its own few cases, so those count as one.
    size = positives + negatives
    common = size >= max(10, 3 * size.sum() / min(positives.sum(), negatives.sum()))
    positives, negatives = (np.append(x[common], x[~common].sum()) for x in (positives, negatives))
    order = np.argsort(divide(positives, positives + negatives, 0))
    yield _auc(positives[order], negatives[order])


def _auc(positives: Floats, negatives: Floats) -> float:
    """From the counts at each value, lowest first."""
    beaten = np.cumsum(negatives) - negatives / 2
    return float(positives @ beaten / (positives.sum() * negatives.sum()))
