"""Causes and findings from period to period: new, continuing, or gone."""

from report_gen.report.blocks import Block, Cell, Heading, Table, Text
from report_gen.report.sections.history.periods import units
from report_gen.report.sections.history.stories import since
from report_gen.report.view import MOST_ROWS, View
from report_gen.report.words.vocabulary import check_name, nature_name, reason_name
from report_gen.results.figures import group_key
from report_gen.results.questions.history import Followed, History


def _gone(past: History) -> list[Followed]:
    """What was flagged and is not now, those that may still be there first."""
    standing = {
        (f.code, group_key(f.group)) for f in past.followed if f.change in ("new", "continuing")
    }
    found = {
        (f.code, group_key(f.group)): f
        for f in past.followed
        if (f.code, group_key(f.group)) not in standing
    }
    return sorted(found.values(), key=lambda f: (f.change == "resolved", len(f.group)))


def followed_table(view: View, past: History) -> list[Block]:
    """One row for each cause that stands, and one for each finding that has gone."""
    w, rows, notes = view.words, [], []
    for cause in view.audit.causes:
        if first := since(past, cause):
            what = Cell(check_name(w, cause.code), after=nature_name(w, cause.nature))
            rows.append([Cell(view.full_name(cause.group)), what, _standing(view, past, first)])
    if any(since(past, cause) == view.audit.data.period for cause in view.audit.causes):
        notes.append(
            w.say("New: not flagged before, or not since it was resolved. The gap may be older.")
        )
    for finding in (past_findings := _gone(past)):
        last = w.say("last flagged in {month}", month=w.month(finding.last_seen))
        state = (
            w.say("resolved")
            if finding.change == "resolved"
            else w.say("too early to call it fixed")
        )
        name, check = view.full_name(finding.group), check_name(w, finding.code)
        rows.append([Cell(name), Cell(check), Cell(state, after=last)])
    if any(finding.change == "resolved" for finding in past_findings):
        notes.append(
            w.say("Resolved: this {period} shows that the gap is now small.", **units(view))
        )
    if len(rows) > MOST_ROWS:
        notes.append(w.say("All {n} are in audit.json.", n=w.number(len(rows))))
    head = [Cell(""), Cell(w.say("Finding")), Cell(w.say("Now"))]
    table = Table(head, rows[:MOST_ROWS], (26, 32), words=True, note=" ".join(notes))
    return [Heading(w.say("What is new, and what has gone")), table] if rows else []


def dropped_paragraph(view: View, past: History) -> list[Text]:
    w, by_column = view.words, dict[tuple[str | None, str], list[str]]()
    for check in past.dropped:
        name = w.say("Approval rules") if check.code == "approval" else check_name(w, check.code)
        by_column.setdefault((check.column, check.reason), []).append(f"“{name}”")
    sentences = [
        w.say(
            "{scope} ({reason}): {checks}.",
            scope=view.column(column) if column else w.say("All {cases}"),
            reason=w.say("no longer audited")
            if reason == "not-audited"
            else reason_name(w, reason),
            checks=w.listed(names, 3),
        )
        for (column, reason), names in list(by_column.items())[:MOST_ROWS]
    ]
    lead = w.say("Checked last time, but not now.")
    return [Text(" ".join(sentences), lead, style="warning")] if sentences else []


def _standing(view: View, past: History, first: str) -> Cell:
    w = view.words
    if first == view.audit.data.period:
        return Cell(w.say("new"), style="flagged")
    after = (
        w.say("since {month} or earlier", month=w.month(first))
        if first == past.earlier[0].period
        else w.say("since {month}", month=w.month(first))
    )
    return Cell(w.say("continuing"), after=after, style="flagged")
