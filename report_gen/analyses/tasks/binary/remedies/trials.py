"""Which remedies a yes/no audit's causes call for, tried and ranked."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.challenger.second import Second
from report_gen.analyses.cutoffs.options import Options
from report_gen.analyses.cutoffs.shared import SharedCutoffs
from report_gen.analyses.remedies.choosing import Trial, choose
from report_gen.analyses.remedies.correctable import faulty_groups, in_faulty_groups
from report_gen.analyses.remedies.folds import deal
from report_gen.analyses.remedies.stand_ins import stand_in
from report_gen.analyses.tasks.binary.remedies import other_models, thresholds
from report_gen.analyses.tasks.binary.remedies.bench import Bench
from report_gen.analyses.tasks.binary.remedies.recalibration import recalibrate
from report_gen.cases import Cases
from report_gen.results import Audit, Figure, FigureIndex
from report_gen.results.questions.cutoffs import GAPS, HALVING, own_rule
from report_gen.results.questions.remedies import Remedy
from report_gen.results.tasks.binary import review_is_advised
from report_gen.stats.arrays import Floats, sum_where


class BinaryTrials:
    """Nothing is dealt or fitted unless there is something to try."""

    def __init__(self, cases: Cases, audit: Audit) -> None:
        self._cases, self._audit = cases, audit
        auc = FigureIndex(f for f in audit.estimates if f.metric == "auc").estimate("auc")
        self._can_rank = audit.cutoffs is not None and auc is not None and (auc.low or 0) > 0.5
        self._is_one_sided = audit.data.outcomes_only_for is not None

    @cached_property
    def bench(self) -> Bench:
        cases = self._cases
        strata = cases.positive * np.int8(2) + cases.decision
        if (is_faulty := in_faulty_groups(cases, self._audit)) is not None:
            strata += np.int8(4) * is_faulty
        return Bench(cases, deal(cases, strata), self._audit)

    def remedies(self, second: Second | None, own: Mapping[str, Floats]) -> tuple[Remedy, ...]:
        """The remedies tried, the recommended one first.

        `own` are the scores of the groups' own models, by column.
        """
        trials = [*self._of_these_scores(), *self._of_other_models(second, own)]
        tried = [trial for trial in trials if trial is not None]
        if any(trial.remedy.reason == "action" for trial in tried):
            tried = [
                Trial(replace(t.remedy, reason="action", effects=(), widens=())) for t in tried
            ]
        has_money = self._audit.settings.cost_per_yes is not None
        ranked = choose(tried, "net_value" if has_money else "true_positives")
        review = [Remedy(key="review", recommended=True)] * review_is_advised(self._audit)
        return *ranked, *review

    def figures(self, remedies: tuple[Remedy, ...]) -> list[Figure]:
        """The thresholds of `per-group`, and shared ones to illustrate a protected group's gap."""
        cases, audit = self._cases, self._audit
        columns = [r.column for r in remedies if r.column and own_rule(audit.settings) == "even"]
        gaps = [key for c in audit.causes for key in c.explains if key.code in GAPS]
        gaps = [key for key in gaps if set(key.group) & set(audit.protected)]
        if cases.scoring.top or self._is_one_sided or not (self._can_rank and (columns or gaps)):
            return []
        options = Options(cases, audit.settings)
        figures = [
            f for name in columns for f in options.even(cases.column(name), self.bench.cases)
        ]
        for code in dict.fromkeys(key.code for key in gaps):
            shared, positive, yes = SharedCutoffs(cases), cases.positive, cases.decision
            if code == "recall-gap":
                missed = sum_where(cases.mass, positive & ~yes)
                found = shared.found[-1] - missed
                cutoff = shared.roughly(shared.found, found, found + missed / 2)
            else:
                wrong = sum_where(cases.mass, ~positive & yes)
                cutoff = shared.roughly(shared.yeses - shared.found, wrong, wrong / 2)
            protected = [c.name for c in cases.groups if c.name in audit.protected]
            figures += options.shared(HALVING[code], cutoff, protected)
        return figures

    def _of_these_scores(self) -> list[Trial | None]:
        if not self._can_rank:
            return []
        audit, trials = self._audit, []
        if faulty_groups(audit):
            trials.append(recalibrate(self.bench))
        if audit.settings.cost_per_yes is not None and not audit.scoring.top:
            trials.append(thresholds.shared_cutoff(self.bench))
        if column := self._column_of_trade_off():
            trial = thresholds.per_group(self.bench, column)
            trials.append(trial if len(trial.remedy.groups) > 1 else None)
        return trials

    def _of_other_models(
        self, second: Second | None, own: Mapping[str, Floats]
    ) -> list[Trial | None]:
        trials: list[Trial | None] = []
        if second and self._is_one_sided:
            trials.append(Trial(Remedy(key="challenger", reason="one-sided")))
        elif second:
            trials.append(other_models.challenger(self.bench, second))
        if own and not self._is_one_sided:
            trials.append(other_models.own_model(self.bench, own))
        return trials

    def _column_of_trade_off(self) -> str | None:
        """The first that is neither protected nor a stand-in."""
        audit = self._audit
        for cause in audit.causes:
            if cause.nature == "trade-off" and cause.code in GAPS and not self._is_one_sided:
                for name in (name for name in cause.group if name not in audit.protected):
                    if not stand_in(self.bench.cases, {name: cause.group[name]}, audit.protected):
                        return name
        return None
