"""A model that was audited scores new rows, for `decide`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from report_gen.errors import SettingsError
from report_gen.inputs.parse.outcomes import answer_key
from report_gen.inputs.unlabelled import Unlabelled, load_unlabelled
from report_gen.models import anatomy, categories
from report_gen.models.labels import binary_targets, classes_of
from report_gen.models.model import Model
from report_gen.pipeline.model.baseline import is_baseline
from report_gen.pipeline.model.matching import estimator_from, reader_for
from report_gen.results import Audit
from report_gen.results.questions.refits import ModelFacts
from report_gen.settings import Settings


def score_new_rows(
    data: Any, settings: Settings, audit: Audit, groups: Sequence[str], source: Any
) -> Unlabelled:
    """Rows without outcomes, scored by `source` with the features and the classes of `audit`."""
    facts = audit.model
    if facts is None or facts.baseline or is_baseline(source):
        raise SettingsError(
            "Only a run that audited your own model can score new rows: the baseline is not kept. "
            "Put the scores in a column, and name it with --score."
        )
    model = _as_audited(estimator_from(source, settings), facts, audit)
    return _scored(data, settings, audit, groups, model)


def challenge_new_rows(data: Any, settings: Settings, audit: Audit, source: Any) -> Unlabelled:
    """New rows, scored by the fitted yes/no challenger of `audit`."""
    estimator = estimator_from(source, settings)
    features = anatomy.feature_names(estimator) or audit.settings.features
    if not features:
        raise SettingsError(
            "The challenger does not know its features by name. Give its scores, with score=."
        )
    yes = audit.settings.model_positive or audit.data.positive
    targets = binary_targets(classes_of(estimator), yes, None, answer_key)
    return _scored(data, settings, audit, (), Model(estimator, features, targets))


def _scored(
    data: Any, settings: Settings, audit: Audit, groups: Sequence[str], model: Model
) -> Unlabelled:
    new = load_unlabelled(
        data,
        msgspec.structs.replace(settings, model=settings.model or "model"),
        known=audit.data.groups,
        like=audit.data,
        groups=groups,
        features=model.features,
        text_features=categories.text_features(model.estimator),
    )
    assert new.features is not None
    table = new.features.rename(columns=str)
    model = model.adapted_to(table)
    output = model.output(reader_for(model, [table])(table))
    score, decision, predicted, chances = output
    decision = new.decision if decision is None else decision
    return replace(new, score=score, decision=decision, predicted=predicted, class_scores=chances)


def _as_audited(estimator: Any, facts: ModelFacts, audit: Audit) -> Model:
    features = anatomy.feature_names(estimator) or facts.features
    classes = {str(label): label for label in classes_of(estimator)}
    task, targets = audit.scoring.task, tuple(classes.get(name, name) for name in facts.classes)
    if task == "binary":
        others = [label for name, label in classes.items() if name != facts.positive_class]
        is_alike = bool(others) and facts.positive_class in classes
        targets = (*others[:1], classes.get(facts.positive_class))
    else:
        is_alike = set(classes) <= set(facts.classes) and bool(classes) == bool(facts.classes)
    if set(features) != set(facts.features) or not is_alike:
        raise SettingsError("This model's features or classes are not those of the audited one.")
    return Model(estimator, features, targets, audit.data.classes, facts.own_decisions)
