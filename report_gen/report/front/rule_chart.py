"""Page one's chart where an approval rule falls short in some groups."""

from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Dot, Row
from report_gen.report.row_charts import MOST_CHART_ROWS, row_chart
from report_gen.report.sections.approval.rules import measured, requirement, worst_first
from report_gen.report.view import View
from report_gen.results.questions.approval import GroupResult


def _dot(verdict: GroupResult, value: float) -> Dot:
    low, high = (value if end is None else end for end in (verdict.low, verdict.high))
    return Dot(value, low, high, verdict.status == "not_met")


def rule_chart(view: View) -> Chart | None:
    approval = view.audit.approval
    for result in approval.rules if approval else ():
        groups = [(v, v.value) for v in worst_first(result) if v.group and v.value is not None]
        if result.standing != "not_met" or len(groups) < 2:
            continue
        shown = sorted(groups[:MOST_CHART_ROWS], key=lambda each: each[1])
        rows = [
            Row(view.row_label(v.group), _dot(v, value), measured(view, result.rule, v)[0])
            for v, value in shown
        ]
        about = f"{requirement(view, result.rule)}."
        return row_chart(view, rows, about, groups=(v.group for v, _ in shown))
    return None
