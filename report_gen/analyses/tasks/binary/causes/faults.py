"""Find the faults of a yes/no model's scores, and state each as a comparison."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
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
from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.tasks.binary.causes.score_tests import BinaryEffects, BinaryTests
from report_gen.cases import Cases
from report_gen.declarations import CHECKS, METRICS
from report_gen.declarations.causes import CALIBRATION, SAME_SCORE, SLOPE
from report_gen.declarations.grades import GRADE_GAP
from report_gen.results import Comparison, Group
from report_gen.results.findings import Gap
from report_gen.settings import Sizes
from report_gen.stats.ranges import Z

_SHARES = {"level": 0.85, "slope": 0.11, "shape": 0.02, "pair level": 0.015, "pair slope": 0.005}
_SHARES_OF_A_RANKING = {"level": 0.98, "pair level": 0.02}


@dataclass(frozen=True)
class BinaryFaults:
    tests: BinaryTests
    fitted: tuple[Place, ...]
    established: dict[Place, list[Comparison]]
    """The fitted places that are at fault, each with its larger part first."""

    @property
    def comparisons(self) -> list[Comparison]:
        """For `judge`: a ranking's same-score gaps, and what was established."""
        found = [c for comparisons in self.established.values() for c in comparisons]
        return [*_same_score_gaps(self.tests), *found]


def find_faults(cases: Cases, sizes: Sizes) -> BinaryFaults:
    """Select and fit the faults of the scores. The cases must have a score."""
    tests = BinaryTests(cases, sizes)
    shares = _SHARES_OF_A_RANKING if tests.is_ranking else _SHARES
    columns = range(1, 1 + len(cases.groups))
    zs = [[part.z for part in tests.effects((), number).values()] for number in columns]
    tests.groupings += hinted_pairs(tests.cells.rows, zs)
    steps = one_at_a_time(tests.tests, shares)
    fitted = tuple(step.place for step in steps)
    found = {s.place: _of_group(tests, fitted, s) for s in steps if groups_among([s.place])}
    if len(found) < len(fitted):
        found[ALL] = _of_all_cases(tests, fitted)
    # Grades are bands of one score, so those at fault are one cause.
    if grades := [place for place in found if place.grouping == tests.grades]:
        found[grades[0]] += [comparison for place in grades[1:] for comparison in found.pop(place)]
    by_harm = {
        place: sorted(own, key=lambda comparison: -(comparison.cases_harmed or 0))
        for place, own in found.items()
        if own
    }
    return BinaryFaults(tests, fitted, by_harm)


def _of_group(tests: BinaryTests, fitted: tuple[Place, ...], step: Step) -> list[Comparison]:
    """The comparisons that state a fitted group's fault.

    A group that only lacks the fault of all the others gets a term, but is not at fault.
    """
    number, code = step.place
    others = tuple(place for place in fitted if place != step.place)
    found: list[Comparison] = []
    for family, p in step.p.items():
        part = family.removeprefix("pair ")
        beyond, own = (tests.effects(f, number)[part] for f in (others, groups_among(others)))
        if beyond.coefficient[code] * own.coefficient[code] > 0:
            found += _established(tests, fitted, step.place, part, own, p)
    # The terms of its own combinations can leave too few cases to show a slope that all share.
    group = tests.groupings[number].groups[code].items()
    outer = tuple(o for o in others if not group < _group_of(tests, o).items())
    if group and outer != others and "slope" in tests.parts and "slope" not in step.p:
        own = tests.effects(outer, number)["slope"]
        if (z := abs(own.z[code])) > OVERALL_Z:
            found += _established(tests, fitted, step.place, "slope", own, float(2 * ndtr(-z)))
    return found


def _group_of(tests: BinaryTests, place: Place) -> Group:
    return tests.groupings[max(place.grouping, ALL.grouping)].groups[place.code]


def _of_all_cases(tests: BinaryTests, fitted: tuple[Place, ...]) -> list[Comparison]:
    return [
        comparison
        for part, own in tests.effects(groups_among(fitted), ALL.grouping).items()
        if (z := abs(own.z[0])) > OVERALL_Z
        for comparison in _established(tests, fitted, ALL, part, own, float(2 * ndtr(-z)))
    ]


def _established(
    tests: BinaryTests,
    fitted: tuple[Place, ...],
    place: Place,
    part: str,
    own: BinaryEffects,
    p: float,
) -> Iterator[Comparison]:
    """The comparison that states one fitted term, unless it is too small to matter."""
    number, code = place
    change = float(abs(own.coefficient[code]) * own.reach[code])
    if change < tests.size_that_matters(own)[code]:
        return
    group, n = tests.groupings[number].groups[code], int(tests.sizes_of(number)[code])
    if part == "level":
        gap = _level_gap(own, code, p, n, tests.is_ranking)
        name = GRADE_GAP if number == tests.grades else CALIBRATION
        name, at = SAME_SCORE if tests.is_ranking else name, tests.groupings[number].at()[code]
        yield Comparison(name, group, at, CHECKS[name].metric, n, (gap,), None, True, change * n)
        return
    terms = tests.fit(tuple(dict.fromkeys((*groups_among(fitted), place))))[1].correction.terms
    slope = [term.slope for term in terms if term.group == group][-1]
    margin = Z * float(own.error[code])
    gap = Gap(1 + slope, 1, slope, slope - margin, slope + margin, p, n)
    least = METRICS["calibration_slope"].size_that_matters
    if least and abs(slope) >= least(tests.sizes, gap.value, gap.reference):
        yield Comparison(
            CALIBRATION, group, SLOPE, "calibration_slope", n, (gap,), None, True, change * n
        )


def _level_gap(effects: BinaryEffects, code: int, p: float, n: int, is_ranking: bool) -> Gap:
    observed, implied = float(effects.observed[code]), float(effects.implied[code])
    value, reference = (observed, implied) if is_ranking else (implied, observed)
    size, margin = value - reference, Z * float(effects.error[code] * effects.reach[code])
    return Gap(value, reference, size, max(size - margin, -1), min(size + margin, 1), p, n)


def _same_score_gaps(tests: BinaryTests) -> Iterator[Comparison]:
    """Each group's rate, against that of the other groups at this group's scores."""
    for number in range(1, 1 + len(tests.cases.groups)) if tests.is_ranking else ():
        effects, evidence = tests.effects((), number)["level"], tests.evidence(number, "level")
        groups, p = tests.groupings[number].groups, 2 * ndtr(-np.abs(effects.z))
        reasons = np.select(
            [
                np.full(len(groups), len(groups) == 1),
                evidence.fewest_cases < FEWEST_TESTED,
                evidence.fewest_clusters < FEWEST_TESTED,
                np.isnan(p),
            ],
            ["no-other-group", "too-few-cases", "too-few-clusters", "no-like-cases"],
            "",
        )
        for code, (group, reason) in enumerate(zip(groups, reasons.tolist(), strict=True)):
            n = int(evidence.cases[code])
            gaps = () if reason else (_level_gap(effects, code, float(p[code]), n, True),)
            yield Comparison(SAME_SCORE, group, {}, "same_score_gap", n, gaps, reason or None)
