"""The sums of several periods, lined up by group and pooled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from report_gen.analyses.core.comparisons import Gaps
from report_gen.results import Group
from report_gen.results.disclosure import MOST_FOLDED_IN
from report_gen.results.figures import group_key
from report_gen.results.questions.history_sums import GroupSums, PeriodSums
from report_gen.stats.arrays import Floats, divide
from report_gen.stats.grouped.means import Mean


def sums_of_mean(mean: Mean) -> dict[str, Floats]:
    """What a period stores of a mean, for `Stack.mean` to read."""
    return {
        "total": mean.total,
        "squares": mean.squares,
        "n": mean.n,
        "design_effect": mean.design_effect,
        "clusters": mean.clusters,
        **({} if mean.sum_of_weights is None else {"mass": mean.sum_of_weights}),
    }


@dataclass(frozen=True)
class Stack:
    """Periods, oldest first, each with one entry for every group of a grouping."""

    rows: Sequence[Sequence[GroupSums]]
    edges: Sequence[tuple[float, ...]]
    clustered: bool
    correlation: float = 0.0
    """Between the chance errors of any two periods. At 1, all are no more evidence than one."""
    _read: dict[tuple[str, str], Floats] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        periods: Sequence[PeriodSums],
        groups: Sequence[Group],
        clustered: bool,
        correlation: float = 0.0,
    ) -> Self:
        """A group that a period lacks has no cases in it."""
        rows = []
        for period in periods:
            stored = {group_key(sums.group): sums for sums in period.groups}
            rows.append([stored.get(group_key(group)) or GroupSums(group, 0) for group in groups])
        return cls(rows, [period.edges for period in periods], clustered, correlation)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def design_effect(self) -> float:
        """Of taking the periods together."""
        return 1 + (len(self) - 1) * self.correlation

    def last(self, periods: int) -> Self:
        read = {key: table[-periods:] for key, table in self._read.items()}
        return replace(self, rows=self.rows[-periods:], edges=self.edges[-periods:], _read=read)

    def if_own(self, gaps: Gaps) -> Gaps:
        """The tests, with no evidence for a group that holds too many cases of other groups."""
        table = [[(sums.cases, sums.folded_in) for sums in row] for row in self.rows]
        cases, others = np.sum(table, axis=0).T
        is_mixed = others > MOST_FOLDED_IN * cases
        return gaps._replace(fewest_cases=np.where(is_mixed, 0, gaps.fewest_cases))

    def read(self, metric: str, name: str) -> Floats:
        """One stored sum by period and group, and 0 where there is none."""
        if (metric, name) not in self._read:
            table = [[sums.of(metric).get(name, 0.0) for sums in row] for row in self.rows]
            self._read[metric, name] = np.array(table, float)
        repeats = self.design_effect if name == "design_effect" else 1
        return self._read[metric, name] * repeats

    def mean(self, metric: str) -> Mean:
        """Each group's mean over all the periods."""
        return self._pooled(metric, lambda own: own)

    def rest(self, metric: str) -> Mean:
        """For each group, the mean over the other groups."""
        return self._pooled(metric, lambda own: own.sum() - own)

    def _pooled(self, metric: str, over_groups: Callable[[Floats], Floats]) -> Mean:
        def added(table: Floats) -> Floats:
            return over_groups(table.sum(axis=0))

        n, weights = self.read(metric, "n"), self.read(metric, "mass")
        mass = np.where(weights > 0, weights, n)
        all_n, all_mass, per_row = added(n), added(mass), divide(mass, n, 0)
        total, squares = (
            added(self.read(metric, name) * per_row) * divide(all_n, all_mass, 0)
            for name in ("total", "squares")
        )
        variance = added(self.read(metric, "design_effect") * mass * per_row)
        # The same clusters may come back in every period, so they do not add up.
        clusters = self.read(metric, "clusters")
        return Mean(
            total,
            squares,
            all_n,
            divide(variance * all_n, all_mass**2, 1),
            over_groups(clusters.max(axis=0)) if self.clustered else added(clusters),
            all_mass if weights.any() else None,
        )
