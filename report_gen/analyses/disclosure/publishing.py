"""Makes measured figures and comparisons fit to leave the machine."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import AnyRows, Folded
from report_gen.results import FEWEST_SHOWN, Comparison, Estimate, Figure, Group, Unavailable
from report_gen.results.disclosure import MOST_FOLDED_IN, WITHHELD, Fold, folded_in
from report_gen.results.figures import group_key
from report_gen.results.findings import is_over_months

AnyEntry = TypeVar("AnyEntry", Figure, Comparison)


def publishable(measured: Measured, folded: Folded[AnyRows]) -> Measured:
    """Lists each group that was folded away, by its size alone, and withholds combinations."""
    if folded.disclosure is None:
        return measured
    withheld = folded.withheld({frozenset(f.group) for f in measured.figures if len(f.group) == 2})

    def is_withheld(group: Group) -> bool:
        return len(group) == 2 and group_key(group) in withheld

    figures = [_blank(f, WITHHELD) if is_withheld(f.group) else f for f in measured.figures]
    comparisons = [
        _untested(c, WITHHELD) if is_withheld(c.group) else c for c in measured.comparisons
    ]
    if not folded.folds:
        return Measured(figures, comparisons)

    others = folded_in(folded.folds)

    def is_mixed(c: Comparison) -> bool:
        """A test over several periods goes by the cases of them all, and has been screened."""
        return others[group_key(c.group)] > MOST_FOLDED_IN * c.cases and not is_over_months(c)

    comparisons = [_untested(c, "too-few-cases") if is_mixed(c) else c for c in comparisons]

    def reason(size: int) -> str:
        return "too-few-cases" if size < FEWEST_SHOWN else WITHHELD

    return Measured(
        list(_with_folded(figures, folded, lambda f, n: _blank(f, reason(n), n))),
        list(
            _with_folded(
                comparisons, folded, lambda c, n: replace(_untested(c, reason(n)), cases=n)
            )
        ),
    )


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
    by_label: dict[tuple[str, ...], dict[str, list[Fold]]] = {}
    for fold in folded.folds:
        by_label.setdefault((fold.column,), {}).setdefault(fold.label, []).append(fold)
    for (columns, *_), of_run in groupby(entries, lambda e: (list(e.group), e.metric, e.at)):
        run = list(of_run)
        if not (folds := by_label.get(tuple(columns))):
            yield from run
            continue
        (column,) = columns
        present = {entry.group[column]: entry for entry in run}
        for label in folds.keys() - present.keys():
            own = folds[label]
            if host := present.get(own[0].into):
                run.append(blank(replace(host, group={column: label}), sum(f.cases for f in own)))
        place = {label: code for code, label in enumerate(labels[column])}
        yield from sorted(run, key=lambda entry: place.get(entry.group[column], -1))
