"""What the search for weak spots needs of a yes/no outcome."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from report_gen.analyses.core.grouping import whole
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.binary.weak_spots import confirmation
from report_gen.analyses.tasks.binary.weak_spots.expected_rate import Expectation
from report_gen.analyses.weak_spots.scan import Candidate
from report_gen.cases import Cases
from report_gen.results import Comparison
from report_gen.results.questions.weak_spots import Fault, Spot
from report_gen.settings import Sizes
from report_gen.stats.arrays import Flags, Floats, Ints, divide, sum_where


class BinaryHalf:
    """Implements `search.Half`."""

    def __init__(self, cases: Cases, sizes: Sizes) -> None:
        self._cases, self._sizes = cases, sizes

    def evidence_count(self) -> int:
        count, positive = self._cases.count, self._cases.positive
        return int(min(sum_where(count, positive), sum_where(count, ~positive)))

    def per_row(self, left: Ints) -> Floats:
        cases, mass = self._cases, self._mass(left)
        chance, rank = self._expectation.fit(mass), self._expectation.rank
        variance, excess = chance * (1 - chance), chance - cases.positive
        promised = cases.score if cases.scoring.kind == "probability" else None
        # Without probabilities nothing was promised, so no slice can be too high or too low.
        over = np.zeros(len(rank)) if promised is None else promised - cases.positive
        parts = 1, over, excess, excess * rank, variance, variance * rank, variance * rank**2
        return np.stack([left, *(part * mass for part in parts)], axis=1, dtype=float)

    def evidence(self, sums: Floats, totals: Floats) -> dict[Fault, Floats]:
        """Each fault's z in every slice: 0 where it is nowhere near large enough to matter."""
        _, mass, over, excess, excess_rank, variance, variance_rank, variance_rank2 = sums
        usable = variance > 1
        variance = np.where(usable, variance, 1)
        # The expectation was fitted to the slice too, and has taken up its share of the fault.
        left = np.maximum(1 - divide(variance, totals[5], 1), 0.1)
        beyond, own = excess / np.sqrt(variance * left), over / np.sqrt(variance)
        matters = np.minimum(self._sizes.rate * mass, self._sizes.relative * variance) / 2
        is_off = usable & (over * excess > 0) & (np.abs(over) > matters)
        level = np.where(np.abs(own) < np.abs(beyond), own, beyond)
        level *= is_off & (np.abs(excess) > matters * left)

        middle = variance_rank / variance
        spread = np.maximum(variance_rank2 - middle * variance_rank, 1e-6 * variance)
        order = (excess_rank - middle * excess) / np.sqrt(spread * left)
        order *= usable & (order / np.sqrt(12 * variance * left) > self._sizes.auc / 2)
        level /= self._root_design
        return {"too_high": level, "too_low": -level, "ranking": order / self._root_design}

    def confirm(
        self, candidate: Candidate, size: int, members: Flags, left: Ints
    ) -> tuple[Comparison, Spot] | None:
        plain, mass = replace(self._cases, search={}, groups=()), self._mass(left)
        chance = self._expectation.fit(mass)
        return confirmation.confirm(candidate, size, plain, chance, members, mass)

    def could_hide(self) -> float:
        return confirmation.could_hide(self._cases)

    def _mass(self, count: Ints) -> Floats:
        return np.asarray(self._cases.scaled_mass(count), float)

    @cached_property
    def _expectation(self) -> Expectation:
        return Expectation(self._cases, self._mass(self._cases.count))

    @cached_property
    def _root_design(self) -> float:
        cases = self._cases
        metric = "calibration_gap" if cases.scoring.kind == "probability" else "accuracy"
        return float(np.sqrt(BinaryTallies(cases, whole(cases)).mean(metric).design_effect[0]))
