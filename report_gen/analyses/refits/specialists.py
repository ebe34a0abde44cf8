"""Would a model for each group do better than the shared one, on the same cases?"""

from collections.abc import Mapping, Sequence

import numpy as np

from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import by_column
from report_gen.analyses.core.measured import to_figures
from report_gen.analyses.main_metric import compare_models, sizes_that_matter
from report_gen.cases import Binary, Column, Rows, Scored
from report_gen.results import At, Figure, Group
from report_gen.results.questions.refits import BetterModel, Specialist
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats, sum_by
from report_gen.stats.significance import holm

MOST_SPECIALISTS = 20
"""For one column. The largest groups get theirs."""
LEVEL = 0.05


def candidates(pool: Rows, column: Column, trained: int) -> dict[int, Specialist]:
    """Each audited group, by its code. The first `trained` rows of `pool` are for training."""
    size, cells, sides = len(column.labels), column.codes.astype(np.intp), 1
    if isinstance(pool.outcome, Binary):
        cells, sides = cells * 2 + pool.outcome.positive, 2
    learnt, tested = (
        sum_by(cells[part], pool.count[part], sides * size).reshape(-1, sides)
        for part in (slice(trained), slice(trained, None))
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
    by_name: Mapping[str, Scored], planned: Sequence[Specialist], sizes: Sizes
) -> tuple[list[Figure], tuple[Specialist, ...]]:
    """Compares each group's own model with the shared one.

    For each column: the cases of the groups that have a model, whose score is `challenger`.
    """
    figures: list[Figure] = []
    own: At = {"model": "own"}
    tests: list[tuple[Group, float, float, float, float]] = []
    for name, cases in by_name.items():
        tallies, paired = compare_models(cases, by_column(cases.column(name)))
        metric = paired.metric
        figures += to_figures("specialists", tallies, metric, paired.first, {"model": "shared"})
        figures += to_figures("specialists", tallies, metric, paired.second, own)
        figures += to_figures("specialists", tallies, paired.difference, paired.change, own)
        gain, _, most = paired.gain()
        p, most = np.where(paired.testable, paired.p, 1), np.where(paired.testable, most, np.inf)
        matters = sizes_that_matter(paired, sizes)
        tests += zip(tallies.grouping.groups, p, gain, most, matters, strict=True)
    stands = holm(np.array([test[1] for test in tests]), LEVEL)
    verdicts = {
        tuple(group.items()): _verdict(stood, *amounts)
        for (group, _, *amounts), stood in zip(tests, stands.tolist(), strict=True)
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


def _verdict(stands: bool, gain: float, most: float, matters: float) -> BetterModel:
    if stands and abs(gain) >= matters:
        return "own" if gain > 0 else "shared"
    return "no-gain" if most < matters else "unclear"
