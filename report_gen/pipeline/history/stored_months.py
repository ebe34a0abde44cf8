"""Runs of earlier months: which are alike enough to compare, and under which labels."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from msgspec.structs import replace

from report_gen.errors import DataError
from report_gen.inputs.clean.period import chosen_month
from report_gen.inputs.parse.text import fold
from report_gen.pipeline.scored import AuditInput
from report_gen.results import Audit, Figure, Finding, GroupIdentity, Ledger
from report_gen.results.history import (
    Difference,
    GroupSums,
    History,
    MonthSums,
)
from report_gen.settings import Settings

Grouped = TypeVar("Grouped", Figure, Finding, GroupSums)


@dataclass(frozen=True)
class Month:
    source: Literal["table", "run"]
    sums: MonthSums
    figures: list[Figure]
    findings: list[Finding]


def known_groups(
    earlier: Sequence[Audit], settings: Settings, day: datetime.date
) -> Sequence[GroupIdentity]:
    """The latest bands of each column, and the latest label of each group that was ever seen."""
    month = chosen_month(settings, day)
    known: dict[str, GroupIdentity] = {}
    for run in runs_before(earlier, str(month)) if month is not None else ():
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


def period_of(run: Audit) -> str:
    return run.data.period or ""


def runs_before(runs: Sequence[Audit], period: str) -> list[Audit]:
    return sorted((run for run in runs if "" < period_of(run) < period), key=period_of)


def refuse_same_file(ledger: Ledger, runs: Sequence[Audit], settings: Settings) -> None:
    """With a date column, one file rightly serves many months."""
    for run in runs:
        if settings.date is None and run.data.fingerprint == ledger.fingerprint:
            raise DataError(
                f"{ledger.source or 'The table'} is identical to the one audited for "
                f"{run.data.period}, so it cannot be that of {ledger.period}. Renew the export "
                "or, if it holds several months, name its date column with --date."
            )


def difference_of(run: Audit, scored: AuditInput, settings: Settings) -> Difference | None:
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


def from_run(run: Audit, history: History, ledger: Ledger) -> Month:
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
