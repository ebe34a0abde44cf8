"""What the options for cut-offs would cost. Their figures are in the `thresholds` analysis."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeVar

import msgspec

from report_gen.results.figures import At
from report_gen.results.findings import Finding
from report_gen.settings import Settings

if TYPE_CHECKING:
    from numpy.typing import NDArray

AnyCounts = TypeVar("AnyCounts", float, "NDArray[Any]")
CutOffRule = Literal[
    "current",
    "observed",
    "assured",
    "as_many_yeses",
    "earns_most",
    "even",
    "half_false_positives",
    "half_false_negatives",
]
FEWEST_TO_SET = 10
"""The positives behind a threshold, or the cases behind the bar of a class or a group."""
GAPS = ("recall-gap", "false-positive-gap")
"""The checks whose faults a cut-off can move."""
HALVING: dict[str, CutOffRule] = {
    "recall-gap": "half_false_negatives",
    "false-positive-gap": "half_false_positives",
}
"""For each of those gaps, the shared cut-off that halves its kind of mistake."""


class Budget(NamedTuple):
    """`--top`: a share of the cases, or a number of them."""

    share: float | None = None
    cases: int | None = None

    @classmethod
    def parse(cls, top: str) -> Self:
        return cls(share=float(top[:-1]) / 100) if top.endswith("%") else cls(cases=int(top))

    def of(self, total: float) -> float:
        return self.cases or total * (self.share or 0)


class CutOffs(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    earnings: tuple[tuple[float, float], ...] = ()
    """Yeses in all and what they earn, as one shared cut-off lets more cases through."""
    positives_to_assure: int | None = None
    """The fewest positives that give an `assured` cut-off. No number assures a recall of 1."""


def rule_at(rule: CutOffRule, column: str | None = None) -> At:
    """A column marks a total over its groups' own cut-offs, and the shared one to match it."""
    return {"rule": rule} if column is None else {"rule": rule, "column": column}


def flagged_labels(findings: Iterable[Finding], column: str) -> set[str]:
    """The groups of a column that are flagged, by themselves, for one of the `GAPS`."""
    return {
        finding.group[column]
        for finding in findings
        if finding.status == "flagged" and finding.code in GAPS and list(finding.group) == [column]
    }


def net_value(found: AnyCounts, yeses: AnyCounts, settings: Settings) -> AnyCounts:
    value, cost = settings.value_per_positive or 0.0, settings.cost_per_yes or 0.0
    net: AnyCounts = value * found - cost * yeses
    return net


def own_rule(settings: Settings) -> CutOffRule:
    """The cut-offs of the `per-group` remedy: for the user's target, or at today's yeses."""
    return "even" if settings.target_recall is None else "observed"
