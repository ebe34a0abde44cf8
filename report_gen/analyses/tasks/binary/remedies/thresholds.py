"""Remedies that keep the scores and move the threshold: for everyone, or for each group."""

import numpy as np

from report_gen.analyses.cutoffs.even import RecallLevels
from report_gen.analyses.cutoffs.options import earning_most
from report_gen.analyses.remedies.choosing import Trial
from report_gen.analyses.tasks.binary.remedies.bench import Bench
from report_gen.results import FigureIndex
from report_gen.results.questions.cutoffs import rule_at
from report_gen.results.questions.remedies import Remedy
from report_gen.stats.arrays import Flags, Ints


def shared_cutoff(bench: Bench) -> Trial | None:
    """The threshold that earns most. Where one side has no outcomes, no case moves to it."""
    cases, known = bench.cases, bench.audit.data.outcomes_only_for
    figures = FigureIndex(f for f in bench.audit.estimates if f.metric == "printed_threshold")
    best = figures.row({}, "thresholds", rule_at("earns_most")).get("printed_threshold")
    if best is None:
        return None
    bare = cases.without_columns()

    def fit_and_decide(fitting: Flags, held: Ints) -> Flags:
        assert cases.score is not None
        return cases.score.take(held) >= earning_most(bare.take(fitting), bench.settings, known)

    return bench.trial(Remedy(key="cut-off", threshold=best.value), bench.decided(fit_and_decide))


def per_group(bench: Bench, column: str) -> Trial:
    """The same recall in each group: the user's target, or what today's number of yeses allows."""
    cases, grouping = bench.cases, bench.tallies(column).grouping
    ranking, target = RecallLevels(cases, grouping), bench.settings.target_recall

    def fit_and_decide(fitting: Flags, held: Ints) -> Flags:
        yes, has_own = cases.decision.take(held), ranking.has_own.take(held)
        levels = ranking.levels(fitting).take(rows := held[has_own])
        yes[has_own] = levels < target if target else bench.as_many(-levels, rows)
        return yes

    own = np.unique(grouping.codes[ranking.has_own]).tolist()
    groups = tuple(grouping.groups[code] for code in own)
    remedy = Remedy(key="per-group", reason="choice", column=column, groups=groups)
    return bench.trial(remedy, bench.decided(fit_and_decide), [column])
