"""Scores become decisions: settle what kind of score it is, apply the threshold, sort once."""

from dataclasses import fields
from typing import Any

import numpy as np

from report_gen.budget import top_rows, within_budget
from report_gen.cases import (
    Amounts,
    Binary,
    Cases,
    ClassCases,
    Classified,
    Decided,
    Estimated,
    Numeric,
    Rows,
    Scored,
)
from report_gen.declarations import ScoreKind
from report_gen.errors import SettingsError
from report_gen.results import Scoring
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, in_columns, sum_where

DEFAULT_THRESHOLD = 0.5
_NEARLY_ALL = 0.95


def choose_scoring(
    rows: Rows,
    settings: Settings,
    *,
    probability: bool | None = None,
    population: Rows | None = None,
) -> Scoring:
    """Settles the kind of score, and the threshold or budget.

    `probability` is for a caller that knows, such as a model; otherwise the values tell.
    `population` adds the cases without an outcome, which get their yeses too.
    """
    population = population or rows
    if rows.predicted is not None:
        return Scoring("class" if rows.class_scores is None else "class-probability", None)
    if isinstance(rows.outcome, Numeric) or settings.task == "regression":
        return Scoring("amount", None)
    score, lower, threshold = population.score, settings.lower_is_positive, settings.threshold
    if score is None:
        return Scoring("decision", None)
    kind: ScoreKind = "probability" if probability and not settings.rank_only else "score"
    if probability is None:
        kind = kind_of(score, settings)
    if settings.top:
        return within_budget(population, kind, settings)
    if threshold is not None:
        _check_threshold(population, kind, threshold, settings)
    elif rows.prediction is None:
        threshold = _default_threshold(rows, population, kind, lower)
    return Scoring(kind, threshold, lower)


def kind_of(score: Floats, settings: Settings) -> ScoreKind:
    """What a yes/no model's scores are, by their values."""
    if np.all((score == 0) | (score == 1)):
        return "decision"
    may_be_chances = not (settings.lower_is_positive or settings.rank_only)
    return "probability" if may_be_chances and score.min() >= 0 and score.max() <= 1 else "score"


def says_yes(score: Floats, scoring: Scoring) -> Flags:
    """Which scores, as the user wrote them, get a yes."""
    assert scoring.threshold is not None
    return score <= scoring.threshold if scoring.lower_is_positive else score >= scoring.threshold


def decisions(rows: Rows, scoring: Scoring) -> Flags:
    """Those that were given, or else those that the scores lead to."""
    if rows.prediction is not None:
        return rows.prediction
    assert rows.score is not None
    return top_rows(rows, scoring) if scoring.top else says_yes(rows.score, scoring)


def to_scored(rows: Rows, scoring: Scoring) -> Scored:
    """The sorted rows, as the class of `Scored` that the task and the outcome call for."""
    columns: dict[str, Any] = {field.name: getattr(rows, field.name) for field in fields(Rows)}
    columns |= {"prediction": None, "scoring": scoring}
    kind: type[Scored]
    if scoring.task == "regression":
        kind = Amounts if rows.outcome else Estimated
    elif scoring.task == "multiclass":
        kind = ClassCases if rows.outcome else Classified
        if rows.class_scores is not None and rows.predicted:
            columns["score"] = in_columns(rows.class_scores, rows.predicted.codes)
    else:
        kind = Cases if rows.outcome else Decided
        columns["decision"] = decisions(rows, scoring)
        if scoring.kind == "decision":
            columns["score"] = None
        for name in ("score", "challenger"):
            if scoring.lower_is_positive and columns[name] is not None:
                columns[name] = -columns[name]
    scored = kind(**columns)
    return scored if scored.score is None else scored.take(np.argsort(scored.score))


def _check_threshold(rows: Rows, kind: ScoreKind, threshold: float, settings: Settings) -> None:
    score = rows.score
    assert score is not None
    if kind == "probability" and not 0 <= threshold <= 1:
        raise SettingsError(
            f"The scores lie between 0 and 1, so --threshold {threshold:g} gives every case the "
            "same answer. Write it between 0 and 1: 0.3 for 30%."
        )
    if kind != "score" or settings.rank_only or not 0 < threshold < 1:
        return
    above = rows.count[score > threshold].sum() / rows.count.sum()
    if above >= _NEARLY_ALL and score.min() >= 0 and 1 < score.max() <= 100:
        raise SettingsError(
            f"The scores run from {score.min():g} to {score.max():g}, like percentages, so "
            f"--threshold {threshold:g} gives nearly every case the same answer. Write it on "
            f"their scale, as --threshold {100 * threshold:g}, or divide the scores by 100 to have "
            "them read as probabilities. If both are as you mean them, add --rank-only."
        )


def _default_threshold(rows: Rows, population: Rows, kind: ScoreKind, lower: bool) -> float:
    outcome, score, mass = rows.outcome, population.score, population.mass
    assert score is not None
    positives = sum_where(rows.mass, outcome.positive) if isinstance(outcome, Binary) else 0
    yeses = sum_where(mass, score >= DEFAULT_THRESHOLD)
    if kind == "decision" or (kind == "probability" and yeses * 10 >= positives):
        return DEFAULT_THRESHOLD
    if kind == "probability":
        cause = f"A cut-off of 0.5 gives only {yeses:,.0f} yeses for {positives:,.0f} positives."
    elif lower:
        cause = "--lower-is-positive has no default cut-off."
    else:
        cause = f"The scores run from {score.min():g} to {score.max():g}: not probabilities."
    message = f"{cause} Give the cut-off that you use, with --threshold."
    if positives:
        order = np.argsort(score if lower else -score)
        place = min(int(np.searchsorted(np.cumsum(mass[order]), positives)), len(order) - 1)
        message += (
            f" --threshold {score[order[place]]:.4g} gives about as many yeses as there are "
            "positives."
        )
    raise SettingsError(message)
