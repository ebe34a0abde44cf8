"""Sorts the findings that span periods into causes, so that one change is named once.

The strongest finding names a group. What that group's own gap would produce in all cases, or in
a group of another column, is explained by it; the rest is sorted again.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from report_gen.declarations import CHECKS
from report_gen.declarations.history import DRIFT, DROP, STABILITY
from report_gen.results import Audit, FigureIndex, Finding, Group
from report_gen.results.figures import group_key
from report_gen.results.findings import check_key, harm_of, is_over_months
from report_gen.results.questions.causes import Cause
from report_gen.results.questions.history import POOLED
from report_gen.results.sorting_causes import (
    cause_of,
    direction_of,
    explaining,
    in_report_order,
    sort_into_causes,
)

_MOST_NAMED = 2
_SURE = 0.005
_TRADED = "recall", "false_positive_rate"
"""Higher or lower scores buy one of these with the other."""
_EXPLAINS_FROM = 0.4
"""The part of a gap that another group must account for. Flagged gaps are overstated by chance."""


def with_history_sorted(audit: Audit) -> Audit:
    """The audit, with its findings over periods sorted into causes.

    Also drops each pooled finding that is not flagged, or that this period flags alone, and each
    change that only echoes a bad spell that is over.
    """
    alone = {(f.code, group_key(f.group)) for f in audit.findings if _is_flagged(f) and not f.at}
    findings = [
        f
        for f in audit.findings
        if not _is_pooled_gap(f) or (_is_flagged(f) and (f.code, group_key(f.group)) not in alone)
    ]
    origins = _Origins(audit)
    changed = [f for f in findings if f.code in (DROP, DRIFT) and f.gap and "period" not in f.at]
    echoes = {id(f) for f in changed if _is_flagged(f) and _is_an_echo(f, changed, origins)}
    findings = [finding for finding in findings if id(finding) not in echoes]
    own = [finding for finding in findings if is_over_months(finding) and _is_flagged(finding)]
    causes, orphans = _without_lost_faults(audit.causes, findings)
    pooled = [*filter(_is_pooled_gap, own), *orphans]
    causes = _with_pooled(list(_without_history(causes)), pooled, origins, audit)
    causes += _changes([f for f in own if not _is_pooled_gap(f)], origins)
    ordered = in_report_order(causes, findings, audit.protected)
    # A drop comes before any drift, whatever their sizes.
    changes = iter(sorted(filter(_is_plain_change, ordered), key=lambda cause: cause.code != DROP))
    ordered = tuple(next(changes) if _is_plain_change(cause) else cause for cause in ordered)
    return replace(audit, findings=findings, causes=ordered)


class _Origins:
    def __init__(self, audit: Audit) -> None:
        self._sizes = FigureIndex(figure for figure in audit.estimates if figure.metric == "cases")
        self._tested = {check_key(finding): finding for finding in audit.findings if finding.gap}

    def same_check(self, finding: Finding, group: Group) -> Finding | None:
        found = self._tested.get(check_key(replace(finding, group=group)))
        if found is None and _is_pooled_gap(finding):
            return self._tested.get(check_key(replace(finding, group=group, at={})))
        return found

    def explains(self, origin: Group, finding: Finding) -> bool:
        if origin == finding.group:
            return True
        source, gap = self.same_check(finding, origin), finding.gap
        if source is None or source.gap is None or gap is None:
            return False
        expected = source.gap.size * self._share_in(origin, finding.group)
        if finding.metric == STABILITY and origin:  # the index does not dilute in proportion
            return expected > 0 and source.gap.size > gap.size
        if finding.metric == STABILITY and _strength(source) >= _strength(finding):
            return True  # one shift of all scores gives each group an index of its own
        return expected / gap.size >= _EXPLAINS_FROM or gap.low <= expected <= gap.high

    def _share_in(self, origin: Group, group: Group) -> float:
        """Of the cases of `group`. Where the two were not crossed, that of all cases."""
        if any(group.get(column, label) != label for column, label in origin.items()):
            return 0
        both, own = self._size(origin | group), self._size(group)
        return both / own if both and own else self._size(origin) / max(self._size({}), 1)

    def _size(self, group: Group) -> float:
        index = self._sizes
        found = index.estimate("cases", group) or index.estimate("cases", group, "selection")
        return found.value if found else 0


def _is_an_echo(finding: Finding, changed: Sequence[Finding], origins: _Origins) -> bool:
    """Whether a change shows only because the periods before this one were off the reference."""
    own = [f for f in changed if (f.code, f.group) == (finding.code, finding.group)]
    single = (f for f in own if "against" in f.at and POOLED not in f.at)
    now = next((f for f in single if f.metric == finding.metric), None)
    if now is None or _is_flagged(now) or now.cases_to_settle:
        return False
    if POOLED in finding.at:
        # A pooled test that the latest periods contradict keeps its gap, with a p of 1.
        over = (f for f in changed if f.at == finding.at and f.gap and f.gap.p == 1)
        return any(_harm(f) >= 1 and origins.explains(f.group, finding) for f in over)
    if _harm(now) >= 1:
        return False
    if finding.code == DRIFT:
        return True
    # A gain that is lost again is a real drop, unless it had been bought with another figure.
    others = (f for f in own if "against" not in f.at and f.gap and f.gap.p < _SURE)
    return finding.metric in _TRADED and any(f.metric in _TRADED and _harm(f) <= -1 for f in others)


def _harm(finding: Finding) -> float:
    """Its gap for the worse, in sizes that matter."""
    if finding.gap is None or not finding.size_that_matters:
        return 0
    return harm_of(finding.metric, finding.gap.size) / finding.size_that_matters


def _is_plain_change(cause: Cause) -> bool:
    return cause.nature == "change" and not cause.protected


def _is_flagged(finding: Finding) -> bool:
    return finding.status == "flagged"


def _is_pooled_gap(finding: Finding) -> bool:
    return POOLED in finding.at and CHECKS[finding.code].question != "history"


def _strength(finding: Finding) -> float:
    """About its z, which unlike its p does not round to zero."""
    if (gap := finding.gap) is None:
        return 0
    if finding.metric == STABILITY:
        return math.sqrt(gap.size * gap.n / 2)
    return 4 * abs(gap.size) / max(gap.high - gap.low, 1e-12)


def _without_lost_faults(
    causes: Sequence[Cause], findings: Sequence[Finding]
) -> tuple[list[Cause], list[Finding]]:
    """The causes less the faults whose leading finding was dropped, and those faults' symptoms."""
    known = {check_key(finding): finding for finding in findings}
    lost = [c for c in causes if c.nature == "fault" and check_key(c.explains[0]) not in known]
    symptoms = (key for cause in lost for key in cause.explains if not is_over_months(key))
    return [c for c in causes if c not in lost], [known[check_key(key)] for key in symptoms]


def _without_history(causes: Sequence[Cause]) -> Iterator[Cause]:
    for cause in causes:
        if keys := tuple(key for key in cause.explains if not is_over_months(key)):
            group = cause.group if keys[0] == cause.explains[0] else keys[0].group
            yield replace(cause, explains=keys, code=keys[0].code, group=group)


def _with_pooled(
    causes: list[Cause], pooled: Sequence[Finding], origins: _Origins, audit: Audit
) -> list[Cause]:
    """A pooled gap joins the fault that explains it, or else the cause of its own nature."""
    others = []
    for finding in sorted(pooled, key=lambda f: (CHECKS[f.code].nature != "fault", -_strength(f))):
        is_fault = CHECKS[finding.code].nature == "fault"
        # A group's test is against the other groups, so a fault in all cases does not explain it.
        faults = (
            place
            for place, cause in enumerate(causes)
            if cause.nature == "fault" and (cause.group or not finding.group)
            if origins.explains(cause.group, finding)
        )
        if (place := next(faults, None)) is not None:
            causes[place] = explaining(causes[place], [finding])
        elif is_fault:
            causes.append(cause_of("fault", [finding], direction_of(finding)))
        else:
            others.append(finding)
    for new in sort_into_causes(others, audit.scoring.kind, audit.protected, audit.settings.yes_is):
        alike = (i for i, cause in enumerate(causes) if _is_alike(cause, new))
        if (place := next(alike, None)) is None:
            causes.append(new)
        else:
            causes[place] = replace(causes[place], explains=causes[place].explains + new.explains)
    return causes


def _is_alike(cause: Cause, new: Cause) -> bool:
    if (cause.nature, cause.protected) != (new.nature, new.protected):
        return False
    is_of_groups = CHECKS[cause.code].question == CHECKS[new.code].question
    return is_of_groups and (not new.protected or cause.group.keys() == new.group.keys())


def _changes(flagged: Sequence[Finding], origins: _Origins) -> list[Cause]:
    """Drift in the inputs, or in a later period, goes with the change over all cases."""
    left = [f for f in flagged if f.code in (DROP, DRIFT) and "period" not in f.at]
    rest = [f for f in flagged if f.code not in (DROP, DRIFT) or "period" in f.at]
    changes: list[list[Finding]] = []
    while left:
        strongest = max(left, key=_strength)
        overall = origins.same_check(strongest, {})
        origin = {} if overall and _strength(overall) >= _strength(strongest) else strongest.group
        explained = [f for f in left if f is strongest or origins.explains(origin, f)]
        taken = set(map(id, explained))
        left = [finding for finding in left if id(finding) not in taken]
        lead = origin if any(f.group == origin for f in explained) else strongest.group
        changes.append(sorted(explained, key=lambda f: (f.group != lead, *_telling(f))))
    changes = _by_column(changes)
    if rest:
        host = next((found for found in changes if not found[0].group), None)
        if host is None:
            changes.append(host := [])
        host += sorted(rest, key=lambda f: ("period" in f.at, f.code != DRIFT, -_strength(f)))
    return [cause_of("change", findings) for findings in changes]


def _by_column(changes: list[list[Finding]]) -> list[list[Finding]]:
    """Where many groups of one column change, each in its own way, that is one fact."""
    together: dict[tuple[str, ...], list[list[Finding]]] = defaultdict(list)
    for findings in sorted(changes, key=lambda findings: findings[0].code != DROP):
        together[tuple(findings[0].group)].append(findings)
    return [
        findings
        for columns, alike in together.items()
        for findings in (
            [list(chain(*alike))] if len(alike) > (_MOST_NAMED if columns else 1) else alike
        )
    ]


def _telling(finding: Finding) -> tuple[bool, bool, bool, float]:
    """A drop before a drift, the reference first, one period before several, the strongest."""
    at = finding.at
    return finding.code != DROP, "against" not in at, POOLED in at, -_strength(finding)
