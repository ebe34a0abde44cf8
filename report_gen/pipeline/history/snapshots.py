"""An earlier period or a sample, reduced to sums, figures and findings."""

from collections.abc import Callable, Sequence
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
from report_gen.results import FEWEST_SHOWN, Audit, Figure, Finding, Ledger
from report_gen.results.figures import group_key
from report_gen.results.period import Period, PeriodUnit
from report_gen.results.questions.history import Followed
from report_gen.results.questions.history_sums import PeriodSums
from report_gen.settings import Settings, Sizes

_DAYS_MISSED_A_MONTH = 4


@dataclass(frozen=True)
class Snapshot:
    source: Literal["table", "run"]
    sums: PeriodSums
    figures: list[Figure]
    """Of the `performance` analysis."""
    findings: list[Finding]
    complete: bool = True
    followed: Sequence[Followed] = ()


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
        """One period's snapshot. None where the table lacks it, or a stored run has more of it."""
        if name not in self.periods:
            return None
        population = cases = self._everyone[name]()
        if self._cases is not self._everyone and name in self._cases:
            cases = self._cases[name]()
        chosen = self._stored.chosen(name, self._scored)
        if chosen and not chosen.difference and not _is_fuller(cases, chosen.run):
            return None
        return of_rows(cases, population, self._sizes, name not in self._scored.incomplete)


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


def _is_fuller(cases: Scored, run: Audit) -> bool:
    """Whether a table's rows of a period replace the stored run of it.

    Nearly the same rows do not: the difference between the two would give the others away. For
    that reason it takes more of them where the run counted tiny groups with other groups.
    """
    if run.history is None or run.data.has_outcomes != (cases.outcome is not None):
        return cases.outcome is not None or run.history is None
    stored = run.history.sums.cases
    more = int(cases.count.sum()) - stored
    if more == 0:
        return not run.folds or len(run.data.groups) == len(cases.groups)
    return more >= max(FEWEST_SHOWN, stored / 10 if run.folds else 0)
