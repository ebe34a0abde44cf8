"""Does each rating grade have the risk that it states, and do the grades rise in risk?"""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.special import betainc

from report_gen.analyses.core.comparisons import FEWEST_TESTED
from report_gen.analyses.core.grouping import Grouping
from report_gen.analyses.core.measured import Measured, Values, to_figures
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.disclosure.month import MonthOfGrades
from report_gen.analyses.tasks.binary.gaps import compare
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Cases
from report_gen.declarations.grades import GRADE_GAP, RULED_FOR_EACH
from report_gen.results import Estimate, Figure
from report_gen.results.ledger import BLANK, RARE
from report_gen.results.questions.grades import Grades
from report_gen.stats.arrays import compact, sum_by
from report_gen.stats.grouped.means import Mean
from report_gen.stats.significance import fisher, holm

_INVERSION_LEVEL = 0.05


def grades(cases: Cases) -> tuple[Measured, Grades]:
    column = cases.grade
    assert column is not None
    sizes = sum_by(column.codes, cases.count, len(column.labels))
    safe = folded(replace(cases, groups=(column,)), MonthOfGrades)
    (counted,), folds = safe.rows.groups, safe.folds
    used, codes = compact(counted.codes, len(counted.labels))
    labels = [counted.labels[code] for code in used]
    tallies = BinaryTallies(
        cases, Grouping(codes, [{} for _ in used], (), [{"grade": g} for g in labels])
    )
    figures = performance(tallies, [m for m in RULED_FOR_EACH if m != "jeffreys_p"], "grades")
    figures += to_figures("grades", tallies, "jeffreys_p", _jeffreys(tallies))
    unseen = Counter[str]()
    for fold in folds:
        unseen[fold.label] += fold.cases * (fold.label not in labels)
    figures += [_size_alone(label, size) for label, size in unseen.items() if size]
    comparisons = [
        # Cases without a grade are listed, but state no risk of their own.
        comparison
        for comparison in compare(tallies, GRADE_GAP, "calibration_gap")
        if comparison.at["grade"] not in (BLANK, RARE)
    ]
    graded = [label not in (BLANK, RARE) for label in labels]
    return Measured(figures, comparisons), Grades(
        column=column.name,
        order=tuple(label for label, size in zip(column.labels, sizes, strict=True) if size),
        herfindahl=float(np.sum((tallies.mass[graded] / (tallies.mass[graded].sum() or 1)) ** 2)),
        inversions=_inversions(tallies.mean("base_rate"), labels[: sum(graded)]),
        folds=folds,
    )


def _size_alone(grade: str, cases: int) -> Figure:
    return Estimate("grades", {}, {"grade": grade}, "cases", cases, None, None, cases)


def _jeffreys(tallies: BinaryTallies) -> Values:
    """The posterior chance that the true rate is at most the stated one."""
    if tallies.cases.scoring.kind != "probability":
        return Values(np.full(len(tallies.size), np.nan), tallies.size, None, "needs-probability")
    positives, n = tallies.mean("base_rate").independent
    stated = np.clip(tallies.mean_score, 0, 1)
    return Values(
        betainc(positives + 0.5, np.maximum(n - positives, 0) + 0.5, stated).astype(float),
        tallies.size,
    )


def _inversions(rate: Mean, labels: list[str]) -> tuple[tuple[str, str], ...]:
    """One-sided tests of each grade against the next, under Holm's correction."""
    positives, n = rate.independent
    safer = np.arange(max(len(labels) - 1, 0))
    riskier = safer + 1
    p = fisher(positives[safer], n[safer], positives[riskier], n[riskier]) / 2
    is_reversed = rate.value[safer] > rate.value[riskier]
    is_tested = np.minimum(rate.clusters[safer], rate.clusters[riskier]) >= FEWEST_TESTED
    stands = holm(np.where(is_reversed & is_tested, p, 1), _INVERSION_LEVEL)
    return tuple((labels[place], labels[place + 1]) for place in np.flatnonzero(stands))
