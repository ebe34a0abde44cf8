"""Tests of all groups at once become `Comparison`s, ready to be judged."""

from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Rows
from report_gen.results import At, Comparison
from report_gen.results.findings import Gap
from report_gen.stats import ranges, significance
from report_gen.stats.arrays import Floats
from report_gen.stats.grouped.means import Mean

FEWEST_TESTED = 10


class Gaps(NamedTuple):
    """The fields of `Gap`, then the evidence on the thinner side, one entry per group."""

    value: Floats
    reference: Floats
    low: Floats
    high: Floats
    p: Floats
    n: Floats
    fewest_cases: Floats
    fewest_clusters: Floats
    magnitude: Floats | None = None


def to_comparisons(
    tallies: Tallies[Rows],
    code: str,
    metric: str,
    gaps: list[Gaps],
    at: At | None = None,
    reason: str = "",
) -> list[Comparison]:
    """A `reason` holds for all groups; otherwise those with too little evidence get their own."""
    grouping = tallies.grouping
    reasons = np.full(len(grouping), reason, object)
    for gap in gaps:
        reasons[gap.fewest_clusters < FEWEST_TESTED] = "too-few-clusters"
    for gap in gaps:
        reasons[gap.fewest_cases < FEWEST_TESTED] = "too-few-cases"
    for parent in grouping.parents if gaps else ():
        reasons[np.bincount(parent)[parent] == 1] = "no-other-group"
    per_group = zip(*map(_records, gaps), strict=True) if gaps else [()] * len(grouping)
    sizes = tallies.size.astype(int).tolist()
    return [
        Comparison(code, group, place, metric, size, () if why else tested, why or None)
        for group, place, size, tested, why in zip(
            grouping.groups, grouping.at(at), sizes, per_group, reasons.tolist(), strict=True
        )
    ]


def _records(gaps: Gaps) -> list[Gap]:
    size = gaps.value - gaps.reference
    fields = gaps.value, gaps.reference, size, gaps.low, gaps.high, gaps.p, gaps.n.astype(int)
    scale = () if gaps.magnitude is None else (gaps.magnitude,)
    return list(map(Gap, *(field.tolist() for field in (*fields, *scale))))


def rate_gaps(own: Mean, rest: Mean) -> Gaps:
    return Gaps(
        own.value,
        rest.value,
        *ranges.difference(own.value, own.wilson(), rest.value, rest.wilson()),
        significance.fisher(*own.independent, *rest.independent),
        own.n,
        np.minimum(own.n, rest.n),
        np.minimum(own.clusters, rest.clusters),
    )
