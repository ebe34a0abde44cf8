"""What a yes/no model's gaps would be under corrected scores, worked out on strata."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from msgspec.structs import replace
from scipy.special import expit

from report_gen.analyses.tasks.binary.causes.correction import corrected_logit
from report_gen.analyses.tasks.binary.causes.strata import Strata
from report_gen.results.questions.causes import Correction
from report_gen.stats.arrays import Floats, Ints, divide, sum_by


class Counterfactual:
    """The scores with some of the correction's terms. `own` and `rest` are masses by stratum."""

    def __init__(
        self, strata: Strata, correction: Correction, terms: Collection[int], yeses: float
    ) -> None:
        self._strata, self._yeses = strata, yeses
        members = [*strata.members, np.ones(len(strata), bool)]
        kept = replace(correction, terms=tuple(correction.terms[term] for term in terms))
        # The curve of probabilities belongs to their overall term.
        if correction.floor is not None and len(strata.members) not in terms:
            kept = replace(kept, knots=(), heights=())
        self._logit = corrected_logit(kept, strata.score, [members[term] for term in terms])
        self._chance: Floats = expit(self._logit)

    def gap(self, metric: str, own: Floats, rest: Floats) -> float | None:
        """The group's figure less its reference. None for a metric that no correction moves."""
        positive = self._strata.positive
        if metric == "calibration_gap":
            return _mean(self._chance - positive, own)
        if metric == "same_score_gap":
            residual, tie = positive - self._chance, self._score_bin
            of_others = sum_by(tie, rest * residual, 0) / (sum_by(tie, rest, 0) + 1)
            return _mean(residual - of_others[tie], own)
        if metric == "coverage":
            return _mean(self._covered, own) - _mean(self._covered, self._strata.mass)
        if metric not in ("recall", "false_positive_rate"):
            return None
        among = positive == (metric == "recall")
        return _mean(self._yes, own * among) - _mean(self._yes, rest * among)

    def implied_auc(self, own: Floats) -> float:
        """The AUC of today's scores, were outcomes drawn from these chances."""
        tie = self._score_bin
        yes, no = (sum_by(tie, own * chance, 0) for chance in (self._chance, 1 - self._chance))
        return float(divide(yes @ (np.cumsum(no) - no / 2), yes.sum() * no.sum(), 0.5))

    @cached_property
    def _score_bin(self) -> Ints:
        return np.unique(self._strata.score, return_inverse=True)[1]

    @cached_property
    def _yes(self) -> Floats:
        """The share of yeses in each stratum, at today's number of yeses.

        A gap is not closed by saying yes less often.
        """
        return _share_in_top(self._logit, self._strata.mass, self._yeses)

    @cached_property
    def _covered(self) -> Floats:
        """Whether the true outcome is among the likeliest four fifths."""
        mass = self._strata.mass
        truth = np.where(self._strata.positive, self._logit, -self._logit)
        return _share_in_top(truth, mass, 0.8 * mass.sum())


def _mean(values: Floats, mass: Floats) -> float:
    return float(divide(mass @ values, mass.sum(), 0))


def _share_in_top(values: Floats, mass: Floats, top: float) -> Floats:
    """The share of each stratum that is among the `top` cases with the highest values."""
    _, tie = np.unique(-values, return_inverse=True)
    tied = sum_by(tie, mass, 0)
    share: Floats = np.clip(divide(top - (np.cumsum(tied) - tied), tied, 0), 0, 1)[tie]
    return share
