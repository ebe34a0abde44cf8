"""Are some calibration cases also audited cases? They would flatter the coverage reached."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import betainc

from report_gen import arrow
from report_gen.cases import Decided, Keys, Scored, array_of
from report_gen.stats.arrays import Ints, sum_by
from report_gen.stats.hashing import Hashes, hash_rows

COINCIDENCE = 1e-5
"""How often two separate samples may be taken for overlapping ones."""


def shared_cases(audited: Scored, calibration: Scored) -> int:
    """About how many cases are in both, and 0 where that cannot be told from chance."""
    if audited.identity is not None and calibration.identity is not None:
        here_too = pc.is_in(_in_use(calibration.identity), value_set=_in_use(audited.identity))
        return int(here_too.true_count)
    hashes = np.concatenate(_hashes(audited, calibration))
    if np.diff(np.sort(hashes)).all():  # no two rows are alike, which is far quicker to tell
        return 0
    _, kind = np.unique(hashes, return_inverse=True)
    kinds = int(kind.max()) + 1
    here = sum_by(kind[: len(audited)], audited.count, kinds)
    there = sum_by(kind[len(audited) :], calibration.count, kinds)
    if np.array_equal(here, there):
        return int(here.sum())
    # Equal rows also arise by chance, but then as readily inside one table as across the two.
    twins = here + there == 2
    across, inside = int(np.sum(twins & (here == 1))), int(np.sum(twins & (here != 1)))
    n, m = here.sum(), there.sum()
    chance = 2 * n * m / ((n + m) * (n + m - 1))
    if across and betainc(across, inside + 1, chance) < COINCIDENCE:
        return int(np.minimum(here, there).sum())
    return 0


def _in_use(keys: Keys) -> pa.Array:
    return keys.values.take(arrow.from_numpy(np.unique(keys.codes)))


def _hashes(audited: Scored, calibration: Scored) -> list[Hashes]:
    """Over the score, the outcome and the group columns that both tables have."""
    theirs = {column.name: column for column in calibration.groups}
    groups: tuple[list[Ints], list[Ints]] = [], []
    for column in audited.groups:
        if other := theirs.get(column.name):
            place = {label: code for code, label in enumerate(column.labels)}
            groups[0].append(column.codes)
            groups[1].append(
                np.array([place.get(label, -1) for label in other.labels])[other.codes]
            )
    return [
        hash_rows([*_answer_and_outcome(c), *codes], len(c))
        for c, codes in zip((audited, calibration), groups, strict=True)
    ]


def _answer_and_outcome(cases: Scored) -> list[NDArray[Any]]:
    answer = cases.decision if isinstance(cases, Decided) and cases.score is None else cases.score
    return [array_of(part) for part in (answer, cases.outcome) if part is not None]
