"""The ways of setting thresholds that the `thresholds` analysis prices."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from report_gen.analyses.core.grouping import by_column, whole
from report_gen.analyses.cutoffs.disclosure import in_tiny_groups
from report_gen.analyses.cutoffs.even import RecallLevels
from report_gen.analyses.cutoffs.gains import gains
from report_gen.analyses.cutoffs.pricing import DecisionRates, Pricer
from report_gen.analyses.cutoffs.shared import SharedCutoffs
from report_gen.cases import Cases, Column
from report_gen.results import Figure
from report_gen.results.questions.cutoffs import CutOffRule, CutOffs, rule_at
from report_gen.settings import Settings
from report_gen.stats import quantiles
from report_gen.stats.arrays import Floats

Side = Literal["yes", "no"]


def cutoffs(
    cases: Cases, settings: Settings, known: Side | None = None
) -> tuple[list[Figure], CutOffs | None]:
    """Prices each way of choosing the threshold.

    With a budget, only the options that keep to it, and what other budgets would find. Where only
    the side `known` has outcomes, only a threshold that stays within it is priced.
    """
    if cases.score is None or not cases.positive.any():
        return [], None
    options = Options(cases, settings)
    figures = options.current()
    has_money, columns = settings.cost_per_yes is not None, [c.name for c in cases.groups]
    if known:
        if has_money and cases.scoring.threshold is not None and not cases.scoring.top:
            figures += options.shared("earns_most", earning_most(cases, settings, known), columns)
        return figures, CutOffs()
    if cases.scoring.top:
        figures += [figure for column in cases.groups for figure in options.even(column)]
        return figures + gains(cases, settings), CutOffs()
    shared = SharedCutoffs(cases)
    figures += options.for_target(shared)
    if has_money:
        figures += options.shared("earns_most", shared.earning_most(settings), columns)
    return figures, CutOffs(
        earnings=shared.earnings(settings) if has_money else (),
        positives_to_assure=quantiles.fewest_for_assurance(settings.recall_aim),
    )


def earning_most(cases: Cases, settings: Settings, known: Side | None = None) -> float:
    """The best shared threshold. One that moves no case of the side `known` is today's."""
    if known is None:
        return SharedCutoffs(cases).earning_most(settings)
    assert cases.scoring.threshold is not None and cases.score is not None
    today, side = cases.scoring.sign * cases.scoring.threshold, cases.decision == (known == "yes")
    if not side.any():
        return today
    best = SharedCutoffs(cases.take(side)).earning_most(settings)
    is_today = best == (cases.score[side][0] if known == "yes" else np.inf)
    return today if is_today else best


class Options:
    """Gives the figures of each rule."""

    def __init__(self, cases: Cases, settings: Settings) -> None:
        self._cases, self._settings = cases, settings
        self._tiny = in_tiny_groups(cases)
        self._overall = Pricer(cases, whole(cases), settings, self._tiny)

    def current(self) -> list[Figure]:
        counts = self._overall.counts_of(np.flatnonzero(self._cases.decision))
        return self._overall.price(counts, rule_at("current"))

    def for_target(self, shared: SharedCutoffs) -> list[Figure]:
        """`observed` and `assured`, overall and by each column, and `as_many_yeses`."""
        overall = self._overall
        figures = [
            figure
            for rule, own in self._reaching_target(overall).items()
            for figure in overall.describe(*own, rule_at(rule))
        ]
        for column in self._cases.groups:
            groups = self._pricer(column)
            options = self._reaching_target(groups)
            for rule, own in options.items():
                figures += self._own(rule, column, groups, *own)
            yeses = np.sum(options["observed"][1].counts)
            matched = overall.shared(shared.nearest(shared.yeses, yeses))
            at = rule_at("as_many_yeses", column.name)
            counts = groups.counts_from(matched)
            figures += overall.describe_shared(matched, counts, at) + groups.price(counts, at)
        return figures

    def even(self, column: Column, sample: Cases | None = None) -> list[Figure]:
        """The same recall in each group at today's number of yeses, which `sample` may set."""
        cases = sample or self._cases
        grouping = by_column(cases.column(column.name))
        recall = RecallLevels(cases, grouping).at_todays_yeses()
        groups = self._pricer(column)
        # The levels are rounded, and must not ask for one more positive.
        return self._own("even", column, groups, *groups.reaching(max(recall - 1e-8, 0)))

    def shared(self, rule: CutOffRule, cutoff: float, columns: Collection[str]) -> list[Figure]:
        """One threshold for all, priced overall and in the groups of these columns."""
        cutoff = self._overall.shared(cutoff)
        figures = self._overall.describe_shared(
            cutoff, self._overall.counts_from(cutoff), rule_at(rule)
        )
        for groups in (self._pricer(self._cases.column(name)) for name in columns):
            figures += groups.price(groups.counts_from(cutoff), rule_at(rule))
        return figures

    def _pricer(self, column: Column) -> Pricer:
        return Pricer(self._cases, by_column(column), self._settings, self._tiny)

    def _reaching_target(self, pricer: Pricer) -> dict[CutOffRule, tuple[Floats, DecisionRates]]:
        aim = self._settings.recall_aim
        observed = pricer.reaching(aim)
        assured = pricer.assuring(aim, observed[1].recall.design_effect)
        return {"observed": observed, "assured": assured}

    def _own(
        self,
        rule: CutOffRule,
        column: Column,
        groups: Pricer,
        cutoff: Floats,
        option: DecisionRates,
    ) -> list[Figure]:
        in_all = self._overall.price(option.counts, rule_at(rule, column.name))
        return groups.describe(cutoff, option, rule_at(rule)) + in_all
