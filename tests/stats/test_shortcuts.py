"""The quick ways give what the plain ways give."""

import numpy as np
import pytest

from report_gen.stats.arrays import compact, pick, sum_by
from report_gen.stats.grouped.clusters import ClusterPartition
from report_gen.stats.grouped.ranks import Ties
from report_gen.stats.ranges import wilson


@pytest.mark.parametrize("late", [2, 3])
def test_a_code_that_only_the_last_row_has_is_found(late):
    codes = np.append(np.arange(100_000) % 2, late)
    used, renumbered = compact(codes, late + 1)
    assert used.tolist() == [0, 1, late]
    assert np.array_equal(used[renumbered], codes)


@pytest.mark.parametrize("rows", [0, 1, 50])
def test_a_repeated_count_acts_as_a_column_of_it(rows):
    repeated, codes = np.broadcast_to(3, rows), np.arange(rows) % 4
    assert np.array_equal(sum_by(codes, repeated, 5), sum_by(codes, repeated.copy(), 5))
    assert np.array_equal(pick(repeated, codes[::2]), repeated[codes[::2]])


def test_groups_without_cases_sum_to_nothing_among_clusters():
    cells = ClusterPartition(np.array([1, 3, 1, 1]), 5, np.array([0, 0, 7, 0]))
    assert cells.per_group(cells.sum(np.array([1, 2, 4, 8]))).tolist() == [0, 13, 0, 2, 0]


def test_rounding_noise_does_not_move_the_range_of_three_hits():
    low, _ = wilson(np.array([3, np.nextafter(3, 4)]), np.array([9.0, 9.0]))
    assert low[0] == pytest.approx(low[1])


def test_rounded_sums_of_weights_give_no_auc_above_one():
    for seed in range(50):
        weight = np.random.default_rng(seed).lognormal(size=40)
        codes = (np.arange(40) % 4).astype(np.int8)
        auc = Ties(np.arange(40.0), np.arange(40) >= 20, weight, codes, 4).ranks().auc
        assert auc.max() <= 1 and auc == pytest.approx(1)
