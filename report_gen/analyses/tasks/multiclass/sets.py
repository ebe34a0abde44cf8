"""Conformal sets: each holds the classes whose probability reaches one bar."""

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.comparisons import to_comparisons
from report_gen.analyses.core.coverage import (
    CHECK,
    checked_grouping,
    coverage_gaps,
    set_apart,
    untested_coverage,
)
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.measured import Measured, Values, rate_values, to_figures
from report_gen.analyses.core.paired import mean_values
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.cutoffs.disclosure import disclosable, in_tiny_groups
from report_gen.analyses.tasks.multiclass.classes import within
from report_gen.analyses.tasks.multiclass.performance import (
    NEEDS_PROBABILITIES,
    given_to_truth,
)
from report_gen.cases import ClassCases
from report_gen.results.questions.abstention import Abstention
from report_gen.results.tasks.multiclass import SINGLE
from report_gen.stats import conformal
from report_gen.stats.arrays import Flags, Ints, in_columns, pick
from report_gen.stats.quantiles import Ordered


def class_sets(
    cases: ClassCases, calibration: ClassCases | None, coverage: float
) -> tuple[Measured, Abstention | None]:
    """The bar is set on `calibration`, or else on half of the cases, and checked on the others."""
    if cases.class_scores is None:
        return Measured([], untested_coverage(cases, NEEDS_PROBABILITIES)), None
    setting, checked, facts = set_apart(cases, calibration, coverage)
    if facts.shortfall:
        return Measured([], untested_coverage(cases)), facts
    bar = bar_for(setting, calibration or cases, coverage)
    own = Tallies(setting, whole(setting)).mean_of(conformal.reaches(given_to_truth(setting), bar))
    assert checked.class_scores is not None
    covered, correct = conformal.reaches(given_to_truth(checked), bar), checked.correct
    held = conformal.reaches(checked.class_scores, bar)
    size, sure = held.sum(axis=1), is_sure(held, checked.predicted.codes)

    overall, measured = Tallies(checked, whole(checked)), Measured()
    measured.figures += to_figures(
        "abstention", overall, "bar", Values(np.array([bar]), own.n), SINGLE
    )
    by_column = (Tallies(checked, checked_grouping(column, checked)) for column in cases.groups)
    for tallies in (overall, *by_column):
        kept = tallies.mean_of(covered)
        values = {
            "coverage": rate_values(kept),
            "mean_set_size": mean_values(tallies.mean_of(size.astype(float)), "mean_set_size"),
            "unsure_rate": rate_values(tallies.mean_of(size > 1)),
            "empty_rate": rate_values(tallies.mean_of(size == 0)),
            "no_answer_rate": rate_values(tallies.mean_of(~sure)),
            "accuracy_sure": rate_values(tallies.mean_of(correct, sure)),
            "accuracy_no_answer": rate_values(tallies.mean_of(correct, ~sure)),
        }
        for metric, each in values.items():
            measured.figures += to_figures("abstention", tallies, metric, each, SINGLE)
        gaps = coverage_gaps(kept, own, coverage, own.n.astype(int))
        measured.comparisons += to_comparisons(tallies, *CHECK, [gaps])
    by_class = within(checked, checked.outcome, covered)
    for label, kept in zip(checked.outcome.labels, by_class, strict=True):
        at = SINGLE | {"class": label}
        measured.figures += to_figures("abstention", overall, "coverage", rate_values(kept), at)
    return measured, replace(facts, bar="single")


def is_sure(held: Flags, predicted: Ints) -> Flags:
    """Whether each case's set holds its predicted class, and no other."""
    return np.asarray((held.sum(axis=1) == 1) & in_columns(held, predicted))


def bar_for(setting: ClassCases, table: ClassCases, coverage: float) -> float:
    """The conformal bar: the probability from which a class is in the set.

    It is one case's probability, so never that of a case in a tiny group of its `table`.
    """
    given = given_to_truth(setting)
    order = np.argsort(-given)
    weight = None if setting.weight is None else setting.weight[order]
    surprise, codes = 1 - given[order], np.zeros(len(given), np.int8)
    bars = conformal.bars(Ordered(surprise, pick(setting.count, order), codes, 1, weight), coverage)
    if (tiny := in_tiny_groups(table)) is not None:
        every = given_to_truth(table)
        is_secret = np.isin(given[order], np.setdiff1d(every[tiny], every[~tiny]))
        bars = disclosable(bars, 1 - surprise[::-1], is_secret[::-1])
    return float(bars[0])
