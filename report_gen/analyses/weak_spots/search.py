"""Hidden weak spots: found on one half of the cases, and put to the test on the other."""

from collections.abc import Callable, Iterator, Mapping
from typing import Protocol

from report_gen.analyses.core.split_half import AnyCases, halves
from report_gen.analyses.weak_spots.conditions import FEWEST_CASES, binned, members
from report_gen.analyses.weak_spots.scan import Candidate, Scan
from report_gen.cases import Scored
from report_gen.results import Comparison
from report_gen.results.questions.weak_spots import Condition, Fault, Search, Spot
from report_gen.stats.arrays import Flags, Floats, Ints, sum_where

MOST_CANDIDATES = 8
MOST_SCANNED = 250_000
"""With more cases than this, a random part finds every slice that is large enough to matter."""


class Half(Protocol):
    """Some cases, with the formulas of their kind of outcome.

    `left` is each row's count, or 0 where an earlier slice has set the row aside.
    """

    def evidence_count(self) -> int:
        """The cases that limit what can be found: for a yes/no outcome, the rarer ones."""

    def per_row(self, left: Ints) -> Floats:
        """What `Scan.best` adds up, against an expectation that is fitted to the rows left."""

    def evidence(self, sums: Floats, totals: Floats) -> Mapping[Fault, Floats]:
        """See `scan.FaultTests`."""

    def confirm(
        self, candidate: Candidate, size: int, members: Flags, left: Ints
    ) -> tuple[Comparison, Spot] | None:
        """Tests a slice of `size` cases in both halves. None where this half has too few."""

    def could_hide(self) -> float | None:
        """See `Search.could_hide`."""


def search(cases: AnyCases, half_of: Callable[[AnyCases], Half]) -> tuple[list[Comparison], Search]:
    """Find candidate slices on one half, and test them on the other.

    Every candidate is among the `spots`, until the checks have said which are confirmed.
    """
    columns = tuple(cases.search)
    if cases.score is None:
        return [], Search(columns=columns, reason="needs-score")
    if half_of(cases).evidence_count() < FEWEST_CASES:
        return [], Search(columns=columns, reason="too-few-cases")
    finding, confirming = halves(cases)
    if not (half_of(finding).evidence_count() and half_of(confirming).evidence_count()):
        return [], Search(columns=columns, reason="too-few-clusters")
    finding = _thinned(finding, half_of)
    finder, confirmer = half_of(finding), half_of(confirming)
    scan = _scan(finding, finder)
    tested = list(_tested(cases, confirming, confirmer, list(_candidates(finding, finder, scan))))
    return [comparison for comparison, _ in tested], Search(
        columns=columns,
        slices=scan.slices,
        candidates=len(tested),
        could_hide=confirmer.could_hide(),
        spots=tuple(spot for _, spot in tested),
    )


def _thinned(cases: AnyCases, half_of: Callable[[AnyCases], Half]) -> AnyCases:
    while cases.count.sum() > MOST_SCANNED:
        half = halves(cases)[0]
        # A rare outcome needs all the cases it has.
        if half_of(half).evidence_count() < MOST_SCANNED // 25:
            break
        cases = half
    return cases


def _scan(cases: Scored, half: Half) -> Scan:
    searched = [binned(name, values, cases.count) for name, values in cases.search.items()]
    named = [binned(g.name, g, cases.count) for g in cases.groups if g.name not in cases.search]
    return Scan(searched, named, half.evidence)


def _candidates(cases: Scored, half: Half, scan: Scan) -> Iterator[Candidate]:
    """Each slice's cases are set aside once it is found, so no fault is found twice."""
    left = cases.count
    for _ in range(MOST_CANDIDATES):
        candidate = scan.best(half.per_row(left))
        if candidate is None:
            return
        yield candidate
        left = left * ~members(cases, candidate.conditions)


def _tested(
    everyone: Scored, cases: Scored, half: Half, candidates: list[Candidate]
) -> Iterator[tuple[Comparison, Spot]]:
    left = cases.count
    for position, candidate in enumerate(candidates):
        inside = members(cases, candidate.conditions)
        is_new = not any(_extends(candidate, earlier) for earlier in candidates[:position])
        if is_new and sum_where(left, inside):
            size = int(sum_where(everyone.count, members(everyone, candidate.conditions)))
            if tested := half.confirm(candidate, size, inside, left):
                yield tested
        left = left * ~inside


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
