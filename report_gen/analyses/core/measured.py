"""Arrays become figures here, so that no NaN and no figure of a tiny group gets any further."""

from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np

from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Rows
from report_gen.declarations import METRICS
from report_gen.results import FEWEST_SHOWN, At, Comparison, Estimate, Figure, Unavailable
from report_gen.stats.arrays import Floats
from report_gen.stats.grouped.means import Mean
from report_gen.stats.ranges import Range


@dataclass
class Measured:
    figures: list[Figure] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)

    def __iadd__(self, more: "Measured") -> Self:
        self.figures += more.figures
        self.comparisons += more.comparisons
        return self


class Values(NamedTuple):
    """One metric for every group. A NaN is unavailable, for `reason`: one for all, or one each."""

    value: Floats
    n: Floats
    range: Range | None = None
    reason: str | list[str] = "no-cases"


def rate_values(mean: Mean, reason: str = "no-cases") -> Values:
    return Values(mean.value, mean.n, mean.wilson(), reason)


def to_figures(
    analysis: str,
    tallies: Tallies[Rows],
    metric: str,
    values: Values,
    at: At | None = None,
) -> list[Figure]:
    grouping, size = tallies.grouping, len(tallies.grouping)
    is_count = METRICS[metric].unit == "count" and tallies.cases.weight is None
    hidden = (tallies.size < FEWEST_SHOWN) & (metric != "cases")
    if metric == "cases":  # a tiny group's weights could tell its outcomes
        values = values._replace(
            value=np.where(tallies.size < FEWEST_SHOWN, values.n, values.value)
        )
    if tallies.cases.weight is not None:
        values = _within_bounds(values, METRICS[metric].bounds)
    missing = hidden | ~np.isfinite(values.value)
    low, high = [None] * size, [None] * size
    if values.range is not None:
        low = np.fmin(values.range[0], values.value).tolist()
        high = np.fmax(values.range[1], values.value).tolist()
    value = np.where(missing, 0, values.value).astype(int if is_count else float).tolist()
    n = np.rint(values.n).astype(int).tolist()
    groups, places = grouping.groups, grouping.at(at)
    columns = repeat(analysis), groups, places, repeat(metric), value, low, high, n
    figures: list[Figure] = list(map(Estimate, *columns))
    reasons = [values.reason] * size if isinstance(values.reason, str) else values.reason
    for i, is_hidden in zip(
        np.flatnonzero(missing).tolist(), hidden[missing].tolist(), strict=True
    ):
        reason = "too-few-cases" if is_hidden else reasons[i]
        figures[i] = Unavailable(analysis, groups[i], places[i], metric, None, reason)
    return figures


def _within_bounds(values: Values, bounds: tuple[float, float]) -> Values:
    """Weights are summed in different orders, so a share can pass 1 by a rounding error."""

    def snapped(figures: Floats) -> Floats:
        inside = np.clip(figures, *bounds)
        return np.where(np.isclose(inside, figures, rtol=0, atol=1e-9), inside, figures)

    span = values.range and (snapped(values.range[0]), snapped(values.range[1]))
    return values._replace(value=snapped(values.value), range=span)
