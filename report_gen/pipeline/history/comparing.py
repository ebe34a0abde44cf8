"""Compares the audited period with the earlier ones and the reference, and looks at later ones."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace as with_fields

from msgspec.structs import replace

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.history.changes import Drift, drops
from report_gen.analyses.history.estimates import drop_source, estimated
from report_gen.analyses.history.group_mix import mix_shift, mix_shifts
from report_gen.analyses.history.period_sums import Watched
from report_gen.analyses.history.pooling import pooled_gaps
from report_gen.analyses.history.recurrence import recurrence
from report_gen.analyses.volume import volume
from report_gen.cases import Cases, Decided, Scored
from report_gen.checks.history import NOT_AUDITED, Reported, dropped_checks, follow
from report_gen.checks.history_causes import with_history_sorted
from report_gen.declarations import METRICS
from report_gen.declarations.history import DRIFT, DROP, INPUT_DRIFT
from report_gen.inputs.parse.text import fold
from report_gen.pipeline.history.past import Past
from report_gen.pipeline.history.snapshots import rows_by_period
from report_gen.pipeline.history.stored_runs import StoredRuns
from report_gen.pipeline.history.watches import watched
from report_gen.pipeline.scored import AuditInput
from report_gen.results import FEWEST_SHOWN, At, Audit, Figure, Finding
from report_gen.results.figures import group_key
from report_gen.results.findings import ONE_SIDED, check_key
from report_gen.results.questions.history import (
    AGAINST_REFERENCE,
    DroppedCheck,
    DropSource,
    EarlierMonth,
    Followed,
    History,
    InputShift,
    LaterMonth,
)
from report_gen.results.questions.history_sums import CalibrationCurve, PeriodSums
from report_gen.settings import Settings

_LARGEST_GROUPS_KEPT = 30

log = logging.getLogger("report_gen")


class Comparing:
    """`measured` is judged with the other questions' tests; `conclude` then adds the history."""

    def __init__(
        self,
        now: Watched,
        scored: AuditInput,
        stored: StoredRuns,
        settings: Settings,
        protected: Collection[str],
    ) -> None:
        self._now, self._scored, self._settings = now, scored, settings
        self._past = past = Past(scored, stored, settings, list(now.inputs))
        self._earlier = [snapshot.sums for snapshot in past.earlier.values()]
        self._reference = past.baseline.sums if past.baseline else self._earlier
        apart = past.baseline and set(past.baseline.record.periods).isdisjoint(past.earlier)
        self._recurrence = recurrence(
            [self._reference if apart else [], [*self._earlier, now.sums]],
            [metric for metric, formula in now.formulas.items() if formula.change],
        )
        self._shifts: list[InputShift] = []
        self._later: list[LaterMonth] = []
        self.measured = Measured(list(past.baseline.figures if past.baseline else ()))
        self._against_earlier(protected)
        self._against_reference()
        if scored.later is not None and past.period:
            for name, rows in rows_by_period(scored.later, past.period.unit).items():
                self._look_ahead(name, rows())

    def conclude(self, audit: Audit) -> Audit:
        audit = with_history_sorted(audit)
        past, now = self._past, self._now
        flagged = [finding for finding in audit.findings if finding.status == "flagged"]
        alarms = [f for f in flagged if f.code in (DROP, DRIFT) and "period" not in f.at]
        drifted = {(f.at["column"], f.at.get("period")) for f in flagged if f.code == INPUT_DRIFT}
        of_earlier = [f for f in alarms if not self._earlier or "against" not in f.at]
        before, followed = self._earlier or self._reference, self._followed(audit)
        history = History(
            earlier=tuple(EarlierMonth(name, s.source) for name, s in past.earlier.items()),
            unlike=past.unlike,
            later=tuple(self._later),
            reference=past.baseline.record if past.baseline else None,
            version_since=past.version_since,
            repeats=self._repeated(),
            recurrence=self._recurrence,
            followed=followed,
            dropped=tuple(self._dropped(audit)),
            mix=mix_shifts(now, before, of_earlier, self._settings.sizes.rate),
            shifts=tuple(s for s in self._shifts if (s.column, s.period) in drifted),
            drop_sources=tuple(self._drop_sources(audit)),
            sums=now.sums,
        )
        figures = self._by_period(audit, [*alarms, *followed])
        return replace(audit, history=history, estimates=audit.estimates + figures)

    def _against_earlier(self, protected: Collection[str]) -> None:
        now, past = self._now, self._past
        if past.period is None:
            return
        self.measured.comparisons += drops(now, self._earlier, {})
        self.measured.comparisons += Drift(now, self._earlier).of_score({})[1]
        same_version = [snapshot.sums for snapshot in past.consecutive().values()]
        self.measured.comparisons += pooled_gaps(
            now, same_version, self._settings.sizes, protected, self._recurrence.correlation
        )

    def _against_reference(self) -> None:
        now, past = self._now, self._past
        drift = Drift(now, self._reference, self._recurrence.of_scores)
        figures, comparisons = drift.of_score(AGAINST_REFERENCE)
        self.measured.figures += figures
        self._add_inputs(drift, now, {})
        if past.baseline is None:
            return
        reference = past.baseline.record
        if now.cases.outcome is None:
            self._add_estimates(now.cases, _curves(self._reference), {})
        # While the earlier periods are the reference, those tests have been made already.
        if reference.source == "periods" and reference.periods == tuple(past.earlier):
            return
        correlation = self._recurrence.correlation
        comparisons += drops(now, self._reference, AGAINST_REFERENCE, correlation)
        if recent := self._recent(max(reference.periods, default="")):
            comparisons += drops(now, self._reference, AGAINST_REFERENCE, correlation, recent)
        if past.baseline.other_side:  # only calibration holds on each side alone
            comparisons = [
                replace(c, gaps=(), reason=ONE_SIDED)
                if c.code == DROP and METRICS[c.metric].better != "zero"
                else c
                for c in comparisons
            ]
        self.measured.comparisons += comparisons

    def _recent(self, after: str) -> list[PeriodSums]:
        """The periods that make up the last three months with this one, outside the reference."""
        period, snapshots = self._past.period, self._past.consecutive()
        names = period.window(period.in_a_quarter)[:-1] if period else []
        found = (snapshots.get(str(name)) for name in names if str(name) > after)
        return [snapshot.sums for snapshot in found if snapshot and snapshot.sums.has_outcomes]

    def _look_ahead(self, name: str, rows: Scored) -> None:
        """Measures a later period's drift and estimates its performance.

        With no reference yet, the audited period stands in for one.
        """
        if rows.count.sum() < FEWEST_SHOWN or name in self._scored.unlike:
            return
        at: At = {"period": name}
        complete, before = name not in self._scored.incomplete, self._reference or [self._now.sums]
        self._later.append(LaterMonth(name, complete))
        later = watched(folded(rows).rows, rows)
        drift = Drift(later, before, self._recurrence.of_scores, by_group=False)
        figures, comparisons = drift.of_score(at)
        overall = volume(with_fields(rows, groups=())).figures
        self.measured.figures += [*(replace(f, analysis="later", at=at) for f in overall), *figures]
        self.measured.comparisons += comparisons if complete else []
        self._add_inputs(drift, later, at, tested=complete)
        self._add_estimates(rows, _curves(before) or _curves([self._now.sums]), at)

    def _add_inputs(self, drift: Drift, now: Watched, at: At, *, tested: bool = True) -> None:
        figures, comparisons, shifts = drift.of_inputs(at)
        self.measured += Measured(figures, comparisons if tested else [])
        for shift in shifts:
            if shift.kind == "values" and (
                mix := mix_shift(shift.column, now.sums, self._reference, 0)
            ):
                shift = InputShift(mix.column, "label", mix.share, mix.earlier_share, mix.label)
            self._shifts.append(replace(shift, period=at.get("period")))

    def _add_estimates(self, rows: Scored, curves: Sequence[CalibrationCurve], at: At) -> None:
        if curves and isinstance(rows, Decided):
            self.measured.figures += estimated(rows, curves, at)

    def _followed(self, audit: Audit) -> tuple[Followed, ...]:
        """Each finding's state over the periods.

        Where a period has a stored run, the findings are those that its readers were told.
        """
        past = self._past
        if not past.earlier:
            return ()
        told = {name: past.reported.get(name, own) for name, own in past.earlier.items()}
        periods = {name: Reported(s.findings, s.followed) for name, s in told.items()}
        return follow(periods | {str(past.period): Reported(audit.findings)})

    def _dropped(self, audit: Audit) -> Iterator[DroppedCheck]:
        if not self._past.runs:
            return
        last = self._past.runs[max(self._past.runs)].run
        if last.data.has_outcomes and not audit.data.has_outcomes:
            return  # that no outcomes are known is told in its own right
        names = {fold(name): name for name in self._now.inputs}
        yield from dropped_checks(last.findings, audit.findings, lambda c: names.get(fold(c), c))
        if last.settings.require and not self._settings.require:
            yield DroppedCheck("approval", None, NOT_AUDITED)

    def _drop_sources(self, audit: Audit) -> Iterator[DropSource]:
        """Why the figure dropped, for the drop that leads each cause."""
        flagged = {check_key(f): f for f in audit.findings if f.status == "flagged"}
        for cause in (cause for cause in audit.causes if cause.code == DROP):
            drop, cases = flagged[check_key(cause.explains[0])], self._now.cases
            if drop.group:
                cases = cases.take(members_of(cases, drop.group))
            curves = _curves(self._reference if "against" in drop.at else self._earlier)
            if isinstance(cases, Cases) and (source := drop_source(drop, cases, curves)):
                yield source

    def _by_period(self, audit: Audit, named: Sequence[Finding | Followed]) -> list[Figure]:
        """Each period's figures: of all cases, the largest groups, and those that are `named`."""
        past, now = self._past, self._now
        if not past.earlier:
            return []
        largest = sorted(now.sums.groups, key=lambda sums: -sums.cases)[: _LARGEST_GROUPS_KEPT + 1]
        kept = {group_key(entry.group) for entry in (*largest, *named)}
        own = audit.estimates
        if now.cases.outcome is None:
            own = volume(now.cases).figures
        periods = {name: s.figures for name, s in past.earlier.items()} | {str(past.period): own}
        return [
            replace(figure, analysis="history", at={"period": period})
            for period, figures in periods.items()
            for figure in figures
            if figure.analysis == "performance" and not figure.at
            if group_key(figure.group) in kept
        ]

    def _repeated(self) -> str | None:
        def marks(sums: PeriodSums) -> object:
            overall = sums.groups[0]
            firsts = [round(next(iter(overall.of(m).values())), 6) for m in sorted(overall.sums)]
            return sums.edges, overall.bins, firsts, round(overall.of("auc").get("auc", 0), 9)

        for name, snapshot in self._past.earlier.items():
            if self._now.sums.edges and marks(snapshot.sums) == marks(self._now.sums):
                period = self._past.period
                log.warning(
                    "%s gives the same figures as %s. Was the export renewed?", period, name
                )
                return name
        return None


def _curves(periods: Sequence[PeriodSums]) -> list[CalibrationCurve]:
    return [period.curve for period in periods if period.curve]
