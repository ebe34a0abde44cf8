"""Every threshold that all cases could share, and what each would give."""

from functools import cached_property

import numpy as np

from report_gen.cases import Cases
from report_gen.results import FEWEST_SHOWN
from report_gen.results.questions.cutoffs import net_value
from report_gen.settings import Settings
from report_gen.stats.arrays import Floats, Ints
from report_gen.stats.cutoffs import shortest_above

CURVE_STEPS = 50
_LEEWAY = 0.2


class SharedCutoffs:
    """From a threshold that nobody reaches, downwards. The cases are sorted by score."""

    def __init__(self, cases: Cases) -> None:
        assert cases.score is not None
        self._score, self._cases = cases.score[::-1], cases
        is_last = np.append(self._score[1:] != self._score[:-1], True)
        self._last = None if is_last.all() else np.flatnonzero(is_last)
        """The last row of each run of tied scores. None where there are no ties."""

    @cached_property
    def yeses(self) -> Floats | Ints:
        return self._running(self._cases.mass)

    @cached_property
    def found(self) -> Floats | Ints:
        return self._running(self._cases.mass * self._cases.positive)

    def nearest(self, running: Floats | Ints, total: float) -> float:
        """The threshold at which a running total is nearest to `total`, as ties allow."""
        more = min(int(np.searchsorted(running, total)), len(running) - 1)
        fewer = max(more - 1, 0)
        is_nearer = total - running[fewer] < running[more] - total
        return self._cutoff(fewer if is_nearer else more)

    def roughly(self, running: Floats | Ints, today: float, total: float) -> float:
        """A round threshold that moves a running total from `today` to about `total`."""
        loosest = self.nearest(running, total + _LEEWAY * abs(total - today))
        return shortest_above(loosest, self.nearest(running, total))

    def earning_most(self, settings: Settings) -> float:
        return self._cutoff(int(np.argmax(net_value(self.found, self.yeses, settings))))

    def earnings(self, settings: Settings) -> tuple[tuple[float, float], ...]:
        """Yeses and net value, in even steps of positives found, which suits a rare outcome.

        No two points differ by so few cases that their outcomes would follow.
        """
        net = np.asarray(net_value(self.found, self.yeses, settings), float)
        cases, best = self._running(self._cases.count), int(np.argmax(net))
        even = np.searchsorted(self.found, np.linspace(0, self.found[-1], CURVE_STEPS + 1))
        steps = [0, len(net) - 1]
        for step in (best, *even.tolist()):
            if np.abs(cases[steps] - cases[step]).min() >= FEWEST_SHOWN:
                steps.append(step)
        steps.sort()
        return tuple(zip(self.yeses[steps].tolist(), net[steps].tolist(), strict=True))

    def _running(self, mass: Floats | Ints) -> Floats | Ints:
        kind = float if mass.dtype.kind == "f" else np.int64
        running = np.zeros(len(mass) + 1, kind)
        np.cumsum(mass[::-1], dtype=kind, out=running[1:])
        return running if self._last is None else np.append(0, running[1:].take(self._last))

    def _cutoff(self, step: int) -> float:
        if step == 0:
            return np.inf
        return float(self._score[step - 1 if self._last is None else self._last[step - 1]])
