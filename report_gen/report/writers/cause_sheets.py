"""The workbook's sheets in words: each cause, and each remedy that was tried."""

from collections.abc import Iterator, Sequence

from report_gen.declarations import METRICS
from report_gen.report.blocks import Text
from report_gen.report.document import Document
from report_gen.report.front import stories
from report_gen.report.sections.remedies.phrases import IN_COUNTS, advice, remedy_name
from report_gen.report.view import View
from report_gen.report.words.vocabulary import check_name, metric_name, nature_name
from report_gen.report.writers.sheet import Number, Sheet, SheetColumn, Value
from report_gen.results import Finding
from report_gen.results.questions.remedies import Remedy


def findings_sheet(document: Document) -> Sheet:
    """One row a cause, as page one orders them."""
    view, w = document.view, document.view.words
    rows: list[list[Value]] = []
    for story in stories.all_stories(view, document.parts):
        action = stories.action_for(story, document.parts)
        step = stories.action_text(w, action) if action else Text("")
        rows.append(
            [
                story.lead,
                story.text,
                stories.accepted_until(view, story) or f"{step.lead} {step.text}".strip(),
                nature_name(w, story.nature),
                _named(view, story.findings),
            ]
        )
    for trend in (part.trend for part in document.parts if part.trend and part.trend.findings):
        rows.append([trend.text, "", "", nature_name(w, "change"), _named(view, trend.findings)])
    heads = {w.say("Finding"): 40, w.say("Evidence"): 50, w.say("What to do"): 50}
    heads |= {w.say("Kind"): 14, w.say("Flagged checks that it explains"): 60}
    return Sheet(
        w.say("Findings"),
        [SheetColumn(head, width, wraps=True) for head, width in heads.items()],
        rows or [[w.say("No check is flagged.")]],
        note=w.say("Each cause in words, with the flagged checks that it explains."),
    )


def _named(view: View, findings: Sequence[Finding]) -> str:
    names = (f"{check_name(view.words, f.code)}: {view.full_name(f.group)}" for f in findings)
    return "; ".join(dict.fromkeys(names))


def _advice(view: View, remedy: Remedy) -> str:
    if remedy.recommended or remedy.reason in ("not-shown", "beaten", "widens-gap"):
        return advice(view, remedy)
    is_choice = remedy.reason == "choice"
    return view.words.say("your choice") if is_choice else view.words.say("not recommended")


def remedies_sheet(view: View) -> Iterator[Sheet]:
    w, rows = view.words, list[list[Value]]()
    for remedy in view.audit.remedies:
        is_review = remedy.key == "review"
        name = w.say("Leaving close calls to a person") if is_review else remedy_name(view, remedy)
        rows.append([name, _advice(view, remedy), remedy.key])
        if gain := remedy.gain:
            format = "#,##0" if gain.metric in IN_COUNTS else "#,##0.0000"
            rows[-1].append(metric_name(w, gain.metric).plain if gain.metric in METRICS else None)
            rows[-1] += (Number(end, format) for end in (gain.value, gain.low, gain.high))
    if rows:
        heads = {w.say("Remedy"): 50, w.say("Result"): 30, w.say("Code"): 14, w.say("Measure"): 24}
        heads |= dict.fromkeys((w.say("Gain"), w.say("Low"), w.say("High")), 12)
        note = w.say("What each remedy would improve, on {cases} that it was not fitted on.")
        yield Sheet(
            w.say("Remedies"), [SheetColumn(*head) for head in heads.items()], rows, note=note
        )
