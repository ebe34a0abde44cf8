"""Thresholds that give every group the same recall, for a given number of yeses."""

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.cutoffs.pricing import may_have_own
from report_gen.cases import Cases
from report_gen.stats.arrays import Flags, Floats, divide, sum_by, sum_where
from report_gen.stats.cutoffs import first_left_out, nearest_cutoff


class RecallLevels:
    """Ranks the cases of all groups on one scale: the recall that their group has without them.

    A case gets a yes from its group's own threshold just when the recall aimed at is above that.
    """

    def __init__(self, cases: Cases, grouping: Grouping) -> None:
        assert cases.score is not None
        codes, size = grouping.codes, len(grouping)
        self._cases, self._codes, self._size = cases, codes, size
        self._order = np.argsort(codes, kind="stable")
        score, self._ordered = cases.score.take(self._order), codes.take(self._order)
        is_last = np.append((np.diff(score) != 0) | (np.diff(self._ordered) != 0), True)
        self._last_tie = np.flatnonzero(is_last).take(np.cumsum(is_last) - is_last)
        positives = sum_by(codes, cases.count * cases.positive, size)
        self.has_own: Flags = may_have_own(grouping, positives).take(codes)
        """Which rows are in a group that gets a threshold of its own."""

    def levels(self, among: Flags | None = None) -> Floats:
        """Each row's level, by the positives `among` these rows."""
        cases = self._cases
        mass = cases.mass * (cases.positive if among is None else cases.positive & among)
        totals = sum_by(self._codes, mass, self._size)
        through = np.cumsum(mass.take(self._order), dtype=float).take(self._last_tie)
        levels = np.empty(len(mass))
        above = np.cumsum(totals).take(self._ordered) - through
        levels[self._order] = divide(above, totals.take(self._ordered), 1).round(9)
        return levels

    def at_todays_yeses(self) -> float:
        """The recall that takes as many yeses as today, and with a budget no more."""
        cases, rows = self._cases, np.flatnonzero(self.has_own)
        rank, mass = -self.levels().take(rows), cases.mass[rows]
        yeses = sum_where(mass, cases.decision.take(rows))
        if cases.scoring.top:
            return min(-first_left_out(rank, mass, yeses), 1)
        return -float(rank.max(initial=-1, where=rank < nearest_cutoff(rank, mass, yeses)))
