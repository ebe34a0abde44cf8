"""Which flagged findings of a yes/no model does each fault explain?"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.calibration import by_score_bin
from report_gen.analyses.causes.attribution import (
    as_faults_only,
    by_fault,
    closing,
    common_direction,
    explainable,
    gathered,
    lies_in_spot,
    responsible,
    suspects,
    terms_by_fault,
)
from report_gen.analyses.causes.stepwise import ALL, Place, groups_among
from report_gen.analyses.core.grouping import by_column, by_pair, members_of
from report_gen.analyses.tasks.binary.causes.bands import bands_of
from report_gen.analyses.tasks.binary.causes.correction import keeping_the_order, refit
from report_gen.analyses.tasks.binary.causes.counterfactuals import Counterfactual
from report_gen.analyses.tasks.binary.causes.faults import BinaryFaults
from report_gen.analyses.tasks.binary.causes.strata import Strata
from report_gen.analyses.weak_spots.conditions import members
from report_gen.declarations import CHECKS
from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.declarations.causes import CALIBRATION, SAME_SCORE
from report_gen.declarations.kinds import Nature
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Finding, Group
from report_gen.results.figures import group_key
from report_gen.results.findings import check_key
from report_gen.results.questions.causes import Cause, Correction
from report_gen.results.questions.weak_spots import Spot
from report_gen.results.sorting_causes import Diagnosis, cause_of, direction_of
from report_gen.stats.arrays import Flags, Floats, sum_by, sum_where
from report_gen.stats.ranges import Z

_RANKING = "ranking-gap"
_MIRRORS = {"recall-gap": "false-positive-gap", "false-positive-gap": "recall-gap"}
_UNDER_IMPLIED_Z = 3.5
"""Strict, as the test is made only after the budget of false alarms has been spent."""


def diagnose(
    faults: BinaryFaults,
    findings: Iterable[Finding],
    spots: Sequence[Spot] = (),
    protected: Collection[str] = (),
) -> tuple[Diagnosis, Correction | None]:
    """The faults as causes, and their correction: None where no fitted fault is a cause."""
    flagged = explainable(findings)
    if not flagged:
        return Diagnosis(), None
    attribution = _Attribution(faults, flagged, spots)
    faulty, in_spots, left = gathered(
        flagged, attribution.explained(), attribution.cause, attribution.spot_behind
    )
    natures = {check_key(f): nature for f in left if (nature := attribution.nature(f))}
    plain = [
        f for f in left if check_key(f) not in natures and f.group.keys().isdisjoint(protected)
    ]
    correction = attribution.publishable() if faulty else None
    return Diagnosis([*faulty, *in_spots, *_worse_both_ways(plain)], natures), correction


def _worse_both_ways(findings: Sequence[Finding]) -> Iterator[Cause]:
    """A group that ranks worse, and has both a lower recall and more false positives.

    No threshold would mend both, so they belong to its limit and are no trade-off.
    """
    left = [f for f in findings if f.code in (_RANKING, *_MIRRORS, COVERAGE_GAP)]
    for lead in [f for f in left if f.code == _RANKING and len(f.group) == 1]:
        if {f.code for f in left if f.group == lead.group} >= _MIRRORS.keys():
            inside = [f for f in left if f.group.items() >= lead.group.items() and f is not lead]
            left = [f for f in left if not f.group.items() >= lead.group.items()]
            yield cause_of("limit", [lead, *inside])


class _Attribution:
    def __init__(self, faults: BinaryFaults, flagged: list[Finding], spots: Sequence[Spot]) -> None:
        self._faults, self._flagged, self._cases = faults, flagged, faults.tests.cases
        self._strata, model = faults.tests.fit(faults.fitted)
        self.correction = keeping_the_order(model.correction)
        self._spots = {group_key(spot.group): spot for spot in spots}
        cases = self._cases
        self._share_of_yeses = sum_where(cases.mass, cases.decision) / cases.mass.sum()
        self._masses: dict[Hashable, Floats] = {}
        self._counterfactuals: dict[frozenset[Place], Counterfactual] = {}
        groups = groups_among(faults.fitted)
        grades = [place for place in faults.established if place.grouping == faults.tests.grades]
        self._of_grades = [n for n, p in enumerate(groups) if p.grouping == faults.tests.grades]
        places = [grades[0] if grades and n in self._of_grades else p for n, p in enumerate(groups)]
        leads = {place: own[0] for place, own in faults.established.items()}
        self._terms = terms_by_fault([*places, ALL][: len(self.correction.terms)], leads, flagged)

    def publishable(self) -> Correction | None:
        """The correction to store. It lacks the terms of grades, whose risk is restated instead."""
        kept = {term for terms in self._terms.values() for term in terms} - {*self._of_grades}
        strata = self._strata
        members = [*strata.members, np.ones(len(strata), bool)][: len(self.correction.terms)]
        positives = strata.mass * strata.positive
        whole = refit(self.correction, strata.score, members, positives, strata.mass)
        terms = tuple(whole.terms[term] for term in sorted(kept))
        return replace(whole, terms=terms) if terms else None

    def explained(self) -> dict[Place, list[Finding]]:
        """For each fault, its own findings and then the others that it explains."""
        if not self._faults.fitted:
            return {}
        established, fitted = self._faults.established, self._faults.fitted
        stated = {place: established[place] for place in self._terms if place in established}
        explained = by_fault(self._flagged, stated, self._responsible)
        owner = {check_key(f): place for place, own in explained.items() for f in own}
        for finding in self._flagged:
            if check_key(finding) not in owner and (mirror := self._mirror(finding)) in owner:
                explained[owner[mirror]].append(finding)
        overall = [] if ALL in established else as_faults_only(explained.pop(ALL, ()))
        if overall and groups_among(fitted) != fitted:
            explained[ALL] = overall
        return explained

    def cause(self, place: Place, findings: list[Finding]) -> Cause:
        tests, (number, code) = self._faults.tests, place
        group, direction = tests.groupings[number].groups[code], direction_of(findings[0])
        if place not in self._faults.established:
            overall = tests.effects((), ALL.grouping)["level"].z[0]
            sides = {overall < 0, *(finding.gap.size > 0 for finding in findings if finding.gap)}
            sides |= {True, False} if abs(overall) < Z else set()
            direction = common_direction(sides)
        bands = () if number == tests.grades else bands_of(tests, place)
        return replace(cause_of("fault", findings, direction), group=group, bands=bands)

    def nature(self, finding: Finding) -> Nature | None:
        """A finding's nature, where the cases show it to be other than its check declares."""
        gap = finding.gap
        assert gap is not None
        if finding.code == _RANKING:
            implied = self._counterfactual(self._terms).implied_auc(self._own(finding))
            least = max(-gap.size / 2, _UNDER_IMPLIED_Z * (gap.high - gap.low) / (2 * Z))
            return "fault" if implied - gap.value > least else None
        if finding.code in _MIRRORS and not self._follows_the_score:
            own = self._own(finding)
            by_score = (
                self._counterfactual(()).gap(finding.metric, own, r) for r in self._rests(finding)
            )
            return "unexplained" if all((g or 0) / gap.size < 0.5 for g in by_score) else None
        return None

    def _responsible(self, finding: Finding) -> Place | None:
        assert finding.gap is not None
        size = finding.gap.size
        if finding.code == COVERAGE_GAP and (own_fault := self._fault_of(finding.group)):
            return own_fault
        own = self._own(finding)
        tried = suspects(self._terms, self._faults.established)
        for places, rest in product(tried, self._rests(finding)):

            def harm(applied: Iterable[Place], rest: Floats = rest) -> float:
                if finding.metric == "auc":  # an overall term is no reason for a gap between groups
                    return self._counterfactual({*applied, ALL}).implied_auc(own)
                gap = self._counterfactual(applied).gap(finding.metric, own, rest) or 0
                is_level = CHECKS[finding.code].nature == "fault"
                return abs(gap) if is_level else gap * float(np.sign(size))

            closed = closing(places, harm)
            gap = abs(size) if finding.metric == "auc" else max(abs(size), closed.before)
            if (place := responsible(gap, closed, finding)) is not None:
                return place
        return None

    def _fault_of(self, group: Group) -> Place | None:
        groupings = self._faults.tests.groupings
        at_fault = (p for p in self._terms if p in self._faults.established and group)
        return next((p for p in at_fault if groupings[p.grouping].groups[p.code] == group), None)

    def _mirror(self, finding: Finding) -> Hashable:
        """The key of the opposite gap in the other group, for a column of two groups.

        Of two groups, one's missed positives are the other's excess of false positives.
        """
        if finding.code not in _MIRRORS or len(finding.group) != 1:
            return None
        for grouping in self._faults.tests.groupings:
            if len(grouping) == 2 and finding.group in grouping.groups:
                other = grouping.groups[1 - grouping.groups.index(finding.group)]
                return check_key(replace(finding, code=_MIRRORS[finding.code], group=other))
        return None

    def spot_behind(self, level: Finding) -> Finding | None:
        """The weak spot that holds an error in level: the finding's other cases have little."""
        if not (self._spots and level.code in (CALIBRATION, SAME_SCORE)):
            return None
        own, corrected = self._own(level), self._counterfactual([ALL] if level.group else [])
        whole = corrected.gap(level.metric, own, self._strata.mass - own)
        for spot in self._flagged:
            if whole and spot.code == WEAK_SPOT and self._responsible(spot) is None:
                left = self._mass_of(self._rows_of(level) & ~self._rows_of_spot(spot))
                outside = corrected.gap(level.metric, left, self._strata.mass - own) or 0
                if lies_in_spot(outside, whole, level):
                    return spot
        return None

    def _counterfactual(self, applied: Iterable[Place]) -> Counterfactual:
        places = frozenset(applied) & self._terms.keys()
        if (key := frozenset(places)) not in self._counterfactuals:
            terms = sorted(term for place in places for term in self._terms[place])
            yeses = float(self._share_of_yeses * self._strata.mass.sum())
            self._counterfactuals[key] = Counterfactual(self._strata, self.correction, terms, yeses)
        return self._counterfactuals[key]

    @cached_property
    def _follows_the_score(self) -> bool:
        decision = self._cases.decision
        return not (decision[:-1] > decision[1:]).any()

    def _own(self, finding: Finding) -> Floats:
        if finding.code == WEAK_SPOT:
            return self._mass_of(self._rows_of_spot(finding))
        if "bin" in finding.at:
            return self._bins[int(finding.at["bin"]) - 1]
        if "grade" in finding.at and (grade := self._cases.grade) is not None:
            return self._mass_of(grade.codes == grade.labels.index(str(finding.at["grade"])))
        return self._mass(finding.group)

    def _rests(self, finding: Finding) -> list[Floats]:
        own, group = self._own(finding), finding.group
        is_pair = len(group) == 2 and finding.code != WEAK_SPOT
        parents = [{column: label} for column, label in group.items()] if is_pair else [{}]
        return [self._mass(parent) - own for parent in parents]

    def _mass(self, group: Group) -> Floats:
        if group and group_key(group) not in self._masses:
            self._count(sorted(group))
        return self._masses[group_key(group)] if group else self._strata.mass

    def _count(self, names: list[str]) -> None:
        """One pass over the cells serves every flagged group of these columns, and every parent."""
        first, *second = map(self._faults.tests.cells.rows.column, names)
        grouping = by_pair(first, second[0]) if second else by_column(first)
        assert grouping is not None
        needed = {
            frozenset((name, finding.group[name]) for name in names)
            for finding in self._flagged
            if finding.group.keys() >= set(names)
        }
        wanted = {key: i for i, g in enumerate(grouping.groups) if (key := group_key(g)) in needed}
        masses = self._strata.masses(grouping.codes, len(grouping), list(wanted.values()))
        self._masses.update(zip(wanted, masses, strict=True))

    @cached_property
    def _row_strata(self) -> Strata:
        return self._faults.tests.cells.of_rows(self._strata)

    @cached_property
    def _bins(self) -> list[Floats]:
        bins = by_score_bin(self._cases)
        return list(self._row_strata.masses(bins.codes, len(bins), range(len(bins))))

    def _mass_of(self, rows: Flags) -> Floats:
        strata = self._row_strata
        return sum_by(strata.codes[rows], strata.row_mass[rows], len(strata))

    def _rows_of(self, finding: Finding) -> Flags:
        rows = members_of(self._cases, finding.group)
        if "bin" in finding.at:
            rows &= by_score_bin(self._cases).codes == int(finding.at["bin"]) - 1
        return rows

    def _rows_of_spot(self, finding: Finding) -> Flags:
        return members(self._cases, self._spots[group_key(finding.group)].conditions)
