"""A story and a section for each cause of a yes/no model that this period's cases show."""

from collections.abc import Sequence

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.declarations.causes import SAME_SCORE
from report_gen.report.blocks import Block, Part, Text
from report_gen.report.sections.calibration.score_bins import bins_chart
from report_gen.report.sections.causes import charts
from report_gen.report.sections.causes.pages import (
    cause_pages,
    flagged_text,
    lead_paragraph,
    of_leading_column,
    protected_fault_note,
    protected_gap_note,
    what_it_explains,
    where_else,
)
from report_gen.report.sections.causes.sentences import CODES, few_warning, in_brief, told
from report_gen.report.sections.causes.stories import Teller, is_on_protected, mend, told_of, why
from report_gen.report.sections.groups.explanations import one_cut_off
from report_gen.report.sections.groups.section import column_chart
from report_gen.report.sections.refits.stability import held_sentence
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.causes import Cause


def causes_part(view: View) -> Part:
    part = Part(method=_protected_note(view), limits=_unaudited(view))
    if view.audit.scoring.task != "binary" or not view.audit.data.has_outcomes:
        return part
    told_here = cause_pages(view, TELLER)
    part.sections, part.stories = told_here.sections, told_here.stories
    if view.audit.scoring.kind != "decision":
        part.method.insert(0, _method(view))
    part.glossary = _glossary(view) if part.stories else []
    return part


def _fault(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block]:
    w, (lead, *symptoms) = view.words, findings
    blocks: list[Block | None] = [lead_paragraph(view, TELLER, cause, lead)]
    own = [f for f in symptoms if f.group == cause.group and f.code == lead.code]
    for other in (finding for finding in own if "bin" not in finding.at and cause.bands):
        blocks.append(flagged_text(*told(view, other, cause.bands)[1:]))
    if not cause.group:
        blocks.append(bins_chart(view, height=170))
    elif cause.bands:
        level = next((f for f in (lead, *own) if not f.at), None)
        blocks += [charts.groups_chart(view, level)] if level else []
        is_first = cause == next(c for c in view.audit.causes if c.nature == "fault")
        blocks += [charts.bands_chart(view, cause)] if is_first or own or not level else []
    else:
        blocks.append(charts.cause_chart(view, cause, lead))
    blocks.append(Text(_meaning(view, cause, lead)))
    mirrors = [finding for finding in symptoms if _is_mirror(view, cause, finding)]
    if mirrors:
        text = w.say(
            "The flag on {name} is the same gap, seen from the other side.",
            name=view.name(mirrors[0].group),
        )
        blocks.append(Text(text))
    others = [finding for finding in symptoms if finding not in (*own, *mirrors)]
    blocks += what_it_explains(view, TELLER, lead, others)
    return list(filter(None, blocks))


def _is_mirror(view: View, cause: Cause, finding: Finding) -> bool:
    is_beside = finding.group.keys() == cause.group.keys() and finding.group != cause.group
    return is_beside and finding.code == SAME_SCORE and len(view.groups(*cause.group)) == 2


def _meaning(view: View, cause: Cause, lead: Finding) -> str:
    w = view.words
    if cause.direction == "ranking":
        return w.say(
            "Scores that differ this much should separate the outcomes better. Rely less on them "
            "here, and find out what the model misses."
        )
    if lead.code == SAME_SCORE:
        text = w.say(
            "A score should mean the same in every group. Each ring shows how common {positives} "
            "are among the other {cases} with the same scores."
        )
    else:
        text = w.say("Do not read these scores as probabilities until they are corrected.")
    if is_on_protected(view, cause):
        text += " " + protected_fault_note(view)
    elif not cause.group:
        text += " " + w.say("The fault is in the scores as a whole, not in any one group's.")
    return text


def _gaps(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block]:
    """The section of a cause that is no fault, told through its leading finding's column."""
    lead = findings[0]
    own, elsewhere = of_leading_column(findings)
    blocks: list[Block | None] = [*_paragraphs(view, own)]
    if lead.code != COVERAGE_GAP:
        is_single = len(lead.group) == 1
        blocks.append(
            column_chart(view, *lead.group) if is_single else charts.groups_chart(view, lead)
        )
    if cause.nature == "trade-off":
        blocks += one_cut_off(view, own)
    blocks.append(Text(_standing(view, cause, lead)))
    blocks += where_else(view, TELLER, elsewhere)
    return list(filter(None, blocks))


def _standing(view: View, cause: Cause, lead: Finding) -> str:
    """What kind of gap it is, and what that does and does not settle."""
    w = view.words
    if cause.nature == "limit":
        text = w.say(
            "No fault in the scores was found to explain this: the model knows less here. Only "
            "better information about these {cases} would help."
        )
    elif cause.nature == "unexplained":
        text = why(view, cause, lead)
    elif lead.code == COVERAGE_GAP:
        text = w.say(
            "One bar serves all groups, and falls short where outcomes are harder to call. No "
            "fault in the scores was found to explain this."
        )
    else:
        text = w.say(
            "No fault in the scores was found to explain this. Even right scores make uneven "
            "errors under one cut-off."
        )
    if cause.protected:
        text += " " + protected_gap_note(view)
    return text


def _paragraphs(view: View, findings: Sequence[Finding]) -> list[Text]:
    return [
        flagged_text(
            *told(view, finding)[1:],
            _in_cases(view, finding),
            few_warning(view, finding),
            held_sentence(view, finding),
        )
        for finding in findings
    ]


def _in_cases(view: View, finding: Finding) -> str:
    w, gap = view.words, finding.gap
    if gap is None or view.settings.weight:
        return ""
    counts = {"hits": w.number(gap.value * gap.n), "total": w.number(gap.n)}
    return {
        "recall-gap": w.say("It found {hits} of {total}.", **counts),
        "false-positive-gap": w.say("It said yes to {hits} of {total}.", **counts),
    }.get(finding.code, "")


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "Faults are sought one at a time, by score tests of each group's level and slope on the "
        "log-odds. The strongest is fitted, and the rest are tested again. Scores that are not "
        "probabilities are held against a smooth curve of the outcome on the score. A gap belongs "
        "to a fault when correcting that fault, at today's number of yeses, closes over half of it."
    )
    return Text(text, w.say("Causes."))


def _glossary(view: View) -> list[Text]:
    w = view.words
    text = w.say(
        "A fault: the scores are wrong about some {cases}, and can be mended. A limit: they are "
        "honest, but know less there. A trade-off: one cut-off lands unevenly on groups that "
        "differ."
    )
    return [Text(text, w.say("Fault, limit, trade-off."))]


def _protected_note(view: View) -> list[Text]:
    w, columns = view.words, view.audit.protected
    text = w.say(
        "Taken to be about who people are: {columns}. A gap there leads the report, and no "
        "remedy that goes by such a column is proposed. --protected and --not-protected "
        "change the list.",
        columns=w.listed([view.column(column) for column in columns]),
    )
    return [Text(text, w.say("Protected columns."))] if columns else []


def _unaudited(view: View) -> list[str]:
    """A limit for the protected features and searched columns that are not group columns."""
    w = view.words
    columns = [view.column(c) for c in view.audit.protected if c not in view.columns]
    text = w.say(
        "Whether errors differ by {columns}: not audited.",
        columns=w.listed(columns, 3, either=True),
    )
    return [text] if columns else []


def _blocks(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block]:
    return (_fault if cause.nature == "fault" else _gaps)(view, cause, findings)


TELLER = Teller(told, told_of, in_brief, why, mend, charts.cause_chart, _blocks, CODES)
