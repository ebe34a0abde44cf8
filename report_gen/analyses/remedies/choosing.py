"""A remedy's paired gain, and which of several to recommend."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import stdtrit

from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Rows
from report_gen.results.questions.remedies import Gain, Remedy
from report_gen.stats.arrays import Floats

TAIL = 0.025
"""The chance that any of the remedies tried is wrongly shown to help."""
_MOST_TRIED = 12
_FITTED = ("recalibrate", "cut-off", "per-group")
_SHARED_FITS = 1.1
"""The folds' fits share cases, so a cross-fitted gain varies more than its standard error says:
by about this factor in simulations."""


class PairedGain(NamedTuple):
    """A mean or a total of each case's gain, with its standard error."""

    metric: str
    value: float
    error: float
    freedom: float

    @property
    def is_testable(self) -> bool:
        return self.freedom >= FEWEST_TESTED - 1

    @property
    def is_clear(self) -> bool:
        """Whether it stays above zero however many other remedies are tried beside it."""
        return self.interval(_MOST_TRIED).low > 0

    def interval(self, tried: float = 1) -> Gain:
        """The confidence interval, with Bonferroni's correction for the number `tried`."""
        margin = float(stdtrit(max(self.freedom, 1), 1 - TAIL / tried)) * self.error
        return Gain(self.metric, self.value, self.value - margin, self.value + margin)


def paired(cases: Rows, metric: str, gains: Floats, *, total: bool = False) -> PairedGain:
    """The mean or total of each row's gain over today. Only cases that change are evidence."""
    mean = Tallies(cases, whole(cases)).mean_of(gains)
    scale = float(mean.mass[0]) if total else 1.0
    error = float(np.sqrt(mean.variance * mean.design_effect / mean.n)[0])
    changed = np.flatnonzero(gains)
    units = len(changed)
    if cases.cluster is not None:
        units = int(np.count_nonzero(np.bincount(cases.cluster.codes.take(changed))))
    value = float(f"{scale * mean.value[0]:.12g}")
    return PairedGain(metric, value, scale * error, units - 1)


class Trial(NamedTuple):
    """A remedy before the choice. One that already has a `reason` cannot be recommended."""

    remedy: Remedy
    gain: PairedGain | None = None
    best_of: int = 1
    """It was picked from this many of its kind, on the same cases."""


def choose(trials: Sequence[Trial], currency: str) -> tuple[Remedy, ...]:
    """Recommends the largest gain whose interval is above zero, and puts it first.

    A gain in another metric than `currency` counts only where none in that is shown. The owner's
    choices are priced alike, and are neither counted as tried nor ranked.
    """
    tried = sum(t.gain is not None and t.remedy.reason != "choice" for t in trials)
    remedies = [_judged(trial, tried) for trial in trials]
    shown = [
        (r.gain.metric == currency, r.gain.value, -i)
        for i, r in enumerate(remedies)
        if r.gain and not r.reason
    ]
    if not shown:
        return tuple(remedies)
    best = replace(remedies.pop(-max(shown)[2]), recommended=True)
    return best, *(replace(remedy, reason=remedy.reason or "beaten") for remedy in remedies)


def _judged(trial: Trial, tried: int) -> Remedy:
    remedy, gain = trial.remedy, trial.gain
    if gain is None:
        return remedy
    if remedy.key in _FITTED:
        gain = gain._replace(error=gain.error * _SHARED_FITS)
    if remedy.reason == "choice":
        return replace(remedy, gain=gain.interval())
    interval = gain.interval(tried * trial.best_of)
    if interval.low <= 0 or not gain.is_testable:
        return replace(remedy, gain=interval, reason="not-shown")
    return replace(
        remedy, gain=interval, reason=remedy.reason or ("widens-gap" if remedy.widens else None)
    )
