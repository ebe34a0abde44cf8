"""What a fitted estimator tells about itself. Nothing here changes it."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from report_gen.models import boosters


def last_step(estimator: Any) -> Any:
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def name_of(estimator: Any) -> str:
    """The class of the model, or of a pipeline's last step."""
    step = last_step(estimator)
    if isinstance(step, boosters.NativeModel):
        return f"{boosters.library_of(step.booster)}.{type(step.booster).__name__}"
    return type(step).__name__


def feature_names(estimator: Any) -> tuple[str, ...] | None:
    first = _first_step(estimator)
    if boosters.feature_count(first) is not None:
        names = boosters.feature_names(first)
    else:
        names = getattr(estimator, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def feature_count(estimator: Any) -> int | None:
    own = getattr(estimator, "n_features_in_", None)
    return boosters.feature_count(_first_step(estimator)) or own


def parts(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """The estimator and every estimator inside it, outermost first."""
    seen = set() if seen is None else seen
    if isinstance(value, list | tuple):
        for item in value:
            yield from parts(item, seen)
    elif id(value) not in seen and _is_part(value):
        seen.add(id(value))
        yield value
        if not (boosters.library_of(value) or isinstance(value, boosters.NativeModel)):
            yield from parts(list(vars(value).values()), seen)


def _is_part(value: Any) -> bool:
    """By what it does, as `CalibratedClassifierCV` keeps its fitted models in plain objects."""
    if isinstance(value, type) or not hasattr(value, "__dict__"):
        return False
    scores = any(hasattr(type(value), name) for name in ("predict", "predict_proba"))
    return scores or isinstance(value, BaseEstimator)


def _first_step(estimator: Any) -> Any:
    """The part that is handed the table as it is."""
    if isinstance(estimator, Pipeline):
        return _first_step(estimator[0])
    if isinstance(estimator, FrozenEstimator):
        return _first_step(estimator.estimator)
    return _first_step(inner) if (inner := _best_of(estimator)) is not None else estimator


def _best_of(search: Any) -> Any:
    return getattr(search, "best_estimator_", None) if hasattr(search, "cv_results_") else None
