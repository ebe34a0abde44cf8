from report_gen.report.blocks import Part
from report_gen.report.view import View


def refits(view: View) -> Part:
    return Part()
