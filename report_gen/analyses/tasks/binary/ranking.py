"""How much of the overall AUC is earned inside groups, and how much between them?"""

import numpy as np

from report_gen.analyses.core.measured import Values, to_figures
from report_gen.analyses.tasks.binary.performance import can_rank
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.results import Figure
from report_gen.stats.arrays import Floats, divide


def weighted_pairs(tallies: BinaryTallies) -> Floats:
    """The pairs of a positive and a negative that each group's AUC is a share of."""
    return tallies.mean("recall").mass * tallies.mean("false_positive_rate").mass


def ranking(overall: BinaryTallies, groups: BinaryTallies, column: str) -> list[Figure]:
    if overall.cases.score is None or not can_rank(overall)[0]:
        return []
    pairs = weighted_pairs(groups)
    inside, in_order_inside = pairs.sum(keepdims=True), np.nansum(pairs * groups.ranks.auc)
    all_pairs = weighted_pairs(overall)
    between = divide(overall.ranks.auc * all_pairs - in_order_inside, all_pairs - inside)
    parts = {
        "auc_within": Values(divide(in_order_inside, inside), overall.size, None, "one-class"),
        "auc_between": Values(np.clip(between, 0, 1), overall.size, None, "no-other-group"),
        "within_share": Values(inside / all_pairs, overall.size),
    }
    return [
        figure
        for metric, values in parts.items()
        for figure in to_figures("ranking", overall, metric, values, {"column": column})
    ]
