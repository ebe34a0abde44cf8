"""Columns of numbers: scores, amounts, counts and weights."""

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.cases import Column
from report_gen.inputs import limits
from report_gen.inputs.clean import unknown
from report_gen.inputs.parse import numbers
from report_gen.inputs.parse.cells import Cells
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, Ints, divide, sum_by

OVERSHOOT = 1e-6
"""How far rounding in a model's arithmetic can take a probability past 0 or 1."""
_LARGEST = 1e50
"""Sums of the fourth powers of such numbers still fit a float."""
_FEW_STRAYS = 0.1
_FEW_AMONG_DECISIONS = 0.01
_FEWEST_OF_A_TAIL = 20
_CLIFF = 0.1


def read_amounts(cells: Cells, settings: Settings) -> Floats:
    """NaN where blank or not known."""
    values = numbers.read_numbers(cells, unknown.for_column(cells.name, settings))
    pa.default_memory_pool().release_unused()
    return unknown.without_codes(values, cells.name, settings)


def read_bounded(cells: Cells, settings: Settings) -> Floats:
    """Amounts that will be squared and summed."""
    values = read_amounts(cells, settings)
    if (huge := np.abs(values) > _LARGEST).any():
        raise cells.fault(huge, "is too large to be meant. Correct it, or name it with --unknown.")
    return values


def read_scores(
    cells: Cells, settings: Settings, threshold: float | None, month: Column | None = None
) -> Floats:
    """A yes/no model's scores. A `threshold` outside 0 to 1 says that they are no probabilities."""
    if (ranks := _ranks(cells)) is not None:
        return ranks
    values = read_amounts(cells, settings)
    if _within_one(values) or settings.rank_only:
        return values
    values = without_overshoot(values)
    if threshold is None or 0 <= threshold <= 1:
        _refuse_strays(cells, values, month, is_second=cells.name == settings.challenger)
    return values


def without_overshoot(values: Floats) -> Floats:
    if _within_one(values):
        return values
    return np.where(np.abs(values - 0.5) <= 0.5 + OVERSHOOT, values.clip(0, 1), values)


def _within_one(values: Floats) -> bool:
    return not ((values < 0).any() or (values > 1).any())


def read_counts(cells: Cells, settings: Settings) -> Ints:
    values = numbers.read_numbers(cells, settings, whole=True)
    if (fractions := values > np.floor(values).clip(0)).any():
        raise cells.fault(
            fractions,
            "is not a whole number of cases, as --count needs. If these are sampling weights, "
            "give the column as --weight.",
        )
    if (wrong := ~(values >= 0)).any():
        raise cells.fault(wrong, "is not a number of cases. --count takes whole numbers from 0 up.")
    if (values.sum() if cells.rows is None else values @ cells.rows) > limits.CASES:
        problem = f"brings the cases over the limit of {limits.CASES:,}. Is --count right?"
        raise cells.fault(values == values.max(), problem)
    return values.astype(np.int64)


def read_weights(cells: Cells, settings: Settings) -> Floats:
    """Parses a column of sampling weights.

    A blank one is refused: often only the sampled class has a weight, and the other is whole.
    """
    values = read_bounded(cells, settings)
    if (blank := np.isnan(values)).any():
        raise cells.fault(
            blank,
            "is no weight. --weight needs one in every row: 1 for a case that stands only for "
            "itself, or 0 to leave the row out.",
        )
    if (negative := values < 0).any():
        raise cells.fault(negative, "is negative. --weight takes numbers from 0 up.")
    return values


def _ranks(cells: Cells) -> Floats | None:
    """An ordered categorical of words, such as low < medium < high, as its codes from 0."""
    kind = cells.values.type
    if not (pa.types.is_dictionary(kind) and kind.ordered) or cells.is_numeric:
        return None
    chunks = cells.values.unify_dictionaries().chunks
    if not numbers.parse(chunks[0].dictionary.cast(pa.string()), ".").is_text.any():
        return None
    return arrow.to_numpy(pa.chunked_array([chunk.indices for chunk in chunks]), float, np.nan)


def _refuse_strays(cells: Cells, values: Floats, month: Column | None, is_second: bool) -> None:
    """A few values outside 0 to 1, or a code or two, never make a column another scale.

    Months are judged apart, as a whole one may really be on another scale. Many values just
    outside are the tails of a linear model, and only a code spoils a second model's ranking.
    """
    outside = (values < 0) | (values > 1)
    codes = np.zeros(len(values), np.int8) if month is None else month.codes
    rows = np.ones(len(values)) if cells.rows is None else cells.rows

    def by_month(among: Flags) -> Floats:
        return sum_by(codes, rows * among, 0)

    share = divide(by_month(outside), by_month(~np.isnan(values)), 0)
    has_fractions = by_month((values > 0) & (values < 1)) > 0
    is_few = share <= np.where(has_fractions, _FEW_STRAYS, _FEW_AMONG_DECISIONS)
    if not len(others := values[outside]):
        return
    is_code = not np.any(others % 1) and np.isin(others, [others.min(), others.max()]).all()
    is_tail = np.all(np.abs(others - 0.5) < 1.5) and len(np.unique(others)) >= _FEWEST_OF_A_TAIL
    # Percentages among probabilities, as from two systems, leave a cliff at 1.
    under, over = by_month((values > 0.5) & (values < 1)), by_month((values > 1) & (values < 1.5))
    is_mixed = (under >= _FEWEST_OF_A_TAIL) & (over < _CLIFF * under) & (share < 1 - _FEW_STRAYS)
    if is_tail or (is_second and not is_code):
        return
    if (stray := outside & (is_few | is_mixed | (is_code & has_fractions))[codes]).any():
        raise cells.fault(
            stray,
            "lies outside 0 to 1, unlike the other scores. Correct it, or leave such rows out with "
            f"--unknown '{cells.name}={values[stray.argmax()]:.15g}'. If the scores are no "
            "probabilities, say so with --rank-only.",
        )
