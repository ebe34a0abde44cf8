"""Has acting on a yes changed the outcomes? Then they leave the scores only among the yeses."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.remedies.choosing import paired
from report_gen.analyses.tasks.binary.causes.correction import corrected_logit, refit
from report_gen.cases import Cases
from report_gen.declarations.kinds import gap_in_risk
from report_gen.results import Group
from report_gen.results.questions.causes import Correction, Term
from report_gen.settings import Sizes
from report_gen.stats.arrays import Flags

_FLOOR = 1e-6
_DEPARTURE_TESTS = 5
"""Makes the test of the noes one at 1%."""


def steps_at_cutoff(cases: Cases, faulty: Sequence[Group], sizes: Sizes) -> bool:
    """The noes bear out their scores, and the outcomes step where the decision turns."""
    assert cases.score is not None
    no = ~cases.decision
    if no.all() or not no.any():
        return False
    nearest = no & (cases.score >= np.quantile(cases.score[no], 2 / 3))
    groups = [{}, *filter(None, faulty)]
    noes = (rows & members_of(cases, group) for group in groups for rows in (no, nearest))
    if any(_departs(cases, rows, sizes) for rows in noes):
        return False
    return _has_step(cases) and not _spares_some_yeses(cases)


def _spares_some_yeses(cases: Cases) -> bool:
    """The lowest third of the yeses, or the others, clearly have under half of the yeses' gap.

    An action reaches all. A cap spares the lowest, and a default score at the cut-off the rest.
    """
    assert cases.score is not None
    yes, miss = cases.decision, cases.positive - cases.score
    is_low = cases.score <= np.quantile(cases.score[yes], 1 / 3)
    gap = float(np.average(miss, weights=cases.mass * yes))
    beyond_half = np.sign(gap) * (miss - gap / 2) * yes
    parts = (paired(cases, "", beyond_half * part) for part in (is_low, ~is_low))
    return any(part.is_testable and part.interval().high < 0 for part in parts)


def _departs(cases: Cases, rows: Flags, sizes: Sizes) -> bool:
    """Beyond chance, and by half the size that matters."""
    assert cases.score is not None
    if not rows.any():
        return False
    mass = cases.mass * rows
    expected = float(mass @ cases.score / mass.sum())
    gap = paired(cases, "", rows * (cases.positive - cases.score), total=True)
    shown = gap.interval(_DEPARTURE_TESTS)
    is_large = abs(gap.value) / mass.sum() >= gap_in_risk(sizes, expected, expected) / 2
    return bool(is_large and shown.low * shown.high > 0)


def _has_step(cases: Cases) -> bool:
    """A score test of the decision, once the scores' overall level and slope are fitted."""
    assert cases.score is not None
    everyone, mass = [np.ones(len(cases), bool)], cases.mass / cases.mass.mean()
    smooth = Correction(floor=_FLOOR, terms=(Term({}, 0.0, 1e-9),))
    smooth = refit(smooth, cases.score, everyone, mass * cases.positive, mass)
    fitted = expit(corrected_logit(smooth, cases.score, everyone))
    design = np.stack([everyone[0], logit(np.clip(cases.score, _FLOOR, 1 - _FLOOR))], axis=1)
    weighted = design.T * (mass * fitted * (1 - fitted))
    taken = design @ np.linalg.lstsq(weighted @ design, weighted @ cases.decision)[0]
    step = paired(cases, "", (cases.decision - taken) * (cases.positive - fitted)).interval()
    return step.low * step.high > 0
