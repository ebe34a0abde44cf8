"""The section of each cause of a regression."""

from collections.abc import Sequence

from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP
from report_gen.report.blocks import Block, Part, Text
from report_gen.report.sections.causes.pages import (
    cause_pages,
    meaning,
    what_it_explains,
)
from report_gen.report.sections.causes.stories import Teller
from report_gen.report.sections.regression import charts
from report_gen.report.sections.regression.amounts import amount
from report_gen.report.sections.regression.sentences import in_brief, told, told_of, why
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.causes import Cause


def causes_part(view: View) -> Part:
    return cause_pages(view, _TELLER)


def _fault(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    lead, *symptoms = findings
    drawn = [charts.cause_chart(view, cause, lead)]
    if lead.code == BIAS_GAP and not cause.group:
        drawn = [charts.levels_chart(view, 170)]
    elif lead.code == BIAS_GAP and not lead.at and cause == view.audit.causes[0]:
        drawn.append(charts.bands_chart(view, cause))
    others = [finding for finding in symptoms if finding.group]
    return [*drawn, _meaning(view, cause, lead), *what_it_explains(view, _TELLER, lead, others)]


def _meaning(view: View, cause: Cause, lead: Finding) -> Text | None:
    w = view.words
    if lead.metric == "coverage":
        text = w.say("The promise is that of --coverage. Set it to what the intervals claim.")
        return Text(text)
    said = [_in_total(view, cause, lead), _aims_at_the_middle(view, cause)]
    if cause.group and cause.direction in ("too_high", "too_low"):
        said.append(w.say("These errors lean one way, so they add up and do not cancel out."))
    return meaning(view, cause, *said)


def _in_total(view: View, cause: Cause, lead: Finding) -> str:
    """Only money is sure to be worth adding up."""
    w, bias = view.words, view.estimate("bias", cause.group)
    if not (bias and view.settings.currency) or lead.at or lead.code != BIAS_GAP:
        return ""
    total = amount(view, float(f"{abs(bias.value) * view.mass(cause.group):.2g}"), "mae")
    if bias.value > 0:
        return w.say("In all, these estimates are about {total} too high.", total=total)
    return w.say("In all, these estimates fall about {total} short.", total=total)


def _aims_at_the_middle(view: View, cause: Cause) -> str:
    over = view.estimate("overestimated", cause.group)
    if cause.direction != "too_low" or not over or (over.low or 0) < 0.45:
        return ""
    return view.words.say(
        "Yet {n} in 100 of them are too high: it may aim at the typical {case}, and miss the few "
        "large amounts that lift the average.",
        n=view.figure(over),
    )


def _gap(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    lead = findings[0]
    if len(lead.group) == 1 and lead.code == ERROR_GAP:
        return [charts.column_chart(view, *lead.group)]
    return [charts.cause_chart(view, cause, lead)]


def _standing(view: View, cause: Cause, lead: Finding) -> str:
    if lead.metric == "coverage":
        return view.words.say("No fault in the estimates was found to explain this.")
    return view.words.say(
        "The size of the amounts is allowed for, and no fault in the estimates was found to "
        "explain this: the model knows less here. Only better information about these {cases} "
        "would help."
    )


_TELLER = Teller(told, told_of, in_brief, why, charts.cause_chart, _fault, _gap, _standing)
