"""What other budgets would find: the cumulative gains table, and budgets near today's."""

import numpy as np

from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.cutoffs.pricing import totals
from report_gen.analyses.tasks.binary.performance import lift
from report_gen.budget import budget_needed
from report_gen.cases import Cases
from report_gen.results import FEWEST_SHOWN, At, Figure
from report_gen.results.questions.cutoffs import Budget
from report_gen.settings import Settings
from report_gen.stats.arrays import Floats

TENTHS = [f"{share}%" for share in range(10, 101, 10)]
MULTIPLES = (0.5, 0.75, 1, 1.5, 2)


def gains(cases: Cases, settings: Settings) -> list[Figure]:
    """The analyses `gains`, by tenths, and `budgets`."""
    assert cases.score is not None and cases.scoring.top is not None
    today = Budget.parse(cases.scoring.top)
    needed, shares = budget_needed(cases.score, cases.mass, cases.month)
    if today.cases:
        sizes = {max(round(today.cases * times), 1) for times in MULTIPLES}
        near = [str(size) for size in sorted(sizes) if size < needed.max() or size == today.cases]
    else:
        percents = (100 * (today.share or 0) * times for times in MULTIPLES)
        near = [f"{percent:.10g}%" for percent in percents if percent < 100]
    tallies = Tallies(cases, whole(cases))
    return [
        *_table(tallies, "gains", TENTHS, shares, settings),
        *_table(tallies, "budgets", near, needed if today.cases else shares, settings),
    ]


def _table(
    tallies: Tallies[Cases], analysis: str, budgets: list[str], needed: Floats, settings: Settings
) -> list[Figure]:
    """A budget that adds only a few cases to the one before would show their outcomes."""
    limits = np.array([Budget.parse(budget).of(1) for budget in budgets]) * (1 + 1e-9)
    step = np.searchsorted(limits, needed).astype(np.int8)
    states = list(range(2 * len(budgets) + 2))
    table = tallies.count(step * np.int8(2) + tallies.cases.positive, len(states))
    positives, negatives = states[1::2], states[::2]
    base_rate, figures, shown = tallies.share(table, positives, states), [], 0.0
    for place, budget in enumerate(budgets, 1):
        yes = states[: 2 * place]
        recall, wrong = tallies.share(table, yes, positives), tallies.share(table, yes, negatives)
        precision = tallies.share(table, positives, yes)
        if precision.n[0] - shown < FEWEST_SHOWN:
            continue
        shown = precision.n[0]
        price = totals(recall.weighted_total, wrong.weighted_total, settings)
        values = {metric: Values(total, tallies.size) for metric, total in price.items()}
        values |= {"recall": rate_values(recall), "precision": rate_values(precision)}
        values["lift"] = lift(precision, recall, base_rate)
        at: At = {"budget": budget}
        for metric, each in values.items():
            figures += to_figures(analysis, tallies, metric, each, at)
    return figures
