"""The sums behind the figures of a model of several classes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.multiclass.views import top_class
from report_gen.cases import ClassCases, Classes
from report_gen.stats.arrays import Floats, Ints, code_type, sum_by
from report_gen.stats.grouped.means import Mean


class ByClass(NamedTuple):
    """Tables with a row for each group and a column for each class."""

    cases: Floats
    mass: Floats
    right: Floats
    """The mass of those whose predicted class is the true one."""


class ClassTallies(Tallies[ClassCases]):
    """`top` has the accuracy as its base rate, and the mean confidence as its mean score."""

    def __init__(self, cases: ClassCases, grouping: Grouping) -> None:
        self.top = BinaryTallies(top_class(cases), grouping)
        self.cases, self.grouping, self._cells = cases, grouping, self.top._cells

    @cached_property
    def size(self) -> Floats:
        return self.top.size

    @property
    def accuracy(self) -> Mean:
        return self.top.mean("base_rate")

    def accuracy_of_rest(self, parents: Ints) -> Mean:
        return self.top.rest("base_rate", parents)

    @cached_property
    def actual(self) -> ByClass:
        return self._by(self.cases.outcome)

    @cached_property
    def predicted(self) -> ByClass:
        return self._by(self.cases.predicted)

    def _by(self, classes: Classes) -> ByClass:
        shape = len(self.grouping), len(classes.labels), 2
        size = int(np.prod(shape))
        cells = self.grouping.codes.astype(code_type(size + 1)) * shape[1] + classes.codes
        cells = 2 * cells + self.top.cases.positive
        mass = rows = sum_by(cells, self.cases.mass, size).reshape(shape)
        if self.cases.weight is not None:
            rows = sum_by(cells, self.cases.count, size).reshape(shape)
        return ByClass(rows.sum(axis=2), mass.sum(axis=2), mass[:, :, 1])
