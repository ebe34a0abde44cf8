"""Earlier months, from the same table or from stored runs, and what changed since them."""

import datetime
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from msgspec.structs import replace

from report_gen.analyses.by_group import by_group
from report_gen.analyses.calibration import calibration
from report_gen.analyses.changes import changes
from report_gen.analyses.mix import mix_shifts
from report_gen.analyses.month_sums import month_sums, watched_tallies
from report_gen.analyses.tallies import Tallies
from report_gen.checks import judge
from report_gen.checks.following import follow
from report_gen.errors import DataError
from report_gen.inputs.period import chosen_month
from report_gen.inputs.text import fold
from report_gen.pipeline.scored import Scored
from report_gen.results import Audit, Comparison, Figure, Finding, Group, GroupIdentity, Ledger
from report_gen.results.figures import group_key
from report_gen.results.history import (
    DRIFT,
    DROP,
    Difference,
    EarlierMonth,
    GroupSums,
    History,
    MonthSums,
    UnlikeMonth,
    months_ending,
)
from report_gen.settings import Settings

LARGEST_GROUPS_KEPT = 30

log = logging.getLogger("report_gen")
Grouped = TypeVar("Grouped", Figure, Finding, GroupSums)


@dataclass(frozen=True)
class Month:
    source: Literal["table", "run"]
    sums: MonthSums
    figures: list[Figure]
    findings: list[Finding]


@dataclass(frozen=True)
class Months:
    """The audited month, measured against those before it and waiting to be judged."""

    period: str
    watched: list[Tallies]
    earlier: dict[str, Month]
    reported: dict[str, list[Finding]]
    """What stored runs found, however long ago."""
    history: History
    comparisons: list[Comparison]


def known_groups(
    earlier: Sequence[Audit], settings: Settings, day: datetime.date
) -> Sequence[GroupIdentity]:
    """The latest bands of each column, and the latest label of each group that was ever seen."""
    month = chosen_month(settings, day)
    known: dict[str, GroupIdentity] = {}
    for run in _before(earlier, str(month)) if month is not None else ():
        for latest in run.data.groups:
            older = known.get(latest.column, latest)
            labels = dict(zip(latest.keys, latest.labels, strict=True))
            if older.edges == latest.edges:
                seen = zip(older.keys, older.labels, strict=True)
                labels |= {key: label for key, label in seen if key not in labels}
            known[latest.column] = replace(
                latest, keys=tuple(labels), labels=tuple(labels.values())
            )
    return tuple(known.values())


def measure_months(scored: Scored, earlier: Sequence[Audit], settings: Settings) -> Months | None:
    """None without a period. Its `comparisons` are judged with all the others."""
    period = scored.ledger.period
    if period is None:
        return None
    runs, window = _before(earlier, period), months_ending(period)
    _refuse_same_file(scored.ledger, runs, settings)
    differences = {_period(run): _difference(run, scored, settings) for run in runs}
    stored = {
        _period(run): _from_run(run, run.history, scored.ledger)
        for run in runs
        if run.history and not differences[_period(run)]
    }
    months = stored | dict(_from_table(scored, stored, settings))
    months = {month: months[month] for month in window if month in months}
    watched = watched_tallies(scored.cases)
    sums = month_sums(watched)
    history = History(
        earlier=tuple(EarlierMonth(name, month.source) for name, month in months.items()),
        unlike=tuple(
            UnlikeMonth(month, difference)
            for month, difference in sorted({**differences, **scored.unlike}.items())
            if difference and month in window and month not in months
        ),
        repeats=_repeated(period, sums, months),
        sums=sums,
    )
    reported = {name: month.findings for name, month in stored.items()}
    comparisons = changes(watched, [month.sums for month in months.values()])
    return Months(period, watched, months, reported, history, comparisons)


def follow_findings(
    months: Months, findings: list[Finding], figures: list[Figure], settings: Settings
) -> tuple[History, list[Figure]]:
    """The finished history, and its figures month by month, given this month's own."""
    history, earlier = months.history, months.earlier
    if not earlier:
        return history, []
    # Where a month was reported, new and continuing mean since what its readers were told.
    found = {name: month.findings for name, month in earlier.items()} | months.reported
    followed = follow(dict(sorted(found.items())) | {months.period: findings})
    before = [month.sums for month in earlier.values()]
    mix = mix_shifts(months.watched, history.sums, before, findings, settings.sizes.rate)
    largest = sorted(history.sums.groups, key=lambda sums: -sums.cases)[: LARGEST_GROUPS_KEPT + 1]
    changed = [f for f in findings if f.code in (DROP, DRIFT) and f.status == "flagged"]
    groups: list[Group] = [{}, *(s.group for s in largest), *(f.group for f in changed)]
    kept = {group_key(group) for group in (*groups, *(f.group for f in followed))}
    by_month = {name: month.figures for name, month in earlier.items()} | {months.period: figures}
    return replace(history, followed=followed, mix=mix), [
        replace(figure, analysis="history", at={"period": period})
        for period, own in by_month.items()
        for figure in own
        if figure.analysis == "performance" and group_key(figure.group) in kept
    ]


def _period(run: Audit) -> str:
    return run.data.period or ""


def _before(runs: Sequence[Audit], period: str) -> list[Audit]:
    return sorted((run for run in runs if "" < _period(run) < period), key=_period)


def _refuse_same_file(ledger: Ledger, runs: Sequence[Audit], settings: Settings) -> None:
    """With a date column, one file rightly serves many months."""
    for run in runs:
        if settings.date is None and run.data.fingerprint == ledger.fingerprint:
            raise DataError(
                f"{ledger.source or 'The table'} is identical to the one audited for "
                f"{run.data.period}, so it cannot be that of {ledger.period}. Renew the export "
                "or, if it holds several months, name its date column with --date."
            )


def _difference(run: Audit, scored: Scored, settings: Settings) -> Difference | None:
    then = run.settings

    def same(first: str | None, second: str | None) -> bool:
        return fold(first or "") == fold(second or "")

    # Left to the default, 1, true and yes are one answer, however an export spells it.
    both_default = then.positive is None and settings.positive is None
    same_yes = both_default or same(run.data.positive, scored.ledger.positive)
    if not same_yes or not same(then.outcome, settings.outcome):
        return "outcome"
    if run.scoring != scored.cases.scoring or not same(then.prediction, settings.prediction):
        return "threshold"
    return None if (then.cluster is None) == (settings.cluster is None) else "cluster"


def _from_run(run: Audit, history: History, ledger: Ledger) -> Month:
    """Its groups take this month's labels. Those of columns no longer audited are dropped."""
    names = {fold(identity.column): identity for identity in ledger.groups}
    renamed = {}
    for then in run.data.groups:
        if now := names.get(fold(then.column)):
            labels = dict(zip(now.keys, now.labels, strict=True))
            for key, label in zip(then.keys, then.labels, strict=True):
                if key in labels or now.edges == then.edges:
                    renamed[then.column, label] = now.column, labels.get(key, label)

    def relabelled(entries: Sequence[Grouped]) -> list[Grouped]:
        return [
            replace(entry, group=dict(renamed[part] for part in entry.group.items()))
            for entry in entries
            if all(part in renamed for part in entry.group.items())
        ]

    figures = [figure for figure in run.estimates if figure.analysis == "performance"]
    sums = replace(history.sums, groups=tuple(relabelled(history.sums.groups)))
    return Month("run", sums, relabelled(figures), relabelled(run.findings))


def _from_table(
    scored: Scored, stored: dict[str, Month], settings: Settings
) -> Iterator[tuple[str, Month]]:
    earlier = scored.earlier
    if earlier is None or earlier.month is None:
        return
    for code, period in enumerate(earlier.month.labels):
        cases = earlier.take(earlier.month.codes == code)
        audited = stored[period].sums.groups[0].cases if period in stored else 0
        # A few late rows, or the tail of a rolling export, must not displace a whole month.
        if not len(cases) or period in scored.unlike or 2 * cases.count.sum() < audited:
            continue
        measured, _ = by_group(cases)
        measured += calibration(cases)
        findings = judge(measured.comparisons, settings.sizes)
        yield period, Month("table", month_sums(watched_tallies(cases)), measured.figures, findings)


def _repeated(period: str, now: MonthSums, months: dict[str, Month]) -> str | None:
    def marks(sums: MonthSums) -> object:
        overall = sums.groups[0]
        return sums.edges, overall.bins, overall.sums["recall"], overall.sums["auc"][:3]

    for name, month in months.items():
        if now.edges and month.sums.edges and marks(month.sums) == marks(now):
            log.warning("%s gives the same figures as %s. Was the export renewed?", period, name)
            return name
    return None
