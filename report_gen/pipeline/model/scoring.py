"""A model scores the rows, once it is clear that it has not seen them."""

import datetime
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from report_gen import inputs
from report_gen.cases import Loaded, Rows
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.parse.outcomes import answer_key
from report_gen.models import anatomy, pooling
from report_gen.models.files import open_model
from report_gen.models.leaks import leaks
from report_gen.models.model import Model, classes_of, positive_place, unnamed_features
from report_gen.models.overlap import memorised, overlap, shared_keys
from report_gen.models.pooling import features_of
from report_gen.pipeline.model.baseline import fit_baseline
from report_gen.pipeline.model.tables import Tables, read_tables
from report_gen.pipeline.sources import Sources
from report_gen.results import Audit, GroupIdentity, Scoring
from report_gen.results.refits import ModelFacts, Unused
from report_gen.scoring import choose_scoring
from report_gen.settings import Settings
from report_gen.settings.options import BASELINE


@dataclass(frozen=True)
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


def load_modelled(
    sources: Sources, settings: Settings, known: Sequence[GroupIdentity], day: datetime.date | None
) -> Modelled:
    read = partial(read_tables, sources, settings, known, day)
    unused: dict[str, Unused] = {}
    if is_baseline := _is_baseline(sources.model):
        model, tables, unused = fit_baseline(read(settings.features or "all"), settings)
    else:
        model, tables = _users_model(_estimator(sources.model, settings), read, settings)
    train = tables.train
    facts = ModelFacts(
        baseline=is_baseline,
        estimator=type(anatomy.last_step(model.estimator)).__name__,
        method=model.method,
        positive_class=str(model.classes[model.positive]),
        features=model.features,
        unused=unused,
        leaks=leaks(pooling.pooled(train, tables.audited) if train else tables.audited),
        training_cases=int(train.count.sum()) if train else None,
    )
    tables = tables.each(lambda name, r: r if name in ("train", "earlier") else _scored(model, r))
    earlier, unscored = _scored_months(model, tables.earlier)
    tables = replace(tables, earlier=earlier)
    if tables.calibration:
        _refuse_seen(model, train, tables.calibration, "calibration", settings)
    if sources.train is not None or not is_baseline:
        earlier, months = _unseen_months(tables)
        tables = replace(tables, earlier=earlier)
        facts = msgspec.structs.replace(
            facts,
            coincidences=_refuse_seen(model, train, tables.audited, "audited", settings),
            shared_clusters=shared_keys(train.cluster, tables.audited.cluster) if train else 0,
            months_in_training=months,
        )
    scoring = _scoring(model, tables.audited, settings)
    loaded = Loaded(tables.audited, tables.ledger, tables.earlier)
    return Modelled(model, facts, scoring, loaded, tables.calibration, train, unscored)


def score_new_rows(
    data: Any, settings: Settings, audit: Audit, groups: Sequence[str], source: Any
) -> inputs.Unlabelled:
    """Rows without outcomes, scored by `source` with the features and the class of `audit`."""
    facts = audit.model
    if facts is None or facts.baseline or _is_baseline(source):
        raise SettingsError(
            "Only a run that audited your own model can score new rows: the baseline is not kept. "
            "Put the scores in a column, and name it with --score."
        )
    estimator = _estimator(source, settings)
    features, classes = anatomy.feature_names(estimator) or facts.features, classes_of(estimator)
    if set(features) != set(facts.features) or facts.positive_class not in map(str, classes):
        raise SettingsError("This model's features or classes are not those of the audited one.")
    new = inputs.load_unlabelled(
        data,
        msgspec.structs.replace(settings, score=None),
        known=audit.data.groups,
        groups=groups,
        features=features,
        text_features=anatomy.text_features(estimator),
    )
    assert new.features is not None
    table = new.features.rename(columns=str)
    model = Model(estimator, features, classes, list(map(str, classes)).index(facts.positive_class))
    return replace(new, score=model.adapted_to(table).score(table))


def _is_baseline(source: Any) -> bool:
    return isinstance(source, str) and source == BASELINE


def _estimator(source: Any, settings: Settings) -> Any:
    if isinstance(source, str | os.PathLike):
        return open_model(Path(source), trusted=settings.trust_model)
    return source


def _users_model(
    estimator: Any, read: Callable[..., Tables], settings: Settings
) -> tuple[Model, Tables]:
    classes, names = classes_of(estimator), anatomy.feature_names(estimator)
    if names and settings.features and set(names) != set(settings.features):
        raise SettingsError(
            f"The model names its own features: {', '.join(names)}. Drop --feature."
        )
    names = names or settings.features
    if settings.outcome in names:
        raise DataError(
            f"The model takes the outcome, {settings.outcome!r}, as a feature, so every figure "
            "would flatter it. Train it without that column."
        )
    tables = read(names or "all", anatomy.text_features(estimator))
    if not names:
        columns = list(features_of(tables.audited).columns)
        groups = tables.columns_named(settings.groups + settings.search)
        names = unnamed_features(estimator, columns, groups, tables.roles(settings))
        tables = tables.keeping(names)
    yes, no = tables.ledger.positive, tables.ledger.negative
    if settings.model_positive is not None:
        yes, no = settings.model_positive, None
    model = Model(estimator, names, classes, positive_place(classes, yes, no, answer_key))
    return model.adapted_to(features_of(tables.audited)), tables


def _scored(model: Model, rows: Rows) -> Rows:
    return replace(rows, score=model.score(features_of(rows)))


def _scored_months(model: Model, earlier: Rows | None) -> tuple[Rows | None, tuple[str, ...]]:
    """Month by month, so that a fault in an old one does not stop the audit. Names the faulty."""
    if earlier is None or earlier.month is None:
        return earlier, ()
    score, faulty = np.full(len(earlier), np.nan), []
    for code in np.unique(earlier.month.codes):
        rows = earlier.month.codes == code
        try:
            score[rows] = model.score(features_of(earlier)[rows])
        except DataError:
            faulty.append(earlier.month.labels[code])
    return replace(earlier, score=score).take(~np.isnan(score)) or None, tuple(faulty)


def _scoring(model: Model, rows: Rows, settings: Settings) -> Scoring:
    if model.method == "predict":
        return choose_scoring(rows, settings)
    if settings.threshold is None and rows.prediction is None:
        settings = msgspec.structs.replace(settings, threshold=model.own_threshold)
    return choose_scoring(rows, settings, probability=model.method == "predict_proba")


def _refuse_seen(
    model: Model, train: Rows | None, rows: Rows, role: str, settings: Settings
) -> int:
    """Gives the number of cases that equal a training row by coincidence."""
    remedy = "Every figure would flatter it. Use rows that were kept out of training."
    if memorised(model, rows):
        raise DataError(
            f"The {role} rows include the model's training rows: they reach every leaf that its "
            f"trees grew for a single row. {remedy}"
        )
    if train is None:
        return 0
    found = overlap(train, rows, ids_recur=settings.date is not None)
    if found.established:
        how = "by their --id" if found.by_id else "in every feature, beyond what chance explains"
        raise DataError(
            f"{found.cases:,} of the {int(rows.count.sum()):,} {role} cases match the model's "
            f"training rows {how}. {remedy}"
        )
    return found.cases


def _unseen_months(tables: Tables) -> tuple[Rows | None, tuple[str, ...]]:
    """The earlier rows without the months that the model was trained on, and those months."""
    earlier, train = tables.earlier, tables.train
    if earlier is None or earlier.month is None or train is None:
        return earlier, ()
    month = earlier.month
    seen = [
        code
        for code in np.unique(month.codes)
        if overlap(train, earlier.take(month.codes == code), ids_recur=True).established
    ]
    return earlier.take(~np.isin(month.codes, seen)) or None, tuple(month.labels[c] for c in seen)
