"""A yes/no challenger as it would be used: its direction, its threshold and its decisions."""

from typing import NamedTuple

import numpy as np

from report_gen.budget import pick_top
from report_gen.cases import Decided
from report_gen.errors import SettingsError
from report_gen.results.questions.cutoffs import Budget
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, Ints, sum_where
from report_gen.stats.cutoffs import nearest_cutoff, shortest_above


class Second(NamedTuple):
    """The arrays are aligned with the cases."""

    score: Floats
    """Higher means yes; NaN where blank."""
    decision: Flags
    """Today's decision where its score is blank."""
    scored: Flags
    threshold: float | None
    """In the challenger's own units. None where it has no score for any case."""
    sign: int
    """Turns its score as written into `score`: −1 where a low one means yes."""
    probability: Floats | None
    """The chance of a positive, where its scores lie between 0 and 1."""
    only_decisions: bool
    """Its column holds only 0 and 1."""


def second_model(cases: Decided, settings: Settings) -> Second:
    assert cases.challenger is not None
    written = cases.scoring.sign * cases.challenger
    sign = cases.scoring.sign * (-1 if settings.challenger_direction == "opposite" else 1)
    score, scored = sign * written, ~np.isnan(written)
    known = written[scored]
    if not len(known):
        return Second(score, cases.decision, scored, None, sign, None, False)
    only_decisions = bool(np.all((known == 0) | (known == 1)))
    if (threshold := settings.challenger_threshold) is not None:
        _refuse_off_scale(threshold, known, sign)
    elif only_decisions:
        threshold = 0.5
    else:
        threshold = sign * _as_many_yeses(score[scored], cases.mass[scored], cases.decision[scored])
    decision = np.where(scored, score >= sign * threshold, cases.decision)
    if cases.scoring.top and settings.challenger_threshold is None and scored.all():
        decision = pick_top(score, cases.mass, cases.month, Budget.parse(cases.scoring.top))
    probability = None
    if not only_decisions and known.min() >= 0 and known.max() <= 1:
        probability = written if sign > 0 else 1 - written
    return Second(score, decision, scored, threshold, sign, probability, only_decisions)


def _as_many_yeses(score: Floats, mass: Floats | Ints, today: Flags) -> float:
    """A short threshold for the nearest number of yeses that ties allow, and at least one."""
    cutoff = min(nearest_cutoff(score, mass, sum_where(mass, today)), float(score.max()))
    return shortest_above(float(score.max(where=score < cutoff, initial=-np.inf)), cutoff)


def _refuse_off_scale(threshold: float, written: Floats, sign: int) -> None:
    yes = sign * written >= sign * threshold
    if yes.all() or not yes.any():
        raise SettingsError(
            f"The challenger's scores run from {written.min():g} to {written.max():g}, so "
            f"--challenger-threshold {threshold:g} gives every case the same answer. Write it on "
            "that scale, or leave it out for as many yeses as today."
        )
