"""Plan every refit, run them as one batch, and hand their scores to the analyses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

import msgspec
import numpy as np
import pandas as pd

from report_gen.analyses.refits.ablation import ablation, ranks_alike
from report_gen.analyses.refits.specialists import candidates, specialists
from report_gen.analyses.refits.stability import Stability
from report_gen.cases import Cases, Column, Rows
from report_gen.errors import DataError
from report_gen.inputs.parse.names import loose
from report_gen.models import anatomy, pooling
from report_gen.models.fitting import Failure, Fit, fit_all, held_constant
from report_gen.models.pooling import features_of
from report_gen.models.splits import HELD_OUT, Splitter
from report_gen.pipeline.model.scoring import Modelled
from report_gen.pipeline.sources import Progress
from report_gen.results import Figure, Finding, Scoring
from report_gen.results.refits import ModelFacts, RefitStep, Removal, Specialist
from report_gen.scoring import DEFAULT_THRESHOLD, to_cases
from report_gen.settings import Settings
from report_gen.stats.arrays import Floats

Scores = Iterator[Floats | None]
"""Of each fit in turn; None for one that failed."""


def refit(
    modelled: Modelled,
    cases: Cases,
    settings: Settings,
    progress: Progress,
    findings: Sequence[Finding],
) -> tuple[list[Figure], ModelFacts]:
    if reason := _obstacle(modelled, settings):
        skipped = dict.fromkeys(get_args(RefitStep), reason)
        return [], msgspec.structs.replace(modelled.facts, skipped=skipped)
    plan = _Refits(modelled, settings)
    columns = [column.name for column in plan.pool.groups]
    stability = Stability(cases, columns, findings)
    scores = plan.run(progress)
    plan.add_splits(stability, scores)
    reproduced = plan.check_control(scores)
    ablated, removals = plan.ablations(scores)
    specialised, verdicts = plan.specialists(scores)
    facts = msgspec.structs.replace(
        modelled.facts,
        splits=stability.splits,
        reproduced=reproduced,
        skipped=plan.skipped,
        columns_not_in_training=tuple(c.name for c in cases.groups if c.name not in columns),
        failures=tuple(sorted(plan.failures)),
        removals=removals,
        specialists=verdicts,
    )
    if "stability" in plan.skipped:
        return ablated + specialised, facts
    facts = msgspec.structs.replace(
        facts, repeats=stability.repeats(), unusual=stability.unusual(settings.sizes)
    )
    return stability.figures() + ablated + specialised, facts


def _obstacle(modelled: Modelled, settings: Settings) -> str | None:
    if modelled.train is None:
        return "no-training-rows"
    if not settings.splits:
        return "not-asked"
    if not pooling.can_expand(modelled.train, modelled.loaded.rows):
        return "too-many-cases"
    return anatomy.refit_obstacle(modelled.model.estimator)


class _Refits:
    """Scores are read in the order of the fits: splits, control, removals, specialists."""

    def __init__(self, modelled: Modelled, settings: Settings) -> None:
        assert modelled.train is not None
        self.model, self.scoring, self.sizes = modelled.model, modelled.scoring, settings.sizes
        train, self.audited = map(pooling.expanded, (modelled.train, modelled.loaded.rows))
        self.pool, self.trained = pooling.pooled(train, self.audited), len(train)
        self.skipped: dict[RefitStep, str] = {}
        self.failures: set[str] = set()
        own_split = modelled.facts.baseline and not settings.train
        share = HELD_OUT if own_split else len(self.audited) / len(self.pool)
        self._splits = self._plan_splits(settings.splits, share)
        self._as_audited = Fit(np.arange(self.trained), np.arange(self.trained, len(self.pool)))
        self._removals: dict[str, Fit] = {}
        self._groups: list[tuple[Specialist, Fit | None]] = []
        if self.scoring.kind == "decision":
            self.skipped |= {"ablation": "needs-score", "specialists": "needs-score"}
        else:
            self._removals = dict(self._plan_removals(train))
            self._groups = [g for column in self.pool.groups for g in self._plan_groups(column)]
        compares = not modelled.facts.baseline and (self._removals or self._groups)
        self._control = [self._as_audited] if compares else []

    def run(self, progress: Progress) -> Scores:
        fits = [*self._splits, *self._control, *self._removals.values()]
        fits += [fit for _, fit in self._groups if fit]
        progress("Refitting the model", 0, len(fits))
        for done, result in enumerate(fit_all(self.model, self.pool, fits), 1):
            progress("Refitting the model", done, len(fits))
            if isinstance(result, Failure):
                self.failures.add(result.kind)
                yield None
            else:
                yield result

    def add_splits(self, stability: Stability, scores: Scores) -> None:
        threshold = self.scoring.threshold
        scoring = Scoring(self.scoring.kind, DEFAULT_THRESHOLD if threshold is None else threshold)
        rows = replace(self.pool, features=None)
        for fit in self._splits:
            if (score := next(scores)) is not None:
                stability.add(to_cases(replace(rows.take(fit.test), score=score), scoring))
        if self._splits and not stability.splits:
            self.skipped["stability"] = "fit-failed"

    def check_control(self, scores: Scores) -> bool:
        """Does a plain refit give the audited model back?

        If not, as when --train holds only some of its rows, that refit takes its place. Otherwise
        the difference would be put down to a removed column or a group's own model.
        """
        score = next(scores) if self._control else None
        if score is None or ranks_alike(self._beside(score)):
            return True
        self.audited = replace(self.audited, score=score)
        return False

    def ablations(self, scores: Scores) -> tuple[list[Figure], tuple[Removal, ...]]:
        figures, removals = [], []
        for name in self._removals:
            if (score := next(scores)) is None:
                removals.append(Removal(name, reason="fit-failed"))
                continue
            measured, removal = ablation(self._beside(score), name, self.sizes)
            figures += measured
            removals.append(removal)
        return figures, tuple(removals)

    def specialists(self, scores: Scores) -> tuple[list[Figure], tuple[Specialist, ...]]:
        own: dict[str, Floats] = {}
        planned = []
        for specialist, fit in self._groups:
            if fit and (score := next(scores)) is not None:
                (name,) = specialist.group
                column = own.setdefault(name, np.full(len(self.audited), np.nan))
                column[fit.test - self.trained] = score
            elif fit:
                specialist = msgspec.structs.replace(specialist, reason="fit-failed")
            planned.append(specialist)
        by_name = {name: self._beside(score) for name, score in own.items()}
        return specialists(by_name, planned, self.sizes)

    def _beside(self, score: Floats) -> Cases:
        """The audited cases that have this second score."""
        rows = replace(self.audited, challenger=score, features=None)
        return to_cases(rows.take(~np.isnan(score)), self.scoring)

    def _plan_splits(self, splits: int, share: float) -> list[Fit]:
        if self.audited.cluster and not self.pool.cluster:
            self.skipped["stability"] = "no-training-clusters"
            return []
        splitter = Splitter(self.pool, share)
        return [Fit(*splitter.split(seed)) for seed in range(1, splits + 1)]

    def _plan_removals(self, train: Rows) -> Iterator[tuple[str, Fit]]:
        """Only of the columns that move the model's scores: a pipeline may take one and drop it."""
        table, known = features_of(self.audited), features_of(train)
        for column in self.audited.groups:
            # `pandas.get_dummies` spreads a column over one feature for each label.
            names = {loose(column.name + label) for label in ("", *column.labels)}
            features = tuple(name for name in self.model.features if loose(name) in names)
            if features and self._moves_scores(held_constant(table, features, known)):
                yield column.name, self._as_audited._replace(without=features)

    def _moves_scores(self, table: pd.DataFrame) -> bool:
        assert self.audited.score is not None
        try:
            return not np.allclose(self.model.score(table), self.audited.score, rtol=0, atol=1e-12)
        except DataError:
            return True

    def _plan_groups(self, column: Column) -> Iterator[tuple[Specialist, Fit | None]]:
        found = candidates(self.pool, column, self.trained)
        for code, specialist in found.items() if len(found) > 1 else ():
            if specialist.reason:
                yield specialist, None
            else:
                rows = np.flatnonzero(column.codes == code)
                yield specialist, Fit(rows[rows < self.trained], rows[rows >= self.trained])
