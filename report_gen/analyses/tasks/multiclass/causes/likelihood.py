"""The multinomial likelihood of class probabilities under a correction's coefficients.

There is a coefficient for each of these features of a case's class: its log-probability (`SLOPE`,
one over a temperature, less 1), being the predicted one (`TOP`), and being each class (from
`FIRST_CLASS` on). Tables have a row for each class, and a column for each case or cell.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from report_gen.analyses.core.thinning import in_proportion
from report_gen.cases import ClassCases
from report_gen.stats.arrays import (
    Floats,
    Ints,
    code_type,
    compact,
    in_columns,
    pick,
    sum_by,
    times,
)
from report_gen.stats.segments import Block, Segments

SLOPE, TOP, FIRST_CLASS = range(3)
_AT_ONCE = 1 << 16
"""The chances that fit in the processor's cache."""

Likelihood = Callable[[Floats], tuple[float, Floats]]


def logs_of(probabilities: Floats, floor: float) -> Floats:
    logs = np.maximum(probabilities.T, floor, order="C")
    return np.log(logs, out=logs)


def softmax(logs: Floats, slope: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Each class's chance, and the logarithm of what each case's odds were divided by."""
    odds = logs * (1 + slope)
    odds += levels
    highest = odds.max(axis=0)
    odds -= highest
    total = np.exp(odds, out=odds).sum(axis=0)
    odds *= 1 / total
    return odds, highest + np.log(total)


def levels_of(coefficients: Floats, predicted: Ints) -> Floats:
    """What is added to each class's log-odds. `coefficients` has a row for each feature."""
    levels = coefficients[FIRST_CLASS:].copy()
    levels[predicted, np.arange(len(predicted))] += coefficients[TOP]
    return levels


class Sample:
    """The cases in cells. A cell's cases have the same predicted class and the same `kinds`,
    which must settle the terms that apply to them."""

    def __init__(
        self, cases: ClassCases, floor: float, kinds: Ints, mass: Floats | Ints | None = None
    ) -> None:
        assert cases.class_scores is not None
        self._cases, self._floor, self._kinds = cases, floor, kinds
        self.classes = classes = len(cases.outcome.labels)
        room = (int(kinds.max()) + 1) * classes
        used, self._codes = compact(
            kinds.astype(code_type(room)) * classes + cases.predicted.codes, room
        )
        self._order = order = np.argsort(self._codes, kind="stable")
        sizes = sum_by(self._codes, np.broadcast_to(1, len(cases)), len(used)).astype(np.intp)
        self._edges = np.append(0, np.cumsum(sizes))
        self._cells = Segments(self._edges, max(_AT_ONCE // classes, 256))
        self.rows: Ints = order.take(self._edges[:-1])
        """One row of each cell."""
        self.predicted: Ints = used % classes
        self._mass = pick(cases.scaled_mass() if mass is None else mass, order)
        """With the weights scaled to a mean of 1."""
        self._logs = logs_of(pick(cases.class_scores, order), floor)
        actual = cases.outcome.codes.take(order)
        given = times(self._mass, in_columns(self._logs.T, actual))
        self._observed_logs = np.add.reduceat(given, self._edges[:-1])
        places = actual * np.intp(len(used)) + np.repeat(np.arange(len(used)), sizes)
        self.observed = sum_by(places, self._mass, classes * len(used)).reshape(classes, -1)
        self._last: tuple[Floats, Floats] | None = None
        """The coefficients that the likelihood was last taken at, and its gradient there."""

    @cached_property
    def part(self) -> "Sample | None":
        """An even part of a large sample, with the same cells."""
        if not (found := in_proportion(self._cases, self._codes)):
            return None
        cases, rows = found
        mass = cases.mass * (self._mass.sum() / cases.mass.sum())
        return Sample(cases, self._floor, self._kinds.take(rows), mass)

    def likelihood(self, coefficients: Floats) -> tuple[float, Floats]:
        """The log-likelihood, and its gradient by feature and cell, as the `coefficients` are."""
        slope, levels = coefficients[SLOPE], levels_of(coefficients, self.predicted)

        def terms(block: Block) -> list[Floats]:
            logs, mass = self._logs[:, block.items], self._mass[block.items]
            chance, divisor = softmax(logs, block.repeat(slope), block.repeat(levels))
            chance = times(mass, chance)
            return [times(mass, divisor), np.einsum("kn,kn->n", chance, logs), *chance]

        divisors, logs, *chances = self._cells.sums(terms)
        value = (1 + slope) @ self._observed_logs + np.sum(levels * self.observed) - divisors.sum()
        excess = self.observed - chances
        gradient = np.vstack([self._observed_logs - logs, self.of_top(excess), excess])
        self._last = coefficients, gradient
        return float(value), gradient

    def rough_likelihood(self, near: Floats) -> Likelihood:
        """That of the even part, tilted to have the gradient of all rows where that is known.

        The part's luck with the outcomes then cancels, and its maximum is close to the true one.
        """
        part = self.part
        assert part is not None
        known, gradient = self._last or (near, self.likelihood(near)[1])
        tilt = gradient - part.likelihood(known)[1]

        def tilted(coefficients: Floats) -> tuple[float, Floats]:
            value, own = part.likelihood(coefficients)
            return value + float(np.sum(tilt * coefficients)), own + tilt

        return tilted

    def expected(self, coefficients: Floats | None) -> tuple[Floats, Floats]:
        """By class and cell, the sums of the chances and of their squares.

        Without coefficients, of the probabilities as they were given.
        """
        given = self._cases.class_scores
        assert given is not None
        if coefficients is None:
            given = pick(given, self._order).T
        else:
            slope, levels = coefficients[SLOPE], levels_of(coefficients, self.predicted)

        def terms(block: Block) -> list[Floats]:
            if coefficients is None:
                chance = given[:, block.items]
            else:
                logs = self._logs[:, block.items]
                chance, _ = softmax(logs, block.repeat(slope), block.repeat(levels))
            weighted = times(self._mass[block.items], chance)
            return [*weighted, *(weighted * chance)]

        sums = np.array(self._cells.sums(terms))
        return sums[: self.classes], sums[self.classes :]

    def of_top(self, table: Floats) -> Floats:
        """Each cell's entry for its predicted class."""
        return in_columns(table.T, self.predicted)

    def information(self, cells: Ints, coefficients: Floats) -> Floats:
        """Fisher's, over the features, in cells that have the same `coefficients`."""
        sizes = np.diff(self._edges).take(cells)
        rows = np.repeat(self._edges.take(cells) - np.cumsum(sizes) + sizes, sizes)
        rows += np.arange(len(rows))
        predicted, step = np.repeat(self.predicted.take(cells), sizes), _AT_ONCE // self.classes
        parts = (slice(first, first + step) for first in range(0, len(rows), step))
        return np.asarray(
            sum(self._information(rows[p], predicted[p], coefficients) for p in parts)
        )

    def _information(self, rows: Ints, predicted: Ints, coefficients: Floats) -> Floats:
        logs, mass = self._logs.take(rows, axis=1), pick(self._mass, rows).astype(float)
        is_top = predicted == np.arange(self.classes)[:, np.newaxis]
        levels = coefficients[FIRST_CLASS:, np.newaxis] + coefficients[TOP] * is_top
        chance, _ = softmax(logs, coefficients[SLOPE], levels)
        on_logs, on_top = chance * logs, chance * is_top
        expected = np.vstack([on_logs.sum(axis=0), on_top.sum(axis=0), chance])
        # The expected product of each pair of features, less the product of their expectations.
        products = np.diag(expected @ mass)
        products[SLOPE, SLOPE] = np.einsum("kn,kn->n", on_logs, logs) @ mass
        products[SLOPE, TOP] = np.einsum("kn,kn->n", on_top, logs) @ mass
        products[SLOPE, FIRST_CLASS:] = on_logs @ mass
        products[TOP, FIRST_CLASS:] = on_top @ mass
        products += np.triu(products, 1).T
        expected *= np.sqrt(mass)
        information: Floats = products - expected @ expected.T
        return information
