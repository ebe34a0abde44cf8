"""What a bar answers for each case (one class, both or none), and the rates that follow."""

import numpy as np

from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Cases
from report_gen.results import At, Figure
from report_gen.results.questions.abstention import CLASSES
from report_gen.stats import conformal
from report_gen.stats.arrays import Flags, Floats, Ints, blocks, compact
from report_gen.stats.grouped.means import Mean

_STATES = np.arange(16)
_HOLDS_NO, _HOLDS_YES, _DECISION, _POSITIVE = (_STATES >> bit & 1 == 1 for bit in range(4))
_ALL = _STATES >= 0
_SURE, _UNSURE = _HOLDS_NO != _HOLDS_YES, _HOLDS_NO & _HOLDS_YES
_COVERED = np.where(_POSITIVE, _HOLDS_YES, _HOLDS_NO)
_RIGHT = _DECISION == _POSITIVE

RATES = {
    "coverage": (_COVERED, _ALL),
    "unsure_rate": (_UNSURE, _ALL),
    "empty_rate": (~_HOLDS_NO & ~_HOLDS_YES, _ALL),
    "no_answer_rate": (~_SURE, _ALL),
    "accuracy_sure": (_COVERED, _SURE),
    "accuracy_unsure": (_RIGHT, _UNSURE),
    "accuracy_no_answer": (_RIGHT, ~_SURE),
    "overruled_rate": (_SURE & (_HOLDS_YES != _DECISION), _ALL),
}
"""The states that count, and those that they are counted among."""
_PER_CLASS = ("coverage", "unsure_rate", "empty_rate", "no_answer_rate")


def states(cases: Cases, no_bar: Floats, yes_bar: Floats, codes: Ints | None = None) -> Ints:
    """With `codes`, there are bars for each group."""
    assert cases.score is not None
    state = cases.decision * np.int8(4) + cases.positive * np.int8(8)
    for rows in blocks(len(cases)):
        bars = (bar if codes is None else bar.take(codes[rows]) for bar in (no_bar, yes_bar))
        no, yes = conformal.sets(cases.score[rows], *bars)
        state[rows] += no + yes * np.int8(2)
    return np.asarray(state)


class SetCounts:
    """One bar's answers, counted in each group."""

    def __init__(self, tallies: Tallies[Cases], state: Ints) -> None:
        # Most states do not occur, and with clusters each takes a row as long as their number.
        self._occurring: Ints = _STATES
        if tallies.cases.cluster:
            self._occurring, state = compact(state, len(_STATES))
        self.tallies, self._table = tallies, tallies.count(state, len(self._occurring))
        self._rates: dict[tuple[bytes, bytes], Mean] = {}

    def rate(self, metric: str, of_class: str | None = None) -> Mean:
        hits, among = RATES[metric]
        if of_class:
            among = among & (_POSITIVE if of_class == "positive" else ~_POSITIVE)
        hits, among = (hits & among)[self._occurring], among[self._occurring]
        if (key := (hits.tobytes(), among.tobytes())) not in self._rates:
            self._rates[key] = self.tallies.share(self._table, _listed(hits), _listed(among))
        return self._rates[key]

    def figures(self, at: At) -> list[Figure]:
        return [
            figure
            for metric in RATES
            for figure in self.figure(metric, rate_values(self.rate(metric)), at)
        ]

    def class_figures(self, at: At) -> list[Figure]:
        return [
            figure
            for name in CLASSES
            for metric in _PER_CLASS
            for figure in self.figure(
                metric, rate_values(self.rate(metric, name), f"no-{name}s"), at | {"class": name}
            )
        ]

    def figure(self, metric: str, values: Values, at: At) -> list[Figure]:
        return to_figures("abstention", self.tallies, metric, values, at)


def _listed(chosen: Flags) -> list[int]:
    listed: list[int] = np.flatnonzero(chosen).tolist()
    return listed
