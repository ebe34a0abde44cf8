from report_gen.report.blocks import Part
from report_gen.report.view import View


def cutoffs(view: View) -> Part:
    return Part()
