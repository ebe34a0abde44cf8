"""Has the mix of groups shifted, and would the change over all cases be there without that?"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.history.changes import change_in
from report_gen.analyses.history.month_sums import Earlier
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.declarations.history import DRIFT, DROP
from report_gen.results import Finding
from report_gen.results.history import GroupSums, MixShift, MonthSums
from report_gen.stats import shares

NOTED_UNDER = 0.001
"""A note is no alarm and is not in Holm's family, so it has a strict level of its own."""


def mix_shifts(
    watched: Sequence[BinaryTallies],
    now: MonthSums,
    months: Sequence[MonthSums],
    findings: Sequence[Finding],
    size_that_matters: float,
) -> tuple[MixShift, ...]:
    alarms = [f for f in findings if f.code in (DROP, DRIFT) and f.status == "flagged"]
    shifts = []
    for tallies in watched[1:]:
        [column] = tallies.grouping.groups[0]
        before = _sizes(months, column)
        shift = _shift(column, _sizes([now], column), before, now, months, size_that_matters)
        if shift:
            explained = _explained(tallies, column, before, months, alarms)
            shifts.append(msgspec.structs.replace(shift, explains=explained))
    return tuple(shifts)


def _sizes(months: Sequence[MonthSums], column: str) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for month in months:
        sizes.update({s.group[column]: s.cases for s in month.groups if column in s.group})
    return sizes


def _shift(
    column: str,
    sizes: Counter[str],
    before: Counter[str],
    now: MonthSums,
    months: Sequence[MonthSums],
    size_that_matters: float,
) -> MixShift | None:
    if not before:
        return None
    labels = sorted(sizes | before)
    a, b = (
        np.array([[side[label] / side.total() for label in labels]]) for side in (sizes, before)
    )
    # A cluster usually lies whole in one group, so it counts as one case.
    n_a = np.array([sizes.total() / now.cluster_size])
    n_b = np.array([before.total() / max(month.cluster_size for month in months)])
    moved = np.abs(a - b)[0].round(12)
    if moved.sum() / 2 < size_that_matters or shares.chi_square(a, n_a, b, n_b)[0] > NOTED_UNDER:
        return None
    most = int(np.lexsort(((a - b)[0], moved))[-1])  # of two that moved alike, the one that grew
    return MixShift(column, labels[most], float(a[0, most]), float(b[0, most]))


def _explained(
    tallies: BinaryTallies,
    column: str,
    before: Counter[str],
    months: Sequence[MonthSums],
    alarms: Sequence[Finding],
) -> tuple[str, ...]:
    """A change is the mix's where no group shares it, and over half goes at the earlier mix."""
    in_groups = {f.metric for f in alarms if column in f.group}
    overall = [f for f in alarms if not f.group and f.metric not in in_groups]
    labels = [group[column] for group in tallies.grouping.groups]
    sizes = np.array([before[label] for label in labels]) * (tallies.size >= FEWEST_TESTED)
    if not overall or not sizes.any():
        return ()
    cases = tallies.cases
    weight = (sizes / tallies.size * tallies.size.sum() / sizes.sum())[tallies.grouping.codes]
    cases = replace(cases, count=cases.count * weight, cluster=None).take(weight > 0)
    remixed = BinaryTallies(cases, whole(cases))
    kept = {label for label, size in zip(labels, sizes, strict=True) if size}
    earlier = Earlier([_without_departed(month, column, kept) for month in months], [{}], False)
    return tuple(f.metric for f in overall if _mostly_gone(f, remixed, earlier))


def _mostly_gone(finding: Finding, remixed: BinaryTallies, earlier: Earlier) -> bool:
    left = change_in(finding.metric, remixed, earlier)
    assert finding.gap is not None and left is not None
    if left.fewest_cases[0] < FEWEST_TESTED:
        return False
    return bool((left.value[0] - left.reference[0]) / finding.gap.size < 0.5)


def _without_departed(month: MonthSums, column: str, kept: Collection[str]) -> MonthSums:
    """No weight brings back a group that has left, so it is taken out of the earlier side too.

    AUC does not add up over groups, and stays that of all cases.
    """
    parts = [sums for sums in month.groups if sums.sums and sums.group.get(column) in kept]
    if not parts:
        return msgspec.structs.replace(month, groups=())
    added = dict(month.groups[0].sums)
    for metric in added.keys() - {"auc"}:
        total, squares, n, *_ = np.sum([part.sums[metric] for part in parts], axis=0).tolist()
        added[metric] = total, squares, n, 1.0, n
    bins = tuple(np.sum([part.bins for part in parts], axis=0).tolist())
    rest = GroupSums({}, sum(part.cases for part in parts), added, bins)
    return msgspec.structs.replace(month, groups=(rest,))
