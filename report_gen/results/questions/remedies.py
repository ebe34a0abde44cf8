"""What was tried to mend the audit's causes, and what each would be worth."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from report_gen.results.figures import Group
from report_gen.results.questions.causes import Correction
from report_gen.results.questions.weak_spots import Condition
from report_gen.results.record import Record
from report_gen.results.tasks.regression import Widths

RemedyKey = Literal["recalibrate", "cut-off", "per-group", "challenger", "own-model", "review"]

Reason = Literal["not-shown", "beaten", "widens-gap", "protected", "one-sided", "action", "choice"]
"""Why a remedy is not recommended.

- `not-shown`: the confidence interval of its gain reaches zero or below.
- `beaten`: another one gains more.
- `widens-gap`: it widens the gap of a protected group.
- `protected`: it would go by a stand-in for a protected group.
- `one-sided`: it moves cases to or from the side of the threshold that has no outcomes.
- `action`: outcomes step at the threshold, so acting on a yes may have changed them.
- `choice`: it moves errors between groups, which is for the owner to weigh.
"""


class Gain(msgspec.Struct, frozen=True):
    """The improvement on today's rule, cross-fitted, with its paired confidence interval.

    `metric` is the currency: a total over the audited cases, such as `net_value` or
    `true_positives`, or the fall in a mean loss, such as `brier`. Higher is better in both.
    """

    metric: str
    value: float
    low: float
    high: float


class Effect(msgspec.Struct, frozen=True):
    """One metric of one group (of all cases, where empty) today, and with the remedy."""

    group: Group
    metric: str
    before: float
    after: float


class Formula(msgspec.Struct, frozen=True):
    """Gives the corrected score of a row."""

    sql: str
    spreadsheet: str


class StandIn(msgspec.Struct, frozen=True):
    """A group that is so nearly a protected one that it is treated as such."""

    group: Group
    protected: Group


class Mark(msgspec.Struct, frozen=True):
    """The share of one kind of mistake that meets a condition, and that of the right answers.

    `low` and `high` are the confidence interval of the difference.
    """

    mistake: str
    condition: Condition
    share: float
    share_of_right: float
    low: float
    high: float


class Remedy(Record, frozen=True, kw_only=True):
    """Its `effects` are cross-fitted. What it applies was then fitted on all the cases."""

    key: RemedyKey
    recommended: bool = False
    reason: Reason | None = None
    gain: Gain | None = None
    """None where it is not priced."""
    groups: tuple[Group, ...] = ()
    """The groups that it changes; none where it treats all cases alike."""
    threshold: float | None = None
    """To apply to the score that it decides by: corrected, the challenger's, or today's."""
    column: str | None = None
    """Of `per-group`: the column whose groups get their own thresholds."""
    correction: Correction | None = None
    formula: Formula | None = None
    widths: Widths | None = None
    """Of a regression: the intervals around the estimates that it gives."""
    stand_ins: tuple[StandIn, ...] = ()
    """Groups at fault that the correction leaves out."""
    decisions_changed: float | None = None
    """Of an overall correction: how many would change, were the threshold left as it is."""
    effects: tuple[Effect, ...] = ()
    widens: tuple[Group, ...] = ()
    """The protected groups whose gap it widens."""

    def effect(self, metric: str, group: Group | None = None) -> Effect | None:
        wanted = metric, group or {}
        return next((e for e in self.effects if (e.metric, e.group) == wanted), None)


def corrects_all(correction: Correction) -> bool:
    """Whether a correction applies to all cases.

    It has a part for all cases alike. A ranking's curve is none: it only gives the scale.
    """
    has_curve = correction.floor is not None and bool(correction.knots)
    return has_curve or any(not term.group for term in correction.terms)


def keeps_ranking(correction: Correction) -> bool:
    """Whether it treats all cases alike, and a higher score stays the higher."""
    is_straight = not correction.knots and all(term.slope > -1 for term in correction.terms)
    return is_straight and not any(term.group for term in correction.terms)


def best_remedy(remedies: Iterable[Remedy]) -> Remedy | None:
    """The recommended one; None means "change nothing". `review` is advised beside it."""
    return next((r for r in remedies if r.recommended and r.key != "review"), None)
