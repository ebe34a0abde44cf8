"""Are the scores spread as they were? The population stability index over earlier deciles."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from report_gen.analyses.core.comparisons import Gaps
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.history.stack import Stack
from report_gen.cases import Rows
from report_gen.results import FEWEST_SHOWN
from report_gen.results.figures import BINS
from report_gen.stats import shares
from report_gen.stats.arrays import Floats, divide, sum_by

FEWEST_BINNED = BINS * FEWEST_SHOWN


def deciles(rows: Rows) -> tuple[float, ...]:
    """The deciles of the scores, which are sorted. Too few cases have none."""
    size = int(rows.count.sum())
    if rows.score is None or size < FEWEST_BINNED:
        return ()
    if rows.weight is None and size == len(rows):
        places = -(-np.arange(1, BINS) * size // BINS) - 1
    else:
        through = np.cumsum(rows.mass, dtype=float)
        places = np.searchsorted(through, np.arange(1, BINS) * through[-1] / BINS * (1 - 1e-13))
    return tuple(rows.score[places].tolist())


def binned(tallies: Tallies[Rows], all_edges: Sequence[tuple[float, ...]]) -> Floats:
    """Cases by set of edges, group and bin, in one pass. A score on an edge goes below it."""
    rows, codes, mass = tallies.cases, tallies.grouping.codes, tallies.cases.mass
    assert rows.score is not None
    cuts, groups = np.unique(all_edges), len(tallies.grouping)
    bounds = pairwise([0, *np.searchsorted(rows.score, cuts, "right").tolist(), len(rows)])
    through = np.cumsum([sum_by(codes[a:b], mass[a:b], groups) for a, b in bounds], axis=0)
    ends = [[*np.searchsorted(cuts, edges), len(cuts)] for edges in all_edges]
    in_bins = np.diff(through[np.array(ends)], axis=1, prepend=0)
    counts: Floats = in_bins * divide(tallies.size, tallies.mass, 0)
    return counts.transpose(0, 2, 1)


def bins_design(tallies: Tallies[Rows], edges: tuple[float, ...]) -> Floats:
    """The largest design effect of a low, a middle and a high cut of the scores."""
    rows, states = tallies.cases, range(4)
    if (rows.cluster is None and rows.weight is None) or rows.score is None:
        return np.ones(len(tallies.grouping))
    lengths = np.diff(
        np.searchsorted(rows.score, edges[1::3], "right"), prepend=0, append=len(rows)
    )
    table = tallies.count(np.repeat(np.array(states, np.int8), lengths), len(states))
    above = (tallies.share(table, states[cut:], states) for cut in states[1:])
    design: Floats = np.max([share.design_effect for share in above], axis=0)
    return design


def score_drift(tallies: Tallies[Rows], design_effect: Floats, before: Stack) -> Gaps | None:
    """Each group's stability index and chi-square test against the earlier periods.

    The scores go into each earlier period's own deciles, weighted by its size. So no period depends
    on the edges of another. None where no period had deciles.
    """
    edges = [edges for edges in before.edges if edges]
    if not edges or tallies.cases.score is None:
        return None
    rows = [row for row, own in zip(before.rows, before.edges, strict=True) if own]
    counts = np.array([[sums.bins or (0,) * BINS for sums in row] for row in rows], float)
    design = np.array([[sums.bins_design for sums in row] for row in rows])
    sizes = counts.sum(axis=2)
    weights, size = divide(sizes, sizes.sum(axis=0), 0), sizes.sum(axis=0)
    now = divide(
        (binned(tallies, edges) * weights[..., None]).sum(axis=0), tallies.size[:, None], 0
    )
    then = divide(counts.sum(axis=0), size[:, None], 0)
    n_now = tallies.size / design_effect
    n_before = divide(size, (weights * design).sum(axis=0) * before.design_effect, 0)
    gaps = drift_gaps(now, n_now, then, n_before)
    return gaps._replace(n=tallies.size, fewest_cases=np.minimum(tallies.size, size))


def drift_gaps(now: Floats, n_now: Floats, before: Floats, n_before: Floats) -> Gaps:
    """Stability indexes and their tests, from rows of shares and effective sample sizes."""
    samples, fewest = (now, n_now, before, n_before), np.minimum(n_now, n_before)
    return Gaps(
        shares.stability_index(*samples),
        np.zeros(len(now)),
        *shares.stability_range(*samples),
        shares.chi_square(*samples),
        n_now,
        fewest,
        fewest,
    )
