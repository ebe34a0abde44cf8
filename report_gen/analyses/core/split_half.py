"""Two random halves of the cases, the same whatever the order of the rows.

The draw is seeded from the data: one fixed seed on sorted rows would favour the same ranks in
every audit. A row with count k is split exactly as k rows would be, and a cluster stays whole.
"""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from report_gen.cases import Binary, Column, Decided, Numeric, Scored, array_of, once_per_table
from report_gen.stats.arrays import Ints, code_type, compact, is_all_ones, pick
from report_gen.stats.hashing import hash_rows

MOST_DEALT = 1 << 25
"""More cases than this are split by a coin, as dealing them out takes a byte for each."""

AnyCases = TypeVar("AnyCases", bound=Scored)


def halves(cases: AnyCases) -> tuple[AnyCases, AnyCases]:
    """Both stay sorted. The first is empty where there is only one case, or one cluster."""
    random = np.random.default_rng(seed_of(cases))
    if cases.cluster is None:
        first = _deal_cases(cases, random)
    else:
        used, codes = compact(cases.cluster.codes, len(cases.cluster.values))
        is_first = (random.permutation(len(used)) < len(used) // 2).take(codes)
        first = is_first.view(np.int8) if is_all_ones(cases.count) else cases.count * is_first
    if cases.count.max(initial=0) == 1:  # the counts can then stay one value in memory
        return cases.take(first > 0), cases.take(first < cases.count)
    counts = first.astype(cases.count.dtype), cases.count - first
    one, other = (replace(cases, count=count).take(count > 0) for count in counts)
    return one, other


def seed_of(cases: Scored) -> int:
    """A seed that depends on the scores and outcomes, and not on the order of the rows."""
    score = _answers(cases) if cases.score is None else (cases.score + 0.0).view(np.int64) >> 28
    # Only a score's leading bits count, as another processor may round the last ones differently.
    outcome = _outcomes(cases)
    parts = [2 * score + outcome] if isinstance(cases.outcome, Binary) else [score, outcome]
    hashes = hash_rows(parts, len(cases))
    return int(hashes @ cases.count.astype(np.uint64))


def _deal_cases(cases: Scored, random: np.random.Generator) -> Ints:
    """How many of each row's cases go to the first half."""
    order = settled_order(cases)
    count = cases.count if order is None else pick(cases.count, order)
    total = int(count.sum())
    if total > MOST_DEALT:
        drawn = random.binomial(count, 0.5).astype(count.dtype)
    else:
        dealt = np.zeros(total, bool)
        dealt[: total // 2] = True
        random.shuffle(dealt)
        if total == len(count) and count.min() == 1:
            drawn = dealt.view(np.int8)
        else:
            drawn = np.add.reduceat(dealt, np.cumsum(count) - count, dtype=count.dtype)
    if order is None:
        return drawn
    first = np.empty_like(drawn)
    first[order] = drawn
    return first


@once_per_table
def settled_order(cases: Scored) -> Ints | None:
    """An order of the rows that does not depend on the file's. None where they are in it.

    By score, then outcome, then all else. So the columns audited do not move the bar.
    """
    key = np.zeros(len(cases), np.uint64)
    if cases.score is not None:
        if (is_new := cases.score[1:] != cases.score[:-1]).all():
            return None
        np.cumsum(is_new, out=key[1:])
    outcome, is_binary = _outcomes(cases), isinstance(cases.outcome, Binary)
    # Scaled, as multiplying all the weights must change no draw.
    weight = None if cases.weight is None else (cases.weight / cases.weight.max()).astype("f4")
    # An estimate is in the key already, and a corrected one differs in its last bits.
    answers = None if cases.scoring.task == "regression" else _answers(cases)
    others = [answers, weight, *cases.groups, *cases.search.values()]
    others += [] if is_binary else [outcome]
    others += [] if cases.class_scores is None else list(cases.class_scores.T)
    columns = (c.codes if isinstance(c, Column) else c for c in others if c is not None)
    used = int(key[-1]).bit_length() + 1
    key = (2 * key + (outcome if is_binary else False)) << np.uint64(64 - used)
    key |= hash_rows(columns, len(cases)) >> np.uint64(used)
    if cases.count.sum() > MOST_DEALT:
        return np.lexsort((cases.count, key))
    return np.argsort(key).astype(code_type(len(key)))


def _outcomes(cases: Scored) -> NDArray[Any]:
    """An amount is rounded to its leading bits, as a spreadsheet saves only 15 digits of it."""
    assert cases.outcome is not None
    values = array_of(cases.outcome)
    is_amount = isinstance(cases.outcome, Numeric)
    return ((values + 0.0).view(np.int64) + (1 << 27)) >> 28 if is_amount else values


def _answers(cases: Scored) -> NDArray[Any]:
    """The decision, the predicted class or the estimate."""
    given = cases.decision if isinstance(cases, Decided) else cases.predicted or cases.score
    assert given is not None
    return array_of(given)
