"""A cause's charts: its group among the others, or its cases by band of the score."""

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.declarations.causes import CALIBRATION, SAME_SCORE
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Row
from report_gen.report.row_charts import band_row, peers_chart, row_chart
from report_gen.report.sections.weak_spots import spot_of
from report_gen.report.tables import to_dot
from report_gen.report.view import View
from report_gen.results import Finding, Group
from report_gen.results.questions.causes import Cause


def cause_chart(view: View, cause: Cause, lead: Finding) -> Chart | None:
    if lead.code == WEAK_SPOT:
        return _spot_chart(view, lead)
    if cause.bands and not (cause.group and cause.direction in ("too_high", "too_low")):
        return bands_chart(view, cause)
    return groups_chart(view, lead) if lead.group == cause.group and not lead.at else None


def groups_chart(view: View, lead: Finding) -> Chart | None:
    """A level is drawn as what happened, with a ring for what the scores stood for."""
    if lead.code == COVERAGE_GAP:
        return None
    is_level = lead.code in (CALIBRATION, SAME_SCORE)
    metric = "base_rate" if is_level else lead.metric
    return peers_chart(
        view,
        lead,
        _measure(view, metric),
        lambda group: view.estimate(metric, group),
        ring=lambda group: _expected(view, lead.code, group) if is_level else None,
        keys=_keys(view, metric) if is_level else None,
        is_fault=is_level,
    )


def band_names(view: View, bands: int) -> list[str]:
    """The bands' names, from the lowest scores up."""
    w = view.words
    lowest, low, middle, high, highest = (
        w.say("Lowest scores"),
        w.say("Low scores"),
        w.say("Middle scores"),
        w.say("High scores"),
        w.say("Highest scores"),
    )
    return {
        2: [low, high],
        3: [low, middle, high],
        4: [lowest, low, high, highest],
        5: [lowest, low, middle, high, highest],
    }[bands]


def bands_chart(view: View, cause: Cause) -> Chart | None:
    w, what = view.words, _measure(view, "base_rate")
    names = band_names(view, len(cause.bands))[:: -view.audit.scoring.sign]
    rows = [
        band_row(name, band, view.value("base_rate", band.observed))
        for name, band in zip(names, reversed(cause.bands), strict=True)
    ]
    about = w.say("{what}, among {who}.", what=what, who=view.who(cause.group))
    return row_chart(view, rows, about, _keys(view, "base_rate"))


def _spot_chart(view: View, lead: Finding) -> Chart | None:
    w, spot = view.words, spot_of(view, lead)
    observed, overall = spot.observed, view.estimate(spot.observed.metric)
    rows = [Row(w.say("Weak spot"), to_dot(observed, True), view.figure(observed), spot.promised)]
    if overall:
        expected = _expected(view, CALIBRATION, {}) if observed.metric == "base_rate" else None
        rows.append(Row(view.label({}), to_dot(overall), view.figure(overall), expected))
    about = f"{_measure(view, observed.metric)}."
    return row_chart(view, rows, about, _keys(view, observed.metric))


def _keys(view: View, metric: str) -> tuple[str, str]:
    """The names of the ring and the dot."""
    w = view.words
    if view.audit.scoring.kind != "probability" and metric == "base_rate":
        return w.say("the rest"), w.say("this group")
    return w.say("expected"), w.say("happened")


def _measure(view: View, metric: str) -> str:
    w, scale = view.words, view.out_of(metric)
    return {
        "base_rate": w.say("{Positives} in {scale}", scale=scale),
        "recall": w.say("{Positives} {acted}, in 100"),
        "false_positive_rate": w.say("{False_alarms} in {scale} {negatives}", scale=scale),
        "auc": w.say("How well it tells them apart (50 is a coin toss)"),
    }[metric]


def _expected(view: View, code: str, group: Group) -> float | None:
    finding = view.finding(code, group)
    if finding is None or finding.gap is None:
        return None
    return finding.gap.reference if code == SAME_SCORE else finding.gap.value
