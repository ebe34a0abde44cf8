"""Why a figure moved: who is scored, what the scores mean, the mix of groups, or an input."""

from collections.abc import Sequence

from report_gen.declarations.history import ANSWERS, DRIFT, DROP, STABILITY
from report_gen.report.blocks import Text
from report_gen.report.sections.history.periods import lowered
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Finding
from report_gen.results.questions.history import DropSource, History, InputShift, MixShift


def source_of(past: History, findings: Sequence[Finding]) -> DropSource | None:
    """Why the figure dropped, where a drop leads these findings."""
    lead = findings[0]
    alike = (s for s in past.drop_sources if (s.group, s.metric) == (lead.group, lead.metric))
    return next(alike, None) if lead.code == DROP else None


def mix_behind(past: History, findings: Sequence[Finding]) -> MixShift | None:
    """The shift in the mix that explains every drop or, without any, the drift."""
    if findings[0].group:
        return None
    overall = [f for f in findings if not f.group and "period" not in f.at]
    drops = {f.metric for f in overall if f.code == DROP}
    metrics = drops or {f.metric for f in overall if f.code == DRIFT}
    return next((s for s in past.mix if metrics and metrics <= set(s.explains)), None)


def why_briefly(view: View, past: History, findings: Sequence[Finding]) -> str:
    w, source = view.words, source_of(past, findings)
    if mix := mix_behind(past, findings):
        return w.say("Mostly from a new mix of {column}.", column=view.spoken(mix.column))
    return {
        "population": w.say("The {cases} that it scores have changed."),
        "meaning": w.say("Scores no longer mean what they did."),
        "both": w.say("Both the {cases} and what scores mean changed."),
    }.get(source.source if source else "", "")


def why_in_full(view: View, source: DropSource) -> str:
    w = view.words
    if source.source == "meaning":
        return w.say("The drop comes mostly from a change in what the scores mean.")
    if source.source == "both":
        return w.say(
            "The drop comes in part from who is scored, and in part from what scores mean."
        )
    return w.say(
        "The drop comes mostly from who is scored. Were each score as good as before, these "
        "{cases} would give about {value} ({figure}).",
        value=view.value(source.metric, source.expected),
        figure=lowered(metric_name(w, source.metric).plain),
    )


def shifted(view: View, shift: InputShift) -> str:
    w = view.words
    values = {
        "column": view.column(shift.column),
        "share": w.share(shift.share),
        "before": w.share(shift.reference_share),
    }
    if shift.column == ANSWERS and shift.label is not None:
        name = view.label({ANSWERS: shift.label})
        return w.say(
            "It now answers “{name}” for {share} in 100 {cases}, against {before}.",
            name=name,
            **values,
        )
    if shift.label is not None:
        name = view.name({shift.column: shift.label})
        return w.say("{name} is now {share} in 100 {cases}, against {before}.", name=name, **values)
    return {
        "blank": w.say(
            "“{column}” is blank for {share} in 100 {cases}, against {before}.", **values
        ),
        "above": w.say("“{column}” runs higher: {share} in 100 are above its old median.", **values)
        if shift.share > shift.reference_share
        else w.say(
            "“{column}” runs lower: only {share} in 100 are above its old median.", **values
        ),
        "values": w.say("“{column}” has shifted for about {share} in 100 {cases}.", **values),
    }[shift.kind]


def mix_paragraph(view: View, shift: MixShift) -> Text:
    w = view.words
    text = shifted(
        view, InputShift(shift.column, "label", shift.share, shift.earlier_share, shift.label)
    )
    if shift.explains:
        names = [
            w.say("the scores") if m == STABILITY else lowered(metric_name(w, m).plain)
            for m in shift.explains
        ]
        text += " " + w.say(
            "That accounts for most of the change in {figures}: at the earlier mix, less than half "
            "of it remains.",
            figures=w.listed(names),
        )
    else:
        text += " " + w.say("A new mix can move the overall figures, even if no group changes.")
    return Text(text, w.say("The mix of {column} has shifted.", column=view.column(shift.column)))
