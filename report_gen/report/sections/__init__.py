"""One module per question. Each turns the audit into a `Part`."""

from report_gen.report.sections.abstention import abstention
from report_gen.report.sections.appendix import appendix
from report_gen.report.sections.approval import approval
from report_gen.report.sections.calibration import calibration
from report_gen.report.sections.challenger import challenger
from report_gen.report.sections.cutoffs import cutoffs
from report_gen.report.sections.groups import groups
from report_gen.report.sections.history import history
from report_gen.report.sections.refits import refits
from report_gen.report.sections.rounding import rounding
from report_gen.report.sections.sample import sample
from report_gen.report.sections.weak_spots import weak_spots

__all__ = ["QUESTIONS", "appendix"]

QUESTIONS = (
    approval,
    sample,
    groups,
    weak_spots,
    cutoffs,
    calibration,
    abstention,
    challenger,
    refits,
    history,
    rounding,
)
