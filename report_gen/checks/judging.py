"""Every comparison gets an answer, with false alarms held to 5% over the whole report."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtri

from report_gen.declarations import CHECKS, METRICS
from report_gen.results import Comparison, Finding, Status
from report_gen.results.findings import (
    FALSE_ALARMS,
    FAULT_LEVEL,
    Gap,
    check_key,
    harm_of,
    is_over_months,
)
from report_gen.settings import Sizes
from report_gen.stats.ranges import FOUR_TIMES_IN_FIVE
from report_gen.stats.rounding import rounded_up
from report_gen.stats.significance import holm

SHARES = {
    "threshold": 4.5,
    "other": 1.5,
    "combinations": 0.75,
    "slices": 0.75,
    "months": 1.5,
    "months by group": 1.5,
}
"""The families that a report has divide in these proportions what the faults leave."""
_LEVELS_AMONG_FAULTS = 0.7
"""A group's own test of its level repeats a hypothesis of the selection, at no laxer a bar."""
VISIBLE = 0.05
"""A gap under this p on its own is called possible, though it is not established."""


def judge(comparisons: Sequence[Comparison], sizes: Sizes) -> list[Finding]:
    """An established comparison takes the place of any other of the same check and group."""
    ordinary = [c for c in comparisons if not c.established]
    p = np.array([max((gap.p for gap in c.gaps), default=np.nan) for c in ordinary])
    families = np.array([_family(c) if c.gaps else "" for c in ordinary], object)
    stands, strictest = np.zeros(len(p), bool), np.zeros(len(p))
    for family, level in _levels(set(families.tolist()) - {""}).items():
        tested = families == family
        stands[tested] = holm(p[tested], level)
        strictest[tested] = level / tested.sum()
    tests = zip(ordinary, p.tolist(), stands.tolist(), strictest.tolist(), strict=True)
    findings = [
        _answer(c, sizes, own_p, stood, level) if c.gaps else _untested(c)
        for c, own_p, stood, level in tests
    ]
    for fault in (c for c in comparisons if c.established and c.gaps):
        same = (i for i, f in enumerate(findings) if f.group == fault.group)
        place = next((i for i in same if check_key(findings[i]) == check_key(fault)), len(findings))
        findings[place : place + 1] = [_established(fault, findings[place : place + 1], sizes)]
    return findings


def _family(c: Comparison) -> str:
    check = CHECKS[c.code]
    if is_over_months(c):
        return "months by group" if c.group or "column" in c.at else "months"
    if check.family == "fine":
        return "slices"
    if len(c.group) > 1:
        return "combinations"
    if check.nature == "fault" and not c.at:
        return "faults"
    return "threshold" if (check.nature, check.question) == ("trade-off", "groups") else "other"


def _levels(families: set[str]) -> dict[str, float]:
    total = sum(SHARES[family] for family in families - {"faults"})
    return {
        family: FAULT_LEVEL * _LEVELS_AMONG_FAULTS
        if family == "faults"
        else (FALSE_ALARMS - FAULT_LEVEL) * SHARES[family] / total
        for family in families
    }


def _established(fault: Comparison, ordinary: Sequence[Finding], sizes: Sizes) -> Finding:
    """The finding for a fault that forward selection has established.

    It keeps the plain figures of its group, unless another fault masks it there.
    """
    (gap,) = fault.gaps
    harmed = fault.cases_harmed or abs(gap.size) * gap.n
    for plain in (finding.gap for finding in ordinary if finding.gap):
        is_large = abs(plain.size) >= _size_that_matters(fault.metric, plain, sizes)
        if is_large and plain.size * gap.size > 0:
            gap = replace(plain, p=gap.p)
    size = _size_that_matters(fault.metric, gap, sizes)
    which = fault.code, fault.group, fault.at, fault.metric
    return Finding(*which, "flagged", None, gap, size, cases_harmed=harmed)


def _untested(c: Comparison) -> Finding:
    impossible = (c.reason or "").startswith("needs-")
    status: Status = "not_applicable" if impossible else "inconclusive"
    return Finding(c.code, c.group, c.at, c.metric, status, c.reason)


def _answer(c: Comparison, sizes: Sizes, p: float, stands: bool, level: float) -> Finding:
    matters = [_size_that_matters(c.metric, gap, sizes) for gap in c.gaps]
    harms = [harm_of(c.metric, gap.size) for gap in c.gaps]
    worst = [max(harm_of(c.metric, gap.low), harm_of(c.metric, gap.high)) for gap in c.gaps]
    mildest = harms.index(min(harms))
    gap, size = c.gaps[mildest], matters[mildest]
    which = c.code, c.group, c.at, c.metric
    large = all(harm > 0 and harm >= floor for harm, floor in zip(harms, matters, strict=True))
    if stands and large:
        harmed = c.cases_harmed or harms[mildest] / (gap.magnitude or 1) * gap.n
        return Finding(*which, "flagged", None, gap, size, cases_harmed=harmed)
    if all(end < 2 * floor for end, floor in zip(worst, matters, strict=True)):
        return Finding(*which, "clear", None, gap, size)
    settle = _cases_to_settle(c.cases, p, level) if large and p < VISIBLE else None
    return Finding(
        *which, "inconclusive", None, gap, size, could_hide=max(worst), cases_to_settle=settle
    )


def _size_that_matters(metric: str, gap: Gap, sizes: Sizes) -> float:
    if (size := METRICS[metric].size_that_matters) is None:
        raise LookupError(f"{metric!r} is tested, but declares no size that matters.")
    return size(sizes, gap.value, gap.magnitude or gap.reference)


def _cases_to_settle(cases: int, p: float, level: float) -> int:
    """The cases needed for 80% power against a gap of this size, to two digits."""
    needed = cases * float((FOUR_TIMES_IN_FIVE - ndtri(level / 2)) / ndtri(p / 2)) ** 2
    return rounded_up(needed)
