"""XGBoost, LightGBM and CatBoost: their own files, and what scikit-learn's API does not tell.

None of them is imported unless the user gives one of its models.
"""

import importlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from report_gen.errors import SettingsError

Categories = dict[str, pd.CategoricalDtype]

_CLASSIFYING = ("binary", "multi", "cross_entropy", "reg:logistic", "logloss", "crossentropy")
_OTHER_TASKS = ("rank", "lambda", "survival", "query", "pair", "yeti", "cox", "custom")


def library_of(estimator: Any) -> str | None:
    modules = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    return next((name for name in ("xgboost", "lightgbm", "catboost") if name in modules), None)


def library_that_wrote(path: Path) -> str | None:
    """The library whose own format this is, by the first bytes: the ending is the user's."""
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith(b"CBM1"):
        return "catboost"
    if start.split()[:1] == [b"tree"]:
        return "lightgbm"
    if not start.lstrip().startswith(b"{"):
        return None
    if b"ctr_data" in start or b"features_info" in start:
        return "catboost"
    return "xgboost" if b"learner" in start else None


def open_native(path: Path, library: str) -> Any:
    """Opens a model with its library's own loader, which runs no code from the file."""
    try:
        module = importlib.import_module(library)
    except ImportError:
        raise SettingsError(
            f"{path.name} was saved by {library}, which is needed to open it: "
            f"pip install {library}."
        ) from None
    if library == "xgboost":
        return module.Booster(model_file=bytearray(path.read_bytes()))
    if library == "catboost":
        with path.open("rb") as file:
            form = "cbm" if file.read(4) == b"CBM1" else "json"
        return module.CatBoost().load_model(str(path), format=form)
    text = path.read_text(encoding="utf-8")
    if "\npandas_categorical:" not in text and "end of parameters" not in text:
        raise ValueError("it is cut short")  # LightGBM would end the process
    return module.Booster(model_str=text)


@dataclass
class NativeModel:
    """A library's own model object, behind scikit-learn's API. It cannot be refitted."""

    booster: Any

    def predict(self, inputs: Any) -> Any:
        if library_of(self.booster) == "xgboost":
            # Like its scikit-learn estimators, stop at the best round of early stopping.
            rounds = int(self.booster.attr("best_iteration") or -1) + 1
            return self.booster.inplace_predict(inputs, iteration_range=(0, rounds))
        return self.booster.predict(inputs)


@dataclass
class NativeClassifier(NativeModel):
    classes_: Any

    def predict_proba(self, inputs: Any) -> Any:
        if library_of(self.booster) == "catboost":
            return self.booster.predict(inputs, prediction_type="Probability")
        chances = np.asarray(super().predict(inputs))
        return chances if chances.ndim == 2 else np.column_stack([1 - chances, chances])

    def predict(self, inputs: Any) -> Any:
        if library_of(self.booster) == "catboost":
            return self.booster.predict(inputs, prediction_type="Class")
        return self.predict_proba(inputs).argmax(axis=1)


def as_estimator(model: Any) -> Any:
    """Wraps a bare booster, whose `predict` gives probabilities or margins and not classes."""
    library = library_of(model)
    if library is None or type(model).__name__ not in ("Booster", "CatBoost"):
        return model
    objective, classes = _objective(model, library)
    if objective == "multi:softmax":
        model = model.copy()
        model.set_param({"objective": "multi:softprob", "num_class": len(classes)})
    several_outputs = library == "catboost" and not len(classes) and objective.startswith("multi")
    unreadable = objective in ("binary:logitraw", "binary:hinge") or several_outputs
    if unreadable or any(word in objective for word in _OTHER_TASKS):
        raise SettingsError(
            f"The model's objective, {objective}, gives neither probabilities nor one amount. "
            "Put its scores in a column, and name it with --score."
        )
    if objective.startswith(_CLASSIFYING):
        return NativeClassifier(model, classes if len(classes) > 1 else np.arange(2))
    return NativeModel(model)


def feature_names(estimator: Any) -> list[str] | None:
    """A boosted model's feature names.

    None for another library's model, and for the names that these make up for an array.
    """
    booster = _booster(estimator)
    match library_of(booster):
        case "xgboost":
            names, made_up = booster.feature_names, "f{}"
        case "lightgbm":
            names, made_up = booster.feature_name(), "Column_{}"
        case "catboost":
            names, made_up = booster.feature_names_, "{}"
        case _:
            return None
    return None if not names or names == list(map(made_up.format, range(len(names)))) else names


def feature_count(estimator: Any) -> int | None:
    booster = _booster(estimator)
    match library_of(booster):
        case "xgboost":
            return int(booster.num_features())
        case "lightgbm":
            return int(booster.num_feature())
        case "catboost":
            return len(booster.feature_names_)
    return None


def probability_threshold(estimator: Any) -> float | None:
    """CatBoost's own cut-off, where one was set."""
    booster = _booster(estimator)
    if library_of(booster) != "catboost":
        return None
    threshold = dict(booster.get_metadata()).get("binclass_probability_threshold")
    return None if threshold is None else float(threshold)


def rounds_kept(estimator: Any) -> dict[str, Any]:
    """The settings that stop a refit where early stopping did, as it has no validation rows."""
    library, booster = library_of(estimator), _booster(estimator)
    if booster is None:
        return {}
    if library == "xgboost" and (best := booster.attr("best_iteration")):
        return {"n_estimators": int(best) + 1, "early_stopping_rounds": None, "callbacks": None}
    if library == "lightgbm" and booster.best_iteration > 0:
        names = [name for name in estimator.get_params() if name.startswith("early_stopping")]
        return {"n_estimators": booster.best_iteration, **dict.fromkeys(names, 0)}
    return {"use_best_model": False} if library == "catboost" else {}


def hashed_features(estimator: Any) -> list[str]:
    """CatBoost's categories and texts. It keeps their hashes, so they cannot be listed."""
    booster = _booster(estimator)
    if library_of(booster) != "catboost":
        return []
    places = [*booster.get_cat_feature_indices(), *booster.get_text_feature_indices()]
    return [booster.feature_names_[place] for place in places]


def unordered_categories(estimator: Any) -> set[str]:
    """LightGBM's, where it learnt them from pandas. It does not name its ordered ones."""
    booster = _booster(estimator)
    if library_of(booster) != "lightgbm" or not booster.pandas_categorical:
        return set()
    marked = booster.params.get("categorical_column", booster.params.get("categorical_feature"))
    return {booster.feature_name()[place] for place in marked or () if isinstance(place, int)}


def category_types(estimator: Any, texts: Collection[str] = ()) -> Categories:
    """The features that it takes as pandas categories. A type lists none where none were stored.

    `texts` are the features that hold text, by which LightGBM's ordered categories are told.
    """
    booster, names = _booster(estimator), feature_names(estimator)
    if names and library_of(booster) == "xgboost":
        kinds = zip(names, booster.feature_types or (), strict=False)
        stored = _xgboost_categories(booster)
        return {name: pd.CategoricalDtype(stored.get(name)) for name, kind in kinds if kind == "c"}
    if names and library_of(booster) == "lightgbm":
        return _lightgbm_categories(estimator, names, texts)
    return {}


def _booster(estimator: Any) -> Any:
    if isinstance(estimator, NativeModel):
        return estimator.booster
    library = library_of(estimator)
    if library == "xgboost" and estimator.__sklearn_is_fitted__():
        return estimator.get_booster()
    if library == "lightgbm":
        return getattr(estimator, "booster_", None)
    return estimator if library == "catboost" and estimator.is_fitted() else None


def _objective(model: Any, library: str) -> tuple[str, Any]:
    """In lower case, with the classes. Only CatBoost stores their labels."""
    if library == "catboost":
        return model.get_all_params()["loss_function"].lower(), model.classes_
    if library == "lightgbm":
        described = model.dump_model(num_iteration=1)
        return described.get("objective", "custom"), np.arange(described["num_class"])
    learner = json.loads(model.save_config())["learner"]
    return learner["objective"]["name"], np.arange(int(learner["learner_model_param"]["num_class"]))


def _xgboost_categories(booster: Any) -> dict[str, list[Any]]:
    """Stored from XGBoost 3.1 on."""
    if not hasattr(booster, "get_categories"):
        return {}
    stored = booster.get_categories(export_to_arrow=True)
    listed = () if stored.empty() else stored.to_arrow()
    return {name: values.to_pylist() for name, values in listed if values is not None}


def _lightgbm_categories(estimator: Any, names: list[str], texts: Collection[str]) -> Categories:
    """It lists the categories in the order of their columns, without the columns' names."""
    lists, unordered = _booster(estimator).pandas_categorical or [], unordered_categories(estimator)
    for candidates in (unordered, {*unordered, *texts}, set(texts)):
        columns = [name for name in names if name in candidates]
        if len(columns) == len(lists):
            return {
                name: pd.CategoricalDtype(values, ordered=name not in unordered)
                for name, values in zip(columns, lists, strict=True)
            }
    return {}
