"""Many rates from one pass over the rows: each row is in one of a few states."""

from collections.abc import Sequence

from report_gen.analyses.tallies import Tallies
from report_gen.stats.arrays import Floats, Ints
from report_gen.stats.cells import in_states
from report_gen.stats.means import Mean


class StateTallies(Tallies):
    """The same groups can be counted under one rule after another."""

    def count(self, state: Ints, states: int) -> Floats:
        """A table of the cases in each state, for `share`."""
        return self._cells.table(state, states, self.cases.count)

    def share(self, table: Floats, hits: Sequence[int], among: Sequence[int]) -> Mean:
        """Of the cases in the states `among`, those in one of the states `hits`."""
        hit = in_states(table, [state for state in hits if state in among])
        return self._cells.mean((hit, hit, in_states(table, among)))
