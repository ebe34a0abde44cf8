"""For the approver: every check, further figures, the rows, the method and the record."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from report_gen.declarations import CHECKS, METRICS
from report_gen.report.blocks import Block, Cell, Heading, Part, Section, Table, Text, printed
from report_gen.report.front.page import Front
from report_gen.report.front.stories import accepted_until, all_stories
from report_gen.report.sections.appendix.method import method, record
from report_gen.report.sections.sample import row_account
from report_gen.report.skill import is_useless, skill
from report_gen.report.tables import name_cell, rest_note
from report_gen.report.view import MOST_APPENDIX_ROWS, View
from report_gen.report.words.vocabulary import check_name, reason_name, status_name
from report_gen.results import Finding, Group, Status
from report_gen.results.findings import is_over_months

_STATUSES: tuple[Status, ...] = get_args(Status)


def appendix_sections(view: View, parts: Sequence[Part], front: Front) -> list[Section]:
    w, appendix = view.words, view.words.say("Appendix")
    practice = [p.overview.in_practice for p in parts if p.overview and p.overview.in_practice]
    checks: list[Block] = [*_against_chance(view), *(practice[:1] if not front.in_practice else [])]
    on_page_one = " ".join(map(printed, (*front.attention, *front.lines)))
    checks += [
        Text(accepted_until(view, story), story.lead, story.link, "flagged")
        for story in all_stories(view, parts)
        if story.lead not in on_page_one or view.waived_until(story.findings)
    ]
    checks += [_tally(view), *_matrix(view)] if view.audit.findings else []
    moved = [section for part in parts for section in appended(part)]
    closing: dict[str, tuple[str, Sequence[Block]]] = {
        "data": (w.say("What was read, merged and left out"), row_account(view)),
        "method": (w.say("Method"), [*(t for p in parts for t in p.method), *method(view)]),
        "glossary": (w.say("Glossary"), [text for part in parts for text in part.glossary]),
        "record": (w.say("What was audited, exactly"), [record(view)]),
    }
    sections = [
        Section("checks", appendix, w.say("Every check and its outcome"), checks),
        *(replace(section, question=appendix, new_page=False) for section in moved),
        *(Section(key, appendix, heading, [*blocks]) for key, (heading, blocks) in closing.items()),
    ]
    return [section for section in sections if section.blocks]


def appended(part: Part) -> list[Section]:
    return [*(section for section in part.sections if section.quiet), *part.appendix]


def _against_chance(view: View) -> list[Text]:
    w = view.words
    if not view.audit.data.has_outcomes:
        return []
    answer = {
        "reversed": w.say("No, it is worse."),
        "none": w.say("Not measurably."),
        "unproven": w.say("There are too few {cases} to tell."),
        "weak": w.say("Yes, by a little."),
        "sound": w.say("Yes."),
    }[skill(view)]
    return [Text(answer, w.say("Is the model better than a blind guess?"))]


def _tally(view: View) -> Table:
    w = view.words
    counts = Counter((finding.code, finding.status) for finding in view.audit.findings)
    statuses = [status for status in _STATUSES if any(key[1] == status for key in counts)]
    rows = [
        [
            Cell(check_name(w, code), after=code),
            *(
                Cell(w.number(n), style="flagged" if n and status == "flagged" else "plain")
                for status in statuses
                for n in [counts[code, status]]
            ),
        ]
        for code in dict.fromkeys(code for code, _ in counts)
    ]
    head = [Cell(w.say("Check")), *(Cell(status_name(w, status)) for status in statuses)]
    note = w.say(
        "Flagged: too large to be chance, and large enough to matter. Clear: any gap is less than "
        "twice the size that matters. Cannot tell: neither. The counts include combinations."
    )
    return Table(head, rows, (46,), note=note)


def _matrix(view: View) -> list[Block]:
    """Each group's outcome in each check that compares it with the others."""
    w, every = view.words, view.single_groups
    groups = view.shown(
        (g for g in view.informative_groups if any(f.gap for f in view.findings(g))),
        MOST_APPENDIX_ROWS,
    )
    tested = {f.code for group in groups for f in view.findings(group) if f.gap and not f.at}
    codes = [code for code, check in CHECKS.items() if code in tested and check.nature != "change"]
    if not codes or is_useless(view):
        return []
    answers = [(group, [_answer(view, code, group) for code in codes]) for group in groups]
    clear = [group for group, own in answers if all(f and f.status == "clear" for f in own)]
    rows = [
        [name_cell(view, group), *(_outcome(view, finding) for finding in own)]
        for group, own in answers
        if group not in clear
    ]
    blocks: list[Block] = [Heading(w.say("Group by group"))]
    if rows:
        head = [Cell(""), *(Cell(check_name(w, code)) for code in codes)]
        legend = _legend(view, [finding for _, own in answers for finding in own if finding])
        blocks.append(Table(head, rows, (28,), words=True, note=legend))
    if clear:
        names = w.listed([view.full_name(group) for group in clear])
        blocks.append(Text(f"{names}.", w.say("Clear in every comparison of groups:")))
    rest = rest_note(view, len(groups), len(every))
    return [*blocks, Text(rest, style="note")] if rest else blocks


def _legend(view: View, findings: Sequence[Finding]) -> str:
    w, units = view.words, {METRICS[f.metric].unit for f in findings if f.could_hide}
    said = [
        w.say("“Up to”: the check cannot tell, and a gap so large could be hiding.") * bool(units),
        w.say("Rates are in 100.") * bool(units & {"share", "points"}),
        w.say("A bias is in the outcome's units.") * ("amount" in units),
    ]
    return " ".join(filter(None, said))


def _answer(view: View, code: str, group: Group) -> Finding | None:
    """A fault in one class, or in the slope, counts for its group."""
    own = (f for f in view.findings(group) if f.code == code and not is_over_months(f))
    return next((f for f in own if f.status == "flagged"), view.finding(code, group))


def _outcome(view: View, finding: Finding | None) -> Cell:
    w = view.words
    if finding is None:
        return Cell("–", style="muted")
    if finding.reason:
        return Cell(reason_name(w, finding.reason), style="muted")
    if finding.could_hide is not None:
        unit, hidden = METRICS[finding.metric].unit, finding.could_hide
        size = w.share(hidden) if unit in ("share", "points") else w.score(hidden, 2)
        size = w.percent(round(hidden, 2)) if finding.metric == "scaled_error" else size
        return Cell(w.say("up to {n}", n=size), style="muted")
    flagged = finding.status == "flagged"
    return Cell(status_name(w, finding.status), style="flagged" if flagged else "plain")
