"""Hidden weak spots: found on one half of the cases, and put to the test on the other."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.split_half import halves
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.weak_spots.conditions import binned, meets
from report_gen.analyses.weak_spots.confirmation import confirm, could_hide
from report_gen.analyses.weak_spots.expected_rate import Expectation
from report_gen.analyses.weak_spots.scan import FEWEST_CASES, Candidate, Scan
from report_gen.cases import Cases, Column
from report_gen.results import Comparison
from report_gen.results.weak_spots import Condition, Search, Spot
from report_gen.settings import Sizes
from report_gen.stats.arrays import Flags, Floats, Ints

MOST_CANDIDATES = 8
MOST_SCANNED = 250_000
"""With more cases than this, a random part finds every slice that is large enough to matter."""


def search(cases: Cases, sizes: Sizes) -> tuple[list[Comparison], Search]:
    """Every candidate is among the `spots`, until the checks have said which are confirmed."""
    columns = tuple(cases.search)
    if cases.score is None:
        return [], Search(columns=columns, reason="needs-score")
    if _rarer_outcome(cases) < FEWEST_CASES:
        return [], Search(columns=columns, reason="too-few-cases")
    finding, confirming = halves(cases)
    if not (_rarer_outcome(finding) and _rarer_outcome(confirming)):
        return [], Search(columns=columns, reason="too-few-clusters")
    finding = _thinned(finding)
    scan = _scan(finding, sizes)
    tested = list(_tested(cases, confirming, list(_candidates(finding, scan))))
    return [comparison for comparison, _ in tested], Search(
        columns=columns,
        slices=scan.slices,
        candidates=len(tested),
        could_hide=could_hide(confirming),
        spots=tuple(spot for _, spot in tested),
    )


def _rarer_outcome(cases: Cases) -> int:
    return int(min(cases.count[cases.positive].sum(), cases.count[~cases.positive].sum()))


def _thinned(cases: Cases) -> Cases:
    while cases.count.sum() > MOST_SCANNED:
        half = halves(cases)[0]
        # A rare outcome needs all the cases it has.
        if _rarer_outcome(half) < MOST_SCANNED // 25:
            break
        cases = half
    return cases


def _scan(cases: Cases, sizes: Sizes) -> Scan:
    searched = [binned(name, values, cases.count) for name, values in cases.search.items()]
    named = [binned(g.name, g, cases.count) for g in cases.groups if g.name not in cases.search]
    metric = "calibration_gap" if cases.scoring.kind == "probability" else "accuracy"
    design = float(BinaryTallies(cases, whole(cases)).mean(metric).design_effect[0])
    return Scan(cases, searched, named, sizes, design)


def _candidates(cases: Cases, scan: Scan) -> Iterator[Candidate]:
    """Each slice's cases are set aside once it is found, so no fault is found twice."""
    expectation, left = Expectation(cases), cases.count
    for _ in range(MOST_CANDIDATES):
        candidate = scan.best(expectation.fit(left), expectation.rank, left)
        if candidate is None:
            return
        yield candidate
        left = left * ~_members(cases, candidate)


def _tested(
    everyone: Cases, cases: Cases, candidates: list[Candidate]
) -> Iterator[tuple[Comparison, Spot]]:
    if not candidates:
        return
    expectation, plain = Expectation(cases), replace(cases, search={}, groups=())
    left: Ints = cases.count
    for position, candidate in enumerate(candidates):
        members = _members(cases, candidate)
        is_new = not any(_extends(candidate, earlier) for earlier in candidates[:position])
        if is_new and left[members].any():
            size = int(everyone.count[_members(everyone, candidate)].sum())
            if tested := confirm(candidate, size, plain, expectation.fit(left), members, left):
                yield tested
        left = left * ~members


def _members(cases: Cases, candidate: Candidate) -> Flags:
    columns: Mapping[str, Column | Floats] = {g.name: g for g in cases.groups} | dict(cases.search)
    members: Flags = np.all([meets(c, columns[c.column]) for c in candidate.conditions], axis=0)
    return members


def _extends(later: Candidate, earlier: Candidate) -> bool:
    """Is it only the fringe of an earlier slice, whose edge was drawn a little too tight?"""
    now = {condition.column: condition for condition in later.conditions}
    return later.fault == earlier.fault and all(
        before.column in now and _touch(before, now[before.column]) for before in earlier.conditions
    )


def _touch(one: Condition, other: Condition) -> bool:
    return one.equals == other.equals and not any(
        a.under is not None and b.at_least is not None and a.under < b.at_least
        for a, b in ((one, other), (other, one))
    )
