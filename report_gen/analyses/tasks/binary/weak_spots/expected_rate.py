"""Each case's chance of a yes, as far as its score and its named groups explain it."""

import numpy as np
from scipy.special import expit, logit, ndtri

from report_gen.analyses.core.grouping import by_column, by_pair, coarsest_pairs
from report_gen.cases import Cases
from report_gen.stats.arrays import Floats, Ints, sum_by
from report_gen.stats.grouped.ranks import equal_bins

SCORE_BINS = 8
MOST_PAIRS = 6
CASES_PER_COMBINATION = 100
_SETTLED = 0.002
_MOST_SWEEPS = 12


class Expectation:
    """A logistic fit with a level and a slope for each band of scores, group and combination.

    It is fitted one grouping at a time, so that it needs nothing but sums by group.
    """

    def __init__(self, cases: Cases, mass: Floats) -> None:
        assert cases.score is not None
        self.rank = _midranks(cases.score, mass)
        """Each case's place among the scores, from 0 to 1."""
        self._outcome = cases.positive
        self._terms = [codes.astype(np.intp) for codes in _terms(cases, cases.score)]
        if cases.scoring.kind == "probability":
            self._x = logit(np.clip(cases.score, 1e-4, 1 - 1e-4))
        else:
            self._x = ndtri(self.rank)
        rate = np.average(cases.positive, weights=mass)
        self._logits = np.full(len(cases), logit(np.clip(rate, 1e-6, 1 - 1e-6)))
        for _ in range(4):
            self._step(np.zeros(len(cases), np.intp), mass)

    def fit(self, mass: Floats) -> Floats:
        """Goes on from the last fit. A row with a mass of 0 gets a chance, but has no say."""
        for _ in range(_MOST_SWEEPS):
            if max(self._step(codes, mass) for codes in self._terms) < _SETTLED:
                break
        chance: Floats = expit(self._logits)
        return chance

    def _step(self, codes: Ints, mass: Floats) -> float:
        """One damped Newton step for every group. Gives about how far the chances moved."""
        x, chance = self._x, 0.5 + 0.5 * np.tanh(0.5 * self._logits)  # a quicker expit
        miss, weight = mass * (self._outcome - chance), mass * chance * (1 - chance)
        total = sum_by(codes, weight, 0) + 1
        centred = x - (sum_by(codes, weight * x, 0) / total).take(codes)
        level = sum_by(codes, miss, 0) / total
        slope = sum_by(codes, miss * centred, 0) / (sum_by(codes, weight * centred**2, 0) + 1)
        move = np.clip(level.take(codes) + slope.take(codes) * centred, -2, 2)
        self._logits += move
        return float(np.sum(weight * np.abs(move)) / mass.sum())


def _terms(cases: Cases, score: Floats) -> list[Ints]:
    room = int(cases.count.sum()) // CASES_PER_COMBINATION
    pairs = coarsest_pairs(cases.groups)
    groupings = [*map(by_column, cases.groups), *(by_pair(*p, room) for p in pairs[:MOST_PAIRS])]
    return [equal_bins(score, cases.mass, SCORE_BINS), *(g.codes for g in groupings if g)]


def _midranks(score: Floats, mass: Floats) -> Floats:
    starts = np.flatnonzero(np.concatenate([[True], score[1:] != score[:-1]]))
    tied = np.add.reduceat(mass, starts, dtype=float)
    middle = (np.cumsum(tied) - tied / 2) / tied.sum()
    return np.repeat(middle, np.diff(starts, append=len(score)))
