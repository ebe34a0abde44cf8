"""Do a group's estimates run high or low, or miss by more than others of the same size?"""

import numpy as np

from report_gen.analyses.core.comparisons import Gaps, to_comparisons
from report_gen.analyses.tasks.regression.performance import margin
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP
from report_gen.results import Comparison
from report_gen.stats import significance
from report_gen.stats.arrays import Floats, Ints, divide
from report_gen.stats.grouped.means import Mean


def compare(tallies: AmountTallies) -> list[Comparison]:
    """Each group against the rest of each of its parents. Without parents, only the bias."""
    parents, own = tallies.grouping.parents, bias_gaps(tallies)
    if not parents:
        return to_comparisons(tallies, BIAS_GAP, "bias", [own])
    scaled = tallies.mean("scaled")
    biases = [unlike_the_rest(own, scaled, tallies.rest("scaled", parent)) for parent in parents]
    errors = [error_gaps(tallies, parent) for parent in parents]
    return [
        *to_comparisons(tallies, BIAS_GAP, "bias", biases),
        *to_comparisons(tallies, ERROR_GAP, "scaled_error", errors),
    ]


def bias_gaps(tallies: AmountTallies) -> Gaps:
    error, outcome = tallies.mean("error"), tallies.mean("actual").value
    freedom = tallies.errors.freedom(tallies.size)
    return bias_test(error, tallies.bias_variance, outcome, tallies.magnitude, freedom)


def bias_test(
    error: Mean,
    variance: Floats,
    outcome: Floats,
    magnitude: Floats,
    freedom: Floats | float = np.inf,
) -> Gaps:
    """The mean estimate against the mean `outcome`. `variance` is that of one case's error."""
    bias, (_, n) = error.value, error.independent
    # Errors that are all the same leave no doubt, though they have no variance.
    variance = np.maximum(variance, (1e-9 * magnitude) ** 2)
    half = margin(error, variance)
    freedom = np.minimum(np.minimum(n, error.clusters) - 1, freedom)
    p = significance.t_test(bias, divide(variance, n), freedom)
    evidence = error.n, error.n, error.clusters
    return Gaps(outcome + bias, outcome, bias - half, bias + half, p, *evidence, magnitude)


def unlike_the_rest(gaps: Gaps, own: Mean, rest: Mean) -> Gaps:
    """The gaps, with a second test against the other groups.

    A group must also err differently from the others, by the means of their scaled errors.
    """
    variance = divide(np.maximum(own.variance, rest.variance), own.independent[1])
    variance += divide(rest.variance, rest.independent[1])
    return gaps._replace(
        p=np.maximum(gaps.p, significance.z_test(own.value - rest.value, variance)),
        fewest_cases=np.minimum(own.n, rest.n),
        fewest_clusters=np.minimum(own.clusters, rest.clusters),
    )


def error_gaps(tallies: AmountTallies, parents: Ints) -> Gaps:
    """Means alone are misled by long tails, and ranks alone by many zeros. Both must agree."""
    own, rest = tallies.mean("scaled_absolute"), tallies.rest("scaled_absolute", parents)
    ranks = tallies.mean("rank"), tallies.rest("rank", parents)
    gap = own.value - rest.value
    agree = gap * (ranks[0].value - ranks[1].value) > 0
    p = np.where(agree, np.maximum(_pooled_test(own, rest), _pooled_test(*ranks)), 1)
    half = np.hypot(margin(own, np.maximum(own.variance, rest.variance)), margin(rest))
    evidence = own.n, np.minimum(own.n, rest.n), np.minimum(own.clusters, rest.clusters)
    return Gaps(own.value, rest.value, gap - half, gap + half, p, *evidence)


def _pooled_test(own: Mean, rest: Mean) -> Floats:
    variance = divide(own.spread + rest.spread, own.n + rest.n - 2, 0)
    variance *= divide(1, own.independent[1]) + divide(1, rest.independent[1])
    freedom = own.clusters + rest.clusters - 2
    return significance.t_test(own.value - rest.value, variance, freedom)
