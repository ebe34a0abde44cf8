"""Find the faults of a model's class probabilities, and state each as a comparison."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from report_gen.analyses.causes.pairs import hinted_pairs
from report_gen.analyses.causes.stepwise import ALL, Place, groups_among, one_at_a_time
from report_gen.analyses.tasks.multiclass.causes.likelihood import FIRST_CLASS, SLOPE, TOP
from report_gen.analyses.tasks.multiclass.causes.score_tests import (
    CONFIDENCE,
    ClassEffects,
    ClassTests,
)
from report_gen.cases import ClassCases
from report_gen.declarations.causes import CALIBRATION
from report_gen.results import At, Comparison
from report_gen.results.findings import Gap
from report_gen.settings import Sizes
from report_gen.stats.ranges import Z

_SHARES = {
    "confidence": 0.7,
    "class": 0.12,
    "group class": 0.15,
    "pair confidence": 0.02,
    "pair class": 0.01,
}
_HINT = 0.85
"""Of each z, as every class adds a test that could hint at a combination by chance."""
_PART_Z = 3.5
"""Once a place is fitted, this tells which further coefficients of it are beyond chance."""
_SHOWN_Z = 2.5
"""A fault must show this plainly in the probabilities as they were given."""
_MOST_STATED = 6


@dataclass(frozen=True)
class ClassFaults:
    tests: ClassTests
    fitted: tuple[Place, ...]
    needed: dict[Place, list[int]]
    """The features that each fitted place is off in, the clearest first."""
    established: dict[Place, list[Comparison]]
    """The fitted places that are at fault."""

    @property
    def comparisons(self) -> list[Comparison]:
        return [c for comparisons in self.established.values() for c in comparisons]


def find_faults(cases: ClassCases, sizes: Sizes) -> ClassFaults:
    """Select and fit the faults of the class probabilities, which the cases must have."""
    tests = ClassTests(cases, sizes)
    zs = [[tests.effects((), number).z * _HINT] for number in range(1, 1 + len(cases.groups))]
    tests.groupings += hinted_pairs(cases, zs)
    fitted = tuple(step.place for step in one_at_a_time(tests.tests, _SHARES))
    needed = {place: _needed(tests, fitted, place) for place in fitted}
    found = {place: list(_established(tests, fitted, place, needed[place])) for place in fitted}
    return ClassFaults(tests, fitted, needed, {place: own for place, own in found.items() if own})


def _needed(tests: ClassTests, fitted: tuple[Place, ...], place: Place) -> list[int]:
    """The fewest coefficients that account for a place's fit, by forward selection on Wald tests.

    One class that is too likely makes all others too unlikely, and only this tells which it is.
    """
    coefficients, information = tests.fit(fitted)
    term, width = sorted(fitted).index(place), coefficients.shape[1]
    own = slice(term * width, (term + 1) * width)
    precision = np.linalg.inv(np.linalg.inv(information)[own, own])
    by_view = tests.inflation(place.grouping)[place.code]
    inflation = np.append(by_view[CONFIDENCE], by_view)
    score, chosen = precision @ coefficients[term], list[int]()
    while len(chosen) < width - 1:
        squares = score**2 / (np.maximum(precision.diagonal(), 1e-9) * inflation)
        squares[chosen] = -1
        if squares[best := int(squares.argmax())] < _PART_Z**2 and chosen:
            break
        chosen.append(best)
        along = precision[best] / precision[best, best]
        score, precision = score - along * score[best], precision - np.outer(along, precision[best])
    return chosen


def _established(
    tests: ClassTests, fitted: tuple[Place, ...], place: Place, needed: list[int]
) -> Iterator[Comparison]:
    """The comparisons that state a fitted place's faults.

    A group that only lacks the fault of all the others gets a term, but is not at fault.
    """
    number, code = place
    others = tuple(other for other in fitted if other != place)
    plain, own, beyond = (
        ClassEffects(*(table[code] for table in tests.effects(given, number)))
        for given in ((), groups_among(others), others)
    )
    cases, labels = int(tests.tallies(number).size[code]), tests.cases.outcome.labels
    stated = 0
    for view in dict.fromkeys(_view_of(feature) for feature in needed):
        side = np.sign(beyond.z[view])
        shown = [each for each in (plain, own) if _shows(tests, each, view, side)]
        is_alone = place == ALL or abs(beyond.z[view]) > _SHOWN_Z
        if not (shown and shown[-1] is own and is_alone) or stated == _MOST_STATED:
            continue
        gap = _gap(shown[0], view, float(2 * ndtr(-abs(beyond.z[view]))), cases)
        at: At = {} if view == CONFIDENCE else {"class": labels[view - 1]}
        group, harmed = tests.groupings[number].groups[code], abs(gap.size) * cases
        stated += 1
        yield Comparison(
            CALIBRATION, group, at, "calibration_gap", cases, (gap,), None, True, harmed
        )


def _view_of(feature: int) -> int:
    return CONFIDENCE if feature in (SLOPE, TOP) else feature - FIRST_CLASS + 1


def _shows(tests: ClassTests, effects: ClassEffects, view: int, side: float) -> bool:
    size = side * (effects.observed - effects.expected)[view]
    matters = size >= tests.size_that_matters(effects.expected)[view] * effects.left[view]
    return bool(matters and side * effects.z[view] > _SHOWN_Z)


def _gap(effects: ClassEffects, view: int, p: float, cases: int) -> Gap:
    """One view's calibration gap, with the part that faults fitted earlier took added back."""
    observed, left = float(effects.observed[view]), float(effects.left[view])
    expected = float(np.clip(observed + (effects.expected[view] - observed) / left, 0, 1))
    error = max(float(effects.error[view]) / left, 0)
    size, margin = expected - observed, Z * error
    low, high = max(size - margin, expected - 1), min(size + margin, expected)
    return Gap(expected, observed, size, low, high, p, cases)
