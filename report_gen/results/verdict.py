"""The audit in one word, and the grounds for it. It is `sound` only where there are none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from report_gen.declarations import CHECKS, METRICS
from report_gen.declarations.history import DROP
from report_gen.results.derived_outcomes import follows_the_decision, only_yeses_succeed
from report_gen.results.figures import Estimate, FigureIndex, Group, group_key
from report_gen.results.findings import FOLLOWS_SCORE, Finding
from report_gen.results.ledger import Spike

if TYPE_CHECKING:
    from report_gen.results.audit import Audit

Verdict = Literal["fault", "unsure", "uneven", "sound"]
Skill = Literal["reversed", "none", "unproven", "weak", "sound"]

DOUBTS = ("incomplete", "stale", "spike", "too-good", "leak")
UNUSABLE = ("reversed", "no-skill", "always-yes", "never-yes", "weak")
RESERVATIONS = (
    "few-decide",
    "too-few",
    "one-sided",
    "not-compared",
    "rule-undecided",
    "check-dropped",
    "rows-left-out",
)
VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(DOUBTS, "unsure"),
    **dict.fromkeys((*UNUSABLE, "fault", "drop"), "fault"),
    "no-outcomes": "unsure",
    "flagged": "uneven",
    "rule-not-met": "uneven",
    **dict.fromkeys(RESERVATIONS, "unsure"),
}
"""Every ground, with the verdict that it gives. The first that holds decides."""

FEW_CASES = 100
WIDEST_TELLING = 0.2
"""A check that could be hiding a larger gap in a rate than this gives no comfort."""
_WEAK_AUC, _NARROW = 0.6, 0.04
_MANY_LEFT_OUT, _FEWEST_LOST = 0.2, 10
_RECENT_PERIODS = 3
_GOOD_ORDER = 0.99
"""Amounts in perfect order are no sign of a leak, unless they are also right."""


def verdict_of(audit: Audit) -> Verdict:
    return next((VERDICTS[ground] for ground in grounds(audit)), "sound")


def grounds(audit: Audit, figures: FigureIndex | None = None) -> list[str]:
    """All that speaks against a calm report, weightiest first. Waivers change none of it."""
    figures = figures or FigureIndex(
        e for e in audit.estimates if not e.group or e.metric == "cases"
    )
    cases, level = _cases(figures), skill(audit, figures)
    flagged = [finding for finding in audit.findings if finding.status == "flagged"]
    rules = {result.status for result in audit.approval.rules} if audit.approval else set()
    history, known = audit.history, audit.data.has_outcomes
    one_sided = bool(audit.data.outcomes_only_for)
    is_weak = level == "weak" and _is_surely_weak(audit, figures)
    is_open = level == "unproven" or (level == "weak" and not is_weak)
    holds = {
        "incomplete": audit.data.missing_days,
        "stale": history and history.repeats,
        "spike": telling_spikes(audit),
        "too-good": is_near_perfect(audit, figures)
        or only_yeses_succeed(figures)
        or follows_the_decision(audit, figures),
        "leak": audit.model and audit.model.leaks,
        "reversed": level == "reversed",
        "no-skill": level == "none",
        **dict(_threshold_faults(audit, figures)),
        "weak": is_weak,
        "fault": any(cause.nature == "fault" for cause in audit.causes),
        "drop": any(finding.code == DROP for finding in flagged),
        "no-outcomes": not known,
        "flagged": flagged,
        "rule-not-met": "not_met" in rules,
        "too-few": known and (cases < FEW_CASES or (is_open and not one_sided)),
        "few-decide": _few_decide(figures),
        "one-sided": one_sided,
        "not-compared": known
        and _could_compare(audit)
        and not any(map(_is_telling, audit.findings)),
        "rule-undecided": "undecided" in rules,
        "check-dropped": history and (history.dropped or (history.unlike and not history.earlier)),
        "rows-left-out": known and not one_sided and _lost_many(audit, figures),
    }
    return [ground for ground in VERDICTS if holds.get(ground)]


def telling_spikes(audit: Audit) -> list[Spike]:
    """Likely codes for "not known" in a column that every figure rests on. Many amounts are 0."""
    settings = audit.settings
    columns = {
        name.casefold() for name in (settings.score, settings.prediction, settings.outcome) if name
    }
    return [
        spike for spike in audit.data.spikes if spike.value and spike.column.casefold() in columns
    ]


def skill(audit: Audit, figures: FigureIndex) -> Skill:
    """How the model stands against one that ignores the case: chance, or always the mean."""
    measured = _SKILL[audit.scoring.task](audit, figures)
    if measured is None:
        return "unproven"
    value, low, high = measured
    level: Skill = "weak" if value < _WEAK_AUC else "sound"
    if high < 0.5:
        level = "reversed" if audit.scoring.task == "binary" else "none"
    elif low <= 0.5:
        level = "none" if high < _WEAK_AUC else "unproven"
    # On one side of a threshold the scores vary little, so even a good model ranks badly there.
    is_clear = level in ("sound", "reversed") or not audit.data.outcomes_only_for
    return level if is_clear else "unproven"


def has_collapsed(audit: Audit, figures: FigureIndex) -> bool:
    """A model that was sound until lately has lost over half of its skill, and is no longer.

    Models wear out slowly, so that points to the data, such as a broken join.
    """
    measure = _SKILL[audit.scoring.task]
    has_dropped = any(
        f.code == DROP and f.status == "flagged" and not f.group for f in audit.findings
    )
    if not has_dropped or skill(audit, figures) == "sound" or not (now := measure(audit, figures)):
        return False
    return any(
        skill(audit, then) == "sound" and now[0] - 0.5 < (before[0] - 0.5) / 2
        for then in _recent_figures(audit, figures)
        if (before := measure(audit, then))
    )


def _recent_figures(audit: Audit, figures: FigureIndex) -> Iterator[FigureIndex]:
    """Those of the last periods or else of the reference, each in the place of today's."""
    earlier = audit.history.earlier[-_RECENT_PERIODS:] if audit.history else ()
    rows = [figures.row({}, "history", {"period": each.period}) for each in earlier]
    # Only today's figures tell how many classes there are.
    classes = [f for c in audit.data.classes for f in figures.row(at={"class": c}).values()]
    for row in rows or [figures.row({}, "reference")]:
        own = (replace(figure, analysis="performance", at={}) for figure in row.values())
        yield FigureIndex([*classes, *own])


def _is_surely_weak(audit: Audit, figures: FigureIndex) -> bool:
    """A sound model can seem weak by luck, unless the interval rules that out or is narrow."""
    measured = _SKILL[audit.scoring.task](audit, figures)
    return measured is not None and (measured[2] < _WEAK_AUC or measured[2] - measured[1] < _NARROW)


_Interval = tuple[float, float, float]
"""A value and its confidence interval, on the AUC's scale: 0.5 is no skill, and 1 is perfect."""


def _interval(estimate: Estimate | None, no_skill: float = 0.5) -> _Interval | None:
    if estimate is None or estimate.low is None or estimate.high is None or no_skill >= 1:
        return None
    ends = estimate.value, estimate.low, estimate.high
    value, low, high = (0.5 + (end - no_skill) / (1 - no_skill) / 2 for end in ends)
    return value, low, high


def _binary_skill(audit: Audit, figures: FigureIndex) -> _Interval | None:
    """The AUC or, without a score, the balanced accuracy."""
    if audit.scoring.kind != "decision":
        return _interval(figures.estimate("auc"))
    found, wrong = (_interval(figures.estimate(m)) for m in ("recall", "false_positive_rate"))
    if not (found and wrong):
        return None
    value, low, high = ((1 + found[i] - wrong[j]) / 2 for i, j in ((0, 0), (1, 2), (2, 1)))
    return value, low, high


def _multiclass_skill(audit: Audit, figures: FigureIndex) -> _Interval | None:
    """The macro recall, which is one over the number of classes for any blind guess."""
    classes = sum(bool(figures.estimate("recall", at={"class": c})) for c in audit.data.classes)
    measured = _interval(figures.estimate("macro_recall"), 1 / max(classes, 1))
    if measured is None:
        return None
    # Among many classes, three times a blind guess is no longer weak, though it is few points.
    value, low, high = (
        max(end, min(0.5 + (end - 0.5) * (classes - 1) / 10, _WEAK_AUC)) if end > 0.5 else end
        for end in measured
    )
    return value, low, high


def _regression_skill(audit: Audit, figures: FigureIndex) -> _Interval | None:
    """R² on a root scale, or the order of the amounts where that shows more.

    Amounts that are mostly zero leave even right estimates next to no R², and a fault that can be
    corrected may take it all.
    """
    r2 = figures.estimate("r2")
    if r2 is None or r2.low is None or r2.high is None:
        return None
    ends = r2.value, r2.low, r2.high
    value, low, high = (0.5 + (end**0.5 if end > 0 else end) / 2 for end in ends)
    orders = (_interval(figures.estimate(m), 0) for m in ("rank_correlation", "normalised_gini"))
    order = max(filter(None, orders), key=lambda interval: interval[1], default=None)
    if order is None or order[1] <= low:
        return value, low, high
    if r2.high > 0 or audit.correction:
        return min(order[0], max(value, _GOOD_ORDER)), *order[1:]
    # In good order and yet further off than the mean: a few wild values decide the squared error.
    return (0.5, 0.5, order[2]) if order[1] > _WEAK_AUC else (value, low, high)


_SKILL = {"binary": _binary_skill, "multiclass": _multiclass_skill, "regression": _regression_skill}


def _cases(figures: FigureIndex, group: Group | None = None) -> int:
    cases = figures.estimate("cases", group)
    return cases.n if cases else 0


def _lost_many(audit: Audit, figures: FigureIndex) -> bool:
    """Whether blank cells took a large share of all cases, or of any one group."""
    lost = Counter[frozenset[tuple[str, str]]]()
    for entry in audit.data.left_out:
        lost[group_key(entry.group)] += entry.cases * entry.reason.startswith("blank")
    return any(
        cases >= _FEWEST_LOST and cases > _MANY_LEFT_OUT * (cases + _cases(figures, dict(group)))
        for group, cases in lost.items()
    )


def _few_decide(figures: FigureIndex) -> bool:
    """Among many cases, five carry most of a regression's error."""
    worst = figures.estimate("worst_five_share")
    return worst is not None and worst.n >= 2 * FEW_CASES and worst.value > 0.5


def is_near_perfect(audit: Audit, figures: FigureIndex) -> bool:
    """All but perfect, beyond luck: the model learnt these cases, or the outcome is its answer."""
    measured = _SKILL[audit.scoring.task](audit, figures)
    if measured is None or measured[1] < 0.85:
        return False
    return measured[0] >= (0.99999 if audit.scoring.task == "regression" else 0.9995)


def _threshold_faults(audit: Audit, figures: FigureIndex) -> Iterator[tuple[str, bool]]:
    """Nearly one answer for all, whatever the outcome. A rare outcome or a budget is not that."""
    if audit.scoring.task != "binary" or audit.settings.top:
        return
    if audit.data.outcomes_only_for or not audit.data.has_outcomes:
        if yeses := figures.estimate("selection_rate", analysis="selection"):
            yield "always-yes", yeses.value >= 0.999 and not audit.data.outcomes_only_for
            yield "never-yes", yeses.value == 0 and yeses.n >= FEW_CASES
        return
    rates = map(figures.estimate, ("selection_rate", "recall", "false_positive_rate"))
    yeses, found, wrong = rates
    if yeses and found and wrong:
        yield "always-yes", yeses.value >= 0.98 and wrong.value >= 0.95
        yield "never-yes", yeses.value <= 0.01 and found.value <= 0.02


def _could_compare(audit: Audit) -> bool:
    """Bands of the score have no gaps to find, however many cases there are."""
    bands = {
        c
        for f in audit.findings
        if f.reason == FOLLOWS_SCORE and len(f.group) == 1
        for c in f.group
    }
    return any(identity.column not in bands for identity in audit.data.groups)


def _is_telling(finding: Finding) -> bool:
    """A test of one group against the others that could have shown a large gap."""
    if len(finding.group) != 1 or not finding.gap or CHECKS[finding.code].question != "groups":
        return False
    is_rate = METRICS[finding.metric].unit in ("share", "points")
    widest = WIDEST_TELLING if is_rate else 4 * (finding.size_that_matters or 0)
    return (finding.could_hide or 0) <= widest
