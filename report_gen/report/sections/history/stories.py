"""The causes that span periods, as page one tells them."""

from collections.abc import Sequence
from dataclasses import replace

from report_gen.declarations import METRICS
from report_gen.declarations.history import ANSWERS, DRIFT, DROP, INPUT_DRIFT, LEVELS
from report_gen.report.blocks import Action, Story
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Row, front_chart
from report_gen.report.sections.history.alarms import evidence, happened, what_changed
from report_gen.report.sections.history.periods import (
    calendar,
    change_checks,
    current,
    in_month,
    lowered,
    own_name,
    reference_name,
    then_of,
    units,
)
from report_gen.report.sections.history.reasons import mix_behind, source_of, why_briefly
from report_gen.report.tables import to_dot
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Finding, Group
from report_gen.results.findings import is_over_months
from report_gen.results.questions.causes import Cause
from report_gen.results.questions.history import POOLED, History

KEY = "history"
_PERIODS_CHARTED = 3
_LEVELS = "too_high", "too_low"


def own_causes(view: View) -> list[Cause]:
    return [cause for cause in view.audit.causes if is_over_months(cause.explains[0])]


def is_a_fault_appearing(view: View, past: History, change: Cause) -> bool:
    """Whether the story of a fault tells this change already, so that the trend line suffices."""
    findings = [f for f in view.findings_of(change) if f.group == change.group]
    drops = {finding.metric for finding in findings if finding.code == DROP}
    if change.nature != "change" or not drops:
        return False
    misses_more = any(METRICS[metric].better == "zero" for metric in drops)
    faults = (cause for cause in view.audit.causes if cause.nature == "fault")
    return any(
        _lies_in(view, findings[0], fault.group)
        and not ("auc" in drops and fault.direction in _LEVELS and fault.group == change.group)
        and (misses_more or not past.earlier or since(past, fault) != past.earlier[0].period)
        for fault in faults
    )


def _lies_in(view: View, drop: Finding, group: Group) -> bool:
    """A drop over all cases lies in a group where the other groups account for under half of it.

    The group's own figure need not fall: more positives in a group of low recall lower the whole.
    """
    if drop.group or not group:
        return drop.group.items() <= group.items()
    whole = drop.gap.size * drop.gap.n if drop.gap else 0

    def elsewhere(column: str) -> float:
        others = (other for other in view.groups(column) if other[column] != group[column])
        checks = (f for other in others for f in change_checks(view, other))
        gaps = [f.gap for f in checks if (f.metric, f.at) == (drop.metric, drop.at) and f.gap]
        return sum(gap.size * gap.n for gap in gaps) / whole if gaps else 1

    return bool(whole) and all(elsewhere(column) < 0.5 for column in group)


def since(past: History, cause: Cause) -> str | None:
    """The period in which its own group was first flagged for it."""
    codes = {key.code for key in cause.explains if key.group == cause.group}
    codes = {cause.code} if cause.nature == "fault" else codes
    standing = (f for f in past.followed if f.change in ("new", "continuing"))
    own = (f.since for f in standing if f.group == cause.group and f.code in codes)
    return min(own, default=None)


def apart_from_the_drop(view: View, change: Cause) -> list[Finding]:
    """What no fault's story tells: the inputs that moved, and what later periods show."""
    return [f for f in view.findings_of(change) if f.code == INPUT_DRIFT or "period" in f.at]


def story(view: View, past: History, cause: Cause, findings: Sequence[Finding]) -> Story:
    w, lead = view.words, findings[0]
    link = "outlook" if "period" in lead.at else KEY
    inputs = (f for f in findings[1:] if f.code == INPUT_DRIFT)
    moved = [str(f.at["column"]) for f in inputs if f.at.get("period") == lead.at.get("period")]
    why = why_briefly(view, past, findings)
    if moved and not mix_behind(past, findings):
        why = w.say("Also moved: {columns}.", columns=w.listed(list(map(view.spoken, moved)), 2))
    return Story(
        cause.nature,
        findings,
        _headline(view, past, cause, findings),
        what_changed(view, past, lead),
        f"{evidence(view, past, lead)} {why}".strip(),
        link,
        _chart(view, past, lead),
        replace(_action(view, past, cause, findings), link=link),
        cause.protected,
    )


def _headline(view: View, past: History, cause: Cause, findings: Sequence[Finding]) -> str:
    w, lead = view.words, findings[0]
    values = {"then": then_of(view, past, lead), "who": view.who(lead.group), **units(view)}
    if lead.code == DROP:
        return _headline_of_a_drop(view, past, findings)
    if "period" in lead.at:
        return w.say("The latest {cases} look different; their outcomes are not in yet.", **values)
    if lead.code == DRIFT:
        if lead.group:
            return w.say("Its scores have shifted for {who}.", **values)
        return w.say("Its scores have shifted.")
    if lead.at.get("column") == ANSWERS:
        return w.say("Its answers have shifted.")
    if lead.code == INPUT_DRIFT:
        return w.say("The {cases} that it scores have changed.")
    if cause.direction in _LEVELS and lead.group:
        return (
            w.say("Its scores keep running too high for {who}.", **values)
            if cause.direction == "too_high"
            else w.say("Its scores keep running too low for {who}.", **values)
        )
    if cause.direction in _LEVELS:
        return (
            w.say("Its scores have been too high for {periods}.", **values)
            if cause.direction == "too_high"
            else w.say("Its scores have been too low for {periods}.", **values)
        )
    return w.say("Over several {periods}, it works less well for {who}.", **values)


def _headline_of_a_drop(view: View, past: History, findings: Sequence[Finding]) -> str:
    w, group, source = view.words, findings[0].group, source_of(past, findings)
    if mix := mix_behind(past, findings):
        column = view.spoken(mix.column)
        return w.say("Results are worse, mostly from a new mix of {column}.", column=column)
    alike = {f.group[c] for f in findings for c in group if f.code == DROP and c in f.group}
    if len(alike) > 1:
        return w.say(
            "Results are worse for {n} groups of {column}.",
            n=len(alike),
            column=view.spoken(*group),
        )
    if group:
        return w.say("Results have got worse for {who}.", who=view.who(group))
    if source and source.source == "population":
        return w.say("The model no longer fits today's {cases}.")
    return w.say("The model has got worse.")


def _action(view: View, past: History, cause: Cause, findings: Sequence[Finding]) -> Action:
    w, source = view.words, source_of(past, findings)
    if cause.nature == "fault":
        return Action("model-team", w.say("correct the scores, using recent {cases}."))
    if cause.protected and cause.nature != "change":
        return Action(
            "you-with-a-lawyer", w.say("decide whether this gap is acceptable."), link=KEY
        )
    if cause.nature != "change":
        return Action("you", w.say("decide whether this gap is acceptable."))
    moved = [f.at["column"] for f in findings if f.code == INPUT_DRIFT]
    blank = (s for s in past.shifts if s.kind == "blank" and s.share > s.reference_share)
    if emptied := next((shift.column for shift in blank if shift.column in moved), None):
        what = w.say("find out why “{column}” is blank more often.", column=view.column(emptied))
        return Action("data-team", what)
    if mix_behind(past, findings):
        return Action("you", w.say("check that this change in {cases} is intended."))
    if findings[0].code == DROP and source and source.source == "population":
        return Action("model-team", w.say("rework it for today's {cases}."))
    if findings[0].code != DROP:
        return Action("data-team", w.say("find out what changed in the {cases} or the data."))
    if source is None:
        return Action("model-team", w.say("find out what changed."))
    return Action("model-team", w.say("find out what changed, and consider retraining."))


def _chart(view: View, past: History, lead: Finding) -> Chart | None:
    """The reference, then the last periods."""
    if lead.code == INPUT_DRIFT or "period" in lead.at:
        return None
    if lead.code not in (DROP, DRIFT):
        return _pooled_chart(view, past, lead)
    w, group = view.words, lead.group
    metric = LEVELS[view.audit.scoring.task] if lead.code == DRIFT else lead.metric
    periods = calendar(view, past)[-_PERIODS_CHARTED:]
    rows = [(w.month(p, short=True), in_month(view, p, metric, group)) for p in periods]
    rows = rows or [(own_name(view, past), current(view, metric, group))]
    if past.reference and not set(past.reference.periods) & set(periods[:-1]):
        first = view.figures.estimate(metric, group, "reference")
        rows.insert(0, (reference_name(view, past), first))
    known = [(name, figure) for name, figure in rows if figure]
    if len(known) < 2:
        return None
    title = (
        w.say("How well it tells them apart") if metric == "auc" else metric_name(w, metric).plain
    )
    title = f"{view.name(group)}: {lowered(title)}" if group else title
    if METRICS[metric].unit in ("share", "points"):
        title = w.say("{figure}, in {scale}", figure=title, scale=view.out_of(metric))
    drawn = [
        Row(name, to_dot(figure, place == len(known)), view.figure(figure))
        for place, (name, figure) in enumerate(known, 1)
    ]
    alt = "; ".join(f"{row.name}: {row.value}" for row in drawn)
    return front_chart(
        drawn, f"{title}. {alt}.", f"{title}. {w.say('Bars show the likely range.')}"
    )


def _pooled_chart(view: View, past: History, lead: Finding) -> Chart | None:
    w, gap = view.words, lead.gap
    assert gap is not None
    if lead.metric != "calibration_gap":
        return None
    actual = happened(lead)
    name = w.say("{n} {periods}", n=lead.at[POOLED], **units(view))
    rows = [Row(name, to_dot(actual, True), view.figure(actual), gap.value)]
    now, promised = (view.estimate(m, lead.group) for m in ("base_rate", "mean_score"))
    if now and promised and now.n >= FEW_CASES:
        rows.append(Row(own_name(view, past), to_dot(now), view.figure(now), promised.value))
    title = w.say(
        "{figure}, in {scale}",
        figure=metric_name(w, "base_rate").plain,
        scale=view.out_of("base_rate"),
    )
    caption = f"{title}. {w.say('Bars show the likely range.')}"
    return front_chart(
        rows, evidence(view, past, lead), caption, (w.say("expected"), w.say("happened"))
    )
