"""What changed since the earlier periods, and since the reference?"""

from collections.abc import Sequence
from dataclasses import replace

from report_gen.declarations.history import ANSWERS, DRIFT, DROP, INPUT_DRIFT
from report_gen.report.blocks import Block, Part, Section, Text
from report_gen.report.sections.history.alarms import paragraph, unsettled
from report_gen.report.sections.history.figures import group_charts, months_table, overall_chart
from report_gen.report.sections.history.followed import dropped_paragraph, followed_table
from report_gen.report.sections.history.periods import units
from report_gen.report.sections.history.reasons import mix_paragraph
from report_gen.report.sections.history.reference import (
    about_reference,
    drift_tables,
    reference_tables,
)
from report_gen.report.sections.history.stories import (
    KEY,
    apart_from_the_drop,
    is_a_fault_appearing,
    own_causes,
    story,
)
from report_gen.report.sections.history.trend import courses, direction, fault_since, standing
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.history import History, UnlikeMonth

_MOST_TOLD = 5
_WORTH_TELLING = 0.15


def history_part(view: View) -> Part:
    w, past = view.words, view.audit.history
    if past is None:
        together = w.say("All dates are taken together, so it cannot say what changed.")
        return Part(limits=[together] if view.settings.date else [])
    causes = own_causes(view)
    if not (past.earlier or past.reference or past.unlike or past.dropped):
        return Part(stories=[story(view, past, cause, view.findings_of(cause)) for cause in causes])
    in_trend = [cause for cause in causes if is_a_fault_appearing(view, past, cause)]
    stories = [
        story(view, past, cause, findings)
        for cause in causes
        if (
            findings := apart_from_the_drop(view, cause)
            if cause in in_trend
            else view.findings_of(cause)
        )
    ]
    found = direction(view, past)
    trend = replace(
        found,
        text=f"{found.text} {standing(view, past)}".strip(),
        link=KEY,
        fault_since=fault_since(view, past),
        findings=[finding for cause in in_trend for finding in view.findings_of(cause)],
    )
    told = [f for f in (view.findings_of(cause) for cause in causes) if "period" not in f[0].at]
    introduction = (
        _compared(view, past),
        about_reference(view, past),
        _unlike(view, past),
        _returning(view, past),
    )
    said: list[Block] = [
        Text(" ".join(filter(None, introduction))),
        *dropped_paragraph(view, past),
        *(paragraph(view, past, f) for f in told[:_MOST_TOLD] if f[0].code != INPUT_DRIFT),
        *(mix_paragraph(view, shift) for shift in past.mix[:3]),
        *unsettled(view),
    ]
    charted = [(findings[0].group, findings[0].metric) for findings in told]
    charted += [(cause.group, view.findings_of(cause)[0].metric) for cause in view.audit.causes]
    has_news = any(finding.change != "continuing" for finding in past.followed)
    is_quiet = not (told or past.dropped or has_news)
    if past.earlier:
        said += [*overall_chart(view, past), *followed_table(view, past)]
        said += group_charts(view, past, charted)
    spare: list[Block] = [months_table(view, past)] if past.earlier else []
    spare += reference_tables(view, past)
    (said if past.shifts else spare).extend(drift_tables(view, past))
    heading = found.text if found.direction == "worse" or not told else _heading(view, told)
    section = Section(
        KEY,
        w.say("What changed?"),
        heading.removesuffix("."),
        [*said, *spare] if is_quiet else said,
        has_findings=not is_quiet,
        quiet=is_quiet,
    )
    return Part(
        [section],
        stories=stories,
        trend=trend,
        courses=courses(view, past),
        limits=[_unlike(view, past)] if past.unlike else [],
        appendix=[]
        if is_quiet or not spare
        else [Section("months", w.say("What changed?"), w.say("The figures, then and now"), spare)],
        method=[_method(view, past)],
    )


def _heading(view: View, told: Sequence[Sequence[Finding]]) -> str:
    """The section's heading, where something is flagged but no drop."""
    w, lead = view.words, told[0][0]
    if lead.code not in (DRIFT, INPUT_DRIFT):
        return w.say("Several {periods} together show a gap that one cannot", **units(view))
    what = (
        w.say("The scores have shifted")
        if lead.code == DRIFT
        else w.say("Some inputs have shifted")
    )
    what = (
        w.say("Its answers have shifted.").rstrip(".") if lead.at.get("column") == ANSWERS else what
    )
    if not any(finding.code == DROP and finding.gap for finding in view.audit.findings):
        return what
    return w.say("{what}, but no drop in results is shown", what=what)


def _compared(view: View, past: History) -> str:
    w, months = view.words, [view.words.month(month.period) for month in past.earlier]
    if not months:
        return ""
    now = w.month(view.audit.data.period or "")
    if len(months) == 1:
        return w.say("{month} is compared with {before}.", month=now, before=months[0])
    return w.say(
        "{month} is compared with {n} earlier {periods} together, from {first} to {last}.",
        month=now,
        n=len(months),
        first=months[0],
        last=months[-1],
        **units(view),
    )


def _returning(view: View, past: History) -> str:
    w, found = view.words, past.recurrence
    if not (found and found.correlation >= _WORTH_TELLING and past.earlier):
        return ""
    if found.returning:
        return w.say(
            "Many of the same {cases} come back, so several {periods} together count for less.",
            **units(view),
        )
    return w.say(
        "The figures move less than chance would move them, as when the same {cases} come back. "
        "So several {periods} together count for less.",
        **units(view),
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
        "weight": w.say("another setting for weights"),
    }
    differences = dict.fromkeys(names[month.differs_in] for month in runs)
    return w.say_n(
        "The audit of {months} had {difference}, and is not compared.",
        "The audits of {months} had {difference}, and are not compared.",
        len(runs),
        months=w.listed([w.month(month.period) for month in reversed(runs)], 2),
        difference=w.listed(list(differences), either=True),
    )


def _method(view: View, past: History) -> Text:
    w = view.words
    text = w.say(
        "The same tests compare these {cases} with earlier ones and with the reference, and share "
        "the same 5%. The last three months are also tested together, and so are up to twelve for "
        "a small group. A shift needs both a chi-square test and a population stability index of "
        "{size} or more. Seasons are not allowed for.",
        size=w.score(view.settings.sizes.stability_index),
    )
    if past.earlier and past.recurrence and past.recurrence.returning is None:
        text += " " + w.say(
            "No identifier says whether the same {cases} come back. That is allowed for where it "
            "shows in the figures, and a slight likeness can go unseen."
        )
    return Text(text, w.say("Changes."))
