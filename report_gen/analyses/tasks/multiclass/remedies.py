"""Which remedies the causes of a model of several classes call for, tried on cases held back."""

from collections.abc import Mapping
from dataclasses import replace as with_fields
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.grouping import members_of, whole
from report_gen.analyses.remedies.by_loss import Loss, LossBench
from report_gen.analyses.remedies.choosing import Trial, choose, paired
from report_gen.analyses.remedies.correctable import faulty_groups, in_faulty_groups, permitted
from report_gen.analyses.remedies.folds import FOLDS, deal
from report_gen.analyses.remedies.marks import marks
from report_gen.analyses.tasks.multiclass.causes.correction import (
    corrected,
    patterns,
    reclassified,
    refit,
)
from report_gen.analyses.tasks.multiclass.causes.likelihood import Sample
from report_gen.analyses.tasks.multiclass.performance import macro_recall
from report_gen.analyses.tasks.multiclass.sets import bar_for
from report_gen.analyses.tasks.multiclass.tallies import ClassTallies
from report_gen.cases import ClassCases, Classes, Column
from report_gen.declarations.multiclass import RIGHT_ANSWERS
from report_gen.results import Audit
from report_gen.results.figures import columns_of
from report_gen.results.questions.causes import Term
from report_gen.results.questions.remedies import Effect, Mark, Remedy
from report_gen.results.tasks.multiclass import review_is_advised, single_bar
from report_gen.stats.arrays import Flags, Floats, Ints, in_columns, pick

_DECIMALS = 4


class ClassTrials:
    """Nothing is dealt or fitted unless there is something to try."""

    def __init__(self, cases: ClassCases, audit: Audit) -> None:
        self._cases, self._audit = cases, audit

    @cached_property
    def bench(self) -> LossBench[ClassCases]:
        cases, strata = self._cases, in_faulty_groups(self._cases, self._audit)
        loss = Loss((~cases.correct).astype(float), "accuracy", RIGHT_ANSWERS, total=True)
        return LossBench(cases, deal(cases, strata), self._audit, loss)

    def remedies(self, own: Mapping[str, Floats]) -> tuple[Remedy, ...]:
        """The remedies tried, the recommended one first.

        `own` are the classes that the groups' own models predict, by column.
        """
        cases, trials = self._cases, []
        if faulty_groups(self._audit):
            trials.append(self._recalibrate())
        is_credible = not (self._audit.challenger and self._audit.challenger.too_good)
        if cases.challenger is not None and is_credible and not np.isnan(cases.challenger).all():
            dealt = cases.challenger.take(self.bench.folds.rows)
            answers = np.where(np.isnan(dealt), self.bench.cases.predicted.codes, dealt)
            trials.append(self._trial(Remedy(key="challenger"), answers.astype(int)))
        if own:
            losses = {
                column: np.where(np.isnan(codes), np.nan, codes != cases.outcome.codes)
                for column, codes in own.items()
            }
            trials.append(self.bench.own_model(losses))
        ranked = choose([trial for trial in trials if trial is not None], RIGHT_ANSWERS)
        return *ranked, *[Remedy(key="review", recommended=True)] * review_is_advised(self._audit)

    def marks(self, columns: Mapping[str, Column | Floats]) -> tuple[Mark, ...]:
        right = self.bench.cases.correct
        return tuple(marks(self.bench.folds, columns, "wrong_answers", ~right, right))

    def _trial(self, remedy: Remedy, answers: Ints) -> Trial:
        """Prices new answers, and gives their macro recall: a gain may cost the rare classes."""
        bench, cases = self.bench, self.bench.cases
        changed = with_fields(cases, predicted=Classes(answers, cases.outcome.labels))
        before, after = (macro_recall(ClassTallies(c, whole(c))).value[0] for c in (cases, changed))
        if known := bench.figures.estimate("macro_recall"):
            moved = float(np.clip(known.value + after - before, 0, 1))
            remedy = replace(remedy, effects=(Effect({}, known.metric, known.value, moved),))
        columns = columns_of(remedy.groups)
        return bench.trial(remedy, (~changed.correct).astype(float), columns)

    def _recalibrate(self) -> Trial | None:
        """Cross-fits the correction, priced in right answers or else by the Brier score."""
        bench, audit, cases = self.bench, self._audit, self.bench.cases
        remedy, barred, allowed = permitted(cases, audit)
        if not allowed:
            return Trial(replace(remedy, reason="protected")) if remedy.stand_ins else None
        form, today, labels = audit.correction, cases.class_scores, cases.outcome.labels
        assert form is not None and form.floor is not None and today is not None
        members = [members_of(cases, term.group) for term in form.terms]
        pattern, _ = patterns(members, len(cases))
        sample = Sample(cases, form.floor, pattern * np.intp(FOLDS) + bench.folds.fold)
        # A barred term is fitted and not applied, so that no other takes over its work.
        kept = [place for place, term in enumerate(form.terms) if term.group not in barred]

        def fit_and_apply(fitting: Flags, held: Ints) -> Floats:
            fitted = refit(
                form, labels, sample, [(rows & fitting)[sample.rows] for rows in members]
            )
            applied = replace(form, terms=tuple(fitted.terms[place] for place in kept))
            return corrected(
                applied, labels, pick(today, held), [members[i].take(held) for i in kept]
            )

        chances = bench.folds.cross_fit(fit_and_apply, today)
        terms = tuple(_rounded(form.terms[place]) for place in kept)
        remedy = replace(
            remedy, correction=replace(form, terms=terms), threshold=self._bar(chances)
        )
        trial = self._trial(remedy, reclassified(cases.predicted.codes, today, chances))
        if trial.gain and trial.gain.is_testable and trial.gain.is_clear:
            return trial._replace(best_of=2)
        before, after = (_brier(each, cases.outcome.codes) for each in (today, chances))
        return trial._replace(gain=paired(cases, "brier", before - after), best_of=2)

    def _bar(self, chances: Floats) -> float | None:
        """The conformal bar for corrected probabilities, rounded down so it is no case's own."""
        if single_bar(self._audit) is None:
            return None
        cases = with_fields(self.bench.cases, class_scores=chances)
        bar = bar_for(cases, cases, self._audit.settings.coverage)
        return None if np.isnan(bar) else float(np.floor(bar * 10**_DECIMALS) / 10**_DECIMALS)


def _brier(chances: Floats, actual: Ints) -> Floats:
    squares: Floats = np.einsum("nk,nk->n", chances, chances)
    return squares - 2 * in_columns(chances, actual) + 1


def _rounded(term: Term) -> Term:
    levels = {label: round(level, _DECIMALS) for label, level in term.levels.items()}
    return Term(term.group, 0, round(term.slope, _DECIMALS), levels)
