"""Where a second model is better or worse, by the main metric of the kind of outcome."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from report_gen.analyses.challenger.decisions import (
    ANALYSIS,
    calibration_figures,
    decision_figures,
    paired_figures,
)
from report_gen.analyses.challenger.second import Second, second_model
from report_gen.analyses.core.cluster_sample import with_cluster_sample
from report_gen.analyses.core.comparisons import to_comparisons
from report_gen.analyses.core.grouping import Grouping, whole, whole_and_columns
from report_gen.analyses.core.measured import Measured, Values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.main_metric import compare_models
from report_gen.analyses.tasks.binary.performance import values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases, Decided, Scored
from report_gen.cases import array_of as values_in
from report_gen.declarations import METRICS
from report_gen.results import Comparison, Scoring
from report_gen.results.questions.challenger import SHARED, Challenge, ChallengerResult, Standing
from report_gen.settings import Settings
from report_gen.stats import significance
from report_gen.stats.arrays import sum_where

CODE = "challenger-gap"
LEVEL = 0.05
_UNTESTED = ChallengerResult({}, "untested")
_TOO_MANY_FOR_LUCK, _OFTEN = 100, 0.05


def challenge(cases: Scored, settings: Settings) -> tuple[Measured, Challenge]:
    """Both models are measured on the cases that the second one scored."""
    assert cases.challenger is not None
    blank = np.isnan(cases.challenger)
    result = Challenge(_UNTESTED, (), int(sum_where(cases.count, blank)))
    if blank.all():
        return Measured(), result
    cases = folded(cases.take(~blank)).rows if blank.any() else cases
    # Each group is set against itself under the other model, so it needs no other group.
    groupings = [replace(grouping, parents=()) for grouping in whole_and_columns(cases)]
    measured = Measured()
    for tallies in (Tallies(cases, grouping) for grouping in groupings):
        size = Values(tallies.mass, tallies.size)
        measured.figures += to_figures(ANALYSIS, tallies, "cases", size, SHARED)
    if isinstance(cases, Decided):
        result = _challenge_decided(cases, groupings, settings, measured, result)
    elif cases.outcome:
        for grouping in groupings:
            measured += _compared(cases, grouping)
    if not blank.any():  # the current model's figures are then those of the audit itself
        measured.figures = [figure for figure in measured.figures if figure.at != SHARED]
    result = msgspec.structs.replace(result, too_good=_is_too_good(cases))
    return measured, _with_standings(result, measured.comparisons)


def challenge_one_sided(
    cases: Scored, population: Decided, settings: Settings
) -> tuple[Measured, Challenge]:
    """Compares the two models where only one side of today's decision has outcomes.

    The current score chose those cases, which lowers its AUC on them more than the challenger's.
    """
    measured, result = challenge(cases, settings)
    if result.overall.standing == "reversed":
        return measured, result
    swaps, in_use = challenge(population, settings)
    measured.figures += [figure for figure in swaps.figures if figure.metric != "cases"]
    overall, *groups = (
        msgspec.structs.replace(each, standing="possibly_better")
        if each.standing == "better"
        else each
        for each in (result.overall, *result.groups)
    )
    return measured, msgspec.structs.replace(
        result, overall=overall, groups=tuple(groups), threshold=in_use.threshold
    )


def runs_the_other_way(cases: Decided, second: Second) -> bool:
    """Beyond chance, the cases that it scores as more likely are positives less often."""
    if not isinstance(cases, Cases) or not second.scored.any():
        return False
    order = np.argsort(second.score)[: second.scored.sum()]
    scoring = Scoring("score", None)
    ranked = replace(cases.without_columns(), score=second.score, scoring=scoring).take(order)
    ranked = with_cluster_sample(ranked)
    auc = values_of(BinaryTallies(ranked, whole(ranked)), "auc")
    assert auc.range is not None
    return bool(np.isfinite(auc.value[0]) and auc.range[1][0] < 0.5)


def _is_too_good(cases: Scored) -> bool:
    """It never errs on many cases, where the current model often does."""
    if cases.outcome is None or cases.count.sum() < _TOO_MANY_FOR_LUCK:
        return False
    assert cases.challenger is not None
    if not isinstance(cases, Cases):
        actual = values_in(cases.outcome)
        today = cases.predicted.codes if cases.predicted else cases.score
        return bool(np.allclose(cases.challenger, actual) and np.mean(today != actual) > _OFTEN)
    yes, no = (cases.challenger.compress(cases.positive == side) for side in (True, False))
    if min(len(yes), len(no)) < _TOO_MANY_FOR_LUCK / 5:
        return False
    is_apart = yes.min() > no.max() or yes.max() < no.min()
    return bool(is_apart and np.mean(cases.decision != cases.positive) > _OFTEN)


def _challenge_decided(
    cases: Decided,
    groupings: Sequence[Grouping],
    settings: Settings,
    measured: Measured,
    result: Challenge,
) -> Challenge:
    """Adds to `measured`."""
    second = second_model(cases, settings)
    cases = replace(cases, challenger=second.score)
    result = msgspec.structs.replace(result, lower_is_positive=second.sign < 0)
    if runs_the_other_way(cases, second):
        for grouping in groupings:
            measured += _not_compared(cases, grouping, "runs-the-other-way")
        return msgspec.structs.replace(result, overall=ChallengerResult({}, "reversed"))
    # Where every case got the same answer, the outcomes of the other side are not known.
    compares_decisions = cases.decision.any() and not cases.decision.all()
    for grouping in groupings:
        if compares_decisions:
            measured.figures += decision_figures(cases, second, grouping, settings)
        if not isinstance(cases, Cases):
            continue
        if cases.score is None or second.only_decisions:
            measured += _not_compared(cases, grouping, "needs-score")
        else:
            measured += _compared(cases, grouping)
        measured.figures += calibration_figures(cases, second, grouping)
    if compares_decisions:
        result = msgspec.structs.replace(result, threshold=second.threshold)
    return result


def _compared(cases: Scored, grouping: Grouping) -> Measured:
    tallies, paired = compare_models(cases, grouping)
    comparisons = to_comparisons(tallies, CODE, paired.difference, [paired.gaps()])
    return Measured(paired_figures(tallies, paired), comparisons)


def _not_compared(cases: Decided, grouping: Grouping, reason: str) -> Measured:
    tallies = Tallies(cases, grouping)
    nothing = Values(np.full(len(grouping), np.nan), tallies.size, None, reason)
    figures = to_figures(ANALYSIS, tallies, "auc_difference", nothing)
    return Measured(figures, to_comparisons(tallies, CODE, "auc_difference", [], None, reason))


def _with_standings(result: Challenge, comparisons: list[Comparison]) -> Challenge:
    if not comparisons or result.overall.standing == "reversed":
        return result
    (overall,), groups = _standings(comparisons[:1]), _standings(comparisons[1:])
    return msgspec.structs.replace(result, overall=overall, groups=groups)


def _standings(comparisons: list[Comparison]) -> tuple[ChallengerResult, ...]:
    p = np.array([c.gaps[0].p for c in comparisons if c.gaps])
    stands = iter(significance.holm(p, LEVEL).tolist())
    return tuple(
        ChallengerResult(c.group, _standing(c, next(stands)), c.gaps[0].p)
        if c.gaps
        else ChallengerResult(c.group, "untested")
        for c in comparisons
    )


def _standing(comparison: Comparison, stands: bool) -> Standing:
    (gap,) = comparison.gaps
    if not (gap.low > 0 or gap.high < 0):
        return "not_distinguishable"
    if (gap.size > 0) == (METRICS[comparison.metric].better == "higher"):
        return "better" if stands else "possibly_better"
    return "worse" if stands else "possibly_worse"
