"""The remedy for a fault: its fitted terms, applied to the scores."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np
from scipy.special import expit

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.cutoffs.shared import SharedCutoffs
from report_gen.analyses.remedies.choosing import Trial, paired
from report_gen.analyses.remedies.correctable import faulty_groups, permitted
from report_gen.analyses.remedies.formula import formula_of
from report_gen.analyses.tasks.binary.causes.correction import corrected_logit, covariate, refit
from report_gen.analyses.tasks.binary.remedies.action import steps_at_cutoff
from report_gen.analyses.tasks.binary.remedies.bench import Bench
from report_gen.results import Group
from report_gen.results.figures import columns_of
from report_gen.results.questions.causes import Correction, Term
from report_gen.results.questions.remedies import Effect, Remedy, keeps_ranking
from report_gen.stats.arrays import Flags, Floats, Ints, compact, divide, sum_by, sum_where
from report_gen.stats.cutoffs import matching_cutoff, nearly, shortened

SCORE_BINS = 256
_DECIMALS = 4


def recalibrate(bench: Bench) -> Trial | None:
    """Cross-fits and prices the correction.

    None where every fault that could be corrected is a protected group's. Its terms are fitted and
    not applied, so that no other term takes over their work.
    """
    audit, faults = bench.audit, faulty_groups(bench.audit)
    assert audit.correction is not None
    remedy, barred, allowed = permitted(bench.cases, audit)
    if not allowed:
        return (
            Trial(msgspec.structs.replace(remedy, reason="protected")) if remedy.stand_ins else None
        )
    if audit.data.outcomes_only_for:
        return Trial(msgspec.structs.replace(remedy, reason="one-sided"))
    fit = _Fit(bench, audit.correction, barred)
    described, sizes = fit.described(remedy), audit.settings.sizes
    if audit.scoring.kind == "probability" and steps_at_cutoff(bench.cases, faults, sizes):
        return Trial(msgspec.structs.replace(described, reason="action"))
    trial = fit.trial(described, is_overall={} in allowed)
    if fit.earns and trial.remedy.widens:  # it may be the new threshold alone that widens a gap
        fit = _Fit(bench.without_money(), audit.correction, barred)
        plain = fit.trial(fit.described(remedy), is_overall=False)
        if not plain.remedy.widens:
            return plain._replace(best_of=2)
    return trial


class _Fit:
    """Refits the terms on sums over bins of the score, which is as good and far quicker."""

    def __init__(self, bench: Bench, correction: Correction, barred: Sequence[Group]) -> None:
        cases = bench.cases
        assert cases.score is not None
        self._bench, self._score, self._correction = bench, cases.score, correction
        self._has_curve = correction.floor is None or {} not in barred
        self._applied = [term.group not in barred for term in correction.terms]
        self._members = [members_of(cases, term.group) for term in correction.terms]
        kept = self._kept(correction)
        self._moves_ranks = not keeps_ranking(kept)
        by_group = any(term.group for term in kept.terms)
        self.earns = bench.has_money and by_group and not cases.scoring.top
        """It comes with the threshold that earns most, and not one for today's number of yeses."""

        cell: Ints = np.searchsorted(cases.score, cases.score) * SCORE_BINS // len(cases)
        size = SCORE_BINS
        for members in self._members:
            used, cell = compact(cell.astype(np.int64) * 2 + members, 2 * size)
            size = len(used)
        self._cell, self._size, floor = cell, size, correction.floor
        x = covariate(correction, cases.score)
        mean = divide(sum_by(cell, x * bench.mass, size), sum_by(cell, bench.mass, size), 0)
        self._cell_score = expit(mean) if floor else mean
        self._cell_members = [sum_by(cell, members, size) > 0 for members in self._members]

    def described(self, remedy: Remedy) -> Remedy:
        """The remedy with its threshold and the correction of all cases, rounded as printed."""
        audit, cases = self._bench.audit, self._bench.cases
        whole = self._kept(self._correction)
        terms = (
            Term(t.group, round(t.level, _DECIMALS), round(t.slope, _DECIMALS)) for t in whole.terms
        )
        whole = msgspec.structs.replace(whole, terms=tuple(terms))
        score = self._corrected(whole, np.arange(len(cases)))
        today, changed = audit.scoring.threshold, None
        if self.earns:
            threshold = shortened(score, self._earning_most(score, np.ones(len(cases), bool)))
        elif self._moves_ranks or today is None:
            threshold = matching_cutoff(score, self._bench.mass, cases.decision)
        else:
            everyone = [np.ones(1, bool)] * len(whole.terms)
            at = float(corrected_logit(whole, np.array([today]), everyone)[0])
            threshold = nearly(float(expit(at)))
            if not audit.scoring.top:
                changed = sum_where(self._bench.mass, (score >= today) != cases.decision)
        name = audit.settings.score or "score"
        return msgspec.structs.replace(
            remedy,
            threshold=threshold if np.isfinite(threshold) else None,
            correction=whole,
            formula=formula_of(whole, name, audit.scoring.sign, audit.data),
            decisions_changed=changed,
        )

    def trial(self, remedy: Remedy, *, is_overall: bool) -> Trial:
        """Priced by its decisions, or by the Brier score where all the scores are off and its
        decisions show no gain. One for all cases alike keeps the ranking, and so the decisions."""
        bench, cases = self._bench, self._bench.cases
        score = self._score.copy()

        def fit_and_decide(fitting: Flags, held: Ints) -> Flags:
            correction = self._kept(self._fitted(fitting))
            score[held] = self._corrected(correction, held)
            if not self._moves_ranks:
                return cases.decision.take(held)
            if not self.earns:
                return bench.as_many(score.take(held), held)
            seen = self._corrected(correction, np.flatnonzero(fitting))
            return score.take(held) >= self._earning_most(seen, fitting)

        yes = bench.decided(fit_and_decide)
        if cases.scoring.kind != "probability":
            return bench.trial(remedy, yes, columns_of(remedy.groups))
        before, after = ((each - cases.positive) ** 2 for each in (self._score, score))
        closer = paired(cases, "brier", before - after)
        brier = bench.figures.estimate("brier")
        effects = (Effect({}, "brier", brier.value, brier.value - closer.value),) if brier else ()
        trial = bench.trial(
            msgspec.structs.replace(remedy, effects=effects), yes, columns_of(remedy.groups)
        )
        assert trial.gain is not None
        if not is_overall:
            return trial
        if not self._moves_ranks:
            return trial._replace(gain=closer)
        is_shown = trial.gain.is_clear or trial.gain.interval().high < 0
        return trial._replace(gain=trial.gain if is_shown else closer, best_of=2)

    def _fitted(self, fitting: Flags) -> Correction:
        mass = self._bench.mass * fitting
        mass = mass * (fitting.sum() / mass.sum())
        total = sum_by(self._cell, mass, self._size)
        positives = sum_by(self._cell, mass * self._bench.cases.positive, self._size)
        return refit(self._correction, self._cell_score, self._cell_members, positives, total)

    def _kept(self, correction: Correction) -> Correction:
        terms = zip(correction.terms, self._applied, strict=True)
        kept = msgspec.structs.replace(correction, terms=tuple(t for t, used in terms if used))
        return kept if self._has_curve else msgspec.structs.replace(kept, knots=(), heights=())

    def _corrected(self, kept: Correction, rows: Ints) -> Floats:
        members = [
            m.take(rows) for m, used in zip(self._members, self._applied, strict=True) if used
        ]
        return np.asarray(expit(corrected_logit(kept, self._score.take(rows), members)))

    def _earning_most(self, score: Floats, among: Flags) -> float:
        rows = replace(self._bench.cases.without_columns().take(among), score=score)
        return SharedCutoffs(rows.take(np.argsort(score))).earning_most(self._bench.settings)
