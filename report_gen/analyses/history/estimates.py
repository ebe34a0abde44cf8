"""The performance to expect of a yes/no model, if each score means what it did in the reference.

An isotonic fit turns a score into a chance q, and a case counts as q of a positive and 1 − q of a
negative. That sees a change in who is scored, and never a change in what the scores mean.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.measured import Values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.history.score_drift import FEWEST_BINNED
from report_gen.cases import Cases, Decided
from report_gen.declarations import METRICS
from report_gen.results import FEWEST_SHOWN, At, Figure, Finding
from report_gen.results.figures import BINS
from report_gen.results.questions.history import DropSource
from report_gen.results.questions.history_sums import CalibrationCurve
from report_gen.stats import ranges
from report_gen.stats.arrays import Floats, Ints, divide, sum_by, times
from report_gen.stats.grouped.ranks import equal_bins

ESTIMATED = "auc", "recall", "precision", "base_rate"
_CASES_PER_BIN, _MOST_BINS = 20, 100
_BEYOND_CHANCE = 2.5  # standard errors
_MOST_BEYOND = 0.25
"""With more of the cases outside the reference's range of scores, nothing is estimated."""


def curve_of(cases: Cases, design_effect: float) -> CalibrationCurve | None:
    """The calibration curve, in bins that divide the report's ten. None with too few cases."""
    size, score, mass = int(cases.count.sum()), _score(cases), cases.mass
    if size < FEWEST_BINNED:
        return None
    if cases.score is None:
        codes: Ints = cases.decision.view(np.int8)
        add = partial(sum_by, codes, size=0)
    else:
        bins = BINS * max(min(size // _CASES_PER_BIN, _MOST_BINS) // BINS, 1)
        codes = equal_bins(score, mass, bins)
        starts = np.unique(np.searchsorted(codes, np.arange(codes[-1] + 1, dtype=codes.dtype)))
        add = partial(np.add.reduceat, indices=starts, dtype=float)
    merged = _without_tiny_bins(add(cases.count))
    in_bin, scores, positives = (
        sum_by(merged, add(values), 0)
        for values in (mass, times(mass, score), times(mass, cases.positive))
    )
    evidence = in_bin / in_bin.sum() * size / design_effect
    return CalibrationCurve(
        *(tuple(x.tolist()) for x in (scores / in_bin, positives / in_bin, evidence))
    )


def estimated(
    rows: Decided, curves: Sequence[CalibrationCurve], at: At | None = None
) -> list[Figure]:
    """The estimated performance, as figures.

    Each interval allows for chance in the reference's outcomes and in those still to come.
    """
    tallies = Tallies(rows, whole(rows))
    values, reason = expected(rows, curves), "scores-beyond-reference"
    n = 1 / (_design(rows) / tallies.size + 1 / sum(sum(curve.cases) for curve in curves))
    figures = []
    for metric in ESTIMATED:
        value, range_ = np.array([values.get(metric, np.nan)]), None
        if not METRICS[metric].applies_to(rows.scoring.kind):
            value, why = np.array([np.nan]), f"needs-{METRICS[metric].needs}"
        else:
            why = ("no-yeses" if metric == "precision" else "one-class") if values else reason
        if np.isfinite(value[0]):
            positives = n * values["base_rate"]
            among = {"recall": positives, "precision": n * values["selection_rate"]}.get(metric, n)
            range_ = (
                ranges.auc_range(value, positives, n - positives, np.ones(1))
                if metric == "auc"
                else ranges.wilson(value * among, among)
            )
        shown = Values(value, tallies.size, range_, why)
        figures += to_figures("estimated", tallies, metric, shown, at)
    return figures


def expected(rows: Decided, curves: Sequence[CalibrationCurve]) -> dict[str, float]:
    """Each metric's expected value. Empty where too many scores lie beyond the curves."""
    score, mass = _score(rows), rows.mass / rows.mass.sum()
    seen = np.concatenate([curve.scores for curve in curves])
    slack = 1e-9 * np.abs(seen).max()  # the mean of tied scores is not exactly that score
    if mass[(score < seen.min() - slack) | (score > seen.max() + slack)].sum() > _MOST_BEYOND:
        return {}
    positive = mass * np.interp(score, *_isotonic(curves))
    negative, yes = mass - positive, rows.decision
    runs = np.flatnonzero(np.diff(score, prepend=np.nan) != 0)
    tied_positive, tied_negative = (np.add.reduceat(side, runs) for side in (positive, negative))
    in_order = tied_positive @ (np.cumsum(tied_negative) - tied_negative / 2)
    values = {
        "auc": divide(in_order, positive.sum() * negative.sum()),
        "recall": divide(positive[yes].sum(), positive.sum()),
        "precision": divide(positive[yes].sum(), mass[yes].sum()),
        "false_positive_rate": divide(negative[yes].sum(), negative.sum()),
        "base_rate": positive.sum(),
        "selection_rate": mass[yes].sum(),
        "calibration_gap": mass @ score - positive.sum(),
    }
    return {metric: float(value) for metric, value in values.items()}


def drop_source(
    drop: Finding, cases: Cases, curves: Sequence[CalibrationCurve]
) -> DropSource | None:
    """How much of a drop the new spread of scores would have caused alone, among its `cases`."""
    values = expected(cases, curves) if curves and cases.count.sum() >= FEWEST_BINNED else {}
    if drop.gap is None or np.isnan(value := values.get(drop.metric, np.nan)):
        return None
    happened = float(cases.mass @ cases.positive / cases.mass.sum())
    actual = drop.gap.value - (happened if drop.metric == "calibration_gap" else 0)
    share = 1 - (actual - value) / drop.gap.size
    # Scores that moved are a new population only as far as the outcomes moved with them.
    rates, sizes = np.hstack([[curve.rates, curve.cases] for curve in curves])
    before, foreseen = rates @ sizes / sizes.sum(), values["base_rate"]
    variance = happened * (1 - happened) * (_design(cases) / cases.count.sum() + 1 / sizes.sum())
    if abs(happened - foreseen) > _BEYOND_CHANCE * np.sqrt(variance):
        followed = float(np.clip(divide(happened - before, foreseen - before, 0), 0, 1))
        share *= 0 if drop.group else followed  # the curves hold no group's earlier rate
    return DropSource(
        drop.group,
        drop.metric,
        value,
        "population" if share > 2 / 3 else "meaning" if share < 1 / 3 else "both",
    )


def _score(rows: Decided) -> Floats:
    return rows.decision.astype(float) if rows.score is None else rows.score


def _design(rows: Decided) -> float:
    if rows.cluster is None and rows.weight is None:
        return 1.0
    return float(Tallies(rows, whole(rows)).mean_of(rows.decision).design_effect[0])


def _without_tiny_bins(sizes: Floats) -> Ints:
    """For each bin, the run of neighbours that it joins so that none has under five cases."""
    merged, current, filled = [], 0, 0.0
    for size, left in zip(sizes, sizes.sum() - sizes.cumsum(), strict=True):
        merged.append(current)
        filled += size
        if filled >= FEWEST_SHOWN and left >= FEWEST_SHOWN:
            current, filled = current + 1, 0.0
    return np.array(merged)


def _isotonic(curves: Sequence[CalibrationCurve]) -> tuple[Floats, Floats]:
    """Centred isotonic regression: each level stands at the mean score of its block."""
    from scipy.optimize import isotonic_regression  # slow to import, and seldom needed

    scores, rates, cases = np.hstack([[c.scores, c.rates, c.cases] for c in curves])
    distinct, codes = np.unique(scores.astype(np.float32), return_inverse=True)
    cases, scores, rates = (sum_by(codes, cases * x, len(distinct)) for x in (1, scores, rates))
    fit = isotonic_regression(rates / cases, weights=cases)
    starts = fit.blocks[:-1]
    return np.add.reduceat(scores, starts) / fit.weights, fit.x[starts]
