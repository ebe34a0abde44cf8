"""Sort every flagged finding into exactly one cause, and the causes into the report's order.

Nothing here knows the kind of outcome. What the cases themselves show comes in as a `Diagnosis`.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from report_gen.declarations import CHECKS, METRICS, ScoreKind
from report_gen.declarations.kinds import Nature
from report_gen.results.figures import Group, group_key
from report_gen.results.findings import Finding, check_key
from report_gen.results.questions.causes import Cause, Direction, FindingKey
from report_gen.results.questions.history import POOLED

_ORDER: tuple[Nature, ...] = ("fault", "change", "unexplained", "trade-off", "limit")
_HARMS = {"bad": "false-positive-gap", "good": "recall-gap"}
"""The gap that harms people, given what a yes is."""
BLIND_SLOPE = 0.3
"""Outcomes bear out less than this share of the differences between such scores."""
_SYMPTOMS: dict[Direction | None, str] = {"too_high": "false-positive-gap", "too_low": "recall-gap"}


@dataclass(frozen=True)
class Diagnosis:
    """What fitting the cases showed. Findings are named by `check_key`."""

    faults: Sequence[Cause] = ()
    """Each with the flagged findings that it explains. No finding is in two."""
    natures: Mapping[Hashable, Nature] = field(default_factory=dict)
    """Other findings whose nature is not the one that their check declares."""


def sort_into_causes(
    findings: Iterable[Finding],
    kind: ScoreKind,
    protected: Collection[str] = (),
    yes_is: str | None = None,
    diagnosis: Diagnosis | None = None,
) -> tuple[Cause, ...]:
    """The causes of the flagged findings, in the report's order.

    Without a `diagnosis`, the causes come from the findings alone.
    """
    flagged = [finding for finding in findings if finding.status == "flagged"]
    faults = list(diagnosis.faults) if diagnosis else []
    taken = {check_key(key) for fault in faults for key in fault.explains}
    left: dict[Nature, list[Finding]] = defaultdict(list)
    for finding in sorted(flagged, key=_breadth):
        if (key := check_key(finding)) not in taken:
            declared = _declared_nature(finding, kind)
            left[diagnosis.natures.get(key, declared) if diagnosis else declared].append(finding)
    fitted = len(faults)
    for finding in left["fault"]:
        _add_to_faults(faults, finding)
    unfitted = faults[fitted:]
    left["trade-off"] = [f for f in left["trade-off"] if not _add_as_symptom(unfitted, f)]
    causes = [*_with_their_parts([*faults[:fitted], *unfitted], flagged), *_changes(left["change"])]
    for nature in ("unexplained", "trade-off", "limit"):
        causes += _shared(nature, left[nature], protected, _HARMS.get(yes_is or ""))
    return in_report_order(causes, flagged, protected)


def in_report_order(
    causes: Iterable[Cause], findings: Iterable[Finding], protected: Collection[str]
) -> tuple[Cause, ...]:
    """Marks the causes on protected columns, which come first. Then by nature and by cases harmed.

    The protected gap that harms the most cases leads, whatever its nature.
    """
    harm = {check_key(f): _harm(f) for f in findings if f.status == "flagged"}

    def harmed(cause: Cause) -> float:
        return harm[check_key(cause.explains[0])]

    def place(cause: Cause) -> tuple[bool, bool, int, float]:
        rank = -1 if cause is gravest else _ORDER.index(cause.nature)
        return not cause.protected, not _is_of_this_model(cause.code), rank, -harmed(cause)

    marked = [replace(cause, protected=_is_protected(cause, protected)) for cause in causes]
    gaps = [cause for cause in marked if cause.protected and cause.nature != "limit"]
    gravest = max(gaps, key=harmed, default=None)
    return tuple(sorted(marked, key=place))


def cause_of(
    nature: Nature, findings: Sequence[Finding], direction: Direction | None = None
) -> Cause:
    """A cause that the first of `findings` tells."""
    lead, keys = findings[0], tuple(map(_key_of, findings))
    return Cause(
        nature=nature, code=lead.code, group=lead.group, explains=keys, direction=direction
    )


def explaining(cause: Cause, findings: Iterable[Finding]) -> Cause:
    """The cause, with these findings added to what it explains."""
    return replace(cause, explains=(*cause.explains, *map(_key_of, findings)))


def _key_of(finding: Finding) -> FindingKey:
    return FindingKey(finding.code, finding.group, finding.at)


def _breadth(finding: Finding) -> tuple[bool, int, bool, float]:
    """A sort key: this period's findings first, the widest before those they may contain."""
    return POOLED in finding.at, len(finding.group), bool(finding.at), -_harm(finding)


def _harm(finding: Finding) -> float:
    return finding.cases_harmed or 0.0


def _declared_nature(finding: Finding, kind: ScoreKind) -> Nature:
    nature = CHECKS[finding.code].nature
    has_no_scores = kind in ("decision", "class")
    return "unexplained" if has_no_scores and nature in ("trade-off", "limit") else nature


def _is_of_this_model(code: str) -> bool:
    return CHECKS[code].question != "challenger"


def _is_protected(cause: Cause, protected: Collection[str]) -> bool:
    """A change that holds for all cases is no gap between groups, whichever of them show it."""
    keys = cause.explains[:1] if cause.nature == "change" else cause.explains
    return any(_is_of_this_model(k.code) and not k.group.keys().isdisjoint(protected) for k in keys)


def direction_of(finding: Finding) -> Direction | None:
    if finding.gap is None:
        return None
    above = finding.gap.size > 0
    if "bin" in finding.at:
        return "uneven"
    if finding.metric == "auc":
        return "ranking"
    if finding.metric == "calibration_slope":
        return "too_timid" if above else "too_sure"
    if METRICS[finding.metric].better != "zero":
        return None
    # A same-score gap is the outcome less its expectation; every other is the reverse.
    return "too_high" if above != (finding.code == "same-score-gap") else "too_low"


def _add_to_faults(faults: list[Cause], finding: Finding) -> None:
    """Adds a finding to the fault of its group or of a wider, like one, or starts a new fault."""
    direction = direction_of(finding)
    for place, fault in enumerate(faults):
        is_alike = fault.direction == direction and CHECKS[finding.code].question != "weak_spots"
        is_inside = bool(fault.group) and group_key(fault.group) < group_key(finding.group)
        if fault.group == finding.group or (is_inside and is_alike):
            faults[place] = explaining(fault, [finding])
            return
    faults.append(cause_of("fault", [finding], direction))


def _add_as_symptom(faults: list[Cause], finding: Finding) -> bool:
    """Adds a gap to an unfitted fault that would cause it. Returns whether there was one."""
    for place, fault in enumerate(faults):
        is_inside = bool(fault.group) and group_key(fault.group) <= group_key(finding.group)
        if is_inside and _SYMPTOMS.get(fault.direction) == finding.code:
            faults[place] = explaining(fault, [finding])
            return True
    return False


def _with_their_parts(faults: Sequence[Cause], flagged: Sequence[Finding]) -> list[Cause]:
    """A group whose scores mean little takes the faults of its combinations.

    Whatever else sets the risk then shows within that group, as the scores no longer carry it.
    """
    blind = [
        group_key(f.group)
        for f in flagged
        if len(f.group) == 1
        and f.metric == "calibration_slope"
        and f.gap
        and f.gap.value < BLIND_SLOPE
    ]
    causes = dict(enumerate(faults))
    hosts = {n: key for n, fault in causes.items() if (key := group_key(fault.group)) in blind}
    for n, part in enumerate(faults):
        host = next((h for h in hosts if hosts[h] < group_key(part.group)), None)
        if host is not None:
            explains = causes[host].explains + causes.pop(n).explains
            causes[host] = replace(causes[host], explains=explains)
    return list(causes.values())


def _changes(findings: Sequence[Finding]) -> list[Cause]:
    """A change that holds for all cases is one cause, however many groups show it."""
    overall = {finding.code for finding in findings if not finding.group}
    together: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        group: Group = {} if finding.code in overall else finding.group
        together[finding.code, group_key(group)].append(finding)
    return [cause_of("change", alike) for alike in together.values()]


def _shared(
    nature: Nature, findings: Sequence[Finding], protected: Collection[str], harmful: str | None
) -> list[Cause]:
    """One cause for each protected column, and one for all the other columns."""
    weight: dict[str, float] = defaultdict(float)
    for finding in findings:
        for column in finding.group:
            # Squared gaps, so that a column that is merely related to the true one weighs less.
            size = abs(finding.gap.size) if finding.gap and len(finding.group) == 1 else 0
            weight[column] += _harm(finding) * size
    together: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        is_own = _is_of_this_model(finding.code)
        columns = [column for column in finding.group if column in protected and is_own]
        together[is_own, max(columns, key=weight.__getitem__, default=None)].append(finding)

    def telling(finding: Finding) -> tuple[bool, int, float, bool, float, float]:
        column = max((weight[column] for column in finding.group), default=0)
        is_aside = CHECKS[finding.code].question == "abstention" or POOLED in finding.at
        is_harmless = finding.code != harmful
        return is_aside, len(finding.group), -column, is_harmless, finding.p, -_harm(finding)

    return [cause_of(nature, sorted(alike, key=telling)) for alike in together.values()]
