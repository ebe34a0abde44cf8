"""Which of a model's classes is which outcome, and which columns are its features."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.base import is_regressor

from report_gen.errors import SettingsError
from report_gen.models import anatomy, boosters
from report_gen.stats.arrays import Ints

Key = Callable[[str], str]
"""Gives the same text for all spellings of one outcome."""


def classes_of(estimator: Any) -> tuple[Any, ...]:
    """The estimator's classes. Empty for a regressor."""
    classes = getattr(estimator, "classes_", None)
    if classes is None and hasattr(estimator, "predict_proba"):
        return 0, 1
    if not any(
        hasattr(estimator, name) for name in ("predict", "predict_proba", "decision_function")
    ):
        raise SettingsError(
            f"The model is a {type(estimator).__name__}, which is not a classifier or a regressor. "
            "Give one that follows scikit-learn's API, or put its scores in a column: --score."
        )
    if classes is None or not len(classes):
        if _is_regressor(estimator):
            return ()
        raise SettingsError(
            f"The model is a {type(estimator).__name__}, which is not a fitted classifier or "
            "regressor. Fit it, or put its scores in a column: --score."
        )
    if len(classes) < 2 or np.ndim(classes[0]):
        raise SettingsError(
            "The model has several outputs or a single class, and cannot be audited as a whole. "
            "Put its score for one outcome in a column, and use --score."
        )
    return tuple(np.asarray(classes).tolist())


def binary_targets(classes: Sequence[Any], yes: str, no: str | None, key: Key) -> tuple[Any, Any]:
    """The model's labels for no and for `yes`. A guess could reverse every figure."""
    keys = [key(str(label)) for label in classes]
    if keys.count(key(yes)) == 1 and (no is None or len(keys) > 2 or key(no) in keys):
        place = keys.index(key(yes))
        return classes[int(place == 0)], classes[place]
    raise SettingsError(
        f"The model's classes are {_listed(classes)}. Say which of them means "
        f"{yes!r}, with --model-positive."
    )


def class_targets(
    classes: Sequence[Any], labels: Sequence[str], key: Key
) -> tuple[tuple[str, ...], tuple[Any, ...]]:
    """The outcome's `labels` followed by any that only the model has, and its label for each."""
    by_key = {key(str(label)): label for label in classes}
    keys = [key(label) for label in labels]
    only_model = [label for spelt, label in by_key.items() if spelt not in keys]
    only_table = [label for label, spelt in zip(labels, keys, strict=True) if spelt not in by_key]
    if (only_model and only_table) or len(by_key) < len(classes):
        raise SettingsError(
            f"The model's classes are {_listed(classes)}, and the outcome's are {_listed(labels)}. "
            "Write the outcome as the model does, or put its classes in a column: --prediction."
        )
    # A class that it never learnt gets a label of its own kind, for a refit to learn.
    is_text = isinstance(classes[0], str)
    new = {key(name): name if is_text else max(classes) + n for n, name in enumerate(only_table, 1)}
    targets = [(by_key | new)[spelt] for spelt in keys]
    return (*labels, *map(str, only_model)), (*targets, *only_model)


def encoded_targets(classes: Sequence[Any], labels: Sequence[str], key: Key) -> tuple[int, ...]:
    """Each label's number from `LabelEncoder`, for a model of 0, 1, 2... and an outcome of names.

    Empty for any other pair. The caller must see that the rows bear it out.
    """
    numbers = list(range(len(labels)))
    if list(classes) != numbers or any(key(label).lstrip("-").isdigit() for label in labels):
        return ()
    return tuple(sorted(labels).index(label) for label in labels)


def is_best_match(actual: Ints, predicted: Ints, classes: int) -> bool:
    """Whether no other naming of the model's classes would make more of its answers right."""
    confusion = np.bincount(actual.astype(np.intp) * classes + predicted, minlength=classes**2)
    table = confusion.reshape(classes, classes)
    return bool(table.trace() == table[linear_sum_assignment(table, maximize=True)].sum())


def unnamed_features(
    estimator: Any, columns: Sequence[str], groups: Collection[str], keys: Collection[str]
) -> tuple[str, ...]:
    """For a model fitted on arrays: the table's columns, less those that the audit itself uses."""
    expected = anatomy.feature_count(estimator)
    for others in (set(keys), {*keys, *groups}, set()):
        names = tuple(name for name in columns if name not in others)
        if names and expected in (None, len(names)):
            return names
    raise SettingsError(
        f"The model does not know its features by name. It takes {expected or 'some'}, and the "
        f"table offers {len(columns)}. Name each with --feature, in the order of training."
    )


def _is_regressor(estimator: Any) -> bool:
    """An object without scikit-learn's tags has only `predict` to go by."""
    if isinstance(estimator, boosters.NativeModel):
        return True
    try:
        return bool(is_regressor(estimator))
    except AttributeError:
        return False


def _listed(labels: Sequence[Any], most: int = 8) -> str:
    names = [repr(label) for label in labels[:most]] + ["more"] * (len(labels) > most)
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
