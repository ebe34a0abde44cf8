"""One module per question. Each turns the audit into a `Part`."""

from collections.abc import Callable

from report_gen.declarations import Task
from report_gen.report.blocks import Part
from report_gen.report.sections import multiclass, regression
from report_gen.report.sections.abstention.section import abstention_part
from report_gen.report.sections.approval.section import approval_part
from report_gen.report.sections.calibration.section import calibration_part
from report_gen.report.sections.causes.pages import protected_part
from report_gen.report.sections.causes.section import causes_part
from report_gen.report.sections.challenger import challenger_part
from report_gen.report.sections.cutoffs.section import cutoffs_part
from report_gen.report.sections.grades import grades_part
from report_gen.report.sections.groups.section import groups_part
from report_gen.report.sections.history.outlook import outlook_part
from report_gen.report.sections.history.section import history_part
from report_gen.report.sections.overview import section as overview
from report_gen.report.sections.refits.section import refits_part
from report_gen.report.sections.remedies.section import remedies_part
from report_gen.report.sections.rounding import rounding_part
from report_gen.report.sections.sample import sample_part
from report_gen.report.sections.selection import selection_part
from report_gen.report.sections.validation import validation_part
from report_gen.report.sections.weak_spots import weak_spots_part
from report_gen.report.view import View

_Parts = tuple[Callable[[View], Part], ...]

_OPENING: _Parts = approval_part, sample_part, protected_part
_WITH_OUTCOMES: dict[Task, _Parts] = {
    "binary": (
        overview.with_outcomes,
        causes_part,
        groups_part,
        calibration_part,
        selection_part,
        abstention_part,
    ),
    "regression": regression.WITH_OUTCOMES,
    "multiclass": multiclass.WITH_OUTCOMES,
}
_WITHOUT_OUTCOMES: dict[Task, _Parts] = {
    "binary": (overview.without_outcomes, selection_part),
    "regression": regression.WITHOUT_OUTCOMES,
    "multiclass": multiclass.WITHOUT_OUTCOMES,
}
_CLOSING: _Parts = (
    grades_part,
    validation_part,
    weak_spots_part,
    remedies_part,
    cutoffs_part,
    challenger_part,
    refits_part,
    history_part,
    outlook_part,
    rounding_part,
)
"""Each is empty where the audit lacks its figures."""

PARTS: dict[tuple[Task, bool], _Parts] = {
    (task, has_outcomes): (*_OPENING, *own, *_CLOSING)
    for has_outcomes, by_task in ((True, _WITH_OUTCOMES), (False, _WITHOUT_OUTCOMES))
    for task, own in by_task.items()
}
"""By the kind of outcome, and whether the outcomes are known."""


def parts_of(view: View) -> list[Part]:
    return [part(view) for part in PARTS[view.audit.scoring.task, view.audit.data.has_outcomes]]
