"""How close do the estimates come, in each group of a grouping?"""

from collections.abc import Callable, Iterable

import numpy as np

from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.core.paired import mean_values
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.declarations.regression import PERFORMANCE
from report_gen.results import FEWEST_SHOWN, Figure
from report_gen.results.tasks.regression import MOSTLY, Tolerance
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, Ints, divide, sum_by
from report_gen.stats.grouped.means import Mean

_WIDEST = 20
"""The logarithm of the widest factor in an interval."""
_SKEW = 2.0
_MOST_ORDERED = 50_000


def performance(
    tallies: AmountTallies,
    metrics: Iterable[str] = PERFORMANCE,
    analysis: str = "performance",
    tolerance: Tolerance | None = None,
) -> list[Figure]:
    formulas = FORMULAS | {"within_tolerance": lambda t: _within(t, tolerance)}
    return [f for m in metrics for f in to_figures(analysis, tallies, m, formulas[m](tallies))]


def margin(mean: Mean, variance: Floats | None = None) -> Floats:
    """Half of Student's interval. `variance` is that of one case, in place of the mean's own."""
    _, n = mean.independent
    variance = mean.variance if variance is None else variance
    return ranges.t_range(np.zeros(len(n)), variance, n, np.minimum(n, mean.clusters) - 1)[1]


def by_factor(value: Floats, half: Floats, n: Floats, reason: str = "no-cases") -> Values:
    """Values with an interval that is symmetric in the logarithm."""
    factor = np.exp(np.minimum(divide(half, value, 0), _WIDEST))
    return Values(value, n, (value / factor, value * factor), reason)


def size_values(mean: Mean) -> Values:
    """The mean of a size of error. The longer its tail, the further up its interval reaches.

    A sample that lacks the rare large cases understates both the mean and its variance. The
    allowance is of the second order in the margin, and starts where the tail is an exponential's.
    """
    half = margin(mean)
    tail = np.maximum(1 - divide(mean.value**2, mean.variance, 1), 0)
    further = half * (1 + _SKEW * tail * divide(half, mean.value, 0))
    near, far = (by_factor(mean.value, each, mean.n) for each in (half, further))
    assert near.range is not None and far.range is not None
    return near._replace(range=(near.range[0], far.range[1]))


def _ratio(value: Floats, residual: Mean, divisor: Floats, like: Mean, reason: str) -> Values:
    """A ratio of means, with the delta method's interval.

    That takes the `divisor` as known. It is widened for the doubt about a mean `like` the divisor.
    """
    widening = 1 + divide(margin(like), 2 * like.value, 0)
    return by_factor(value, divide(margin(residual), divisor, 0) * widening, residual.n, reason)


def _mean_outcome(tallies: AmountTallies) -> Values:
    """Amounts that cannot be negative are skewed, so the upper end is set on the logarithm."""
    mean = tallies.mean("actual")
    values = mean_values(mean, "mean_outcome")
    if not tallies.errors.is_never_negative:
        return values
    skewed = by_factor(mean.value, margin(mean), mean.n)
    assert values.range is not None and skewed.range is not None
    return values._replace(range=(values.range[0], skewed.range[1]))


def _size(tallies: AmountTallies, name: str) -> Values:
    return size_values(tallies.mean(name))


def _rmse(tallies: AmountTallies) -> Values:
    squared = _size(tallies, "squared")
    assert squared.range is not None
    low, high = np.sqrt(squared.range)
    return Values(np.sqrt(squared.value), squared.n, (low, high))


def _bias(tallies: AmountTallies) -> Values:
    mean = tallies.mean("error")
    half = margin(mean, tallies.bias_variance)
    return Values(mean.value, mean.n, (mean.value - half, mean.value + half))


def _relative_bias(tallies: AmountTallies) -> Values:
    """The bias over the mean outcome. Its interval takes the mean estimate as given."""
    bias, mean = _bias(tallies), tallies.mean("actual").value
    assert bias.range is not None
    size = np.abs(mean)
    value = np.where(
        size >= MOSTLY * tallies.mean("amount").value, divide(bias.value, size), np.nan
    )
    # The true mean is the mean estimate less the true bias. Where that may be 0, there is no bound.
    low, high = (
        divide(end, np.maximum(size + np.sign(mean) * (bias.value - end), size / 100))
        for end in bias.range
    )
    return Values(value, bias.n, (low, high), "mean-near-zero")


def _wape(tallies: AmountTallies) -> Values:
    amount = tallies.mean("amount").value
    value = divide(tallies.mean("absolute").value, amount)
    residual = tallies.mean_less(("absolute",), np.nan_to_num(value), ("amount",))
    return _ratio(value, residual, amount, tallies.mean("amount"), "mean-near-zero")


def _r2(tallies: AmountTallies) -> Values:
    """One less the squared error over that of always estimating the group's mean."""
    errors, mean = tallies.errors, tallies.mean("actual").value
    spread = errors.actual - tallies.per_row(mean)
    spread *= spread
    variance = tallies.average(spread)
    variance[variance <= 1e-24 * mean**2] = 0
    share = divide(tallies.mean("squared").value, variance)
    spread *= tallies.per_row(np.nan_to_num(share))
    residual = tallies.mean_of(errors.squared - spread)
    left = _ratio(share, residual, variance, tallies.mean("squared"), "one-class")
    assert left.range is not None
    return Values(1 - share, left.n, (1 - left.range[1], 1 - left.range[0]), left.reason)


def _within(tallies: AmountTallies, tolerance: Tolerance | None) -> Values:
    if tolerance is None:
        return Values(np.full(len(tallies.size), np.nan), tallies.size, None, "needs-tolerance")
    errors = tallies.errors
    allowed = tolerance.around(errors.actual)
    return rate_values(tallies.mean_of(errors.absolute <= allowed))


def _in_order(tallies: AmountTallies, *, by_rank: bool) -> Values:
    """The amounts' covariance with the estimate's rank, over that with their own: the normalised
    Gini or, with the amounts `by_rank` too, Spearman's correlation. For an outcome of two values
    both are 2 × AUC − 1. For all cases together; of a large table, on an even part."""
    cases = tallies.cases
    if (step := len(cases) // _MOST_ORDERED) > 1:
        cases = cases.without_columns().take(np.arange(0, len(cases), step))
    part = Tallies(cases, whole(cases))
    actual, estimate = (_rank(values, cases.mass) for values in (cases.actual, cases.score))
    amount = actual if by_rank else cases.actual - np.average(cases.actual, weights=cases.mass)
    found, best = amount * estimate, amount * actual
    most = part.mean_of(best).value
    value = divide(part.mean_of(found).value, most)
    half = divide(margin(part.mean_of(found - np.nan_to_num(value) * best)), most)
    ends = np.maximum(value - half, -1), np.minimum(value + half, 1)
    return Values(np.clip(value, -1, 1), tallies.size, ends, "one-class")


def _rank(values: Floats, mass: Floats | Ints) -> Floats:
    """From −½ to ½. Ties share their middle."""
    codes = np.unique(values, return_inverse=True)[1]
    tied = sum_by(codes, mass, 0)
    rank: Floats = ((np.cumsum(tied) - tied / 2) / tied.sum() - 0.5).take(codes)
    return rank


def _worst_five_share(tallies: AmountTallies) -> Values:
    """For all cases together. Fewer than five would give a case away."""
    cases, absolute = tallies.cases, tallies.errors.absolute
    each = absolute if cases.weight is None else absolute * cases.weight
    rows = np.argpartition(each, max(len(each) - FEWEST_SHOWN, 0))[-FEWEST_SHOWN:]
    worst = np.sort(np.repeat(each[rows], np.minimum(cases.count[rows], FEWEST_SHOWN)))
    total = tallies.mean("absolute").weighted_total
    return Values(divide(worst[-FEWEST_SHOWN:].sum(), total, 0), tallies.size)


def _price_related_differential(tallies: AmountTallies) -> Values:
    """The assessors' measure: the mean ratio of estimate to actual, over the ratio of the means."""
    errors, reason = tallies.errors, "needs-positive-amounts"
    if min(errors.actual.min(), errors.estimate.min()) <= 0:
        return Values(np.full(len(tallies.size), np.nan), tallies.size, None, reason)
    parts = errors.estimate / errors.actual, errors.actual, errors.estimate
    ratio, actual, estimate = map(tallies.average, parts)
    shares = (
        v / tallies.per_row(m) for v, m in zip(parts, (ratio, actual, -estimate), strict=True)
    )
    value = ratio * actual / estimate
    return by_factor(value, value * margin(tallies.mean_of(np.asarray(sum(shares)))), tallies.size)


FORMULAS: dict[str, Callable[[AmountTallies], Values]] = {
    "cases": lambda t: Values(t.mass, t.size),
    "mean_outcome": _mean_outcome,
    "mean_prediction": lambda t: mean_values(t.mean("estimate"), "mean_prediction"),
    "bias": _bias,
    "relative_bias": _relative_bias,
    "mae": lambda t: _size(t, "absolute"),
    "rmse": _rmse,
    "wape": _wape,
    "scaled_error": lambda t: _size(t, "scaled_absolute"),
    "r2": _r2,
    "overestimated": lambda t: rate_values(t.mean("is_over")),
    "rank_correlation": lambda t: _in_order(t, by_rank=True),
    "normalised_gini": lambda t: _in_order(t, by_rank=False),
    "worst_five_share": _worst_five_share,
    "price_related_differential": _price_related_differential,
}
