"""The result of the approval rules."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from report_gen.results.figures import Group
from report_gen.results.findings import Finding, check_key
from report_gen.results.questions.causes import FindingKey
from report_gen.settings import Rule, Waiver

RuleStatus = Literal["met", "not_met", "undecided"]
_EXIT_CODES: dict[RuleStatus | None, int] = {"not_met": 4, "undecided": 5}


class GroupResult(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One rule in one group. With no `value`, `reason` says why. A ratio may have no `high`."""

    group: Group
    status: RuleStatus
    cases: int
    value: int | float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    best: Group | None = None
    """For a ratio, the group that it is taken to."""
    cases_to_settle: int | None = None
    """Undecided: about how many cases in this group would settle it, if the figure holds."""
    waived: bool = False


class RuleResult(msgspec.Struct, frozen=True, kw_only=True):
    """`status` is what the data says, whatever is waived."""

    rule: Rule
    status: RuleStatus
    verdicts: tuple[GroupResult, ...]

    @property
    def standing(self) -> RuleStatus:
        """The status with waivers allowed for."""
        return worst(verdict.status for verdict in self.verdicts if not verdict.waived)


class WaiverResult(msgspec.Struct, frozen=True):
    """`unused`: it has not expired, but nothing that it covers falls short."""

    waiver: Waiver
    status: Literal["in_force", "expired", "unused"]
    explained: tuple[FindingKey, ...] = ()
    """The findings of the causes that it accepts."""


class Approval(msgspec.Struct, frozen=True, kw_only=True):
    """`status` allows for waivers, and is null where there are no rules."""

    status: RuleStatus | None
    rules: tuple[RuleResult, ...]
    waivers: tuple[WaiverResult, ...]

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.status, 0)

    def waiver_of(self, finding: Finding) -> Waiver | None:
        for result in self.waivers:
            is_explained = check_key(finding) in map(check_key, result.explained)
            if result.status == "in_force" and (is_explained or accepts(result.waiver, finding)):
                return result.waiver
        return None


def accepts(waiver: Waiver, finding: Finding) -> bool:
    flagged = finding.status == "flagged"
    return flagged and waiver.finding == finding.code and waiver.covers(finding.group)


def worst(outcomes: Iterable[RuleStatus]) -> RuleStatus:
    found = set(outcomes)
    return "not_met" if "not_met" in found else "undecided" if "undecided" in found else "met"
