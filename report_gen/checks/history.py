"""Which findings are new, which continue, which are gone, and which checks no longer run?"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from report_gen.declarations import CHECKS
from report_gen.results import Finding
from report_gen.results.figures import group_key
from report_gen.results.questions.history import POOLED, Change, DroppedCheck, Followed

NOT_AUDITED = "not-audited"


class Reported(NamedTuple):
    """One period's findings and, from a stored run, what it had followed."""

    findings: Sequence[Finding]
    followed: Sequence[Followed] = ()


class _Open(NamedTuple):
    since: str
    last_seen: str
    finding: Finding


def follow(periods: Mapping[str, Reported]) -> tuple[Followed, ...]:
    """Each finding's state over the periods: new, continuing, no longer seen or resolved.

    `periods` ends with the audited one. A finding stays open until evidence closes it.
    """
    *before, period = periods
    opened: dict[Hashable, _Open] = {}
    for name in before:
        _update(opened, name, periods[name], ())
    checked_before = {f.code for name in before for f in periods[name].findings}
    checked_now = {finding.code for finding in periods[period].findings}
    resolved = _update(opened, period, periods[period], before)
    changes: list[tuple[Change, _Open]] = [
        *((_change(entry, period), entry) for entry in opened.values()),
        *(("resolved", entry) for entry in resolved),
    ]
    return tuple(
        Followed(f.code, f.group, f.at, f.metric, change, since, last_seen)
        for change, (since, last_seen, f) in changes
        if f.code in checked_now and (f.code in checked_before or CHECKS[f.code].nature == "fault")
    )


def dropped_checks(
    then: Iterable[Finding], now: Sequence[Finding], respelt: Callable[[str], str]
) -> list[DroppedCheck]:
    """The checks that ran for all cases, or for some group of a column, and now run for none.

    `respelt` gives today's spelling of a column.
    """
    reasons = {_scope(finding): finding.reason for finding in reversed(now)}
    running = {_scope(finding) for finding in now if _ran(finding)}
    scopes = (_scope(finding) for finding in then if _ran(finding))
    ran = dict.fromkeys((code, column and respelt(column)) for code, column in scopes)
    return [
        DroppedCheck(*scope, reasons.get(scope) or NOT_AUDITED)
        for scope in ran
        if scope not in running
    ]


def _ran(finding: Finding) -> bool:
    """Some findings exist only when they are flagged, or for some periods: they prove nothing."""
    is_occasional = not finding.at.keys().isdisjoint((POOLED, "period", "term"))
    is_combination = len(finding.group) > 1 and CHECKS[finding.code].question != "weak_spots"
    was_tested = finding.status != "not_applicable" and not finding.reason
    return was_tested and not (is_occasional or is_combination)


def _scope(finding: Finding) -> tuple[str, str | None]:
    if CHECKS[finding.code].question == "weak_spots":
        return finding.code, None
    column = finding.at.get("column") or next(iter(finding.group), None)
    return finding.code, None if column is None else str(column)


def _following_key(check: Finding | Followed) -> Hashable:
    """A gap is the same one whether it shows in one period or in several together."""
    at = frozenset(item for item in check.at.items() if item[0] != POOLED)
    return check.code, group_key(check.group), at


def _change(entry: _Open, period: str) -> Change:
    if entry.last_seen < period:
        return "no-longer-seen"
    return "new" if entry.since == period else "continuing"


def _update(
    opened: dict[Hashable, _Open], period: str, reported: Reported, earlier: Sequence[str]
) -> list[_Open]:
    """Opens what this period flags. Closes, and gives back, what it shows to be resolved.

    A pooled finding dates from the first of the `earlier` periods that it takes in.
    """
    continuing = (f for f in reported.followed if f.change == "continuing" and POOLED not in f.at)
    known = {_following_key(f): f.since for f in continuing}
    followed = [f for f in reported.findings if CHECKS[f.code].followed and "bin" not in f.at]
    flagged = {_following_key(f): f for f in followed if f.status == "flagged"}
    for key, finding in flagged.items():
        starts = [period, known.get(key, period), *(opened[key][:1] if key in opened else ())]
        if (pooled := int(finding.at.get(POOLED, 1))) > 1:
            starts += earlier[1 - pooled :][:1]
        opened[key] = _Open(min(starts), period, finding)
    now = {_following_key(finding): finding for finding in followed}
    return [
        opened.pop(key)
        for key, entry in list(opened.items())
        if key not in flagged and key in now and _rules_out(now[key], entry.finding)
    ]


def _rules_out(now: Finding, flagged: Finding) -> bool:
    """Whether a finding's confidence interval excludes the gap last flagged.

    Clear is not enough: a modest gap can turn clear only because there are fewer cases.
    """
    if now.status != "clear" or now.gap is None or flagged.gap is None:
        return False
    size = flagged.gap.size
    return now.gap.high < size if size > 0 else now.gap.low > size
