"""A finished run's cut-offs and bars, applied to new scores.

The bar says whether there is an answer. The cut-off says which, as it is the owner's choice of
how a miss weighs against a wrong yes.
"""

from dataclasses import dataclass

import numpy as np

from report_gen.cases import Column
from report_gen.errors import DataError, SettingsError
from report_gen.results import At, Audit, FigureIndex
from report_gen.results.abstention import CLASSES
from report_gen.results.cutoffs import flagged_labels, rule_at
from report_gen.stats import conformal
from report_gen.stats.arrays import Flags, Floats, Ints

ANSWERS = ("no", "yes", "")
_ENOUGH_TO_SHOW_A_SCALE = 20


@dataclass(frozen=True)
class Choice:
    """Which of a run's cut-offs the owner chose."""

    per_group: str | None = None
    assured: bool = False
    flagged_only: bool = False


@dataclass(frozen=True)
class Recommended:
    answers: Ints
    """Places in `ANSWERS`."""
    notices: list[str]


def check_request(audit: Audit, choice: Choice) -> None:
    per_group, assured = choice.per_group, choice.assured
    columns = [identity.column for identity in audit.data.groups]
    if audit.cutoffs is None and (per_group or assured or audit.scoring.threshold is None):
        raise SettingsError(
            "This run audited decisions and no scores, so it has no cut-off of that kind to "
            "apply. Audit the model's scores with --score."
        )
    if per_group is not None and per_group not in columns:
        remedy = f"one of {', '.join(map(repr, columns))}" if columns else "one with --group first"
        raise SettingsError(f"The run has no cut-offs by {per_group!r}. Name {remedy}.")
    if choice.flagged_only and not flagged_labels(audit.findings, per_group or ""):
        raise SettingsError(
            "--flagged-only needs --per-group with a column in which the run flagged a group for "
            "fewer positives found or more wrong yeses."
        )
    if audit.scoring.threshold is None and not (per_group or assured):
        raise SettingsError(
            "This run took its decisions from --prediction, so it has no shared cut-off. Audit "
            "again with --threshold, or choose --per-group COL or --assured."
        )


def recommend(audit: Audit, score: Floats, column: Column | None, choice: Choice) -> Recommended:
    """With a `column`, each of its groups gets its own cut-off."""
    _check_scores(audit, score)
    figures = FigureIndex(f for f in audit.estimates if f.metric in ("threshold", "bar"))
    shared = np.nan if audit.scoring.threshold is None else audit.scoring.threshold
    at, notices = rule_at("assured" if choice.assured else "observed"), []
    cutoff: Floats | float = shared
    if column is not None:
        own = _per_row(figures, "threshold", "thresholds", at, column)
        if choice.flagged_only:
            flagged = flagged_labels(audit.findings, column.name)
            own[~np.array([label in flagged for label in column.labels], bool)[column.codes]] = (
                shared
            )
        cutoff = np.where(np.isnan(own), shared, own)
        if without := int(np.isnan(own).sum()):
            got = "no recommendation" if np.isnan(shared) else "the shared cut-off"
            notices.append(f"Rows whose {column.name} has no cut-off got {got}: {without:,}.")
    elif choice.assured:
        cutoff = _assured_for_all(figures, at)
    notices += _check_not_probabilities(audit, score, cutoff)
    if blank := int(np.isnan(score).sum()):
        notices.append(f"Rows without a score got no recommendation: {blank:,}.")
    answered = ~np.isnan(score + cutoff)
    if audit.abstention and audit.abstention.bar:
        answered &= _is_sure(audit, figures, score, None if choice.flagged_only else column)
    elif audit.abstention:
        notices.append('The run had too few cases for a "don\'t know" bar, so none was applied.')
    yes = audit.scoring.sign * score >= audit.scoring.sign * cutoff
    return Recommended(np.where(answered, yes, np.int8(2)), notices)


def _check_scores(audit: Audit, score: Floats) -> None:
    if audit.scoring.kind != "score" and np.any((score < 0) | (score > 1)):
        raise DataError(
            f"The audited scores lay between 0 and 1, and the new ones run from "
            f"{np.nanmin(score):g} to {np.nanmax(score):g}. Give scores on the same scale."
        )


def _check_not_probabilities(audit: Audit, score: Floats, cutoff: Floats | float) -> list[str]:
    """Where every cut-off lies beyond them. A few rows may be so by chance, and get a notice."""
    if audit.scoring.kind != "score" or np.any((cutoff > 0) & (cutoff <= 1)):
        return []
    known = score[~np.isnan(score)]
    if not len(known) or known.min() < 0 or known.max() > 1:
        return []
    doubt = "The new scores all lie between 0 and 1, and the run's cut-off does not."
    if len(known) >= _ENOUGH_TO_SHOW_A_SCALE:
        raise DataError(f"{doubt} Give scores on the scale of those audited.")
    return [f"{doubt} Check that they are on the scale of those audited."]


def _assured_for_all(figures: FigureIndex, at: At) -> float:
    if found := figures.estimate("threshold", {}, "thresholds", at):
        return found.value
    raise SettingsError("The run had too few positives for an assured cut-off. Omit --assured.")


def _is_sure(audit: Audit, figures: FigureIndex, score: Floats, column: Column | None) -> Flags:
    assert audit.abstention is not None
    bars: list[Floats | float] = []
    for name in CLASSES:
        per_class = audit.abstention.bar == "per_class"
        at: At = {"bar": "per_class", "class": name} if per_class else {"bar": "single"}
        bar = figures.estimate("bar", {}, "abstention", at)
        assert bar is not None
        bars.append(bar.value)
    if column is not None and column.name in audit.abstention.enough_per_group:
        own = _per_row(figures, "bar", "abstention", {"bar": "per_group"}, column)
        bars = [np.where(np.isnan(own), bar, own) for bar in bars]
    no, yes = conformal.sets(score, *bars)
    return no ^ yes


def _per_row(figures: FigureIndex, metric: str, analysis: str, at: At, column: Column) -> Floats:
    """NaN for a group that the run did not see, or has no such figure for."""
    found = (figures.estimate(metric, {column.name: name}, analysis, at) for name in column.labels)
    return np.array([figure.value if figure else np.nan for figure in found], float)[column.codes]
