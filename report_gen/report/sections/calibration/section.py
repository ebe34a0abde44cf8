"""Is a 70% really 70%, and does a score mean the same in every group?"""

from dataclasses import replace

from report_gen.declarations.causes import CALIBRATION, SAME_SCORE
from report_gen.report.blocks import Block, Cell, Heading, Part, Section, Table, Text
from report_gen.report.sections.calibration.score_bins import bins_chart, bins_table, score_bins
from report_gen.report.sections.causes.sentences import expected_and_observed
from report_gen.report.sections.groups.explanations import is_possible, possible_gaps
from report_gen.report.skill import is_useless
from report_gen.report.tables import figure_cell, name_cell, rest_note, table_note
from report_gen.report.view import View
from report_gen.report.words.vocabulary import reason_name
from report_gen.results import Finding, Group
from report_gen.results.figures import distinct_groups
from report_gen.results.findings import is_over_months

KEY = "calibration"
_MOST_ROWS = 16


def calibration_part(view: View) -> Part:
    w, kind = view.words, view.audit.scoring.kind
    if kind == "decision":
        return Part(limits=[w.say("With no scores, it cannot judge ranking or probabilities.")])
    code = CALIBRATION if kind == "probability" else SAME_SCORE
    flagged = [f for f in view.flagged if f.code == code and not is_over_months(f)]
    part = _of_probabilities(view, flagged) if code == CALIBRATION else _of_a_ranking(view, flagged)
    # Where a cause has told the result, the tables need no line in the body.
    for section in [section for section in part.sections if not section.quiet]:
        part.sections.remove(section)
        part.appendix.append(replace(section, question=w.say("Appendix")))
    return part


def _by_bin(view: View) -> list[Block]:
    chart = bins_chart(view, height=150)
    return [chart, bins_table(view)] if chart else []


def _of_probabilities(view: View, flagged: list[Finding]) -> Part:
    w, level = view.words, 0.7 if view.scale("base_rate") == 100 else 0.05
    question = w.say("Is a {percent} really {percent}?", percent=w.percent(level))
    if is_useless(view):
        text = w.say("Correcting the scores cannot help until they rank better than chance.")
        heading = w.say("The scores cannot be read as probabilities")
        return Part([Section(KEY, question, heading, [Text(text), *_by_bin(view)], quiet=True)])
    is_charted = any(cause.code == CALIBRATION and not cause.group for cause in view.audit.causes)
    blocks = [
        Text(_overall(view, level)),
        *_by_bin(view)[is_charted and bool(flagged) :],
        *_by_group(view, flagged),
    ]
    section = Section(KEY, question, _heading(view, flagged), blocks, quiet=not flagged)
    return Part([section], lines=_possibly_off(view))


def _of_a_ranking(view: View, flagged: list[Finding]) -> Part:
    w, bins, sections = view.words, score_bins(view), []
    if by_bin := _by_bin(view):
        heading = w.say(
            "{Positives} are {low} in {scale} among the lowest scores, and {high} among the "
            "highest",
            low=view.figure(bins[0].rate),
            high=view.figure(bins[-1].rate),
            scale=view.out_of("base_rate"),
        )
        text = w.say(
            "These scores are not probabilities. This is what each level meant in practice."
        )
        question = w.say("What does a score mean?")
        sections.append(Section(KEY, question, heading, [Text(text), *by_bin], quiet=True))
    findings = _levels(view, SAME_SCORE)
    if any(finding.gap for finding in findings) and not is_useless(view):
        if flagged:
            heading = w.say("The same score does not mean the same in every group")
        elif all(finding.status == "clear" for finding in findings):
            heading = w.say("The same score means much the same in every group")
        else:
            heading = w.say("No group is shown to differ from the others at the same score")
        blocks = [*_same_score_table(view, flagged), *possible_gaps(view, findings)]
        question = w.say("What does a score mean?")
        sections.append(Section("same-score", question, heading, blocks, quiet=not flagged))
    return Part(sections)


def _levels(view: View, code: str) -> list[Finding]:
    return list(filter(None, (view.finding(code, group) for group in view.single_groups)))


def _rows_for(view: View, flagged: list[Finding]) -> list[Group]:
    of_groups = distinct_groups(finding.group for finding in flagged if finding.group)
    return view.shown(
        view.informative_groups + [g for g in of_groups if len(g) > 1], _MOST_ROWS, of_groups
    )


def _table(view: View, head: list[str], rows: list[list[Cell]]) -> Table:
    w, total = view.words, len(view.single_groups)
    note = w.say("{Positives} out of {scale}, with their range.", scale=view.out_of("base_rate"))
    note = table_note(view, rows, f"{note} {rest_note(view, len(rows), total)}")
    return Table([Cell(""), *map(Cell, head)], rows, (34,), note=note)


def _same_score_table(view: View, flagged: list[Finding]) -> list[Block]:
    w, rows = view.words, []
    for group in _rows_for(view, flagged):
        finding, rate = view.finding(SAME_SCORE, group), view.figures.row(group).get("base_rate")
        others = Cell(
            "–",
            after=reason_name(w, finding.reason) if finding and finding.reason else "",
            style="muted",
        )
        if finding and finding.gap:
            others = Cell(view.value("base_rate", finding.gap.reference))
        actual = figure_cell(view, rate, flagged=view.is_flagged(SAME_SCORE, group), inline=True)
        rows.append([name_cell(view, group), actual, others])
    head = [w.say("Actual"), w.say("Others with the same scores")]
    return [_table(view, head, rows)] if rows else []


def _possibly_off(view: View) -> list[Text]:
    w, overall = view.words, view.finding(CALIBRATION, {})
    if not (overall and overall.gap and overall.cases_to_settle):
        return []
    if view.faults:
        return []
    high = overall.gap.size > 0
    lead = w.say("The scores may run too high.") if high else w.say("The scores may run too low.")
    followed = view.audit.history.followed if view.audit.history else ()
    doubt = w.say("It may be chance.")
    if before := next((f for f in followed if f.code == CALIBRATION and not f.group), None):
        doubt = w.say("The scores were flagged in {month}.", month=w.month(before.last_seen))
    return [Text(f"{expected_and_observed(view, {})} {doubt}", lead, KEY)]


def _heading(view: View, flagged: list[Finding]) -> str:
    w, overall = view.words, view.finding(CALIBRATION, {})
    if flagged:
        return w.say("What the scores predicted, and what happened")
    if overall and overall.status == "clear":
        return w.say("On average, the scores are close to what happens")
    if possible := _possibly_off(view):
        return possible[0].lead.rstrip(".")
    if any(cause.code == CALIBRATION for cause in view.audit.causes):  # over several months
        return w.say("This period alone has too few {cases} to tell whether the scores are off")
    return w.say("There are too few {cases} to tell whether the scores match what happens")


def _overall(view: View, level: float) -> str:
    w, predicted, rate = view.words, view.estimate("mean_score"), view.estimate("base_rate")
    assert predicted and rate
    text = w.say(
        "Of 100 {cases} scored {percent}, about {n} should be {positives}. Over all {cases} the "
        "scores predict {predicted} in {scale}, and there were {value} ({range}).",
        percent=w.percent(level),
        n=w.share(level),
        predicted=view.figure(predicted),
        scale=view.out_of("base_rate"),
        value=view.figure(rate),
        range=view.plausibly(rate),
    )
    off = [bin for bin in score_bins(view) if bin.flagged]
    if len({bin.score.value > bin.rate.value for bin in off}) > 1:
        text += " " + w.say(
            "They run too high at some levels and too low at others, so the average hides part of "
            "the error."
        )
    return text


def _by_group(view: View, flagged: list[Finding]) -> list[Block]:
    w, findings, rows = view.words, _levels(view, CALIBRATION), []
    if not (any(finding.gap for finding in findings) and (shown := _rows_for(view, flagged))):
        return []
    for group in shown:
        figures, off = view.figures.row(group), view.is_flagged(CALIBRATION, group)
        rows.append(
            [
                name_cell(view, group),
                figure_cell(view, figures["mean_score"], inline=True),
                figure_cell(view, figures["base_rate"], inline=True),
                figure_cell(view, figures["calibration_gap"], flagged=off, inline=True),
            ]
        )
    head = [w.say("Predicted"), w.say("Actual"), w.say("Too high (+) or low (−)")]
    table = _table(view, head, rows)
    return [Heading(w.say("Group by group")), table, *possible_gaps(view, findings)]


def errors_that_cancel(view: View) -> list[Block]:
    w, overall, findings = view.words, view.finding(CALIBRATION, {}), _levels(view, CALIBRATION)
    if not (overall and overall.gap) or abs(overall.gap.size) >= (overall.size_that_matters or 0):
        return []
    for column in view.columns:
        gaps = [(f.gap.size, f) for f in findings if f.gap and column in f.group]
        visible = [(s, f) for s, f in gaps if f.status == "flagged" or is_possible(view, f)]
        if not visible:
            continue
        size, first = max(visible, key=lambda pair: abs(_in_cases(pair[1])))
        other_size, second = min(gaps, key=lambda pair: _in_cases(pair[1]) * size)
        offset = -_in_cases(second) / _in_cases(first)
        if offset < 0.5 or abs(other_size) < (second.size_that_matters or 0) / 2:
            continue
        (high_by, high), (low_by, low) = sorted(
            [(size, first), (other_size, second)], key=lambda pair: -pair[0]
        )
        text = w.say(
            "The scores predict {more} in {scale} too many for {high}, and {fewer} too few for "
            "{low}. Errors in opposite directions cancel, so the overall figure hides them.",
            more=view.value("base_rate", high_by),
            fewer=view.value("base_rate", -low_by),
            scale=view.out_of("base_rate"),
            high=view.name(high.group),
            low=view.name(low.group),
        )
        if first.status == second.status == "flagged":
            return [Heading(w.say("Errors that cancel")), Text(text)]
        caveat = w.say("Part of this may be chance.")
        return [Heading(w.say("Errors that may cancel")), Text(f"{text} {caveat}")]
    return []


def _in_cases(finding: Finding) -> float:
    return finding.gap.size * finding.gap.n if finding.gap else 0
