"""What changed since the earlier months?"""

from collections import Counter
from collections.abc import Sequence

from report_gen.declarations.history import DROP
from report_gen.report.blocks import Block, Cell, Heading, Part, Section, Table, Text
from report_gen.report.sections.history.alarms import (
    alarm_item,
    alarm_paragraphs,
    mix_paragraph,
    subjects,
    unsettled,
)
from report_gen.report.sections.history.figures import group_charts, months_table, overall_chart
from report_gen.report.view import MOST_ROWS, View
from report_gen.report.words.vocabulary import check_name
from report_gen.results import Finding
from report_gen.results.figures import group_key
from report_gen.results.history import Followed, History, UnlikeMonth

KEY = "history"
_ORDER = ("new", "continuing", "no-longer-seen", "resolved")


def history_part(view: View) -> Part:
    w, past = view.words, view.audit.history
    if past is None:
        together = w.say("All dates are taken together, so it cannot say what changed.")
        return Part(limits=[together] if view.settings.date else [])
    if not past.earlier:
        first = w.say("There is no earlier month to compare with.")
        return Part(limits=[_unlike(view, past) or first])
    told = subjects(view)
    heading, followed = _heading(view, past, told), _in_order(view, past.followed)
    tally = _tally(view, followed, bool(told))
    charted = [(f.group, f.metric) for alarms in told for f in alarms[:1]]
    charted += [(f.group, f.metric) for f in followed if f.metric != "coverage"]
    blocks: list[Block] = [
        Text(f"{_compared(view, past)} {_unlike(view, past)}".strip()),
        *alarm_paragraphs(view, past, told),
        *(mix_paragraph(view, shift) for shift in past.mix[:3]),
        *unsettled(view),
        overall_chart(view, past),
        months_table(view, past),
        *_followed_table(view, past, followed, tally),
        *group_charts(view, past, charted),
    ]
    return Part(
        [Section(KEY, w.say("What changed?"), heading, blocks, bool(told or followed))],
        [alarm_item(view, past, alarms, KEY) for alarms in told],
        warnings=_stale(view, past),
        lines=[_line(view, past, heading, tally)],
        method=[_method(view)],
    )


def _heading(view: View, past: History, told: Sequence[Sequence[Finding]]) -> str:
    w = view.words
    dropped = [first.group for first, *_ in told if first.code == DROP]
    if {} in dropped:
        metrics = {finding.metric for finding in told[0] if finding.code == DROP}
        if mix := next((shift for shift in past.mix if metrics <= set(shift.explains)), None):
            return w.say(
                "The overall figures are worse, mostly because of a new mix of {column}",
                column=view.column(mix.column),
            )
        return w.say("The model does worse than in earlier months")
    if dropped:
        names = w.listed([view.name(group) for group in dropped], 2)
        return w.say("The model does worse than in earlier months for {names}", names=names)
    if told and not told[0][0].group:
        return w.say("The scores have shifted, but no drop in results is shown")
    if told:
        names = w.listed([view.name(first.group) for first, *_ in told], 2)
        return w.say("The scores have shifted for {names}, but no drop is shown", names=names)
    checks = [f for f in view.findings({}) if f.code == DROP and f.status != "not_applicable"]
    if not any(finding.gap for finding in checks):
        return w.say("There are too few {cases} to compare the months")
    if all(finding.status == "clear" for finding in checks):
        return w.say("Overall, there is no large drop against earlier months")
    return w.say("No drop is shown, though one cannot be ruled out")


def _compared(view: View, past: History) -> str:
    w, months = view.words, [view.words.month(month.period) for month in past.earlier]
    now = w.month(view.audit.data.period or "")
    if len(months) == 1:
        return w.say("{month} is compared with {before}.", month=now, before=months[0])
    return w.say(
        "{month} is compared with {n} earlier months together, from {first} to {last}.",
        month=now,
        n=len(months),
        first=months[0],
        last=months[-1],
    )


def _unlike(view: View, past: History) -> str:
    w, said = view.words, []
    in_rows = {
        "scale": w.say("their scores are on another scale"),
        "features": w.say("the model cannot score some of them"),
    }
    for difference, reason in in_rows.items():
        if months := [w.month(m.period) for m in past.unlike[::-1] if m.differs_in == difference]:
            text = w.say(
                "The rows of {months} are not compared: {reason}.",
                months=w.listed(months, 2),
                reason=reason,
            )
            said.append(text)
    if runs := [month for month in past.unlike if month.differs_in not in in_rows]:
        said.append(_unlike_runs(view, runs))
    return " ".join(said)


def _unlike_runs(view: View, runs: Sequence[UnlikeMonth]) -> str:
    w = view.words
    names = {
        "outcome": w.say("another outcome"),
        "threshold": w.say("another cut-off or kind of score"),
        "cluster": w.say("another setting for clusters"),
    }
    differences = dict.fromkeys(names[month.differs_in] for month in runs)
    return w.say_n(
        "The audit of {months} had {difference}, and is not compared.",
        "The audits of {months} had {difference}, and are not compared.",
        len(runs),
        months=w.listed([w.month(month.period) for month in reversed(runs)], 2),
        difference=w.listed(list(differences), either=True),
    )


def _stale(view: View, past: History) -> list[Text]:
    w = view.words
    if past.repeats is None:
        return []
    text = w.say(
        "They give the very same figures as {month}. Have the export checked.",
        month=w.month(past.repeats),
    )
    return [Text(text, w.say("These may be old {cases}."), KEY, "warning")]


def _line(view: View, past: History, heading: str, tally: str) -> Text:
    w, sentences = view.words, [f"{heading}."]
    # A shift that explains a finding is told with that finding.
    if columns := [view.column(shift.column) for shift in past.mix if not shift.explains]:
        sentences.append(w.say("The mix of {column} has shifted.", column=w.listed(columns, 2)))
    if tally:
        sentences.append(f"{tally}.")
    return Text(" ".join(sentences), w.say("What changed."), KEY)


def _in_order(view: View, followed: Sequence[Followed]) -> list[Followed]:
    harms = {(f.code, group_key(f.group)): f.cases_harmed or 0 for f in view.flagged}
    return sorted(
        followed,
        key=lambda f: (_ORDER.index(f.change), -harms.get((f.code, group_key(f.group)), 0)),
    )


def _tally(view: View, followed: Sequence[Followed], besides_alarms: bool) -> str:
    w, counts = view.words, Counter(finding.change for finding in followed)
    parts = {
        "new": w.say_n("{n} newly flagged", "{n} newly flagged", counts["new"]),
        "continuing": w.say_n("{n} continuing", "{n} continuing", counts["continuing"]),
        "no-longer-seen": w.say_n(
            "{n} no longer seen but not ruled out",
            "{n} no longer seen but not ruled out",
            counts["no-longer-seen"],
        ),
        "resolved": w.say_n("{n} resolved", "{n} resolved", counts["resolved"]),
    }
    if not counts:
        return ""
    listed = w.listed([parts[change] for change in counts])
    if besides_alarms:
        return w.say("Other findings: {counts}", counts=listed)
    return w.say("Findings: {counts}", counts=listed)


def _followed_table(
    view: View, past: History, followed: Sequence[Followed], heading: str
) -> list[Block]:
    w, notes = view.words, []
    if not followed:
        return []
    rows = [
        [Cell(view.full_name(f.group)), Cell(check_name(w, f.code)), _change(view, past, f)]
        for f in followed[: 2 * MOST_ROWS]
    ]
    if followed[0].change == "new":
        notes.append(
            w.say(
                "New: not flagged before, or not since it was resolved. The gap itself may be "
                "older, as months with few {cases} cannot confirm one."
            )
        )
    if any(finding.change in _ORDER[2:] for finding in followed):
        notes.append(
            w.say(
                "Resolved: this month shows that the gap has shrunk and is now small. No longer "
                "seen: it is not flagged, but may still be there."
            )
        )
    if len(rows) < len(followed):
        notes.append(w.say("All {n} are in audit.json.", n=w.number(len(followed))))
    head = [Cell(""), Cell(w.say("Finding")), Cell(w.say("This month"))]
    return [Heading(heading), Table(head, rows, (30, 26), words=True, note=" ".join(notes))]


def _change(view: View, past: History, finding: Followed) -> Cell:
    w = view.words
    if finding.change == "new":
        return Cell(w.say("new"), style="flagged")
    if finding.change == "continuing":
        month = w.month(finding.since)
        since = (
            w.say("since {month}", month=month)
            if finding.since > past.earlier[0].period
            else w.say("since {month} or earlier", month=month)
        )
        return Cell(w.say("continuing"), after=since, style="flagged")
    last = w.say("last flagged in {month}", month=w.month(finding.last_seen))
    resolved = finding.change == "resolved"
    return Cell(w.say("resolved") if resolved else w.say("no longer seen"), after=last)


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "The same tests compare this month with the earlier ones, and share the same 5%. A shift "
        "in scores needs both a chi-square test over the earlier months' tenths and a population "
        "stability index of {size} or more. A slow slide can pass unflagged: look at the charts.",
        size=w.score(view.settings.sizes.stability_index),
    )
    return Text(text, w.say("Months."))
