"""Would a model for each group rank better than the shared one, on the same cases?"""

from collections.abc import Mapping, Sequence

import numpy as np

from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import by_column
from report_gen.analyses.core.measured import to_figures
from report_gen.analyses.refits.ablation import auc_change
from report_gen.analyses.tasks.binary.paired import paired_auc
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases, Column, Rows, positives_in
from report_gen.results import At, Figure, Group
from report_gen.results.refits import BetterModel, Specialist
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats, sum_by
from report_gen.stats.significance import holm, z_test

MOST_SPECIALISTS = 20
"""For one column. The largest groups get theirs."""
LEVEL = 0.05


def candidates(pool: Rows, column: Column, trained: int) -> dict[int, Specialist]:
    """Each audited group, by its code. The first `trained` rows of `pool` are for training."""
    size = len(column.labels)
    sides = slice(trained), slice(trained, None)
    learnt, tested = (
        sum_by(
            column.codes[side] * 2 + positives_in(pool)[side], pool.count[side], 2 * size
        ).reshape(-1, 2)
        for side in sides
    )
    found, room = {}, MOST_SPECIALISTS
    for code in np.argsort(-tested.sum(axis=1), kind="stable").tolist():
        if tested[code].any():
            reason = _obstacle(learnt[code], tested[code]) or (None if room else "too-many-groups")
            room -= reason is None
            group = {column.name: column.labels[code]}
            found[code] = Specialist(group, int(learnt[code].sum()), reason=reason)
    return dict(sorted(found.items()))


def specialists(
    by_name: Mapping[str, Cases], planned: Sequence[Specialist], sizes: Sizes
) -> tuple[list[Figure], tuple[Specialist, ...]]:
    """For each column: the cases of the groups that have a model, whose score is `challenger`."""
    figures: list[Figure] = []
    own: At = {"model": "own"}
    tests: list[tuple[Group, float, float, float]] = []
    for name, cases in by_name.items():
        tallies = BinaryTallies(cases, by_column(cases.column(name)))
        paired = paired_auc(tallies)
        change = auc_change(tallies, paired)
        assert change.range is not None
        figures += performance(tallies, ["auc"], "specialists", {"model": "shared"})
        figures += performance(paired.second, ["auc"], "specialists", own)
        figures += to_figures("specialists", tallies, "auc_difference", change, own)
        _, clusters = tallies.fewest_of_a_class()
        testable = clusters >= FEWEST_TESTED
        p = np.where(testable, z_test(paired.difference, paired.variance), 1)
        highest = np.where(testable, change.range[1], 1)
        tests += zip(tallies.grouping.groups, p, paired.difference, highest, strict=True)
    stands = holm(np.array([p for _, p, _, _ in tests]), LEVEL)
    verdicts = {
        tuple(group.items()): _verdict(stood, gain, most, sizes)
        for (group, _, gain, most), stood in zip(tests, stands.tolist(), strict=True)
    }
    return figures, tuple(
        Specialist(s.group, s.training_cases, verdicts.get(tuple(s.group.items())), s.reason)
        for s in planned
    )


def _obstacle(learnt: Floats, tested: Floats) -> str | None:
    """Size comes first, so that a tiny group's reason tells nothing of its outcomes."""
    if min(learnt.sum(), tested.sum()) < 2 * FEWEST_TESTED:
        return "too-small"
    fewest = min(learnt.min(), tested.min())
    return "one-class" if not fewest else "too-few-of-a-class" if fewest < FEWEST_TESTED else None


def _verdict(stands: bool, gain: float, most: float, sizes: Sizes) -> BetterModel:
    if stands and abs(gain) >= sizes.auc:
        return "own" if gain > 0 else "shared"
    return "no-gain" if most < sizes.auc else "unclear"
