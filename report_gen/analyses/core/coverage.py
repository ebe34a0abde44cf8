"""What split conformal prediction needs for any kind of outcome: two samples, and a test."""

import math

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.cluster_sample import with_cluster_sample
from report_gen.analyses.core.comparisons import Gaps, to_comparisons
from report_gen.analyses.core.grouping import Grouping, by_column, whole_and_columns
from report_gen.analyses.core.split_half import AnyCases, halves
from report_gen.analyses.core.tallies import Tallies
from report_gen.cases import Column, Rows
from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.results import Comparison
from report_gen.results.questions.abstention import Abstention, Shortfall
from report_gen.stats import conformal
from report_gen.stats.arrays import Floats, Ints
from report_gen.stats.grouped.means import Mean
from report_gen.stats.quantiles import fewest_for_coverage

CHECK = COVERAGE_GAP, "coverage"
TOO_FEW = "too-few-calibration-cases"


def set_apart(
    cases: AnyCases, calibration: AnyCases | None, coverage: float
) -> tuple[AnyCases, AnyCases, Abstention]:
    """The cases that set the bar, and those that check it. A `shortfall` says they are too few."""
    setting, checked = halves(cases) if calibration is None else (calibration, cases)
    if cases.cluster and cases.cluster.sample:
        setting, checked = with_cluster_sample(setting, 0), with_cluster_sample(checked, 0)
    present, needed = int(setting.count.sum()), fewest_for_coverage(coverage)
    facts = Abstention(
        bar=None,
        calibration_cases=present,
        checked_cases=int(checked.count.sum()),
        halved=calibration is None,
    )
    if (effective := _effective_size(setting)) < needed:
        needed = math.ceil(needed * present / effective) if present else needed
        facts = replace(facts, shortfall=Shortfall(needed, present))
    return setting, checked, facts


def untested_coverage(cases: Rows, reason: str = TOO_FEW) -> list[Comparison]:
    return [
        comparison
        for grouping in whole_and_columns(cases)
        for comparison in to_comparisons(Tallies(cases, grouping), *CHECK, [], reason=reason)
    ]


def checked_grouping(audited: Column, checked: Rows) -> Grouping:
    """The checked cases by audited group, including groups with no case among them.

    Each is set against the promise and not against the others, so there are no parents.
    """
    column = checked.column(audited.name)
    grouping = by_column(audited)
    codes = column.codes
    if len(grouping) < len(audited.labels):
        renumbered = np.zeros(len(audited.labels), grouping.codes.dtype)
        renumbered[audited.codes] = grouping.codes
        codes = renumbered.take(codes)
    return Grouping(codes.astype(grouping.codes.dtype, copy=False), grouping.groups, ())


def coverage_gaps(
    covered: Mean, own: Mean, promise: float, sizes: Ints, shares: Floats | None = None
) -> Gaps:
    """Tests each group's coverage against the promise. `own` is that of the calibration cases.

    The bar is itself a draw, so coverage varies more than a binomial count would. `sizes` are the
    cases that set each bar, and `shares` the part of each group under each, if there are several.
    """
    shares = np.ones((len(covered.n), 1)) if shares is None else shares
    rank, size = conformal.blend(shares, conformal.rank_for(sizes, promise), sizes)
    design = np.maximum(covered.design_effect, own.design_effect)
    low, high = covered.wilson()
    return Gaps(
        covered.value,
        np.full(len(size), promise),
        low - promise,
        high - promise,
        conformal.coverage_test(*covered.independent, rank / design, size / design),
        covered.n,
        np.minimum(covered.n, own.n),
        np.minimum(covered.clusters, own.clusters),
    )


def _effective_size(cases: Rows) -> float:
    if cases.weight is None or not len(cases):
        return float(cases.count.sum())
    return round(float(cases.mass.sum() ** 2 / (cases.mass @ cases.weight)), 9)
