"""How each kind of outcome is followed over periods. A new kind adds its entry to `WATCHES`."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from report_gen.analyses.calibration import calibration
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.history.formulas import Watch
from report_gen.analyses.history.period_sums import Watched
from report_gen.analyses.tasks.binary import over_time as binary
from report_gen.analyses.tasks.binary.causes.faults import find_faults
from report_gen.analyses.tasks.binary.groups import by_group
from report_gen.analyses.tasks.binary.performance import performance
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.analyses.tasks.multiclass import over_time as multiclass
from report_gen.analyses.tasks.regression import over_time as regression
from report_gen.analyses.volume import volume
from report_gen.cases import Cases, Column, Scored
from report_gen.declarations import Task
from report_gen.declarations.history import ANSWERS
from report_gen.inputs.parse.text import fold
from report_gen.results.disclosure import Fold
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats

_CALENDAR = re.compile(r"(\d{4}-\d\d(-\d\d.*)?)?")


def _measure_binary(cases: Cases, sizes: Sizes, share: Callable[[BinaryTallies], None]) -> Measured:
    measured, _ = by_group(cases, share)
    measured += calibration(cases)
    if cases.score is not None:
        measured.comparisons += find_faults(cases, sizes).comparisons
    return measured


WATCHES: dict[Task, Watch] = {
    "binary": Watch(BinaryTallies, binary.FORMULAS, performance, _measure_binary),
    "multiclass": multiclass.WATCH,
    "regression": regression.WATCH,
}
_WITHOUT_OUTCOMES = Watch(Tallies, {}, None, lambda rows, sizes, share: volume(rows))


def watched(
    cases: Scored, population: Scored, folds: Sequence[Fold] = (), *, rough: bool = False
) -> Watched:
    """The tiny groups of `cases` are folded already. Those of a larger population are not."""
    watch = WATCHES.get(cases.scoring.task) if cases.outcome is not None else None
    population = cases if len(population) == len(cases) else folded(population).rows
    inputs = dict(_inputs(population))
    return Watched(cases, population, inputs, watch or _WITHOUT_OUTCOMES, folds, rough)


def _inputs(rows: Scored) -> Iterator[tuple[str, Column | Floats]]:
    """The group, grade, searched and feature columns, once each. Dates always move: not those."""
    seen = set()
    if rows.predicted is not None:
        seen.add(ANSWERS)
        yield ANSWERS, Column(ANSWERS, rows.predicted.codes, rows.predicted.labels)
    groups = ((column.name, column) for column in (*rows.groups, rows.grade) if column)
    for name, values in (*groups, *rows.search.items(), *_features(rows)):
        if fold(name) in seen:
            continue
        seen.add(fold(name))
        if not isinstance(values, Column):
            yield name, values
        elif not (any(values.labels) and all(map(_CALENDAR.fullmatch, values.labels))):
            yield name, replace(values, labels=tuple(map(fold, values.labels)))


def _features(rows: Scored) -> Iterator[tuple[str, Column | Floats]]:
    for key, values in rows.features.items() if rows.features is not None else ():
        name = str(key)
        if values.dtype.kind in "iufb":
            numbers = values.to_numpy(float, na_value=np.nan)
            yield name, np.where(np.isinf(numbers), np.nan, numbers)
        elif values.dtype.kind not in "mM":
            codes, labels = values.astype(str).where(values.notna(), "").factorize(sort=True)
            yield name, Column(name, codes, tuple(labels))
