"""Which cut-off would reach the target recall in each group, and at what price?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from report_gen.analyses.core.grouping import Grouping, by_column, whole
from report_gen.analyses.core.measured import Values, rate_values, to_figures
from report_gen.analyses.tasks.binary.tallies import (
    FALSE_YES,
    FOUND,
    MISSED,
    TRUE_NO,
    BinaryTallies,
)
from report_gen.cases import Cases
from report_gen.results import FEWEST_SHOWN, At, Figure
from report_gen.results.cutoffs import CutOffRule, CutOffs, net_value, rule_at
from report_gen.settings import Settings
from report_gen.stats import quantiles
from report_gen.stats.arrays import Flags, Floats, Ints, pick
from report_gen.stats.means import Mean

CURVE_STEPS = 50


def cutoffs(cases: Cases, settings: Settings) -> tuple[list[Figure], CutOffs | None]:
    if cases.score is None or not cases.positive.any():
        return [], None
    shared, overall = _Shared(cases), _Pricer(cases, whole(cases), settings)
    figures = overall.price(overall.decide(cases.decision), rule_at("current"))
    for rule, (cutoff, option) in overall.reaching_target().items():
        figures += overall.describe(cutoff, option, rule_at(rule))
    best = shared.earning_most(settings)
    if best is not None:
        figures += overall.describe_shared(best, rule_at("earns_most"))
    for column in cases.groups:
        groups = _Pricer(cases, by_column(column), settings)
        options = groups.reaching_target()
        for rule, (cutoff, option) in options.items():
            figures += groups.describe(cutoff, option, rule_at(rule))
            figures += overall.price(option, rule_at(rule, column.name))
        matched = shared.giving(options["observed"][1].yeses.sum())
        at = rule_at("as_many_yeses", column.name)
        figures += overall.describe_shared(matched, at)
        figures += groups.price(groups.decide(cases.score >= matched), at)
        if best is not None:
            figures += groups.price(groups.decide(cases.score >= best), rule_at("earns_most"))
    fewest = quantiles.fewest_for_assurance(settings.recall_aim)
    return figures, CutOffs(earnings=shared.earnings(settings), positives_to_assure=fewest)


@dataclass(frozen=True)
class _Option:
    """What one way of deciding gives in each group."""

    recall: Mean
    false_positives: Mean

    @property
    def yeses(self) -> Floats:
        return self.recall.total + self.false_positives.total


class _Pricer:
    def __init__(self, cases: Cases, grouping: Grouping, settings: Settings) -> None:
        assert cases.score is not None
        self._cases, self._score, self._settings = cases, cases.score, settings
        self._tallies, self._codes = BinaryTallies(cases, grouping), grouping.codes

    def reaching_target(self) -> dict[CutOffRule, tuple[Floats, _Option]]:
        cases, target, size = self._cases, self._settings.recall_aim, self._tallies.size
        rows = np.flatnonzero(cases.positive)
        scores = quantiles.Ordered(
            self._score.take(rows), pick(cases.count, rows), self._codes.take(rows), len(size)
        )

        def at_rank(rank: Ints) -> tuple[Floats, _Option]:
            """A tiny group's cut-off would be one person's score, so it gets none."""
            cutoff = np.where(size < FEWEST_SHOWN, np.nan, scores.lowest(rank))
            yes = self._score >= cutoff.take(self._codes)
            if (without := np.isnan(cutoff)).any():
                yes |= without.take(self._codes) & cases.decision
            return cutoff, self.decide(yes)

        observed = at_rank(scores.sizes - quantiles.share_of(scores.sizes, target) + 1)
        design = observed[1].recall.design_effect
        independent = quantiles.assured_rank((scores.sizes / design).astype(int), target)
        return {"observed": observed, "assured": at_rank((independent * design).astype(int))}

    def decide(self, yes: Flags) -> _Option:
        table = self._tallies.count(self._cases.positive * np.int8(2) + yes, 4)
        return _Option(
            self._tallies.share(table, [FOUND], [MISSED, FOUND]),
            self._tallies.share(table, [FALSE_YES], [TRUE_NO, FALSE_YES]),
        )

    def describe(self, cutoff: Floats, option: _Option, at: At) -> list[Figure]:
        """A group with no cut-off has no rates. Its price is that of today's decisions."""
        positives = option.recall.n
        why = np.where(positives == 0, "no-positives", "too-few-positives")
        threshold = Values(self._as_written(cutoff), positives, None, why.tolist())
        figures = self._figures("threshold", threshold, at)
        for metric, rate in (
            ("recall", rate_values(option.recall)),
            ("false_positive_rate", rate_values(option.false_positives)),
        ):
            known = rate._replace(
                value=np.where(np.isnan(cutoff), np.nan, rate.value),
                reason=np.where(np.isnan(cutoff), why, "no-negatives").tolist(),
            )
            figures += self._figures(metric, known, at)
        return figures + self.price(option, at)

    def describe_shared(self, cutoff: float, at: At) -> list[Figure]:
        value = self._as_written(np.array([cutoff]))
        threshold = Values(value, self._tallies.size, None, "no-yeses")
        price = self.price(self.decide(self._score >= cutoff), at)
        return self._figures("threshold", threshold, at) + price

    def price(self, option: _Option, at: At) -> list[Figure]:
        """All cases together are priced at the sum of the option's groups."""
        size, settings = self._tallies.size, self._settings
        found, wrong = option.recall.total, option.false_positives.total
        if len(size) == 1:
            found, wrong = found.sum(keepdims=True), wrong.sum(keepdims=True)
        counts = {"yeses": found + wrong, "true_positives": found, "false_positives": wrong}
        figures = [
            figure
            for metric, count in counts.items()
            for figure in self._figures(metric, Values(count, size), at)
        ]
        if (net := _net_value(found, found + wrong, settings)) is not None:
            figures += self._figures("net_value", Values(net, size), at)
        return figures

    def _as_written(self, cutoff: Floats) -> Floats:
        return self._cases.scoring.sign * cutoff

    def _figures(self, metric: str, values: Values, at: At) -> list[Figure]:
        return to_figures("thresholds", self._tallies, metric, values, at)


class _Shared:
    """Every cut-off that all cases could share, from one that nobody reaches downwards."""

    def __init__(self, cases: Cases) -> None:
        assert cases.score is not None
        score, self._count, self._outcome = (
            cases.score[::-1],
            cases.count[::-1],
            cases.positive[::-1],
        )
        self._last = np.append(score[1:] != score[:-1], True)
        self._cutoffs = np.append(np.inf, score[self._last])

    def giving(self, yeses: float) -> float:
        """Tied scores may allow only nearly as many."""
        more = int(np.searchsorted(self._yeses, int(yeses)))
        fewer = max(more - 1, 0)
        is_nearer = yeses - self._yeses[fewer] < self._yeses[more] - yeses
        return float(self._cutoffs[fewer if is_nearer else more])

    def earning_most(self, settings: Settings) -> float | None:
        net = _net_value(self._found, self._yeses, settings)
        return None if net is None else float(self._cutoffs[np.argmax(net)])

    def earnings(self, settings: Settings) -> tuple[tuple[int, float], ...]:
        """In even steps of positives found, which are dense where a rare outcome needs it."""
        if (net := _net_value(self._found, self._yeses, settings)) is None:
            return ()
        steps = np.searchsorted(self._found, np.linspace(0, self._found[-1], CURVE_STEPS + 1))
        steps = np.unique(np.append(steps, [np.argmax(net), len(net) - 1]))
        return tuple(zip(self._yeses[steps].tolist(), net[steps].tolist(), strict=True))

    @cached_property
    def _yeses(self) -> Ints:
        return self._running(self._count)

    @cached_property
    def _found(self) -> Ints:
        return self._running(self._count * self._outcome)

    def _running(self, count: Ints) -> Ints:
        return np.append(0, np.cumsum(count, dtype=np.int64)[self._last])


def _net_value(found: Floats | Ints, yeses: Floats | Ints, settings: Settings) -> Floats | None:
    if settings.value_per_positive is None or settings.cost_per_yes is None:
        return None
    return np.asarray(net_value(found, yeses, settings), float)
