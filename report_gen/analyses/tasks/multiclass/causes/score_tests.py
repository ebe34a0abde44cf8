"""Score tests of each group's confidence and of each class in it, given the terms fitted so far.

Each asks of a yes/no view whether as many cases turned out so as the probabilities expect: "the
predicted class was right" (`CONFIDENCE`), and then each class against the rest.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from report_gen.analyses.causes.pairs import are_candidates
from report_gen.analyses.causes.stepwise import ALL, Place, Tests, groups_among
from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import Grouping, atoms_of, whole_and_columns
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.multiclass.causes.correction import (
    MultinomialFit,
    fit,
    floor_of,
    patterns,
)
from report_gen.analyses.tasks.multiclass.causes.likelihood import Sample
from report_gen.analyses.tasks.multiclass.rounding import rounding_error
from report_gen.cases import ClassCases
from report_gen.settings import Sizes
from report_gen.stats.arrays import Flags, Floats, Ints, divide, sum_by

CONFIDENCE = 0
_LEAST_LEFT = 0.02
"""With less of its information left after the fitted terms, a group is one of those."""
_VISIBLE = 2.0


class ClassEffects(NamedTuple):
    """Tables with a row for each group, and a column for each view."""

    z: Floats
    """Above 0 where more happened than was expected."""
    expected: Floats
    observed: Floats
    error: Floats
    """The standard error of their difference."""
    left: Floats
    """The share of the information that the fitted terms have not taken."""


class ClassTests:
    """A fitted place gets every coefficient, so that nothing of its fault is left for others."""

    def __init__(self, cases: ClassCases, sizes: Sizes) -> None:
        assert cases.class_scores is not None
        self.cases, self.sizes = cases, sizes
        self.groupings: list[Grouping] = whole_and_columns(cases)
        self.floor, self._rounding = floor_of(cases.class_scores), rounding_error(cases)
        self._known: dict[Place, Floats] = {}
        self._fits: dict[frozenset[Place], MultinomialFit] = {}
        self.sample = Sample(cases, self.floor, atoms_of(cases).codes)
        self.effects, self._expectations = cache(self._effects), cache(self._expect)
        self.inflation, self._observed = cache(self._inflation), cache(self._count)
        self._codes = cache(lambda number: self.groupings[number].codes.take(self.sample.rows))
        self.tallies = cache(lambda number: Tallies(cases, self.groupings[number]))

    def tests(self, fitted: tuple[Place, ...]) -> list[Tests]:
        tested = []
        for number, grouping in enumerate(self.groupings):
            effects = self.effects(fitted, number)
            z = np.where(self._is_eligible(fitted, number), effects.z, np.nan)
            change = divide(np.abs(effects.observed - effects.expected), effects.left, 0)
            matters = change >= self.size_that_matters(effects.expected)
            kind = "pair " if len(grouping.parents) > 1 else "group " if number else ""
            family = "confidence" if kind != "pair " else "pair confidence"
            tested.append(Tests(number, family, z[:, CONFIDENCE], matters[:, CONFIDENCE]))
            tested += [
                Tests(number, f"{kind}class", *own)
                for own in zip(z.T[1:], matters.T[1:], strict=True)
            ]
        return tested

    def size_that_matters(self, expected: Floats) -> Floats:
        """The smallest gap that counts, and never one that rounding could account for."""
        least = np.maximum(self.sizes.relative * np.minimum(expected, 1 - expected), self._rounding)
        return np.minimum(self.sizes.rate, least)

    def members(self, places: Sequence[Place]) -> list[Flags]:
        """Which of the sample's cells are in each place."""
        return [self._codes(number) == code for number, code in places]

    def fit(self, places: tuple[Place, ...]) -> MultinomialFit:
        """The terms come in the sorted order of `places`. Each starts from its last fit."""
        if (key := frozenset(places)) not in self._fits:
            ordered, blank = sorted(places), np.zeros(2 + len(self.cases.outcome.labels))
            start = np.array([self._known.get(place, blank) for place in ordered])
            self._fits[key] = found = fit(self.sample, self.members(ordered), start=start)
            self._known.update(zip(ordered, found.coefficients, strict=True))
        return self._fits[key]

    def _views(self, by_class: Floats) -> list[Floats]:
        """A table by class and cell, as a row for each view."""
        return [self.sample.of_top(by_class), *by_class]

    def _expect(self, fitted: tuple[Place, ...]) -> tuple[Ints, Floats, list[tuple[Floats, ...]]]:
        """By cell: the `patterns` of the terms, and each view's sums of chances and squares."""
        pattern, applies = patterns(self.members(fitted), len(self.sample.rows))
        coefficients = (applies[pattern] @ self.fit(fitted).coefficients).T if fitted else None
        views = map(self._views, self.sample.expected(coefficients))
        return pattern, applies, list(zip(*views, strict=True))

    def _count(self, number: int) -> Floats:
        views = self._views(self.sample.observed)
        return np.column_stack([sum_by(self._codes(number), view, 0) for view in views])

    def _effects(self, fitted: tuple[Place, ...], number: int) -> ClassEffects:
        grouping, observed = self.groupings[number], self._observed(number)
        cell, applies, views = self._expectations(tuple(sorted(fitted)))
        codes = self._codes(number) * np.intp(len(applies)) + cell
        shape = len(grouping), len(applies)
        promised, information = np.empty((2, observed.shape[1], *shape))
        for view, sums in enumerate(views):
            promised[view], squares = (
                sum_by(codes, each, math.prod(shape)).reshape(shape) for each in sums
            )
            information[view] = np.maximum(promised[view] - squares, 0)
        expected, whole = promised.sum(axis=2).T, information.sum(axis=2).T
        left = np.clip(1 - divide(_taken(information, applies).T, whole, 0), 0, 1)
        # A count that is said to be certain still has a variance, or one miss would be proof.
        mass = observed[:, 1:].sum(axis=1, keepdims=True)
        variance = np.maximum(whole, max(self.floor, self._rounding) * mass) * left
        scale = divide(1, self.inflation(number), 0)
        z = _poisson_z((observed - expected) * scale, variance * scale)
        error = np.sqrt(divide(variance, scale, 0)) / mass
        z = np.where((left > _LEAST_LEFT) & (scale > 0), z, np.nan)
        return ClassEffects(z, expected / mass, observed / mass, error, left)

    def _inflation(self, number: int) -> Floats:
        """What weights and clusters multiply each variance by. 0 where there are too few cases."""
        cases, tallies = self.cases, self.tallies(number)
        size, views = tallies.size, 1 + len(cases.outcome.labels)
        fewest = np.minimum(size, size.sum() - size) if number else size
        inflation = np.ones((len(size), views))
        if cases.cluster is not None or cases.weight is not None:
            assert cases.score is not None and cases.class_scores is not None
            for view, chance in enumerate([cases.score, *cases.class_scores.T]):
                happened = cases.outcome.codes == view - 1 if view else cases.correct
                mean = tallies.mean_of(happened - chance)
                inflation[:, view] = mean.design_effect * divide(mean.mass, mean.n, 1)
            inflation *= size.sum() / tallies.mass.sum()
            fewest = np.minimum(fewest, mean.clusters)
        return inflation * (fewest >= FEWEST_TESTED)[:, np.newaxis]

    def _is_eligible(self, fitted: tuple[Place, ...], number: int) -> Flags:
        grouping, at_first = self.groupings[number], np.nan_to_num(self.effects((), number).z)
        if number == ALL.grouping and fitted:
            # It must show in all cases together, or it would stand in for several groups' faults.
            return np.asarray(at_first * np.sign(self.effects(fitted, number).z) > _VISIBLE)
        eligible = np.ones(len(grouping), bool)
        if len(grouping.parents) > 1:
            eligible = are_candidates(grouping, self.tallies(number).size)
        elif len(grouping) == 2 and groups_among(fitted) != fitted:
            # Beside an overall term, two groups mirror each other.
            eligible = np.arange(2) == np.abs(at_first).max(axis=1).argmax()
        return eligible[:, np.newaxis]


def _taken(information: Floats, applies: Floats) -> Floats:
    """By view and group, the information that the same view's fitted coefficients account for."""
    shared = information @ applies
    fitted = np.einsum("vp,pi,pj->vij", information.sum(axis=1), applies, applies)
    fitted += 1e-9 * np.eye(applies.shape[1]) * (1 + fitted)
    taken: Floats = np.einsum("vgi,vig->vg", shared, np.linalg.solve(fitted, shared.swapaxes(1, 2)))
    return taken


def _poisson_z(excess: Floats, variance: Floats) -> Floats:
    """The signed root deviance of a Poisson count with this variance, corrected for continuity.

    No sum of yes/no outcomes is more skewed, so it is safe in both tails for the rarest class.
    """
    size = np.maximum(np.abs(excess) - 0.5, 0)
    deviance = 2 * ((variance + size) * np.log1p(divide(size, variance, 0)) - size)
    return np.sign(excess) * np.sqrt(np.maximum(deviance, 0))
