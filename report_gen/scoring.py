"""Scores become decisions: settle what kind of score it is, apply the cut-off, sort once."""

from dataclasses import fields

import numpy as np

from report_gen.budget import top_rows, within_budget
from report_gen.cases import Cases, Rows, positives_in
from report_gen.errors import SettingsError
from report_gen.results import Scoring
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats

DEFAULT_THRESHOLD = 0.5


def choose_scoring(rows: Rows, settings: Settings, *, probability: bool | None = None) -> Scoring:
    """`probability` is for a caller that knows, such as a model; otherwise the values tell."""
    score, lower, threshold = rows.score, settings.lower_is_positive, settings.threshold
    if score is None:
        return Scoring("decision", None)
    if probability is None and np.all((score == 0) | (score == 1)):
        if settings.top:
            return within_budget(rows, "decision", settings)
        if threshold is None and rows.prediction is None:
            threshold = DEFAULT_THRESHOLD
        return Scoring("decision", threshold, lower)
    if probability is None:
        probability = not lower and bool(score.min() >= 0 and score.max() <= 1)
    if settings.top:
        return within_budget(rows, "probability" if probability else "score", settings)
    if threshold is None and rows.prediction is None:
        threshold = _default_threshold(rows, score, probability, lower)
    elif probability and threshold is not None and not 0 <= threshold <= 1:
        raise SettingsError(
            f"The scores lie between 0 and 1, so --threshold {threshold:g} gives every case the "
            "same answer. Write it between 0 and 1: 0.3 for 30%."
        )
    return Scoring("probability" if probability else "score", threshold, lower)


def says_yes(score: Floats, scoring: Scoring) -> Flags:
    """`score` is as the user wrote it."""
    assert scoring.threshold is not None
    return score <= scoring.threshold if scoring.lower_is_positive else score >= scoring.threshold


def to_cases(rows: Rows, scoring: Scoring) -> Cases:
    columns = {field.name: getattr(rows, field.name) for field in fields(Rows)}
    decision = top_rows(rows, scoring) if scoring.top else rows.prediction
    if decision is None:
        assert rows.score is not None
        decision = says_yes(rows.score, scoring)
    columns |= {"prediction": None, "features": None}
    if scoring.kind == "decision":
        columns["score"] = None
    for name in ("score", "challenger"):
        if scoring.lower_is_positive and columns[name] is not None:
            columns[name] = -columns[name]
    cases = Cases(**columns, decision=decision, scoring=scoring)
    return cases if cases.score is None else cases.take(np.argsort(cases.score))


def _default_threshold(rows: Rows, score: Floats, probability: bool, lower: bool) -> float:
    positives = int(np.sum(rows.count * positives_in(rows)))
    yeses = int(np.sum(rows.count * (score >= DEFAULT_THRESHOLD)))
    if probability and yeses * 10 >= positives:
        return DEFAULT_THRESHOLD
    order = np.argsort(score if lower else -score)
    suggestion = score[order[np.searchsorted(np.cumsum(rows.count[order]), positives)]]
    if probability:
        cause = f"A cut-off of 0.5 gives only {yeses:,} yeses for {positives:,} positives."
    elif lower:
        cause = "--lower-is-positive has no default cut-off."
    else:
        cause = f"The scores run from {score.min():g} to {score.max():g}: not probabilities."
    raise SettingsError(
        f"{cause} Give the cut-off that you use, with --threshold. "
        f"--threshold {suggestion:.4g} gives about as many yeses as there are positives."
    )
