"""Approval rules are judged on a figure's range, never on its value alone."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from report_gen.checks.ruled_figures import figures_for
from report_gen.checks.waived_causes import accepted_with_causes
from report_gen.declarations import METRICS
from report_gen.results import Audit, Estimate, Figure, FigureIndex, Group
from report_gen.results.questions.approval import (
    Approval,
    GroupResult,
    RuleResult,
    RuleStatus,
    WaiverResult,
    accepts,
    worst,
)
from report_gen.settings.rules import Rule
from report_gen.stats import ratios
from report_gen.stats.ranges import FOUR_TIMES_IN_FIVE, Z
from report_gen.stats.rounding import rounded_up


class _Reading(NamedTuple):
    value: float
    low: float
    high: float


def apply_rules(audit: Audit) -> Approval:
    rules, waivers, findings = audit.settings.require, audit.settings.waive, audit.findings
    index = FigureIndex(audit.estimates)
    current = [waiver for waiver in waivers if audit.date <= waiver.expires]
    explained = [accepted_with_causes(w, audit) if w in current else () for w in waivers]
    used = [w for w in current if any(accepts(w, finding) for finding in findings)]
    used += compress(waivers, explained)
    results = []
    for rule in rules:
        verdicts = _verdicts(rule, figures_for(rule, audit, index))
        status = worst(verdict.status for verdict in verdicts)
        for waiver in (w for w in current if rule in w.rules_among(rules)):
            covered = [v.status != "met" and waiver.covers(v.group) for v in verdicts]
            used += [waiver] * any(covered)
            verdicts = [
                replace(verdict, waived=True) if is_covered else verdict
                for verdict, is_covered in zip(verdicts, covered, strict=True)
            ]
        results.append(RuleResult(rule=rule, status=status, verdicts=tuple(verdicts)))
    return Approval(
        status=worst(result.standing for result in results) if rules else None,
        rules=tuple(results),
        waivers=tuple(
            WaiverResult(
                w, "in_force" if w in used else "unused" if w in current else "expired", keys
            )
            for w, keys in zip(waivers, explained, strict=True)
        ),
    )


def _verdicts(rule: Rule, measured: Sequence[tuple[Figure, int]]) -> list[GroupResult]:
    assert measured, "a rule with no group to judge would pass unseen"
    known = [(figure, cases) for figure, cases in measured if isinstance(figure, Estimate)]
    judged = iter(
        _on_ratios(rule, known) if rule.relative_to else [_on_figure(rule, *one) for one in known]
    )
    return [
        next(judged) if isinstance(figure, Estimate) else _blind(figure.group, cases, figure.reason)
        for figure, cases in measured
    ]


def _blind(group: Group, cases: int, reason: str) -> GroupResult:
    return GroupResult(group=group, status="undecided", cases=cases, reason=reason)


def _on_figure(rule: Rule, figure: Estimate, cases: int) -> GroupResult:
    reading = _reading(figure)
    status = _status(rule, reading)
    return GroupResult(
        group=figure.group,
        status=status,
        cases=cases,
        value=figure.value,
        low=figure.low,
        high=figure.high,
        cases_to_settle=_cases_to_settle(rule, reading, cases) if status == "undecided" else None,
    )


def _reading(figure: Estimate) -> _Reading:
    """A figure with no range describes these cases exactly."""
    if figure.low is None or figure.high is None:
        return _Reading(figure.value, figure.value, figure.value)
    return _Reading(figure.value, figure.low, figure.high)


def _on_ratios(rule: Rule, known: Sequence[tuple[Estimate, int]]) -> list[GroupResult]:
    if len(known) < 2:
        return [_blind(figure.group, cases, "no-other-group") for figure, cases in known]
    values, lows, highs = np.array([_reading(figure) for figure, _ in known]).T
    highest = rule.at_least is not None
    ratio, range_ = (ratios.to_highest if highest else ratios.to_lowest)(values, (lows, highs))
    best = known[int(values.argmax() if highest else values.argmin())][0].group
    to_others = map(_Reading, ratio.tolist(), range_[0].tolist(), range_[1].tolist())
    verdicts = []
    for (figure, cases), reading in zip(known, to_others, strict=True):
        # A group that beats all the others is the best, and its ratio to itself is 1.
        value, low, high = (min(x, 1.0) if highest else max(x, 1.0) for x in reading)
        status = _status(rule, reading)
        settle = _cases_to_settle(rule, reading, cases) if status == "undecided" else None
        verdicts.append(
            GroupResult(
                group=figure.group,
                status=status,
                cases=cases,
                value=value if math.isfinite(value) else None,
                low=low,
                high=high if math.isfinite(high) else None,
                reason=None if math.isfinite(value) else "best-is-zero",
                best=best,
                cases_to_settle=settle,
            )
        )
    return verdicts


def _status(rule: Rule, reading: _Reading) -> RuleStatus:
    floor = -math.inf if rule.at_least is None else rule.at_least
    ceiling = math.inf if rule.at_most is None else rule.at_most
    if floor <= reading.low and reading.high <= ceiling:
        return "met"
    return "not_met" if reading.high < floor or ceiling < reading.low else "undecided"


def _cases_to_settle(rule: Rule, reading: _Reading, cases: int) -> int | None:
    """Enough to settle it four times in five, if the figure holds. None if it is on the limit."""
    in_range = [limit for limit in rule.limits if reading.low <= limit <= reading.high]
    needed = cases * max(_growth(rule, reading, limit) for limit in in_range)
    return rounded_up(needed) if math.isfinite(needed) else None


def _growth(rule: Rule, reading: _Reading, limit: float) -> float:
    """How many times today's cases. Ranges narrow with the root of that."""
    value, end = reading.value, reading.high if limit > reading.value else reading.low
    if math.isclose(value, limit, abs_tol=1e-9):
        return math.inf
    if rule.relative_to:
        value, end, limit = (1 - 1 / (1 + ratio) for ratio in (value, end, limit))
    elif METRICS[rule.metric].bounds != (0, 1):
        return ((1 + FOUR_TIMES_IN_FIVE / Z) * (value - end) / (value - limit)) ** 2
    # A share varies less near 0 and 1, and a ratio does too once it is written as a share.
    at_value, at_end, at_limit = (math.sqrt(x * (1 - x)) for x in (value, end, limit))
    spread = (at_limit + at_value * FOUR_TIMES_IN_FIVE / Z) / (at_end or at_limit or at_value)
    return max(spread * abs((value - end) / (value - limit)), 1) ** 2
