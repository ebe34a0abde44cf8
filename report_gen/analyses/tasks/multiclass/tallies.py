"""The sums behind the figures of a model of several classes."""

from functools import cached_property
from typing import NamedTuple

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.tallies import Factors, Tallies
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.multiclass.views import top_class
from report_gen.cases import ClassCases, Classes
from report_gen.stats.arrays import Floats, Ints, code_type
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.sums import MASS


class ByClass(NamedTuple):
    """Tables with a row for each group and a column for each class."""

    cases: Floats
    mass: Floats
    right: Floats
    """The mass of those whose predicted class is the true one."""


class ClassTallies(Tallies[ClassCases]):
    """`top` has the accuracy as its base rate, and the mean confidence as its mean score."""

    def __init__(self, cases: ClassCases, grouping: Grouping) -> None:
        super().__init__(cases, grouping)
        self.top = BinaryTallies(top_class(cases), grouping)

    @property
    def accuracy(self) -> Mean:
        return self.top.mean("base_rate")

    def accuracy_of_rest(self, parents: Ints) -> Mean:
        return self.top.rest("base_rate", parents)

    @cached_property
    def actual(self) -> ByClass:
        return self._by(self.cases.outcome, "actual")

    @cached_property
    def predicted(self) -> ByClass:
        return self._by(self.cases.predicted, "predicted")

    def _by(self, classes: Classes, name: str) -> ByClass:
        def state() -> Factors:
            return [classes.codes.astype(code_type(states)) * 2 + self.top.cases.positive]

        states = 2 * len(classes.labels)
        table = self.count(state, states, name, clustered=False).swapaxes(1, 2)
        mass, rows = (table[each].reshape(len(self.grouping), -1, 2) for each in (MASS, -1))
        return ByClass(rows.sum(axis=2), mass.sum(axis=2), mass[:, :, 1])
