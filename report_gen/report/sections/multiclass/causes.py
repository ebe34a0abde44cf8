"""A story and a section for each cause of a model of several classes."""

from collections.abc import Sequence

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.declarations.causes import CALIBRATION
from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.report.blocks import Block, Part, Text
from report_gen.report.sections.causes import pages
from report_gen.report.sections.causes.stories import Teller
from report_gen.report.sections.multiclass.charts import cause_chart, recalls_chart
from report_gen.report.sections.multiclass.confidence import confidence_chart
from report_gen.report.sections.multiclass.sentences import in_brief, told, told_of
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.causes import Cause


def causes_part(view: View) -> Part:
    return pages.cause_pages(view, _TELLER)


def _why(view: View, cause: Cause, lead: Finding) -> str:
    w = view.words
    if cause.nature == "unexplained":
        return w.say("Without class probabilities, the reason cannot be told.")
    if cause.nature == "trade-off":
        return w.say("One bar serves all groups.")
    claim = view.finding(CALIBRATION, lead.group)
    return w.say("It is rightly less sure there.") if claim and claim.status == "clear" else ""


def _fault(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    w, (lead, *others) = view.words, findings
    own = [f for f in others if f.group == cause.group and f.code != COVERAGE_GAP]
    parts = [f for f in own if "bin" not in f.at][: pages.MOST_PARAGRAPHS]
    is_overall = not cause.group and "class" not in lead.at
    blocks: list[Block | None] = [
        *(pages.paragraph(view, _TELLER, finding) for finding in parts),
        confidence_chart(view) if is_overall else cause_chart(view, cause, lead),
        pages.meaning(view, cause, *_meaning(view, cause, [lead, *own])),
    ]
    symptoms = [f for f in others if f not in parts and "bin" not in f.at]
    # A correction makes the probabilities honest, but need not bring the right answers back.
    worse = [finding for finding in symptoms if finding.code == ACCURACY_GAP]
    blocks += pages.what_it_explains(view, _TELLER, lead, [f for f in symptoms if f not in worse])
    if worse:
        names = w.listed([view.full_name(finding.group) for finding in worse], 6)
        text = w.say(
            "It is also wrong more often for {names}, where this fault shows.", names=names
        )
        blocks.append(Text(text))
    return blocks


def _meaning(view: View, cause: Cause, findings: Sequence[Finding]) -> list[str]:
    w = view.words
    if cause.direction == "ranking":
        return [w.say("Do not use its confidence there to choose which answers to check.")]
    if any("class" in finding.at for finding in findings):
        said = [w.say("A class whose probability is off gets picked too often, or too seldom.")]
    else:
        said = [w.say("Do not take its confidence at face value until it is corrected.")]
        if any(finding.code == ACCURACY_GAP for finding in findings):
            said.append(
                w.say("A correction makes it honest there; more right answers take a better model.")
            )
    return said


def _gap(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    lead = findings[0]
    by_class = recalls_chart(view, lead) if lead.code == ACCURACY_GAP else None
    return [cause_chart(view, cause, lead), by_class]


def _standing(view: View, cause: Cause, lead: Finding) -> str:
    w, said = view.words, []
    if cause.code == ACCURACY_GAP:
        said.append(w.say("The comparison allows for each group's mix of easy and hard classes."))
    said.append(
        {
            "limit": w.say(
                "No fault in its probabilities was found to explain this: the model knows less "
                "here. Only better information about these {cases} would help."
            ),
            "trade-off": w.say(
                "No fault in its probabilities was found to explain this. One bar serves all "
                "groups, and falls short where the classes are harder to tell apart."
            ),
        }.get(cause.nature)
        or w.say("Without class probabilities, the reason cannot be told.")
    )
    return " ".join(said)


_TELLER = Teller(told, told_of, in_brief, _why, cause_chart, _fault, _gap, _standing)
