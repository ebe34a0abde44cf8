"""The audited cases beside the reference, and the drift of the score and of each input."""

from report_gen.declarations import METRICS
from report_gen.declarations.history import DROP, INPUT_DRIFT, LEVELS, STABILITY
from report_gen.report.blocks import Block, Cell, Heading, Table, Text
from report_gen.report.sections.history.periods import (
    change_checks,
    current,
    flagged_among,
    note_on_shares,
    own_name,
    reference_name,
    units,
)
from report_gen.report.sections.history.reasons import shifted
from report_gen.report.tables import figure_cell, head_cell, rest_note, table_note
from report_gen.report.view import MOST_ROWS, View
from report_gen.report.words.language import plain
from report_gen.report.words.vocabulary import metric_name, status_name
from report_gen.results import Estimate, Figure, Finding, Group
from report_gen.results.period import Period
from report_gen.results.questions.history import POOLED, History

_NOT_COMPARABLE = "scaled_error", "worst_five_share"
"""Over all cases the first is always 1, and the second goes by their number."""
_FOR_THE_VALIDATOR = "gini", "ks", "brier", "mean_score"
"""That section has these beside the reference's."""


def about_reference(view: View, past: History) -> str:
    w, reference = view.words, past.reference
    if reference is None:
        return w.say("This model version has no reference yet.") if past.version_since else ""
    name, periods = plain(reference.name), [w.month(period) for period in reference.periods]
    if reference.source == "file":
        if "." not in name:  # a frame, and no file
            return w.say("The reference is the development sample.")
        return w.say("The reference is the development sample, {name}.", name=name)
    if reference.source == "run":
        return w.say("The reference is the approved run, {name}.", name=name)
    text = w.say("The reference is {months}.", months=w.listed(periods))
    if past.version_since:
        text += " " + w.say("It starts with this model version.")
    if len(periods) < Period.parse(reference.periods[0]).in_a_quarter:
        return f"{text} {w.say('It will be fixed once it has three months.')}"
    return f"{text} {w.say('It is fixed, so that a slow slide shows too.')}"


def reference_tables(view: View, past: History) -> list[Block]:
    w = view.words
    if past.reference is None:
        return []
    rows, shown = [], []
    left_out = _NOT_COMPARABLE + _FOR_THE_VALIDATOR * bool(view.audit.validation)
    for metric, before in view.figures.row({}, "reference").items():
        now, checks = current(view, metric, {}), _against_reference(view, {}, metric)
        is_wanted = metric == "cases" or (
            METRICS[metric].unit != "count" and metric not in left_out
        )
        if now and is_wanted and isinstance(before, Estimate):
            cells = [figure_cell(view, before, inline=True), _own(view, now, checks)]
            name = head_cell(view, metric)
            rows.append([Cell(name.text, after=name.under), *cells, _status(view, checks)])
            shown.append(metric)
    head = [
        Cell(""),
        Cell(reference_name(view, past)),
        Cell(own_name(view, past)),
        Cell(w.say("Check")),
    ]
    note = note_on_shares(view, shown)
    heading = (
        w.say("Development against out of time")
        if past.reference.source == "file"
        else w.say("Against the reference")
    )
    table = Table(head, rows, (40,), note=table_note(view, rows, note))
    # Without outcomes, the estimates' table has these rows.
    overall: list[Block] = [] if view.figures.row({}, "estimated") else [Heading(heading), table]
    return [*overall, *_by_group(view, past)] if rows else []


def drift_tables(view: View, past: History) -> list[Block]:
    w = view.words
    indexes = [
        figure
        for figure in view.audit.estimates
        if figure.analysis == "drift" and not figure.group and "period" not in figure.at
    ]
    if not any(isinstance(figure, Estimate) for figure in indexes):
        return []
    checks = {f.at.get("column"): f for f in view.findings({}) if _is_own_input_drift(f)}
    shifts = {shift.column: shift for shift in past.shifts if shift.period is None}
    indexes.sort(key=lambda f: (bool(f.at), f.at.get("column") not in shifts, -(f.value or 0)))
    steady = [
        f for f in indexes if f.at and (c := checks.get(f.at["column"])) and c.status == "clear"
    ]
    if (
        are_steady := len(steady) > 1
        and not shifts
        and past.reference is not None
        and past.reference.source == "periods"
    ):
        indexes = [figure for figure in indexes if figure not in steady]
    rows = []
    for figure in indexes[: 2 * MOST_ROWS]:
        column = str(figure.at.get("column", ""))
        found = [checks[column]] if column in checks else []
        found = found if column else _against_reference(view, {}, STABILITY)
        name = Cell(view.column(column) if column else w.say("The score"))
        rows.append([name, _own(view, figure, found), _status(view, found)])
    note = w.say(
        "The population stability index: 0 is no shift, and {size} or more counts as one if it is "
        "beyond chance.",
        size=w.score(view.settings.sizes.stability_index),
    )
    if are_steady:
        names = [view.column(str(figure.at["column"])) for figure in steady]
        note += " " + w.say("These inputs are steady: {names}.", names=w.listed(names, MOST_ROWS))
    if len(rows) < len(indexes):
        note += " " + w.say("All {n} are in audit.json.", n=w.number(len(indexes)))
    blocks: list[Block] = [Heading(w.say("What has moved since the reference"))]
    if shifts:
        told = [
            shifted(view, shifts[str(f.at["column"])])
            for f in indexes
            if f.at.get("column") in shifts
        ]
        blocks.append(Text(" ".join(told[:5]), w.say("Inputs that moved."), style="flagged"))
    head = [Cell(""), head_cell(view, STABILITY), Cell(w.say("Check"))]
    return [*blocks, Table(head, rows, (40,), note=note)]


def _by_group(view: View, past: History) -> list[Block]:
    """The ranking where there is one, as validators report it, and the scores' drift."""
    w = view.words
    tested = [f.metric for f in change_checks(view, {}) if f.code == DROP]
    metric = "auc" if "auc" in tested else next(iter(tested), LEVELS[view.audit.scoring.task])
    sizes = (f for f in view.audit.estimates if (f.analysis, f.metric) == ("reference", "cases"))
    groups = [size.group for size in sizes if size.group and current(view, "cases", size.group)]
    shown, rows = view.shown(groups), []
    for group in shown:
        before = view.figures.row(group, "reference").get(metric)
        index = view.figures.row(group, "drift").get(STABILITY)
        now = view.figures.row(group).get(metric) or current(view, metric, group)
        rows.append(
            [
                Cell(view.full_name(group)),
                figure_cell(view, before, inline=True),
                _own(view, now, _against_reference(view, group, metric)),
                _own(view, index, _against_reference(view, group, STABILITY)),
            ]
        )
    name = metric_name(w, metric).plain
    head = [Cell(""), Cell(reference_name(view, past), name), Cell(own_name(view, past), name)]
    head.append(Cell(w.say("Shift in scores"), metric_name(w, STABILITY).technical))
    note = table_note(view, rows, rest_note(view, len(shown), len(groups)))
    has_figures = any(cell.style != "muted" for row in rows for cell in row[1:])
    table = Table(head, rows, (40,), note=note)
    return [Heading(w.say("Each group, then and now")), table] if has_figures else []


def _against_reference(view: View, group: Group, metric: str) -> list[Finding]:
    """The checks against the reference, or against the earlier periods while those are it."""
    checks = change_checks(view, group, metric)
    return [finding for finding in checks if "against" in finding.at] or checks


def _is_own_input_drift(finding: Finding) -> bool:
    return finding.code == INPUT_DRIFT and "period" not in finding.at


def _own(view: View, figure: Figure | None, checks: list[Finding]) -> Cell:
    return figure_cell(view, figure, flagged=bool(flagged_among(checks)), inline=True)


def _status(view: View, checks: list[Finding]) -> Cell:
    w = view.words
    if not checks:
        return Cell("")
    check = (flagged_among(checks) or checks)[0]
    pooled = check.at.get(POOLED)
    return Cell(
        status_name(w, check.status),
        after=w.say("{n} {periods}", n=pooled, **units(view)) if pooled else "",
        style="flagged" if check.status == "flagged" else "plain",
    )
