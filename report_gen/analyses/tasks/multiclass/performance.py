"""How well does a model of several classes do, in each group, and for whom does it do worse?"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from msgspec import structs

from report_gen.analyses.calibration import calibration
from report_gen.analyses.core.comparisons import Gaps, rate_gaps, to_comparisons
from report_gen.analyses.core.every_group import Skipped, over_groups
from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Measured, Values, rate_values, to_figures
from report_gen.analyses.core.paired import mean_values
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.multiclass.tallies import ByClass, ClassTallies
from report_gen.analyses.tasks.multiclass.views import top_class
from report_gen.cases import ClassCases, once_per_table
from report_gen.declarations.causes import CALIBRATION
from report_gen.declarations.multiclass import ACCURACY_GAP, RIGHT_ANSWERS
from report_gen.results import FEWEST_SHOWN, Comparison, Figure
from report_gen.stats.arrays import Flags, Floats, Ints, divide, in_columns
from report_gen.stats.grouped.means import Mean

NEEDS_PROBABILITIES = "needs-class-probability"
_OF_PROBABILITIES = ("mean_confidence", "calibration_gap", "log_loss")
_OF_TOP_CLASS = {"base_rate": "accuracy", "mean_score": "mean_confidence"}

AnyFigure = TypeVar("AnyFigure", bound=Figure)


def by_group(
    cases: ClassCases, share: Callable[[ClassTallies], None] = lambda tallies: None
) -> tuple[Measured, Skipped]:
    """The figures and tests of all cases, each group and each pair.

    `share` is handed the tallies of all cases and of each column, before they are let go.
    """

    def measure(grouping: Grouping) -> Measured:
        tallies = ClassTallies(cases, grouping)
        if len(grouping.parents) < 2:
            share(tallies)
        return of_tallies(tallies)

    return over_groups(cases, measure)


def by_confidence(cases: ClassCases) -> Measured:
    """How often it is right in each tenth of its answers, from the least sure to the surest."""
    measured = calibration(top_class(cases))
    figures = list(map(as_of_classes, measured.figures))
    return Measured(figures, measured.comparisons)


def as_of_classes(figure: AnyFigure) -> AnyFigure:
    """A figure of `top_class`, under the name that it has among classes."""
    return structs.replace(figure, metric=_OF_TOP_CLASS.get(figure.metric, figure.metric))


@once_per_table
def log_losses(cases: ClassCases) -> Floats:
    """A probability of 0 counts as the machine epsilon, as it does in scikit-learn."""
    return -np.log(np.maximum(given_to_truth(cases), np.finfo(float).eps))


def given_to_truth(cases: ClassCases) -> Floats:
    """The probability that each case's true class was given."""
    assert cases.class_scores is not None
    return in_columns(cases.class_scores, cases.outcome.codes)


def of_tallies(tallies: ClassTallies) -> Measured:
    actual, predicted = tallies.actual, tallies.predicted
    counted = (actual.cases > 0) | (predicted.cases > 0)
    values = {
        "cases": Values(tallies.mass, tallies.size),
        RIGHT_ANSWERS: Values(actual.right.sum(axis=1), tallies.size),
        "accuracy": rate_values(tallies.accuracy),
        "macro_recall": rate_values(macro_recall(tallies)),
        "macro_precision": rate_values(_macro(predicted, counted, tallies.accuracy)),
        **_of_probabilities(tallies),
    }
    gaps = [accuracy_gaps(tallies, parents) for parents in tallies.grouping.parents]
    comparisons = to_comparisons(tallies, ACCURACY_GAP, "accuracy", gaps) if gaps else []
    if len(gaps) == 1:
        expected = np.where(gaps[0].fewest_cases > 0, gaps[0].reference, np.nan)
        values["expected_accuracy"] = Values(expected, tallies.size, None, "no-other-group")
    figures = [f for m, v in values.items() for f in to_figures("performance", tallies, m, v)]
    return Measured(figures, comparisons + _confidence_gaps(tallies))


def _of_probabilities(tallies: ClassTallies) -> dict[str, Values]:
    cases = tallies.cases
    if (score := cases.score) is None:
        none = Values(np.full(len(tallies.size), np.nan), tallies.size, None, NEEDS_PROBABILITIES)
        return dict.fromkeys(_OF_PROBABILITIES, none)
    losses = tallies.named_mean(log_losses(cases), "log_loss")
    return {
        "mean_confidence": mean_values(tallies.named_mean(score, "score"), "mean_confidence"),
        "calibration_gap": values_of(tallies.top, "calibration_gap"),
        "log_loss": mean_values(losses, "log_loss"),
    }


def macro_recall(tallies: ClassTallies) -> Mean:
    return _macro(tallies.actual, tallies.actual.cases > 0, tallies.accuracy)


def _macro(table: ByClass, counted: Flags, accuracy: Mean) -> Mean:
    """The plain mean of the classes' rates, with 0 for a `counted` class that has no cases.

    Rare classes weigh as much as common ones, which adds to its design effect.
    """
    classes, rates = counted.sum(axis=1), divide(table.right, table.mass, 0)
    value, each = divide(rates.sum(axis=1), classes), divide(1, table.cases, 0)
    pooled = divide(classes**2, each.sum(axis=1), 0)
    variance = divide((rates * (1 - rates) * each).sum(axis=1), classes**2, 0)
    evidence = np.fmin(pooled, divide(value * (1 - value), variance))
    design = accuracy.design_effect * np.maximum(divide(accuracy.n, evidence, 1), 1)
    total = np.nan_to_num(value) * accuracy.n
    return replace(accuracy, total=total, squares=total, design_effect=design)


def accuracy_gaps(tallies: ClassTallies, parents: Ints) -> Gaps:
    expected, comparable = expected_accuracy(tallies, parents)
    gaps = rate_gaps(tallies.accuracy, expected)
    return gaps._replace(fewest_cases=np.minimum(gaps.fewest_cases, comparable))


def expected_accuracy(tallies: ClassTallies, parents: Ints) -> tuple[Mean, Floats]:
    """The other groups' recall of each class, in this group's mix: indirect standardisation.

    A class that the others all but lack keeps its own recall. Also counts the cases of the classes
    that they share.
    """
    actual = tallies.actual
    others = ByClass(*(_of_others(table, parents) for table in actual))
    is_shared = others.cases >= FEWEST_SHOWN
    mix = divide(actual.mass, actual.mass.sum(axis=1, keepdims=True), 0)
    recall = np.where(
        is_shared, divide(others.right, others.mass, 0), divide(actual.right, actual.mass, 0)
    )
    expected = np.clip((mix * recall).sum(axis=1), 0, 1)
    rest = tallies.accuracy_of_rest(parents)
    # The others are less evidence than their number, where their mix is not this group's.
    mismatch = np.maximum(rest.n * (is_shared * divide(mix**2, others.cases, 0)).sum(axis=1), 1)
    total = expected * rest.n
    rest = replace(rest, total=total, squares=total, design_effect=rest.design_effect * mismatch)
    return rest, (actual.cases * is_shared).sum(axis=1)


def _of_others(table: Floats, parents: Ints) -> Floats:
    totals = np.zeros((parents.max() + 1, table.shape[1]))
    np.add.at(totals, parents, table)
    return np.maximum(totals[parents] - table, 0)


def _confidence_gaps(tallies: ClassTallies) -> list[Comparison]:
    if tallies.cases.score is None:
        check = CALIBRATION, "calibration_gap"
        return to_comparisons(tallies, *check, [], reason=NEEDS_PROBABILITIES)
    return compare(tallies.top, CALIBRATION, "calibration_gap")
