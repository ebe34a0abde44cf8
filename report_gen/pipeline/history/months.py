"""Earlier months, from the same table or from stored runs, and what changed since them."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from report_gen.analyses.calibration import calibration
from report_gen.analyses.groups import by_group
from report_gen.analyses.history.changes import changes
from report_gen.analyses.history.group_mix import mix_shifts
from report_gen.analyses.history.month_sums import month_sums, watched_tallies
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.checks import judge
from report_gen.checks.history import follow
from report_gen.declarations.history import DRIFT, DROP
from report_gen.pipeline.history.stored_months import (
    Month,
    difference_of,
    from_run,
    period_of,
    refuse_same_file,
    runs_before,
)
from report_gen.pipeline.scored import AuditInput
from report_gen.results import Audit, Comparison, Figure, Finding, Group
from report_gen.results.figures import group_key
from report_gen.results.history import EarlierMonth, History, MonthSums, UnlikeMonth, months_ending
from report_gen.settings import Settings

LARGEST_GROUPS_KEPT = 30

log = logging.getLogger("report_gen")


@dataclass(frozen=True)
class Months:
    """The audited month, measured against those before it and waiting to be judged."""

    period: str
    watched: list[BinaryTallies]
    earlier: dict[str, Month]
    reported: dict[str, list[Finding]]
    """What stored runs found, however long ago."""
    history: History
    comparisons: list[Comparison]


def measure_months(
    scored: AuditInput, earlier: Sequence[Audit], settings: Settings
) -> Months | None:
    """None without a period. Its `comparisons` are judged with all the others."""
    period = scored.ledger.period
    if period is None:
        return None
    runs, window = runs_before(earlier, period), months_ending(period)
    refuse_same_file(scored.ledger, runs, settings)
    differences = {period_of(run): difference_of(run, scored, settings) for run in runs}
    stored = {
        period_of(run): from_run(run, run.history, scored.ledger)
        for run in runs
        if run.history and not differences[period_of(run)]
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


def _from_table(
    scored: AuditInput, stored: dict[str, Month], settings: Settings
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
