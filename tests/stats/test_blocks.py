"""Large tables are worked on in blocks and threads, which must change no figure."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import cores
from report_gen.stats import arrays, segments
from report_gen.stats.arrays import compact
from report_gen.stats.grouped.clusters import ClusterPartition
from report_gen.stats.grouped.ranks import Ties


def figures(rows, **options):
    audit = report_gen.audit(rows, outcome="y", score="p", groups=["a", "b"], **options).audit
    return np.array(
        [[f.value, getattr(f, "low", None), getattr(f, "high", None)] for f in audit.estimates],
        float,
    )


@pytest.mark.parametrize("options", [{}, {"cluster": "who"}, {"cluster": "who", "weight": "w"}])
def test_blocks_and_threads_change_no_figure(options, monkeypatch):
    random, size = np.random.default_rng(0), 900
    score = random.random(size)
    rows = pd.DataFrame(
        {
            "y": random.random(size) < score,
            "p": score.round(2) if options else score,
            "a": random.choice(list("xyz"), size, p=[0.7, 0.2, 0.1]),
            "b": random.choice(list("uv"), size),
            "who": random.integers(300, size=size),
            "w": random.lognormal(size=size),
        }
    )
    at_once = figures(rows, **options)
    monkeypatch.setattr(segments, "BLOCK", 64)
    monkeypatch.setattr(arrays, "BLOCK", 64)
    monkeypatch.setattr(cores, "_FEWEST_ROWS", 1)
    monkeypatch.setattr(cores, "count", lambda: 4)
    np.testing.assert_allclose(figures(rows, **options), at_once, rtol=1e-9, atol=1e-12)


def test_the_first_of_equally_wide_gaps_is_the_ks_in_any_block(monkeypatch):
    outcome = np.arange(40) % 2 == 1
    arguments = np.arange(40.0), outcome, np.ones(40, int), np.zeros(40, np.int8), 1
    monkeypatch.setattr(segments, "BLOCK", 7)
    ranks = Ties(*arguments).ranks()
    assert (ranks.positives_above_ks[0], ranks.negatives_above_ks[0]) == (20, 19)


@pytest.mark.parametrize("size", [1 << 20, 1 << 62])
@pytest.mark.parametrize("rows", [0, 500])
def test_sparse_codes_are_renumbered_in_order(size, rows):
    random = np.random.default_rng(0)
    codes = random.choice(random.integers(size, size=200), rows)
    expected = np.unique(codes, return_inverse=True)
    for ours, theirs in zip(compact(codes, size), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("rows", [255, 256, 512])
def test_a_cluster_too_large_for_a_byte_is_counted_whole(rows):
    cells = ClusterPartition(np.zeros(rows, np.int8), 1, np.zeros(rows, np.int8))
    table = cells.table(np.arange(rows) % 4, 4, np.broadcast_to(np.int64(1), rows))
    assert sum(table[state] for state in range(4)).tolist() == [rows]
