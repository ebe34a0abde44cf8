"""Score tests of each group's level and slope on the log-odds, given the terms fitted so far."""

import dataclasses
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import chdtrc, ndtr, ndtri

from report_gen.analyses.causes.pairs import are_candidates
from report_gen.analyses.causes.stepwise import ALL, Place, Tests, groups_among
from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import Grouping, by_column, whole
from report_gen.analyses.rounded_scores import end_steps
from report_gen.analyses.tasks.binary.causes import evidence as design
from report_gen.analyses.tasks.binary.causes.cells import StratumCells
from report_gen.analyses.tasks.binary.causes.correction import LogisticFit, covariate, fit
from report_gen.analyses.tasks.binary.causes.evidence import ClusterEffect, Evidence
from report_gen.analyses.tasks.binary.causes.strata import MassMatrix, Strata
from report_gen.cases import Cases, Rows
from report_gen.results import At
from report_gen.results.ledger import BLANK
from report_gen.results.questions.causes import Correction, Term
from report_gen.settings import Sizes
from report_gen.stats import significance
from report_gen.stats.arrays import Flags, Floats, divide, sum_by
from report_gen.stats.saddlepoint import tail_z

SHAPE = Place(-1, 0)
"""A bend in the calibration curve of all cases."""
_LEAST_OVERLAP = 0.15
"""With less of its information left after the fitted terms, a group has no like cases to match."""
_VISIBLE = 2.0
_HOPELESS = 2.5
"""No group's test passes with a smaller z, however few tests there are."""
_PLAIN_P = 5e-4
"""Asked of the unrounded scores alone, on top of the corrected test of them all."""
_MEAN_OVER_RMS = 0.8
"""The mean absolute deviation of a normal variable, over its standard deviation."""


class BinaryEffects(NamedTuple):
    """The level or the slope of every group of a grouping, by one Newton step from the fit."""

    z: Floats
    coefficient: Floats
    error: Floats
    """The coefficient's standard error."""
    reach: Floats
    """The mean change in a case's chance, for each unit of the coefficient."""
    expected: Floats
    observed: Floats

    @property
    def implied(self) -> Floats:
        """Of a level: the rate that the group's scores stand for, were it like the other cases."""
        return np.clip(self.observed - self.coefficient * self.reach, 0, 1)


class BinaryTests:
    """Probabilities start from themselves; a ranking from a smooth curve of outcome on score."""

    def __init__(self, cases: Cases, sizes: Sizes) -> None:
        assert cases.score is not None
        self.cases, self.sizes = cases, sizes
        self.cells = StratumCells.of(cases)
        self.is_ranking = cases.scoring.kind != "probability"
        self.groupings = _groupings(self.cells.rows, with_grades=not self.is_ranking)
        """Of the cells."""
        self.grades = len(cases.groups) + 1 if len(self.groupings) > len(cases.groups) + 1 else None
        """The number of the grouping by rating grade, whose levels alone are tested."""
        self.parts = ("level",) if self.is_ranking else ("level", "slope")
        self._base = self.cells.strata
        self._blank = Correction(floor=None if self.is_ranking else _floor(cases))
        self._knots = _knots(covariate(self._blank, self._base.score), self._base)
        self.strata, self.fit = cache(self._strata), cache(self._fit)
        self.effects, self.evidence = cache(self._effects), cache(self._evidence)
        self._independent = cache(self._independent_evidence)
        self._clustering, self._rounding = cache(self._clustering_of), cache(self._rounding_in)

    def tests(self, fitted: tuple[Place, ...]) -> list[Tests]:
        tested = []
        for number in range(self.is_ranking, len(self.groupings)):
            is_pair = len(self.groupings[number].parents) > 1
            for part, effects in self.effects(fitted, number).items():
                change = np.abs(effects.coefficient) * effects.reach
                z = np.where(self._is_eligible(fitted, number, part), effects.z, np.nan)
                matters = change >= self.size_that_matters(effects) + self._rounding(number)
                if part == "level" and np.any(self._rounding(number)):
                    matters |= self._shows_between_the_ends(fitted, number, effects)
                tested.append(Tests(number, f"pair {part}" if is_pair else part, z, matters))
        return tested if self.is_ranking else [*tested, self._shape(fitted)]

    def size_that_matters(self, effects: BinaryEffects) -> Floats:
        """The least mean change to a group's chances that counts."""
        rate = effects.implied if self.is_ranking else effects.expected
        return np.minimum(self.sizes.rate, self.sizes.relative * np.minimum(rate, 1 - rate))

    def _rounding_in(self, number: int) -> Floats | float:
        """The most that rounding to 0 or 1 can have changed each group's chances, on average."""
        assert self.cases.score is not None
        up, down = (0, 0) if self.is_ranking else end_steps(self.cases.score)
        if not (up or down):
            return 0
        grouping, score = self.groupings[number], self._base.score
        moved = np.stack([up * (score == 0) + down * (score == 1), np.ones(len(score))], axis=1)
        steps, mass = (self._base.table(grouping.codes, len(grouping)) @ moved).T
        return divide(steps, 2 * mass, 0)

    def _shows_between_the_ends(
        self, fitted: tuple[Place, ...], number: int, effects: BinaryEffects
    ) -> Flags:
        """Whether a group's level is off among its scores that were not rounded to 0 or 1.

        Only towards the middle: with a rare outcome, more chances are rounded up to 0.01 than down.
        """
        (strata, model), grouping = self.fit(fitted), self.groupings[number]
        inner = (strata.score > 0) & (strata.score < 1)
        columns = np.stack([inner, inner * strata.positive, inner * model.chance], axis=1)
        mass, positives, expected = (strata.table(grouping.codes, len(grouping)) @ columns).T
        rate, inwards = divide(expected, mass, 0), np.sign(0.5 - effects.expected)
        least = np.minimum(self.sizes.rate, self.sizes.relative * np.minimum(rate, 1 - rate))
        inflation = self.evidence(number, "level").inside
        p = significance.binomial(positives / inflation, mass / inflation, rate)
        is_large = inwards * (positives - expected) >= least * mass
        return np.asarray(is_large & (inwards * effects.coefficient > 0) & (p < _PLAIN_P))

    def _strata(self, groups: tuple[Place, ...]) -> Strata:
        if not groups:
            return self._base
        *earlier, (number, code) = groups
        return self.strata(tuple(earlier)).split(self.groupings[number].codes == code)

    def _fit(self, fitted: tuple[Place, ...]) -> tuple[Strata, LogisticFit]:
        """The groups' terms come in the order of `fitted`, and the overall one last."""
        groups = groups_among(fitted)
        strata = self.strata(groups)
        terms = [Term(self.groupings[number].groups[code], 0) for number, code in groups]
        members = list(strata.members)
        if len(groups) < len(fitted):
            terms.append(Term({}, 0))
            members.append(np.ones(len(strata), bool))
        knots = self._knots if self.is_ranking or SHAPE in fitted else ()
        form = replace(self._blank, knots=knots, terms=tuple(terms))
        return strata, fit(form, strata.score, members, strata.mass * strata.positive, strata.mass)

    def _effects(self, fitted: tuple[Place, ...], number: int) -> dict[str, BinaryEffects]:
        (strata, model), grouping = self.fit(fitted), self.groupings[number]
        table = strata.table(grouping.codes, len(grouping))
        effects = {}
        for part in self.parts:
            effects[part] = _effects(table, strata, model, part, self._independent(number, part))
            # Clusters take a pass over the rows, and can only weaken a test.
            is_needed = self.is_ranking or not number or (np.abs(effects[part].z) > _HOPELESS).any()
            if self.cases.cluster is not None and is_needed:
                effects[part] = _effects(table, strata, model, part, self.evidence(number, part))
        return effects

    def sizes_of(self, number: int) -> Floats:
        """The cases of each group."""
        return self._independent(number, "level").cases

    def _evidence(self, number: int, part: str) -> Evidence:
        alone = self._independent(number, part)
        if self.cases.cluster is None:
            return alone
        own, overall = (self._clustering(grouping, part) for grouping in (number, ALL.grouping))
        return design.clustered(alone, own, overall)

    def _independent_evidence(self, number: int, part: str) -> Evidence:
        return design.independent(self.cells, self.groupings[number], self._residual(number, part))

    def _clustering_of(self, number: int, part: str) -> ClusterEffect:
        grouping, alone = self.groupings[number], self._independent(number, part)
        if len(grouping.parents) < 2:
            of_rows = dataclasses.replace(grouping, codes=self.cells.per_row(grouping.codes))
            residual = self.cells.per_row(self._residual(number, part))
            return design.clustering(self.cases, of_rows, residual, alone)
        parents = []
        for name in grouping.groups[0]:
            column = 1 + [column.name for column in self.cases.groups].index(name)
            place = np.zeros(len(grouping), int)
            place[grouping.codes] = self.groupings[column].codes
            own = ClusterEffect(*(each[place] for each in self._clustering(column, part)))
            parents.append((own, self.sizes_of(column)[place]))
        return design.of_combinations(alone.cases, parents)

    def _residual(self, number: int, part: str) -> Floats:
        """Each cell's residual with no fault fitted. A fault can only inflate a design effect."""
        (strata, model), codes = self.fit(()), self.groupings[number].codes
        residual: Floats = (strata.positive - model.chance).take(strata.codes)
        if part == "slope":
            x = covariate(self._blank, strata.score).take(strata.codes)
            weight = strata.row_mass * (model.chance * (1 - model.chance)).take(strata.codes)
            residual *= x - divide(sum_by(codes, weight * x, 0), sum_by(codes, weight, 0), 0)[codes]
        return residual

    def _is_eligible(self, fitted: tuple[Place, ...], number: int, part: str) -> Flags:
        size = len(self.groupings[number])
        if number == ALL.grouping:
            # It must show in all cases together, or it would stand in for several groups' faults.
            at_first, now = (self.effects(given, number)[part].z for given in ((), fitted))
            return at_first * np.sign(now) > _VISIBLE if fitted else np.ones(1, bool)
        if number == self.grades:
            places = self.groupings[number].at()
            return np.array([part == "level" and at["grade"] != BLANK for at in places])
        if len(self.groupings[number].parents) > 1:
            return are_candidates(self.groupings[number], self.sizes_of(number))
        if size != 2 or not (self.is_ranking or groups_among(fitted) != fitted):
            return np.ones(size, bool)
        # Beside an overall term, two groups mirror each other.
        if self.is_ranking:
            named = np.argmin(self.sizes_of(number))
        else:
            named = np.argmax(np.abs(self.effects((), number)[part].coefficient))
        return np.asarray(np.arange(2) == named)

    def _shape(self, fitted: tuple[Place, ...]) -> Tests:
        """A likelihood-ratio test of the curve against a straight line."""
        evidence = [self.evidence(ALL.grouping, part) for part in self.parts]
        z = np.nan
        if SHAPE not in fitted and len(self._knots) > 3 and evidence[0].fewest_clusters[0] >= 50:
            groups = groups_among(fitted)
            straight, bent = (self.fit((*groups, p))[1].log_likelihood for p in (ALL, SHAPE))
            deviance = 2 * max(bent - straight, 0) / max(each.inside[0] for each in evidence)
            z = min(-ndtri(chdtrc(len(self._knots) - 1, deviance) / 2), np.sqrt(deviance))
        return Tests(SHAPE.grouping, "shape", np.array([z]), np.zeros(1, bool))


def _effects(
    table: MassMatrix, strata: Strata, model: LogisticFit, part: str, evidence: Evidence
) -> BinaryEffects:
    """A level's covariate is 1, and a slope's is x less its mean in the group."""
    chance, ones = model.chance, np.ones(len(strata))
    variance, residual = chance * (1 - chance), strata.positive - chance
    expected = chance if model.design.size else strata.score
    mass, information, promised, positives = (
        table @ np.stack([ones, variance, expected, strata.positive], axis=1)
    ).T
    x, centre = ones, np.zeros(len(mass))
    if part == "slope":
        x = covariate(model.correction, strata.score)
        centre = divide(table @ (variance * x), information, 0)

    def times_covariate(columns: Floats) -> Floats:
        sums: Floats = table @ (columns * x[:, np.newaxis])
        return sums - centre[:, np.newaxis] * (table @ columns) if centre.any() else sums

    excess, whole = times_covariate(np.stack([residual, variance * x], axis=1)).T
    shared = times_covariate(variance[:, np.newaxis] * model.design)
    taken = (shared * np.linalg.solve(model.information, shared.T).T).sum(axis=1)
    whole = np.where(whole > 1e-9 * information, whole, 0)
    left = np.clip(1 - divide(taken, whole, 1), 0, 1)
    share = divide(information, information.sum(), 0)
    is_testable = (np.minimum(evidence.fewest_cases, evidence.fewest_clusters) >= FEWEST_TESTED) & (
        left > np.maximum(_LEAST_OVERLAP * (1 - share), 1e-3)
    )
    # The test is that of as many independent cases as would carry the same evidence.
    inflation = left * evidence.inside + (1 - left) * evidence.outside
    scale = np.where(is_testable, divide(1, inflation * left, 0), 0)
    typical = np.sqrt(divide(whole, information, 0)) * (_MEAN_OVER_RMS if part == "slope" else 1)
    corrected = np.sign(excess) * np.maximum(np.abs(excess) * scale - typical / 2, 0)
    z = divide(corrected, np.sqrt(whole * scale), 0)
    if len(far := np.flatnonzero(np.abs(z) > _VISIBLE)):
        own = table[far]
        row, stratum = own.nonzero()
        cases, factor = own[row, stratum] * scale[far][row], x[stratum] - centre[far][row]
        z[far] = tail_z(corrected[far], row, cases, chance[stratum], factor)
    return BinaryEffects(
        np.where(is_testable, z, np.nan),
        divide(excess, whole * left, 0),
        np.sqrt(divide(inflation, whole * left, 0)),
        information * typical / mass,
        promised / mass,
        positives / mass,
    )


def _groupings(rows: Rows, *, with_grades: bool) -> list[Grouping]:
    """All cases, each column, and last any grades that are not a group column already."""
    groupings, grade = [whole(rows), *map(by_column, rows.groups)], rows.grade
    if with_grades and grade and grade.name not in [column.name for column in rows.groups]:
        plain = by_column(grade)
        places: list[At] = [{"grade": group[grade.name]} for group in plain.groups]
        groupings.append(Grouping(plain.codes, [{} for _ in places], (), places))
    return groupings


def _floor(cases: Cases) -> float:
    """The bound that probabilities are clipped to, which moves only scores of exactly 0 or 1.

    It is a power of ten under the nearest other score or, if that is more, how often they are
    wrong, up to half the way to that score.
    """
    score = cases.score
    assert score is not None
    inside = score[np.searchsorted(score, 0, "right") : np.searchsorted(score, 1)]
    nearest = min(inside[0], 1 - inside[-1]) if len(inside) else 1
    step = min(max(end_steps(score)), nearest)
    floor = float(10.0 ** np.clip(np.floor(np.log10(step / 2 or nearest)), -9, -3))
    if not step:
        return floor
    ends = np.flatnonzero((score == 0) | (score == 1))
    if cases.count[ends].sum() < FEWEST_TESTED:
        return floor
    wrong = np.average(cases.positive[ends] != score[ends], weights=cases.mass[ends])
    return max(floor, float(f"{min(wrong, step / 2):.1g}"))


def _knots(x: Floats, strata: Strata) -> tuple[float, ...]:
    """The curve's knots, at quantiles evenly spaced in normal scores. More outcomes get more."""
    total = strata.mass.sum()
    positives = strata.mass @ strata.positive
    knots = int(np.clip(np.cbrt(min(positives, total - positives)) + 1.01, 3, 14))
    reach = min(-ndtri(min(FEWEST_TESTED / total, 0.1)), 3)
    quantiles = ndtr(np.linspace(-reach, reach, knots)) + 1e-9
    places = np.unique(np.quantile(x, quantiles, weights=strata.mass, method="inverted_cdf"))
    if len(distinct := np.unique(x)) <= knots + 2:
        places = distinct
    # Rounded, so that no knot is one case's score.
    step = np.diff(places).min() if len(places) > 1 else 1
    return tuple(np.round(places, min(int(np.ceil(-np.log10(step))) + 1, 300)).tolist())
