"""Variants of the model, each against it on the audited cases: without a column, or for a group."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.refits.ablation import ablation, perform_alike
from report_gen.analyses.refits.specialists import candidates, specialists
from report_gen.cases import Column, Rows, Scored
from report_gen.errors import DataError
from report_gen.inputs.parse.names import loose
from report_gen.models.model import Output
from report_gen.models.training import pooling
from report_gen.models.training.fitting import FitPlan, held_constant
from report_gen.models.training.pooling import features_of
from report_gen.pipeline.model.refitting import run_fits
from report_gen.pipeline.model.scoring import Modelled
from report_gen.pipeline.sources import Progress
from report_gen.results import Figure
from report_gen.results.questions.refits import ModelFacts, Removal, Specialist
from report_gen.scoring import to_scored
from report_gen.settings import Settings
from report_gen.stats.arrays import Floats

Outputs = Iterator[Output | None]


class Variants(NamedTuple):
    figures: list[Figure]
    facts: ModelFacts
    own_scores: dict[str, Floats]
    """By column: what each group's own model gives, in the order of the audited cases. NaN for a
    group without one. For several classes it is the code of the predicted class."""


def fit_variants(modelled: Modelled, settings: Settings, progress: Progress) -> Variants:
    if modelled.scoring.kind == "decision":
        skipped = {"ablation": "needs-score", "specialists": "needs-score"}
        return Variants([], msgspec.structs.replace(modelled.facts, skipped=skipped), {})
    plan, failures = _Plan(modelled, settings), set[str]()
    task = "Fitting variants of the model"
    outputs = run_fits(modelled.model, plan.pool, plan.fits, task, progress, failures)
    reproduced = plan.check_control(outputs)
    ablated, removals = plan.ablations(outputs)
    own, planned = plan.own_models(outputs)
    by_name = {name: plan.beside(answers) for name, answers in own.items()}
    specialised, verdicts = specialists(by_name, planned, settings.sizes)
    facts = msgspec.structs.replace(
        modelled.facts,
        reproduced=reproduced,
        failures=tuple(sorted(failures)),
        removals=removals,
        specialists=verdicts,
    )
    return Variants(ablated + specialised, facts, _in_case_order(own, modelled))


def _in_case_order(own: dict[str, Floats], modelled: Modelled) -> dict[str, Floats]:
    """The scores in the order of the audited cases, one for all the copies of a counted row."""
    rows = modelled.loaded.rows
    first_copy = np.cumsum(rows.count) - rows.count
    order = to_scored(replace(rows, position=first_copy), modelled.scoring).position
    return {name: answers[order] for name, answers in own.items()}


class _Plan:
    """Outputs are read in the order of the fits: the control, the removals, the own models."""

    def __init__(self, modelled: Modelled, settings: Settings) -> None:
        assert modelled.train is not None
        self.model, self.scoring, self.sizes = modelled.model, modelled.scoring, settings.sizes
        train, self.audited = map(pooling.expanded, (modelled.train, modelled.loaded.rows))
        self.pool, self.trained = pooling.pooled(train, self.audited), len(train)
        # Figures are of these groups, in which a few cases may be counted with another.
        self._shown = folded(self.audited).rows.groups
        self._as_audited = FitPlan(np.arange(self.trained), np.arange(self.trained, len(self.pool)))
        self._removals = dict(self._plan_removals(train))
        self._groups = [g for column in self.pool.groups for g in self._plan_groups(column)]
        compares = not modelled.facts.baseline and (self._removals or self._groups)
        self._control = [self._as_audited] if compares else []
        self.fits = [*self._control, *self._removals.values()]
        self.fits += [fit for _, fit in self._groups if fit]

    def check_control(self, outputs: Outputs) -> bool:
        """Does a plain refit give the audited model back?

        If not, as when --train holds only some of its rows, that refit takes its place. Otherwise
        the difference would be put down to a removed column or a group's own model.
        """
        output = next(outputs) if self._control else None
        if output is None or perform_alike(self.beside(output.answer)):
            return True
        self.audited = output.onto(self.audited)
        return False

    def ablations(self, outputs: Outputs) -> tuple[list[Figure], tuple[Removal, ...]]:
        figures, removals = [], []
        for name in self._removals:
            if (output := next(outputs)) is None:
                removals.append(Removal(name, reason="fit-failed"))
                continue
            measured, removal = ablation(self.beside(output.answer), name, self.sizes)
            figures += measured
            removals.append(removal)
        return figures, tuple(removals)

    def own_models(self, outputs: Outputs) -> tuple[dict[str, Floats], list[Specialist]]:
        own: dict[str, Floats] = {}
        planned = []
        for specialist, fit in self._groups:
            if fit and (output := next(outputs)) is not None:
                (name,) = specialist.group
                column = own.setdefault(name, np.full(len(self.audited), np.nan))
                column[fit.test - self.trained] = output.answer
            elif fit:
                specialist = msgspec.structs.replace(specialist, reason="fit-failed")
            planned.append(specialist)
        return {name: self._by_shown_group(name, own[name]) for name in own}, planned

    def _by_shown_group(self, name: str, answers: Floats) -> Floats:
        """A case that is counted with another group keeps the shared model's answer."""
        codes, shown = (
            self.audited.column(name).codes,
            next(c for c in self._shown if c.name == name),
        )
        stays = shown.codes == codes
        shared = Output(self.audited.score, predicted=self.audited.predicted).answer
        has_model = np.isin(shown.codes, codes[stays & ~np.isnan(answers)])
        return np.where(has_model, np.where(stays, answers, shared), np.nan)

    def beside(self, answers: Floats) -> Scored:
        """The audited cases that have these second answers."""
        rows = replace(self.audited, challenger=answers, features=None, groups=self._shown)
        return to_scored(rows.take(~np.isnan(answers)), self.scoring)

    def _plan_removals(self, train: Rows) -> Iterator[tuple[str, FitPlan]]:
        """Only of the columns that move the model's scores: a pipeline may take one and drop it."""
        table, known = features_of(self.audited), features_of(train)
        for column in self.audited.groups:
            # `pandas.get_dummies` spreads a column over one feature for each label.
            names = {loose(column.name + label) for label in ("", *column.labels)}
            features = tuple(name for name in self.model.features if loose(name) in names)
            if features and self._moves_scores(held_constant(table, features, known)):
                yield column.name, self._as_audited._replace(without=features)

    @cached_property
    def _today(self) -> Floats:
        return self.model.response(features_of(self.audited))

    def _moves_scores(self, table: pd.DataFrame) -> bool:
        try:
            return not np.allclose(self.model.response(table), self._today, rtol=1e-12, atol=1e-12)
        except DataError:
            return True

    def _plan_groups(self, column: Column) -> Iterator[tuple[Specialist, FitPlan | None]]:
        found = candidates(self.pool, column, self.trained)
        for code, specialist in found.items() if len(found) > 1 else ():
            if specialist.reason:
                yield specialist, None
            else:
                rows = np.flatnonzero(column.codes == code)
                yield specialist, FitPlan(rows[rows < self.trained], rows[rows >= self.trained])
