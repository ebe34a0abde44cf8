"""Fit many clones, on every core once that is worth the time it takes to start processes."""

import contextlib
import io
import time
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import joblib
import pandas as pd
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import ThreadpoolController

from report_gen.cases import Rows
from report_gen.models import boosters
from report_gen.models.anatomy import last_step
from report_gen.models.model import Model, Output
from report_gen.models.training.cloning import seeded_clone
from report_gen.models.training.pooling import features_of
from report_gen.stats.arrays import Floats, Ints

WORTH_PROCESSES = 5.0
"""Seconds of fitting. Each process must first import scikit-learn."""


class FitPlan(NamedTuple):
    """Row numbers to train on and to score, and the features to hold constant in both."""

    train: Ints
    test: Ints
    without: tuple[str, ...] = ()


class FailedFit(NamedTuple):
    kind: str


class _Examples(NamedTuple):
    """All that travels to another process."""

    table: pd.DataFrame
    target: Any
    weight: Floats | None


def fit_all(model: Model, rows: Rows, fits: list[FitPlan]) -> Iterator[Output | FailedFit]:
    """Each fit's output, in order. They are the same in one process as in several."""
    examples = _Examples(features_of(rows), model.target_of(rows), rows.weight)
    threads = ThreadpoolController()

    def here(fit: FitPlan) -> Output | FailedFit:
        with threads.limit(limits=1):
            return _attempt(model, examples, fit)

    done = 0
    if fits and joblib.cpu_count() > 1:
        started = time.perf_counter()
        first, done = here(fits[0]), 1
        pace = (time.perf_counter() - started) / max(len(fits[0].train), 1)
        yield first
        if pace * sum(len(fit.train) for fit in fits[1:]) > WORTH_PROCESSES:
            for result in _in_processes(model, examples, fits[1:]):
                done += 1
                yield result
    yield from map(here, islice(fits, done, None))


def held_constant(table: pd.DataFrame, names: Iterable[str], like: pd.DataFrame) -> pd.DataFrame:
    """Each named feature takes its commonest value in `like`, and keeps its type."""
    table = table.copy(deep=False)
    for name in names:
        commonest = like[name].mode(dropna=bool(like[name].notna().any())).iloc[:1]
        table[name] = commonest.repeat(len(table)).set_axis(table.index)
    return table


def _in_processes(
    model: Model, examples: _Examples, fits: list[FitPlan]
) -> Iterator[Output | FailedFit]:
    """Stops early where the model cannot travel to another process."""
    done = 0
    try:
        if boosters.library_of(last_step(model.estimator)) != "catboost":  # keeps its threshold
            model = replace(model, estimator=seeded_clone(model.estimator))  # a fitted one is huge
        with joblib.parallel_config("loky", n_jobs=-1, inner_max_num_threads=1):
            jobs = (joblib.delayed(_attempt)(model, examples, fit) for fit in fits)
            for result in joblib.Parallel(return_as="generator")(jobs):
                done += 1
                yield result
    except TerminatedWorkerError as error:
        # What killed a worker, such as too little memory, would kill the audit too.
        yield from [FailedFit(type(error).__name__)] * (len(fits) - done)
    except Exception:  # the fits themselves raise nothing
        return


def _attempt(model: Model, examples: _Examples, fit: FitPlan) -> Output | FailedFit:
    try:
        # Boosting libraries print as they learn.
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            train, test = examples.table.iloc[fit.train], examples.table.iloc[fit.test]
            fitted = model.refitted(
                held_constant(train, fit.without, train),
                examples.target[fit.train],
                None if examples.weight is None else examples.weight[fit.train],
            )
            return fitted.unguarded_output(held_constant(test, fit.without, train))
    except Exception as error:  # a failed fit costs its own figures, not the report
        return FailedFit(type(error).__name__)
