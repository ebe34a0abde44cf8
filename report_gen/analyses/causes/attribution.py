"""Attribute a flagged finding to one of the fitted faults, for any kind of outcome."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from report_gen.analyses.causes.stepwise import ALL, MOST_STEPS, Place
from report_gen.declarations import CHECKS
from report_gen.declarations.causes import EXPLAINED_QUESTIONS
from report_gen.declarations.kinds import Nature
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Comparison, Finding
from report_gen.results.findings import check_key, is_over_months
from report_gen.results.questions.causes import Cause, Direction
from report_gen.results.sorting_causes import cause_of, direction_of

_FLAGGED_Z = 3.3
_LEAST_CLOSED = 0.1


def explainable(findings: Iterable[Finding]) -> list[Finding]:
    """The flagged findings that a fault in this period's scores could explain."""
    return [
        finding
        for finding in findings
        if finding.status == "flagged" and not is_over_months(finding)
        if CHECKS[finding.code].question in EXPLAINED_QUESTIONS or "grade" in finding.at
    ]


def terms_by_fault(
    places: Sequence[Place], leads: Mapping[Place, Comparison], flagged: Iterable[Finding]
) -> dict[Place, list[int]]:
    """For each fault, the positions in `places` of its terms. `leads` state the faults.

    The overall term and those of groups that merely lack its fault go together, under `ALL`.
    A fault whose finding was withheld is left out.
    """
    keys, terms = set(map(check_key, flagged)), defaultdict(list)
    for term, place in enumerate(places):
        if place not in leads:
            terms[ALL].append(term)
        elif check_key(leads[place]) in keys:
            terms[place].append(term)
    return terms


def by_fault(
    flagged: Sequence[Finding],
    stated: Mapping[Place, Sequence[Comparison]],
    fault_of: Callable[[Finding], Place | None],
) -> dict[Place, list[Finding]]:
    """For each fault, the findings that state it and then the others that it explains."""
    by_key = {check_key(finding): finding for finding in flagged}
    explained: dict[Place, list[Finding]] = defaultdict(list)
    for place, comparisons in stated.items():
        explained[place] = [by_key.pop(check_key(comparison)) for comparison in comparisons]
    for finding in by_key.values():
        if (owner := fault_of(finding)) is not None:
            explained[owner].append(finding)
    return explained


def as_faults_only(findings: Iterable[Finding]) -> list[Finding]:
    """The findings that would be faults of their own, the widest first.

    An overall term that is too small to matter is a cause only of these, which would lack one.
    """
    own = (finding for finding in findings if CHECKS[finding.code].nature == "fault")
    return sorted(own, key=lambda finding: len(finding.group))


class Gathered(NamedTuple):
    faults: list[Cause]
    """The fitted faults that are causes."""
    spots: list[Cause]
    """The weak spots that explain other findings."""
    left: list[Finding]
    """Those that no fitted fault explains."""


def gathered(
    flagged: Sequence[Finding],
    explained: Mapping[Place, list[Finding]],
    cause: Callable[[Place, list[Finding]], Cause],
    spot_behind: Callable[[Finding], Finding | None],
    stating: Callable[[Place], int] = lambda place: 1,
) -> Gathered:
    """A weak spot takes the place of a fault where it holds all the findings `stating` that."""
    faults: list[Cause] = []
    in_spots: dict[Hashable, list[Finding]] = defaultdict(list)
    for place, own in explained.items():
        behind = [spot_behind(finding) for finding in own[: stating(place)]]
        if all(behind) and (spot := behind[0]):
            in_spots[check_key(spot)] += own
        else:
            faults.append(cause(place, own))
    taken = {check_key(finding) for own in explained.values() for finding in own}
    left = [finding for finding in flagged if check_key(finding) not in taken]
    for finding in left:
        if spot := spot_behind(finding):
            in_spots[check_key(spot)].append(finding)
    elsewhere, spots = {check_key(key) for fault in faults for key in fault.explains}, []
    for spot in flagged:
        if own := [finding for finding in in_spots[check_key(spot)] if finding is not spot]:
            lead = [] if check_key(spot) in elsewhere else [spot]
            spots.append(cause_of(spot_nature(spot), [*lead, *own], direction_of(spot)))
    return Gathered(faults, spots, left)


def lies_in_spot(outside: float, whole: float, finding: Finding) -> bool:
    """Whether a finding's gap is a weak spot's, given what its cases `outside` the spot show.

    They may keep a little, as a spot's edge is never exact, but no fault of their own. A bin of
    the scores needs less: that what is left would not be flagged.
    """
    share, is_small = outside / whole, abs(outside) < (finding.size_that_matters or 0)
    if (
        "bin" in finding.at
        and share < 1 - _LEAST_CLOSED
        and (is_small or _is_faint(share, finding))
    ):
        return True
    return not share >= 0.25 or (share < 0.5 and is_small)


def _is_faint(share: float, finding: Finding) -> bool:
    """Whether this share of a finding's gap would be too little evidence for a flag."""
    return bool(share * -ndtri(max(finding.p, 1e-300) / 2) < _FLAGGED_Z)


def spot_nature(spot: Finding) -> Nature:
    """Larger errors without a bias are a limit."""
    return "limit" if spot.metric == "scaled_error" else "fault"


def suspects(terms: Collection[Place], established: Collection[Place]) -> list[list[Place]]:
    """The sets of faults to try in turn on a finding.

    An overall term that is no fault itself gets only what the groups together do not explain. It
    would often close more than any one of many small groups.
    """
    groups = [place for place in terms if place != ALL]
    is_last = groups and ALL in terms and ALL not in established
    return [groups, [*terms]] if is_last else [[*terms]]


class Closing(NamedTuple):
    """The harm of one finding before and after all the faults are corrected."""

    before: float
    after: float
    by_fault: dict[Place, float]
    """Ranks the faults by their part: the sum of correcting each first and correcting it last."""


def closing(places: Collection[Place], harm: Callable[[frozenset[Place]], float]) -> Closing:
    """The harm under each choice of corrections. `harm` takes the faults to correct."""
    none, every = frozenset[Place](), frozenset(places)
    choices = {none, every, *(c for p in places for c in (every - {p}, frozenset([p])))}
    left = {choice: harm(choice) for choice in choices}
    shares = {p: left[every - {p}] - left[frozenset([p])] for p in places}
    return Closing(left[none], left[every], shares)


def responsible(gap: float, closed: Closing, finding: Finding | None = None) -> Place | None:
    """The fault that a gap belongs to: the one that closes most, if together they close over half.

    A `finding` that would be a fault of its own needs less: that what is left would not be flagged.
    Chance helps a symptom to be flagged, and no correction closes that part. Nor does any
    close the part of the faults that the selection had no steps left for.
    """
    share = (closed.before - closed.after) / abs(gap) if gap else 0
    is_explained = share > 0.5
    if finding and finding.gap and CHECKS[finding.code].nature == "fault":
        is_small = (1 - share) * abs(finding.gap.size) < (finding.size_that_matters or 0)
        is_faint = _is_faint(1 - share, finding)
        are_more = len(closed.by_fault) >= MOST_STEPS
        is_explained |= share > _LEAST_CLOSED and bool(is_small or is_faint or are_more)
        if finding.code == WEAK_SPOT:  # it was confirmed against all that the named groups explain
            is_explained &= (1 - share) * abs(gap) < (finding.size_that_matters or 0)
    if not (closed.by_fault and is_explained):
        return None
    return list(closed.by_fault)[int(np.argmax(list(closed.by_fault.values())))]


def common_direction(too_high: Collection[bool]) -> Direction:
    """The direction of several gaps together, given whether each is too high."""
    return "uneven" if len(set(too_high)) > 1 else "too_high" if True in too_high else "too_low"
