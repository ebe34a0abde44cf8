"""The one metric by which two models are compared, for each kind of outcome."""

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.paired import Paired, paired_means, paired_shares
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.binary.paired import paired_auc
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.regression.performance import size_values
from report_gen.cases import Amounts, Cases, ClassCases, Scored
from report_gen.declarations import METRICS
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats


def compare_models(cases: Scored, grouping: Grouping) -> tuple[Tallies[Scored], Paired]:
    """The paired test of `cases.challenger`, which has no blanks, against the cases' model."""
    assert cases.challenger is not None
    if isinstance(cases, Cases):
        binary = BinaryTallies(cases, grouping)
        return binary, paired_auc(binary)
    tallies = Tallies(cases, grouping)
    if isinstance(cases, ClassCases):
        right = cases.challenger == cases.outcome.codes
        return tallies, paired_shares(tallies, "accuracy", cases.correct, right)
    assert isinstance(cases, Amounts)
    errors = [np.abs(each - cases.actual) for each in (cases.score, cases.challenger)]
    first, second = (size_values(tallies.mean_of(each)) for each in errors)
    return tallies, paired_means(tallies, "mae", *errors)._replace(first=first, second=second)


def measure_model(cases: Scored, grouping: Grouping) -> tuple[Tallies[Scored], dict[str, Floats]]:
    """The main metric of each group and, for a yes/no model, its recall."""
    if isinstance(cases, Cases):
        binary = BinaryTallies(cases, grouping)
        return binary, {metric: values_of(binary, metric).value for metric in ("auc", "recall")}
    tallies = Tallies(cases, grouping)
    if isinstance(cases, ClassCases):
        return tallies, {"accuracy": tallies.mean_of(cases.correct).value}
    assert isinstance(cases, Amounts)
    return tallies, {"mae": tallies.mean_of(np.abs(cases.score - cases.actual)).value}


def sizes_that_matter(paired: Paired, sizes: Sizes) -> Floats:
    """For each group, the smallest difference between two models that counts."""
    size = METRICS[paired.difference].size_that_matters
    assert size is not None
    values = zip(paired.second.value.tolist(), paired.first.value.tolist(), strict=True)
    return np.array([size(sizes, new, old) for new, old in values])
