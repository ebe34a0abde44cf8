"""A cause's chart: what the model claimed, as a ring, and what happened, as a dot."""

from collections.abc import Sequence

from report_gen.declarations.causes import CALIBRATION
from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Dot, Row, front_chart
from report_gen.report.sections.multiclass.names import class_label, of_class, of_classes
from report_gen.report.sections.multiclass.sentences import happened
from report_gen.report.sections.weak_spots import spot_of
from report_gen.report.tables import to_dot
from report_gen.report.view import FEW_CASES, THIN_FIGURE, View
from report_gen.results import Finding
from report_gen.results.findings import check_key
from report_gen.results.questions.causes import Cause

_MOST_ROWS = 6


def cause_chart(view: View, cause: Cause, lead: Finding) -> Chart | None:
    if lead.code == WEAK_SPOT:
        return _spot(view, lead)
    if "class" in lead.at:
        return _classes(view, cause)
    if len(cause.bands) > 1:
        return _bands(view, cause)
    return _groups(view, lead) if lead.group and lead.code in (CALIBRATION, ACCURACY_GAP) else None


def recalls_chart(view: View, finding: Finding) -> Chart | None:
    """The classes in which a group loses the most right answers, against all cases."""
    w, losses = view.words, []
    for own in of_classes(view, "recall", finding.group):
        overall = of_class(view, "recall", own.at["class"])
        if overall and own.n >= THIN_FIGURE:
            losses.append(((own.value - overall.value) * own.n, own, overall.value))
    losses.sort(key=lambda loss: loss[0])
    rows = [
        Row(class_label(view, own.at["class"]), to_dot(own), view.figure(own), overall)
        for _, own, overall in losses[:_MOST_ROWS]
    ]
    what = w.say("{Cases} of each class that it recognises, in 100")
    about = w.say("{what}, among {who}.", what=what, who=view.who(finding.group))
    keys = w.say("all {cases}"), w.say("this group")
    return _chart(view, rows, about, keys) if len(rows) > 1 else None


def _groups(view: View, lead: Finding) -> Chart:
    w, is_claim = view.words, lead.code == CALIBRATION
    parents = [{column: label} for column, label in lead.group.items()]
    peers = view.groups(*lead.group) if len(parents) == 1 else [lead.group, *parents]
    peers = [group for group in peers if view.estimate("accuracy", group)]
    shown = view.shown(peers, _MOST_ROWS, [lead.group])
    estimates = [estimate for group in shown if (estimate := view.estimate("accuracy", group))]
    estimates.sort(key=lambda e: (e.group != lead.group, -e.value))
    at_fault = [cause.group for cause in view.audit.causes if cause.nature == "fault"]
    rows = []
    for own in estimates:
        finding = view.finding(lead.code, own.group)
        gap = finding.gap if finding else None
        ring = None if gap is None else gap.value if is_claim else gap.reference
        is_marked = own.group in at_fault if is_claim else view.is_flagged(lead.code, own.group)
        name = view.row_label(own.group, named=True)
        rows.append(Row(name, to_dot(own, is_marked), view.figure(own), ring))
    what = w.say("Right answers in 100")
    notes = [f"{what}."]
    if len(parents) == 1:
        notes = [w.say("{what}, by {column}.", what=what, column=view.column(*lead.group))]
    if len(shown) < len(peers):
        notes.append(w.say("Not all groups are shown."))
    if any(view.count("cases", group) < FEW_CASES for group in shown):
        notes.append(w.say("Few: under {n} {cases}.", n=FEW_CASES))
    ring_name = w.say("claimed") if is_claim else w.say("elsewhere")
    return _chart(view, rows, " ".join(notes), (ring_name, w.say("achieved")))


def _bands(view: View, cause: Cause) -> Chart:
    w = view.words
    rows = [
        Row(
            w.say("Where it claims {n}", n=w.share(band.expected)),
            Dot(band.observed, band.low, band.high, not band.low <= band.expected <= band.high),
            w.share(band.observed),
            band.expected,
        )
        for band in reversed(cause.bands)
    ]
    about = w.say("Right answers in 100, from its surest answers to its least sure.")
    return _chart(view, rows, about, (w.say("claimed"), w.say("achieved")))


def _classes(view: View, cause: Cause) -> Chart:
    """The classes at fault first. The largest of the others follow."""
    w, keys = view.words, list(map(check_key, cause.explains))
    own = [f for f in view.flagged if check_key(f) in keys and "class" in f.at]
    own.sort(key=lambda finding: keys.index(check_key(finding)))
    rows = [
        Row(
            class_label(view, f.at["class"]),
            Dot(*happened(gap), True),
            w.share(gap.reference),
            gap.value,
        )
        for f in own
        if (gap := f.gap)
    ]
    named = [finding.at for finding in own]
    for share in sorted(of_classes(view, "base_rate", cause.group), key=lambda e: -e.value):
        expected = of_class(view, "mean_score", label := share.at["class"], cause.group)
        if expected and share.at not in named:
            rows.append(
                Row(class_label(view, label), to_dot(share), view.figure(share), expected.value)
            )
    what = w.say("{Cases} in each class, in 100")
    about = w.say("{what}, among {who}.", what=what, who=view.who(cause.group))
    return _chart(view, rows[:_MOST_ROWS], about, (w.say("expected"), w.say("happened")))


def _spot(view: View, lead: Finding) -> Chart | None:
    w, spot = view.words, spot_of(view, lead)
    right, sure = view.estimate("accuracy"), view.estimate("mean_confidence")
    if spot.fault == "ranking" or not (right and sure):
        return None
    rows = [
        Row(
            w.say("Weak spot"),
            to_dot(spot.observed, True),
            view.figure(spot.observed),
            spot.promised,
        ),
        Row(view.label({}), to_dot(right), view.figure(right), sure.value),
    ]
    about = f"{w.say('Right answers in 100')}."
    return _chart(view, rows, about, (w.say("claimed"), w.say("achieved")))


def _chart(view: View, rows: Sequence[Row], about: str, keys: tuple[str, str]) -> Chart:
    alt = f"{about} {'; '.join(f'{row.name}: {row.value}' for row in rows)}."
    return front_chart(rows, alt, f"{about} {view.words.say('Bars show the likely range.')}", keys)
