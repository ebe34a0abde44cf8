"""What the search for weak spots needs of an outcome that is an amount."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.comparisons import Gaps, to_comparisons
from report_gen.analyses.core.grouping import Atoms, Grouping, atoms_of, whole
from report_gen.analyses.tasks.regression.errors import errors_of
from report_gen.analyses.tasks.regression.gaps import bias_gaps, error_gaps, unlike_the_rest
from report_gen.analyses.tasks.regression.performance import performance
from report_gen.analyses.tasks.regression.scale import MOST_BINS
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.analyses.weak_spots.scan import DETECTABLE_Z, Candidate
from report_gen.cases import Amounts
from report_gen.declarations import METRICS
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Comparison, Estimate
from report_gen.results.questions.weak_spots import Fault, Spot
from report_gen.settings import Sizes
from report_gen.stats.arrays import Flags, Floats, Ints, divide, sum_by

_SWEEPS = 3
_PRIOR_CASES, _PRIOR_IN_A_BIN = 10, 100
"""Each group's own level is shrunk as if it had so many more cases at the usual one."""


class AmountsHalf:
    """Implements `search.Half`, on the scaled errors and on their sizes."""

    def __init__(self, cases: Amounts, sizes: Sizes) -> None:
        self._cases, self._sizes = cases, sizes

    def evidence_count(self) -> int:
        return int(self._cases.count.sum())

    def per_row(self, left: Ints) -> Floats:
        errors, mass = errors_of(self._cases), self._mass(left)
        over, larger = (self._unexpected(v, mass) for v in (errors.scaled, errors.scaled_absolute))
        matters = self._sizes.rate * errors.magnitude(errors.estimate, np.abs(errors.estimate))
        parts = 1, errors.scaled, over, over**2, larger, larger**2, matters / errors.usual
        return np.stack([left, *(part * mass for part in parts)], axis=1, dtype=float)

    def evidence(self, sums: Floats, totals: Floats) -> dict[Fault, Floats]:
        """Each fault's z in every slice: 0 where it is nowhere near large enough to matter."""
        _, mass, own, over, over2, larger, larger2, matters = sums
        share = divide(mass, totals[1], 0)
        # The expectation was fitted to the slice too, and has taken up its share of the gap.
        left = np.maximum(1 - share, 0.1)

        def z(total: Floats, squares: Floats, all_squares: float) -> Floats:
            variance = np.maximum(squares - divide(total**2, mass, 0), share * all_squares)
            return divide(total, np.sqrt(variance * left * self._design), 0)

        level = z(np.where(np.abs(own) < np.abs(over), own, over), over2, totals[4])
        level *= (own * over > 0) & (np.abs(own) > matters / 2)
        size = z(larger, larger2, totals[6]) * (larger > self._least_excess / 2 * mass * left)
        # A bias makes errors larger too, and is the better name for that.
        return {
            "too_high": level,
            "too_low": -level,
            "imprecise": size * (np.abs(level) < size / 2),
        }

    def confirm(
        self, candidate: Candidate, size: int, members: Flags, left: Ints
    ) -> tuple[Comparison, Spot] | None:
        """Tests a candidate slice on this half.

        The slice must differ as a whole, and also in the part `left` by earlier slices.
        """
        is_bias, own = candidate.fault != "imprecise", members & (left > 0)
        metric = "bias" if is_bias else "scaled_error"
        parts = [members] if np.array_equal(own, members) else [members, own]
        tallies = [self._inside_and_out(part) for part in parts]
        gaps = [self._gaps(each, left, is_bias=is_bias) for each in tallies]
        tested = to_comparisons(tallies[0], WEAK_SPOT, metric, gaps)[0].gaps
        if not tested:
            return None
        if any((gap.size > 0) == (candidate.fault == "too_low") for gap in tested):
            tested = tuple(replace(gap, p=1.0) for gap in tested)
        group = {condition.column: condition.label for condition in candidate.conditions}
        observed = performance(tallies[0], ["mean_outcome" if is_bias else metric], "search")[0]
        assert isinstance(observed, Estimate)
        harmed = min(abs(gap.size) / (gap.magnitude or 1) for gap in tested) * size
        return Comparison(WEAK_SPOT, group, {}, metric, size, tested, cases_harmed=harmed), Spot(
            conditions=candidate.conditions,
            fault=candidate.fault,
            cases=size,
            observed=replace(observed, group=group),
            promised=tested[0].value if is_bias else tested[0].reference,
        )

    def could_hide(self) -> float:
        """The largest bias that could go unseen, as a share of the mean amount."""
        gaps = bias_gaps(self._whole)
        assert gaps.magnitude is not None
        error = (gaps.high - gaps.low) / 4 * np.sqrt(10) / gaps.magnitude
        return min(DETECTABLE_Z * float(error[0]), 1.0)

    def _gaps(self, tallies: AmountTallies, left: Ints, *, is_bias: bool) -> Gaps:
        """It must also defy what its estimates and its named groups lead one to expect."""
        errors, (parents,) = tallies.errors, tallies.grouping.parents
        gaps = bias_gaps(tallies) if is_bias else error_gaps(tallies, parents)
        values = errors.scaled if is_bias else errors.scaled_absolute
        sums = tallies.sums(self._unexpected(values, self._mass(left)), left > 0)
        return unlike_the_rest(gaps, tallies.mean_from(sums), tallies.rest_from(sums, parents))

    def _inside_and_out(self, members: Flags) -> AmountTallies:
        grouping = Grouping((~members).view(np.int8), [{}, {}], (np.zeros(2, int),))
        return AmountTallies(self._cases, grouping)

    def _unexpected(self, values: Floats, mass: Floats) -> Floats:
        """Less the usual for the row's bin, its groups, and those in that bin, by backfitting."""
        cell, rows = self._cells
        bins = errors_of(self._cases).bins.take(rows)
        groups = [column.codes.take(rows).astype(np.intp) for column in self._cases.groups]
        factors = [(codes, _PRIOR_CASES) for codes in (bins, *groups)]
        factors += [(codes * MOST_BINS + bins, _PRIOR_IN_A_BIN) for codes in groups]
        weights, totals = (sum_by(cell, each, 0) for each in (mass, mass * values))
        usual = np.full(len(rows), divide(totals.sum(), weights.sum(), 0))
        for codes, prior in factors * _SWEEPS:
            left = sum_by(codes, totals - weights * usual, 0)
            usual += (left / (sum_by(codes, weights, 0) + prior)).take(codes)
        return np.asarray(values - usual.take(cell))

    @cached_property
    def _cells(self) -> Atoms:
        return atoms_of(self._cases).divided(errors_of(self._cases).bins, MOST_BINS)

    def _mass(self, count: Ints) -> Floats:
        return np.asarray(self._cases.scaled_mass(count), float)

    @cached_property
    def _least_excess(self) -> float:
        least = METRICS["scaled_error"].size_that_matters
        return least(self._sizes, 1, 1) if least else 0

    @cached_property
    def _whole(self) -> AmountTallies:
        return AmountTallies(self._cases, whole(self._cases))

    @cached_property
    def _design(self) -> float:
        return float(self._whole.mean("scaled").design_effect[0])
