"""Gathers what a period is compared with: the earlier periods, and the fixed reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from statistics import median
from typing import Literal

from report_gen.analyses.history.pooling import pooled_figures
from report_gen.analyses.screening import one_sided_figures
from report_gen.errors import LateDataError, SettingsError
from report_gen.pipeline.history.carrying import Relabelling
from report_gen.pipeline.history.snapshots import Snapshot, TablePeriods, of_rows, of_run
from report_gen.pipeline.history.stored_runs import Chosen, StoredRuns, difference_of
from report_gen.pipeline.scored import AuditInput
from report_gen.results import Audit, Figure
from report_gen.results.period import Period
from report_gen.results.questions.history import (
    MONTHS_SHOWN,
    SLIVER,
    Reference,
    UnlikeMonth,
)
from report_gen.results.questions.history_sums import PeriodSums
from report_gen.settings import Settings

KnownSide = Literal["yes", "no"] | None

_DIFFERENCES = {
    "outcome": "another outcome or positive value",
    "threshold": "another threshold, prediction column or kind of score",
    "cluster": "another setting for --cluster",
    "weight": "another setting for --weight",
}


@dataclass(frozen=True)
class ReferenceSample:
    """The reference, ready to compare with."""

    record: Reference
    sums: Sequence[PeriodSums]
    figures: list[Figure]
    """Of the `reference` analysis."""
    other_side: bool = False
    """Its outcomes are known on another side of the threshold than today's."""


class Past:
    def __init__(
        self, scored: AuditInput, stored: StoredRuns, settings: Settings, inputs: Sequence[str]
    ) -> None:
        """`inputs` are the columns whose drift is measured."""
        self._scored, self._stored, self._settings, self._inputs = scored, stored, settings, inputs
        self.period = Period.parse(scored.ledger.period) if scored.ledger.period else None
        self.window = [str(p) for p in self.period.window(MONTHS_SHOWN)[:-1]] if self.period else []
        chosen = {name: stored.chosen(name, scored) for name in stored.recent}
        self.runs: dict[str, Chosen] = {name: run for name, run in chosen.items() if run}
        self._refuse_same_file()
        self.reported = {name: s for name, run in self.runs.items() if (s := self._of_run(run))}
        """What the stored runs told their readers."""
        self._table = TablePeriods(scored, stored, settings, self.period)
        self.earlier = {
            name: snapshot
            for name in self.window
            if (snapshot := self._table.get(name) or self.reported.get(name))
        }

    @property
    def unlike(self) -> tuple[UnlikeMonth, ...]:
        differences = {name: run.difference for name, run in self.runs.items()}
        return tuple(
            UnlikeMonth(name, difference)
            for name, difference in sorted({**differences, **self._scored.unlike}.items())
            if difference and name in self.window and name not in self.earlier
        )

    @cached_property
    def version_since(self) -> str | None:
        """The first period of this model version. None where no stored run had another."""
        since = str(self.period)
        for name, chosen in reversed(self.runs.items()):
            if chosen.run.settings.model_version != self._settings.model_version:
                return since
            if chosen.run.history and chosen.run.history.version_since:
                return chosen.run.history.version_since
            since = name
        return None

    def consecutive(self) -> dict[str, Snapshot]:
        """The earlier periods of this model version, which may be pooled with the audited one."""
        return {name: s for name, s in self.earlier.items() if name >= (self.version_since or "")}

    @cached_property
    def baseline(self) -> ReferenceSample | None:
        scored, name = self._scored, PurePath(self._settings.reference or "").name
        side = scored.ledger.outcomes_only_for
        if run := self._stored.reference:
            record = Reference("run", name, (run.data.period,) if run.data.period else ())
            return _baseline(
                record, [self._of_reference_run(run, name)], run.data.outcomes_only_for, side
            )
        if (rows := scored.reference) is not None:
            own = scored.reference_ledger
            sample = of_rows(rows, scored.reference_population or rows)
            return _baseline(
                Reference("file", name), [sample], own.outcomes_only_for if own else None, side
            )
        frozen = self._frozen()
        if frozen and not self._lacks_a_column(frozen):
            return frozen
        earliest = dict(self._earliest(frozen.record.periods if frozen else None))
        if not earliest:
            return frozen
        sums = tuple(snapshot.sums for snapshot in earliest.values())
        if frozen and [s.cases for s in sums] != [s.cases for s in frozen.sums]:
            return frozen
        return _baseline(Reference("periods", "", tuple(earliest), sums), list(earliest.values()))

    @property
    def _reference_size(self) -> int:
        return self.period.in_a_quarter if self.period else 0

    def _frozen(self) -> ReferenceSample | None:
        """The whole reference that the latest comparable run of this version carries."""
        for name, chosen in reversed(self.runs.items()):
            run = chosen.run
            stored = run.history and run.history.reference
            if name < (self.version_since or ""):
                break
            if chosen.difference or not stored or len(stored.sums) < self._reference_size:
                continue
            if stored.has_outcomes or not self._scored.ledger.has_outcomes:
                relabelled = Relabelling(run.data, self._scored.ledger)
                sums = tuple(relabelled.of_sums(period, self._inputs) for period in stored.sums)
                record = Reference("periods", "", stored.periods, sums, stored.has_outcomes)
                figures = relabelled.of(f for f in run.estimates if f.analysis == "reference")
                return ReferenceSample(record, sums, figures)
        return None

    def _lacks_a_column(self, frozen: ReferenceSample) -> bool:
        """A column that was added since is filled in, if the table has those very periods."""
        had = {column.column for period in frozen.sums for column in period.inputs}
        return not had >= set(self._inputs) and all(map(self._table.get, frozen.record.periods))

    def _earliest(self, among: Sequence[str] | None) -> Iterator[tuple[str, Snapshot]]:
        """The first complete periods of this version, however old. Those with outcomes, if any."""
        known = [snapshot.sums for snapshot in self.earlier.values()]
        usual = median([self._scored.cases.count.sum(), *(sums.cases for sums in known)])
        with_outcomes = self._scored.ledger.has_outcomes or any(s.has_outcomes for s in known)
        found, fewest = 0, SLIVER * usual
        for name in among or sorted({*self._table.periods, *self._stored.periods}):
            if found == self._reference_size:
                return
            snapshot = self._of_this_version(name)
            if snapshot is None or not snapshot.complete or snapshot.sums.cases < fewest:
                continue
            if snapshot.sums.has_outcomes or not with_outcomes:
                found += 1
                yield name, snapshot

    def _of_this_version(self, name: str) -> Snapshot | None:
        if name < (self.version_since or ""):
            return None
        chosen = self._stored.chosen(name, self._scored)
        if chosen and chosen.run.settings.model_version != self._settings.model_version:
            return None
        return self._table.get(name) or (self._of_run(chosen) if chosen else None)

    def _of_run(self, chosen: Chosen) -> Snapshot | None:
        if chosen.difference:
            return None
        return of_run(chosen.run, self._scored.ledger, self._inputs)

    def _of_reference_run(self, run: Audit, name: str) -> Snapshot:
        remedy = "Audit its table again with today's options, or give that table as --reference."
        if difference := difference_of(run, self._scored, self._settings):
            raise SettingsError(f"The reference {name} had {_DIFFERENCES[difference]}. {remedy}")
        if (snapshot := of_run(run, self._scored.ledger, self._inputs)) is None:
            raise SettingsError(f"The reference {name} stored no sums to compare with. {remedy}")
        return snapshot

    def _refuse_same_file(self) -> None:
        """Refuses an earlier period's file, unless a date column lets it serve many periods."""
        ledger = self._scored.ledger
        for name, chosen in self.runs.items():
            if self._settings.date is None and chosen.run.data.fingerprint == ledger.fingerprint:
                raise LateDataError(
                    f"{ledger.source or 'The table'} is identical to the one audited for {name}, "
                    f"so it cannot be that of {ledger.period}. Renew the export or, if it holds "
                    "several months, name its date column with --date."
                )


def _baseline(
    record: Reference, snapshots: Sequence[Snapshot], side: KnownSide = None, now: KnownSide = None
) -> ReferenceSample:
    sums = [snapshot.sums for snapshot in snapshots]
    figures = [[f for f in snapshot.figures if len(f.group) < 2] for snapshot in snapshots]
    has_outcomes = all(period.has_outcomes for period in sums)
    record = Reference(record.source, record.name, record.periods, record.sums, has_outcomes)
    pooled = pooled_figures(figures, "reference")
    return ReferenceSample(
        record, sums, one_sided_figures(pooled, side) if side else pooled, side != now
    )
