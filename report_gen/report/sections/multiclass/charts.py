"""A cause's chart: what the model claimed, as a ring, and what happened, as a dot."""

from report_gen.declarations.causes import CALIBRATION
from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Dot, Row
from report_gen.report.row_charts import MOST_CHART_ROWS, band_row, peers_chart, row_chart
from report_gen.report.sections.multiclass.names import class_label, of_class, of_classes
from report_gen.report.sections.multiclass.sentences import happened
from report_gen.report.sections.weak_spots import spot_of
from report_gen.report.tables import to_dot
from report_gen.report.view import THIN_FIGURE, View
from report_gen.results import Finding, Group
from report_gen.results.questions.causes import Cause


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
        for _, own, overall in losses[:MOST_CHART_ROWS]
    ]
    what = w.say("{Cases} of each class that it recognises, in 100")
    about = w.say("{what}, among {who}.", what=what, who=view.who(finding.group))
    keys = w.say("all {cases}"), w.say("this group")
    return row_chart(view, rows, about, keys) if len(rows) > 1 else None


def _groups(view: View, lead: Finding) -> Chart | None:
    w, is_claim = view.words, lead.code == CALIBRATION

    def ring(group: Group) -> float | None:
        finding = view.finding(lead.code, group)
        if finding is None or finding.gap is None:
            return None
        return finding.gap.value if is_claim else finding.gap.reference

    return peers_chart(
        view,
        lead,
        w.say("Right answers in 100"),
        lambda group: view.estimate("accuracy", group),
        ring=ring,
        keys=(w.say("claimed") if is_claim else w.say("elsewhere"), w.say("achieved")),
        is_fault=is_claim,
    )


def _bands(view: View, cause: Cause) -> Chart | None:
    w = view.words
    rows = [
        band_row(w.say("Where it claims {n}", n=w.share(b.expected)), b, w.share(b.observed))
        for b in reversed(cause.bands)
    ]
    about = w.say("Right answers in 100, from its surest answers to its least sure.")
    return row_chart(view, rows, about, (w.say("claimed"), w.say("achieved")))


def _classes(view: View, cause: Cause) -> Chart | None:
    """The classes at fault first. The largest of the others follow."""
    w, own = view.words, [f for f in view.findings_of(cause) if "class" in f.at]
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
    return row_chart(view, rows[:MOST_CHART_ROWS], about, (w.say("expected"), w.say("happened")))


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
    return row_chart(view, rows, about, (w.say("claimed"), w.say("achieved")))
