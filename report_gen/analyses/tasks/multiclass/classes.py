"""The figures of each class, and the pairs of classes that are confused most."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from report_gen.analyses.core.grouping import Grouping, by_column, whole, whole_and_columns
from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.core.paired import mean_values
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.multiclass.performance import NEEDS_PROBABILITIES
from report_gen.analyses.tasks.multiclass.views import against_the_rest, ranked
from report_gen.cases import ClassCases, Classes, Classified, Rows
from report_gen.results import FEWEST_SHOWN, At, Figure
from report_gen.stats.arrays import Flags, Floats, code_type, pick, sum_by, times
from report_gen.stats.grouped.means import Mean
from report_gen.stats.grouped.sums import Sums

MOST_CONFUSIONS = 100
MOST_CELLS = 1000
"""Of a column's groups by the classes. With more, classes are measured for all cases only."""


def by_class(cases: ClassCases) -> list[Figure]:
    """Each class's figures, for all cases and in the groups of each column."""
    overall, correct = Tallies(cases, whole(cases)), cases.correct
    rates = {
        "base_rate": shares(overall, cases.outcome),
        "selection_rate": shares(overall, cases.predicted),
        "recall": within(cases, cases.outcome, correct),
        "precision": within(cases, cases.predicted, correct),
    }
    figures: list[Figure] = []
    for code, label in enumerate(cases.outcome.labels):
        values = {metric: rate_values(means[code]) for metric, means in rates.items()}
        values["precision"] = values["precision"]._replace(reason="never-chosen")
        figures += _figures("performance", overall, values | _of_scores(cases, code), label)
    for grouping in map(by_column, cases.groups):
        figures += _in_groups(cases, grouping) if _is_small(grouping, cases) else ()
    return figures


def _in_groups(cases: ClassCases, grouping: Grouping) -> Iterator[Figure]:
    """A class with under 5 cases in a group has no figures there."""
    tallies, chances = Tallies(cases, grouping), cases.class_scores
    recalls = within(cases, cases.outcome, cases.correct, grouping)
    for code, share in enumerate(shares(tallies, cases.outcome)):
        values = {"base_rate": rate_values(share), "recall": rate_values(recalls[code])}
        if chances is not None:
            mean = tallies.total(times(cases.mass, chances[:, code])) / tallies.mass
            values["mean_score"] = Values(mean, tallies.size)
        is_shown = recalls[code].n >= FEWEST_SHOWN
        for metric, own in values.items():
            shown = np.where(is_shown, own.value, np.nan)
            values[metric] = own._replace(value=shown, reason="too-few-cases")
        yield from _figures("performance", tallies, values, cases.outcome.labels[code])


def predicted_mix(rows: Classified) -> list[Figure]:
    """What needs no outcomes: how often each class is chosen, and how sure the model is."""
    figures = []
    for grouping in whole_and_columns(rows):
        tallies = Tallies(rows, grouping)
        figures += to_figures("selection", tallies, "cases", Values(tallies.mass, tallies.size))
        if rows.score is not None:
            sure = mean_values(tallies.mean_of(rows.score), "mean_confidence")
            figures += to_figures("selection", tallies, "mean_confidence", sure)
        chosen = shares(tallies, rows.predicted) if _is_small(grouping, rows) else []
        for label, share in zip(rows.predicted.labels, chosen, strict=False):
            figures += _figures("selection", tallies, {"selection_rate": rate_values(share)}, label)
    return figures


def confusions(cases: ClassCases) -> list[Figure]:
    """The pairs with the most mistakes first. One of under 5 cases is left out."""
    labels, wrong = cases.outcome.labels, np.flatnonzero(~cases.correct)
    size = len(labels)
    pairs = cases.outcome.codes[wrong].astype(np.intp) * size + cases.predicted.codes[wrong]
    rows, mass = (sum_by(pairs, pick(each, wrong), size**2) for each in (cases.count, cases.mass))
    order = np.argsort(-mass.round(9), kind="stable")
    overall = Tallies(cases, whole(cases))
    taken_for = shares(Tallies(cases, _cells(cases, cases.outcome)), cases.predicted)
    figures = []
    for pair in order[rows[order] >= FEWEST_SHOWN][:MOST_CONFUSIONS].tolist():
        actual, predicted = divmod(pair, size)
        at: At = {"class": labels[actual], "predicted": labels[predicted]}
        rate = rate_values(_part(taken_for[predicted], slice(actual, actual + 1)))
        share = Values(mass[[pair]] / mass.sum(), rows.sum(keepdims=True))
        figures += to_figures("confusion", overall, "confusion_rate", rate, at)
        figures += to_figures("confusion", overall, "share_of_errors", share, at)
    return figures


def shares(tallies: Tallies[Rows], classes: Classes) -> list[Mean]:
    """For each class, its share of each group."""
    table = tallies.count(classes.codes, len(classes.labels))
    every = table.sum(axis=1)
    return [tallies.mean_from(Sums(own, own, every, True)) for own in table.swapaxes(0, 1)]


def within(
    cases: Rows, classes: Classes, values: Flags | Floats, grouping: Grouping | None = None
) -> list[Mean]:
    """For each class, the mean of `values` among its cases in each group."""
    size = len(classes.labels)
    mean = Tallies(cases, _cells(cases, classes, grouping)).mean_of(values)
    return [_part(mean, slice(code, None, size)) for code in range(size)]


def _cells(cases: Rows, classes: Classes, grouping: Grouping | None = None) -> Grouping:
    """Each group's classes in turn, with or without cases."""
    grouping, size = grouping or whole(cases), len(classes.labels)
    codes = grouping.codes.astype(code_type(len(grouping) * size)) * size + classes.codes
    return Grouping(codes, [{}] * (len(grouping) * size), ())


def _part(mean: Mean, groups: slice) -> Mean:
    arrays = {name: values[groups] for name, values in vars(mean).items() if values is not None}
    return replace(mean, **arrays)


def _is_small(grouping: Grouping, rows: Classified) -> bool:
    return len(grouping) * len(rows.predicted.labels) <= MOST_CELLS


def _of_scores(cases: ClassCases, code: int) -> dict[str, Values]:
    if cases.class_scores is None:
        none = Values(np.full(1, np.nan), np.zeros(1), None, NEEDS_PROBABILITIES)
        return dict.fromkeys(("auc", "mean_score", "calibration_gap"), none)
    binary = against_the_rest(replace(cases, groups=(), search={}), code)
    tallies, in_order = BinaryTallies(binary, whole(binary)), ranked(binary)
    return {
        "auc": values_of(BinaryTallies(in_order, whole(in_order)), "auc"),
        "mean_score": values_of(tallies, "mean_score"),
        "calibration_gap": values_of(tallies, "calibration_gap"),
    }


def _figures(
    analysis: str, tallies: Tallies[Rows], values: Mapping[str, Values], label: str
) -> Iterator[Figure]:
    for metric, own in values.items():
        yield from to_figures(analysis, tallies, metric, own, {"class": label})
