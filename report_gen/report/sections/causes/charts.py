"""A cause's charts: its group among the others, or its cases by band of the score."""

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.declarations.causes import CALIBRATION, SAME_SCORE
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Dot, Row, front_chart
from report_gen.report.sections.weak_spots import spot_of
from report_gen.report.tables import to_dot
from report_gen.report.view import FEW_CASES, View
from report_gen.results import Finding, Group
from report_gen.results.questions.causes import Cause

MOST_ROWS = 6


def cause_chart(view: View, cause: Cause, lead: Finding) -> Chart | None:
    if lead.code == WEAK_SPOT:
        return _spot_chart(view, lead)
    if cause.bands and not (cause.group and cause.direction in ("too_high", "too_low")):
        return bands_chart(view, cause)
    return groups_chart(view, lead) if lead.group == cause.group and not lead.at else None


def groups_chart(view: View, lead: Finding) -> Chart | None:
    """A level is drawn as what happened, with a ring for what the scores stood for."""
    is_level = lead.code in (CALIBRATION, SAME_SCORE)
    if lead.code == COVERAGE_GAP:
        return None
    metric = "base_rate" if is_level else lead.metric
    peers = [group for group in peers_of(view, lead.group) if view.estimate(metric, group)]
    shown = view.shown(peers, MOST_ROWS, [lead.group])
    estimates = [estimate for group in shown if (estimate := view.estimate(metric, group))]
    estimates.sort(key=lambda e: (is_level and e.group != lead.group, -e.value))
    at_fault = [cause.group for cause in view.audit.causes if cause.nature == "fault"]
    rows = [
        Row(
            view.row_label(e.group, named=len(lead.group) > 1 or view.label(e.group).isdigit()),
            to_dot(e, e.group in at_fault if is_level else view.is_flagged(lead.code, e.group)),
            view.figure(e),
            _expected(view, lead.code, e.group) if is_level else None,
        )
        for e in estimates
    ]
    what = _measure(view, metric)
    return _chart(view, rows, what, peers_caption(view, what, lead.group, shown, len(peers)))


def peers_caption(view: View, what: str, own: Group, shown: list[Group], peers: int) -> str:
    w = view.words
    notes = [
        w.say("{what}, by {column}.", what=what, column=view.column(*own))
        if len(own) == 1
        else f"{what}.",
        w.say("Bars show the likely range."),
    ]
    if len(shown) < peers:
        notes.append(w.say("Not all groups are shown."))
    if any(view.count("cases", group) < FEW_CASES for group in shown if group):
        notes.append(w.say("Few: under {n} {cases}.", n=FEW_CASES))
    return " ".join(notes)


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


def bands_chart(view: View, cause: Cause) -> Chart:
    w, what = view.words, _measure(view, "base_rate")
    names = band_names(view, len(cause.bands))[:: -view.audit.scoring.sign]
    rows = [
        Row(
            name,
            Dot(band.observed, band.low, band.high, not band.low <= band.expected <= band.high),
            view.value("base_rate", band.observed),
            band.expected,
        )
        for name, band in zip(names, reversed(cause.bands), strict=True)
    ]
    about = w.say("{what}, among {who}.", what=what, who=view.who(cause.group))
    return _chart(view, rows, what, f"{about} {w.say('Bars show the likely range.')}")


def _spot_chart(view: View, lead: Finding) -> Chart:
    w, spot = view.words, spot_of(view, lead)
    observed, overall = spot.observed, view.estimate(spot.observed.metric)
    rows = [Row(w.say("Weak spot"), to_dot(observed, True), view.figure(observed), spot.promised)]
    if overall:
        expected = _expected(view, CALIBRATION, {}) if observed.metric == "base_rate" else None
        rows.append(Row(view.label({}), to_dot(overall), view.figure(overall), expected))
    what = _measure(view, observed.metric)
    return _chart(view, rows, what, f"{what}. {w.say('Bars show the likely range.')}")


def _chart(view: View, rows: list[Row], what: str, caption: str) -> Chart:
    w = view.words
    alt = f"{what}: {'; '.join(f'{row.name} {row.value}' for row in rows)}."
    keys = w.say("expected"), w.say("happened")
    if view.audit.scoring.kind != "probability" and what == _measure(view, "base_rate"):
        keys = w.say("the rest"), w.say("this group")
    return front_chart(rows, alt, caption, keys)


def _measure(view: View, metric: str) -> str:
    w, scale = view.words, view.out_of(metric)
    return {
        "base_rate": w.say("{Positives} in {scale}", scale=scale),
        "recall": w.say("{Positives} {acted}, in 100"),
        "false_positive_rate": w.say("{False_alarms} in {scale} {negatives}", scale=scale),
        "auc": w.say("How well it tells them apart, out of 100"),
    }[metric]


def peers_of(view: View, group: Group) -> list[Group]:
    """The groups of its column or, of a combination, itself and its two groups."""
    if len(group) == 1:
        return view.groups(*group)
    return [group, *({column: label} for column, label in group.items())]


def _expected(view: View, code: str, group: Group) -> float | None:
    finding = view.finding(code, group)
    if finding is None or finding.gap is None:
        return None
    return finding.gap.reference if code == SAME_SCORE else finding.gap.value
