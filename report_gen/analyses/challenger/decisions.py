"""What would change in use: who is decided differently, what is found, and what it earns."""

from dataclasses import replace

import numpy as np

from report_gen.analyses.challenger.second import Second
from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.core.paired import Paired, paired_means, paired_shares
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.tasks.binary.performance import performance, values_of
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases, Decided, Rows
from report_gen.results import FEWEST_SHOWN, Figure, Scoring
from report_gen.results.questions.challenger import SHARED, SWITCHES
from report_gen.results.questions.cutoffs import net_value
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags

ANALYSIS = "challenger"


def decision_figures(
    cases: Decided, second: Second, grouping: Grouping, settings: Settings
) -> list[Figure]:
    """The challenger's decisions against today's, for each group.

    Every case has a score from both models.
    """
    tallies, old, new = Tallies(cases, grouping), cases.decision, second.decision
    pairs = [paired_shares(tallies, "selection_rate", old, new)]
    figures = _switches(tallies, second)
    if isinstance(cases, Cases):
        positive = cases.positive
        pairs += [
            paired_shares(tallies, "recall", old, new, positive, "no-positives"),
            paired_shares(tallies, "false_positive_rate", old, new, ~positive, "no-negatives"),
        ]
        if settings.value_per_positive is not None:
            figures += _money(tallies, cases, new, settings)
        figures += performance(BinaryTallies(cases, grouping), ["precision"], ANALYSIS, SHARED)
        switched = BinaryTallies(replace(cases, decision=new), grouping)
        figures += performance(switched, ["precision"], ANALYSIS)
    return figures + [figure for paired in pairs for figure in paired_figures(tallies, paired)]


def calibration_figures(cases: Cases, second: Second, grouping: Grouping) -> list[Figure]:
    current = BinaryTallies(cases, grouping)
    figures = performance(current, ["calibration_gap"], ANALYSIS, SHARED)
    if second.probability is not None:
        scoring = Scoring("probability", None)
        other = BinaryTallies(replace(cases, score=second.probability, scoring=scoring), grouping)
        figures += performance(other, ["brier", "calibration_gap"], ANALYSIS)
    change = Values(np.full(len(grouping), np.nan), current.size, None, "needs-probability")
    if second.probability is not None and cases.scoring.kind == "probability":
        assert cases.score is not None
        errors = ((each - cases.positive) ** 2 for each in (cases.score, second.probability))
        change = paired_means(current, "brier", *errors).change
    figures += to_figures(ANALYSIS, current, "brier", values_of(current, "brier"), SHARED)
    return figures + to_figures(ANALYSIS, current, "brier_difference", change)


def paired_figures(tallies: Tallies[Rows], paired: Paired) -> list[Figure]:
    return [
        *to_figures(ANALYSIS, tallies, paired.metric, paired.first, SHARED),
        *to_figures(ANALYSIS, tallies, paired.metric, paired.second),
        *to_figures(ANALYSIS, tallies, paired.difference, paired.change),
    ]


def _money(tallies: Tallies[Decided], cases: Cases, new: Flags, settings: Settings) -> list[Figure]:
    earned = net_value(cases.positive.astype(float), np.ones(len(cases)), settings)
    per_case = paired_means(tallies, "net_value", cases.decision * earned, new * earned)
    means = {
        "net_value_today": per_case.first,
        "net_value": per_case.second,
        "net_value_difference": per_case.change,
    }
    figures = []
    for metric, mean in means.items():
        assert mean.range is not None
        low, high = (end * tallies.mass for end in mean.range)
        total = mean._replace(value=mean.value * tallies.mass, range=(low, high))
        figures += to_figures(ANALYSIS, tallies, metric, total)
    return figures


def _switches(tallies: Tallies[Decided], second: Second) -> list[Figure]:
    """The swap sets: the cases that would get a yes, and those that would lose theirs."""
    cases = tallies.cases
    # 1 gains a yes, and 2 loses it. A positive adds 4.
    state = second.decision + cases.decision * np.int8(2)
    if isinstance(cases, Cases):
        state += cases.positive * np.int8(4)
    table = tallies.count(state, 8)
    switched = rate_values(tallies.share(table, [1, 2, 5, 6], range(8)))
    figures = to_figures(ANALYSIS, tallies, "switch_rate", switched)
    for moved, switch in enumerate(SWITCHES, 1):
        positives = tallies.share(table, [moved + 4], [moved, moved + 4])
        figures += to_figures(ANALYSIS, tallies, switch, Values(positives.mass, positives.n))
        if isinstance(cases, Cases):
            rate = rate_values(positives, "too-few-cases")
            rate = rate._replace(value=np.where(rate.n >= FEWEST_SHOWN, rate.value, np.nan))
            figures += to_figures(ANALYSIS, tallies, f"{switch}_base_rate", rate)
    return figures
