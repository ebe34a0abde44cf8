"""Periods taken together, for a group that is too small in each, and for the reference."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.comparisons import FEWEST_TESTED, Gaps, to_comparisons
from report_gen.analyses.history.period_sums import Watched
from report_gen.analyses.history.stack import Stack
from report_gen.declarations import CHECKS, METRICS
from report_gen.declarations.kinds import Floors
from report_gen.results import Comparison, Estimate, Figure
from report_gen.results.figures import group_key
from report_gen.results.questions.history import POOLED
from report_gen.results.questions.history_sums import PeriodSums
from report_gen.stats.arrays import Flags

_WINDOWS = 2, 3, 6, 12
_MOST_FROM_ONE = 0.75
_MARGIN_OF_A_FAULT, _MARGIN_OF_A_GAP = 0.5, 2.0
"""In sizes that matter. Periods are added until the confidence interval's half-width is under it:
a fault must be found when it matters, and any other gap must be within reach of `clear`."""


def unless_contradicted(windows: Sequence[Gaps]) -> Gaps:
    """The test of the longest window, void where a shorter one rules its gap out.

    Otherwise a gap that has been mended would be flagged until its periods left the window.
    """
    *shorter, gaps = windows
    size, p = gaps.value - gaps.reference, gaps.p
    for recent in shorter:
        p = np.where(np.where(size > 0, recent.high < size, recent.low > size), 1.0, p)
    return gaps._replace(p=p)


def pooled_gaps(
    now: Watched,
    earlier: Sequence[PeriodSums],
    sizes: Floors,
    protected: Collection[str],
    correlation: float,
) -> list[Comparison]:
    """Repeats the group checks over the last periods, for the groups that this one cannot settle.

    Where faults can be tested, a mere trade-off is sought only on a `protected` column.
    """
    earlier = [period for period in earlier if period.has_outcomes]
    if not earlier:
        return []
    natures = {metric: CHECKS[f.code].nature for metric, f in now.formulas.items() if f.code}
    comparisons = []
    for tallies in now.tallies:
        stack = now.stack([*earlier, now.sums], tallies, correlation)
        columns = tallies.grouping.groups[0].keys()
        spared = "fault" in natures.values() and columns.isdisjoint(protected)
        for metric, nature in natures.items():
            formula = now.formulas[metric]
            test = formula.gap if columns else formula.overall
            if test is None or (spared and nature == "trade-off"):
                continue
            too_wide = partial(_too_wide, metric=metric, nature=nature, sizes=sizes)
            for window, gaps, ready in _windows(stack, test, too_wide):
                found = to_comparisons(tallies, formula.code, metric, [gaps], {POOLED: window})
                comparisons += [found[i] for i in np.flatnonzero(ready) if found[i].gaps]
    return comparisons


def _windows(
    stack: Stack, test: Callable[[Stack], Gaps], too_wide: Callable[[Gaps], Flags]
) -> Iterator[tuple[int, Gaps, Flags]]:
    """Each window, its test, and the groups for which it is the shortest that is enough."""

    def test_last(periods: int) -> Gaps:
        last = stack.last(periods)
        return last.if_own(test(last))

    tested = [test_last(1)]
    wanting = too_wide(tested[0])
    for window in sorted({min(window, len(stack)) for window in _WINDOWS}):
        if not wanting.any():
            return
        tested.append(test_last(window))
        ready = wanting if window == len(stack) else wanting & ~too_wide(tested[-1])
        wanting = wanting & ~ready
        if ready.any():
            yield window, unless_contradicted(tested), ready & _is_spread(stack.last(window))


def pooled_figures(periods: Sequence[Sequence[Figure]], analysis: str) -> list[Figure]:
    """The figures of several periods taken together.

    Counts add up. Any other figure is the mean of the periods' own, weighted by its cases. That is
    exact for a rate or a mean. Intervals combine by Newcombe's square-and-add.
    """
    found: dict[object, list[tuple[Figure, float]]] = {}
    for figures in periods:
        sizes = (f for f in figures if f.metric == "cases" and isinstance(f, Estimate) and f.n)
        per_row = {group_key(size.group): size.value / size.n for size in sizes}
        for figure in figures:
            key = group_key(figure.group)
            found.setdefault((key, figure.metric), []).append((figure, per_row.get(key, 1)))
    return [replace(_pooled(parts), analysis=analysis) for parts in found.values()]


def _pooled(parts: Sequence[tuple[Figure, float]]) -> Figure:
    known = [(figure, per_row) for figure, per_row in parts if isinstance(figure, Estimate)]
    if len(known) < 2:
        return (known or parts)[0][0]
    figures = [figure for figure, _ in known]
    first, n = figures[0], sum(figure.n for figure in figures)
    if METRICS[first.metric].unit == "count":
        return replace(
            first, value=sum(figure.value for figure in figures), low=None, high=None, n=n
        )
    weights = np.array([figure.n * per_row for figure, per_row in known])
    weights /= weights.sum()
    values, lows, highs = np.array([(f.value, f.low, f.high) for f in figures], float).T
    value = float(weights @ values)
    below, above = (float(np.linalg.norm(weights * (ends - values))) for ends in (lows, highs))
    if np.isnan(below + above):
        return replace(first, value=value, low=None, high=None, n=n)
    return replace(first, value=value, low=value - below, high=value + above, n=n)


def _is_spread(stack: Stack) -> Flags:
    """The groups whose cases are spread over the periods.

    Where one period holds nearly all the cases, pooling would only repeat its own answer.
    """
    cases = np.array([[sums.cases for sums in row] for row in stack.rows])
    spread: Flags = cases.max(axis=0) <= _MOST_FROM_ONE * cases.sum(axis=0)
    return spread


def _too_wide(gaps: Gaps, metric: str, nature: str, sizes: Floors) -> Flags:
    matters = METRICS[metric].size_that_matters
    assert matters is not None
    against = gaps.reference if gaps.magnitude is None else gaps.magnitude
    pairs = zip(gaps.value.tolist(), against.tolist(), strict=True)
    size = np.array([matters(sizes, value, reference) for value, reference in pairs])
    most = _MARGIN_OF_A_FAULT if nature == "fault" else _MARGIN_OF_A_GAP
    narrow: Flags = (gaps.high - gaps.low <= 2 * most * size) & (gaps.fewest_cases >= FEWEST_TESTED)
    return ~narrow
