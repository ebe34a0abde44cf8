"""An earlier period or a sample, reduced to sums, figures and findings."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.disclosure.publishing import publishable
from report_gen.cases import Scored
from report_gen.checks import judge
from report_gen.pipeline.history import format_1
from report_gen.pipeline.history.carrying import Relabelling, carried, shown_sums, to_follow
from report_gen.pipeline.history.stored_runs import StoredRuns
from report_gen.pipeline.history.watches import watched
from report_gen.pipeline.scored import AuditInput
from report_gen.results import FEWEST_SHOWN, Audit, Figure, Finding, Group, Ledger
from report_gen.results.figures import group_key
from report_gen.results.period import Period, PeriodUnit
from report_gen.results.questions.history import Followed
from report_gen.results.questions.history_sums import GroupSums, PeriodSums
from report_gen.settings import Settings, Sizes

_DAYS_MISSED_A_MONTH = 4
_FEW_MORE = 0.1
"""A stored run that lacks a smaller part of its cases is worth more than a month without groups."""


@dataclass(frozen=True)
class Snapshot:
    source: Literal["table", "run"]
    sums: PeriodSums
    figures: list[Figure]
    """Of the `performance` analysis."""
    findings: list[Finding]
    complete: bool = True
    followed: Sequence[Followed] = ()
    folded: frozenset[str] = frozenset()
    """The columns in which some of a table's cases are counted with another group."""


def of_rows(cases: Scored, population: Scored, sizes: Sizes, complete: bool = True) -> Snapshot:
    safe = folded(cases)
    now = watched(safe.rows, population)
    measured = publishable(now.watch.measure(safe.rows, sizes), safe)
    findings = judge(measured.comparisons, sizes)
    kept = carried(measured.figures, findings)
    return Snapshot(
        "table",
        shown_sums(now.sums, kept),
        [f for f in measured.figures if f.analysis == "performance" and group_key(f.group) in kept],
        to_follow(findings),
        complete,
        folded=frozenset(fold.column for fold in safe.folds),
    )


def of_run(run: Audit, ledger: Ledger, inputs: Sequence[str]) -> Snapshot | None:
    """A stored run's snapshot, under the labels of `ledger`. None if it stored no sums."""
    stored = run.history.sums if run.history else run.sums
    if (stored := format_1.sums_of(run) if run.format == 1 else stored) is None:
        return None
    relabelled = Relabelling(run.data, ledger)
    sums = relabelled.of_sums(stored, inputs)
    analysis = "performance" if run.data.has_outcomes else "selection"
    figures = (f for f in run.estimates if f.analysis == analysis and not f.at)
    return Snapshot(
        "run",
        sums,
        [replace(figure, analysis="performance") for figure in relabelled.of(figures)],
        relabelled.of(run.findings),
        _is_nearly_whole(run.data),
        relabelled.of(run.history.followed if run.history else ()),
    )


class TablePeriods:
    """The table's earlier periods, each reduced when it is first asked for."""

    def __init__(
        self, scored: AuditInput, stored: StoredRuns, settings: Settings, period: Period | None
    ) -> None:
        self._scored, self._stored, self._sizes = scored, stored, settings.sizes
        unit: PeriodUnit = period.unit if period else "month"
        self._cases = rows_by_period(scored.earlier, unit)
        self._everyone = self._cases
        if scored.earlier_population is not scored.earlier:
            self._everyone = rows_by_period(scored.earlier_population, unit)
        self.periods = [name for name in self._everyone if name not in scored.unlike]
        self.get = cache(self._snapshot)

    def _snapshot(self, name: str) -> Snapshot | None:
        """One period's snapshot. None where the table lacks it, or its stored run serves better.

        The stored run is public, so what the table adds to it must not be a few cases of any group.
        """
        if name not in self.periods:
            return None
        population = cases = self._everyone[name]()
        if self._cases is not self._everyone and name in self._cases:
            cases = self._cases[name]()
        is_complete = name not in self._scored.incomplete
        chosen = self._stored.chosen(name, self._scored)
        if not chosen or chosen.difference or chosen.run.history is None:
            return of_rows(cases, population, self._sizes, is_complete)
        run, has_outcomes = chosen.run, cases.outcome is not None
        if run.data.has_outcomes != has_outcomes:
            return of_rows(cases, population, self._sizes, is_complete) if has_outcomes else None
        stored = chosen.run.history.sums
        if (more := int(cases.count.sum()) - stored.cases) and more < FEWEST_SHOWN:
            return None
        if not more and run.folds and len(run.data.groups) != len(cases.groups):
            return None  # it would count the tiny groups' cases elsewhere than the run did
        own = of_rows(cases, population, self._sizes, is_complete)
        if not more:
            return own
        before = Relabelling(run.data, self._scored.ledger).of(stored.groups)
        telling = _grown_by_few(before, own.sums) | {fold.column for fold in run.folds} | own.folded
        if telling and more < _FEW_MORE * stored.cases:
            return None
        return _without(own, telling)


def rows_by_period(rows: Scored | None, unit: PeriodUnit) -> dict[str, Callable[[], Scored]]:
    """Each period's rows are copied only when they are called for."""
    periods = rows.periods(unit) if rows is not None else None
    if rows is None or periods is None:
        return {}

    def take(code: int) -> Scored:
        return rows.take(periods.codes == code)

    present = np.flatnonzero(np.bincount(periods.codes)).tolist()
    return {periods.labels[code]: partial(take, code) for code in present}


def _is_nearly_whole(ledger: Ledger) -> bool:
    """A run knows only its own dates, so it can take a long weekend for missing days."""
    if ledger.missing_days is None or ledger.period is None:
        return True
    first, last = ledger.missing_days
    return (last - first).days < _DAYS_MISSED_A_MONTH * Period.parse(ledger.period).months


def _grown_by_few(before: Iterable[GroupSums], now: PeriodSums) -> set[str]:
    """The columns in which the difference between the two would give a few cases away."""
    sizes = Counter({group_key(sums.group): sums.cases for sums in now.groups})
    sizes.subtract({group_key(sums.group): sums.cases for sums in before})
    return {
        column for key, more in sizes.items() if 0 < abs(more) < FEWEST_SHOWN for column, _ in key
    }


def _without(snapshot: Snapshot, columns: set[str]) -> Snapshot:
    """Without the figures of these columns, and of all combinations."""

    def stays(group: Group) -> bool:
        return len(group) < 2 and columns.isdisjoint(group)

    sums = replace(snapshot.sums, groups=tuple(s for s in snapshot.sums.groups if stays(s.group)))
    figures = [figure for figure in snapshot.figures if stays(figure.group)]
    return dataclasses.replace(snapshot, sums=sums, figures=figures)
