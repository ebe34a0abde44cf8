"""Page one's chart where an approval rule falls short in some groups."""

from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Dot, Row, front_chart
from report_gen.report.sections.approval.rules import measured, requirement, worst_first
from report_gen.report.view import FEW_CASES, View
from report_gen.results.questions.approval import GroupResult

_MOST_ROWS = 6


def _dot(verdict: GroupResult, value: float) -> Dot:
    low, high = (value if end is None else end for end in (verdict.low, verdict.high))
    return Dot(value, low, high, verdict.status == "not_met")


def rule_chart(view: View) -> Chart | None:
    w, approval = view.words, view.audit.approval
    for result in approval.rules if approval else ():
        groups = [(v, v.value) for v in worst_first(result) if v.group and v.value is not None]
        if result.standing != "not_met" or len(groups) < 2:
            continue
        shown = sorted(groups[:_MOST_ROWS], key=lambda each: each[1])
        rows = [
            Row(
                view.row_label(v.group),
                _dot(v, value),
                measured(view, result.rule, v)[0],
            )
            for v, value in shown
        ]
        notes = [f"{requirement(view, result.rule)}.", w.say("Bars show the likely range.")]
        if any(v.cases < FEW_CASES for v, _ in shown):
            notes.append(w.say("Few: under {n} {cases}.", n=FEW_CASES))
        alt = "; ".join(f"{row.name}: {row.value}" for row in rows)
        return front_chart(rows, f"{notes[0]} {alt}.", " ".join(notes))
    return None
