"""Does a group differ from the others? Each metric's test, for all groups at once."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from report_gen.analyses.core.comparisons import Gaps, rate_gaps, to_comparisons
from report_gen.analyses.tasks.binary.performance import calibration_range, can_rank
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.declarations.groups import PERFORMANCE
from report_gen.results import Comparison
from report_gen.stats import ranges, significance
from report_gen.stats.arrays import Floats, Ints, divide, sum_by
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.partition import others


class Aucs(NamedTuple):
    """What the ranking test needs of each group. One that cannot be ranked counts no cases."""

    positives: Floats
    negatives: Floats
    auc: Floats
    variance: Floats
    design_effect: Floats
    inflation: Floats


def compare(tallies: BinaryTallies, code: str, metric: str) -> list[Comparison]:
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


def calibration_gaps(tallies: BinaryTallies, rest: Mean | None = None) -> Gaps:
    """Tests each group's mean score against its rate of positives.

    A group must miss its own promise, and miss it differently from the others.
    """
    own, happened = tallies.mean("calibration_gap"), tallies.mean("base_rate")
    return calibration_test(own, happened, tallies.mean_score, rest)


def calibration_test(own: Mean, happened: Mean, expected: Floats, rest: Mean | None) -> Gaps:
    _, n = own.independent
    p = significance.binomial(happened.total / own.design_effect, n, expected)
    if rest is None:
        rest = own
    else:
        variance = np.maximum(own.variance, rest.variance) / n
        variance += divide(rest.variance, rest.independent[1])
        p = np.maximum(p, significance.z_test(own.value - rest.value, variance))
    own_range = calibration_range(own, happened, expected)
    evidence = np.minimum(own.n, rest.n), np.minimum(own.clusters, rest.clusters)
    return Gaps(expected, happened.value, *own_range, p, own.n, *evidence)


def aucs_of(tallies: BinaryTallies) -> Aucs:
    ranks, usable = tallies.ranks, can_rank(tallies)
    return Aucs(
        ranks.positives * usable,
        ranks.negatives * usable,
        np.where(usable, ranks.auc, 0.5),
        np.where(usable, ranks.variance, 0),
        np.where(usable, tallies.auc_design, 1),
        np.where(usable, tallies.auc_inflation, 1),
    )


def _ranking(tallies: BinaryTallies, parents: Ints) -> Gaps:
    classes = "recall", "false_positive_rate"
    sides = [side for c in classes for side in (tallies.mean(c), tallies.rest(c, parents))]
    clusters = np.min([side.clusters for side in sides], axis=0)
    return ranking_gaps(aucs_of(tallies), parents)._replace(fewest_clusters=clusters)


def ranking_gaps(aucs: Aucs, parents: Ints) -> Gaps:
    """Tests each group's AUC against the weighted mean of the other groups' own AUCs.

    Pooled, the others would also rank between groups. `fewest_clusters` counts cases, so a caller
    with clusters replaces it.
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
