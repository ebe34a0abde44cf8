"""A month boiled down to sums, and several such months added up again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from report_gen.analyses.core.grouping import whole_and_columns
from report_gen.analyses.tasks.binary.gaps import Aucs, aucs_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.declarations.groups import GAP_CODES, PERFORMANCE
from report_gen.results import FEWEST_SHOWN, Group
from report_gen.results.history import GroupSums, MonthSums
from report_gen.stats.arrays import Floats, divide, sum_by
from report_gen.stats.means import Mean

WATCHED = tuple(GAP_CODES.values())
BINS = 10
_NO_MEAN = (0.0, 0.0, 0.0, 1.0, 0.0)
_NO_AUC = (0.0, 0.0, 0.5, 0.0, 1.0, 1.0)


def watched_tallies(cases: Cases) -> list[BinaryTallies]:
    """All cases, then each column. A month has too few cases to follow combinations as well."""
    groupings = whole_and_columns(cases)
    return [BinaryTallies(cases, replace(grouping, parents=())) for grouping in groupings]


def month_sums(watched: Sequence[BinaryTallies]) -> MonthSums:
    cases = watched[0].cases
    edges = _tenths(cases)
    groups = tuple(sums for tallies in watched for sums in _group_sums(tallies, edges))
    return MonthSums(groups, edges, _cluster_size(cases))


def binned(tallies: BinaryTallies, all_edges: Sequence[tuple[float, ...]]) -> Floats:
    """Cases by set of edges, group and bin, in one pass. A score on an edge goes below it."""
    cases, groups = tallies.cases, len(tallies.grouping)
    assert cases.score is not None
    cuts = np.unique(all_edges)
    lengths = np.diff(np.searchsorted(cases.score, cuts, "right"), prepend=0, append=len(cases))
    cell = np.repeat(np.arange(len(lengths)) * groups, lengths)
    cell += tallies.grouping.codes
    through = sum_by(cell, cases.count, len(lengths) * groups).reshape(-1, groups).cumsum(axis=0)
    ends = [[*np.searchsorted(cuts, edges), len(cuts)] for edges in all_edges]
    counts: Floats = np.diff(through[np.array(ends)], axis=1, prepend=0)
    return counts.transpose(0, 2, 1)


def bins_design(tallies: BinaryTallies, edges: tuple[float, ...]) -> Floats:
    """Scores can be alike within a cluster at either end or in the middle: take the worst."""
    score = tallies.cases.score
    if tallies.cases.cluster is None or score is None or not edges:
        return np.ones(len(tallies.grouping))
    design: Floats = np.max(
        [tallies.mean_of(score > edge).design_effect for edge in edges[1::3]], axis=0
    )
    return design


class Earlier:
    """The sums of earlier months, lined up with this month's groups. Arrays lead with the month."""

    def __init__(self, months: Sequence[MonthSums], groups: list[Group], clustered: bool) -> None:
        self._clustered = clustered
        self.edges = [month.edges for month in months if month.edges]
        self._rows = [_line_up(month, groups) for month in months]
        self._binned = [row for row, month in zip(self._rows, months, strict=True) if month.edges]

    def mean(self, metric: str) -> Mean:
        total, squares, n, design, clusters = self._sums(metric, _NO_MEAN)
        all_n = n.sum(axis=0)
        pooled_design = divide((n * design).sum(axis=0), all_n, 1)
        return Mean(
            total.sum(axis=0), squares.sum(axis=0), all_n, pooled_design, self._distinct(clusters)
        )

    def aucs(self) -> Aucs:
        return Aucs(*self._sums("auc", _NO_AUC))

    def bins(self) -> tuple[Floats, Floats]:
        """Cases by month, group and bin, and their design effect by month and group."""
        counts = [[sums.bins or (0,) * BINS for sums in row] for row in self._binned]
        design = [[sums.bins_design for sums in row] for row in self._binned]
        return np.array(counts, float), np.array(design)

    def _sums(self, metric: str, none: tuple[float, ...]) -> Floats:
        table = [[sums.sums.get(metric, none) for sums in row] for row in self._rows]
        return np.array(table).transpose(2, 0, 1)

    def _distinct(self, clusters: Floats) -> Floats:
        """The same customers may come back every month, so clusters do not add up."""
        distinct: Floats = clusters.max(axis=0) if self._clustered else clusters.sum(axis=0)
        return distinct


def _line_up(month: MonthSums, groups: list[Group]) -> list[GroupSums]:
    by_group = {tuple(sums.group.items()): sums for sums in month.groups}
    return [by_group.get(tuple(group.items())) or GroupSums(group, 0) for group in groups]


def _group_sums(tallies: BinaryTallies, edges: tuple[float, ...]) -> list[GroupSums]:
    fields = {
        metric: np.array(aucs_of(tallies) if metric == "auc" else _stored(tallies.mean(metric)))
        for metric in WATCHED
        if PERFORMANCE[metric].applies_to(tallies.cases.scoring.kind)
    }
    bins = binned(tallies, [edges])[0].astype(int) if edges else np.empty((len(tallies.size), 0))
    design, sizes = bins_design(tallies, edges), tallies.size.astype(int).tolist()
    return [
        GroupSums(
            group,
            size,
            {metric: tuple(values[:, i].tolist()) for metric, values in fields.items()},
            tuple(bins[i].tolist()),
            float(design[i]),
        )
        if size >= FEWEST_SHOWN
        else GroupSums(group, size)
        for i, (group, size) in enumerate(zip(tallies.grouping.groups, sizes, strict=True))
    ]


def _stored(mean: Mean) -> tuple[Floats, ...]:
    """The order is part of the stored format."""
    return mean.total, mean.squares, mean.n, mean.design_effect, mean.clusters


def _tenths(cases: Cases) -> tuple[float, ...]:
    through = np.cumsum(cases.count, dtype=np.int64)
    if cases.score is None or through[-1] < BINS * FEWEST_SHOWN:
        return ()
    rows = np.searchsorted(through, np.arange(1, BINS) * through[-1] / BINS)
    return tuple(cases.score[rows].tolist())


def _cluster_size(cases: Cases) -> float:
    if cases.cluster is None:
        return 1.0
    sizes = sum_by(cases.cluster.codes, cases.count, 0)
    return float((sizes**2).sum() / sizes.sum())
