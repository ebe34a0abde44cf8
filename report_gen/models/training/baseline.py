"""The built-in model: a logistic or, for amounts, a linear regression on every sensible column."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from report_gen.cases import Classes, Numeric, Outcome
from report_gen.models.model import Model
from report_gen.results.questions.refits import Unused

_FEW_VALUES = 20
_NAMED_AS_ID = re.compile(
    r"(?i:^(id|uuid|guid)[\W_]|(^|[\W_])(id|uuid|guid)$|^(index|row_?number|unnamed: \d+)$)"
    r"|[a-z](Id|ID)$"
)


def unused_columns(table: pd.DataFrame, named: Mapping[str, Unused]) -> dict[str, Unused]:
    """Chosen without a look at the outcome, so the audited rows may take part."""
    reasons = {name: named.get(name) or _why_unused(name, table[name]) for name in table.columns}
    return {name: reason for name, reason in reasons.items() if reason}


def encoded(table: pd.DataFrame, outcome: Outcome) -> tuple[pd.DataFrame, Model]:
    """The table as floats, dates and categories, and the unfitted model."""
    numbers = [name for name in table.columns if table[name].dtype.kind in "iufM"]
    categories = [name for name in table.columns if name not in numbers]
    fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    commonest = SimpleImputer(strategy="most_frequent", keep_empty_features=True)
    prepare = make_column_transformer(
        (make_pipeline(fill, StandardScaler()), numbers),
        (make_pipeline(commonest, OneHotEncoder(handle_unknown="ignore")), categories),
    )
    typed = pd.DataFrame({name: _typed(table[name]) for name in table.columns})
    features = tuple(table.columns)
    if isinstance(outcome, Numeric):
        return typed, Model(make_pipeline(prepare, Ridge()), features, form="codes")
    labels = outcome.labels if isinstance(outcome, Classes) else ()
    pipeline = make_pipeline(prepare, LogisticRegression(max_iter=1000))
    return typed, Model(pipeline, features, tuple(range(len(labels) or 2)), labels, form="codes")


def _typed(values: "pd.Series[Any]") -> "pd.Series[Any]":
    if values.dtype.kind == "M":
        return values
    if values.dtype.kind in "iuf":
        return values.astype(float).replace([np.inf, -np.inf], np.nan)
    codes, labels = pd.factorize(values, sort=True)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(list(labels))), values.index)


def _why_unused(name: str, values: "pd.Series[Any]") -> Unused | None:
    known = values.dropna()
    distinct = known.nunique()
    is_number = values.dtype.kind in "iuf"
    # A number that is either there or blank still tells something; a category is filled in.
    if distinct + (is_number and 0 < len(known) < len(values)) < 2:
        return "constant"
    if values.dtype.kind == "M":
        return "date"
    if distinct <= _FEW_VALUES:
        return None
    if is_number:
        whole = distinct == len(known) and bool((known % 1 == 0).all())
        numbers_rows = whole and known.max() - known.min() < 2 * distinct
    else:
        numbers_rows = distinct > len(known) / 2
    return "identifier" if numbers_rows or _NAMED_AS_ID.search(name) else None
