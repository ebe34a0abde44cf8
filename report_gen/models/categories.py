"""Text reaches a model as it learnt it: as text, as a pandas category, or as missing.

A text file keeps no types, and `pandas.read_csv` takes `None` or `NA` for missing unless it is told
otherwise. So the model itself is asked which way it learnt each value.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from report_gen.errors import DataError
from report_gen.models import anatomy, boosters
from report_gen.stats.arrays import Floats

_NEVER_SEEN = "\u2400never seen"
_PROBED_ROWS = 1000
_OFTEN_A_CATEGORY = ("None", "NA", "N/A", "n/a", "null", "NULL", "nan", "NaN")


def text_features(estimator: Any) -> set[str]:
    """The inputs that it learnt as text, so that a file's `007` does not reach it as 7."""
    found = {name for name, values in vocabularies(estimator).items() if _has_text(values)}
    found.update(boosters.hashed_features(estimator))
    for part in anatomy.parts(estimator):
        if not boosters.category_types(part):  # which are numbers is settled with the table
            found.update(_input_name(n, estimator) for n in boosters.unordered_categories(part))
    for part, names in _named_parts(estimator):
        fills = zip(names, vars(part).get("statistics_", ()), strict=False)
        found.update(name for name, fill in fills if isinstance(fill, str))
    return found


def vocabularies(estimator: Any, texts: Collection[str] = ()) -> dict[str, set[Any]]:
    """The values that it learnt of each feature, where it lists them."""
    found: dict[str, set[Any]] = {}
    for part, names in _named_parts(estimator):
        learnt = vars(part).get("categories_", ())
        lists = dict(zip(names, learnt, strict=False)) if isinstance(learnt, list) else {}
        types = _booster_types(part, estimator, texts)
        lists |= {n: t.categories for n, t in types.items() if t.categories is not None}
        for name, values in lists.items():
            found.setdefault(name, set()).update(values)
    return found


def category_types(
    estimator: Any, table: pd.DataFrame, train: pd.DataFrame | None
) -> boosters.Categories:
    """The features that it wants as pandas categories, with those that it learnt in their order."""
    found: boosters.Categories = {}
    for part, names in _named_parts(estimator):
        if (marks := vars(part).get("is_categorical_")) is not None:
            found |= dict.fromkeys(compress(names, marks), pd.CategoricalDtype([]))
        found |= _booster_types(part, estimator, _text_columns(table))
    return {
        name: _unlisted(name, table, train) if kind.categories is None else kind
        for name, kind in found.items()
        if name in table
    }


def with_categories(table: pd.DataFrame, types: boosters.Categories) -> pd.DataFrame:
    """New values come after those learnt, and are left for the model to accept or refuse."""
    for name, kind in types.items():
        values, known = table[name].astype(object), kind.categories
        if len(known) and not _has_text(known):
            by_text = {str(label): label for label in known}
            values = values.replace({text: by_text[text] for text in set(values) & set(by_text)})
        new = pd.Index(values[~values.isin(known)].dropna().unique()).infer_objects()
        categories = known.append(new) if len(known) and len(new) else new if len(new) else known
        table[name] = values.astype(pd.CategoricalDtype(categories, bool(kind.ordered)))
    return table


def missing_spellings(
    estimator: Any,
    tables: Sequence[pd.DataFrame],
    marks: Collection[str],
    score: Callable[[pd.DataFrame], Floats],
) -> dict[str, set[str]]:
    """For each text feature, those of `marks` in `tables` that the model learnt as missing.

    An empty cell is the mark "". Where the model lists no values, `score` shows which it knows.
    """
    table = pd.concat(tables, ignore_index=True)
    texts = _text_columns(table)
    learnt, hashed = vocabularies(estimator, texts), boosters.hashed_features(estimator)
    found, unlisted = {}, []
    for name in map(str, table.columns):
        if name in texts or _has_text(learnt.get(name, ())):
            table[name] = values = table[name].astype(object).fillna("")
            present = set(values[values.isin(marks)])
            # CatBoost refuses NaN in a category, so it learnt every value as text.
            found[name] = set() if name in hashed else present - learnt.get(name, set())
            unlisted += [] if name in learnt else [(name, mark) for mark in sorted(found[name])]
    # The empty cell is tried first, as a model that cannot take NaN would fail on every probe.
    for name, mark in sorted(unlisted, key=lambda pair: pair[1]):
        rows = with_missing(table[table[name] == mark].head(_PROBED_ROWS), found)
        if _knows_as_text(rows, name, mark, score):
            found[name].remove(mark)
    return found


def with_missing(table: pd.DataFrame, spellings: dict[str, set[str]]) -> pd.DataFrame:
    """Each feature's `spellings` become NaN, and any other empty cell is an empty text."""
    table = table.copy(deep=False)
    for name, marks in spellings.items():
        values = table[name].astype(object).fillna("")
        table[name] = values.mask(values.isin(marks))
    return table


def _knows_as_text(
    rows: pd.DataFrame, name: str, mark: str, score: Callable[[pd.DataFrame], Floats]
) -> bool:
    """It takes the mark, and either tells it from a new text or cannot take NaN."""

    def scores(value: Any) -> Floats | None:
        try:
            return score(rows.assign(**{name: pd.Series(value, rows.index, object)}))
        except DataError:
            return None

    written, new = scores(mark), scores(_NEVER_SEEN)
    if written is None:
        return False
    return new is None or not np.array_equal(written, new) or scores(np.nan) is None


def _unlisted(name: str, table: pd.DataFrame, train: pd.DataFrame | None) -> pd.CategoricalDtype:
    """The model knows its categories by position alone, which one absent value would shift."""
    for source in (table, train):
        if source is not None and isinstance(kind := source[name].dtype, pd.CategoricalDtype):
            return kind
    learnt = None if train is None else train[name].astype("category").cat.categories
    # Nothing shows whether a `None` in a text file was one of them.
    if learnt is None or learnt.isin(_OFTEN_A_CATEGORY).any():
        raise DataError(
            f"The model takes {name!r} as a category, and does not store which categories it "
            "learnt. Give its training rows with --train, as Parquet if they hold a mark such as "
            "None or NA, or retrain it with XGBoost 3.1 or later."
        )
    return pd.CategoricalDtype(learnt)


def _named_parts(estimator: Any) -> Iterator[tuple[Any, Sequence[str]]]:
    """Each part with the names of its inputs, which a pipeline's later steps may not keep."""
    handed: dict[int, Sequence[str]] = {}
    for part in anatomy.parts(estimator):
        names = vars(part).get("feature_names_in_", handed.get(id(part), ()))
        yield part, [_input_name(str(name), estimator) for name in names]
        if isinstance(part, Pipeline):
            for place in range(1, len(part)):
                try:
                    handed[id(part[place])] = part[:place].get_feature_names_out()
                except Exception:  # not fitted, or a step that names no outputs
                    break


def _booster_types(part: Any, estimator: Any, texts: Collection[str]) -> boosters.Categories:
    inputs = {name: _input_name(name, estimator) for name in boosters.feature_names(part) or ()}
    types = boosters.category_types(part, [name for name in inputs if inputs[name] in texts])
    return {inputs[name]: kind for name, kind in types.items()}


def _input_name(name: str, estimator: Any) -> str:
    """A `ColumnTransformer` puts its step's name in front, and LightGBM writes spaces as `_`."""
    if "_" not in name:
        return name
    features = anatomy.feature_names(estimator) or ()
    known = {each.replace(" ", "_"): each for each in features} | {each: each for each in features}
    while name not in known and "__" in name:
        name = name.partition("__")[2]
    return known.get(name, name)


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [str(name) for name, values in table.items() if _has_text(values.dropna().head(1))]


def _has_text(values: Any) -> bool:
    return any(isinstance(value, str) for value in values)
