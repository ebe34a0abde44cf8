"""Rows of several files as one table, with one row a case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from report_gen.cases import Binary, Classes, Column, Keys, Numeric, Outcome, Rows, array_of
from report_gen.stats.arrays import Ints

MOST_REPEATED = 5_000_000
"""Counted rows are written out, as not every pipeline takes weights. This many more fit memory."""


def features_of(rows: Rows) -> pd.DataFrame:
    assert rows.features is not None
    return rows.features


def outcomes_of(rows: Rows) -> Any:
    """The rows' outcomes, as flags, amounts or the codes of classes."""
    assert rows.outcome is not None
    return array_of(rows.outcome)


def can_expand(*parts: Rows) -> bool:
    return sum(int(part.count.sum()) - len(part) for part in parts) <= MOST_REPEATED


def case_rows(rows: Rows) -> Ints:
    """Each row's number, as often as its count says."""
    return np.repeat(np.arange(len(rows)), rows.count)


def expanded(rows: Rows) -> Rows:
    cases = case_rows(rows)
    if len(cases) == len(rows):
        return rows
    return replace(rows.take(cases), count=np.ones(len(cases), np.int64))


def pooled(train: Rows, audited: Rows) -> Rows:
    """The training rows, then the audited ones, with the columns that both have.

    Several classes must have the same labels in both.
    """
    trained = {column.name: column for column in train.groups}
    cluster = None
    if train.cluster and audited.cluster:
        cluster = joined_keys(train.cluster, audited.cluster)
    weight = None
    if train.weight is not None and audited.weight is not None:
        weight = np.concatenate([train.weight, audited.weight])
    return Rows(
        outcome=_joined_outcomes(train, audited),
        weight=weight,
        count=np.concatenate([train.count, audited.count]),
        groups=tuple(_joined(trained[c.name], c) for c in audited.groups if c.name in trained),
        cluster=cluster,
        features=stacked([features_of(train), features_of(audited)]),
    )


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Categories stay categories, since a model may pick its columns by their type."""
    table = pd.concat(tables, ignore_index=True)
    was_category = tables[0].select_dtypes("category").columns
    return table.astype(dict.fromkeys(was_category, "category"))


def joined_keys(first: Keys, second: Keys) -> Keys:
    parts = [keys.values.cast(pa.large_string()) for keys in (first, second)]
    values = pc.unique(pa.concat_arrays(parts)).sort()
    places = [np.asarray(pc.index_in(part, values)) for part in parts]
    return Keys(np.concatenate([places[0][first.codes], places[1][second.codes]]), values)


def value_codes(values: "pd.Series[Any]") -> Ints:
    """Equal for equal values and rising with them; blanks come last."""
    if values.dtype == object:
        values = values.astype(str).where(values.notna())
    codes, distinct = pd.factorize(values, sort=True)
    return np.where(codes < 0, len(distinct), codes)


def _joined_outcomes(train: Rows, audited: Rows) -> Outcome:
    values = np.concatenate([outcomes_of(train), outcomes_of(audited)])
    if isinstance(audited.outcome, Classes):
        return Classes(values, audited.outcome.labels)
    return Numeric(values) if isinstance(audited.outcome, Numeric) else Binary(values)


def _joined(train: Column, audited: Column) -> Column:
    """The audited labels keep their codes."""
    labels = tuple(dict.fromkeys(audited.labels + train.labels))
    places = {label: place for place, label in enumerate(labels)}
    recoded = np.array([places[label] for label in train.labels])[train.codes]
    return Column(audited.name, np.concatenate([recoded, audited.codes]), labels)
