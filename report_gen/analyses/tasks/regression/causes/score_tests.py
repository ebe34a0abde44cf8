"""Score tests of each group's level and slope, given the terms that are fitted so far.

The rows are reduced once to two points for each cell (a band of the estimate in one combination
of groups) that have the cell's first and second moments. Least squares on those points gives what
it would on the rows, so no step after the first reads the table.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from report_gen.analyses.causes.pairs import are_candidates
from report_gen.analyses.causes.stepwise import ALL, Place, Tests
from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import Grouping, atoms_of, whole_and_columns
from report_gen.analyses.tasks.regression.causes.correction import hats, solved
from report_gen.analyses.tasks.regression.errors import Errors, errors_of
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.cases import Amounts
from report_gen.settings import Sizes
from report_gen.stats import significance
from report_gen.stats.arrays import Flags, Floats, Ints, divide, rows_summed_by, sum_by, times
from report_gen.stats.grouped.partition import others

CURVE = Place(-1, 0)
"""A bend in all the estimates. It brings the overall level and slope with it."""
FEWEST_FOR_A_SLOPE = 50
_FEWEST_FOR_A_CURVE, _FEWEST_FOR_MANY_KNOTS = 200, 1000
_FEW_KNOTS, _MANY_KNOTS = (0.03, 0.5, 0.97), (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
_VISIBLE = 2.0
_PILED, _BEYOND_Z = 3, 3.0
"""A cap has so many times the cases of the next estimate, and its amounts so clearly pass it."""
_STEP = 1e-3
"""The width of the curve's step at a cap, as a share of the range of the estimates."""
_LEAST_LEFT = 1e-3
"""A term with less of its information left is one of those that are fitted, by another name."""


class Points(NamedTuple):
    estimate: Floats
    shortfall: Floats
    """The actual amount less the estimate."""
    weight: Floats
    mass: Floats
    row: Ints
    """One of the cell's rows, to read its groups from."""


class AmountEffects(NamedTuple):
    """One kind of term, fitted in each group of a grouping in turn."""

    z: Floats
    coefficient: Floats
    error: Floats
    change: Floats
    """The mean size of its change to the group's estimates."""


class _Divided(NamedTuple):
    tallies: AmountTallies
    codes: Ints
    """Of the points."""
    terms: dict[str, Floats]
    dispersions: dict[str, Floats]
    """The variance of each group's score, over its information."""


class AmountTests:
    def __init__(self, cases: Amounts, sizes: Sizes) -> None:
        self.cases, self.sizes, self.errors = cases, sizes, errors_of(cases)
        self.groupings: list[Grouping] = whole_and_columns(cases)
        self.caps = _caps(cases, self.errors)
        self.knots = _knots(cases, self.caps)
        self.points = _points(cases, self.errors, self.knots)
        self._is_free = ~np.isin(cases.score.take(self.points.row), self.caps)
        self._bends = hats(self.knots, self.points.estimate)[1:-1]
        self.divided, self._fit = cache(self._divide), cache(self._fitted)
        self.effects = cache(self._effects)

    def tests(self, fitted: tuple[Place, ...]) -> list[Tests]:
        found = [self._shape(fitted)] if self.knots else []
        for number, grouping in enumerate(self.groupings):
            gains = self._gains(fitted, number)
            kind = "pair " * (len(grouping.parents) > 1)
            for name, effect in self.effects(fitted, number).items():
                matters = effect.change >= self.size_that_matters(number)
                z = np.where(self._are_candidates(fitted, number, name), effect.z, np.nan)
                found.append(Tests(number, kind + name, z, matters, gains))
        return found

    def _are_candidates(self, fitted: tuple[Place, ...], number: int, name: str) -> Flags:
        tallies, at_first = self.divided(number).tallies, self.effects((), number)[name]
        if number == ALL.grouping:
            # It must show in all cases together, or it would stand in for several groups' faults.
            now = np.sign(self.effects(fitted, number)[name].z)
            is_visible = not fitted or at_first.z[0] * now[0] > _VISIBLE
            return np.array([is_visible])
        if len(tallies.grouping.parents) > 1:
            return are_candidates(tallies.grouping, tallies.size)
        if len(tallies.size) == 2 and {ALL, CURVE} & set(fitted):
            # Beside an overall term two groups mirror each other. Take the one that is further off.
            return np.asarray(np.abs(at_first.coefficient) >= np.abs(at_first.coefficient[::-1]))
        return np.ones(len(tallies.size), bool)

    def _gains(self, fitted: tuple[Place, ...], number: int) -> Floats:
        """The weighted squared error that a line through each group's residuals takes out.

        A gross fault, such as one group in other units, swells the errors' scale and so caps every
        z. This still tells that group from all cases.
        """
        codes, (estimate, _, weight, *_) = self.divided(number).codes, self.points
        weight = weight * (self._is_free | (number == ALL.grouping))
        residual, total = weight * self.residual(fitted), sum_by(codes, weight, 0)
        x = estimate - divide(sum_by(codes, weight * estimate, 0), total, 0).take(codes)
        turned = divide(sum_by(codes, residual * x, 0) ** 2, sum_by(codes, weight * x * x, 0), 0)
        return divide(sum_by(codes, residual, 0) ** 2, total, 0) + turned

    def size_that_matters(self, number: int) -> Floats:
        return self.sizes.rate * self.divided(number).tallies.magnitude

    def members(self, place: Place) -> Flags:
        """Which points are in this place."""
        return np.asarray(self.divided(max(place.grouping, 0)).codes == place.code)

    def judged(self, place: Place) -> Flags:
        """Which points a place is judged by. A cap hides how far each group's amounts go on."""
        return self.members(place) & (self._is_free | (place.grouping <= ALL.grouping))

    def _effects(self, fitted: tuple[Place, ...], number: int) -> dict[str, AmountEffects]:
        tallies, codes, terms, dispersions = self.divided(number)
        fewest = np.minimum(tallies.size, tallies.mean("error").clusters)
        found = {}
        for name, least in (("level", FEWEST_TESTED), ("slope", FEWEST_FOR_A_SLOPE)):
            effect = self._effect(fitted, codes, terms[name], dispersions[name])
            z = significance.t_as_z(
                effect.z, np.minimum(fewest - 1, self.errors.freedom(tallies.size))
            )
            is_tested = (tallies.size >= least) & (fewest >= FEWEST_TESTED)
            is_tested &= len(fewest) > 1 or number == ALL.grouping
            found[name] = effect._replace(z=np.where(is_tested, z, np.nan))
        return found

    def residual(self, fitted: tuple[Place, ...]) -> Floats:
        return self._fit(fitted)[2]

    def _effect(
        self, fitted: tuple[Place, ...], codes: Ints, term: Floats, dispersion: Floats
    ) -> AmountEffects:
        design, information, residual = self._fit(fitted)
        size, mass = len(dispersion), self.points.mass
        weighted = self.points.weight * term
        own = sum_by(codes, weighted * term, size)
        shared = rows_summed_by(codes, design * weighted, size)
        taken = divide((shared * solved(information, shared)).sum(axis=0), own, 1)
        left = np.where(taken < 1 - _LEAST_LEFT, own * (1 - taken), np.nan)
        # What the fitted terms take of a group, they learnt from the others' errors too.
        alone = np.zeros(size, int)
        elsewhere = divide(others(dispersion * own, alone), others(own, alone), 0)
        dispersion = np.fmax(dispersion, dispersion + taken * (elsewhere - dispersion))
        coefficient = sum_by(codes, weighted * residual, size) / left
        error = np.sqrt(dispersion / left)
        reach = divide(sum_by(codes, mass * np.abs(term), size), sum_by(codes, mass, size))
        return AmountEffects(
            divide(coefficient, error), coefficient, error, np.abs(coefficient) * reach
        )

    def _shape(self, fitted: tuple[Place, ...]) -> Tests:
        """The strongest bend at any one knot, corrected for their number."""
        _, codes, _, dispersions = self.divided(ALL.grouping)
        straight, dispersion = (*fitted, ALL), np.maximum(*dispersions.values())
        bends = self._bends
        z = max(
            abs(np.nan_to_num(self._effect(straight, codes, h, dispersion).z[0])) for h in bends
        )
        z = significance.t_as_z(np.array([z]), self.divided(0).tallies.mean("error").clusters - 1)
        z = -ndtri_exp(np.minimum(log_ndtr(-z) + np.log(len(bends)), np.log(0.5)))
        left = (
            self.points.weight @ self.residual(each) ** 2 for each in (fitted, (*fitted, CURVE))
        )
        return Tests(CURVE.grouping, "shape", z, np.zeros(1, bool), -np.diff(list(left)))

    def _fitted(self, fitted: Sequence[Place]) -> tuple[Floats, Floats, Floats]:
        """The design with a row for each coefficient, its information, and the residuals."""
        estimate, shortfall, weight, *_ = self.points
        columns = [*self._bends] if CURVE in fitted else []
        for place in dict.fromkeys(ALL if place == CURVE else place for place in fitted):
            members, slope = self.judged(place), self.divided(place.grouping).terms["slope"]
            columns += [members.astype(float), members * slope]
        design = np.array(columns).reshape(len(columns), len(estimate))
        information = (design * weight) @ design.T
        residual = shortfall - solved(information, design @ (weight * shortfall)) @ design
        return design, information, residual

    def _divide(self, number: int) -> _Divided:
        """A level is a shift where errors are alike at all amounts, and a factor where they grow
        in step. A slope turns the estimates about the group's middle."""
        tallies = AmountTallies(self.cases, self.groupings[number])
        points, errors, size = self.points, self.errors, len(tallies.grouping)
        codes, (intercept, slope) = tallies.grouping.codes.take(points.row), errors.scale.trend()
        level = intercept + slope * points.estimate
        is_judged = self._is_free | (number == ALL.grouping)
        weighted = points.weight * np.abs(level) * is_judged
        middle = divide(
            sum_by(codes, weighted * points.estimate, size), sum_by(codes, weighted, size), 0
        )
        turn = points.estimate - middle.take(codes)
        turn[np.abs(turn) <= 1e-9 * np.abs(points.estimate)] = 0
        terms = {"level": level, "slope": turn}
        middle -= errors.estimate[0] - errors.centred[0]
        usual = [tallies.mean("weighted_variance", *["centred"] * k).value for k in range(3)]
        scores = (
            (
                tallies.mean("weighted_error", "level"),
                tallies.mean("weighted_variance", "level", "level").value,
            ),
            (
                tallies.mean_less(("weighted_error", "centred"), middle, ("weighted_error",)),
                usual[2] - 2 * middle * usual[1] + middle**2 * usual[0],
            ),
        )
        dispersions = {}
        for (name, term), (score, expected) in zip(terms.items(), scores, strict=True):
            variance = np.fmax(score.variance, expected)
            variance = np.maximum(variance, 1e-18 * score.value**2)
            variance *= divide(score.mass**2, score.independent[1])
            dispersions[name] = divide(variance, sum_by(codes, points.weight * term**2, size), 0)
        terms = {name: term * is_judged for name, term in terms.items()}
        return _Divided(tallies, codes, terms, dispersions)


def _caps(cases: Amounts, errors: Errors) -> list[float]:
    """The lowest and the highest estimate, where cases pile up whose amounts go beyond it."""
    score, caps = cases.score, []
    for end, outwards in ((0, -1), (-1, 1)) if cases.count.sum() >= _FEWEST_FOR_A_CURVE else ():
        pile = _tied(score, score[end])
        if not 0 <= (inside := pile.stop if end == 0 else pile.start - 1) < len(score):
            break
        size, beside = (cases.count[rows].sum() for rows in (pile, _tied(score, score[inside])))
        beyond, mass = -outwards * errors.error[pile], cases.mass[pile]
        mean, square = (np.average(each, weights=mass) for each in (beyond, beyond**2))
        is_piled = size >= max(_PILED * beside, FEWEST_TESTED)
        if is_piled and mean > _BEYOND_Z * np.sqrt(square / size):
            caps.append(float(score[end]))
    return caps


def _tied(score: Floats, value: float) -> slice:
    return slice(np.searchsorted(score, value), np.searchsorted(score, value, "right"))


def _knots(cases: Amounts, caps: Sequence[float]) -> tuple[float, ...]:
    """Quantiles of the estimate, rounded so that none is a case's own, and a step at each cap."""
    size = int(cases.count.sum())
    if size < _FEWEST_FOR_A_CURVE:
        return ()
    through = np.cumsum(cases.mass)
    shares = np.array(_MANY_KNOTS if size >= _FEWEST_FOR_MANY_KNOTS else _FEW_KNOTS)
    knots = np.unique(cases.score.take(np.searchsorted(through, shares * through[-1])))
    if len(knots) < len(_FEW_KNOTS):
        return ()
    room = np.minimum(np.diff(knots, prepend=-np.inf), np.diff(knots, append=np.inf))
    digits = (1 - np.floor(np.log10(room))).astype(int)
    rounded = list(map(round, knots.tolist(), digits.tolist()))
    for cap in caps:
        inwards = _STEP * (knots[-1] - knots[0]) * (1 if cap == cases.score[0] else -1)
        edge = round(cap + inwards, 1 - int(np.floor(np.log10(abs(inwards)))))
        rounded = [cap, edge, *(knot for knot in rounded if (knot - edge) / inwards > 1)]
    return tuple(sorted(map(float, rounded)))


def _points(cases: Amounts, errors: Errors, knots: Sequence[float]) -> Points:
    band = errors.bins + np.searchsorted(knots, cases.score)
    if knots and knots[-1] == cases.score[-1]:  # a cap has cells of its own
        band[np.searchsorted(cases.score, knots[-1]) :] += 1
    cell, rows = atoms_of(cases).divided(band, int(band[-1]) + 1)
    cell, size = cell.astype(np.intp), len(rows)
    weight = times(cases.mass, errors.precision)
    total = sum_by(cell, weight, size)

    def mean(values: Floats) -> Floats:
        return sum_by(cell, weight * values, size) / total

    estimate, shortfall = mean(cases.score), -mean(errors.error)
    offset = cases.score - estimate.take(cell)
    spread = np.sqrt(mean(offset * offset))
    spread[spread <= 1e-12 * np.abs(estimate)] = 0
    lean = divide(-mean(offset * errors.error), spread, 0)
    return Points(
        np.append(estimate - spread, estimate + spread),
        np.append(shortfall - lean, shortfall + lean),
        np.tile(total / 2, 2),
        np.tile(sum_by(cell, cases.mass, size) / 2, 2),
        np.tile(rows, 2),
    )
