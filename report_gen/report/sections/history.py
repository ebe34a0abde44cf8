from report_gen.report.blocks import Part
from report_gen.report.view import View


def history(view: View) -> Part:
    return Part()
