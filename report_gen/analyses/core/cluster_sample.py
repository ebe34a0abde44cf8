"""A large table's design effects are measured on a sample of its clusters.

Estimates and their variances for independent cases still come from all rows. Only the factor by
which clusters inflate those is sampled, and is then as exact as in a table of the sample's size.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from report_gen.analyses.core.grouping import atoms_of
from report_gen.analyses.core.split_half import AnyCases
from report_gen.cases import Amounts, Cases, ClassCases, Decided, Scored
from report_gen.stats.arrays import Floats, Ints, code_type, divide, sum_by, times
from report_gen.stats.grouped.clusters import ClusterSample

MOST_UNSAMPLED = 500_000
"""Rows. Up to here every cluster counts."""
_IN_ALL, _PER_STRATUM = 10_000, 100
"""The clusters that are drawn for all rows together, and on top of that for each stratum."""


def with_cluster_sample(cases: AnyCases, most_unsampled: int = MOST_UNSAMPLED) -> AnyCases:
    """Draws each cluster with a chance that grows with its share of each stratum.

    So a large or heavy cluster is certain to be drawn, and so are those of a small group.
    """
    if cases.cluster is None or len(cases) <= most_unsampled:
        return cases
    clusters, mass = cases.cluster.codes, cases.mass
    claim = np.full(len(cases), _IN_ALL / mass.sum())
    for strata in _strata(cases):
        claim += divide(_PER_STRATUM, sum_by(strata, mass, 0), 0).take(strata)
    if isinstance(cases, Amounts):  # a few large errors can hold most of a group's variance
        squared, atoms = (cases.score - cases.actual) ** 2, atoms_of(cases).codes
        totals = sum_by(atoms, times(mass, squared), 0)
        claim += squared * divide(_PER_STRATUM, totals, 0).take(atoms)
    chance: Floats = np.minimum(sum_by(clusters, times(mass, claim), 0), 1)
    del claim
    is_drawn = np.random.default_rng(len(chance)).random(len(chance)) < chance
    drawn, rows = np.flatnonzero(is_drawn), np.flatnonzero(is_drawn.take(clusters))
    if len(rows) > max(len(cases) // 5, MOST_UNSAMPLED // 2):  # it would save nothing
        return cases
    numbers = np.cumsum(is_drawn, dtype=code_type(len(drawn) + 1)).take(clusters.take(rows)) - 1
    sample = ClusterSample(rows, numbers, 1 / chance.take(drawn))
    return replace(cases, cluster=replace(cases.cluster, sample=sample))


def _strata(cases: Scored) -> Iterator[Ints]:
    """The sets of rows that figures are given for."""
    atoms = atoms_of(cases)
    strata = atoms.codes.astype(code_type(4 * len(atoms.rows))) * 4
    if isinstance(cases, Decided):
        strata += cases.decision
    if isinstance(cases, Cases):
        strata += cases.positive * np.int8(2)
    if isinstance(cases, ClassCases):
        strata += cases.correct
        yield cases.outcome.codes
        yield cases.predicted.codes
    yield strata
    if cases.grade:
        yield cases.grade.codes
