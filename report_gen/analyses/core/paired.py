"""A metric under two models on the same cases, and the difference with its confidence interval."""

from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.comparisons import FEWEST_TESTED, Gaps
from report_gen.analyses.core.measured import Values, rate_values
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Rows
from report_gen.declarations import METRICS
from report_gen.stats import ranges, significance
from report_gen.stats.arrays import Flags, Floats, divide
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.partition import in_states
from report_gen.stats.grouped.sums import Sums


class Paired(NamedTuple):
    """One entry per group."""

    metric: str
    first: Values
    second: Values
    change: Values
    """The second less the first."""
    variance: Floats
    p: Floats
    mass: Floats
    """What the metric is a mean over: cases, or for the AUC, pairs."""
    fewest_cases: Floats
    fewest_clusters: Floats

    @property
    def difference(self) -> str:
        """The name of the metric in `change`."""
        return f"{self.metric}_difference"

    @property
    def testable(self) -> Flags:
        return np.minimum(self.fewest_cases, self.fewest_clusters) >= FEWEST_TESTED

    def gain(self) -> tuple[Floats, Floats, Floats]:
        """The change and its interval, signed so that more means a better second model."""
        assert self.change.range is not None
        change, (low, high) = self.change.value, self.change.range
        if METRICS[self.metric].better == "lower":
            return -change, -high, -low
        return change, low, high

    def gaps(self) -> Gaps:
        assert self.change.range is not None
        evidence = self.p, self.first.n, self.fewest_cases, self.fewest_clusters
        return Gaps(self.second.value, self.first.value, *self.change.range, *evidence)


def paired_shares(
    tallies: Tallies[Rows],
    metric: str,
    first: Flags,
    second: Flags,
    among: Flags | None = None,
    reason: str = "no-cases",
) -> Paired:
    """Bonett and Price's interval, and McNemar's exact test."""
    state = first + second * np.int8(2)
    table = tallies.count(state if among is None else state + ~among * np.int8(4), 8)
    lost, won, n = table[:, 1], table[:, 2], in_states(table, range(4))
    change = tallies.mean_from(Sums(np.subtract(won, lost, dtype=float), won + lost, n))
    net, n = change.independent
    discordant = change.squares / change.design_effect
    centre = net / (n + 2)
    margin = ranges.Z * np.sqrt(((discordant + 2) / (n + 2) - centre**2) / (n + 2))
    ends = np.maximum(centre - margin, -1), np.minimum(centre + margin, 1)
    p = significance.binomial((discordant + net) / 2, discordant, np.full(len(n), 0.5))
    old, new = (rate_values(tallies.share(table, [own, 3], range(4)), reason) for own in (1, 2))
    return _paired(metric, old, new, change, Values(change.value, change.n, ends, reason), p)


def paired_means(tallies: Tallies[Rows], metric: str, first: Floats, second: Floats) -> Paired:
    """Student's interval and test on each case's difference."""
    change = tallies.mean_of(second - first)
    values = mean_values(change, f"{metric}_difference")
    assert values.range is not None
    p = significance.z_test(change.value, ((values.range[1] - change.value) / ranges.Z) ** 2)
    old, new = (mean_values(tallies.mean_of(each), metric) for each in (first, second))
    return _paired(metric, old, new, change, values, p)


def mean_values(mean: Mean, metric: str) -> Values:
    _, n = mean.independent
    low, high = ranges.t_range(mean.value, mean.variance, n, np.minimum(n, mean.clusters) - 1)
    least, most = METRICS[metric].bounds
    return Values(mean.value, mean.n, (np.maximum(low, least), np.minimum(high, most)))


def _paired(
    metric: str, old: Values, new: Values, change: Mean, values: Values, p: Floats
) -> Paired:
    variance = divide(change.variance, change.independent[1])
    return Paired(metric, old, new, values, variance, p, change.mass, change.n, change.clusters)
