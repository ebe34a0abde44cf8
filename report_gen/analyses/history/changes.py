"""Is this month worse than the earlier ones, and have its scores moved?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from report_gen.analyses.core.comparisons import Gaps, rate_gaps, to_comparisons
from report_gen.analyses.history.month_sums import WATCHED, Earlier, binned, bins_design
from report_gen.analyses.tasks.binary.gaps import Aucs, aucs_of, calibration_gaps, ranking_gaps
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.declarations import METRICS
from report_gen.declarations.history import DRIFT, DROP
from report_gen.results import At, Comparison
from report_gen.results.history import MonthSums
from report_gen.stats import shares
from report_gen.stats.arrays import Floats, divide
from report_gen.stats.means import Mean
from report_gen.stats.ranges import Z

CHECKED = (*WATCHED, "stability_index")


def changes(watched: Sequence[BinaryTallies], months: Sequence[MonthSums]) -> list[Comparison]:
    """With no earlier months the checks answer once, for all cases, that they do not apply."""
    if not months:
        return [c for metric in CHECKED for c in _compare(watched[0], None, metric)]
    comparisons = []
    for tallies in watched:
        earlier = Earlier(months, tallies.grouping.groups, tallies.cases.cluster is not None)
        comparisons += [c for metric in CHECKED for c in _compare(tallies, earlier, metric)]
    return comparisons


def change_in(metric: str, tallies: BinaryTallies, earlier: Earlier) -> Gaps | None:
    """None where no earlier month was large enough to have bins."""
    if metric == "stability_index":
        return _drift(tallies, earlier) if earlier.edges else None
    if metric == "auc":
        return _ranking(tallies, earlier)
    if metric == "calibration_gap":
        return _calibration(tallies, earlier.mean(metric))
    return rate_gaps(tallies.mean(metric), earlier.mean(metric))


def _compare(tallies: BinaryTallies, earlier: Earlier | None, metric: str) -> list[Comparison]:
    declared, gaps = METRICS[metric], None
    at: At = {"metric": metric} if metric in WATCHED else {}
    if not declared.applies_to(tallies.cases.scoring.kind):
        reason = f"needs-{declared.needs}"
    elif earlier is None:
        reason = "needs-earlier-months"
    else:
        gaps = change_in(metric, tallies, earlier)
        reason = "" if gaps else "too-few-cases"
    return to_comparisons(
        tallies, DROP if at else DRIFT, metric, [gaps] if gaps else [], at, reason
    )


def _ranking(tallies: BinaryTallies, earlier: Earlier) -> Gaps:
    """Tests each group's AUC against the weighted mean of its AUCs in the earlier months."""
    size, before = len(tallies.grouping), earlier.aucs()
    both = Aucs(*(np.append(now, then) for now, then in zip(aucs_of(tallies), before, strict=True)))
    gaps = ranking_gaps(both, np.arange(len(both.auc)) % size)
    sides = [side.mean(c) for side in (tallies, earlier) for c in WATCHED[:2]]
    clusters = np.min([side.clusters for side in sides], axis=0)
    return Gaps(*(field[:size] for field in gaps))._replace(fewest_clusters=clusters)


def _calibration(tallies: BinaryTallies, before: Mean) -> Gaps:
    """Only the growth of a miss is a drop: one that shrinks or changes sides is not.

    So the reference is what happened plus the part of the miss that was there before.
    """
    miss = tallies.mean("calibration_gap").value
    on_this_side = replace(before, total=np.copysign(before.total, miss))
    gaps = calibration_gaps(tallies, on_this_side)
    usual = np.abs(before.value)
    margin = Z * np.sqrt(divide(before.variance, before.independent[1]))

    def growth(gap: Floats) -> Floats:
        grown: Floats = gap - np.clip(gap, -usual, usual)
        return grown

    return gaps._replace(
        reference=gaps.value - growth(miss),
        low=growth(miss - np.hypot(miss - gaps.low, margin)),
        high=growth(miss + np.hypot(gaps.high - miss, margin)),
        p=np.where(np.abs(miss) > usual, gaps.p, 1),
    )


def _drift(tallies: BinaryTallies, earlier: Earlier) -> Gaps:
    """This month's scores go into each earlier month's own tenths, weighted by its size.

    So no month depends on the edges of another, and any of them can be audited again.
    """
    counts, design = earlier.bins()
    sizes = counts.sum(axis=2)
    weights = divide(sizes, sizes.sum(axis=0), 0)
    now = (binned(tallies, earlier.edges) * weights[..., None]).sum(axis=0) / tallies.size[:, None]
    before = divide(counts.sum(axis=0), sizes.sum(axis=0)[:, None], 0)
    n_now = tallies.size / bins_design(tallies, earlier.edges[-1])
    n_before = divide(sizes.sum(axis=0), (weights * design).sum(axis=0), 0)
    samples = now, n_now, before, n_before
    clusters_before = np.maximum(*(earlier.mean(metric).clusters for metric in WATCHED[:2]))
    if tallies.cases.cluster is None:
        clusters_before = n_before
    return Gaps(
        shares.stability_index(*samples),
        np.zeros(len(now)),
        *shares.stability_range(*samples),
        shares.chi_square(*samples),
        tallies.size,
        np.minimum(tallies.size, sizes.sum(axis=0)),
        np.minimum(tallies.mean("base_rate").clusters, clusters_before),
    )
