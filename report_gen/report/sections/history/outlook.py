"""What can be said before outcomes arrive: estimates, and an early look at later periods."""

from report_gen.declarations.history import DRIFT, INPUT_DRIFT, LEVELS, STABILITY
from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.sections.history.alarms import evidence, what_changed
from report_gen.report.sections.history.periods import (
    current,
    flagged_among,
    note_on_shares,
    own_name,
    reference_name,
    then,
    units,
)
from report_gen.report.tables import figure_cell, head_cell, table_note
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import At, Estimate, Finding
from report_gen.results.questions.history import History

KEY = "outlook"
_MOST_PERIODS = 4
_MOST_TOLD = 4


def outlook_part(view: View) -> Part:
    w, past = view.words, view.audit.history
    own = view.figures.row({}, "estimated")
    if past is None or not (own or past.later):
        return Part()
    later = [month.period for month in past.later[-_MOST_PERIODS:]]
    checks = [f for f in view.findings({}) if f.code in (DRIFT, INPUT_DRIFT) and "period" in f.at]
    flagged = sorted(flagged_among(checks), key=lambda f: str(f.at["period"]), reverse=True)
    has_estimates = any(f.analysis == "estimated" and f.value for f in view.audit.estimates)
    blind = w.say("Estimates cannot see a change in what the scores mean.")
    heading = _heading(view, checks) if later else _of_estimates(view, has_estimates)
    blocks: list[Block] = [
        Text(evidence(view, past, f), what_changed(view, past, f), style="flagged")
        for f in flagged[:_MOST_TOLD]
    ]
    if has_estimates:
        text = w.say(
            "They assume that each score means what it did {then}. So they see a change in who is "
            "scored, but not a model that has stopped working, and no approval rule counts them.",
            then=then(view, past, reference=True) if past.reference else w.say("in this audit"),
        )
        blocks.append(Text(text, w.say("Estimates, not results."), style="warning"))
    blocks.append(_table(view, past, later, flagged))
    has_story = any("period" in cause.explains[0].at for cause in view.audit.causes)
    question = w.say("What can be expected before the outcomes arrive?")
    return Part(
        [Section(KEY, question, heading, blocks, has_findings=bool(flagged or own))],
        lines=[Text(f"{heading}.", w.say("Early look."), KEY)] if later and not has_story else [],
        key_limits=[blind] if own and has_estimates else [],
        limits=[blind] if has_estimates and not own else [],
        method=[_method(view)] if has_estimates else [],
    )


def _of_estimates(view: View, has_estimates: bool) -> str:
    w = view.words
    if has_estimates:
        return w.say("These figures are estimates: the outcomes are not known yet")
    return w.say("The scores are too unlike the reference's to estimate anything")


def _heading(view: View, checks: list[Finding]) -> str:
    w = view.words
    if flagged := flagged_among(checks):
        month = w.month(max(str(finding.at["period"]) for finding in flagged))
        if any(finding.code == DRIFT for finding in flagged):
            return w.say("The scores have shifted in {month}", month=month)
        return w.say("Some inputs have shifted in {month}", month=month)
    last = max((str(finding.at["period"]) for finding in checks), default="")
    scores = [f for f in checks if f.code == DRIFT and f.at["period"] == last]
    if scores and scores[0].status == "clear":
        return w.say("The scores look steady in {month}; outcomes are to come", month=w.month(last))
    return w.say("It is too early to say anything of later {periods}", **units(view))


def _table(view: View, past: History, later: list[str], flagged: list[Finding]) -> Table:
    """The reference, the audited period and the later ones, side by side."""
    w, index = view.words, view.figures
    places: list[At] = [{"period": period} for period in later]
    estimated = [m for at in ({}, *places) for m in index.row({}, "estimated", at)]
    partial = {month.period for month in past.later if not month.complete}
    head = [Cell(""), *([Cell(reference_name(view, past))] if past.reference else [])]
    head.append(Cell(own_name(view, past)))
    head += [Cell(w.month(p, short=True), w.say("so far") if p in partial else "") for p in later]
    rows, metrics = [], dict.fromkeys(("cases", LEVELS[view.audit.scoring.task], *estimated))
    for metric in metrics:
        figures = [index.estimate(metric, {}, "reference")] if past.reference else []
        figures.append(current(view, metric, {}) or index.estimate(metric, {}, "estimated"))
        analysis = "estimated" if metric in estimated else "later"
        figures += [index.estimate(metric, {}, analysis, at) for at in places]
        if any(figures):
            name = head_cell(view, metric)
            rows.append([Cell(name.text, name.under), *(_cell(view, f) for f in figures)])
    shifted = {f.at["period"] for f in flagged if f.code == DRIFT}
    drift = [index.row({}, "drift", at).get(STABILITY) for at in ({}, *places)]
    name = Cell(w.say("Shift in scores"), metric_name(w, STABILITY).technical)
    is_shifted = [False, *(period in shifted for period in later)]
    cells = [figure_cell(view, f, flagged=flag) for f, flag in zip(drift, is_shifted, strict=True)]
    rows.append([name, *[Cell("")] * bool(past.reference), *cells])
    note = note_on_shares(view, metrics)
    return Table(head, rows, (26,), note=table_note(view, rows, note))


def _cell(view: View, figure: Estimate | None) -> Cell:
    cell = figure_cell(view, figure)
    if figure is None or figure.analysis != "estimated":
        return cell
    return Cell(cell.text, cell.under, badge=view.words.say("estimate"))


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "An isotonic fit on the reference turns each score into a chance. Each {case} then counts "
        "as that part of a yes outcome, and as the rest of a no."
    )
    return Text(text, w.say("Estimates."))
