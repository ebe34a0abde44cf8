"""The figures of a threshold, shared or each group's own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.cutoffs.disclosure import disclosable
from report_gen.analyses.tasks.binary.tallies import RATES
from report_gen.cases import Cases
from report_gen.results import At, Figure
from report_gen.results.ledger import RARE
from report_gen.results.questions.cutoffs import FEWEST_TO_SET, net_value
from report_gen.settings import Settings
from report_gen.stats import quantiles
from report_gen.stats.arrays import Flags, Floats, Ints, blocks, code_type, pick, sum_by
from report_gen.stats.cutoffs import shortest_above
from report_gen.stats.grouped.means import Mean

_NEARBY = 2000


class PositiveCounts(NamedTuple):
    """The true and the false positives of each group."""

    found: Floats
    wrong: Floats


@dataclass(frozen=True)
class DecisionRates:
    """What one way of deciding gives in each group."""

    recall: Mean
    false_positives: Mean

    @property
    def counts(self) -> PositiveCounts:
        return PositiveCounts(self.recall.weighted_total, self.false_positives.weighted_total)


class Pricer:
    """`tiny` marks the rows whose scores must not become a threshold."""

    def __init__(
        self, cases: Cases, grouping: Grouping, settings: Settings, tiny: Flags | None
    ) -> None:
        assert cases.score is not None
        self._cases, self._score, self._settings, self._tiny = cases, cases.score, settings, tiny
        self._grouping, self._codes = grouping, grouping.codes
        # Sizes and counts need no clusters, which only the ranges of rates must allow for.
        self._tallies = Tallies(replace(cases, cluster=None), grouping)

    def reaching(self, recall: float) -> tuple[Floats, DecisionRates]:
        """Each group's strictest threshold that reaches this recall on these cases."""
        return self._own(self._positives.keeping(recall))

    def assuring(self, recall: float, design_effect: Floats) -> tuple[Floats, DecisionRates]:
        """Each group's threshold that reaches this recall on new cases, with 95% confidence."""
        scores = self._positives
        independent = quantiles.assured_rank(
            (scores.sizes / design_effect + 1e-9).astype(int), recall
        )
        return self._own(scores.lowest((independent * design_effect + 1e-9).astype(int)))

    def shared(self, cutoff: float) -> float:
        """`cutoff`, or the next one down that may be shown."""
        return float(disclosable(np.array([cutoff]), self._score, self._tiny)[0])

    def counts_from(self, cutoff: float) -> PositiveCounts:
        """The true and the false positives of each group.

        Under one shared threshold, whose yeses are the last of the sorted rows.
        """
        return self.counts_of(slice(int(np.searchsorted(self._score, cutoff)), None))

    def counts_of(self, rows: Ints | slice) -> PositiveCounts:
        cases, size = self._cases, len(self._grouping)
        state = self._codes[rows].astype(code_type(2 * size)) * 2 + cases.positive[rows]
        mass = cases.mass[rows] if isinstance(rows, slice) else pick(cases.mass, rows)
        wrong, found = sum_by(state, mass, 2 * size).reshape(size, 2).T
        return PositiveCounts(found, wrong)

    def describe(self, cutoff: Floats, option: DecisionRates, at: At) -> list[Figure]:
        """The figures of each group's threshold: its rates and its price.

        A group with no threshold has no rates. Its price is that of today's decisions.
        """
        positives = option.recall.n
        why = np.where(positives == 0, "no-positives", "too-few-positives")
        figures = self._thresholds(Values(cutoff, positives, None, why.tolist()), at)
        for metric, rate in (
            ("recall", rate_values(option.recall)),
            ("false_positive_rate", rate_values(option.false_positives)),
        ):
            known = rate._replace(
                value=np.where(np.isnan(cutoff), np.nan, rate.value),
                reason=np.where(np.isnan(cutoff), why, "no-negatives").tolist(),
            )
            figures += self._figures(metric, known, at)
        return figures + self.price(option.counts, at)

    def describe_shared(self, cutoff: float, counts: PositiveCounts, at: At) -> list[Figure]:
        threshold = Values(np.array([cutoff]), self._tallies.size, None, "no-yeses")
        return self._thresholds(threshold, at) + self.price(counts, at)

    def price(self, counts: PositiveCounts, at: At) -> list[Figure]:
        """The figures that price these counts.

        All cases together are priced at the sum of the groups.
        """
        size = self._tallies.size
        found, wrong = counts
        if len(size) == 1:
            found, wrong = found.sum(keepdims=True), wrong.sum(keepdims=True)
        return [
            figure
            for metric, total in totals(found, wrong, self._settings).items()
            for figure in self._figures(metric, Values(total, size), at)
        ]

    @cached_property
    def _positives(self) -> quantiles.Ordered:
        cases, rows = self._cases, np.flatnonzero(self._cases.positive)
        weight = None if cases.weight is None else cases.weight.take(rows)
        score, count = self._score.take(rows), pick(cases.count, rows)
        return quantiles.Ordered(score, count, self._codes.take(rows), len(self._grouping), weight)

    @cached_property
    def _clustered(self) -> Tallies[Cases]:
        return Tallies(self._cases, self._grouping)

    def _own(self, cutoff: Floats) -> tuple[Floats, DecisionRates]:
        cutoff = np.where(may_have_own(self._grouping, self._positives.sizes), cutoff, np.nan)
        cutoff = disclosable(cutoff, self._score, self._tiny)
        # Only the rows between the lowest threshold and the highest need their group's.
        firsts = np.searchsorted(self._score, cutoff)
        first, last = int(firsts.min()), int(firsts.max())
        yes = np.zeros(len(self._score), bool)
        yes[last:] = True
        for rows in blocks(last - first):
            between = slice(first + rows.start, min(first + rows.stop, last))
            yes[between] = self._score[between] >= cutoff.take(self._codes[between])
        if (without := np.isnan(cutoff)).any():
            yes |= without[self._codes] & self._cases.decision
        table = self._clustered.count(self._cases.positive * np.int8(2) + yes, 4)
        rates = (RATES[name] for name in ("recall", "false_positive_rate"))
        return cutoff, DecisionRates(
            *(self._clustered.share(table, r.hits, r.among) for r in rates)
        )

    def _thresholds(self, exact: Values, at: At) -> list[Figure]:
        """As the user writes scores: exact, and with the fewest digits that decide alike."""
        places = np.searchsorted(self._score, exact.value).tolist()
        below = map(self._next_lower, range(len(places)), places)
        printed = np.array(list(map(shortest_above, below, exact.value.tolist())))
        sign = self._cases.scoring.sign
        return [
            *self._figures("threshold", exact._replace(value=sign * exact.value), at),
            *self._figures("printed_threshold", exact._replace(value=sign * printed), at),
        ]

    def _next_lower(self, group: int, place: int) -> float:
        """The group's highest score before this row, or a higher one if that is far away."""
        start = max(place - _NEARBY, 0)
        own = self._score[start:place][self._codes[start:place] == group]
        return float(own[-1] if len(own) else self._score[start] if start else -np.inf)

    def _figures(self, metric: str, values: Values, at: At) -> list[Figure]:
        return to_figures("thresholds", self._tallies, metric, values, at)


def may_have_own(grouping: Grouping, positives: Floats | Ints) -> Flags:
    """Which groups can get a threshold. The pool of rare values is many groups, each too small."""
    is_pool = np.array([RARE in group.values() for group in grouping.groups], bool)
    return np.asarray((positives >= FEWEST_TO_SET) & ~is_pool)


def totals(found: Floats, wrong: Floats, settings: Settings) -> dict[str, Floats]:
    """The price of a way of deciding, by metric."""
    price = {"yeses": found + wrong, "true_positives": found, "false_positives": wrong}
    if settings.cost_per_yes is not None:
        price["net_value"] = np.asarray(net_value(found, found + wrong, settings), float)
    return price
