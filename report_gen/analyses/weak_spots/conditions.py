"""The conditions that the search may put on a column, and the rows that meet one."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from report_gen.cases import Column, Rows
from report_gen.results.ledger import BLANK
from report_gen.results.questions.weak_spots import Condition
from report_gen.stats.arrays import Flags, Floats, Ints, sum_by
from report_gen.stats.rounding import roundest

FEWEST_CASES = 50
MOST_LABELS = 50
FINE_STEPS = 48
_OPEN_STEPS = 12
_CLOSED_STEPS = 6


@dataclass(frozen=True)
class Menu:
    """Conditions on one column, each a run of bins."""

    conditions: list[Condition]
    bins: Floats
    """A row for each condition, with 1 in the bins that meet it."""
    choices: Floats
    """The log of how many conditions of its form there are to choose from."""

    def __getitem__(self, which: int) -> "Menu":
        return Menu([self.conditions[which]], self.bins[[which]], self.choices[[which]])


@dataclass(frozen=True)
class Binned:
    """A column cut into bins. Slices are sought on the `coarse` menu, and trimmed on the `fine`."""

    codes: Ints
    coarse: Menu
    fine: Menu

    @property
    def size(self) -> int:
        return int(self.fine.bins.shape[1])


def binned(name: str, values: Column | Floats, count: Ints) -> Binned:
    if isinstance(values, Column):
        return _labels(name, values, count)
    return _numbers(name, values, count)


def members(rows: Rows, conditions: Iterable[Condition]) -> Flags:
    """The rows that meet all the conditions."""
    columns: dict[str, Column | Floats] = {g.name: g for g in rows.groups} | dict(rows.search)
    return np.asarray(np.all([meets(c, columns[c.column]) for c in conditions], axis=0))


def meets(condition: Condition, values: Column | Floats) -> Flags:
    if isinstance(values, Column):
        return np.asarray(values.codes == values.labels.index(condition.equals), bool)
    if condition.equals is not None:
        same = np.isnan(values) if condition.equals == BLANK else values == float(condition.equals)
        return np.asarray(same, bool)
    low = -np.inf if condition.at_least is None else condition.at_least
    return (values >= low) & (values < (np.inf if condition.under is None else condition.under))


def _labels(name: str, column: Column, count: Ints) -> Binned:
    """The rarest labels share a last bin, which no condition names."""
    sizes = sum_by(column.codes, count, len(column.labels))
    common = np.sort(np.argsort(-sizes, kind="stable")[:MOST_LABELS])
    bin_of = np.full(len(sizes), len(common), np.int16)
    bin_of[common] = np.arange(len(common))
    menu = _label_menu(name, [column.labels[code] for code in common], len(common) + 1)
    return Binned(bin_of[column.codes], menu, menu)


def _label_menu(name: str, labels: list[str], bins: int) -> Menu:
    conditions = [Condition(name, label) for label in labels]
    return Menu(conditions, np.eye(len(labels), bins), np.full(len(labels), np.log(len(labels))))


def _numbers(name: str, values: Floats, count: Ints) -> Binned:
    """Blanks have the last bin."""
    known = ~np.isnan(values)
    marks = _marks(values[known], count[known])
    edges = [roundest(below, above, (below + above) / 2) for below, above in pairwise(marks)]
    codes = np.where(known, np.searchsorted(edges, values, "right"), len(edges) + 1)
    codes = codes.astype(np.int16)
    if len(marks) == 2 and np.isin(values[known], marks).all():
        menu = _label_menu(name, [*(repr(mark).removesuffix(".0") for mark in marks), BLANK], 3)
        return Binned(codes, menu, menu)
    coarse = _range_menu(name, edges, _cuts(edges, _OPEN_STEPS), _cuts(edges, _CLOSED_STEPS))
    # A closed range that left out only a few extreme cases would beat an open one by luck alone.
    below = np.cumsum(sum_by(codes, count, len(edges) + 2)[:-1])
    is_inner = np.minimum(below, below[-1] - below) >= FEWEST_CASES
    every = _cuts(edges, FINE_STEPS + 1)
    fine = _range_menu(name, edges, every, [cut for cut in every if is_inner[cut - 1]])
    return Binned(codes, coarse, fine)


def _marks(values: Floats, count: Ints) -> list[float]:
    """Values that occur, at equal steps through the cases."""
    if not len(values):
        return []
    steps = np.linspace(0, 1, FINE_STEPS + 1)
    if count.max() == 1:  # as NumPy does with weights, without its indirect sort
        size = len(values)
        found = np.sort(values)[np.searchsorted(np.arange(1, size + 1) / size, steps)]
    else:
        found = np.quantile(values, steps, weights=count, method="inverted_cdf")
    marks: list[float] = np.unique(found).tolist()
    return marks


def _cuts(edges: list[float], steps: int) -> list[int]:
    """The bins at which a range may start or end, in about so many equal steps."""
    end = len(edges) + 1
    return sorted({round(end * step / steps) for step in range(1, steps)} - {0, end})


def _range_menu(name: str, edges: list[float], open_at: list[int], closed_at: list[int]) -> Menu:
    end = len(edges) + 1
    open_ended = [span for cut in open_at for span in ((0, cut), (cut, end))]
    closed = list(combinations(closed_at, 2))
    bounds = [None, *edges, None]
    spans = open_ended + closed
    conditions = [Condition(name, None, bounds[first], bounds[last]) for first, last in spans]
    first, last = np.array([*spans, (end, end + 1)]).T[:, :, None]
    bins = (first <= np.arange(end + 1)) & (np.arange(end + 1) < last)
    forms = [len(open_ended), len(closed), 1]
    choices = np.log(np.repeat([len(open_ended), len(spans), 2], forms))
    return Menu([*conditions, Condition(name, BLANK)], bins.astype(float), choices)
