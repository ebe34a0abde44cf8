"""What weights and clusters do to the variance of a group's score test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.binary.causes.cells import StratumCells
from report_gen.cases import Rows
from report_gen.stats.arrays import Floats, divide, sum_by
from report_gen.stats.grouped.means import Mean


class Evidence(NamedTuple):
    """For each group: what variances are multiplied by inside and outside it, and its size."""

    inside: Floats
    outside: Floats
    cases: Floats
    fewest_cases: Floats
    """On its own side or on the others'."""
    fewest_clusters: Floats


class ClusterEffect(NamedTuple):
    """For each group: the design effect of its clusters, and their number."""

    effect: Floats
    clusters: Floats


def independent(cells: StratumCells, grouping: Grouping, residual: Floats) -> Evidence:
    """Each group's variance inflation from weights alone. `residual` is per cell."""
    cases = sum_by(grouping.codes, cells.rows.count, len(grouping))
    fewest = np.minimum(cases, cases.sum() - cases) if grouping.parents else cases
    if cells.weighted.weight is None:
        return Evidence(np.ones(len(cases)), np.ones(len(cases)), cases, fewest, fewest)
    tallies = Tallies(cells.weighted, grouping)
    sums = tallies.sums(residual)
    own = tallies.mean_from(sums)
    rest = tallies.rest_from(sums, np.zeros(len(cases), int)) if grouping.parents else own
    mean_weight = own.mass.sum() / cases.sum()
    inside, outside = (_inflation(mean) / mean_weight for mean in (own, rest))
    return Evidence(inside, outside, cases, fewest, fewest)


def clustering(cases: Rows, grouping: Grouping, residual: Floats, alone: Evidence) -> ClusterEffect:
    """Each group's design effect from clusters, and its number of clusters.

    `grouping` and `residual` are per row; `alone` is the evidence without clusters.
    """
    mean = Tallies(cases, grouping).mean_of(residual)
    inflation = _inflation(mean) * mean.n.sum() / mean.mass.sum()
    return ClusterEffect(np.maximum(divide(inflation, alone.inside, 1), 1), mean.clusters)


def of_combinations(
    cases: Floats, parents: Sequence[tuple[ClusterEffect, Floats]]
) -> ClusterEffect:
    """The clustering of combinations, from each parent's clustering and cases.

    A part has no larger clusters than the whole.
    """
    effect = np.max([parent.effect for parent, _ in parents], axis=0)
    clusters = np.min([parent.clusters * cases / size for parent, size in parents], axis=0)
    return ClusterEffect(effect, clusters)


def clustered(alone: Evidence, own: ClusterEffect, whole: ClusterEffect) -> Evidence:
    """The evidence with the design effect of clusters multiplied in.

    The others are taken to be as clustered as all cases, or as the group if that is more.
    """
    fewest = own.clusters
    if len(own.clusters) > 1:
        second, first = np.sort(own.clusters)[-2:]
        largest_other = np.where(own.clusters == first, second, first)
        fewest = np.minimum(fewest, np.maximum(whole.clusters - own.clusters, largest_other))
    return alone._replace(
        inside=alone.inside * own.effect,
        outside=alone.outside * np.maximum(own.effect, whole.effect),
        fewest_clusters=fewest,
    )


def _inflation(mean: Mean) -> Floats:
    return mean.design_effect * divide(mean.mass, mean.n, 1)
