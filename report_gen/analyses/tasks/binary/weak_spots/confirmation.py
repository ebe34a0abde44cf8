"""Test a slice on cases that had no part in finding it."""

from dataclasses import replace

import msgspec
import numpy as np

from report_gen.analyses.core.comparisons import Gaps, to_comparisons
from report_gen.analyses.core.grouping import whole
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.weak_spots.scan import DETECTABLE_Z, Candidate
from report_gen.cases import Cases
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Comparison, Estimate
from report_gen.results.findings import Gap
from report_gen.results.questions.weak_spots import Fault, Spot
from report_gen.stats import ranges, significance
from report_gen.stats.arrays import Flags, Floats
from report_gen.stats.grouped.ranks import Ties


def confirm(
    candidate: Candidate, size: int, cases: Cases, chance: Floats, members: Flags, left: Floats
) -> tuple[Comparison, Spot] | None:
    """Test a candidate slice on the second half.

    The slice must be at fault as a whole, and also in the part `left` by earlier slices. None where
    this half has too few of its cases to test.
    """
    fault, own = candidate.fault, members & (left > 0)
    # The expectation was fitted to the slice too, and has taken up its share of the fault.
    undone = 1 / max(1 - float(left[own].sum()) / float(left.sum()), 0.25)
    parts = [members] if np.array_equal(own, members) else [members, own]
    tested = [_gaps(fault, cases.take(part), chance[part], undone) for part in parts]
    if not all(tested):
        return None
    group = {condition.column: condition.label for condition in candidate.conditions}
    metric, shown = ("auc", "auc") if fault == "ranking" else ("calibration_gap", "base_rate")
    (observed,) = performance(_tallies(cases.take(members)), [shown], "search")
    assert isinstance(observed, Estimate)
    gaps = tuple(gap for gaps in tested for gap in gaps)
    harmed = min(abs(gap.size) for gap in gaps) * size
    return Comparison(WEAK_SPOT, group, {}, metric, size, gaps, cases_harmed=harmed), Spot(
        conditions=candidate.conditions,
        fault=fault,
        cases=size,
        observed=msgspec.structs.replace(observed, group=group),
        promised=gaps[0].reference if fault == "ranking" else gaps[0].value,
    )


def could_hide(cases: Cases) -> float:
    tallies = _tallies(cases)
    ranks, tenth = tallies.ranks, 10 * tallies.auc_design
    auc = np.clip(ranks.auc, 0.1, 0.9)
    variance = ranges.auc_variance(auc, ranks.positives / tenth, ranks.negatives / tenth)
    return min(DETECTABLE_Z * float(np.sqrt(variance[0])), 1.0)


def _tallies(cases: Cases) -> BinaryTallies:
    return BinaryTallies(cases, whole(cases))


def _gaps(fault: Fault, cases: Cases, chance: Floats, undone: float) -> list[Gap]:
    if fault == "ranking":
        return list(_ranking(cases, chance, undone).gaps)
    # It must miss its own promise, and also what the score and the named groups lead one to expect.
    own, beyond = (
        compare(_tallies(scored), WEAK_SPOT, "calibration_gap")[0].gaps
        for scored in (cases, replace(cases, score=chance))
    )
    gaps = [*own, *(_scaled(gap, undone) for gap in beyond)]
    as_found = all((gap.size > 0) == (fault == "too_high") for gap in gaps)
    return gaps if as_found else [msgspec.structs.replace(gap, p=1.0) for gap in gaps]


def _scaled(gap: Gap, factor: float) -> Gap:
    size, low, high = (factor * part for part in (gap.size, gap.low, gap.high))
    value = min(max(gap.reference + size, 0.0), 1.0)
    return Gap(value, gap.reference, size, low, high, gap.p, gap.n)


def _ranking(cases: Cases, chance: Floats, undone: float) -> Comparison:
    """Tests a slice's AUC against the one its chances imply, which allows for hard cases."""
    tallies = _tallies(cases)
    ranks, design, expected = tallies.ranks, tallies.auc_design, _expected_auc(cases, chance)
    m, k = ranks.positives / design, ranks.negatives / design
    variance = np.maximum(*(ranges.auc_variance(auc, m, k) for auc in (ranks.auc, expected)))
    variance *= tallies.auc_inflation
    p = significance.z_test(ranks.auc - expected, variance)
    reference = np.clip(ranks.auc + undone * (expected - ranks.auc), 0, 1)
    size, margin = ranks.auc - reference, undone * ranges.Z * np.sqrt(variance)
    evidence = tallies.fewest_of_a_class()
    gaps = Gaps(ranks.auc, reference, size - margin, size + margin, p, tallies.size, *evidence)
    return to_comparisons(tallies, WEAK_SPOT, "auc", [gaps])[0]


def _expected_auc(cases: Cases, chance: Floats) -> Floats:
    """Each case counts as a positive by its chance, and as a negative for the rest."""
    assert cases.score is not None
    weights = np.stack([chance, 1 - chance], axis=1) * cases.mass[:, None]
    outcome = np.tile([True, False], len(cases))
    codes = np.zeros(len(outcome), np.int8)
    return Ties(np.repeat(cases.score, 2), outcome, weights.ravel(), codes, 1).ranks().auc
