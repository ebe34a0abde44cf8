"""Every comparison gets an answer, with false alarms held to 5% over the whole report."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from report_gen.declarations import CHECKS, METRICS
from report_gen.results import Comparison, Finding, Status
from report_gen.results.findings import Gap
from report_gen.settings import Sizes
from report_gen.stats.ranges import FOUR_TIMES_IN_FIVE
from report_gen.stats.rounding import rounded_up
from report_gen.stats.significance import holm

MAIN_LEVEL = 0.04
FINE_LEVEL = 0.01
VISIBLE = 0.05
"""A gap under this p on its own is called possible, though it is not established."""


def judge(comparisons: Sequence[Comparison], sizes: Sizes) -> list[Finding]:
    p = np.array([max((gap.p for gap in c.gaps), default=np.nan) for c in comparisons])
    fine = np.array(
        [CHECKS[c.code].family == "fine" or len(c.group) > 1 for c in comparisons], bool
    )
    stands, strictest = np.zeros(len(p), bool), np.zeros(len(p))
    for family, level in ((~fine, MAIN_LEVEL), (fine, FINE_LEVEL)):
        tested = family & ~np.isnan(p)
        stands[tested] = holm(p[tested], level)
        strictest[tested] = level / max(int(tested.sum()), 1)
    tests = zip(comparisons, p.tolist(), stands.tolist(), strictest.tolist(), strict=True)
    return [
        _answer(c, sizes, own_p, stood, level) if c.gaps else _untested(c)
        for c, own_p, stood, level in tests
    ]


def _untested(c: Comparison) -> Finding:
    impossible = (c.reason or "").startswith("needs-")
    status: Status = "not_applicable" if impossible else "inconclusive"
    return Finding(c.code, c.group, c.at, c.metric, status, c.reason)


def _answer(c: Comparison, sizes: Sizes, p: float, stands: bool, level: float) -> Finding:
    better = METRICS[c.metric].better
    matters = [_size_that_matters(c.metric, gap, sizes) for gap in c.gaps]
    harms = [_harm(better, gap.size) for gap in c.gaps]
    worst = [max(_harm(better, gap.low), _harm(better, gap.high)) for gap in c.gaps]
    mildest = harms.index(min(harms))
    gap, size = c.gaps[mildest], matters[mildest]
    which = c.code, c.group, c.at, c.metric
    large = all(harm > 0 and harm >= floor for harm, floor in zip(harms, matters, strict=True))
    if stands and large:
        return Finding(*which, "flagged", None, gap, size, cases_harmed=harms[mildest] * gap.n)
    if all(end < 2 * floor for end, floor in zip(worst, matters, strict=True)):
        return Finding(*which, "clear", None, gap, size)
    settle = _cases_to_settle(c.cases, p, level) if large and p < VISIBLE else None
    return Finding(
        *which, "inconclusive", None, gap, size, could_hide=max(worst), cases_to_settle=settle
    )


def _harm(better: str | None, gap: float) -> float:
    return abs(gap) if better == "zero" else gap if better == "lower" else -gap


def _size_that_matters(metric: str, gap: Gap, sizes: Sizes) -> float:
    if (size := METRICS[metric].size_that_matters) is None:
        raise LookupError(f"{metric!r} is tested, but declares no size that matters.")
    return size(sizes, gap.value, gap.reference)


def _cases_to_settle(cases: int, p: float, level: float) -> int:
    """Enough to flag a gap of the same size four times in five, were it real. Two digits."""
    needed = cases * float((FOUR_TIMES_IN_FIVE - ndtri(level / 2)) / ndtri(p / 2)) ** 2
    return rounded_up(needed)
