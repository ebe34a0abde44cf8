"""A fitted classifier, and how to get a score from it in which higher means yes."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

from report_gen.errors import DataError, SettingsError, first_line
from report_gen.models import anatomy
from report_gen.stats.arrays import Flags, Floats

Form = Literal["frame", "array", "column"]
_METHODS = ("predict_proba", "decision_function", "predict")
_TRIAL_ROWS = 20


@dataclass(frozen=True)
class Model:
    estimator: Any
    features: tuple[str, ...]
    classes: tuple[Any, ...]
    positive: int
    """The place in `classes` of the one that means yes."""
    form: Form = "frame"
    categories: tuple[str, ...] = ()
    """The features that it wants as pandas categories."""

    @property
    def method(self) -> str:
        return next(name for name in _METHODS if hasattr(self.estimator, name))

    @property
    def own_threshold(self) -> float | None:
        """Where the model itself draws the line, unless that is a probability of 0.5."""
        step, on_margins = anatomy.last_step(self.estimator), self.method == "decision_function"
        if isinstance(step, TunedThresholdClassifierCV):
            threshold = step.best_threshold_
            label = step._curve_scorer._get_pos_label()
        elif isinstance(step, FixedThresholdClassifier) and step.threshold != "auto":
            threshold, label = step.threshold, step.pos_label
        else:
            return 0.0 if on_margins else None
        if step.response_method not in ("auto", self.method):
            raise SettingsError(
                f"The model's own cut-off is on {step.response_method}, and the audit reads its "
                "probabilities. Give the cut-off as a probability, with --threshold."
            )
        if (self.classes[1] if label is None else label) == self.classes[self.positive]:
            return float(threshold)
        return float(-threshold if on_margins else 1 - threshold)

    def adapted_to(self, table: pd.DataFrame) -> Self:
        """A model that knows no names may want a frame, an array, or one column of text."""
        if anatomy.feature_names(self.estimator) is None:
            for form in get_args(Form):
                candidate = replace(self, form=form)
                try:
                    candidate.score(table.head(_TRIAL_ROWS))
                except DataError:
                    continue
                return candidate
        return replace(self, categories=anatomy.category_features(self.estimator))

    def score(self, table: pd.DataFrame) -> Floats:
        try:
            return self.unguarded_score(table)
        except NotFittedError:
            raise SettingsError("The model is not fitted. Fit it, or use `baseline`.") from None
        except Exception as error:  # a model of the user's own can raise anything
            raise DataError(
                "The model could not score the rows: "
                f"{type(error).__name__}: {first_line(str(error))}\nIt needs its features "
                "as it was trained on them. If it was fitted behind steps that encode text or "
                "fill blanks, give the whole pipeline."
            ) from error

    def unguarded_score(self, table: pd.DataFrame) -> Floats:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X has feature names")
            answers = np.asarray(getattr(self.estimator, self.method)(self.inputs(table)))
        if self.method == "predict":
            answers = answers == self.classes[self.positive]
        elif self.method == "predict_proba":
            answers = answers[:, self.positive]
        elif self.positive == 0:
            answers = -answers
        scores = answers.astype(float).reshape(len(table))
        if unusable := int((~np.isfinite(scores)).sum()):
            raise ValueError(f"{unusable:,} of its scores are not finite numbers")
        return scores

    def refitted(self, table: pd.DataFrame, outcome: Flags) -> Self:
        """A clone, fitted under the model's own labels, to which its settings may refer."""
        labels = np.array(self.classes)[np.where(outcome, self.positive, 1 - self.positive)]
        estimator = anatomy.seeded_clone(self.estimator)
        estimator.fit(self.inputs(table), labels)
        classes = classes_of(estimator)
        positive = classes.index(self.classes[self.positive])
        return replace(self, estimator=estimator, classes=classes, positive=positive)

    def inputs(self, table: pd.DataFrame) -> Any:
        """Always a copy, as some steps write into what they are given."""
        frame = table[list(self.features)].reset_index(drop=True).copy()
        if self.form == "frame":
            return frame.astype(dict.fromkeys(self.categories, "category"))
        return frame.to_numpy(copy=True) if self.form == "array" else frame.squeeze(axis=1)


def classes_of(estimator: Any) -> tuple[Any, ...]:
    classes = getattr(estimator, "classes_", None)
    if classes is None and hasattr(estimator, "predict_proba"):
        return 0, 1
    if classes is None or not any(hasattr(estimator, name) for name in _METHODS):
        raise SettingsError(
            f"The model is a {type(estimator).__name__}, which is not a fitted classifier. "
            "Give one that follows scikit-learn's API, or put its scores in a column: --score."
        )
    if len(classes) != 2 or np.ndim(classes[0]):
        raise SettingsError(
            f"The model has {len(classes)} classes or outputs, and only one yes or no can be "
            "audited. Put its score for one class in a column, and use --score."
        )
    return tuple(np.asarray(classes).tolist())


def positive_place(
    classes: Sequence[Any], yes: str, no: str | None, key: Callable[[str], str]
) -> int:
    """`key` is equal for spellings of one answer. A guess could reverse every figure."""
    keys = [key(str(label)) for label in classes]
    if keys.count(key(yes)) == 1 and (no is None or key(no) in keys):
        return keys.index(key(yes))
    first, second = classes
    raise SettingsError(
        f"The model's classes are {first!r} and {second!r}. Say which of them means "
        f"{yes!r}, with --model-positive."
    )


def unnamed_features(
    estimator: Any, columns: Sequence[str], groups: Collection[str], keys: Collection[str]
) -> tuple[str, ...]:
    """For a model fitted on arrays: the table's columns, less those that the audit itself uses."""
    expected = getattr(estimator, "n_features_in_", None)
    for others in (set(keys), {*keys, *groups}, set()):
        names = tuple(name for name in columns if name not in others)
        if names and expected in (None, len(names)):
            return names
    raise SettingsError(
        f"The model does not know its features by name. It takes {expected or 'some'}, and the "
        f"table offers {len(columns)}. Name each with --feature, in the order of training."
    )
