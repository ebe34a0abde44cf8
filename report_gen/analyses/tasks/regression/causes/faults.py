"""Find the faults of a regression's estimates, and state each as a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtr

from report_gen.analyses.causes.pairs import hinted_pairs
from report_gen.analyses.causes.stepwise import (
    ALL,
    OVERALL_Z,
    Place,
    Step,
    groups_among,
    one_at_a_time,
)
from report_gen.analyses.tasks.regression.causes.correction import corrected, refit
from report_gen.analyses.tasks.regression.causes.score_tests import CURVE, AmountTests
from report_gen.analyses.tasks.regression.gaps import bias_gaps
from report_gen.cases import Amounts
from report_gen.declarations.causes import SLOPE
from report_gen.declarations.regression import BIAS_GAP
from report_gen.results import Comparison
from report_gen.results.findings import Gap
from report_gen.results.questions.causes import Correction, Term
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats
from report_gen.stats.ranges import Z

_SHARES = {"level": 0.72, "slope": 0.2, "shape": 0.05, "pair level": 0.02, "pair slope": 0.01}
_NEEDED_Z = 3.0
"""A term is a plain shift or a plain factor, unless its other part is as clear as this."""
_ONE_WAY = 0.7
"""The share of a fault's change that must be in one direction, for it to be told as a bias."""


@dataclass(frozen=True)
class AmountFaults:
    tests: AmountTests
    places: tuple[Place, ...]
    """Of the correction's terms. `ALL` also has its curve."""
    correction: Correction
    established: dict[Place, Comparison]
    """The fitted places that are at fault."""

    @property
    def comparisons(self) -> list[Comparison]:
        return list(self.established.values())

    def in_order(self) -> Correction:
        """The correction to advise: the best that keeps the order of each group's estimates."""
        estimate, shortfall, weight, *_ = self.tests.points
        members = [self.tests.members(place) for place in self.places]
        return refit(self.correction, estimate, members, shortfall, weight)


def find_faults(cases: Amounts, sizes: Sizes) -> AmountFaults:
    tests = AmountTests(cases, sizes)
    zs = [[e.z for e in tests.effects((), n).values()] for n in range(1, len(tests.groupings))]
    tests.groupings += hinted_pairs(cases, zs)
    steps = one_at_a_time(tests.tests, _SHARES)
    fitted = tuple(step.place for step in steps)
    groups = groups_among(fitted)
    found = {step.place: _of_group(tests, groups, step) for step in steps if step.place in groups}
    places = groups if groups == fitted else (*groups, ALL)
    if ALL in places:
        found[ALL] = _of_all_cases(tests, groups, is_bent=CURVE in fitted)
    correction = _simplest(tests, places, tests.knots if CURVE in fitted else ())
    return AmountFaults(tests, places, correction, {place: c for place, c in found.items() if c})


def _of_group(tests: AmountTests, groups: tuple[Place, ...], step: Step) -> Comparison | None:
    """A group that only lacks the fault of all the others gets a term, but is not at fault."""
    others = tuple(place for place in groups if place != step.place)
    z = [
        effect.z[step.place.code] for effect in tests.effects(others, step.place.grouping).values()
    ]
    if not step.p or not np.any(np.abs(z) > OVERALL_Z):
        return None
    return _established(tests, others, step.place, min(step.p.values()))


def _of_all_cases(
    tests: AmountTests, groups: tuple[Place, ...], *, is_bent: bool
) -> Comparison | None:
    """A bend has no one slope: the bins that it puts furthest off tell it."""
    z = np.nan_to_num([abs(effect.z[0]) for effect in tests.effects(groups, 0).values()]).max()
    found = _established(tests, groups, ALL, float(2 * ndtr(-z))) if z > OVERALL_Z else None
    return None if is_bent and found and found.at == SLOPE else found


def _established(
    tests: AmountTests, others: tuple[Place, ...], place: Place, p: float
) -> Comparison | None:
    """What is left of a group's errors once the `others` are corrected. None if that is little."""
    (number, code), members = place, tests.judged(place)
    tallies, least = tests.divided(number).tallies, tests.size_that_matters(number)[code]
    mass, effects = tests.points.mass * members, tests.effects(others, number)
    change = tests.residual(others) - tests.residual((*others, place))
    shift, size = (float(np.average(each, weights=mass)) for each in (change, np.abs(change)))
    group, n = tallies.grouping.groups[code], int(tallies.size[code])
    magnitude = float(tallies.magnitude[code])
    harmed = size / magnitude * n
    bias = -float(np.average(tests.residual(others), weights=mass))
    if not others and (place == ALL or not tests.caps):
        bias = float(tallies.mean("error").value[code])
    level, slope = effects["level"], effects["slope"]
    is_one_way = abs(shift) >= _ONE_WAY * size or not abs(slope.z[code]) > OVERALL_Z
    if is_one_way:
        if bias * level.coefficient[code] >= 0 or abs(bias) < least:
            return None
        plain = bias_gaps(tallies)
        mean, half = float(plain.reference[code]), float(plain.high[code] - plain.low[code]) / 2
        # The weighted test can be the sharper of the two.
        half = min(half, abs(bias) * Z / max(abs(float(level.z[code])), Z))
        gap = Gap(mean + bias, mean, bias, bias - half, bias + half, p, n, magnitude)
        return Comparison(BIAS_GAP, group, {}, "bias", n, (gap,), None, True, harmed)
    x = tests.points.estimate - np.average(tests.points.estimate, weights=mass)
    turn, half = float((mass * x) @ change / ((mass * x) @ x)), Z * float(slope.error[code])
    if size < least or abs(turn) < tests.sizes.relative / 2:
        return None
    gap = Gap(1 + turn, 1, turn, turn - half, turn + half, p, n)
    return Comparison(BIAS_GAP, group, SLOPE, "calibration_slope", n, (gap,), None, True, harmed)


def _simplest(tests: AmountTests, places: Sequence[Place], knots: tuple[float, ...]) -> Correction:
    """Each term becomes a shift or a factor, where one of them fits about as well as both."""
    estimate, shortfall, weight, *_ = tests.points
    members = [tests.members(place) for place in places]

    def fit(terms: Sequence[Term]) -> tuple[float, Correction]:
        form = Correction(knots=knots, terms=(*terms,))
        found = refit(form, estimate, members, shortfall, weight, in_order=False)
        left: Floats = estimate + shortfall - corrected(found, estimate, members)
        return float(weight @ left**2), found

    groups = (tests.groupings[number].groups[code] for number, code in places)
    terms = [Term(group, 1, 1) for group in groups]
    for i, (number, code) in enumerate(places):
        if knots and number == ALL.grouping:
            continue
        both, found = fit(terms)
        if found.terms[i].slope < -1:  # kept in order it will be flat, and then needs its level
            continue
        plain = Term(terms[i].group, 0, 1), Term(terms[i].group, 1, 0)
        losses = [fit([*terms[:i], term, *terms[i + 1 :]])[0] for term in plain]
        if min(losses) - both <= _NEEDED_Z**2 * tests.divided(number).dispersions["level"][code]:
            terms[i] = plain[int(np.argmin(losses))]
    is_floored = tests.errors.is_never_negative
    return replace(fit(terms)[1], floor=0.0 if is_floored else None)
