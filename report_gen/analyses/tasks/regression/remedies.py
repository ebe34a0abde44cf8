"""Which remedies a regression's causes call for, tried on cases held back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace as with_fields
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.remedies.by_loss import Loss, LossBench
from report_gen.analyses.remedies.choosing import Trial, choose, paired
from report_gen.analyses.remedies.correctable import faulty_groups, in_faulty_groups, permitted
from report_gen.analyses.remedies.folds import deal
from report_gen.analyses.remedies.formula import formula_of
from report_gen.analyses.remedies.marks import marks
from report_gen.analyses.tasks.regression.causes.correction import corrected, refit
from report_gen.analyses.tasks.regression.errors import errors_of
from report_gen.analyses.tasks.regression.intervals import widths_from
from report_gen.cases import Amounts, Column
from report_gen.results import Audit, Group
from report_gen.results.figures import columns_of
from report_gen.results.questions.causes import Correction, Term
from report_gen.results.questions.remedies import Mark, Remedy
from report_gen.stats.arrays import Flags, Floats, Ints

_DIGITS = 6
_WORST = 0.9
"""The quantile of the scaled error from which a case counts among the worst."""


class AmountTrials:
    """Nothing is dealt or fitted unless there is something to try."""

    def __init__(self, cases: Amounts, audit: Audit) -> None:
        self._cases, self._audit, self._errors = cases, audit, errors_of(cases)

    @cached_property
    def bench(self) -> LossBench[Amounts]:
        cases, errors = self._cases, self._errors
        strata = in_faulty_groups(cases, self._audit)
        loss = Loss(errors.absolute, "mae", "mae", gap=("scaled_error", errors.usual))
        return LossBench(cases, deal(cases, strata), self._audit, loss)

    def remedies(self, own: Mapping[str, Floats]) -> tuple[Remedy, ...]:
        """The remedies tried, the recommended one first.

        `own` are the estimates of the groups' own models, by column.
        """
        cases, trials = self._cases, []
        if faulty_groups(self._audit):
            trials.append(self._recalibrate())
        is_credible = not (self._audit.challenger and self._audit.challenger.too_good)
        if is_credible and cases.challenger is not None and not np.isnan(cases.challenger).all():
            dealt = cases.challenger.take(self.bench.folds.rows)
            estimate = np.where(np.isnan(dealt), self.bench.cases.score, dealt)
            trials.append(self._trial(Remedy(key="challenger"), estimate))
        if own:
            losses = {column: np.abs(own[column] - cases.actual) for column in own}
            trials.append(self.bench.own_model(losses))
        return choose([trial for trial in trials if trial is not None], "mae")

    def marks(self, columns: Mapping[str, Column | Floats]) -> tuple[Mark, ...]:
        """What marks the tenth of the cases with the largest errors for their amount."""
        size = self._errors.scaled_absolute.take(self.bench.folds.rows)
        is_worst = size > np.quantile(size, _WORST)
        return tuple(marks(self.bench.folds, columns, "largest_errors", is_worst, ~is_worst))

    def _trial(self, remedy: Remedy, estimate: Floats) -> Trial:
        """With the intervals that these estimates of the dealt cases would need."""
        bench, cases = self.bench, self.bench.cases
        columns = columns_of(remedy.groups)
        changed = with_fields(cases.without_columns(), score=estimate)
        remedy = replace(
            remedy,
            effects=tuple(bench.effects("bias", estimate - cases.score, columns)),
            widths=widths_from(changed.take(np.argsort(estimate)), bench.settings.coverage),
        )
        return bench.trial(remedy, np.abs(estimate - cases.actual), columns)

    def _recalibrate(self) -> Trial | None:
        """Priced by the absolute error or, where that shows no gain, by the squared one.

        With a long tail, estimates that run low have the smaller absolute error.
        """
        bench, audit, cases = self.bench, self._audit, self.bench.cases
        remedy, barred, allowed = permitted(cases, audit)
        if not allowed:
            return Trial(replace(remedy, reason="protected")) if remedy.stand_ins else None
        whole = audit.correction
        assert whole is not None
        members = [members_of(cases, term.group) for term in whole.terms]
        weight = self._errors.precision.take(bench.folds.rows)

        def fit_and_apply(fitting: Flags, held: Ints) -> Floats:
            shortfall = cases.actual - cases.score
            fitted = refit(whole, cases.score, members, shortfall, weight * bench.mass * fitting)
            pairs = zip(whole.terms, members, strict=True)
            kept = [rows.take(held) for term, rows in pairs if term.group not in barred]
            return corrected(_without(fitted, barred), cases.score.take(held), kept)

        estimate = bench.folds.cross_fit(fit_and_apply, cases.score)
        printed = _rounded(_without(whole, barred))
        name = audit.settings.prediction or audit.settings.score or "estimate"
        formula = formula_of(printed, name, 1, audit.data)
        trial = self._trial(replace(remedy, correction=printed, formula=formula), estimate)
        assert trial.gain is not None
        if trial.gain.is_clear:
            return trial._replace(best_of=2)
        before, after = (weight * (each - cases.actual) ** 2 for each in (cases.score, estimate))
        share = (before - after) / (np.average(before, weights=bench.mass) or 1)
        closer = paired(cases, "squared_error_cut", share)
        is_clearer = closer.value * trial.gain.error > trial.gain.value * closer.error
        return trial._replace(gain=closer if is_clearer else trial.gain, best_of=2)


def _without(correction: Correction, barred: Sequence[Group]) -> Correction:
    """A barred term is fitted and not applied, so that no other takes over its work."""
    kept = replace(correction, terms=tuple(t for t in correction.terms if t.group not in barred))
    return replace(kept, knots=(), heights=()) if {} in barred else kept


def _rounded(correction: Correction) -> Correction:
    def short(value: float) -> float:
        return float(f"{value:.{_DIGITS}g}")

    terms = (Term(t.group, short(t.level), round(t.slope, _DIGITS)) for t in correction.terms)
    return replace(correction, heights=tuple(map(short, correction.heights)), terms=tuple(terms))
