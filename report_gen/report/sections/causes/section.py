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
    meaning,
    what_it_explains,
)
from report_gen.report.sections.causes.sentences import CODES, in_brief, told, told_of, why
from report_gen.report.sections.causes.stories import Teller
from report_gen.report.sections.groups.explanations import one_cut_off
from report_gen.report.sections.groups.section import column_chart
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.causes import Cause


def causes_part(view: View) -> Part:
    part = cause_pages(view, _TELLER)
    part.method = [_method(view)] * (view.audit.scoring.kind != "decision")
    part.glossary = _glossary(view) if part.stories else []
    return part


def _fault(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    w, (lead, *symptoms) = view.words, findings
    blocks: list[Block | None] = []
    own = [f for f in symptoms if f.group == cause.group and f.code == lead.code]
    for other in (finding for finding in own if "bin" not in finding.at and cause.bands):
        blocks.append(flagged_text(*told(view, other, cause.bands)[1:]))
    if not cause.group:
        blocks.append(bins_chart(view, height=170))
    elif cause.bands:
        level = next((f for f in (lead, *own) if not f.at), None)
        blocks += [charts.groups_chart(view, level)] if level else []
        is_first = cause == view.faults[0]
        blocks += [charts.bands_chart(view, cause)] if is_first or own or not level else []
    else:
        blocks.append(charts.cause_chart(view, cause, lead))
    blocks.append(meaning(view, cause, _meaning(view, cause, lead)))
    mirrors = [finding for finding in symptoms if _is_mirror(view, cause, finding)]
    if mirrors:
        text = w.say(
            "The flag on {name} is the same gap, seen from the other side.",
            name=view.name(mirrors[0].group),
        )
        blocks.append(Text(text))
    others = [finding for finding in symptoms if finding not in (*own, *mirrors)]
    return [*blocks, *what_it_explains(view, _TELLER, lead, others)]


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
        return w.say(
            "A score should mean the same in every group. Each ring shows how common {positives} "
            "are among the other {cases} with the same scores."
        )
    return w.say("Do not read these scores as probabilities until they are corrected.")


def _gap(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block | None]:
    lead, blocks = findings[0], list[Block | None]()
    if lead.code != COVERAGE_GAP:
        is_single = len(lead.group) == 1
        blocks.append(
            column_chart(view, *lead.group) if is_single else charts.groups_chart(view, lead)
        )
    if cause.nature == "trade-off":
        is_first = cause == next(c for c in view.audit.causes if c.nature == "trade-off")
        blocks += one_cut_off(view, findings, in_full=is_first)
    return blocks


def _standing(view: View, cause: Cause, lead: Finding) -> str:
    w = view.words
    if cause.nature == "limit":
        return w.say(
            "No fault in the scores was found to explain this: the model knows less here. Only "
            "better information about these {cases} would help."
        )
    if cause.nature == "unexplained":
        return why(view, cause, lead)
    if lead.code == COVERAGE_GAP:
        return w.say(
            "One bar serves all groups, and falls short where outcomes are harder to call. No "
            "fault in the scores was found to explain this."
        )
    return w.say(
        "No fault in the scores was found to explain this. Even right scores make uneven "
        "errors under one cut-off."
    )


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


_TELLER = Teller(told, told_of, in_brief, why, charts.cause_chart, _fault, _gap, _standing, CODES)
