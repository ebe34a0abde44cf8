"""Fit and apply a `Correction` of class probabilities, by multinomial logistic regression.

Each term has a coefficient for each of these features of a case's class: its log-probability
(`SLOPE`, one over a temperature, less 1), being the predicted one (`TOP`), and being each class
(from `FIRST_CLASS` on). `members[i]` marks the rows of term i.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from report_gen.cases import ClassCases
from report_gen.cores import in_threads
from report_gen.results.questions.causes import Correction, Term
from report_gen.stats.arrays import Flags, Floats, Ints, code_type, compact

SLOPE, TOP, FIRST_CLASS = range(3)
# Weak priors, in cases' worth of information. They keep a class that never occurs finite.
_SLOPE_PENALTY, _LEVEL_PENALTY = 0.5, 0.05
_ROUGH_FIT = 20_000
_CLOSE_ENOUGH = 0.5
"""Twice the log-likelihood that the last step gains."""
_MOST_ITERATIONS = 50
_CELLS_AT_ONCE = 1 << 17


class Sample(NamedTuple):
    """What a fit needs of the cases. Tables have a row for each class, and a column a case."""

    logs: Floats
    actual: Ints
    predicted: Ints
    mass: Floats
    """With the weights scaled to a mean of 1."""

    @classmethod
    def of(cls, cases: ClassCases, floor: float) -> "Sample":
        assert cases.class_scores is not None
        mass = cases.scaled_mass().astype(float)
        logs = logs_of(cases.class_scores, floor)
        return cls(logs, cases.outcome.codes, cases.predicted.codes, mass)

    def take(self, rows: Ints) -> "Sample":
        return Sample(
            self.logs.take(rows, axis=1), self.actual[rows], self.predicted[rows], self.mass[rows]
        )


class MultinomialFit(NamedTuple):
    coefficients: Floats
    """By term and feature."""
    information: Floats
    """Of the coefficients in a row, with the priors."""


def floor_of(probabilities: Floats) -> float:
    """A power of ten so far under the lowest probability above 0, that zeros add up to little."""
    lowest = min(probabilities.min(where=probabilities > 0, initial=1), 0.01)
    return float(10.0 ** max(np.floor(np.log10(lowest / probabilities.shape[1])), -9))


def logs_of(probabilities: Floats, floor: float) -> Floats:
    logs = np.maximum(probabilities.T, floor, order="C")
    return np.log(logs, out=logs)


def chances(
    logs: Floats, predicted: Ints, members: Sequence[Flags], coefficients: Floats
) -> Floats:
    """Each class's probability under these terms, a row a class."""
    result = np.empty_like(logs)

    def of_cell(cell: tuple[Ints, Floats]) -> tuple[Ints, Floats]:
        rows, own = cell[0], cell[1] @ coefficients
        return rows, _softmax(logs.take(rows, axis=1), predicted.take(rows), own)

    for rows, chance in in_threads(of_cell, _cells(members, logs.shape), rows=len(predicted)):
        for of_class, values in zip(result, chance, strict=True):
            of_class[rows] = values
    return result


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
    """The same terms, fitted to these cases. A slope of 0, and a class without a level, stay so."""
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

    Only the coefficients that are `free`, by term and feature, move from 0.
    """
    shape = len(members), FIRST_CLASS + len(sample.logs)
    moving = np.flatnonzero(np.ones(shape, bool) if free is None else free)
    ridge = np.full(shape, _LEVEL_PENALTY)
    ridge[:, SLOPE] = _SLOPE_PENALTY
    cells = [(sample.take(r), on) for r, on in _cells(members, sample.logs.shape) if on.any()]

    def at(beta: Floats) -> tuple[float, Floats, Floats]:
        value, gradient = -float((ridge * beta**2).sum()) / 2, -ridge * beta
        information = np.diag(ridge.ravel())
        found = in_threads(lambda c: _derivatives(c[0], c[1] @ beta), cells, rows=len(sample.mass))
        for (_, applies), (likelihood, score, own) in zip(cells, found, strict=True):
            value += likelihood
            gradient += np.outer(applies, score)
            places = np.flatnonzero(np.repeat(applies, shape[1]))
            information[np.ix_(places, places)] += np.tile(own, (int(applies.sum()),) * 2)
        return value, gradient.ravel(), information

    beta = np.zeros(shape) if start is None else start
    if (stride := len(sample.mass) // _ROUGH_FIT) > 3:  # spares most passes over all the rows
        few = np.arange(0, len(sample.mass), stride)
        beta = fit(sample.take(few), [member[few] for member in members], free, beta).coefficients
    best, gradient, information = at(beta)
    for _ in range(_MOST_ITERATIONS):
        step = np.zeros(beta.size)
        step[moving] = np.linalg.solve(information[np.ix_(moving, moving)], gradient[moving])
        if gradient @ step < _CLOSE_ENOUGH:
            return MultinomialFit(beta + step.reshape(shape), information)
        while (tried := at(beta + step.reshape(shape)))[0] < best - 1e-12 * abs(best):
            step /= 2
        beta, (best, gradient, information) = beta + step.reshape(shape), tried
    return MultinomialFit(beta, information)


def patterns(members: Sequence[Flags], rows: int) -> tuple[Ints, Floats]:
    """Each row's pattern of terms, and a table with a 1 for each term of each pattern."""
    bits = np.zeros(rows, code_type(1 << len(members)))
    for place, member in enumerate(members):
        bits += member * bits.dtype.type(1 << place)
    used, codes = compact(bits, 1 << len(members))
    return codes, (used[:, np.newaxis] >> np.arange(len(members)) & 1).astype(float)


def _cells(members: Sequence[Flags], shape: tuple[int, ...]) -> Iterator[tuple[Ints, Floats]]:
    """Rows that have the same terms, few enough at a time to stay in the cache, and those terms."""
    classes, rows = shape
    (codes, table), most = patterns(members, rows), _CELLS_AT_ONCE // classes
    for code, applies in enumerate(table):
        own = np.flatnonzero(codes == code)
        yield from ((own[first : first + most], applies) for first in range(0, len(own), most))


def _places(classes: Ints) -> Ints:
    """Of one class for each case, in a flattened table. Quicker than an index for each axis."""
    return classes * np.intp(len(classes)) + np.arange(len(classes))


def _softmax(logs: Floats, predicted: Ints, coefficients: Floats) -> Floats:
    odds: Floats = np.multiply(logs, 1 + coefficients[SLOPE], order="C")
    odds += coefficients[FIRST_CLASS:, np.newaxis]
    odds.ravel()[_places(predicted)] += coefficients[TOP]
    odds -= odds.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds


def _derivatives(sample: Sample, coefficients: Floats) -> tuple[float, Floats, Floats]:
    """The log-likelihood, its gradient and the Fisher information, over the features."""
    logs, actual, predicted, mass = sample
    at_actual, at_predicted, classes = _places(actual), _places(predicted), len(logs)
    chance = _softmax(logs, predicted, coefficients)
    on_logs, top = chance * logs, chance.take(at_predicted)
    expected = np.vstack([on_logs.sum(axis=0), top, chance])
    observed = [mass @ logs.take(at_actual), mass @ (actual == predicted)]
    totals = expected @ mass
    # The expected product of each pair of features, less the product of their expectations.
    products = np.diag(totals)
    products[SLOPE, SLOPE] = np.einsum("kn,kn->n", on_logs, logs) @ mass
    products[SLOPE, TOP] = on_logs.take(at_predicted) @ mass
    products[SLOPE, FIRST_CLASS:] = on_logs @ mass
    products[TOP, FIRST_CLASS:] = np.bincount(predicted, top * mass, classes)
    products += np.triu(products, 1).T
    expected *= np.sqrt(mass)
    return (
        float(mass @ np.log(np.maximum(chance.take(at_actual), 1e-300))),
        np.append(observed, np.bincount(actual, mass, classes)) - totals,
        products - expected @ expected.T,
    )
