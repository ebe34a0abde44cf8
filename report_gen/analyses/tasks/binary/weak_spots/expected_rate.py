"""Each case's chance of a yes, as far as its score and its named groups explain it."""

import numpy as np
from scipy.special import expit, logit, ndtri

from report_gen.analyses.core.grouping import Atoms, atoms_of, by_column, by_pair, coarsest_pairs
from report_gen.analyses.tasks.binary.causes.correction import covariate
from report_gen.cases import Cases
from report_gen.results.questions.causes import Correction
from report_gen.stats.arrays import Floats, Ints, sum_by
from report_gen.stats.grouped.ranks import equal_bins

SCORE_BINS = 8
MOST_PAIRS = 6
CASES_PER_COMBINATION = 100
_NARROW_BINS, _MOST_ROW_BY_ROW = 15 * SCORE_BINS, 20_000
_LONGEST_STEP = 2
_SETTLED = 0.002
_MOST_SWEEPS = 12


class Expectation:
    """A logistic fit with a level and a slope for each band of scores, group and combination.

    It is fitted one grouping at a time, so that it needs nothing but sums by group. A large table
    is first reduced to cells: a narrow bin of the score in one combination of groups.
    """

    def __init__(self, cases: Cases, mass: Floats) -> None:
        assert cases.score is not None
        self.rank = _midranks(cases.score, mass)
        """Each case's place among the scores, from 0 to 1."""
        if cases.scoring.kind == "probability":
            x = covariate(Correction(floor=1e-4), cases.score)
        else:
            x = ndtri(self.rank)
        self._cell, rows = _cells(cases, cases.score)
        self._outcome, total = cases.positive, sum_by(self._cell, mass, 0)
        self._x = sum_by(self._cell, mass * x, 0) / total
        self._offset = x - self._x.take(self._cell)
        self._terms = [codes.take(rows).astype(np.intp) for codes in _terms(cases, cases.score)]
        positives = sum_by(self._cell, mass * cases.positive, 0)
        rate = np.clip(positives.sum() / total.sum(), 1e-6, 1 - 1e-6)
        self._logits, self._slopes = np.full(len(rows), logit(rate)), np.zeros(len(rows))
        for _ in range(4):
            self._step(np.zeros(len(rows), np.intp), total, positives)

    def fit(self, mass: Floats) -> Floats:
        """Goes on from the last fit. A row with a mass of 0 gets a chance, but has no say."""
        cell = self._cell
        total, positives = sum_by(cell, mass, 0), sum_by(cell, mass * self._outcome, 0)
        for _ in range(_MOST_SWEEPS):
            if max(self._step(codes, total, positives) for codes in self._terms) < _SETTLED:
                break
        chance: Floats = expit(self._logits.take(cell) + self._slopes.take(cell) * self._offset)
        return chance

    def _step(self, codes: Ints, mass: Floats, positives: Floats) -> float:
        """One damped Newton step for every group. Gives about how far the chances moved."""
        x, chance = self._x, 0.5 + 0.5 * np.tanh(0.5 * self._logits)  # a quicker expit
        miss, weight = positives - mass * chance, mass * chance * (1 - chance)
        total = sum_by(codes, weight, 0) + 1
        centred = x - (sum_by(codes, weight * x, 0) / total).take(codes)
        level = sum_by(codes, miss, 0) / total
        slope = sum_by(codes, miss * centred, 0) / (sum_by(codes, weight * centred**2, 0) + 1)
        move = level.take(codes) + slope.take(codes) * centred
        self._slopes += slope.take(codes) * (np.abs(move) < _LONGEST_STEP)
        self._logits += np.clip(move, -_LONGEST_STEP, _LONGEST_STEP, out=move)
        return float(np.sum(weight * np.abs(move)) / mass.sum())


def _cells(cases: Cases, score: Floats) -> Atoms:
    if len(cases) <= _MOST_ROW_BY_ROW:
        return Atoms(np.arange(len(cases)), np.arange(len(cases)))
    return atoms_of(cases).divided(equal_bins(score, cases.mass, _NARROW_BINS), _NARROW_BINS)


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
