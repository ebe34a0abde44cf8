"""Fit and apply a `Correction` of yes/no scores, by logistic regression on bare arrays.

`score` is turned so that higher means yes, and `members[i]` marks the rows of `terms[i]`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import expit, log_expit

from report_gen.analyses.causes.order import nearest_in_order, rises
from report_gen.results.questions.causes import Correction, Term
from report_gen.stats.arrays import Flags, Floats

# Weak priors, in cases' worth of information. They keep a group with one outcome finite.
_LEVEL_PENALTY = 0.05
_SLOPE_PENALTY = 2.0
_BEND_PENALTY = 1.0
_HEIGHT_PENALTY = 0.001
_LEAST_RISE = 1e-4
_MOST_ITERATIONS = 50


class LogisticFit(NamedTuple):
    correction: Correction
    chance: Floats
    design: Floats
    """A row for each row, and a column for each coefficient."""
    information: Floats
    log_likelihood: float


def refit(
    correction: Correction,
    score: Floats,
    members: Sequence[Flags],
    positives: Floats,
    total: Floats,
) -> Correction:
    """The same knots and terms, fitted to rows of `total` cases so as to keep each group's order.

    Scale weights to a mean of 1.
    """
    fitted = fit(correction, score, members, positives, total, in_order=True)
    return keeping_the_order(fitted.correction)


def corrected_logit(correction: Correction, score: Floats, members: Sequence[Flags]) -> Floats:
    x = covariate(correction, score)
    logits = np.zeros(len(x)) if correction.floor is None else x.copy()
    if correction.knots:
        logits += np.interp(x, correction.knots, correction.heights)
    for term, member in zip(correction.terms, members, strict=True):
        logits += member * (term.level + term.slope * x)
    return logits


def covariate(correction: Correction, score: Floats) -> Floats:
    """The x of the correction's formula."""
    floor = correction.floor
    if floor is None:
        return score
    clipped = np.clip(score, floor, 1 - floor)
    return np.log(clipped / (1 - clipped))  # several times as fast as SciPy's logit


def keeping_the_order(correction: Correction) -> Correction:
    """A ranking's curve is made to rise, so that noise in it cannot reorder the cases."""
    if correction.floor is not None:
        return correction
    heights = np.array(correction.heights)
    level = (np.maximum.accumulate(heights) + np.minimum.accumulate(heights[::-1])[::-1]) / 2
    return replace(
        correction, heights=tuple((level + _LEAST_RISE * np.arange(len(level))).tolist())
    )


def fit(
    correction: Correction,
    score: Floats,
    members: Sequence[Flags],
    positives: Floats,
    total: Floats,
    *,
    in_order: bool = False,
) -> LogisticFit:
    """Penalised maximum likelihood, by Newton's method with step halving.

    `in_order`: among the corrections of probabilities that keep each group's order.
    """
    x, has_slopes = covariate(correction, score), correction.floor is not None
    knots = len(correction.knots)
    columns: list[Floats] = [np.interp(x, correction.knots, unit) for unit in np.eye(knots)]
    ridge = [_HEIGHT_PENALTY] * knots
    for member in members:
        columns += [member.astype(float), member * x][: 1 + has_slopes]
        ridge += [_LEVEL_PENALTY, _SLOPE_PENALTY][: 1 + has_slopes]
    design = np.array(columns).reshape(len(columns), len(x)).T
    bends = np.diff(np.eye(knots, len(ridge)), 2, axis=0)
    penalty = np.diag(ridge) + _BEND_PENALTY * bends.T @ bends
    offset = x if has_slopes else np.zeros(len(x))
    added = np.hstack(rises(correction.knots, members)) if in_order and has_slopes else None

    def objective(beta: Floats) -> float:
        logits = offset + design @ beta
        value = total @ log_expit(-logits) + positives @ logits - beta @ penalty @ beta / 2
        return float(value)

    beta = np.zeros(len(ridge))
    best = objective(beta)
    for _ in range(_MOST_ITERATIONS):
        chance = expit(offset + design @ beta)
        information = (design.T * (total * chance * (1 - chance))) @ design + penalty
        gradient = design.T @ (positives - total * chance) - penalty @ beta
        step = np.linalg.solve(information, gradient)
        if added is not None:
            step = nearest_in_order(beta + step, information, added) - beta
        if gradient @ step < 1e-16 * max(abs(best), 1):
            break
        while (value := objective(beta + step)) < best - 1e-12 * abs(best):
            step /= 2
        beta, best = beta + step, value
    values = beta[knots:].reshape(len(members), 1 + has_slopes).tolist()
    terms = tuple(
        Term(t.group, own[0], sum(own[1:], 0.0))
        for t, own in zip(correction.terms, values, strict=True)
    )
    fitted = replace(correction, heights=tuple(beta[:knots].tolist()), terms=terms)
    return LogisticFit(fitted, chance, design, information, best)
