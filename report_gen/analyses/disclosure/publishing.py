"""Makes measured figures and comparisons fit to leave the machine."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import AnyRows, Folded
from report_gen.analyses.disclosure.suppression import suppressed
from report_gen.results import Comparison, Estimate, Figure, Group, Unavailable
from report_gen.results.disclosure import WITHHELD
from report_gen.results.figures import GroupKey, group_key

AnyEntry = TypeVar("AnyEntry", Figure, Comparison)
_TOO_FEW = "too-few-cases"


def publishable(measured: Measured, folded: Folded[AnyRows]) -> Measured:
    """Lists each group that was folded away, by its size alone, and withholds combinations."""
    if folded.atoms is None:
        return measured
    withheld = suppressed(folded, _p_values(measured))

    def is_withheld(group: Group) -> bool:
        return len(group) == 2 and group_key(group) in withheld

    figures = [_blank(f, WITHHELD) if is_withheld(f.group) else f for f in measured.figures]
    comparisons = [
        _untested(c, WITHHELD) if is_withheld(c.group) else c for c in measured.comparisons
    ]
    if not folded.folds:
        return Measured(figures, comparisons)
    return Measured(
        list(_with_folded(figures, folded, lambda f, size: _blank(f, _TOO_FEW, size))),
        list(
            _with_folded(
                comparisons, folded, lambda c, size: replace(_untested(c, _TOO_FEW), cases=size)
            )
        ),
    )


def _p_values(measured: Measured) -> dict[GroupKey, float]:
    """Every combination that has a figure, with the smallest p of its tests."""
    smallest = {group_key(f.group): 1.0 for f in measured.figures if len(f.group) == 2}
    for comparison in measured.comparisons:
        if comparison.gaps and (key := group_key(comparison.group)) in smallest:
            smallest[key] = min(smallest[key], max(gap.p for gap in comparison.gaps))
    return smallest


def _blank(figure: Figure, reason: str, rows: int | None = None) -> Figure:
    """Only the size stays, unweighted, as weights can tell outcomes."""
    if isinstance(figure, Estimate) and figure.metric == "cases":
        return replace(figure, value=rows or figure.n, n=rows or figure.n)
    return Unavailable(figure.analysis, figure.group, figure.at, figure.metric, None, reason)


def _untested(comparison: Comparison, reason: str) -> Comparison:
    does_not_apply = (comparison.reason or "").startswith("needs-")
    return comparison if does_not_apply else replace(comparison, gaps=(), reason=reason)


def _with_folded(
    entries: Sequence[AnyEntry], folded: Folded[AnyRows], blank: Callable[[AnyEntry, int], AnyEntry]
) -> Iterator[AnyEntry]:
    """Adds an empty entry for a folded group to each run of entries over its column's groups."""
    labels = {column.name: column.labels for column in folded.rows.groups}
    for (columns, *_), of_run in groupby(entries, lambda e: (list(e.group), e.metric, e.at)):
        run = list(of_run)
        folds = [fold for fold in folded.folds if [fold.column] == columns]
        if not folds:
            yield from run
            continue
        (column,) = columns
        present = {entry.group[column]: entry for entry in run}
        for label in {fold.label for fold in folds} - present.keys():
            own = [fold for fold in folds if fold.label == label]
            if host := present.get(own[0].into):
                run.append(blank(replace(host, group={column: label}), sum(f.cases for f in own)))
        place = {label: code for code, label in enumerate(labels[column])}
        yield from sorted(run, key=lambda entry: place.get(entry.group[column], -1))
