"""The rows behind each fault: those of its group in which the model erred the fault's way."""

from typing import NamedTuple

import numpy as np

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.weak_spots.conditions import members
from report_gen.cases import Amounts, Cases, ClassCases, Scored
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Audit
from report_gen.results.ledger import BLANK
from report_gen.results.questions.causes import Cause
from report_gen.stats.arrays import Flags, Floats, Ints


class AtFault(NamedTuple):
    """Worst first. A row that is behind several faults comes once, under the narrowest."""

    rows: Ints
    errors: Floats
    causes: Ints
    """Places in `names`."""
    names: list[str]


def rows_at_fault(cases: Scored, audit: Audit) -> AtFault:
    faults = [cause for cause in audit.causes if cause.nature == "fault"]
    faults.sort(key=lambda cause: -len(cause.group))
    error, is_wrong = _errors(cases)
    cause = np.full(len(cases), -1)
    for number, fault in enumerate(faults):
        erred = {"too_low": error > 0, "too_high": error < 0}.get(fault.direction or "", is_wrong)
        own = error
        if isinstance(cases, ClassCases):
            own, erred = _errors_of_class(cases, fault, error)
        taken = (cause < 0) & erred & _members(cases, audit, fault)
        cause[taken], error[taken] = number, own[taken]
    rows = np.flatnonzero(cause >= 0)
    position = rows if cases.position is None else cases.position.take(rows)
    rows = rows.take(np.lexsort((position, -np.abs(error.take(rows)))))
    return AtFault(rows, error.take(rows), cause.take(rows), list(map(_name, faults)))


def _errors(cases: Scored) -> tuple[Floats, Flags]:
    """The outcome less the model's number, and whether its answer was wrong."""
    if isinstance(cases, Amounts):
        return cases.actual - cases.score, cases.actual != cases.score
    if isinstance(cases, ClassCases):
        return cases.correct - (
            np.ones(len(cases)) if cases.score is None else cases.score
        ), ~cases.correct
    assert isinstance(cases, Cases)
    said = cases.decision.astype(float) if cases.score is None else cases.score
    if (
        cases.scoring.kind == "score"
    ):  # the share of the rows that score lower, and half of the ties
        said = (np.searchsorted(said, said) + np.searchsorted(said, said, "right")) / (
            2 * len(said)
        )
    return cases.positive - said, cases.positive != cases.decision


def _errors_of_class(cases: ClassCases, fault: Cause, error: Floats) -> tuple[Floats, Flags]:
    """A class at fault has the cases wrongly put in it, or wrongly kept out of it."""
    label = fault.explains[0].at.get("class")
    if label not in cases.outcome.labels or cases.class_scores is None:
        return error, cases.correct if fault.direction == "too_timid" else ~cases.correct
    code = cases.outcome.labels.index(str(label))
    concerned = cases.predicted if fault.direction == "too_high" else cases.outcome
    own = (cases.outcome.codes == code) - cases.class_scores[:, code]
    return own, ~cases.correct & (concerned.codes == code)


def _members(cases: Scored, audit: Audit, fault: Cause) -> Flags:
    if fault.code == WEAK_SPOT and audit.search:
        spot = next(spot for spot in audit.search.spots if spot.group == fault.group)
        try:
            return members(cases, spot.conditions)
        except ValueError:  # another table may lack one of its labels
            return np.zeros(len(cases), bool)
    rows, grade = members_of(cases, fault.group), fault.explains[0].at.get("grade")
    if cases.grade and grade in cases.grade.labels:
        rows &= cases.grade.codes == cases.grade.labels.index(str(grade))
    return rows


def _name(fault: Cause) -> str:
    """It starts with a code, so that a spreadsheet takes no label for a formula."""
    at = {key: value for key, value in fault.explains[0].at.items() if key in ("grade", "class")}
    parts = (
        f"{name} = {'(blank)' if label == BLANK else label}"
        for name, label in (fault.group | at).items()
    )
    direction = f" ({fault.direction})" if fault.direction else ""
    return f"{fault.code}{direction}: {', '.join(parts) or 'all cases'}"
