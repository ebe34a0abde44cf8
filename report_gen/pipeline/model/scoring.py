"""A model scores the rows, once it is clear that it has not seen them."""

import datetime
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec
import numpy as np

from report_gen import inputs
from report_gen.cases import Loaded, Rows
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.table import Features
from report_gen.models import anatomy, categories, cloning, pooling
from report_gen.models.labels import classes_of
from report_gen.models.leaks import leaks
from report_gen.models.model import Model
from report_gen.models.overlap import shared_keys
from report_gen.models.pooling import features_of
from report_gen.models.thresholds import own_threshold
from report_gen.pipeline.model.baseline import fit_baseline
from report_gen.pipeline.model.challenger import with_challenger
from report_gen.pipeline.model.matching import estimator_from, matched, reader_for, with_task_of
from report_gen.pipeline.model.seen import is_reference_seen, refuse_seen, unseen_months
from report_gen.pipeline.model.tables import Tables, read_tables
from report_gen.pipeline.sources import Sources
from report_gen.results import Audit, GroupIdentity, Scoring
from report_gen.results.refits import Leak, ModelFacts, Unused
from report_gen.scoring import DEFAULT_THRESHOLD, choose_scoring
from report_gen.settings import Settings
from report_gen.settings.options import BASELINE


@dataclass(frozen=True, eq=False)
class Modelled:
    """All rows but those for training have the model's score."""

    model: Model
    facts: ModelFacts
    scoring: Scoring
    loaded: Loaded
    calibration: Rows | None
    train: Rows | None
    unscored_months: tuple[str, ...]
    """Earlier months with rows that the model cannot score."""
    reference: Loaded | None = None

    @property
    def is_one_of_several(self) -> bool:
        """One of the model's classes is audited against the rest, so a refit lacks the others."""
        return self.scoring.task == "binary" and len(classes_of(self.model.estimator)) > 2


def load_modelled(
    sources: Sources, settings: Settings, known: Sequence[GroupIdentity], day: datetime.date | None
) -> Modelled:
    def read(own: Settings, features: Features, text: Collection[str] = ()) -> Tables:
        tables = read_tables(sources, own, known, day, features, text)
        rows = with_challenger(tables.audited, tables.ledger, sources, own, known, day)
        return replace(tables, audited=rows)

    unused: dict[str, Unused] = {}
    if is_baseline := _is_baseline(sources.model):
        model, tables, unused = fit_baseline(read(settings, settings.features or "all"), settings)
    else:
        estimator = estimator_from(sources.model, settings)
        own = with_task_of(estimator, settings)
        model, tables = matched(estimator, partial(read, own), settings)
    model = replace(model, decides=_decides(model, tables, settings))
    train = tables.train
    facts = _facts(model, tables, is_baseline, unused)
    tables, unscored = _scored(model, tables)
    if tables.calibration:
        refuse_seen(model, train, tables.calibration, "calibration", settings)
    if sources.train is not None or not is_baseline:
        earlier, months = unseen_months(tables)
        tables = replace(tables, earlier=earlier)
        facts = msgspec.structs.replace(
            facts,
            coincidences=refuse_seen(model, train, tables.audited, "audited", settings),
            shared_clusters=shared_keys(train.cluster, tables.audited.cluster) if train else 0,
            months_in_training=months,
            reference_in_training=is_reference_seen(model, tables, settings),
        )
    scoring = _scoring(model, tables, settings)
    beside = tables.calibration, train, unscored, tables.loaded_reference()
    return Modelled(model, facts, scoring, tables.loaded(), *beside)


def score_new_rows(
    data: Any, settings: Settings, audit: Audit, groups: Sequence[str], source: Any
) -> inputs.Unlabelled:
    """Rows without outcomes, scored by `source` with the features and the classes of `audit`."""
    facts = audit.model
    if facts is None or facts.baseline or _is_baseline(source):
        raise SettingsError(
            "Only a run that audited your own model can score new rows: the baseline is not kept. "
            "Put the scores in a column, and name it with --score."
        )
    model = _as_audited(estimator_from(source, settings), facts, audit)
    new = inputs.load_unlabelled(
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


def _is_baseline(source: Any) -> bool:
    return isinstance(source, str) and source == BASELINE


def _decides(model: Model, tables: Tables, settings: Settings) -> bool:
    """Its own `predict` says yes or no, unless the user says how that is decided."""
    if tables.ledger.task != "binary":
        if settings.prediction:
            raise SettingsError("Give --prediction or --model, not both: the model predicts.")
        return False
    is_given = settings.threshold is not None or settings.top or settings.prediction
    return not is_given and hasattr(model.estimator, "predict")


def _facts(
    model: Model, tables: Tables, is_baseline: bool, unused: dict[str, Unused]
) -> ModelFacts:
    train, weighted = tables.train, None
    if train and tables.audited.weight is not None:
        weighted = train.weight is not None and bool(cloning.weight_parameter(model.estimator))
    return ModelFacts(
        baseline=is_baseline,
        estimator=anatomy.name_of(model.estimator),
        method=model.method,
        positive_class=str(model.targets[1]) if tables.ledger.task == "binary" else "",
        classes=tuple(map(str, model.targets)) if model.labels else (),
        own_decisions=model.decides,
        fitted_with_weights=weighted,
        features=model.features,
        unused=unused,
        leaks=_leaks(train, tables.audited),
        training_cases=int(train.count.sum()) if train else None,
    )


def _leaks(train: Rows | None, audited: Rows) -> tuple[Leak, ...]:
    if audited.outcome is None:
        return leaks(train) if train and train.outcome else ()
    return leaks(pooling.pooled(train, audited) if train else audited)


def _scored(model: Model, tables: Tables) -> tuple[Tables, tuple[str, ...]]:
    """Also names the other months that it cannot score, which must not stop the audit."""
    faulty: set[str] = set()

    def score(name: str, rows: Rows) -> Rows:
        if name == "train":
            return rows
        try:
            return model.output(features_of(rows)).onto(rows)
        except DataError:
            if name not in ("earlier", "everyone") or rows.month is None:
                raise
        months, usable = rows.month, np.ones(len(rows), bool)
        for code in np.unique(months.codes):
            if not _can_score(model, rows.take(months.codes == code)):
                faulty.add(months.labels[code])
                usable &= months.codes != code
        rows = rows.take(usable)
        return model.output(features_of(rows)).onto(rows) if rows else rows

    tables = tables.each(score)
    tables = replace(tables, earlier=tables.earlier or None, everyone=tables.everyone or None)
    return tables, tuple(sorted(faulty))


def _can_score(model: Model, rows: Rows) -> bool:
    try:
        model.output(features_of(rows))
    except DataError:
        return False
    return True


def _scoring(model: Model, tables: Tables, settings: Settings) -> Scoring:
    rows, settings = tables.audited, msgspec.structs.replace(settings, task=tables.ledger.task)
    if model.labels or not model.targets:
        return choose_scoring(rows, settings)
    probability = None if model.method == "predict" else model.method == "predict_proba"
    if not model.decides:
        if model.method == "decision_function" and not (settings.top or settings.prediction):
            settings = msgspec.structs.replace(settings, threshold=settings.threshold or 0.0)
        return choose_scoring(rows, settings, probability=probability)
    decided = tables.everyone or rows  # where only yeses have outcomes, `rows` has no noes
    assert decided.score is not None and decided.prediction is not None
    threshold = own_threshold(model, decided.score, decided.prediction)
    if threshold == DEFAULT_THRESHOLD and probability is not False:
        # A default that was never chosen may give hardly any yeses, and is checked for that.
        return choose_scoring(replace(rows, prediction=None), settings, probability=probability)
    scoring = choose_scoring(rows, settings, probability=probability)
    return msgspec.structs.replace(scoring, threshold=threshold)
