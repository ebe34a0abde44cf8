"""A model scores the rows, once it is clear that it has not seen them."""

import datetime
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from report_gen.cases import Loaded, Rows
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.table import Features
from report_gen.models import anatomy
from report_gen.models.labels import classes_of
from report_gen.models.leaks import leaks
from report_gen.models.model import Model
from report_gen.models.overlap import shared_keys
from report_gen.models.thresholds import own_threshold
from report_gen.models.training import cloning, pooling
from report_gen.models.training.pooling import features_of
from report_gen.pipeline.model.baseline import fit_baseline, is_baseline
from report_gen.pipeline.model.challenger import with_challenger
from report_gen.pipeline.model.matching import estimator_from, matched, with_task_of
from report_gen.pipeline.model.seen import is_reference_seen, refuse_seen, seen_periods
from report_gen.pipeline.model.tables import Tables, read_tables
from report_gen.pipeline.sources import Sources
from report_gen.results import GroupIdentity, Scoring
from report_gen.results.questions.refits import Leak, ModelFacts, Unused
from report_gen.scoring import DEFAULT_THRESHOLD, choose_scoring
from report_gen.settings import Settings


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
    """Other periods with rows that the model cannot score."""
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
    if is_trial := is_baseline(sources.model):
        model, tables, unused = fit_baseline(read(settings, settings.features or "all"), settings)
    else:
        estimator = estimator_from(sources.model, settings)
        own = with_task_of(estimator, settings)
        model, tables = matched(estimator, partial(read, own), settings)
    model = replace(model, decides=_decides(model, tables, settings))
    train = tables.train
    facts = _facts(model, tables, is_trial, unused)
    tables, unscored = _scored(model, tables)
    if tables.calibration:
        refuse_seen(model, train, tables.calibration, "calibration", settings)
    if sources.train is not None or not is_trial:
        months = seen_periods(tables)
        tables = tables.leaving_out(months)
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


def _decides(model: Model, tables: Tables, settings: Settings) -> bool:
    """Its own `predict` says yes or no, unless the user says how that is decided."""
    if tables.ledger.task != "binary":
        if settings.prediction:
            raise SettingsError("Give --prediction or --model, not both: the model predicts.")
        return False
    is_given = settings.threshold is not None or settings.top or settings.prediction
    return not is_given and hasattr(model.estimator, "predict")


def _facts(model: Model, tables: Tables, is_trial: bool, unused: dict[str, Unused]) -> ModelFacts:
    train, weighted = tables.train, None
    if train and tables.audited.weight is not None:
        weighted = train.weight is not None and bool(cloning.weight_parameter(model.estimator))
    return ModelFacts(
        baseline=is_trial,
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
    """Also names the other periods that it cannot score, which must not stop the audit."""
    faulty: set[str] = set()

    def score(name: str, rows: Rows) -> Rows:
        if name == "train":
            return rows
        try:
            return model.output(features_of(rows)).onto(rows)
        except DataError:
            if name not in ("earlier", "everyone") or not tables.ledger.period:
                raise
        others = tables.other_periods(rows)
        faulty.update(period for period, own in others if not _can_score(model, own))
        rows = tables.without_periods(rows, faulty)
        return model.output(features_of(rows)).onto(rows) if rows else rows

    return tables.each(score).leaving_out(faulty), tuple(sorted(faulty))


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
