"""Does a group differ from the others? Each metric's test, for all groups at once."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.binary.performance import can_rank, values_of
from report_gen.metrics import PERFORMANCE
from report_gen.results import At, Comparison
from report_gen.results.findings import Gap
from report_gen.stats import ranges, significance
from report_gen.stats.arrays import Floats, Ints, divide, sum_by
from report_gen.stats.cells import others
from report_gen.stats.means import Mean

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


class Aucs(NamedTuple):
    """What the ranking test needs of each group. One that cannot be ranked counts no cases."""

    positives: Floats
    negatives: Floats
    auc: Floats
    variance: Floats
    design_effect: Floats
    inflation: Floats


def compare(tallies: Tallies, code: str, metric: str) -> list[Comparison]:
    """Each group against the rest of each of its parents."""
    declared, parents = PERFORMANCE[metric], tallies.grouping.parents
    if not declared.applies_to(tallies.cases.scoring.kind):
        return to_comparisons(tallies, code, metric, [], reason=f"needs-{declared.needs}")
    if metric == "calibration_gap":
        rests = [tallies.rest(metric, parent) for parent in parents]
        gaps = [calibration_gaps(tallies, rest) for rest in rests] or [calibration_gaps(tallies)]
    elif metric == "auc":
        gaps = [_ranking(tallies, parent) for parent in parents]
    else:
        own = tallies.mean(metric)
        gaps = [rate_gaps(own, tallies.rest(metric, parent)) for parent in parents]
    return to_comparisons(tallies, code, metric, gaps)


def to_comparisons(
    tallies: Tallies,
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
    return list(map(Gap, *(field.tolist() for field in fields)))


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


def calibration_gaps(tallies: Tallies, rest: Mean | None = None) -> Gaps:
    """A group must miss its own promise, and miss it differently from the others."""
    own, happened = tallies.mean("calibration_gap"), tallies.mean("base_rate")
    _, n = own.independent
    p = significance.binomial(happened.total / own.design_effect, n, tallies.mean_score)
    if rest is None:
        rest = own
    else:
        variance = np.maximum(own.variance, rest.variance) / n
        variance += divide(rest.variance, rest.independent[1])
        p = np.maximum(p, significance.z_test(own.value - rest.value, variance))
    own_range = values_of(tallies, "calibration_gap").range
    assert own_range is not None
    evidence = np.minimum(own.n, rest.n), np.minimum(own.clusters, rest.clusters)
    return Gaps(tallies.mean_score, happened.value, *own_range, p, own.n, *evidence)


def aucs_of(tallies: Tallies) -> Aucs:
    ranks, usable = tallies.ranks, can_rank(tallies)
    return Aucs(
        ranks.positives * usable,
        ranks.negatives * usable,
        np.where(usable, ranks.auc, 0.5),
        np.where(usable, ranks.variance, 0),
        np.where(usable, tallies.auc_design, 1),
        np.where(usable, tallies.auc_inflation, 1),
    )


def _ranking(tallies: Tallies, parents: Ints) -> Gaps:
    classes = "recall", "false_positive_rate"
    sides = [side for c in classes for side in (tallies.mean(c), tallies.rest(c, parents))]
    clusters = np.min([side.clusters for side in sides], axis=0)
    return ranking_gaps(aucs_of(tallies), parents)._replace(fewest_clusters=clusters)


def ranking_gaps(aucs: Aucs, parents: Ints) -> Gaps:
    """The reference is the mean of the others' own AUCs. Pooled, they would rank between groups.

    Every case is counted as a cluster: the caller knows better.
    """
    m, k, auc, design = aucs.positives, aucs.negatives, aucs.auc, aucs.design_effect
    weight = divide(m * k, m + k, 0)

    def variance_of_reference(variance: Floats) -> Floats:
        total = others(weight**2 * np.where(weight > 0, variance, 0), parents)
        return divide(np.maximum(total, 0), others(weight, parents) ** 2)

    reference = np.clip(divide(others(weight * auc, parents), others(weight, parents)), 0, 1)
    common = divide(sum_by(parents, weight * auc, 0), sum_by(parents, weight, 0))[parents]
    own = aucs.inflation * ranges.auc_variance(common, m / design, k / design)
    variance = own + variance_of_reference(own)
    p = significance.z_test(auc - reference, variance)

    inside = (np.minimum(auc, reference) > 1e-12) & (np.maximum(auc, reference) < 1 - 1e-12)
    a, b = np.where(inside, auc, 0.5), np.where(inside, reference, 0.5)
    delong = aucs.variance * design
    on_logits = delong / (a * (1 - a)) ** 2 + variance_of_reference(delong) / (b * (1 - b)) ** 2
    p = np.where(inside, np.maximum(p, significance.z_test(logit(a) - logit(b), on_logits)), p)

    gap, margin = auc - reference, ranges.Z * np.sqrt(variance)
    fewest = np.min([m, k, others(m, parents), others(k, parents)], axis=0)
    return Gaps(auc, reference, gap - margin, gap + margin, p, m + k, fewest, fewest)
