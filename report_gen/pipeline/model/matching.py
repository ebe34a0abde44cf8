"""The user's model is matched to the table: its task, its features and its classes."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from report_gen.cases import Classes, Rows
from report_gen.declarations import Task
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.clean.features import FROM_TEXT, MISSING_MARKS
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.outcomes import answer_key
from report_gen.models import anatomy, boosters, categories, labels
from report_gen.models.files import open_model
from report_gen.models.model import Model
from report_gen.models.training.pooling import features_of
from report_gen.pipeline.model.tables import Tables
from report_gen.settings import Settings

_DESCRIBED = {
    "binary": "has two classes",
    "multiclass": "has several classes",
    "regression": "predicts an amount",
}


def estimator_from(source: Any, settings: Settings) -> Any:
    """The estimator from `source`, which is a path or the fitted object."""
    if isinstance(source, str | os.PathLike):
        source = open_model(Path(source), trusted=settings.trust_model)
    return boosters.as_estimator(source)


def with_task_of(estimator: Any, settings: Settings) -> Settings:
    """The settings, with the task that the estimator implies.

    Of several classes, one can be audited against the rest. Nothing else can differ.
    """
    classes = len(labels.classes_of(estimator))
    own: Task = "multiclass" if classes > 2 else "binary" if classes else "regression"
    task = settings.task or own
    if task != own and (task, own) != ("binary", "multiclass"):
        raise SettingsError(f"The model {_DESCRIBED[own]}, so it cannot be audited as {task}.")
    # Left open, a third outcome of a yes/no model is reported as the stray value that it is.
    return settings if own == "binary" else msgspec.structs.replace(settings, task=task)


def matched(
    estimator: Any, read: Callable[..., Tables], settings: Settings
) -> tuple[Model, Tables]:
    """The model and its tables, with features and classes matched.

    `read` gives the tables with the features that it is asked for.
    """
    names = anatomy.feature_names(estimator)
    if names and settings.features and set(names) != set(settings.features):
        raise SettingsError(
            f"The model names its own features: {', '.join(names)}. Drop --feature."
        )
    names = names or settings.features
    refuse_outcome_as_feature(names, settings)
    tables = read(names or "all", categories.text_features(estimator))
    if not names:
        columns = list(features_of(tables.audited).columns)
        groups = tables.columns_named(settings.groups + settings.search)
        names = labels.unnamed_features(estimator, columns, groups, tables.roles(settings))
        tables = tables.keeping(names)
    model, is_guessed = _with_targets(Model(estimator, names), tables, settings)
    if model.labels:
        tables = tables.with_classes(model.labels)
    train = features_of(tables.train) if tables.train else None
    model = model.adapted_to(features_of(tables.audited), train)
    as_learnt = reader_for(model, [features_of(rows) for rows in tables.parts().values()])
    tables = tables.each(lambda _, rows: replace(rows, features=as_learnt(features_of(rows))))
    if is_guessed:
        _confirm_encoding(model, next(rows for rows in tables.parts().values() if rows.outcome))
    return model, tables


def reader_for(model: Model, tables: list[pd.DataFrame]) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Gives a text file's `None`, `NA` and empty cells the form in which the model learnt them.

    A frame, or a file with types, already says what is missing.
    """
    untyped = [table for table in tables if table.attrs.get(FROM_TEXT)]
    if not untyped:
        return lambda table: table
    missing = categories.missing_spellings(model.estimator, untyped, MISSING_MARKS, model.response)
    return lambda t: categories.with_missing(t, missing) if t.attrs.get(FROM_TEXT) else t


def refuse_outcome_as_feature(names: tuple[str, ...], settings: Settings) -> None:
    if settings.outcome and positions_of(settings.outcome, names):
        raise DataError(
            f"The model takes the outcome, {settings.outcome!r}, as a feature, so every figure "
            "would flatter it. Train it without that column."
        )


def _with_targets(model: Model, tables: Tables, settings: Settings) -> tuple[Model, bool]:
    """Also says whether its classes were taken for the numbers that `LabelEncoder` gives."""
    classes, ledger = labels.classes_of(model.estimator), tables.ledger
    if ledger.task != "binary" and settings.model_positive is not None:
        raise SettingsError("--model-positive is for a yes/no outcome. Drop it.")
    if ledger.task == "regression":
        return model, False
    if ledger.task == "multiclass":
        known = tables.classes()
        if encoded := labels.encoded_targets(classes, known, answer_key):
            return replace(model, targets=encoded, labels=known), True
        names, targets = labels.class_targets(classes, known, answer_key)
        return replace(model, targets=targets, labels=names), False
    # Without outcomes of its own, the table does not show how they are spelt.
    spelt = ledger if ledger.has_outcomes else tables.reference_ledger or ledger
    yes, no = spelt.positive or settings.positive or "1", spelt.negative
    if settings.model_positive is not None:
        yes, no = settings.model_positive, None
    return replace(model, targets=labels.binary_targets(classes, yes, no, answer_key)), False


def _confirm_encoding(model: Model, rows: Rows) -> None:
    predicted = model.output(features_of(rows)).predicted
    assert predicted is not None
    outcome, classes = rows.outcome, len(model.labels)
    if not isinstance(outcome, Classes) or not labels.is_best_match(
        outcome.codes, predicted.codes, classes
    ):
        raise SettingsError(
            f"The model's classes are the numbers 0 to {classes - 1}, and the rows do not bear out "
            "that these stand for the outcomes in sorted order. Write the outcome as those "
            "numbers, or put the model's classes in a column: --prediction."
        )
