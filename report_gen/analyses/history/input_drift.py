"""Which input columns are spread differently than in the reference, and in what way?"""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.comparisons import Gaps
from report_gen.analyses.history.score_drift import FEWEST_BINNED, drift_gaps
from report_gen.cases import Column, Rows
from report_gen.declarations.history import ANSWERS
from report_gen.results.figures import BINS
from report_gen.results.ledger import BLANK
from report_gen.results.questions.history import InputShift
from report_gen.results.questions.history_sums import InputSums
from report_gen.stats.arrays import Floats, Ints, bins_of, sum_by

Inputs = Mapping[str, Column | Floats]
"""By name. A blank number is NaN, and labels are folded, so that spellings agree over periods."""

_BUCKETS, _COARSE_BUCKETS, _MOST_VALUES = 1 << 20, 32, 100
_FEWEST_EXPECTED = 5
"""Chi-square's usual floor: rarer values share one bin."""


class InputDrift(NamedTuple):
    gaps: Gaps
    shift: InputShift


def input_sums(rows: Rows, inputs: Inputs) -> tuple[InputSums, ...]:
    if rows.count.sum() < FEWEST_BINNED:
        return ()
    mass = rows.scaled_mass()
    return tuple(
        _of_labels(name, values, mass)
        if isinstance(values, Column)
        else _of_numbers(name, values, mass)
        for name, values in inputs.items()
    )


def input_drift(
    rows: Rows,
    values: Column | Floats,
    now: InputSums,
    before: Sequence[InputSums],
    designs: tuple[float, float],
) -> InputDrift | None:
    """One column's stability index and chi-square test, and how it has moved.

    `designs` are the design effects now and before. None where the column held numbers on one side
    and text on the other.
    """
    as_numbers = [sums for sums in before if sums.bins]
    as_labels = [sums for sums in before if sums.buckets]
    if (now.bins and as_labels and not as_numbers) or (
        now.buckets and as_numbers and not as_labels
    ):
        return None
    before = [
        sums for sums in before if not (sums.buckets if now.bins else now.buckets and sums.bins)
    ]
    sizes = np.array([_size(sums) for sums in before])
    if now.bins and as_numbers and not isinstance(values, Column):
        own, then = _in_deciles(rows, values, now, as_numbers)
    elif now.buckets and as_labels:
        own, then = _in_buckets(now, as_labels)
    else:  # one side is all blank
        own, then = (np.array([sum(_size(s) - s.blank for s in side)]) for side in ([now], before))
    own = np.append(own, now.blank) / _size(now)
    then = np.append(then, sum(sums.blank for sums in before)) / sizes.sum()
    n_now, n_before = _size(now) / designs[0], sizes.sum() / designs[1]
    gaps = drift_gaps(own[None], np.array([n_now]), then[None], np.array([n_before]))
    shift = _plainest(now.column, own, then, bool(now.bins))
    if now.column == ANSWERS and isinstance(values, Column):
        shift = _of_one_class(values, now, as_labels) or shift
    return InputDrift(gaps._replace(n=np.array([round(_size(now))], float)), shift)


def _of_one_class(values: Column, now: InputSums, before: Sequence[InputSums]) -> InputShift | None:
    """The class whose share of the answers moved most. Classes, unlike inputs, are public."""
    if not before or any(sums.coarse for sums in (now, *before)):
        return None
    keys = [_hashed(label) % _BUCKETS for label in values.labels]
    own, then = (
        np.array([sum(s.buckets.get(key, 0) for s in side) for key in keys]) / sum(map(_size, side))
        for side in ([now], before)
    )
    most = int(np.abs(own - then).argmax())
    return InputShift(ANSWERS, "label", float(own[most]), float(then[most]), values.labels[most])


def _hashed(label: str) -> int:
    return zlib.crc32(label.encode(errors="replace"))


def _size(sums: InputSums) -> float:
    return sums.blank + sum(sums.bins) + sum(sums.buckets.values())


def _of_numbers(name: str, values: Floats, mass: Floats | Ints) -> InputSums:
    known = ~np.isnan(values)
    blank = float(mass[~known].sum())
    if not known.any():
        return InputSums(name, blank)
    numbers, weights = values[known], mass[known]
    is_even = np.ptp(weights) == 0
    edges = np.quantile(
        np.sort(numbers) if is_even else numbers,  # sorting is quicker than selecting nine
        np.arange(1, BINS) / BINS,
        method="inverted_cdf",
        weights=None if is_even else weights,
    )
    # A value that fills several deciles gets a bin of its own.
    first_of_a_tie = (np.diff(edges, append=np.inf) == 0) & (np.diff(edges, prepend=-np.inf) > 0)
    edges = np.where(first_of_a_tie, np.nextafter(edges, -np.inf), edges)
    bins = sum_by(bins_of(numbers, edges), weights, BINS)
    return InputSums(name, blank, tuple(edges.tolist()), tuple(bins.tolist()))


def _of_labels(name: str, column: Column, mass: Floats | Ints) -> InputSums:
    sizes = sum_by(column.codes, mass, len(column.labels))
    coarse = bool(np.count_nonzero(sizes) > _MOST_VALUES)
    blank, buckets = 0.0, dict[int, float]()
    for label, size in zip(column.labels, sizes.tolist(), strict=True):
        if label == BLANK:
            blank += size
        elif size:
            key = _hashed(label) % (_COARSE_BUCKETS if coarse else _BUCKETS)
            buckets[key] = buckets.get(key, 0) + size
    return InputSums(name, blank, buckets=dict(sorted(buckets.items())), coarse=coarse)


def _in_deciles(
    rows: Rows, values: Floats, now: InputSums, before: Sequence[InputSums]
) -> tuple[Floats, Floats]:
    """The cases in each bin, now and before, by each earlier period's own deciles."""
    known, then = ~np.isnan(values), np.array([sums.bins for sums in before])
    numbers, mass = values[known], rows.mass[known]
    own = np.array([sum_by(bins_of(numbers, np.array(sums.edges)), mass, BINS) for sums in before])
    mixed = then.sum(axis=1) @ own
    return mixed * sum(now.bins) / mixed.sum(), then.sum(axis=0)


def _in_buckets(now: InputSums, before: Sequence[InputSums]) -> tuple[Floats, Floats]:
    buckets = _COARSE_BUCKETS if any(sums.coarse for sums in (now, *before)) else _BUCKETS
    sides = Counter[int](), Counter[int]()
    for side, periods in zip(sides, ([now], before), strict=True):
        for sums in periods:
            for key, size in sums.buckets.items():
                side.update({key % buckets: size})
    keys = sorted(sides[0] | sides[1])
    table = np.array([[side[key] for key in keys] for side in sides], float)
    # Judged on both sides together: chosen on one, rare values would seem to have moved.
    rare = table.sum(axis=0) * table.sum(axis=1).min() / table.sum() < _FEWEST_EXPECTED
    own, then = np.column_stack([table[:, ~rare], table[:, rare].sum(axis=1)])
    return own, then


def _plainest(column: str, own: Floats, then: Floats, numeric: bool) -> InputShift:
    """The simplest description of a shift. The last share is that of the blanks."""
    moved = float(np.abs(own - then).sum() / 2)
    if abs(own[-1] - then[-1]) >= moved / 2:
        return InputShift(column, "blank", float(own[-1]), float(then[-1]))
    above = [float(side[BINS // 2 : -1].sum() / side[:-1].sum()) for side in (own, then)]
    if numeric and abs(above[0] - above[1]) >= moved / 2:
        return InputShift(column, "above", above[0], above[1])
    return InputShift(column, "values", moved, 0.0)
