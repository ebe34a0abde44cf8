"""Has the mix of groups shifted, and would the change over all cases be there without that?"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from report_gen.analyses.core.comparisons import FEWEST_TESTED, Gaps
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.history.period_sums import Watched, group_sums
from report_gen.analyses.history.score_drift import score_drift
from report_gen.analyses.history.stack import Stack
from report_gen.cases import Scored
from report_gen.results import Finding
from report_gen.results.questions.history import MixShift
from report_gen.results.questions.history_sums import GroupSums, PeriodSums
from report_gen.stats import shares
from report_gen.stats.arrays import divide

NOTED_UNDER = 0.001
"""A note is no alarm and is not in Holm's family, so it has a strict level of its own."""


def mix_shifts(
    now: Watched, before: Sequence[PeriodSums], alarms: Sequence[Finding], size_that_matters: float
) -> tuple[MixShift, ...]:
    """The columns whose mix of groups has shifted, each with the alarms that this explains.

    `alarms` are the flagged drops and drifts against those periods.
    """
    shifts = []
    for place, column in enumerate((column.name for column in now.cases.groups), 1):
        if shift := mix_shift(column, now.sums, before, size_that_matters):
            in_groups = {f.metric for f in alarms if column in f.group}
            overall = [f for f in alarms if not f.group and f.metric not in in_groups]
            gone = [f.metric for f in overall if _mostly_gone(f, now, place, before)]
            shifts.append(structs.replace(shift, explains=tuple(dict.fromkeys(gone))))
    return tuple(shifts)


def mix_shift(
    column: str, now: PeriodSums, before: Sequence[PeriodSums], size_that_matters: float
) -> MixShift | None:
    before = [period for period in before if column in period.columns]
    own, then = _shares([now], column), _shares(before, column)
    if not own or not then:
        return None
    labels = sorted(own | then)
    a, b = (np.array([[side[label] for label in labels]], float) for side in (own, then))
    # A cluster usually lies whole in one group, so it counts as one case.
    n_a = np.array([now.cases / now.cluster_size])
    n_b = np.array([sum(p.cases for p in before) / max(p.cluster_size for p in before)])
    moved = np.abs(a - b)[0].round(12)
    if moved.sum() / 2 < size_that_matters or shares.chi_square(a, n_a, b, n_b)[0] > NOTED_UNDER:
        return None
    most = int(np.lexsort(((a - b)[0], moved))[-1])  # of two that moved alike, the one that grew
    return MixShift(column, labels[most], float(a[0, most]), float(b[0, most]))


def _shares(periods: Sequence[PeriodSums], column: str) -> Counter[str]:
    """Each group's share of the cases, among the groups large enough to be stored."""
    sizes: Counter[str] = Counter()
    for period in periods:
        stored = (s for s in period.groups if column in s.group and (s.sums or s.bins))
        sizes.update({s.group[column]: s.mass or s.cases for s in stored})
    total = sizes.total()
    return Counter({label: size / total for label, size in sizes.items() if size})


def _mostly_gone(alarm: Finding, now: Watched, place: int, before: Sequence[PeriodSums]) -> bool:
    """Whether under half of it is left, with this period's cases weighted to the earlier mix."""
    formula = now.formulas.get(alarm.metric)
    tallies = (now.tallies if formula else now.scored)[place]
    [column] = tallies.grouping.groups[0]
    labels, then = [group[column] for group in tallies.grouping.groups], _shares(before, column)
    wanted = np.array([then[label] for label in labels]) * (tallies.size >= FEWEST_TESTED)
    if not wanted.any():
        return False
    kept = {label for label, share in zip(labels, wanted, strict=True) if share}
    parts = [part for period in before for part in _parts(period, column, kept)]
    earlier = Stack([[sums] for sums, _ in parts], [edges for _, edges in parts], False)
    rows, left = _reweighted(tallies, wanted), None
    if formula and formula.change:
        sums = group_sums(now.watch.tallies(rows, whole(rows)), now.formulas)
        left = formula.change(Stack([sums], [()], False), earlier)
    else:
        left = score_drift(Tallies(rows, whole(rows)), np.ones(1), earlier)
    return _under_half(left, alarm)


def _under_half(left: Gaps | None, alarm: Finding) -> bool:
    if left is None or alarm.gap is None or left.fewest_cases[0] < FEWEST_TESTED:
        return False
    return bool((left.value[0] - left.reference[0]) / alarm.gap.size < 0.5)


def _reweighted(tallies: Tallies[Any], wanted: Any) -> Scored:
    rows: Scored = tallies.cases
    weight = divide(wanted * tallies.mass.sum(), tallies.mass, 0)[tallies.grouping.codes]
    weight = weight if rows.weight is None else weight * rows.weight
    return replace(rows, weight=weight).take(weight > 0)


def _parts(
    period: PeriodSums, column: str, kept: Collection[str]
) -> list[tuple[GroupSums, tuple[float, ...]]]:
    """A period without the groups that have left, which no weight can bring back.

    Only means add up over groups. Other sums, such as those of the AUC, stay those of all cases.
    """

    def only(sums: GroupSums, means: bool) -> GroupSums:
        named = {metric: sums.of(metric) for metric in sums.sums}
        return structs.replace(
            sums, sums={metric: s for metric, s in named.items() if ("total" in s) == means}
        )

    groups = [sums for sums in period.groups if sums.group.get(column) in kept]
    overall = [(only(period.groups[0], False), ())] if groups else []
    return [*overall, *((only(sums, True), period.edges) for sums in groups)]
