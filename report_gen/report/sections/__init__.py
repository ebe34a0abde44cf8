"""One module per question. Each turns the audit into a `Part`."""

from report_gen.report.sections.abstention.section import abstention_part
from report_gen.report.sections.appendix.section import appendix_sections
from report_gen.report.sections.approval.section import approval_part
from report_gen.report.sections.calibration.section import calibration_part
from report_gen.report.sections.causes.section import causes_part
from report_gen.report.sections.challenger import challenger_part
from report_gen.report.sections.cutoffs.section import cutoffs_part
from report_gen.report.sections.grades import grades_part
from report_gen.report.sections.groups.section import groups_part
from report_gen.report.sections.history.outlook import outlook_part
from report_gen.report.sections.history.section import history_part
from report_gen.report.sections.multiclass.part import multiclass_part
from report_gen.report.sections.refits.section import refits_part
from report_gen.report.sections.regression.section import regression_part
from report_gen.report.sections.remedies.section import remedies_part
from report_gen.report.sections.rounding import rounding_part
from report_gen.report.sections.sample import sample_part
from report_gen.report.sections.selection import selection_part
from report_gen.report.sections.validation import validation_part
from report_gen.report.sections.weak_spots import weak_spots_part

__all__ = ["PARTS", "appendix_sections"]

PARTS = (
    approval_part,
    sample_part,
    causes_part,
    groups_part,
    regression_part,
    multiclass_part,
    selection_part,
    grades_part,
    validation_part,
    weak_spots_part,
    calibration_part,
    remedies_part,
    cutoffs_part,
    abstention_part,
    challenger_part,
    refits_part,
    history_part,
    outlook_part,
    rounding_part,
)
