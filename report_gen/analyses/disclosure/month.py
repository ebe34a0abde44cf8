"""What the report of one month, or of a table without dates, counts elsewhere and withholds."""

from functools import cached_property

import numpy as np

from report_gen.analyses.disclosure.atoms import (
    Crossing,
    CrossTable,
    Family,
    only,
    partition,
    sampled,
    secrets_in,
    shown_groups,
)
from report_gen.analyses.disclosure.spans import determined, sets_of
from report_gen.analyses.disclosure.suppression import Shown, measured_cells, suppressed
from report_gen.results import FEWEST_SHOWN
from report_gen.stats.arrays import Flags, Floats, Ints, sum_by

_GENTLE_ROUNDS, _ROUNDS = 4, 8
"""At first only the columns that define the cases are changed, and after that all of them."""


class Month:
    """It follows from the sizes of the cells alone, so any run that has the month can redo it."""

    def __init__(self, table: CrossTable) -> None:
        self.table = table
        self.sample = sampled(table.codes)
        """The atoms by which exposure is judged."""
        self.codes = self._counted()
        """The group that each atom is counted in, by column."""

    def _counted(self) -> Ints:
        return with_hosts(self.table, self.table.codes, self.sample)

    @cached_property
    def shown(self) -> Shown:
        """For each pair of columns that is measured, the atoms whose combination has figures."""
        cells = measured_cells(self.table, self.codes)
        large = {pair: self.table.size_of(own) >= FEWEST_SHOWN for pair, own in cells.items()}
        return suppressed(self.table, self.codes, self.sample, large)

    @cached_property
    def known(self) -> Family:
        """Sums from which all that the report publishes follows."""
        pairs = [(p, only(partition(self.codes, p), own)) for p, own in self.shown.items()]
        return shown_groups(self.table, self.codes) + pairs

    @cached_property
    def secrets(self) -> Family:
        return secrets_in(self.table, self.codes)


class MonthOfGrades(Month):
    """For one ordered column: a tiny grade is counted with the nearest that is shown."""

    def _counted(self) -> Ints:
        (grades,) = codes = self.table.codes
        if not len(shown := grades[self.table.size_of(grades) >= FEWEST_SHOWN]):
            return codes
        shown = np.unique(shown)
        nearest: Ints = shown[np.abs(grades[:, None] - shown).argmin(axis=1)]
        return nearest[None]


def with_hosts(table: CrossTable, codes: Ints, sample: Flags) -> Ints:
    """Counts a few cases with another group, where the groups' own figures would give them away."""
    codes = codes.copy()
    for attempt in range(_ROUNDS):
        moved = np.zeros(len(table.cases), bool)
        for members, crossing in _exposed(table, codes, sample):
            if not moved[members].any() and (host := _host(codes, table.cases, members, crossing)):
                for column in crossing if attempt < _GENTLE_ROUNDS else range(len(codes)):
                    codes[column, members] = host[column]
                moved |= members
        if not moved.any():
            break
    return codes


def _exposed(table: CrossTable, codes: Ints, sample: Flags) -> list[tuple[Flags, Crossing]]:
    """The atoms and columns of each secret that follows from the groups. Groups come first."""
    if not (secrets := secrets_in(table, codes)):
        return []
    places = [
        (crossing, cells, cell) for crossing, cells in secrets for cell in range(cells.max() + 1)
    ]
    families = shown_groups(table, codes), secrets
    is_exposed = determined(*(sets_of((c[sample] for _, c in f), sample.sum()) for f in families))
    exposed = [places[place] for place in np.flatnonzero(is_exposed)]
    groups = [each for each in exposed if len(each[0]) == 1]
    return [(cells == cell, crossing) for crossing, cells, cell in groups or exposed]


def _host(codes: Ints, cases: Floats, members: Flags, crossing: Crossing) -> list[int] | None:
    """The groups of the atom that is most like these, in a small cell that is shown.

    Of cells of about one size it is the first, not the smallest. Every month then chooses the
    same, and a year can take the cases back together.
    """
    cells = partition(codes, crossing)
    size = sum_by(cells, cases * ~members, 0)[cells]
    if not len(shown := np.flatnonzero((size >= FEWEST_SHOWN) & ~members)):
        return None
    differences = (codes[:, shown] != codes[:, [members.argmax()]]).sum(axis=0)
    alike = shown[differences == differences.min()]
    host: list[int] = codes[:, alike[(size[alike] < 2 * size[alike].min()).argmax()]].tolist()
    return host
