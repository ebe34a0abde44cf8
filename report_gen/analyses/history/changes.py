"""Is the model worse than in the earlier periods or the reference, and have its scores moved?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from report_gen.analyses.core.comparisons import Gaps, to_comparisons
from report_gen.analyses.core.measured import Values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.history.input_drift import input_drift
from report_gen.analyses.history.period_sums import Watched
from report_gen.analyses.history.pooling import unless_contradicted
from report_gen.analyses.history.score_drift import FEWEST_BINNED, score_drift
from report_gen.declarations import METRICS
from report_gen.declarations.history import DRIFT, DROP, INPUT_DRIFT, STABILITY
from report_gen.results import At, Comparison, Figure
from report_gen.results.questions.history import POOLED, InputShift
from report_gen.results.questions.history_sums import PeriodSums

NO_EARLIER = "needs-earlier-months"


def drops(
    now: Watched,
    before: Sequence[PeriodSums],
    at: At,
    correlation: float = 0.0,
    recent: Sequence[PeriodSums] = (),
) -> list[Comparison]:
    """Tests this period, together with the `recent` ones, against those `before`.

    Cases that come back cancel out against the periods just before. They do not against a distant
    reference, where each side may hold its own for several periods: that needs their `correlation`.
    """
    before = [period for period in before if period.has_outcomes]
    at = at | {POOLED: len(recent) + 1} if recent else at
    comparisons = []
    for tallies in _shared(now.tallies, before):
        later, earlier = (now.stack(s, tallies, correlation) for s in ([*recent, now.sums], before))
        for metric, formula in now.watch.formulas.items():
            if formula.change is None:
                continue
            gaps, reason = [], _obstacle(now, metric, before)
            if not reason:
                windows = range(1, len(later) + 1)
                tests = [formula.change(later.last(k), earlier) for k in windows]
                gaps = [earlier.if_own(later.if_own(unless_contradicted(tests)))]
            place = {"metric": metric} | at
            comparisons += to_comparisons(tallies, DROP, metric, gaps, place, reason)
    return comparisons


class Drift:
    """The stability index of the score and of each input, against some earlier sums."""

    def __init__(
        self,
        now: Watched,
        before: Sequence[PeriodSums],
        correlation: float = 0.0,
        *,
        by_group: bool = True,
    ) -> None:
        self._now, self._before, self._correlation = now, before, correlation
        self._score: list[tuple[Tallies[Any], Gaps | None]] = []
        for tallies in _shared(now.scored if by_group else now.scored[:1], before):
            own, then = now.stack([now.sums], tallies), now.stack(before, tallies, correlation)
            gaps = score_drift(tallies, np.array([sums.bins_design for sums in own.rows[0]]), then)
            self._score.append((tallies, gaps and then.if_own(own.if_own(gaps))))

    def of_score(self, at: At) -> tuple[list[Figure], list[Comparison]]:
        """The score's stability index and its drift tests. Figures keep only `at`'s `period`."""
        figures, comparisons = [], []
        obstacle = _obstacle(self._now, STABILITY, self._before)
        for tallies, gaps in self._score:
            reason = obstacle or ("" if gaps else "too-few-cases")
            tested = [gaps] if gaps and not reason else []
            figures += _figures(tallies, gaps, reason, at)
            comparisons += to_comparisons(tallies, DRIFT, STABILITY, tested, at, reason)
        return figures, comparisons

    def of_inputs(self, at: At) -> tuple[list[Figure], list[Comparison], list[InputShift]]:
        now, whole = self._now, self._now.scored[0]
        own = {sums.column: sums for sums in now.sums.inputs}
        # An input is often the same throughout a cluster, so a cluster counts as one case.
        design = max(period.cluster_size for period in (now.sums, *self._before))
        figures, comparisons, shifts = [], [], []
        for column, values in now.inputs.items():
            then = [s for period in self._before for s in period.inputs if s.column == column]
            drift, reason = None, "too-few-cases" if then else NO_EARLIER
            if then and column in own:
                designs = design, design * (1 + (len(then) - 1) * self._correlation)
                drift = input_drift(now.population, values, own[column], then, designs)
                reason = "" if drift else "numbers-and-text"
            place, tested = {"column": column} | at, [drift.gaps] if drift else []
            figures += _figures(whole, drift.gaps if drift else None, reason, place)
            comparisons += to_comparisons(whole, INPUT_DRIFT, STABILITY, tested, place, reason)
            shifts += [drift.shift] if drift else []
        return figures, comparisons, shifts


def _figures(tallies: Tallies[Any], gaps: Gaps | None, reason: str, at: At) -> list[Figure]:
    values = Values(np.full(len(tallies.size), np.nan), tallies.size, None, reason)
    if gaps and not reason:
        # With fewer cases on either side, chance alone gives an index of 0.2 or more.
        known = np.where(gaps.fewest_cases >= FEWEST_BINNED, gaps.value, np.nan)
        values = Values(known, tallies.size, (gaps.low, gaps.high), "too-few-cases")
    place = {key: value for key, value in at.items() if key in ("column", "period")}
    return to_figures("drift", tallies, STABILITY, values, place)


def _shared(watched: Sequence[Tallies[Any]], before: Sequence[PeriodSums]) -> list[Tallies[Any]]:
    """All cases, and the columns that the earlier sums have too."""
    columns = {column for period in before for column in period.columns}
    return [tallies for tallies in watched if columns >= tallies.grouping.groups[0].keys()]


def _obstacle(now: Watched, metric: str, before: Sequence[PeriodSums]) -> str:
    """Why no group can be tested, if none can."""
    if metric == STABILITY and now.population.score is None:
        return "needs-score"
    if not METRICS[metric].applies_to(now.cases.scoring.kind):
        return f"needs-{METRICS[metric].needs}"
    if metric == STABILITY and not any(p.edges or p.cases < FEWEST_BINNED for p in before):
        return NO_EARLIER  # none, or a run that stored no deciles
    return "" if before else NO_EARLIER
