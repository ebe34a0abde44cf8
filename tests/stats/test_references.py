"""The closed forms against SciPy and statsmodels."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from report_gen.stats import ranges, shares, significance


def counts(seed, most, size=100):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, most, size)
    return rng.binomial(n, rng.beta(0.6, 0.6, size)).astype(float), n.astype(float)


def doubled(first, second):
    return np.minimum(1, 2 * np.minimum(first, second))


@pytest.mark.parametrize("most", [12, 300, 50_000])
def test_fisher(most):
    (a, n), (b, m) = counts(0, most), counts(1, most)
    b[::2] = np.random.default_rng(2).binomial(m.astype(int), a / n)[::2]
    tables = [
        np.array([[w, x - w], [y, z - y]], int) for w, x, y, z in zip(a, n, b, m, strict=True)
    ]
    less, greater = (
        [stats.fisher_exact(table, side).pvalue for table in tables] for side in ("less", "greater")
    )
    expected = doubled(less, greater)
    assert significance.fisher(a, n, b, m) == pytest.approx(expected, rel=1e-6, abs=1e-200)


@pytest.mark.parametrize("most", [12, 300, 5_000_000])
def test_binomial(most):
    hits, n = counts(3, most)
    rate = np.clip(hits / n + np.random.default_rng(4).normal(size=len(n)) / np.sqrt(n), 0, 1)
    expected = doubled(stats.binom.cdf(hits, n, rate), stats.binom.sf(hits - 1, n, rate))
    assert significance.binomial(hits, n, rate) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("size", [1, 7, 40])
def test_holm(size):
    p = (np.random.default_rng(size).random(size) ** 4 / 10).round(4)
    assert significance.holm(p, 0.04).tolist() == multipletests(p, 0.04, "holm")[0].tolist()


def test_holm_stops_at_the_first_test_that_fails():
    assert significance.holm(np.array([0.03, 0.025, 0.001]), 0.04).tolist() == [False, False, True]


def test_wilson_is_widened_only_within_three_of_either_end():
    hits, n = counts(6, 200, 500)
    low, high = ranges.wilson(hits, n)
    plain_low, plain_high = proportion_confint(hits, n, 2 * stats.norm.sf(1.96), "wilson")
    poisson = stats.chi2.ppf(0.05, 2 * np.maximum([hits, n - hits], 1)) / 2 / n
    assert low == pytest.approx(np.where(hits <= 3, np.minimum(plain_low, poisson[0]), plain_low))
    widened = np.maximum(plain_high, 1 - poisson[1])
    assert high == pytest.approx(np.where(n - hits <= 3, widened, plain_high))


@pytest.mark.parametrize("n", [10, 25, 100, 1000])
def test_a_rate_s_range_covers_every_true_rate_nine_times_in_ten(n):
    hits, truth = np.arange(n + 1.0), np.linspace(0.0005, 0.9995, 1000)[:, None]
    low, high = ranges.wilson(hits, np.full(n + 1, float(n)))
    covered = (stats.binom.pmf(hits, n, truth) * ((low <= truth) & (truth <= high))).sum(axis=1)
    assert covered.min() >= 0.9


def test_newcombe_s_difference():
    a, n, b, m = (np.array([x], float) for x in (56, 70, 48, 80))
    found = ranges.difference(a / n, ranges.wilson(a, n), b / m, ranges.wilson(b, m))
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert np.ravel(found) == pytest.approx(expected, abs=1e-5)


def test_chi_square_and_the_stability_index():
    table = np.array([[30, 22, 18, 5, 0], [200, 210, 190, 150, 0]], float)
    n = table.sum(axis=1, keepdims=True)
    a, b = table / n
    samples = a[None], n[0], b[None], n[1]
    expected = max(stats.chi2_contingency(table[:, :4], lambda_=form).pvalue for form in (1, 0))
    assert shares.chi_square(*samples) == pytest.approx([expected])
    assert shares.stability_index(*samples) == pytest.approx(
        [stats.entropy(a, b) + stats.entropy(b, a)]
    )


@pytest.mark.parametrize("n", [10, 30, 300])
def test_chi_square_keeps_its_level_far_into_the_tail_with_sparse_bins(n):
    rng, trials = np.random.default_rng(7), 40_000
    truth = [0.4, 0.25, 0.15, 0.1, 0.05, 0.03, 0.01, 0.005, 0.004, 0.001]
    a, b = (rng.multinomial(size, truth, trials) / size for size in (n, 5 * n))
    p = shares.chi_square(a, np.full(trials, float(n)), b, np.full(trials, 5.0 * n))
    assert np.mean(p < 0.001) <= 0.0013


@pytest.mark.parametrize(("n", "tilt"), [(100, 0), (100, 0.1), (1000, 0.05), (1000, 0.2)])
def test_the_stability_index_s_range_covers_the_truth(n, tilt):
    rng, trials = np.random.default_rng(8), 2000
    before, now = np.full(10, 0.1), np.exp(tilt * np.arange(10))
    now /= now.sum()
    truth = stats.entropy(now, before) + stats.entropy(before, now)
    a, b = rng.multinomial(n, now, trials) / n, rng.multinomial(3 * n, before, trials) / (3 * n)
    low, high = shares.stability_range(a, np.full(trials, 1.0 * n), b, np.full(trials, 3.0 * n))
    assert np.mean((low <= truth + 1e-12) & (truth <= high)) >= 0.9
