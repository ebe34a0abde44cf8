"""A fitted model of any kind of outcome, and how to get its scores and its own answers from it."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from report_gen.cases import Classes, Numeric, Rows, array_of
from report_gen.errors import DataError, SettingsError, first_line
from report_gen.models import anatomy, boosters, categories
from report_gen.models.labels import classes_of
from report_gen.models.training import cloning
from report_gen.stats.arrays import Flags, Floats, Ints

Form = Literal["frame", "array", "column", "codes"]
"""How a model takes its features. `codes` is the baseline's: floats fit far faster than text."""
_METHODS = ("predict_proba", "decision_function", "predict")
_TRIAL_ROWS = 20


class Output(NamedTuple):
    """What a model says of each row, under the names of the fields of `Rows`."""

    score: Floats | None
    prediction: Flags | None = None
    predicted: Classes | None = None
    class_scores: Floats | None = None

    def onto(self, rows: Rows) -> Rows:
        given: dict[str, Any] = {k: v for k, v in self._asdict().items() if v is not None}
        return replace(rows, **given)

    @property
    def answer(self) -> Floats:
        """One number a row, as `Rows.challenger` holds it."""
        if self.predicted is not None:
            return self.predicted.codes.astype(float)
        assert self.score is not None
        return self.score


@dataclass(frozen=True)
class Model:
    estimator: Any
    features: tuple[str, ...]
    targets: tuple[Any, ...] = ()
    """Its own label for each outcome: no and yes, or each of `labels`. Empty for a regressor."""
    labels: tuple[str, ...] = ()
    """The outcome's classes, where there are several."""
    decides: bool = False
    """Whether a yes is that of its `predict`, and not of the user's threshold."""
    form: Form = "frame"
    categories: boosters.Categories = field(default_factory=dict)
    """The features that it wants as pandas categories."""

    @property
    def method(self) -> str:
        """What gives the scores. Of several classes, margins are of no use."""
        usable = ("predict_proba", "predict") if self.labels else _METHODS
        return next(n for n in usable if hasattr(self.estimator, n)) if self.targets else "predict"

    @property
    def positive(self) -> int:
        """For a yes/no outcome, the place among its classes of the one that means yes."""
        return classes_of(self.estimator).index(self.targets[1])

    def adapted_to(self, table: pd.DataFrame, train: pd.DataFrame | None = None) -> Self:
        """The model, set to be given its features in the form that it accepts.

        A model that knows no names may want a frame, an array, or one column of text.
        """
        if anatomy.feature_names(self.estimator) is None:
            for form in get_args(Form)[:3]:
                candidate = replace(self, form=form)
                try:
                    candidate.output(table.head(_TRIAL_ROWS))
                except DataError:
                    continue
                return candidate
        return replace(self, categories=categories.category_types(self.estimator, table, train))

    def response(self, table: pd.DataFrame) -> Floats:
        """The finest numbers that it gives, which show whether an input matters to it."""
        output = replace(self, decides=False).output(table)
        return output.answer if output.score is None else output.score

    def output(self, table: pd.DataFrame) -> Output:
        try:
            return self.unguarded_output(table)
        except NotFittedError:
            raise SettingsError("The model is not fitted. Fit it, or use `baseline`.") from None
        except Exception as error:  # a model of the user's own can raise anything
            raise DataError(
                "The model could not score the rows: "
                f"{type(error).__name__}: {first_line(str(error))}\nIt needs its features "
                "as it was trained on them. If it was fitted behind steps that encode text or "
                "fill blanks, give the whole pipeline."
            ) from error

    def unguarded_output(self, table: pd.DataFrame) -> Output:
        if self.labels:
            return self._classes(table)
        if self.targets:
            return self._yes_or_no(table)
        estimates = self._call("predict", table)
        if estimates.size != len(table):
            raise ValueError("it predicts several amounts for each row, and one can be audited")
        return Output(_finite(estimates.reshape(len(table))))

    def refitted(self, table: pd.DataFrame, target: Any, weight: Floats | None = None) -> Self:
        """A clone, fitted on `target_of` its rows. Weights are left out if it takes none."""
        estimator = cloning.seeded_clone(self.estimator)
        keyword = None if weight is None else cloning.weight_parameter(estimator)
        # With a mean of 1, the weights' scale does not change how far a fit is regularised.
        options = {keyword: weight / weight.mean()} if keyword and weight is not None else {}
        estimator.fit(self.inputs(table), target, **options)
        last = anatomy.last_step
        if (threshold := boosters.probability_threshold(last(self.estimator))) is not None:
            last(estimator).set_probability_threshold(threshold)
        return replace(self, estimator=estimator)

    def target_of(self, rows: Rows) -> Any:
        """The outcomes under the model's own labels, to which its settings may refer."""
        assert rows.outcome is not None
        if isinstance(rows.outcome, Numeric):
            return rows.outcome.actual
        return np.array(self.targets)[array_of(rows.outcome).astype(np.intp)]

    def inputs(self, table: pd.DataFrame) -> Any:
        """Always a copy, as some steps write into what they are given."""
        frame = table[list(self.features)].reset_index(drop=True).copy()
        if self.form == "codes":
            return pd.DataFrame({name: _as_floats(values) for name, values in frame.items()})
        if self.form == "frame":
            return categories.with_categories(frame, self.categories)
        return frame.to_numpy(copy=True) if self.form == "array" else frame.squeeze(axis=1)

    def _yes_or_no(self, table: pd.DataFrame) -> Output:
        if self.method == "predict":
            decision = self._predicted(table) == self.positive
            return Output(decision.astype(float), decision if self.decides else None)
        answers = self._call(self.method, table)
        if answers.ndim == 2 and answers.shape[1] > 1:
            answers = answers[:, self.positive]
        elif self.positive == 0:
            answers = -answers
        own = self._predicted(table) == self.positive if self.decides else None
        return Output(_finite(answers.reshape(len(table))), own)

    def _classes(self, table: pd.DataFrame) -> Output:
        codes = np.array([self.targets.index(label) for label in classes_of(self.estimator)])
        if self.method == "predict":
            return Output(None, predicted=Classes(codes[self._predicted(table)], self.labels))
        chances = np.zeros((len(table), len(self.labels)))
        chances[:, codes] = _finite(self._call("predict_proba", table))
        predicts = hasattr(self.estimator, "predict")
        chosen = codes[self._predicted(table)] if predicts else chances.argmax(axis=1)
        confidence = chances[np.arange(len(table)), chosen]
        return Output(confidence, predicted=Classes(chosen, self.labels), class_scores=chances)

    def _call(self, method: str, table: pd.DataFrame) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X (has|does not have valid) feature names")
            return np.asarray(getattr(self.estimator, method)(self.inputs(table)))

    def _predicted(self, table: pd.DataFrame) -> Ints:
        """The place among its classes of what `predict` gives."""
        codes, answers = pd.factorize(self._call("predict", table).reshape(len(table)))
        places: dict[Any, int] = {}
        for place, label in enumerate(classes_of(self.estimator)):
            places |= {label: place, str(label): place}
        if (codes < 0).any() or not all(answer in places for answer in answers.tolist()):
            raise ValueError("its predict gives values that are not its classes")
        return np.array([places[answer] for answer in answers.tolist()], np.intp)[codes]


def _as_floats(values: "pd.Series[Any]") -> "pd.Series[Any]":
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.codes.astype(float).where(values.notna())
    if values.dtype.kind == "M":
        return pd.Series((values - pd.Timestamp(0, tz=values.dt.tz)).dt.total_seconds())
    return values


def _finite(answers: Any) -> Floats:
    scores: Floats = answers.astype(float)
    if unusable := int((~np.isfinite(scores)).sum()):
        raise ValueError(f"{unusable:,} of its scores are not finite numbers")
    return scores
