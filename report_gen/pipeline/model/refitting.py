"""Refit the model on other splits, and say whether the audit's figures and findings hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

import msgspec

from report_gen.analyses.refits.stability import Stability
from report_gen.cases import Rows, Scored
from report_gen.models.model import Model, Output
from report_gen.models.training import cloning, pooling
from report_gen.models.training.fitting import FailedFit, FitPlan, fit_all
from report_gen.models.training.splits import HELD_OUT, Splitter
from report_gen.pipeline.model.scoring import Modelled
from report_gen.pipeline.sources import Progress
from report_gen.results import Figure, Finding
from report_gen.results.questions.refits import ModelFacts, RefitStep
from report_gen.scoring import DEFAULT_THRESHOLD, to_scored
from report_gen.settings import Settings


def obstacle(modelled: Modelled, settings: Settings) -> str | None:
    """Why there can be no refit at all."""
    if modelled.train is None:
        return "no-training-rows"
    if not settings.splits:
        return "not-asked"
    if modelled.loaded.rows.outcome is None:
        return "no-outcomes"
    if modelled.is_one_of_several:
        return "one-class-of-several"
    if not pooling.can_expand(modelled.train, modelled.loaded.rows):
        return "too-many-cases"
    return cloning.refit_obstacle(modelled.model.estimator)


def without_refits(facts: ModelFacts, reason: str) -> ModelFacts:
    return msgspec.structs.replace(facts, skipped=dict.fromkeys(get_args(RefitStep), reason))


def run_fits(
    model: Model, pool: Rows, fits: list[FitPlan], task: str, progress: Progress, failures: set[str]
) -> Iterator[Output | None]:
    """Each fit's output, in order.

    None for a fit that failed, whose kind of error joins `failures`.
    """
    progress(task, 0, len(fits))
    for done, result in enumerate(fit_all(model, pool, fits), 1):
        progress(task, done, len(fits))
        if isinstance(result, FailedFit):
            failures.add(result.kind)
        yield None if isinstance(result, FailedFit) else result


def repeat_splits(
    modelled: Modelled,
    facts: ModelFacts,
    cases: Scored,
    findings: Sequence[Finding],
    settings: Settings,
    progress: Progress,
) -> tuple[list[Figure], ModelFacts]:
    """Pools the training and the audited cases, and splits them again in the same proportions."""
    assert modelled.train is not None
    train, audited = map(pooling.expanded, (modelled.train, modelled.loaded.rows))
    pool = pooling.pooled(train, audited)
    columns = [column.name for column in pool.groups]
    lacking = tuple(column.name for column in cases.groups if column.name not in columns)
    facts = msgspec.structs.replace(facts, columns_not_in_training=lacking)
    if audited.cluster and not pool.cluster:
        return [], _without_splits(facts, "no-training-clusters")
    if audited.weight is not None and pool.weight is None:
        return [], _without_splits(facts, "no-training-weights")

    own_split = facts.baseline and not settings.train
    splitter = Splitter(pool, HELD_OUT if own_split else len(audited) / len(pool))
    fits = [FitPlan(*splitter.split(seed)) for seed in range(1, settings.splits + 1)]
    scoring, failures = modelled.scoring, set(facts.failures)
    # A decision that came with the data cannot be made again, nor a budget by training month.
    decides = not settings.prediction and not (scoring.top and cases.month)
    if scoring.task == "binary" and scoring.threshold is None:
        scoring = msgspec.structs.replace(scoring, threshold=DEFAULT_THRESHOLD)
    stability, rows = Stability(cases, columns, findings, decides), replace(pool, features=None)
    outputs = run_fits(modelled.model, pool, fits, "Refitting the model", progress, failures)
    for output, fit in zip(outputs, fits, strict=True):
        if output is not None:
            stability.add(to_scored(output.onto(rows.take(fit.test)), scoring))
    facts = msgspec.structs.replace(facts, failures=tuple(sorted(failures)))
    if not stability.splits:
        return [], _without_splits(facts, "fit-failed")
    return stability.figures(), msgspec.structs.replace(
        facts,
        splits=stability.splits,
        repeats=stability.repeats(),
        unusual=stability.unusual(settings.sizes),
    )


def _without_splits(facts: ModelFacts, reason: str) -> ModelFacts:
    return msgspec.structs.replace(facts, skipped={**facts.skipped, "stability": reason})
