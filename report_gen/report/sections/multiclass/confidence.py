"""Can its confidence be believed? How often it is right, from its least sure answers up."""

from report_gen.declarations.causes import CALIBRATION
from report_gen.report.blocks import Block, Part, Section, Text
from report_gen.report.charts.canvas import Chart
from report_gen.report.sections.calibration.score_bins import bins_chart, bins_table, score_bins
from report_gen.report.skill import is_useless
from report_gen.report.view import View


def confidence_part(view: View) -> Part:
    w, sure, right = view.words, view.estimate("mean_confidence"), view.estimate("accuracy")
    if not (sure and right) or is_useless(view):
        return Part()
    text = w.say(
        "Its confidence is the probability that it gives its own answer. On average it claims "
        "{expected} right in 100, and gets {observed} ({range}).",
        expected=view.figure(sure),
        observed=view.figure(right),
        range=view.plausibly(right),
    )
    faults = view.faults
    is_told = any(not cause.group and "class" not in cause.explains[0].at for cause in faults)
    blocks: list[Block | None] = [Text(text), None if is_told else confidence_chart(view)]
    blocks += [bins_table(view)] if score_bins(view) else []
    if is_told:
        heading, question = w.say("Right answers at each level of confidence"), w.say("Appendix")
        return Part(appendix=[Section("calibration", question, heading, [*filter(None, blocks)])])
    question, heading = w.say("Can its confidence be believed?"), _heading(view, bool(faults))
    return Part([Section("calibration", question, heading, [*filter(None, blocks)], quiet=True)])


def confidence_chart(view: View) -> Chart | None:
    return bins_chart(view, 170)


def _heading(view: View, has_faults: bool) -> str:
    w, overall = view.words, view.finding(CALIBRATION, {})
    is_clear = overall is not None and overall.status == "clear"
    if has_faults and is_clear:
        return w.say("Its confidence holds on average, which hides the fault")
    if has_faults:
        return w.say("Its confidence cannot be trusted where it is at fault")
    if is_clear:
        return w.say("Overall, it is right about as often as it claims")
    return w.say("Its confidence is not shown to be off, but a gap cannot be ruled out")
