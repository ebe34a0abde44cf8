"""A yes/no rule's answers for new rows.

The bar says whether there is an answer. The threshold says which, as it is the owner's choice of
how a miss weighs against a false positive.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.deciding.rule import DecisionRule
from report_gen.analyses.tasks.binary.causes.correction import corrected_logit
from report_gen.budget import check_budget, pick_top
from report_gen.cases import Column, Rows
from report_gen.errors import DataError
from report_gen.results import At, Audit, FigureIndex
from report_gen.results.questions.abstention import CLASSES
from report_gen.results.questions.cutoffs import Budget
from report_gen.stats import conformal
from report_gen.stats.arrays import Flags, Floats, Ints

ANSWERS = ("no", "yes", "")
_ENOUGH_TO_SHOW_A_SCALE = 20
_NEAR_CERTAIN = 1e-12


@dataclass(frozen=True)
class Recommendations:
    answers: Ints
    """Places in `ANSWERS`."""
    corrected: Floats | None
    notices: list[str]


def answer(
    audit: Audit, rule: DecisionRule, rows: Rows, top: str | None, undecided: Flags | None = None
) -> Recommendations:
    """Applies a decision rule to new rows.

    A blank score is NaN. `rows.prediction` holds today's decisions where no threshold gives
    them, and `undecided` marks the rows that lack one.
    """
    assert rows.score is not None
    score, corrected, notices = rows.score, None, list(rule.notices)
    if not rule.by_challenger:
        notices += _check_scale(audit, rule, score)
    if rule.correction:
        members = [members_of(rows, term.group) for term in rule.correction.terms]
        log_odds = corrected_logit(rule.correction, audit.scoring.sign * score, members)
        score = corrected = np.where(np.isnan(score), np.nan, expit(log_odds))
    own = _per_row(rule.own, rows.column(rule.column)) if rule.column else np.float64(np.nan)
    shared = np.nan if rule.threshold is None else rule.threshold
    cutoff = np.where(np.isnan(own), shared, own)
    answered = ~np.isnan(score) & ~np.isnan(cutoff)
    yes = rule.sign * score >= rule.sign * cutoff
    if top:
        rank = _margin(score, cutoff, audit) if rule.column else score
        yes = _within_budget(rule.sign * rank, rows, answered, Budget.parse(top))
        notices += [] if yes.any() else [f"--top {top} leaves no yes for so few rows."]
    elif rule.is_todays and rows.prediction is not None:
        yes, answered = np.where(np.isnan(own), rows.prediction, yes), ~np.isnan(score)
    if rule.column and not rule.only_flagged and (without := int(np.isnan(own).sum())):
        has_none = rule.threshold is None and rows.prediction is None
        got = "no recommendation" if has_none else "the shared cut-off"
        notices.append(f"Rows whose {rule.column} has no cut-off got {got}: {without:,}.")
    if blank := int(np.isnan(score).sum()):
        notices.append(f"Rows without a score got no recommendation: {blank:,}.")
    if undecided is not None and (blank := int((undecided & answered).sum())):
        notices.append(f"Rows without a decision got no recommendation: {blank:,}.")
        answered &= ~undecided
    if rule.holds_close_calls:
        column = rows.column(rule.column) if rule.column and not rule.only_flagged else None
        answered &= _is_sure(audit, rows.score, column)
    return Recommendations(np.where(answered, yes, np.int8(2)), corrected, notices)


def _margin(score: Floats, cutoff: Floats, audit: Audit) -> Floats:
    """How far each score is past its group's threshold: in log-odds, for probabilities."""
    if audit.scoring.kind == "probability":
        score, cutoff = (
            logit(np.clip(x, _NEAR_CERTAIN, 1 - _NEAR_CERTAIN)) for x in (score, cutoff)
        )
    return score - cutoff


def _within_budget(rank: Floats, rows: Rows, answered: Flags, budget: Budget) -> Flags:
    yes, places = np.zeros(len(rank), bool), np.flatnonzero(answered)
    if len(places):
        month = rows.month and rows.month[places]
        ranked = rank.take(places), rows.count[places], month, budget
        yes[places] = picked = pick_top(*ranked)
        check_budget(*ranked, picked)
    return yes


def _check_scale(audit: Audit, rule: DecisionRule, score: Floats) -> list[str]:
    """Probabilities where every threshold lies beyond them. A few rows may be so by chance."""
    known = score[~np.isnan(score)]
    are_shares = not len(known) or (known.min() >= 0 and known.max() <= 1)
    if audit.scoring.kind != "score" and not are_shares:
        raise DataError(
            f"The audited scores lay between 0 and 1, and the new ones run from "
            f"{known.min():g} to {known.max():g}. Give scores on the same scale."
        )
    shared = audit.scoring.threshold if rule.correction else rule.threshold
    cutoffs = [cutoff for cutoff in (shared, *rule.own.values()) if cutoff is not None]
    fits = any(0 < cutoff <= 1 or np.isinf(cutoff) for cutoff in cutoffs) or not cutoffs
    if audit.scoring.kind != "score" or fits or not (are_shares and len(known)):
        return []
    doubt = "The new scores all lie between 0 and 1, and the run's cut-off does not."
    if len(known) >= _ENOUGH_TO_SHOW_A_SCALE:
        raise DataError(f"{doubt} Give scores on the scale of those audited.")
    return [f"{doubt} Check that they are on the scale of those audited."]


def _is_sure(audit: Audit, score: Floats, column: Column | None) -> Flags:
    assert audit.abstention is not None
    figures = FigureIndex(figure for figure in audit.estimates if figure.metric == "bar")
    bars: list[Floats | float] = []
    for name in CLASSES:
        per_class = audit.abstention.bar == "per_class"
        at: At = {"bar": "per_class", "class": name} if per_class else {"bar": "single"}
        bar = figures.estimate("bar", {}, "abstention", at)
        assert bar is not None
        bars.append(bar.value)
    if column is not None and column.name in audit.abstention.enough_per_group:
        groups = ({column.name: label} for label in column.labels)
        found = (figures.estimate("bar", g, "abstention", {"bar": "per_group"}) for g in groups)
        own = _per_row({bar.group[column.name]: bar.value for bar in found if bar}, column)
        bars = [np.where(np.isnan(own), bar, own) for bar in bars]
    no, yes = conformal.sets(score, *bars)
    return no ^ yes


def _per_row(by_label: dict[str, float], column: Column) -> Floats:
    """NaN for a group that has no value."""
    return np.array([by_label.get(label, np.nan) for label in column.labels], float)[column.codes]
