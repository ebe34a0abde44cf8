"""The checks behind an audit's findings, made again on another split."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from report_gen.analyses.calibration import calibration
from report_gen.analyses.core.grouping import Grouping, by_column, by_pair, whole
from report_gen.analyses.tasks.binary import gaps as binary_gaps
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.multiclass import performance as multiclass
from report_gen.analyses.tasks.regression import gaps as regression_gaps
from report_gen.analyses.tasks.regression.groups import by_estimate
from report_gen.analyses.tasks.regression.tallies import AmountTallies
from report_gen.cases import Amounts, Cases, ClassCases, Scored
from report_gen.declarations.groups import GAP_CODES
from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP
from report_gen.results import Comparison, Finding

_RETESTED = {*GAP_CODES, BIAS_GAP, ERROR_GAP, ACCURACY_GAP}


def can_retest(finding: Finding) -> bool:
    """A gap of a group or of a score bin. A fitted fault, such as a slope, has no plain check."""
    return finding.code in _RETESTED and finding.at.keys() <= {"bin"}


def retest(split: Scored, findings: Collection[Finding]) -> Iterator[Comparison]:
    """Repeats, on another split, the groupings and checks that found something."""
    asked: dict[tuple[str, ...], set[str]] = {}
    for finding in findings:
        if not finding.at:
            asked.setdefault(tuple(finding.group), set()).add(finding.code)
    if isinstance(split, ClassCases) and asked:
        columns = tuple(c for c in split.groups if any(c.name in names for names in asked))
        yield from multiclass.by_group(replace(split, groups=columns))[0].comparisons
    for names, codes in asked.items():
        if grouping := _grouping(split, names):
            yield from _of_groups(split, grouping, codes)
    if isinstance(split, Cases | Amounts) and any(finding.at for finding in findings):
        yield from (
            calibration(split) if isinstance(split, Cases) else by_estimate(split)
        ).comparisons


def _of_groups(split: Scored, grouping: Grouping, codes: set[str]) -> Iterator[Comparison]:
    if isinstance(split, Cases):
        tallies = BinaryTallies(split, grouping)
        for code in codes:
            yield from binary_gaps.compare(tallies, code, GAP_CODES[code])
    elif isinstance(split, Amounts):
        yield from regression_gaps.compare(AmountTallies(split, grouping))


def _grouping(cases: Scored, names: Sequence[str]) -> Grouping | None:
    columns = [column for column in cases.groups if column.name in names]
    if len(columns) == 2:
        return by_pair(columns[0], columns[1])
    return by_column(columns[0]) if columns else whole(cases)
