"""Which findings are new, which continue, and which are gone?"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from report_gen.declarations import CHECKS
from report_gen.results import Finding
from report_gen.results.findings import check_key
from report_gen.results.history import Change, Followed, months_ending


class _Open(NamedTuple):
    since: str
    last_seen: str
    finding: Finding


def follow(months: Mapping[str, Sequence[Finding]]) -> tuple[Followed, ...]:
    """`months` ends with the audited one. A finding stays open until evidence closes it."""
    *before, period = months
    opened: dict[object, _Open] = {}
    for month in before:
        _update(opened, month, months[month])
    checked_before = {finding.code for month in before for finding in months[month]}
    checked_now = {finding.code for finding in months[period]}
    resolved = _update(opened, period, months[period])
    changes: list[tuple[Change, _Open]] = [
        *((_change(entry, period), entry) for entry in opened.values()),
        *(("resolved", entry) for entry in resolved),
    ]
    oldest = months_ending(period)[0]
    return tuple(
        Followed(f.code, f.group, f.at, f.metric, change, since, last_seen)
        for change, (since, last_seen, f) in changes
        if last_seen >= oldest and f.code in checked_before & checked_now
    )


def _change(entry: _Open, period: str) -> Change:
    if entry.last_seen < period:
        return "no-longer-seen"
    return "new" if entry.since == period else "continuing"


def _update(opened: dict[object, _Open], period: str, findings: Sequence[Finding]) -> list[_Open]:
    """Opens what this month flags. Closes, and gives back, what it shows to be resolved."""
    resolved = []
    for finding in findings:
        if not CHECKS[finding.code].followed or "bin" in finding.at:  # bins move monthly
            continue
        key = check_key(finding)
        entry = opened.get(key)
        if finding.status == "flagged":
            opened[key] = _Open(entry.since if entry else period, period, finding)
        elif entry and _rules_out(finding, entry.finding):
            resolved.append(opened.pop(key))
    return resolved


def _rules_out(now: Finding, flagged: Finding) -> bool:
    """Clear is not enough: a modest gap can turn clear only because there are fewer cases."""
    if now.status != "clear" or now.gap is None or flagged.gap is None:
        return False
    size = flagged.gap.size
    return now.gap.high < size if size > 0 else now.gap.low > size
