"""Unfitted copies of an estimator, and how to fit them with sample weights."""

from typing import Any

from sklearn import get_config
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from report_gen.models import anatomy, boosters

_CATBOOST_LOGGING = ("verbose", "silent", "logging_level", "verbose_eval")


def refit_obstacle(estimator: Any) -> str | None:
    if isinstance(estimator, boosters.NativeModel):
        return "native-model"
    # Their clones keep what they learnt, and would be tested on their own training rows.
    if any(map(_stays_fitted, anatomy.parts(estimator))):
        return "frozen"
    try:
        seeded_clone(estimator)
    except Exception:  # a model of the user's own can raise anything
        return "cannot-clone"
    return None


def seeded_clone(estimator: Any) -> Any:
    """An unfitted copy. Seeds left open are fixed, so that an audit can be repeated."""
    copy = _clone(estimator)
    if kept := boosters.rounds_kept(anatomy.last_step(estimator)):
        anatomy.last_step(copy).set_params(**kept)
    settings = copy.get_params()
    seeds = [name for name in settings if name.rpartition("__")[2] == "random_state"]
    if open_seeds := {name: 0 for name in seeds if settings[name] is None}:
        copy.set_params(**open_seeds)
    return copy


def weight_parameter(estimator: Any) -> str | None:
    """The keyword by which `fit` hands sample weights to the final estimator, if it takes any."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = weight_parameter(last)
        if inner is None or get_config()["enable_metadata_routing"]:
            return inner
        return f"{name}__{inner}"
    if isinstance(estimator, TransformedTargetRegressor):
        return weight_parameter(estimator.regressor)
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return weight_parameter(estimator.estimator)
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _clone(estimator: Any) -> Any:
    """scikit-learn cannot clone a CatBoost model that lists its categories."""
    if boosters.library_of(anatomy.last_step(estimator)) != "catboost":
        return clone(estimator)
    if isinstance(estimator, Pipeline):
        return Pipeline(
            [(name, _clone(s) if s != "passthrough" else s) for name, s in estimator.steps]
        )
    settings = {k: v for k, v in estimator.get_params().items() if k not in _CATBOOST_LOGGING}
    return type(estimator)(**settings | {"silent": True, "allow_writing_files": False})


def _stays_fitted(part: Any) -> bool:
    prefit = vars(part).get("prefit") is True or str(vars(part).get("cv")) == "prefit"
    return prefit or isinstance(part, FrozenEstimator)
