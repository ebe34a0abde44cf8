"""Fit and apply a `Correction` of class probabilities, by multinomial logistic regression.

Each term has a coefficient for each feature of `likelihood`. `members[i]` marks the rows of term i.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from report_gen.analyses.tasks.multiclass.causes.likelihood import (
    FIRST_CLASS,
    SLOPE,
    Likelihood,
    Sample,
    levels_of,
    logs_of,
    softmax,
)
from report_gen.results.questions.causes import Correction, Term
from report_gen.stats.arrays import Flags, Floats, Ints, code_type, compact

# Weak priors, in cases' worth of information. They keep a class that never occurs finite.
_SLOPE_PENALTY, _LEVEL_PENALTY = 0.5, 0.05
_CLOSE_ENOUGH = 0.5
"""Twice the log-likelihood that the last step gains."""
_MOST_ITERATIONS = 50


class MultinomialFit(NamedTuple):
    coefficients: Floats
    """By term and feature."""
    information: Floats
    """Of the coefficients in a row, with the priors."""


def floor_of(probabilities: Floats) -> float:
    """A power of ten so far under the lowest probability above 0, that zeros add up to little."""
    lowest = min(probabilities.min() or probabilities.min(where=probabilities > 0, initial=1), 0.01)
    return float(10.0 ** max(np.floor(np.log10(lowest / probabilities.shape[1])), -9))


def chances(
    logs: Floats, predicted: Ints, members: Sequence[Flags], coefficients: Floats
) -> Floats:
    """Each class's probability under these terms, a row a class."""
    own = coefficients.T @ np.reshape(members, (len(members), len(predicted)))
    return softmax(logs, own[SLOPE], levels_of(own, predicted))[0]


def corrected(
    correction: Correction, labels: Sequence[str], probabilities: Floats, members: Sequence[Flags]
) -> Floats:
    """The corrected probabilities, a row a case. Rows that no term applies to are unchanged."""
    assert correction.floor is not None
    coefficients = np.array(
        [[t.slope, 0, *(t.levels.get(label, 0) for label in labels)] for t in correction.terms]
    )
    logs, unused = logs_of(probabilities, correction.floor), np.zeros(len(probabilities), int)
    changed = chances(logs, unused, members, coefficients)
    return np.where(np.any(members, axis=0), changed, probabilities.T).T


def reclassified(predicted: Ints, before: Floats, after: Floats) -> Ints:
    """An answer changes only where a correction changes the likeliest class, as it need not be
    that class today."""
    likeliest = after.argmax(axis=1)
    # A temperature keeps ties, but rounding may not.
    is_overtaken = after.max(axis=1) > after[np.arange(len(after)), before.argmax(axis=1)] + 1e-12
    return np.where(is_overtaken, likeliest, predicted)


def refit(
    form: Correction, labels: Sequence[str], sample: Sample, members: Sequence[Flags]
) -> Correction:
    """The same terms, fitted to their cells. A slope of 0, and a class without a level, stay so."""
    free = np.array([[bool(t.slope), False, *(c in t.levels for c in labels)] for t in form.terms])
    terms = (
        Term(t.group, 0, own[SLOPE], {c: own[FIRST_CLASS + labels.index(c)] for c in t.levels})
        for t, own in zip(form.terms, fit(sample, members, free).coefficients.tolist(), strict=True)
    )
    return Correction(floor=form.floor, terms=tuple(terms))


def fit(
    sample: Sample, members: Sequence[Flags], free: Flags | None = None, start: Floats | None = None
) -> MultinomialFit:
    """Penalised maximum likelihood, by Newton's method with step halving.

    Only the coefficients that are `free`, by term and feature, move from 0. `members` mark the
    sample's cells. Of a large sample, the information is taken on an even part: that changes the
    steps, and not the maximum that they lead to.
    """
    shape = len(members), FIRST_CLASS + sample.classes
    moving = np.flatnonzero(np.ones(shape, bool) if free is None else free)
    ridge = np.full(shape, _LEVEL_PENALTY)
    ridge[:, SLOPE] = _SLOPE_PENALTY
    pattern, table = patterns(members, len(sample.rows))
    applies = table[pattern].T

    def maximum(likelihood: Likelihood, beta: Floats) -> MultinomialFit:
        def at(beta: Floats) -> tuple[float, Floats]:
            value, gradient = likelihood(beta.T @ applies)
            return value - float((ridge * beta**2).sum()) / 2, (
                applies @ gradient.T - ridge * beta
            ).ravel()

        best, gradient = at(beta)
        for _ in range(_MOST_ITERATIONS):
            information, step = information_at(beta), np.zeros(beta.size)
            step[moving] = np.linalg.solve(information[np.ix_(moving, moving)], gradient[moving])
            if gradient @ step < _CLOSE_ENOUGH:
                return MultinomialFit(beta + step.reshape(shape), information)
            while (tried := at(beta + step.reshape(shape)))[0] < best - 1e-12 * abs(best):
                step /= 2
            beta, (best, gradient) = beta + step.reshape(shape), tried
        return MultinomialFit(beta, information)

    def information_at(beta: Floats) -> Floats:
        information = np.diag(ridge.ravel())
        for code, terms in enumerate(table):
            if terms.any():
                own = (sample.part or sample).information(
                    np.flatnonzero(pattern == code), terms @ beta
                )
                information += np.kron(np.outer(terms, terms), own)
        return information

    beta = np.zeros(shape) if start is None else start
    if sample.part:  # spares most passes over all the rows
        beta = maximum(sample.rough_likelihood(beta.T @ applies), beta).coefficients
    return maximum(sample.likelihood, beta)


def patterns(members: Sequence[Flags], rows: int) -> tuple[Ints, Floats]:
    """Each row's pattern of terms, and a table with a 1 for each term of each pattern."""
    bits = np.zeros(rows, code_type(1 << len(members)))
    for place, member in enumerate(members):
        bits += member * bits.dtype.type(1 << place)
    used, codes = compact(bits, 1 << len(members))
    return codes, (used[:, np.newaxis] >> np.arange(len(members)) & 1).astype(float)
