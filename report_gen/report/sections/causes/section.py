"""A story and a section for each cause of a yes/no model that this period's cases show."""

from collections.abc import Sequence
from dataclasses import replace

from report_gen.declarations import CHECKS
from report_gen.declarations.causes import SAME_SCORE
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.blocks import Block, Heading, Part, Section, Text
from report_gen.report.sections.calibration.score_bins import bins_chart
from report_gen.report.sections.causes import charts
from report_gen.report.sections.causes.sentences import few_warning, in_brief, told
from report_gen.report.sections.causes.stories import is_on_protected, story_of, told_of, why
from report_gen.report.sections.groups.explanations import one_cut_off
from report_gen.report.sections.groups.section import column_chart
from report_gen.report.sections.refits.stability import held_sentence
from report_gen.report.sections.weak_spots import spot_name, spot_of, spot_size
from report_gen.report.skill import is_useless
from report_gen.report.view import View
from report_gen.report.words.language import capitalised
from report_gen.results import Finding
from report_gen.results.causes import Cause
from report_gen.results.findings import check_key, is_over_months

_QUESTIONS = ("groups", "calibration", "abstention", "weak_spots")
_MOST_SECTIONS = 6
_MOST_PARAGRAPHS = 5
_MOST_NAMES = 8
_FURTHER = "further-causes"


def causes_part(view: View) -> Part:
    part = Part(method=_protected_note(view), limits=_unaudited(view))
    if view.audit.scoring.task != "binary" or not view.audit.data.has_outcomes:
        return part
    flagged = {check_key(finding): finding for finding in view.flagged}
    further: list[Block] = []
    for cause in view.audit.causes:
        every = [flagged[check_key(key)] for key in cause.explains]
        if not _is_told_here(every[0]):
            continue
        findings = list(filter(_is_told_here, every))
        has_room = len(part.sections) < _MOST_SECTIONS
        key = f"cause-{len(part.sections) + 1}" if has_room else _FURTHER
        story = replace(story_of(view, cause, findings, key), findings=every)
        if is_useless(view):  # its gaps are moot, and only counted
            story = replace(story, link="checks")
        elif has_room:
            part.sections.append(_section(view, key, cause, findings))
        else:
            further.append(Text(story.text, story.lead, style="flagged"))
        part.stories.append(story)
    if further:
        w = view.words
        heading = w.say_n("{n} further cause", "{n} further causes", len(further))
        part.sections.append(
            Section(_FURTHER, w.say("What else was found?"), heading, further, True)
        )
    if view.audit.scoring.kind != "decision":
        part.method.insert(0, _method(view))
    part.glossary = _glossary(view) if part.stories else []
    return part


def _is_told_here(finding: Finding) -> bool:
    return CHECKS[finding.code].question in _QUESTIONS and not is_over_months(finding)


def _section(view: View, key: str, cause: Cause, findings: Sequence[Finding]) -> Section:
    w = view.words
    question = {
        "fault": w.say("What is wrong?"),
        "limit": w.say("Where does it know less?"),
    }.get(cause.nature) or w.say("Who bears the mistakes?")
    blocks = (_fault if cause.nature == "fault" else _gaps)(view, cause, findings)
    heading = told_of(view, cause, findings[0]).headline.removesuffix(".")
    return Section(key, question, heading, blocks, has_findings=True)


def _fault(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block]:
    w, (lead, *symptoms) = view.words, findings
    _, bold, evidence = told_of(view, cause, lead)
    size = spot_size(view, lead) if lead.code == WEAK_SPOT else few_warning(view, lead)
    blocks: list[Block | None] = [_flagged(bold, evidence, size, _after_retraining(view, lead))]
    own = [f for f in symptoms if f.group == cause.group and f.code == lead.code]
    for other in (finding for finding in own if "bin" not in finding.at and cause.bands):
        blocks.append(_flagged(*told(view, other, cause.bands)[1:]))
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
    if others := [finding for finding in symptoms if finding not in (*own, *mirrors)]:
        text = w.say_n(
            "One more flagged gap is a symptom of this fault, and needs no fix of its own.",
            "{n} more flagged gaps are symptoms of this fault, and need no fix of their own.",
            len(others),
        )
        on_people = [f for f in others if is_on_protected(view, f) and f.code != lead.code]
        blocks += [Heading(w.say("What it explains")), Text(text)]
        blocks += [*_paragraphs(view, on_people[:_MOST_PARAGRAPHS]), *_listed(view, others)]
    return list(filter(None, blocks))


def _is_mirror(view: View, cause: Cause, finding: Finding) -> bool:
    is_beside = finding.group.keys() == cause.group.keys() and finding.group != cause.group
    return is_beside and finding.code == SAME_SCORE and len(view.groups(*cause.group)) == 2


def _after_retraining(view: View, lead: Finding) -> str:
    """That a retrained model lacks the fault is a remedy, not a doubt about the fault."""
    repeats = view.audit.model.repeats if view.audit.model else ()
    if any(check_key(r) == check_key(lead) and r.splits and not r.held for r in repeats):
        return view.words.say("It goes when the model is retrained with these {cases}.")
    return held_sentence(view, lead)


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
        text += " " + w.say(
            "The column is about who people are, so no correction by it is proposed: the model "
            "itself needs mending."
        )
    elif not cause.group:
        text += " " + w.say("The fault is in the scores as a whole, not in any one group's.")
    return text


def _gaps(view: View, cause: Cause, findings: Sequence[Finding]) -> list[Block]:
    """Told through the leading finding's column. The other columns show the same thing again."""
    w, lead = view.words, findings[0]
    own = [f for f in findings if f.group.keys() == lead.group.keys()][:_MOST_PARAGRAPHS]
    blocks: list[Block | None] = [*_paragraphs(view, own)]
    if lead.code != "coverage-gap":
        is_single = len(lead.group) == 1
        blocks.append(
            column_chart(view, *lead.group) if is_single else charts.groups_chart(view, lead)
        )
    if cause.nature == "trade-off":
        blocks += one_cut_off(view, own)
    blocks.append(Text(_standing(view, cause, lead)))
    if others := [finding for finding in findings if finding not in own]:
        blocks += [Heading(w.say("Where else it shows")), *_listed(view, others)]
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
    elif lead.code == "coverage-gap":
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
        text += " " + w.say(
            "That does not make the gap acceptable: it falls on people by who they are, and the "
            "law may bear on it."
        )
    return text


def _paragraphs(view: View, findings: Sequence[Finding]) -> list[Text]:
    return [
        _flagged(
            *told(view, finding)[1:],
            _in_cases(view, finding),
            few_warning(view, finding),
            held_sentence(view, finding),
        )
        for finding in findings
    ]


def _flagged(lead: str, *sentences: str) -> Text:
    return Text(" ".join(filter(None, sentences)), lead, style="flagged")


def _in_cases(view: View, finding: Finding) -> str:
    w, gap = view.words, finding.gap
    if gap is None or view.settings.weight:
        return ""
    counts = {"hits": w.number(gap.value * gap.n), "total": w.number(gap.n)}
    return {
        "recall-gap": w.say("It found {hits} of {total}.", **counts),
        "false-positive-gap": w.say("It said yes to {hits} of {total}.", **counts),
    }.get(finding.code, "")


def _listed(view: View, findings: Sequence[Finding]) -> list[Text]:
    """A line for each kind of gap, with the groups that show it."""
    names: dict[str, dict[str, None]] = {}
    for f in sorted(findings, key=lambda f: (len(f.group), -(f.cases_harmed or 0))):
        name = spot_name(view, spot_of(view, f)) if f.code == WEAK_SPOT else view.full_name(f.group)
        names.setdefault(in_brief(view, f), {})[name] = None
    return [
        Text(
            f"{view.words.listed(list(own), _MOST_NAMES)}.", f"{capitalised(brief)}:", style="item"
        )
        for brief, own in names.items()
    ]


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
        "cut-off or correction by such a column is proposed. --protected and --not-protected "
        "change the list.",
        columns=w.listed([view.column(column) for column in columns]),
    )
    return [Text(text, w.say("Protected columns."))] if columns else []


def _unaudited(view: View) -> list[str]:
    """A protected input or searched column that is no group column could hide a gap."""
    w = view.words
    columns = [view.column(c) for c in view.audit.protected if c not in view.columns]
    text = w.say(
        "Whether errors differ by {columns}: not audited.",
        columns=w.listed(columns, 3, either=True),
    )
    return [text] if columns else []
