"""Who gets a yes? Rates and impact ratios over every decided case, outcome or not."""

from itertools import chain

import numpy as np

from report_gen.analyses.core.grouping import Grouping, pairs_of, whole_and_columns
from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Decided
from report_gen.results import FEWEST_SHOWN, Figure
from report_gen.results.ledger import BLANK, RARE
from report_gen.stats.arrays import Flags, Ints
from report_gen.stats.grouped.means import Mean
from report_gen.stats.ratios import to_highest

SMALLEST_SHARE = 0.02
"""A group with less of the cases is listed, but is never the one that others are set against."""

_ALL, _YES, _NO = range(8), range(1, 8, 2), range(0, 8, 2)
_ABOVE_MEDIAN, _FAVOURED_BY_SCORE = (2, 3, 6, 7), range(4, 8)


def selection(cases: Decided, *, yes_is_good: bool) -> list[Figure]:
    state = cases.decision.astype(np.int8)
    if cases.score is not None:
        above, below = _beyond_median(cases)
        state += np.int8(2) * (below if cases.scoring.lower_is_positive else above)
        state += np.int8(4) * (above if yes_is_good else below)
    groupings = chain(
        whole_and_columns(cases), (pair for _, pair in pairs_of(cases.groups) if pair)
    )
    return [
        figure
        for grouping in groupings
        for figure in _figures(Tallies(cases, grouping), state, yes_is_good)
    ]


def _beyond_median(cases: Decided) -> tuple[Flags, Flags]:
    """The rows above the weighted median score, and those below it."""
    assert cases.score is not None
    through = np.cumsum(cases.mass)
    half = through[-1] / 2
    low = cases.score[np.searchsorted(through, half * (1 - 1e-12))]
    high = cases.score[np.searchsorted(through, half * (1 + 1e-12))]
    return cases.score > low, cases.score < high


def _figures(tallies: Tallies[Decided], state: Ints, yes_is_good: bool) -> list[Figure]:
    table = tallies.count(state, len(_ALL), ("selection", yes_is_good))
    has_scores = tallies.cases.score is not None
    yeses = tallies.share(table, _YES, _ALL)
    values = {"cases": Values(yeses.mass, yeses.n), "selection_rate": rate_values(yeses)}
    if tallies.grouping.parents:
        favoured = yeses if yes_is_good else tallies.share(table, _NO, _ALL)
        values["impact_ratio"] = _impact_ratios(favoured, tallies.grouping)
    if has_scores:
        values["scoring_rate"] = rate_values(tallies.share(table, _ABOVE_MEDIAN, _ALL))
    if has_scores and tallies.grouping.parents:
        favoured = tallies.share(table, _FAVOURED_BY_SCORE, _ALL)
        values["scoring_impact_ratio"] = _impact_ratios(favoured, tallies.grouping)
    return [
        f for metric, own in values.items() for f in to_figures("selection", tallies, metric, own)
    ]


def _impact_ratios(favoured: Mean, grouping: Grouping) -> Values:
    """Each group's rate over the highest, among the groups that can be the highest."""
    is_named = np.array([{BLANK, RARE}.isdisjoint(group.values()) for group in grouping.groups])
    is_large = (favoured.mass >= SMALLEST_SHARE * favoured.mass.sum()) & (
        favoured.n >= FEWEST_SHOWN
    )
    rivals = is_named & is_large
    if len(grouping) < 2 or not rivals.any():
        return Values(np.full(len(grouping), np.nan), favoured.n, None, "no-other-group")
    ratio, interval = to_highest(favoured.value, favoured.wilson(), rivals)
    # The highest group's ratio is to itself.
    ratio, low, high = (np.where(rivals, np.minimum(x, 1), x) for x in (ratio, *interval))
    ratio[~np.isfinite(high) | (favoured.value[rivals].max() == 0)] = np.nan
    return Values(ratio, favoured.n, (low, high), "best-is-zero")
