"""Is a 70% really 70%? Overall, by level of the score, and by group."""

from report_gen.report.blocks import Block, Cell, Heading, Item, Part, Section, Table, Text
from report_gen.report.sections.calibration.score_bins import (
    Bin,
    bins_chart,
    bins_table,
    score_bins,
)
from report_gen.report.sections.groups.explanations import is_possible, possible_gaps
from report_gen.report.sections.groups.gap_items import gap_item, gap_paragraphs
from report_gen.report.skill import is_useless
from report_gen.report.tables import figure_cell, rest_note, size_cell, table_note
from report_gen.report.view import View
from report_gen.results import Finding

KEY, CODE = "calibration", "calibration-gap"
_MOST_ROWS = 16


def calibration_part(view: View) -> Part:
    w, kind = view.words, view.audit.scoring.kind
    if kind == "decision":
        return Part(limits=[w.say("With no scores, it cannot judge ranking or probabilities.")])
    chart = bins_chart(view, height=170)
    by_bin: list[Block] = [chart, bins_table(view)] if chart else []
    if kind == "score":
        limit = w.say("The scores are not probabilities, so their level is not checked.")
        return Part([_plain_scores(view, by_bin)] if chart else [], limits=[limit])
    level = 0.7 if view.scale("base_rate") == 100 else 0.05
    question = w.say("Is a {percent} really {percent}?", percent=w.percent(level))
    if is_useless(view):  # page one has the chart, and no correction would help
        text = w.say("Correcting the scores cannot help until they rank better than chance.")
        heading = w.say("The scores cannot be read as probabilities")
        return Part([Section(KEY, question, heading, [Text(text), *by_bin[1:]])])
    flagged = [finding for finding in view.flagged if finding.code == CODE]
    of_groups = [finding for finding in flagged if finding.group]
    blocks = [
        *gap_paragraphs(view, of_groups, 5),
        Text(_overall(view, level)),
        *by_bin,
        *_by_group(view, of_groups),
    ]
    section = Section(KEY, question, _heading(view, of_groups), blocks, bool(flagged))
    items = [gap_item(view, finding, KEY) for finding in of_groups]
    return Part([section], [*items, *_overall_item(view, flagged)], lines=_possibly_off(view))


def _possibly_off(view: View) -> list[Text]:
    w, overall = view.words, view.finding(CODE, {})
    if not (overall and overall.gap and overall.cases_to_settle):
        return []
    high = overall.gap.size > 0
    lead = w.say("The scores may run too high.") if high else w.say("The scores may run too low.")
    followed = view.audit.history.followed if view.audit.history else ()
    doubt = w.say("It may be chance.")
    if before := next((f for f in followed if f.code == CODE and not f.group), None):
        doubt = w.say("The scores were flagged in {month}.", month=w.month(before.last_seen))
    return [Text(f"{gap_item(view, overall, KEY).evidence} {doubt}", lead, KEY)]


def _plain_scores(view: View, blocks: list[Block]) -> Section:
    w, bins = view.words, score_bins(view)
    heading = w.say(
        "{Positives} are {low} in {scale} among the lowest scores, and {high} among the highest",
        low=view.figure(bins[0].rate),
        high=view.figure(bins[-1].rate),
        scale=view.out_of("base_rate"),
    )
    text = w.say("These scores are not probabilities. This is what each level meant in practice.")
    return Section(KEY, w.say("What does a score mean?"), heading, [Text(text), *blocks])


def _heading(view: View, of_groups: list[Finding]) -> str:
    w, overall = view.words, view.finding(CODE, {})
    if overall and overall.gap and overall.status == "flagged":
        if overall.gap.size > 0:
            return w.say("The scores predict more than happens")
        return w.say("The scores predict less than happens")
    if any(bin.flagged for bin in score_bins(view)):
        return w.say("At some levels, the scores do not match what happens")
    if of_groups:
        names = list(dict.fromkeys(view.name(finding.group) for finding in of_groups))
        return w.say("The scores are off for {names}", names=w.listed(names, 2))
    if overall and overall.status == "clear":
        return w.say("On average, the scores are close to what happens")
    if possible := _possibly_off(view):
        return possible[0].lead.rstrip(".")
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
    if off:
        text += f" {_worst_bin(view, off)}"
    if len({bin.score.value > bin.rate.value for bin in off}) > 1:
        text += " " + w.say(
            "They run too high at some levels and too low at others, so the average hides part of "
            "the error."
        )
    return text


def _worst_bin(view: View, bins: list[Bin]) -> str:
    worst = max(bins, key=lambda bin: abs(bin.score.value - bin.rate.value))
    return view.words.say(
        "Where the scores predict {predicted} {positives} in {scale}, there were {value} "
        "({range}).",
        predicted=view.figure(worst.score),
        scale=view.out_of("base_rate"),
        value=view.figure(worst.rate),
        range=view.plausibly(worst.rate),
    )


def _overall_item(view: View, flagged: list[Finding]) -> list[Item]:
    """All cases and the bins are one finding to a reader."""
    w = view.words
    if overall := next((f for f in flagged if not f.group and not f.at), None):
        return [gap_item(view, overall, KEY)]
    if not (bins := [bin for bin in score_bins(view) if bin.flagged]):
        return []
    item = Item(
        group={},
        name=view.name({}),
        brief=w.say("scores off at some levels"),
        title=w.say("Some scores do not mean what they say."),
        evidence=_worst_bin(view, bins),
        action=w.say("Do not read them as probabilities until they are corrected."),
        cases_harmed=sum(f.cases_harmed or 0 for f in flagged if f.at),
        link=KEY,
        findings=[f for f in flagged if f.at],
    )
    return [item]


def _by_group(view: View, flagged: list[Finding]) -> list[Block]:
    w = view.words
    every = view.single_groups
    findings = [f for group in every for f in view.findings(group) if f.code == CODE]
    if not any(finding.gap for finding in findings):
        return []
    shown = view.shown(
        every + [f.group for f in flagged if len(f.group) > 1],
        _MOST_ROWS,
        [f.group for f in flagged],
    )
    rows = []
    for group in shown:
        figures, off = view.figures.row(group), view.is_flagged(CODE, group)
        rows.append(
            [
                Cell(view.full_name(group)),
                size_cell(view, group),
                figure_cell(view, figures["mean_score"], inline=True),
                figure_cell(view, figures["base_rate"], inline=True),
                figure_cell(view, figures["calibration_gap"], flagged=off, inline=True),
            ]
        )
    names = w.say("{Cases}"), w.say("Predicted"), w.say("Actual")
    head = [Cell(""), *map(Cell, names), Cell(w.say("Too high (+) or low (−)"))]
    note = w.say("{Positives} out of {scale}, with their range.", scale=view.out_of("base_rate"))
    note = table_note(view, rows, f"{note} {rest_note(view, len(shown), len(every))}")
    return [
        Heading(w.say("Group by group")),
        Table(head, rows, (34, 12, 13, 19), note=note),
        *possible_gaps(view, findings),
        *_errors_that_cancel(view, findings),
    ]


def _errors_that_cancel(view: View, findings: list[Finding]) -> list[Block]:
    w, overall = view.words, view.finding(CODE, {})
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
