"""Remedies that put another model's scores in place of today's. They need no fitting."""

from collections.abc import Mapping

import numpy as np

from report_gen.analyses.challenger.second import Second
from report_gen.analyses.remedies.choosing import Trial
from report_gen.analyses.tasks.binary.remedies.bench import Bench
from report_gen.results.questions.remedies import Remedy
from report_gen.stats.arrays import Flags, Floats
from report_gen.stats.cutoffs import matching_cutoff


def challenger(bench: Bench, second: Second) -> Trial:
    """Prices switching to the challenger.

    It gets today's number of yeses, unless there is money to price a threshold of its own by. A
    case that it has no score for keeps its decision.
    """
    cases, dealt = bench.cases, bench.folds.rows
    has_own = bench.settings.challenger_threshold is not None
    threshold, yes = second.threshold, second.decision.take(dealt)
    if has_own and not second.only_decisions and (cases.scoring.top or not bench.has_money):
        rows = np.flatnonzero(second.scored.take(dealt))
        score = second.score.take(dealt.take(rows))
        yes[rows] = bench.as_many(score, rows)
        matched = matching_cutoff(score, bench.mass[rows], cases.decision.take(rows))
        threshold = second.sign * matched if np.isfinite(matched) else None
    return bench.trial(Remedy(key="challenger", threshold=threshold), yes)


def own_model(bench: Bench, scores: Mapping[str, Floats]) -> Trial | None:
    """The group whose own model gains most, with as many yeses as it has today.

    `scores` are by column, for the audited rows, and NaN where a group has no model.
    """
    tried: list[tuple[float, Remedy, Flags]] = []
    for group, rows, own in bench.with_own_models(scores):
        yes = bench.cases.decision.copy()
        yes[rows] = bench.as_many(own, rows)
        tried.append((bench.gain(yes).value, Remedy(key="own-model", groups=(group,)), yes))
    if not tried:
        return None
    _, remedy, yes = max(tried, key=lambda each: each[0])
    return bench.trial(remedy, yes, remedy.groups[0])._replace(best_of=len(tried))
