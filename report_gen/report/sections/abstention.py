from report_gen.report.blocks import Part
from report_gen.report.view import View


def abstention(view: View) -> Part:
    return Part()
