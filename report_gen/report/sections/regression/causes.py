"""The section of each cause of a regression."""

from collections.abc import Sequence

from report_gen.declarations.regression import BIAS_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.blocks import Block, Text
from report_gen.report.sections.causes.pages import (
    lead_paragraph,
    of_leading_column,
    paragraph,
    protected_fault_note,
    protected_gap_note,
    what_it_explains,
    where_else,
)
from report_gen.report.sections.causes.stories import Teller, is_on_protected
from report_gen.report.sections.regression import charts
from report_gen.report.sections.regression.amounts import amount
from report_gen.report.sections.regression.sentences import in_brief, mend, told, told_of, why
from report_gen.report.sections.weak_spots import spot_size
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.causes import Cause


def _blocks(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block]:
    blocks = (_fault if cause.nature == "fault" else _gaps)(view, cause, findings)
    return [block for block in blocks if block]


def _fault(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    lead, *symptoms = findings
    drawn = [charts.cause_chart(view, cause, lead)]
    if lead.code == BIAS_GAP and not cause.group:
        drawn = [charts.levels_chart(view, 170)]
    elif lead.code == BIAS_GAP and not lead.at and cause == view.audit.causes[0]:
        drawn.append(charts.bands_chart(view, cause))
    others = [finding for finding in symptoms if finding.group]
    return [
        lead_paragraph(view, TELLER, cause, lead),
        *drawn,
        Text(" ".join(filter(None, _meaning(view, cause, lead)))),
        *what_it_explains(view, TELLER, lead, others),
    ]


def _meaning(view: View, cause: Cause, lead: Finding) -> list[str]:
    w = view.words
    if lead.metric == "coverage":
        return [w.say("The promise is that of --coverage. Set it to what the intervals claim.")]
    said = [_in_total(view, cause, lead), _aims_at_the_middle(view, cause)]
    if is_on_protected(view, cause):
        return [*said, protected_fault_note(view)]
    if not cause.group:
        return [*said, w.say("The fault is in the estimates as a whole, not in any one group's.")]
    return [*said, w.say("These errors lean one way, so they add up and do not cancel out.")]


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


def _gaps(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    """The section of a cause that is no fault, told through its leading finding's column."""
    w, lead = view.words, findings[0]
    own, elsewhere = of_leading_column(findings)
    drawn = charts.cause_chart(view, cause, lead)
    if lead.metric == "coverage":
        text = w.say("No fault in the estimates was found to explain this.")
    else:
        text = w.say(
            "The size of the amounts is allowed for, and no fault in the estimates was found to "
            "explain this: the model knows less here. Only better information about these {cases} "
            "would help."
        )
        if len(lead.group) == 1 and lead.code != WEAK_SPOT:
            drawn = charts.column_chart(view, *lead.group)
    if lead.code == WEAK_SPOT:
        text = f"{spot_size(view, lead)} {text}"
    if cause.protected:
        text += " " + protected_gap_note(view)
    return [
        *(paragraph(view, TELLER, finding) for finding in own),
        drawn,
        Text(text),
        *where_else(view, TELLER, elsewhere),
    ]


TELLER = Teller(told, told_of, in_brief, why, mend, charts.cause_chart, _blocks)
