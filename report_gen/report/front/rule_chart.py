"""Page one's chart where an approval rule falls short in some groups."""

from msgspec.structs import replace

from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Dot, Row
from report_gen.report.row_charts import MOST_CHART_ROWS, row_chart
from report_gen.report.sections.approval.rules import asked, measured, subject, worst_first
from report_gen.report.view import View
from report_gen.results.questions.approval import GroupResult
from report_gen.settings import Rule


def _dot(verdict: GroupResult, value: float) -> Dot:
    low, high = (value if end is None else end for end in (verdict.low, verdict.high))
    return Dot(value, low, high, verdict.status == "not_met")


def _figure(view: View, rule: Rule, verdict: GroupResult) -> str:
    """The range is only drawn, so an end that is near the limit asks for no further digits."""
    return measured(view, rule, replace(verdict, low=None, high=None))[0]


def rule_chart(view: View) -> Chart | None:
    approval = view.audit.approval
    for result in approval.rules if approval else ():
        groups = [(v, v.value) for v in worst_first(result) if v.group and v.value is not None]
        if result.standing != "not_met" or len(groups) < 2:
            continue
        shown = sorted(groups[:MOST_CHART_ROWS], key=lambda each: each[1])
        rows = [
            Row(view.row_label(v.group), _dot(v, value), _figure(view, result.rule, v))
            for v, value in shown
        ]
        about = f"{subject(view, result.rule)}. {asked(view, result.rule)}"
        return row_chart(view, rows, about, groups=(v.group for v, _ in shown))
    return None
