"""A story and a section for each cause that this period's cases show, for any kind of outcome."""

from collections.abc import Sequence
from dataclasses import replace

from report_gen.declarations import CHECKS
from report_gen.declarations.causes import EXPLAINED_QUESTIONS
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.blocks import Block, Heading, Part, Section, Text
from report_gen.report.sections.causes.stories import Teller, is_on_protected, story_of
from report_gen.report.sections.causes.told import few_warning
from report_gen.report.sections.refits.stability import held_sentence
from report_gen.report.sections.weak_spots import spot_of, spot_size
from report_gen.report.skill import is_too_good, is_useless
from report_gen.report.view import View
from report_gen.report.words.language import capitalised
from report_gen.results import Finding
from report_gen.results.findings import check_key, is_over_months
from report_gen.results.questions.causes import Cause

MOST_PARAGRAPHS = 5
_MOST_SECTIONS = 6
_MOST_NAMES = 8
_FURTHER = "further-causes"


def cause_pages(view: View, teller: Teller) -> Part:
    part, is_moot = Part(), is_useless(view) or is_too_good(view)
    further: list[Block] = []
    for cause in view.audit.causes:
        every = view.findings_of(cause)
        findings = [finding for finding in every if _is_told_here(teller, finding)]
        if every[0] not in findings[:1]:
            continue
        has_room = len(part.sections) < _MOST_SECTIONS
        key = f"cause-{len(part.sections) + 1}" if has_room else _FURTHER
        story = replace(story_of(view, teller, cause, findings, key), findings=every)
        if is_moot:  # its gaps are only counted
            story = replace(story, link="checks")
        elif has_room:
            part.sections.append(_section(view, teller, key, cause, findings))
        else:
            further.append(Text(story.text, story.lead, style="flagged"))
        part.stories.append(story)
    if further:
        w = view.words
        heading = w.say_n("{n} further cause", "{n} further causes", len(further))
        part.sections.append(
            Section(_FURTHER, w.say("What else was found?"), heading, further, True)
        )
    return part


def protected_part(view: View) -> Part:
    """Which columns are taken to be protected, and those of them that are not group columns."""
    w, columns = view.words, view.audit.protected
    method = w.say(
        "Taken to be about who people are: {columns}. A gap there leads the report, and no "
        "remedy that goes by such a column is proposed. --protected and --not-protected "
        "change the list.",
        columns=w.listed([view.column(column) for column in columns]),
    )
    unaudited = [view.column(column) for column in columns if column not in view.columns]
    limit = w.say(
        "Whether errors differ by {columns}: not audited.",
        columns=w.listed(unaudited, 3, either=True),
    )
    return Part(
        method=[Text(method, w.say("Protected columns."))] if columns else [],
        limits=[limit] if unaudited else [],
    )


def _is_told_here(teller: Teller, finding: Finding) -> bool:
    if teller.codes is not None and finding.code not in teller.codes:
        return False
    return CHECKS[finding.code].question in EXPLAINED_QUESTIONS and not is_over_months(finding)


def _section(
    view: View, teller: Teller, key: str, cause: Cause, findings: Sequence[Finding]
) -> Section:
    w = view.words
    question = {
        "fault": w.say("What is wrong?"),
        "limit": w.say("Where does it know less?"),
    }.get(cause.nature) or w.say("Who bears the mistakes?")
    blocks = (_fault if cause.nature == "fault" else _gaps)(view, teller, cause, findings)
    heading = teller.told_of(view, cause, findings[0]).headline.removesuffix(".")
    return Section(key, question, heading, list(filter(None, blocks)), has_findings=True)


def _fault(
    view: View, teller: Teller, cause: Cause, findings: Sequence[Finding]
) -> list[Block | None]:
    lead = findings[0]
    notes = _size(view, lead), _after_retraining(view, lead)
    opening = flagged_text(*teller.told_of(view, cause, lead)[1:], *notes)
    return [opening, *teller.fault(view, cause, findings)]


def _gaps(
    view: View, teller: Teller, cause: Cause, findings: Sequence[Finding]
) -> list[Block | None]:
    """The section of a cause that is no fault, told through its leading finding's column."""
    w, lead = view.words, findings[0]
    own = [f for f in findings if f.group.keys() == lead.group.keys()][:MOST_PARAGRAPHS]
    standing = teller.standing(view, cause, lead)
    if cause.protected:
        standing += " " + w.say(
            "That does not make the gap acceptable: it falls on people by who they are, and the "
            "law may bear on it."
        )
    blocks: list[Block | None] = [paragraph(view, teller, finding) for finding in own]
    blocks += [*teller.gap(view, cause, own), Text(standing)]
    if elsewhere := [finding for finding in findings if finding not in own]:
        blocks += [Heading(w.say("Where else it shows")), *_listed(view, teller, elsewhere)]
    return blocks


def meaning(view: View, cause: Cause, *sentences: str) -> Text | None:
    """What a fault means, and whether it lies in a protected column or in all the cases."""
    w, scope = view.words, ""
    if is_on_protected(view, cause):
        scope = w.say(
            "The column is about who people are, so no correction by it is proposed: the model "
            "itself needs mending."
        )
    elif not cause.group:
        scope = w.say("This fault is in the scores as a whole, not in any one group's.")
    return Text(text) if (text := " ".join(filter(None, [*sentences, scope]))) else None


def what_it_explains(
    view: View, teller: Teller, lead: Finding, symptoms: Sequence[Finding]
) -> list[Block]:
    """The list of a fault's symptoms. A gap on a protected column gets its own paragraph."""
    w = view.words
    if not symptoms:
        return []
    text = w.say_n(
        "One more flagged gap is a symptom of this fault, and needs no fix of its own.",
        "{n} more flagged gaps are symptoms of this fault, and need no fix of their own.",
        len(symptoms),
    )
    on_people = [f for f in symptoms if is_on_protected(view, f) and f.code != lead.code]
    return [
        Heading(w.say("What it explains")),
        Text(text),
        *(paragraph(view, teller, finding) for finding in on_people[:MOST_PARAGRAPHS]),
        *_listed(view, teller, symptoms),
    ]


def paragraph(view: View, teller: Teller, finding: Finding) -> Text:
    notes = _in_cases(view, finding), _size(view, finding), held_sentence(view, finding)
    return flagged_text(*teller.told(view, finding)[1:], *notes)


def _size(view: View, finding: Finding) -> str:
    return (spot_size if finding.code == WEAK_SPOT else few_warning)(view, finding)


def _in_cases(view: View, finding: Finding) -> str:
    w, gap = view.words, finding.gap
    if gap is None or view.settings.weight:
        return ""
    counts = {"hits": w.number(gap.value * gap.n), "total": w.number(gap.n)}
    return {
        "recall-gap": w.say("It found {hits} of {total}.", **counts),
        "false-positive-gap": w.say("It said yes to {hits} of {total}.", **counts),
    }.get(finding.code, "")


def flagged_text(lead: str, *sentences: str) -> Text:
    return Text(" ".join(filter(None, sentences)), lead, style="flagged")


def _after_retraining(view: View, lead: Finding) -> str:
    """A sentence on whether the fault survives retraining.

    That a retrained model lacks the fault is a remedy, not a doubt about the fault.
    """
    repeats = view.audit.model.repeats if view.audit.model else ()
    if any(check_key(r) == check_key(lead) and r.splits and not r.held for r in repeats):
        return view.words.say("The gap goes when the model is retrained with these {cases}.")
    return held_sentence(view, lead)


def _listed(view: View, teller: Teller, findings: Sequence[Finding]) -> list[Text]:
    """A line for each kind of gap, with the groups that show it."""
    names: dict[str, dict[str, None]] = {}
    for f in sorted(findings, key=lambda f: (len(f.group), -(f.cases_harmed or 0))):
        name = view.spot_name(spot_of(view, f)) if f.code == WEAK_SPOT else view.full_name(f.group)
        names.setdefault(teller.brief(view, f), {})[name] = None
    return [
        Text(
            f"{view.words.listed(list(own), _MOST_NAMES)}.", f"{capitalised(brief)}:", style="item"
        )
        for brief, own in names.items()
    ]
