"""An earlier period or a sample, reduced to sums, figures and findings."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.grouping import whole_and_columns
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.disclosure.publishing import publishable
from report_gen.cases import Scored
from report_gen.checks import judge
from report_gen.pipeline.history import format_1
from report_gen.pipeline.history.carrying import Relabelling, carried, shown_sums, to_follow
from report_gen.pipeline.history.stored_runs import StoredRuns
from report_gen.pipeline.history.watches import watched
from report_gen.pipeline.scored import AuditInput
from report_gen.results import FEWEST_SHOWN, Audit, Figure, Finding, Ledger
from report_gen.results.figures import group_key
from report_gen.results.period import Period, PeriodUnit
from report_gen.results.questions.history import MONTHS_SHOWN, Followed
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


def of_rows(
    cases: Scored, population: Scored, sizes: Sizes | None = None, complete: bool = True
) -> Snapshot:
    """Without `sizes` to judge by, as for a reference, it has no findings and no combinations."""
    safe, measured = folded(cases), Measured()
    now = watched(safe.rows, population, safe.folds)
    if sizes is None and now.watch.figures:
        for grouping in whole_and_columns(safe.rows):
            now.reduce(tallies := now.watch.tallies(safe.rows, grouping))
            measured.figures += now.watch.figures(tallies)
    else:
        measured = now.watch.measure(safe.rows, sizes or Sizes(), now.reduce)
    measured = publishable(measured, safe)
    findings = judge(measured.comparisons, sizes) if sizes else []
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
        self._scored, self._stored, self._settings = scored, stored, settings
        unit: PeriodUnit = period.unit if period else "month"
        self._cases = rows_by_period(scored.earlier, unit)
        self._everyone = self._cases
        if scored.earlier_population is not scored.earlier:
            self._everyone = rows_by_period(scored.earlier_population, unit)
        self.periods = [name for name in self._everyone if name not in scored.unlike]
        self._first_shown = str(period - (MONTHS_SHOWN - 1)) if period else ""
        self.get = cache(self._snapshot)

    def _snapshot(self, name: str) -> Snapshot | None:
        """None where the table lacks it, or its stored run serves better."""
        if name not in self.periods:
            return None
        population = cases = self._everyone[name]()
        if self._cases is not self._everyone and name in self._cases:
            cases = self._cases[name]()
        reduced = partial(of_rows, cases, population, complete=name not in self._scored.incomplete)
        chosen = self._stored.chosen(name, self._scored)
        if chosen and not chosen.difference and chosen.run.history:
            if chosen.run.data.has_outcomes == (cases.outcome is not None):
                return self._beside(chosen.run, int(cases.count.sum()), reduced)
            if cases.outcome is None:
                return None
        return reduced(self._settings.sizes if name >= self._first_shown else None)

    def _beside(self, run: Audit, cases: int, reduced: Callable[[], Snapshot]) -> Snapshot | None:
        """The period's findings are those of its stored run, so its rows need no checks.

        That run is public, so what the table adds to it must not be a few cases of any group.
        """
        assert run.history
        stored, ledger = run.history.sums, self._scored.ledger
        if (more := cases - stored.cases) and more < FEWEST_SHOWN:
            return None
        if not more and run.folds and len(run.data.groups) != len(ledger.groups):
            return None  # it would count the tiny groups' cases elsewhere than the run did
        own, relabelled = reduced(), Relabelling(run.data, ledger)
        if not more:
            now, then = self._settings, run.settings
            if (now.score, now.model_version) != (then.score, then.model_version):
                return own
            pairs = (f for f in run.estimates if len(f.group) == 2 and f.analysis == "performance")
            return dataclasses.replace(own, figures=own.figures + relabelled.of(pairs))
        telling = _grown_by_few(relabelled.of(stored.groups), own.sums)
        telling |= own.folded | {fold.column for fold in run.folds}
        return None if telling and more < _FEW_MORE * stored.cases else _without(own, telling)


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
    """Without the figures and sums of these columns."""
    groups = tuple(sums for sums in snapshot.sums.groups if columns.isdisjoint(sums.group))
    sums = replace(snapshot.sums, groups=groups)
    figures = [figure for figure in snapshot.figures if columns.isdisjoint(figure.group)]
    return dataclasses.replace(snapshot, sums=sums, figures=figures)
