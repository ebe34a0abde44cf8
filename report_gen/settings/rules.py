"""Approval rules and waivers."""

import datetime
import difflib
import math
from collections.abc import Collection, Mapping
from typing import Annotated, Literal

from msgspec import Meta

from report_gen.declarations import CHECKS, METRICS
from report_gen.declarations.kinds import Nature
from report_gen.settings.toml_table import TomlTable

RULE_METRICS = tuple(key for key, metric in METRICS.items() if metric.ruled_in)


class Rule(TomlTable, frozen=True):
    """A limit on one metric, for all cases together or for `each` group of a column or a pair."""

    metric: str
    at_least: float | None = None
    at_most: float | None = None
    each: str | Annotated[tuple[str, ...], Meta(min_length=1, max_length=2)] | None = None
    relative_to: Literal["best"] | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        _check_known("metric", self.metric, RULE_METRICS)
        if not self.limits:
            raise ValueError(f"the rule on {self.metric} needs at_least or at_most")
        if not all(map(math.isfinite, self.limits)):
            raise ValueError(f"a limit on {self.metric} must be a finite number")
        if self.limits != sorted(self.limits):
            raise ValueError(f"nothing is at least {self.at_least:g} and at most {self.at_most:g}")
        if len(set(self.columns)) < len(self.columns):
            raise ValueError("each names one column twice")
        if self.metric.endswith("impact_ratio"):
            self._check_impact_ratio()
        if self.relative_to:
            self._check_ratio()
        else:
            self._check_scale()

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.each,) if isinstance(self.each, str) else self.each or ()

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.at_least, self.at_most) if limit is not None]

    def _check_scale(self) -> None:
        low, high = METRICS[self.metric].bounds
        for limit in self.limits:
            if not low <= limit <= high:
                scale = f"lies between {low:g} and {high:g}" if high == 1 else "is never negative"
                hint = f". For {limit:g}%, write {limit / 100:g}" if 1 < abs(limit) <= 100 else ""
                raise ValueError(
                    f"{self.metric} {scale}, so {limit:g} cannot be its limit"
                    + (hint if high == 1 else "")
                )

    def _check_impact_ratio(self) -> None:
        if not self.each:
            raise ValueError(f"{self.metric} needs each, the column whose groups are compared")
        if (self.at_least or 0) > 1:
            raise ValueError(f"{self.metric} is 1 for the highest group. For 80%, write 0.8")

    def _check_ratio(self) -> None:
        if not self.each:
            raise ValueError("relative_to needs each, the column whose groups are compared")
        if METRICS[self.metric].bounds != (0, 1):
            raise ValueError(f"{self.metric} has no meaningful ratio. Leave relative_to out")
        better = METRICS[self.metric].better
        to_highest = self.at_most is None and 0 < self.limits[0] <= 1 and better != "lower"
        to_lowest = self.at_least is None and self.limits[0] >= 1 and better != "higher"
        if not (to_highest or to_lowest):
            forms = {
                "higher": "at_least, between 0 and 1, such as 0.8",
                "lower": "at_most, of 1 or more, such as 1.25",
            }
            accepted = forms.get(better or "", ", or else ".join(forms.values()))
            raise ValueError(f"{self.metric} relative to the best group takes {accepted}")


class Waiver(TomlTable, frozen=True):
    """Accepts a rule, a finding or a cause through the day `expires`. No `group` means any."""

    reason: str
    by: str
    expires: datetime.date
    rule: str | None = None
    finding: str | None = None
    cause: Nature | None = None
    group: dict[str, str] | None = None

    def __post_init__(self) -> None:
        if not (self.reason.strip() and self.by.strip()):
            raise ValueError("a waiver needs a reason, and in by the name of who accepts it")
        if [self.rule, self.finding, self.cause].count(None) != 2:
            raise ValueError(
                "a waiver takes either rule (its name or metric), finding (a code) "
                "or cause (a nature, such as trade-off)"
            )
        if self.finding is not None:
            _check_known("finding", self.finding, CHECKS)

    def covers(self, group: Mapping[str, str]) -> bool:
        return self.group is None or self.group == group

    def rules_among(self, rules: Collection[Rule]) -> list[Rule]:
        """The rules it could mean: by name, or else by metric and the column of its group."""
        if self.rule is None:
            return []
        return [rule for rule in rules if rule.name == self.rule] or [
            rule
            for rule in rules
            if rule.metric == self.rule and (not self.group or set(rule.columns) == set(self.group))
        ]


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        nearest = difflib.get_close_matches(name.lower(), known, n=1)
        remedy = f"The nearest is {nearest[0]!r}" if nearest else f"Use {', '.join(known)}"
        raise ValueError(f"there is no {kind} {name!r}. {remedy}")
