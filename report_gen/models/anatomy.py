"""What a fitted estimator tells about itself. Nothing here changes it."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


def last_step(estimator: Any) -> Any:
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def feature_names(estimator: Any) -> tuple[str, ...] | None:
    names = getattr(estimator, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def text_features(estimator: Any) -> set[str]:
    """The inputs that it learnt as text, so that a file's `007` does not reach it as 7."""
    found = set()
    for part in _parts(estimator):
        learnt = vars(part).get("categories_", vars(part).get("statistics_", ()))
        for name, values in zip(vars(part).get("feature_names_in_", ()), learnt, strict=False):
            if isinstance(values[0] if getattr(values, "ndim", 0) else values, str):
                found.add(str(name))
    return found


def category_features(estimator: Any) -> tuple[str, ...]:
    """Gradient boosting tells categories by their type, which a CSV file does not keep."""
    marks = getattr(estimator, "is_categorical_", None)
    names = feature_names(estimator) or ()
    return () if marks is None else tuple(compress(names, marks))


def refit_obstacle(estimator: Any) -> str | None:
    # Their clones keep what they learnt, and would be tested on their own training rows.
    if any(isinstance(part, FrozenEstimator) or _is_prefit(part) for part in _parts(estimator)):
        return "frozen"
    try:
        clone(estimator)
    except Exception:  # a model of the user's own can raise anything
        return "cannot-clone"
    return None


def seeded_clone(estimator: Any) -> Any:
    """An unfitted copy. Seeds left open are fixed, so that an audit can be repeated."""
    copy = clone(estimator)
    settings = copy.get_params()
    seeds = [name for name in settings if name.rpartition("__")[2] == "random_state"]
    if open_seeds := {name: 0 for name in seeds if settings[name] is None}:
        copy.set_params(**open_seeds)
    return copy


def _is_prefit(part: Any) -> bool:
    return vars(part).get("prefit") is True or str(vars(part).get("cv")) == "prefit"


def _parts(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    seen = set() if seen is None else seen
    if isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item, seen)
    elif isinstance(value, BaseEstimator) and id(value) not in seen:
        seen.add(id(value))
        yield value
        yield from _parts(list(vars(value).values()), seen)
