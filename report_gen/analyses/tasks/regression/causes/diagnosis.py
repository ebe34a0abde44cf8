"""Which flagged findings of a regression does each fault explain?"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.calibration import by_bin
from report_gen.analyses.causes.attribution import (
    by_fault,
    closing,
    common_direction,
    explainable,
    gathered,
    lies_in_spot,
    responsible,
    spot_nature,
    suspects,
    terms_by_fault,
)
from report_gen.analyses.causes.corrected_means import CorrectedMeans
from report_gen.analyses.causes.stepwise import ALL, Place
from report_gen.analyses.core.grouping import (
    members_of,
)
from report_gen.analyses.tasks.regression.causes.correction import corrected
from report_gen.analyses.tasks.regression.causes.faults import AmountFaults
from report_gen.analyses.tasks.regression.errors import errors_of
from report_gen.analyses.tasks.regression.gaps import bias_gaps
from report_gen.analyses.tasks.regression.scale import glance, scaled_sizes
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.cases import Amounts
from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Finding, Group
from report_gen.results.findings import check_key
from report_gen.results.questions.causes import Band, Cause, Correction
from report_gen.results.questions.weak_spots import Spot
from report_gen.results.sorting_causes import Diagnosis, cause_of, direction_of
from report_gen.stats.arrays import Floats
from report_gen.stats.grouped.ranks import equal_bins

_CASES_PER_BAND, _MOST_BANDS = 40, 5


def diagnose(
    faults: AmountFaults,
    findings: Iterable[Finding],
    spots: Sequence[Spot] = (),
    *,
    own: bool = False,
) -> tuple[Diagnosis, Correction | None]:
    """The faults as causes, and their correction.

    `own`: the intervals are the user's. The correction is None where no cause has a term.
    """
    flagged = explainable(findings)
    if not flagged:
        return Diagnosis(), None
    attribution = _Attribution(faults, flagged, spots)
    faulty, in_spots, left = gathered(
        flagged, attribution.explained(), attribution.cause, attribution.spot_behind
    )
    causes, correction = faulty + in_spots, attribution.publishable() if faulty else None
    missed = [finding for finding in left if finding.code == COVERAGE_GAP]
    natures = {check_key(f): spot_nature(f) for f in left if f.code == WEAK_SPOT}
    if own and any(not finding.group for finding in missed):  # too narrow everywhere
        in_a_spot = {check_key(key) for cause in in_spots for key in cause.explains}
        missed = sorted((f for f in missed if check_key(f) not in in_a_spot), key=_breadth)
        causes.append(cause_of("fault", missed))
    elif any(finding.code == ERROR_GAP for finding in left):  # the same fact, seen in the intervals
        natures |= {check_key(finding): "limit" for finding in missed}
    return Diagnosis(causes, natures), correction


def _breadth(finding: Finding) -> int:
    return len(finding.group)


class _Measure(NamedTuple):
    """What a finding is about, as a value of each row."""

    metric: str
    promise: float


def _measure(finding: Finding) -> _Measure:
    gap = finding.gap if finding.code == COVERAGE_GAP else None
    return _Measure(finding.metric, gap.reference if gap else 0)


class _Attribution:
    def __init__(self, faults: AmountFaults, flagged: list[Finding], spots: Sequence[Spot]) -> None:
        self._faults, self._flagged = faults, flagged
        self._cases, self._errors = faults.tests.cases, faults.tests.errors
        self._has_spots = bool(spots)
        self._means = CorrectedMeans(self._cases, spots, self._values_after)
        self._values = lru_cache(4)(partial(self._values_after, self._cases))
        self._terms = terms_by_fault(faults.places, faults.established, flagged)

    def publishable(self) -> Correction:
        return self._part_of(self._faults.in_order(), self._terms)

    def explained(self) -> dict[Place, list[Finding]]:
        """For each fault, its own finding and then the others that it explains."""
        established = self._faults.established
        stated = {place: [established[place]] for place in self._terms if place in established}
        explained = by_fault(self._flagged, stated, self._responsible)
        # An overall term that is too small to matter is a cause only if a fault would lack one.
        if ALL in explained and ALL not in established:
            biases = [f for f in explained[ALL] if f.code == BIAS_GAP]
            biases.sort(key=lambda finding: (len(finding.group), finding.p))
            explained[ALL] = [*biases, *(f for f in explained[ALL] if f.code != BIAS_GAP)]
            if not biases:
                del explained[ALL]
        return explained

    def cause(self, place: Place, findings: list[Finding]) -> Cause:
        group = self._faults.tests.groupings[place.grouping].groups[place.code]
        direction = direction_of(findings[0])
        if place not in self._faults.established:
            sides = {f.gap.size > 0 for f in findings if f.gap and f.code == BIAS_GAP}
            sides.add(self._errors.average(self._errors.error) > 0)
            direction = common_direction(sides)
        cause = cause_of("fault", findings, direction)
        return replace(cause, group=group, bands=_bands(self._cases, group))

    def spot_behind(self, finding: Finding) -> Finding | None:
        """The weak spot that holds a group's gap: the rest of the group has little of it."""
        if (
            not self._has_spots
            or finding.code == WEAK_SPOT
            or (finding.at.keys() - {"bin"} and not finding.group)
        ):
            return None
        own, is_bias = self._means.rows(finding), finding.code == BIAS_GAP
        values = self._values(
            frozenset([ALL] if ALL in self._terms and finding.group else []), _measure(finding)
        )
        usual = 0 if is_bias else self._means.over(~own, values)
        gap = self._means.over(own, values) - usual
        for spot in self._flagged:
            if gap and spot.code == WEAK_SPOT and (spot.metric == "bias" or not is_bias):
                left = self._means.over(own & ~self._means.rows(spot), values) - usual
                if lies_in_spot(left, gap, finding) and self._responsible(spot) is None:
                    return spot
        return None

    def _responsible(self, finding: Finding) -> Place | None:
        if not self._terms:
            return None
        tried = suspects(self._terms, self._faults.established)
        return next(filter(None, (self._among(places, finding) for places in tried)), None)

    def _among(self, places: Sequence[Place], finding: Finding) -> Place | None:
        means, measure = self._means.of(finding), _measure(finding)

        def harm(applied: frozenset[Place]) -> float:
            """The size of a bias, the excess of scaled errors, or of misses over the promise."""
            own, rest = means(applied, measure)
            if measure.metric == "coverage":
                return own - (1 - measure.promise)
            return abs(own) if measure.metric == "bias" else own - rest

        closed = closing(places, harm)
        if finding.metric == "bias":
            return responsible(max(closed.before, 0), closed, finding)
        if closed.after < min(closed.before, finding.size_that_matters or 0):
            closed = closed._replace(after=0)  # what is left would not have been flagged
        return responsible(max(closed.before, 0), closed)

    def _values_after(self, cases: Amounts, applied: frozenset[Place], measure: _Measure) -> Floats:
        estimate = cases.score
        if applied:
            correction = self._part_of(self._faults.correction, applied)
            members = [members_of(cases, term.group) for term in correction.terms]
            estimate = corrected(correction, estimate, members)
        if measure.metric == "bias":
            caps = self._faults.tests.caps if ALL in applied else []
            return np.where(np.isin(cases.score, caps), 0, estimate - cases.actual)
        if measure.metric == "coverage" and cases.lower is not None and cases.upper is not None:
            actual = cases.actual - (estimate - cases.score)  # the interval moves with the estimate
            missed = (actual < cases.lower) | (actual > cases.upper)
            return np.where(np.isnan(cases.lower + cases.upper), 1 - measure.promise, missed)
        size = scaled_sizes(estimate, cases) if applied else errors_of(cases).scaled_absolute
        if measure.metric == "coverage":
            return (size > np.quantile(glance(size), measure.promise)).astype(float)
        return size

    def _part_of(self, whole: Correction, places: Iterable[Place]) -> Correction:
        kept = sorted(term for place in places for term in self._terms[place])
        part = replace(whole, terms=tuple(whole.terms[term] for term in kept))
        if all(term.group for term in part.terms):
            part = replace(part, knots=(), heights=())
        return part


def _bands(cases: Amounts, group: Group) -> tuple[Band, ...]:
    """The group's cases from the lowest estimates to the highest. None for a small group."""
    own = cases.without_columns().take(members_of(cases, group)) if group else cases
    count = min(int(own.count.sum()) // _CASES_PER_BAND, _MOST_BANDS)
    if count < 2:
        return ()
    tallies = AmountTallies(own, by_bin(own, equal_bins(own.score, own.mass, count)))
    gaps = bias_gaps(tallies)
    ends = gaps.value - gaps.high, gaps.value - gaps.low
    parts = tallies.size.astype(int), gaps.value, gaps.reference, *ends
    bands = tuple(map(Band, *(part.tolist() for part in parts)))
    return bands if len(bands) > 1 else ()
