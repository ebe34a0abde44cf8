"""Takes out the figures and tests that the way the data came about would make meaningless."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from report_gen.cases import Column, Scored
from report_gen.declarations import CHECKS
from report_gen.results import Comparison, Figure, Unavailable
from report_gen.results.findings import FOLLOWS_SCORE, ONE_SIDED
from report_gen.results.ledger import BLANK

_UNSEEN_WITHOUT = {
    "yes": {"false_negatives", "true_negatives"},
    "no": {"true_positives", "false_positives", "precision"},
}
_NEED_BOTH_SIDES = {"selection_rate", "recall", "false_positive_rate", "accuracy", "lift"}
_OF_OUTCOMES = ("performance", "history", "reference")
_GLANCE = 2000


def one_sided_figures(figures: Sequence[Figure], side: str) -> list[Figure]:
    """The figures, with those that need both sides of the decision made unavailable.

    Where only one side of the decision has outcomes, recall is 1 or 0 by construction.
    """
    unseen = _NEED_BOTH_SIDES | _UNSEEN_WITHOUT[side]
    return [
        Unavailable(f.analysis, f.group, f.at, f.metric, None, ONE_SIDED)
        if f.metric in unseen and f.analysis in _OF_OUTCOMES
        else f
        for f in figures
    ]


def one_sided_comparisons(comparisons: Sequence[Comparison]) -> list[Comparison]:
    return [
        replace(c, gaps=(), reason=ONE_SIDED) if c.metric in _NEED_BOTH_SIDES else c
        for c in comparisons
    ]


def score_bands(cases: Scored) -> list[str]:
    """The group columns that only cut the score into bands, as rating grades do."""
    return [column.name for column in cases.groups if _is_function_of_score(column, cases)]


def without_gaps_by(comparisons: Sequence[Comparison], bands: Sequence[str]) -> list[Comparison]:
    """A band of scores lies on one side of any threshold, so only its calibration is a finding."""
    return [
        replace(c, gaps=(), reason=FOLLOWS_SCORE)
        if not c.group.keys().isdisjoint(bands) and CHECKS[c.code].nature in ("trade-off", "limit")
        else c
        for c in comparisons
    ]


def _is_function_of_score(column: Column, cases: Scored) -> bool:
    """Its groups' ranges of scores overlap at most in a tied score at their ends."""
    if cases.score is None or cases.score[0] == cases.score[-1]:
        return False
    for step in (max(len(cases) // _GLANCE, 1), 1):  # a glance rules out nearly every column
        codes, score = column.codes[::step], cases.score[::step]
        lowest, highest = np.full((2, len(column.labels)), np.nan)
        lowest[codes[::-1]], highest[codes] = score[::-1], score
        named = ~np.isnan(lowest) & (np.array(column.labels) != BLANK)
        order = np.lexsort((highest[named], lowest[named]))
        if (highest[named][order][:-1] > lowest[named][order][1:]).any():
            return False
    return len(order) > 1
